package dev.verbatim.ibverbs.system;

import static dev.verbatim.ibverbs.abi.Libc.AF_INET;
import static dev.verbatim.ibverbs.abi.Libc.AF_INET6;
import static dev.verbatim.ibverbs.abi.Libc.SOCK_CLOEXEC;
import static dev.verbatim.ibverbs.abi.Libc.SOCK_DGRAM;
import static dev.verbatim.ibverbs.abi.Libc.SOL_SOCKET;
import static dev.verbatim.ibverbs.abi.Libc.SO_BINDTODEVICE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.verbatim.ibverbs.abi.Libc;
import dev.verbatim.ibverbs.abi.LibcStructs.SockaddrIn6;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Asks the kernel which source address it would use, by connecting a datagram socket, which sends nothing. */
public final class RoutingTable {
    private RoutingTable() {}

    /**
     * Narrows a port's addresses to those that the routing table picks for a peer: the one of its route, or if that leads
     * through another port, those of the best routes through their own interfaces. If it picks none, all remain.
     */
    public static List<InetAddress> narrow(List<InetAddress> candidates, InetSocketAddress remote) {
        InetAddress routed = source(remote, "");
        if (routed != null && candidates.contains(routed)) {
            return candidates.stream().filter(routed::equals).toList();
        }
        Interfaces interfaces = Interfaces.query();
        if (interfaces == null) {
            return candidates;
        }
        Set<@Nullable InetAddress> sources = new HashSet<>();
        for (Interfaces.Link link : interfaces.links().values()) {
            if (candidates.stream().anyMatch(address -> interfaces.holds(link, address))) {
                sources.add(source(remote, link.name()));
            }
        }
        List<InetAddress> picked = candidates.stream().filter(sources::contains).toList();
        return picked.isEmpty() ? candidates : picked;
    }

    /** Returns null if there is no route or no descriptor. Before Linux 5.7, naming an interface needs a privilege too. */
    private static @Nullable InetAddress source(InetSocketAddress remote, String interfaceName) {
        int family = remote.getAddress() instanceof Inet6Address ? AF_INET6 : AF_INET;
        long socket = Libc.SOCKET.call(family, SOCK_DGRAM | SOCK_CLOEXEC, 0).value();
        if (socket < 0) {
            return null;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocateFrom(interfaceName);
            long local = SockaddrIn6.STRUCT.allocate(arena);
            long length =
                    arena.allocateFrom(JAVA_INT, SockaddrIn6.STRUCT.size()).address();
            boolean bound = interfaceName.isEmpty()
                    || Libc.SETSOCKOPT
                                    .call(socket, SOL_SOCKET, SO_BINDTODEVICE, name.address(), name.byteSize())
                                    .value()
                            == 0;
            boolean found = bound
                    && Libc.CONNECT
                                    .call(socket, SocketAddresses.write(arena, remote), SocketAddresses.size(remote))
                                    .value()
                            == 0
                    && Libc.GETSOCKNAME.call(socket, local, length).value() == 0;
            return found ? SocketAddresses.read(local).getAddress() : null;
        } finally {
            Libc.CLOSE.call(socket);
        }
    }
}
