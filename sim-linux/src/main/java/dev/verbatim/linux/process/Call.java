package dev.verbatim.linux.process;

import static dev.verbatim.linux.abi.Linux.EFAULT;
import static dev.verbatim.linux.abi.Linux.EMFILE;
import static dev.verbatim.linux.abi.Linux.EPERM;
import static dev.verbatim.linux.abi.Linux.O_CLOEXEC;
import static dev.verbatim.linux.abi.Linux.SECCOMP_ADDFD_FLAG_SETFD;
import static dev.verbatim.linux.abi.Linux.SECCOMP_IOCTL_NOTIF_ADDFD;
import static dev.verbatim.linux.abi.Linux.SECCOMP_IOCTL_NOTIF_ID_VALID;
import static dev.verbatim.linux.abi.Linux.SECCOMP_IOCTL_NOTIF_SEND;
import static dev.verbatim.linux.abi.Linux.SECCOMP_USER_NOTIF_FLAG_CONTINUE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.abi.LinuxStructs.AddDescriptor;
import dev.verbatim.linux.abi.LinuxStructs.Notification;
import dev.verbatim.linux.abi.LinuxStructs.Reply;
import dev.verbatim.linux.abi.Syscall;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/** A trapped system call. Its thread waits until it is answered, and only SIGKILL ends that wait. */
public final class Call {
    private static final int PAGE_BYTES = 4096;
    private static final int MOST_PATH_BYTES = 256;

    public final Task thread;
    public final Syscall syscall;

    private final int listener;
    private final long id;
    private final MemorySegment arguments;

    Call(int listener, MemorySegment notification, Task thread) {
        this.listener = listener;
        this.id = Notification.ID.get(notification);
        this.thread = thread;
        this.syscall = Syscall.of(Notification.NR.getInt(notification));
        this.arguments = Notification.ARGS.in(notification);
    }

    public long argument(int index) {
        return arguments.getAtIndex(JAVA_LONG_UNALIGNED, index);
    }

    /** Reads the caller's memory, or throws {@code EFAULT}. */
    public MemorySegment read(long address, int length) {
        MemorySegment bytes = MemorySegment.ofArray(new byte[length]);
        copy(false, address, bytes);
        return bytes;
    }

    /** Writes the caller's memory, or throws {@code EFAULT}. */
    public void write(long address, MemorySegment bytes) {
        copy(true, address, bytes);
    }

    private void copy(boolean toProcess, long address, MemorySegment bytes) {
        if (Tracee.copy(thread.id, toProcess, address, bytes) != 0) {
            throw new Errno(EFAULT, "the memory at 0x" + Long.toHexString(address) + " cannot be reached");
        }
    }

    /** Reads a path, unless it is out of reach or longer than any of a device's. */
    public Optional<String> readPath(long address) {
        byte[] bytes = new byte[MOST_PATH_BYTES];
        for (int done = 0, part; done < bytes.length; done += part) {
            // The next page may not be mapped.
            part = Math.min(bytes.length - done, PAGE_BYTES - (int) ((address + done) & (PAGE_BYTES - 1)));
            if (Tracee.copy(
                            thread.id,
                            false,
                            address + done,
                            MemorySegment.ofArray(bytes).asSlice(done, part))
                    != 0) {
                break;
            }
            String text = new String(bytes, 0, done + part, StandardCharsets.ISO_8859_1);
            if (text.indexOf(0) >= 0) {
                return Optional.of(text.substring(0, text.indexOf(0)));
            }
        }
        return Optional.empty();
    }

    /**
     * Throws if the machine keeps the JVM out of the caller's memory.
     *
     * @throws VerbsException {@code NOT_SUPPORTED}
     */
    public void checkAccess() {
        int errno = Tracee.copy(thread.id, false, 0, MemorySegment.ofArray(new byte[1]));
        if (errno == EPERM) {
            throw Requirements.noAccess(errno);
        }
    }

    /** Gives the caller a copy of a descriptor, at a given number or with -1 at its lowest, and returns the number. */
    public int install(int descriptor, int at, boolean closeOnExec) {
        MemorySegment request = AddDescriptor.STRUCT.create();
        AddDescriptor.ID.set(request, id);
        AddDescriptor.FLAGS.set(request, at < 0 ? 0 : SECCOMP_ADDFD_FLAG_SETFD);
        AddDescriptor.SRCFD.set(request, descriptor);
        AddDescriptor.NEWFD.set(request, Math.max(at, 0));
        AddDescriptor.NEWFD_FLAGS.set(request, closeOnExec ? O_CLOEXEC : 0);
        long installed = Syscall.IOCTL.call(listener, SECCOMP_IOCTL_NOTIF_ADDFD, request);
        if (installed < 0) {
            throw new Errno(EMFILE, "the process takes no further descriptor; it needs ulimit -n 1024 or more");
        }
        return (int) installed;
    }

    /** Returns whether its thread has not been killed meanwhile. */
    public boolean isWaiting() {
        return Syscall.IOCTL.call(listener, SECCOMP_IOCTL_NOTIF_ID_VALID, MemorySegment.ofArray(new long[] {id})) == 0;
    }

    /** Ends it with a result, or with a negated errno. */
    public void answer(long result) {
        reply(listener, id, result, 0);
    }

    /** Leaves it to the kernel. */
    public void pass() {
        pass(listener, id);
    }

    static void pass(int listener, long id) {
        reply(listener, id, 0, SECCOMP_USER_NOTIF_FLAG_CONTINUE);
    }

    // It fails only if the thread has been killed.
    private static void reply(int listener, long id, long result, int flags) {
        MemorySegment reply = Reply.STRUCT.create();
        Reply.ID.set(reply, id);
        Reply.VAL.set(reply, Math.max(result, 0));
        Reply.ERROR.set(reply, Math.min(result, 0));
        Reply.FLAGS.set(reply, flags);
        Syscall.IOCTL.call(listener, SECCOMP_IOCTL_NOTIF_SEND, reply);
    }
}
