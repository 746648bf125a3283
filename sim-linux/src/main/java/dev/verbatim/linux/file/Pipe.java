package dev.verbatim.linux.file;

import static dev.verbatim.linux.abi.Linux.AT_FDCWD;
import static dev.verbatim.linux.abi.Linux.EAGAIN;
import static dev.verbatim.linux.abi.Linux.F_SETFL;
import static dev.verbatim.linux.abi.Linux.F_SETPIPE_SZ;
import static dev.verbatim.linux.abi.Linux.O_CLOEXEC;
import static dev.verbatim.linux.abi.Linux.O_NONBLOCK;
import static dev.verbatim.linux.abi.Linux.O_RDONLY;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.abi.Syscall;
import dev.verbatim.linux.process.ProcFiles;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.util.function.IntUnaryOperator;

/**
 * The JVM's end of a pipe whose reading end a program holds. Polling and blocking then work by themselves, and the pipe
 * breaks when the last copy of that descriptor closes: by close, by exec or by death, as a device's file would.
 */
public final class Pipe {
    private static final int CHUNK_BYTES = 1 << 16;
    private static final int LARGE_BYTES = 1 << 20;

    /** The descriptor that the program was given. */
    public final int given;

    final int descriptor;

    /** Its name in /proc. */
    final String name;

    boolean closed;
    private boolean full;

    Pipe(IntUnaryOperator install) {
        int[] ends = new int[2];
        Syscall.PIPE2.check(MemorySegment.ofArray(ends), O_CLOEXEC);
        this.descriptor = ends[1];
        try {
            this.given = install.applyAsInt(ends[0]);
        } catch (Errno refused) {
            Syscall.CLOSE.call(descriptor);
            throw refused;
        } finally {
            Syscall.CLOSE.call(ends[0]);
        }
        Syscall.FCNTL.call(descriptor, F_SETFL, O_NONBLOCK);
        this.name = ProcFiles.link(path());
    }

    /** Writes a record whole. It returns false, having written nothing, if a mebibyte lies unread or nobody can read. */
    public boolean offer(MemorySegment record) {
        return !closed
                && (write(record) || (Syscall.FCNTL.call(descriptor, F_SETPIPE_SZ, LARGE_BYTES) >= 0 && write(record)));
    }

    /** Returns whether an offer that has just failed found the pipe full, rather than without a reader. */
    public boolean isFull() {
        return full;
    }

    private boolean write(MemorySegment record) {
        long written = Syscall.WRITE.call(descriptor, record, record.byteSize());
        full = written == -EAGAIN;
        return written > 0;
    }

    /** Takes back what the program has not read. */
    public MemorySegment takeBack() {
        ByteArrayOutputStream unread = new ByteArrayOutputStream();
        if (!closed) {
            int reader = Syscall.OPENAT.check(AT_FDCWD, path(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
            byte[] chunk = new byte[CHUNK_BYTES];
            for (long count; (count = Syscall.READ.call(reader, MemorySegment.ofArray(chunk), chunk.length)) > 0; ) {
                unread.write(chunk, 0, (int) count);
            }
            Syscall.CLOSE.call(reader);
        }
        return MemorySegment.ofArray(unread.toByteArray());
    }

    private String path() {
        return "/proc/self/fd/" + descriptor;
    }
}
