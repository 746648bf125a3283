package dev.verbatim.testsupport;

import dev.verbatim.verbs.kernel.CStruct;
import java.lang.foreign.Linker;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Compares a package's structs and constants with the installed C headers, by turning each into a static assertion for a C
 * compiler. Nothing is linked or run, so a cross compiler serves too: name its target with {@code -Dtarget.arch}, as {@code
 * os.arch} would.
 */
public final class CHeaders {
    private CHeaders() {}

    /**
     * Checks the constants of the anchor's package, and exits with 1 if one is wrong.
     *
     * @param others gives the C expressions that must hold for a constant of any other type
     */
    public static void check(String[] compiler, String prelude, Class<?> anchor, Function<Object, List<String>> others)
            throws Exception {
        // The JDK's linker reads os.arch too, once, and must see the true value.
        var _ = Linker.nativeLinker();
        String architecture = System.getProperty("target.arch", System.getProperty("os.arch"));
        System.setProperty("os.arch", architecture);
        List<String> claims = claims(anchor, others);
        String complaints = compile(compiler, prelude, claims);
        if (!complaints.isEmpty()) {
            System.err.println(complaints);
            System.exit(1);
        }
        CStruct mistaken = new CStruct("ibv_sge", 16);
        mistaken.member("lkey", 8, 4);
        if (!compile(compiler, prelude, claims(mistaken)).contains("offsetof(struct ibv_sge, lkey) == 8")) {
            System.err.println(String.join(" ", compiler) + " accepted a wrong offset, so it has checked nothing");
            System.exit(1);
        }
        System.out.println(claims.size() + " declarations of " + anchor.getPackageName() + " match the C headers on "
                + architecture);
    }

    /** Returns one C expression for each thing that the declarations assume. */
    public static List<String> claims(Class<?> anchor, Function<Object, List<String>> others) throws Exception {
        List<String> claims = new ArrayList<>();
        for (Class<?> declarations : classesBeside(anchor)) {
            for (Field field : declarations.getDeclaredFields()) {
                if (Modifier.isStatic(field.getModifiers()) && !Modifier.isPrivate(field.getModifiers())) {
                    field.setAccessible(true);
                    switch (field.get(null)) {
                        case CStruct struct -> claims.addAll(claims(struct));
                        case Number constant -> claims.add("%s == %s".formatted(field.getName(), constant));
                        case Object other -> claims.addAll(others.apply(other));
                    }
                }
            }
        }
        return claims;
    }

    private static List<String> claims(CStruct struct) {
        List<String> claims = new ArrayList<>();
        if (struct.isSized()) {
            claims.add("sizeof(%s) == %s".formatted(struct.type(), struct.size()));
        }
        for (CStruct.Member member : struct.members()) {
            claims.add("offsetof(%s, %s) == %s".formatted(struct.type(), member.path(), member.offset()));
            claims.add("sizeof(((%s *) 0)->%s) == %s".formatted(struct.type(), member.path(), member.size()));
        }
        return claims;
    }

    private static List<Class<?>> classesBeside(Class<?> anchor) throws Exception {
        Path folder = Path.of(
                        anchor.getResource(anchor.getSimpleName() + ".class").toURI())
                .getParent();
        List<Class<?>> classes = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                classes.add(Class.forName(anchor.getPackageName() + "."
                        + file.getFileName().toString().replace(".class", "")));
            }
        }
        return classes;
    }

    /** Returns the compiler's complaints, or nothing if every claim holds. */
    private static String compile(String[] compiler, String prelude, List<String> claims) throws Exception {
        StringBuilder source = new StringBuilder(prelude);
        claims.forEach(claim -> source.append("_Static_assert(%s, \"%s\");\n".formatted(claim, claim)));
        Path file = Files.createTempFile("verbatim-header-check", ".c");
        try {
            Files.writeString(file, source);
            List<String> command = new ArrayList<>(List.of(compiler));
            command.addAll(List.of("-fsyntax-only", file.toString()));
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            return process.waitFor() == 0 ? "" : output + "The declarations differ from the headers.";
        } finally {
            Files.delete(file);
        }
    }
}
