package dev.verbatim.linux.abi;

import dev.verbatim.verbs.kernel.CStruct;
import dev.verbatim.verbs.kernel.CStruct.Member;

/** The structs of system calls, as x86-64 and AArch64 lay them out. */
public final class LinuxStructs {
    private LinuxStructs() {}

    public static final class Notification {
        public static final CStruct STRUCT = new CStruct("seccomp_notif", 80);
        public static final Member ID = STRUCT.member("id", 0, 8);
        public static final Member PID = STRUCT.member("pid", 8, 4);
        public static final Member NR = STRUCT.member("data.nr", 16, 4);
        public static final Member ARGS = STRUCT.member("data.args", 32, 48);

        private Notification() {}
    }

    public static final class Reply {
        public static final CStruct STRUCT = new CStruct("seccomp_notif_resp", 24);
        public static final Member ID = STRUCT.member("id", 0, 8);
        public static final Member VAL = STRUCT.member("val", 8, 8);
        public static final Member ERROR = STRUCT.member("error", 16, 4);
        public static final Member FLAGS = STRUCT.member("flags", 20, 4);

        private Reply() {}
    }

    public static final class AddDescriptor {
        public static final CStruct STRUCT = new CStruct("seccomp_notif_addfd", 24);
        public static final Member ID = STRUCT.member("id", 0, 8);
        public static final Member FLAGS = STRUCT.member("flags", 8, 4);
        public static final Member SRCFD = STRUCT.member("srcfd", 12, 4);
        public static final Member NEWFD = STRUCT.member("newfd", 16, 4);
        public static final Member NEWFD_FLAGS = STRUCT.member("newfd_flags", 20, 4);

        private AddDescriptor() {}
    }

    public static final class FilterInput {
        public static final CStruct STRUCT = new CStruct("seccomp_data", 64);
        public static final Member NR = STRUCT.member("nr", 0, 4);
        public static final Member ARCH = STRUCT.member("arch", 4, 4);
        public static final Member ARGS = STRUCT.member("args", 16, 48);

        private FilterInput() {}
    }

    public static final class Instruction {
        public static final CStruct STRUCT = new CStruct("sock_filter", 8);
        public static final Member CODE = STRUCT.member("code", 0, 2);
        public static final Member JT = STRUCT.member("jt", 2, 1);
        public static final Member JF = STRUCT.member("jf", 3, 1);
        public static final Member K = STRUCT.member("k", 4, 4);

        private Instruction() {}
    }

    public static final class Program {
        public static final CStruct STRUCT = new CStruct("sock_fprog", 16);
        public static final Member LEN = STRUCT.member("len", 0, 2);
        public static final Member FILTER = STRUCT.member("filter", 8, 8);

        private Program() {}
    }

    public static final class Iovec {
        public static final CStruct STRUCT = new CStruct("iovec", 16);
        public static final Member BASE = STRUCT.member("iov_base", 0, 8);
        public static final Member LENGTH = STRUCT.member("iov_len", 8, 8);

        private Iovec() {}
    }

    public static final class Timespec {
        public static final CStruct STRUCT = new CStruct("timespec", 16);
        public static final Member SECONDS = STRUCT.member("tv_sec", 0, 8);
        public static final Member NANOS = STRUCT.member("tv_nsec", 8, 8);

        private Timespec() {}
    }

    public static final class Statx {
        public static final CStruct STRUCT = new CStruct("statx", 256);
        public static final Member RDEV_MAJOR = STRUCT.member("stx_rdev_major", 128, 4);
        public static final Member RDEV_MINOR = STRUCT.member("stx_rdev_minor", 132, 4);

        private Statx() {}
    }

    public static final class SockaddrIn {
        public static final CStruct STRUCT = new CStruct("sockaddr_in", 16);
        public static final Member PORT = STRUCT.member("sin_port", 2, 2);
        public static final Member ADDR = STRUCT.member("sin_addr", 4, 4);

        private SockaddrIn() {}
    }

    public static final class SockaddrIn6 {
        public static final CStruct STRUCT = new CStruct("sockaddr_in6", 28);
        public static final Member FAMILY = STRUCT.member("sin6_family", 0, 2);
        public static final Member PORT = STRUCT.member("sin6_port", 2, 2);
        public static final Member ADDR = STRUCT.member("sin6_addr", 8, 16);
        public static final Member SCOPE_ID = STRUCT.member("sin6_scope_id", 24, 4);

        private SockaddrIn6() {}
    }

    public static final class Stat {
        public static final CStruct STRUCT = new CStruct("stat", Syscall.IS_ARM ? 128 : 144);
        public static final Member RDEV = STRUCT.member("st_rdev", Syscall.IS_ARM ? 32 : 40, 8);

        private Stat() {}
    }

    public static final class EpollEvent {
        public static final CStruct STRUCT = new CStruct("epoll_event", Syscall.IS_ARM ? 16 : 12);
        public static final Member EVENTS = STRUCT.member("events", 0, 4);
        public static final Member FD = STRUCT.member("data.fd", Syscall.IS_ARM ? 8 : 4, 4);

        private EpollEvent() {}
    }
}
