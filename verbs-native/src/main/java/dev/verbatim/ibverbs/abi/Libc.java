package dev.verbatim.ibverbs.abi;

/** The functions and constants of libc. */
public final class Libc {
    public static final CFunction STRERROR = declare("char *strerror(int)");
    public static final CFunction CALLOC = declare("void *calloc(size_t, size_t)");
    public static final CFunction FREE = declare("void free(void *)");
    public static final CFunction SETENV = declare("int setenv(const char *, const char *, int)");
    public static final CFunction GETPAGESIZE = declare("int getpagesize(void)");
    public static final CFunction CLOSE = declare("int close(int)");
    public static final CFunction POLL = declare("int poll(struct pollfd *, nfds_t, int)");
    public static final CFunction FCNTL = declare("int fcntl(int, int, ..., int)");
    public static final CFunction GETRLIMIT = declare("int getrlimit(__rlimit_resource_t, struct rlimit *)");
    public static final CFunction IF_NAMETOINDEX = declare("unsigned int if_nametoindex(const char *)");
    public static final CFunction GETIFADDRS = declare("int getifaddrs(struct ifaddrs **)");
    public static final CFunction FREEIFADDRS = declare("void freeifaddrs(struct ifaddrs *)");
    public static final CFunction SOCKET = declare("int socket(int, int, int)");
    public static final CFunction SETSOCKOPT = declare("int setsockopt(int, int, int, const void *, unsigned int)");
    public static final CFunction CONNECT = declare("int connect(int, const struct sockaddr *, unsigned int)");
    public static final CFunction GETSOCKNAME = declare("int getsockname(int, struct sockaddr *, unsigned int *)");
    public static final CFunction EVENTFD = declare("int eventfd(unsigned int, int)");
    public static final CFunction EVENTFD_READ = declare("int eventfd_read(int, uint64_t *)");
    public static final CFunction EVENTFD_WRITE = declare("int eventfd_write(int, uint64_t)");
    public static final CFunction EPOLL_CREATE1 = declare("int epoll_create1(int)");
    public static final CFunction EPOLL_CTL = declare("int epoll_ctl(int, int, int, struct epoll_event *)");
    public static final CFunction EPOLL_WAIT = declare("int epoll_wait(int, struct epoll_event *, int, int)");

    public static final int EPERM = 1;
    public static final int ENOENT = 2;
    public static final int EIO = 5;
    public static final int EAGAIN = 11;
    public static final int ENOMEM = 12;
    public static final int EACCES = 13;
    public static final int EFAULT = 14;
    public static final int EBUSY = 16;
    public static final int ENODEV = 19;
    public static final int EINVAL = 22;
    public static final int ENFILE = 23;
    public static final int EMFILE = 24;
    public static final int ENOSPC = 28;
    public static final int ENOSYS = 38;
    public static final int EOPNOTSUPP = 95;
    public static final int EADDRINUSE = 98;
    public static final int EADDRNOTAVAIL = 99;
    public static final int ENETUNREACH = 101;
    public static final int ETIMEDOUT = 110;
    public static final int EHOSTUNREACH = 113;

    public static final int AF_INET = 2;
    public static final int AF_INET6 = 10;
    public static final int AF_PACKET = 17;
    public static final int SOCK_DGRAM = 2;
    public static final int SOCK_CLOEXEC = 1 << 19;
    public static final int SOL_SOCKET = 1;
    public static final int SO_BINDTODEVICE = 25;

    public static final int F_GETFL = 3;
    public static final int F_SETFL = 4;
    public static final int O_NONBLOCK = 1 << 11;
    public static final int RLIMIT_MEMLOCK = 8;

    public static final int POLLIN = 1;
    public static final int EPOLL_CLOEXEC = 1 << 19;
    public static final int EPOLL_CTL_ADD = 1;
    public static final int EPOLL_CTL_DEL = 2;
    public static final int EPOLLIN = 1;
    public static final int EFD_CLOEXEC = 1 << 19;
    public static final int EFD_NONBLOCK = 1 << 11;

    private Libc() {}

    private static CFunction declare(String prototype) {
        return CFunction.exported(Library.C, prototype);
    }
}
