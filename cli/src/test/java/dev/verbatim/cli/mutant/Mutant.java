package dev.verbatim.cli.mutant;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** A planted bug, as a file of edits. docs/mutants.md gives the format. */
public record Mutant(String name, String title, String target, List<Edit> edits) {
    /** Replaces text that occurs once in a file, however it is wrapped and indented. */
    public record Edit(String file, String search, String replacement) {
        String applyTo(String source) {
            Pattern loose = Pattern.compile(search.chars()
                    .filter(letter -> !Character.isWhitespace(letter))
                    .mapToObj(letter -> Pattern.quote(Character.toString(letter)))
                    .collect(Collectors.joining("\\s*")));
            long found = loose.matcher(source).results().count();
            if (found != 1) {
                throw new IllegalStateException(file + " has " + found + " matches, and needs 1, for: " + search);
            }
            return loose.matcher(source).replaceFirst(Matcher.quoteReplacement(replacement));
        }
    }

    /** Reads all mutants of the checkout at the given root, in order. */
    public static List<Mutant> all(Path root) throws IOException {
        List<Mutant> mutants = new ArrayList<>();
        try (Stream<Path> files = Files.list(root.resolve("cli/src/test/mutants"))) {
            for (Path file : files.sorted().toList()) {
                mutants.add(parse(file.getFileName().toString().replace(".mutant", ""), Files.readString(file)));
            }
        }
        return mutants;
    }

    static Mutant parse(String name, String text) {
        List<String> sections = List.of(text.split("(?m)^(?=@)", -1));
        List<Edit> edits = sections.stream()
                .skip(1)
                .map(section -> new Edit(marked(section, "@"), marked(section, "-"), marked(section, "+")))
                .toList();
        return new Mutant(name, text.lines().findFirst().orElseThrow(), marked(sections.getFirst(), "target"), edits);
    }

    /** Returns the changed text of each file that it touches. */
    Map<String, String> apply(Path root) throws IOException {
        Map<String, String> sources = new LinkedHashMap<>();
        for (Edit edit : edits) {
            String source = sources.containsKey(edit.file())
                    ? sources.get(edit.file())
                    : Files.readString(root.resolve(edit.file()));
            sources.put(edit.file(), edit.applyTo(source));
        }
        return sources;
    }

    /** Compiles the changed files into an empty folder, and returns a class path on which they hide the real ones. */
    public String plant(Path root, Path folder) throws IOException {
        String classPath = System.getProperty("java.class.path");
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-cp", classPath, "-d", folder.toString()));
        for (Map.Entry<String, String> source : apply(root).entrySet()) {
            Path file = folder.resolve(Path.of(source.getKey()).getFileName());
            arguments.add(Files.writeString(file, source.getValue()).toString());
        }
        ByteArrayOutputStream messages = new ByteArrayOutputStream();
        if (ToolProvider.getSystemJavaCompiler().run(null, messages, messages, arguments.toArray(String[]::new)) != 0) {
            throw new IllegalStateException("it does not compile\n" + messages.toString(StandardCharsets.UTF_8));
        }
        return folder + File.pathSeparator + classPath;
    }

    @Override
    public String toString() {
        return name;
    }

    private static String marked(String section, String mark) {
        return section.lines()
                .filter(line -> line.startsWith(mark + " "))
                .map(line -> line.substring(mark.length() + 1))
                .collect(Collectors.joining("\n"));
    }
}
