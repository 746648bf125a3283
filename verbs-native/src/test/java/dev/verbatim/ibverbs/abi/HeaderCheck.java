package dev.verbatim.ibverbs.abi;

import java.io.IOException;
import java.lang.foreign.Linker;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Compares every struct, constant and prototype of this package with the installed C headers, by turning each into a
 * static assertion for a C compiler. It needs the development packages, so scripts/test-rxe runs it and Maven does not.
 *
 * <p>The arguments are the compiler's command. Nothing is linked or run, so a cross compiler serves too: name its target
 * with {@code -Dtarget.arch}, as {@code os.arch} would.
 */
final class HeaderCheck {
    private static final String PRELUDE = """
            #define _GNU_SOURCE
            #include <errno.h>
            #include <fcntl.h>
            #include <ifaddrs.h>
            #include <net/if.h>
            #include <netinet/in.h>
            #include <netpacket/packet.h>
            #include <poll.h>
            #include <stddef.h>
            #include <stdlib.h>
            #include <string.h>
            #include <sys/epoll.h>
            #include <sys/eventfd.h>
            #include <sys/resource.h>
            #include <sys/socket.h>
            #include <unistd.h>
            #include <infiniband/verbs.h>
            #include <rdma/rdma_cma.h>
            """;

    private HeaderCheck() {}

    public static void main(String[] compiler) throws Exception {
        // The JDK's linker reads os.arch too, once, and must see the true value.
        var _ = Linker.nativeLinker();
        String architecture = System.getProperty("target.arch", System.getProperty("os.arch"));
        System.setProperty("os.arch", architecture);

        List<String> claims = claims();
        String complaints = compile(compiler, claims);
        if (!complaints.isEmpty()) {
            System.err.println(complaints);
            System.exit(1);
        }
        Struct mistaken = Struct.sized("ibv_sge", 16);
        mistaken.i32("lkey", 8);
        List<String> falseClaims = new ArrayList<>();
        addClaims(mistaken, falseClaims);
        if (!compile(compiler, falseClaims).contains("offsetof(struct ibv_sge, lkey) == 8")) {
            System.err.println(String.join(" ", compiler) + " accepted a wrong offset, so it has checked nothing");
            System.exit(1);
        }
        System.out.println(
                claims.size() + " offsets, sizes, constants and prototypes match the C headers on " + architecture);
    }

    /** One C expression for each thing that the Java declarations assume. */
    static List<String> claims() throws ReflectiveOperationException, IOException, URISyntaxException {
        List<String> claims = new ArrayList<>();
        for (Class<?> declarations : classesOfThisPackage()) {
            for (Field field : declarations.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) || Modifier.isPrivate(field.getModifiers())) {
                    continue;
                }
                switch (field.get(null)) {
                    case Struct struct -> addClaims(struct, claims);
                    case CFunction function -> claims.add(claim(function));
                    case Number constant -> claims.add("%s == %s".formatted(field.getName(), constant));
                    default -> {}
                }
            }
        }
        return claims;
    }

    private static void addClaims(Struct struct, List<String> claims) {
        if (struct.isSized()) {
            claims.add("sizeof(%s) == %s".formatted(struct.type(), struct.size()));
        }
        for (Struct.Member member : struct.members()) {
            claims.add("offsetof(%s, %s) == %s".formatted(struct.type(), member.path(), member.offset()));
            claims.add("sizeof(((%s *) 0)->%s) == %s".formatted(struct.type(), member.path(), member.size()));
        }
    }

    private static String claim(CFunction function) {
        String declared = function.isOperation() ? "*((struct ibv_context_ops *) 0)->" : "";
        return "__builtin_types_compatible_p(__typeof__(%s%s), %s)"
                .formatted(declared, function.name(), function.cType());
    }

    private static List<Class<?>> classesOfThisPackage()
            throws IOException, URISyntaxException, ClassNotFoundException {
        Path folder = Path.of(Struct.class.getResource("Struct.class").toURI()).getParent();
        List<Class<?>> classes = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                String name = file.getFileName().toString().replace(".class", "");
                classes.add(Class.forName(Struct.class.getPackageName() + "." + name));
            }
        }
        return classes;
    }

    /** Returns the compiler's complaints, or nothing if every claim holds. */
    private static String compile(String[] compiler, List<String> claims) throws IOException, InterruptedException {
        StringBuilder source = new StringBuilder(PRELUDE);
        claims.forEach(claim -> source.append("_Static_assert(%s, \"%s\");\n".formatted(claim, claim)));
        Path file = Files.createTempFile("verbatim-header-check", ".c");
        try {
            Files.writeString(file, source);
            List<String> command = new ArrayList<>(List.of(compiler));
            command.addAll(List.of("-fsyntax-only", file.toString()));
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            return process.waitFor() == 0 ? "" : output + "The declarations in verbs-native differ from the headers.";
        } finally {
            Files.delete(file);
        }
    }
}
