package dev.verbatim.linux.abi;

import java.util.Locale;

/** The system calls that are made or trapped, with their numbers on x86-64 and AArch64. */
public enum Syscall {
    ACCESS(21, -1),
    CLOCK_NANOSLEEP(230, 115),
    CLOSE(3, 57),
    EPOLL_CREATE1(291, 20),
    EPOLL_CTL(233, 21),
    EPOLL_PWAIT2(441, 441),
    FACCESSAT(269, 48),
    FACCESSAT2(439, 439),
    FCNTL(72, 25),
    FSTAT(5, 80),
    IOCTL(16, 29),
    LISTEN(50, 201),
    LSTAT(6, -1),
    NANOSLEEP(35, 101),
    NEWFSTATAT(262, 79),
    OPEN(2, -1),
    OPENAT(257, 56),
    OPENAT2(437, 437),
    PERSONALITY(135, 92),
    PIDFD_OPEN(434, 434),
    PIDFD_SEND_SIGNAL(424, 424),
    PIPE2(293, 59),
    PRCTL(157, 167),
    PROCESS_VM_READV(310, 270),
    PROCESS_VM_WRITEV(311, 271),
    READ(0, 63),
    READLINK(89, -1),
    READLINKAT(267, 78),
    SECCOMP(317, 277),
    SOCKET(41, 198),
    STAT(4, -1),
    STATX(332, 291),
    TGKILL(234, 131),
    WAIT4(61, 260),
    WRITE(1, 64);

    public static final boolean IS_ARM = "aarch64".equals(System.getProperty("os.arch"));

    private static final Syscall[] ALL = values();

    private final int onX86;
    private final int onArm;

    Syscall(int onX86, int onArm) {
        this.onX86 = onX86;
        this.onArm = onArm;
    }

    public static Syscall of(int number) {
        for (Syscall call : ALL) {
            if (call.number() == number) {
                return call;
            }
        }
        throw new IllegalArgumentException("no system call is declared as " + number);
    }

    /** Returns whether this processor has it. */
    public boolean exists() {
        return number() >= 0;
    }

    public int number() {
        return IS_ARM ? onArm : onX86;
    }

    /** Makes the call with arguments as {@link Libc#syscall} takes them, and returns its result or the negated errno. */
    public long call(Object... arguments) {
        return Libc.syscall(number(), arguments);
    }

    /** Makes the call, and throws {@link Errno} if it fails. */
    public int check(Object... arguments) {
        long result = call(arguments);
        if (result < 0) {
            throw new Errno((int) -result, name().toLowerCase(Locale.ROOT) + ": " + Libc.describe((int) -result));
        }
        return (int) result;
    }
}
