package dev.verbatim.linux.process;

import static dev.verbatim.linux.abi.Linux.EFAULT;
import static dev.verbatim.linux.abi.Linux.ESRCH;

import dev.verbatim.linux.abi.LinuxStructs.Iovec;
import dev.verbatim.linux.abi.Syscall;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A process under the filter, and its memory. */
public final class Tracee {
    public final int pid;

    /** Stays this process's even if another gets its number. */
    final int pidfd;

    /** Whether it has been reaped, so that its number may be another's. */
    boolean ended;

    private long verbs;
    private String lastName = "";

    Tracee(int pid, int pidfd) {
        this.pid = pid;
        this.pidfd = pidfd;
    }

    public boolean hasEnded() {
        return ended;
    }

    /** Numbers a call on a device. */
    public long countVerb() {
        return ++verbs;
    }

    /** Looks up the name of its program. */
    public String name() {
        lastName = ProcFiles.read("/proc/" + pid + "/comm").strip();
        return lastName;
    }

    /** Returns the name that was last looked up. */
    public String lastName() {
        return lastName;
    }

    /** Copies bytes from or to its memory, and returns 0 or an errno: {@code ESRCH} once it has ended. */
    public int copy(boolean toProcess, long address, MemorySegment bytes) {
        if (ended) {
            return ESRCH;
        }
        int errno = copy(pid, toProcess, address, bytes);
        if (errno == ESRCH) {
            // Its first thread may have ended ahead of the others.
            for (int thread : ProcFiles.threads(pid)) {
                errno = errno == ESRCH ? copy(thread, toProcess, address, bytes) : errno;
            }
        }
        return errno;
    }

    /** The kernel takes one vector after another, so the last eight bytes, which have their own, land last. */
    static int copy(int thread, boolean toProcess, long address, MemorySegment bytes) {
        long length = bytes.byteSize();
        long body = toProcess && length > Long.BYTES ? length - Long.BYTES : length;
        long stride = Iovec.STRUCT.size();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment vectors = arena.allocate(3 * stride + length, Long.BYTES);
            MemorySegment local = vectors.asSlice(3 * stride);
            point(vectors, local.address(), length);
            point(vectors.asSlice(stride), address, body);
            point(vectors.asSlice(2 * stride), address + body, length - body);
            if (toProcess) {
                local.copyFrom(bytes);
            }
            long copied = (toProcess ? Syscall.PROCESS_VM_WRITEV : Syscall.PROCESS_VM_READV)
                    .call(thread, vectors, 1, vectors.asSlice(stride), body < length ? 2 : 1);
            if (!toProcess) {
                bytes.copyFrom(local);
            }
            return copied == length ? 0 : copied < 0 ? (int) -copied : EFAULT;
        }
    }

    private static void point(MemorySegment vector, long address, long length) {
        Iovec.BASE.set(vector, address);
        Iovec.LENGTH.set(vector, length);
    }
}
