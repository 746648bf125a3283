package dev.verbatim.linux.process;

import static dev.verbatim.linux.abi.Linux.AT_FDCWD;

import dev.verbatim.linux.abi.Syscall;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads /proc, where a file may vanish at any moment, and then reads as empty. */
public final class ProcFiles {
    private static final int LINK_BYTES = 64;

    private ProcFiles() {}

    public static String read(String path) {
        // A channel would close itself if the thread has been interrupted, and cleaning up must work then too.
        try (InputStream in = new FileInputStream(path)) {
            return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
        } catch (IOException gone) {
            return "";
        }
    }

    /** Returns the value on the line of a file that starts with a key and a colon. */
    public static Optional<String> field(String text, String key) {
        return text.lines()
                .filter(line -> line.startsWith(key + ":"))
                .map(line -> line.substring(key.length() + 1).strip())
                .findFirst();
    }

    /** Returns the start of a link's target. */
    public static String link(String path) {
        byte[] target = new byte[LINK_BYTES];
        long length = Syscall.READLINKAT.call(AT_FDCWD, path, MemorySegment.ofArray(target), target.length);
        return new String(target, 0, (int) Math.max(length, 0), StandardCharsets.ISO_8859_1);
    }

    /** Lists a folder of threads or descriptors. */
    static int[] numbersIn(String folder) {
        String[] names = new File(folder).list();
        return names == null
                ? new int[0]
                : Arrays.stream(names).mapToInt(Integer::parseInt).toArray();
    }

    static int[] threads(int pid) {
        return numbersIn("/proc/" + pid + "/task");
    }

    static IntStream children(int pid) {
        return Arrays.stream(threads(pid))
                .mapToObj(thread -> read("/proc/" + pid + "/task/" + thread + "/children"))
                .flatMap(list -> Arrays.stream(list.split(" ", -1)))
                .filter(child -> !child.isEmpty())
                .mapToInt(Integer::parseInt);
    }

    /** Returns a thread's letter of state, and X if it has gone. */
    static char state(int thread) {
        String stat = read("/proc/" + thread + "/task/" + thread + "/stat");
        return stat.isEmpty() ? 'X' : stat.charAt(stat.lastIndexOf(')') + 2);
    }

    /** Returns whether a TCP socket of this network namespace listens on a port. */
    public static boolean listensOnTcp(int port) {
        Pattern listening = Pattern.compile(":%04X \\p{XDigit}+:0000 0A ".formatted(port));
        return listening.matcher(read("/proc/net/tcp") + read("/proc/net/tcp6")).find();
    }
}
