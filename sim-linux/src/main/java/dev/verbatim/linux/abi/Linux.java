package dev.verbatim.linux.abi;

/** The constants of system calls. */
public final class Linux {
    public static final int EPERM = 1;
    public static final int ENOENT = 2;
    public static final int ESRCH = 3;
    public static final int EINTR = 4;
    public static final int EIO = 5;
    public static final int EBADF = 9;
    public static final int ECHILD = 10;
    public static final int EAGAIN = 11;
    public static final int ENOMEM = 12;
    public static final int EACCES = 13;
    public static final int EFAULT = 14;
    public static final int EBUSY = 16;
    public static final int ENODEV = 19;
    public static final int EINVAL = 22;
    public static final int EMFILE = 24;
    public static final int ENOSPC = 28;
    public static final int ENOSYS = 38;
    public static final int EPROTONOSUPPORT = 93;
    public static final int EOPNOTSUPP = 95;
    public static final int EAFNOSUPPORT = 97;
    public static final int EADDRINUSE = 98;
    public static final int EADDRNOTAVAIL = 99;
    public static final int EISCONN = 106;
    public static final int ETIMEDOUT = 110;
    public static final int ECONNREFUSED = 111;
    public static final int EHOSTUNREACH = 113;

    public static final int O_RDONLY = 0;
    public static final int O_WRONLY = 1;
    public static final int O_ACCMODE = 3;
    public static final int O_CREAT = 64;
    public static final int O_TRUNC = 512;
    public static final int O_APPEND = 1024;
    public static final int O_NONBLOCK = 0x800;
    public static final int O_CLOEXEC = 0x80000;
    public static final int F_SETFL = 4;
    public static final int F_SETPIPE_SZ = 0x407;
    public static final int AT_FDCWD = -100;

    public static final int AF_INET = 2;
    public static final int AF_INET6 = 10;
    public static final int AF_NETLINK = 16;
    public static final int NETLINK_RDMA = 20;

    public static final int EPOLL_CTL_ADD = 1;
    public static final int EPOLL_CTL_DEL = 2;
    public static final int EPOLLIN = 1;
    public static final int EPOLLERR = 8;
    public static final int EPOLLONESHOT = 0x40000000;

    public static final int SIGKILL = 9;
    public static final int WNOHANG = 1;
    public static final int POSIX_SPAWN_SETSIGMASK = 8;
    public static final int PR_SET_CHILD_SUBREAPER = 36;
    public static final int PR_SET_NO_NEW_PRIVS = 38;
    public static final int ADDR_NO_RANDOMIZE = 0x40000;

    public static final int BPF_LD = 0;
    public static final int BPF_ABS = 32;
    public static final int BPF_JMP = 5;
    public static final int BPF_JEQ = 16;
    public static final int BPF_JGE = 48;
    public static final int BPF_RET = 6;
    public static final long AUDIT_ARCH_X86_64 = 0xC000003EL;
    public static final long AUDIT_ARCH_AARCH64 = 0xC00000B7L;

    public static final int SECCOMP_SET_MODE_FILTER = 1;
    public static final int SECCOMP_FILTER_FLAG_NEW_LISTENER = 8;
    public static final int SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV = 32;
    public static final int SECCOMP_FILTER_FLAG_SPEC_ALLOW = 4;
    public static final int SECCOMP_RET_ALLOW = 0x7FFF0000;
    public static final int SECCOMP_RET_ERRNO = 0x50000;
    public static final int SECCOMP_RET_USER_NOTIF = 0x7FC00000;
    public static final int SECCOMP_USER_NOTIF_FLAG_CONTINUE = 1;
    public static final int SECCOMP_ADDFD_FLAG_SETFD = 1;
    public static final long SECCOMP_IOCTL_NOTIF_RECV = 0xC0502100L;
    public static final long SECCOMP_IOCTL_NOTIF_SEND = 0xC0182101L;
    public static final int SECCOMP_IOCTL_NOTIF_ID_VALID = 0x40082102;
    public static final int SECCOMP_IOCTL_NOTIF_ADDFD = 0x40182103;

    private Linux() {}
}
