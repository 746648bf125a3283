package dev.verbatim.ibverbs.abi;

import dev.verbatim.testsupport.CHeaders;
import java.util.List;

/**
 * Compares every struct, constant and prototype of this package with the C headers. That needs the development packages, so
 * scripts/test-rxe runs it and Maven does not. The arguments are the compiler's command.
 */
final class HeaderCheck {
    private static final String PRELUDE = """
            #define _GNU_SOURCE
            #include <errno.h>
            #include <fcntl.h>
            #include <ifaddrs.h>
            #include <net/if.h>
            #include <netinet/in.h>
            #include <netpacket/packet.h>
            #include <poll.h>
            #include <stddef.h>
            #include <stdlib.h>
            #include <string.h>
            #include <sys/epoll.h>
            #include <sys/eventfd.h>
            #include <sys/resource.h>
            #include <sys/socket.h>
            #include <unistd.h>
            #include <infiniband/verbs.h>
            #include <rdma/rdma_cma.h>
            """;

    private HeaderCheck() {}

    public static void main(String[] compiler) throws Exception {
        CHeaders.check(compiler, PRELUDE, Struct.class, HeaderCheck::claims);
    }

    static List<String> claims(Object declared) {
        return declared instanceof CFunction function ? List.of(claim(function)) : List.of();
    }

    private static String claim(CFunction function) {
        String declared = function.isOperation() ? "*((struct ibv_context_ops *) 0)->" : "";
        return "__builtin_types_compatible_p(__typeof__(%s%s), %s)"
                .formatted(declared, function.name(), function.cType());
    }
}
