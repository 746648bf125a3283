package dev.verbatim.ibverbs.abi;

import dev.verbatim.ibverbs.abi.Struct.Block;
import dev.verbatim.ibverbs.abi.Struct.I32;
import dev.verbatim.ibverbs.abi.Struct.I64;
import dev.verbatim.ibverbs.abi.Struct.U16;

/** The structs of libc. */
public final class LibcStructs {
    private LibcStructs() {}

    /** {@code struct sockaddr_in}. */
    public static final class SockaddrIn {
        public static final Struct STRUCT = Struct.sized("sockaddr_in", 16);
        public static final U16 FAMILY = STRUCT.u16("sin_family", 0);
        public static final U16 PORT = STRUCT.u16("sin_port", 2);
        public static final Block ADDR = STRUCT.block("sin_addr", 4, 4);

        private SockaddrIn() {}
    }

    /** {@code struct sockaddr_in6}. */
    public static final class SockaddrIn6 {
        public static final Struct STRUCT = Struct.sized("sockaddr_in6", 28);
        public static final U16 FAMILY = STRUCT.u16("sin6_family", 0);
        public static final U16 PORT = STRUCT.u16("sin6_port", 2);
        public static final Block ADDR = STRUCT.block("sin6_addr", 8, 16);
        public static final I32 SCOPE_ID = STRUCT.i32("sin6_scope_id", 24);

        private SockaddrIn6() {}
    }

    /** {@code struct sockaddr_ll}. */
    public static final class SockaddrLl {
        public static final Struct STRUCT = Struct.foreign("sockaddr_ll");
        public static final U16 FAMILY = STRUCT.u16("sll_family", 0);
        public static final I32 IFINDEX = STRUCT.i32("sll_ifindex", 4);
        public static final Block ADDR = STRUCT.block("sll_addr", 12, 8);

        private SockaddrLl() {}
    }

    /** {@code struct ifaddrs}. */
    public static final class Ifaddrs {
        public static final Struct STRUCT = Struct.foreign("ifaddrs");
        public static final I64 NEXT = STRUCT.i64("ifa_next", 0);
        public static final I64 NAME = STRUCT.i64("ifa_name", 8);
        public static final I64 ADDR = STRUCT.i64("ifa_addr", 24);

        private Ifaddrs() {}
    }

    /** {@code struct pollfd}. */
    public static final class Pollfd {
        public static final Struct STRUCT = Struct.sized("pollfd", 8);
        public static final I32 FD = STRUCT.i32("fd", 0);
        public static final U16 EVENTS = STRUCT.u16("events", 4);

        private Pollfd() {}
    }

    /** {@code struct rlimit}. */
    public static final class Rlimit {
        public static final Struct STRUCT = Struct.sized("rlimit", 16);
        public static final I64 CURRENT = STRUCT.i64("rlim_cur", 0);

        private Rlimit() {}
    }

    /** {@code struct epoll_event}, which is packed on x86 alone. */
    public static final class EpollEvent {
        private static final boolean PACKED = "amd64".equals(System.getProperty("os.arch"));

        public static final Struct STRUCT = Struct.sized("epoll_event", PACKED ? 12 : 16);
        public static final I32 EVENTS = STRUCT.i32("events", 0);
        public static final I32 FD = STRUCT.i32("data.fd", PACKED ? 4 : 8);

        private EpollEvent() {}
    }
}
