package dev.verbatim.linux.abi;

import dev.verbatim.testsupport.CHeaders;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Compares every struct, constant and number of a call in this package with the C headers. That needs the development
 * packages, so scripts/test-programs runs it and Maven does not. The arguments are the compiler's command.
 */
final class HeaderCheck {
    private static final String HEADERS = """
            errno.h fcntl.h signal.h spawn.h stddef.h time.h netinet/in.h sys/epoll.h sys/ioctl.h sys/personality.h
            sys/prctl.h sys/stat.h sys/syscall.h sys/uio.h sys/wait.h linux/audit.h linux/filter.h linux/netlink.h
            linux/seccomp.h rdma/ib_user_ioctl_verbs.h rdma/rdma_user_cm.h infiniband/verbs.h""";

    // librdmacm's header defines the port spaces a second time.
    private static final String LAST = """
            #define rdma_port_space other_port_space
            #define RDMA_PS_IPOIB OTHER_IPOIB
            #define RDMA_PS_IB OTHER_IB
            #define RDMA_PS_TCP OTHER_TCP
            #define RDMA_PS_UDP OTHER_UDP
            #define RDMA_OPTION_ID OTHER_ID
            #define RDMA_OPTION_IB OTHER_OPTION_IB
            #define RDMA_OPTION_ID_TOS OTHER_TOS
            #define RDMA_OPTION_ID_REUSEADDR OTHER_REUSEADDR
            #define RDMA_OPTION_ID_AFONLY OTHER_AFONLY
            #define RDMA_OPTION_ID_ACK_TIMEOUT OTHER_ACK_TIMEOUT
            #define RDMA_OPTION_IB_PATH OTHER_PATH
            #define RDMA_MC_JOIN_FLAG_FULLMEMBER OTHER_FULLMEMBER
            #define RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER OTHER_SENDONLY
            #define RDMA_MC_JOIN_FLAG_RESERVED OTHER_RESERVED
            #define ib_path_rec_data other_path_rec_data
            #include <rdma/rdma_cma.h>
            """;

    private HeaderCheck() {}

    public static void main(String[] compiler) throws Exception {
        String prelude = Stream.of(HEADERS.split("\\s+", -1))
                .map(header -> "#include <" + header + ">\n")
                .collect(Collectors.joining("", "#define _GNU_SOURCE\n", LAST));
        CHeaders.check(compiler, prelude, Linux.class, HeaderCheck::claims);
    }

    private static List<String> claims(Object declared) {
        return switch (declared) {
            case Syscall call
            when call.exists() -> List.of("SYS_" + call.name().toLowerCase(Locale.ROOT) + " == " + call.number());
            case CEnum values ->
                values.names().stream()
                        .map(name ->
                                values.prefix() + name + " == " + values.names().indexOf(name))
                        .toList();
            default -> List.of();
        };
    }
}
