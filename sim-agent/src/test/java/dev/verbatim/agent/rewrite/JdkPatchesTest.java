package dev.verbatim.agent.rewrite;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeModel;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.MonitorInstruction;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class JdkPatchesTest {
    private static final Path BASE = Path.of(URI.create("jrt:/java.base"));

    private static List<Path> classesIn(String folder) throws IOException {
        try (Stream<Path> files = Files.walk(BASE.resolve(folder))) {
            return files.filter(file -> file.toString().endsWith(".class"))
                    .distinct()
                    .toList();
        }
    }

    private static String nameOf(Path file) {
        return BASE.relativize(file).toString().replace(".class", "");
    }

    @Test
    void everyPatchFindsItsPlaceAndLeavesAValidClass() throws IOException {
        Set<String> left = new HashSet<>(JdkPatches.patchedClasses());
        for (Path file : classesIn("")) {
            if (JdkRewriter.concerns(nameOf(file))) {
                byte[] changed = JdkRewriter.rewrite(nameOf(file), Files.readAllBytes(file));
                assertEquals(
                        List.of(), changed == null ? List.of() : ClassFile.of().verify(changed), nameOf(file));
                left.remove(nameOf(file));
            }
        }
        assertEquals(Set.of(), left);
    }

    @Test
    void noMonitorOrClockOfTheConcurrentPackagesIsLeftOut() throws IOException {
        Set<String> leftOut = new TreeSet<>();
        for (Path file : classesIn("java/util/concurrent")) {
            boolean hasOne = ClassFile.of().parse(file).methods().stream()
                    .flatMap(method -> method.code().stream())
                    .flatMap(CodeModel::elementStream)
                    .anyMatch(element -> element instanceof MonitorInstruction
                            || (element instanceof InvokeInstruction call
                                    && Code.HOOKED_NAMES.contains(call.name().stringValue())));
            if (hasOne && !JdkPatches.hasMonitorsOrClocks(nameOf(file))) {
                leftOut.add(file.getFileName().toString());
            }
        }
        // These have patches instead.
        assertEquals(Set.of("LockSupport.class", "ThreadLocalRandom.class"), leftOut);
    }
}
