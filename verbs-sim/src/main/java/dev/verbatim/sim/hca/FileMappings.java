package dev.verbatim.sim.hca;

import dev.verbatim.sim.memory.LazyPages;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.VerbsException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Refuses what Linux refuses to pin for long: the pages of a file that it may have to write back. */
final class FileMappings {
    private static final Set<String> IN_MEMORY = Set.of("tmpfs", "hugetlbfs");

    private FileMappings() {}

    static void check(MemorySegment memory, Set<Access> rights) {
        boolean writable = rights.contains(Access.LOCAL_WRITE) || rights.contains(Access.BIND_WINDOW);
        if (writable && memory.isMapped() && !LazyPages.contains(memory) && isWrittenBack(memory.address())) {
            throw new VerbsException(
                    VerbsException.Reason.BAD_MEMORY,
                    "cannot register a mapping of a file for writing; use anonymous memory or a file in /dev/shm");
        }
    }

    // A segment does not name its file. Where the system does not either, the file counts as one on a disk.
    private static boolean isWrittenBack(long address) {
        try {
            for (String line : lines("maps")) {
                String[] fields = line.split("[- ]", 3);
                if (Long.parseUnsignedLong(fields[0], 16) <= address
                        && address < Long.parseUnsignedLong(fields[1], 16)) {
                    String[] rest = fields[2].split(" ", -1);
                    return rest[0].endsWith("s") && !isInMemory(rest[2]);
                }
            }
            return true;
        } catch (IOException notLinux) {
            return true;
        }
    }

    private static boolean isInMemory(String hexDevice) throws IOException {
        String device = Stream.of(hexDevice.split(":", -1))
                .map(part -> Integer.toString(Integer.parseInt(part, 16)))
                .collect(Collectors.joining(":"));
        return lines("mountinfo").stream()
                .filter(line -> line.split(" ", -1)[2].equals(device))
                .anyMatch(line -> IN_MEMORY.contains(line.split(" - ", -1)[1].split(" ", -1)[0]));
    }

    private static List<String> lines(String file) throws IOException {
        return Files.readAllLines(Path.of("/proc/self", file), StandardCharsets.ISO_8859_1);
    }
}
