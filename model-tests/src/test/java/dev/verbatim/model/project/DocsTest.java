package dev.verbatim.model.project;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the manual and the Javadoc to the code. {@code scripts/test-release} runs the manual's commands. */
class DocsTest {
    private static final Path ROOT = Path.of("..");
    private static final List<String> COMPILED = Stream.concat(
                    files("examples/src", ".java"), files("model-tests/src/test", "Snippets.java"))
            .map(file -> tokens(read(file)))
            .toList();

    static Stream<Path> pages() {
        return Stream.concat(
                Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md").map(ROOT::resolve), files("docs", ".md"));
    }

    static Stream<Path> exportedPackages() {
        return modules().flatMap(module -> {
            Path sources = ROOT.resolve(module).resolve("src/main/java");
            Path descriptor = sources.resolve("module-info.java");
            return Files.exists(descriptor)
                    ? find("(?m)^ *exports ([\\w.]+);", read(descriptor))
                            .map(name -> sources.resolve(name.replace('.', '/')))
                    : Stream.of();
        });
    }

    @ParameterizedTest
    @MethodSource("pages")
    void aPagesJavaIsCompiledCodeOnceItsChangesAreMade(Path page) {
        List<String> blocks = new ArrayList<>(blocks("java", page));
        for (String diff : blocks("diff", page)) {
            blocks.replaceAll(block -> block.replace(side(diff, '+'), side(diff, '-')));
        }
        assertThat(blocks).filteredOn(block -> !isCompiled(block)).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("exportedPackages")
    void aPackageHasASnippetAndLeadsOnAndAllItsSnippetsAreCompiledCode(Path folder) throws IOException {
        assertThat(read(folder.resolve("package-info.java"))).containsSubsequence("{@snippet", "{@link");
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(files.filter(Files::isRegularFile).flatMap(DocsTest::snippets))
                    .filteredOn(snippet -> !isCompiled(snippet))
                    .isEmpty();
        }
    }

    @Test
    void aChangedWordIsNoticedAndLayoutIsNot() {
        assertThat(isCompiled("channel.send(\n1, request); // a comment")).isTrue();
        assertThat(isCompiled("channel.send(2, request);")).isFalse();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void linksLeadToAFileAndAHeadingAndScriptsExist(Path page) {
        for (String link : find("]\\((?!https:)([^)]+)\\)", read(page)).toList()) {
            String[] parts = link.split("#", -1);
            Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
            assertThat(target).exists();
            if (parts.length > 1) {
                assertThat(find("(?m)^#+ (.*?)$", read(target)).map(DocsTest::anchor))
                        .as(link)
                        .contains(parts[1]);
            }
        }
        assertThat(find("(scripts/[\\w.-]*\\w)", read(page)).map(ROOT::resolve))
                .filteredOn(Files::notExists)
                .isEmpty();
    }

    @Test
    void theIndexListsEveryPage() {
        Path index = ROOT.resolve("docs/README.md");
        assertThat(files("docs", ".md").filter(page -> !page.equals(index)))
                .allSatisfy(page -> assertThat(read(index)).contains("(" + page.getFileName() + ")"));
    }

    @Test
    void theMapFromLibibverbsNamesMethodsThatExist() {
        assertThat(find("`([A-Z]\\w+\\.\\w+)`", read(ROOT.resolve("docs/libibverbs.md"))))
                .isNotEmpty()
                .allSatisfy(name -> assertThat(Class.forName("dev.verbatim.verbs." + name.replaceAll("\\..*", ""))
                                .getMethods())
                        .extracting(Method::getName)
                        .contains(name.replaceAll(".*\\.", "")));
    }

    @Test
    void theBomAndTheManualListEveryLibrary() {
        List<String> libraries = modules()
                .filter(module ->
                        !List.of("bom", "examples", "cli", "benchmarks").contains(module))
                .toList();
        assertThat(find("(?m)^ {8}<artifactId>verbatim-([\\w-]+)", read(ROOT.resolve("bom/pom.xml"))))
                .containsExactlyInAnyOrderElementsOf(libraries);
        assertThat(find("(?m)^\\| `([a-z-]+)` \\|", read(ROOT.resolve("docs/install.md"))))
                .containsAll(libraries);
    }

    @ParameterizedTest
    @CsvSource({
        "README.md, verbs-spi, hello from sim",
        "docs/onesided.md, verbs-spi vbuf fastpath-rdma onesided, 100;101;102"
    })
    void aWholeProgramRunsAsItIsPrintedWithNoFlag(String page, String modules, String lines, @TempDir Path folder)
            throws Exception {
        Path source = Files.writeString(
                folder.resolve("Main.java"), blocks("java", ROOT.resolve(page)).getFirst());
        Stream<String> chronicle = Stream.of(
                        System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(jar -> jar.contains("chronicle"));
        Stream<String> own = Stream.of(("verbs-sim " + modules).split(" "))
                .map(module -> ROOT.resolve(module).resolve("target/classes").toString());
        Path output = folder.resolve("output");
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.util.logging.SimpleFormatter.format=%4$s %5$s%n",
                        "-cp",
                        Stream.concat(own, chronicle).collect(joining(File.pathSeparator)),
                        source.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(jvm.waitFor(Duration.ofMinutes(2))).isTrue();
            assertThat(read(output))
                    .matches("WARNING Verbatim runs on a simulator.*\n" + lines.replace(';', '\n') + "\n");
            assertThat(jvm.exitValue()).isZero();
        } finally {
            jvm.destroyForcibly();
        }
    }

    private static boolean isCompiled(String code) {
        String wanted = tokens(code);
        return COMPILED.stream().anyMatch(source -> source.contains(wanted));
    }

    /** Leaves out layout, comments, the package and imports. */
    private static String tokens(String code) {
        return find(
                        "(\"(?:\\\\.|[^\"\\\\])*\"|//[^\n]*|/\\*.*?\\*/|\\w+|\\S)",
                        code.replaceAll("(?m)^(import|package) .*;", ""))
                .filter(token -> !token.startsWith("//") && !token.startsWith("/*"))
                .collect(joining(" ", " ", " "));
    }

    private static List<String> blocks(String kind, Path page) {
        return find("```" + kind + "\n(.*?)```", read(page)).toList();
    }

    /** Returns the text of a diff without the lines that have the given mark. */
    private static String side(String diff, char without) {
        return diff.lines()
                .filter(line -> line.charAt(0) != without)
                .map(line -> line.substring(1))
                .collect(joining("\n"));
    }

    /** A snippet ends, as Javadoc has it, where its braces balance. */
    private static Stream<String> snippets(Path source) {
        return find("\\{@snippet :(?=(.*?)\\*/)", read(source)).map(rest -> {
            int end = 0;
            for (int depth = 1; depth > 0; end++) {
                depth += rest.charAt(end) == '{' ? 1 : rest.charAt(end) == '}' ? -1 : 0;
            }
            return rest.substring(0, end - 1).replaceAll("(?m)^ *\\*", "");
        });
    }

    private static String anchor(String heading) {
        return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-');
    }

    private static Stream<String> modules() {
        return find("<module>(.*?)</module>", read(ROOT.resolve("pom.xml")));
    }

    private static Stream<String> find(String regex, String text) {
        return Pattern.compile(regex, Pattern.DOTALL).matcher(text).results().map(match -> match.group(1));
    }

    private static Stream<Path> files(String folder, String suffix) {
        try (Stream<Path> all = Files.walk(ROOT.resolve(folder))) {
            return all.filter(file -> file.toString().endsWith(suffix)).sorted().toList().stream();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
