package dev.verbatim.ibverbs.system;

import static dev.verbatim.ibverbs.abi.Libc.AF_INET;
import static dev.verbatim.ibverbs.abi.Libc.AF_INET6;
import static dev.verbatim.ibverbs.abi.Libc.AF_PACKET;
import static dev.verbatim.ibverbs.abi.Memory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbatim.ibverbs.abi.Libc;
import dev.verbatim.ibverbs.abi.LibcStructs.Ifaddrs;
import dev.verbatim.ibverbs.abi.LibcStructs.SockaddrLl;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The network interfaces of this namespace. The JDK's list will not do: it lacks IPv6 addresses under {@code
 * java.net.preferIPv4Stack}, and interfaces that have no address.
 *
 * @param links the interfaces, by index
 * @param labels for each address, the names that it is held under: an interface's own, or an alias such as eth0:1
 */
public record Interfaces(Map<Integer, Link> links, Map<InetAddress, Set<String>> labels) {
    private static final int MAC_BITS = 48;
    private static volatile @Nullable Interfaces latest;

    /** An interface, with the first six bytes of its hardware address. */
    public record Link(String name, long mac) {}

    /**
     * Asks the kernel. That takes a descriptor for a moment, so without one the last answer stands. Returns null if there has
     * been none, as in a sandbox that forbids netlink.
     */
    public static @Nullable Interfaces query() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment listOut = arena.allocate(JAVA_LONG);
            if (Libc.GETIFADDRS.call(listOut.address()).value() != 0) {
                return latest;
            }
            long list = listOut.get(JAVA_LONG, 0);
            try {
                Interfaces found = read(list);
                latest = found;
                return found;
            } finally {
                Libc.FREEIFADDRS.call(list);
            }
        }
    }

    private static Interfaces read(long list) {
        Map<Integer, Link> links = new HashMap<>();
        Map<InetAddress, Set<String>> labels = new HashMap<>();
        for (long entry = list; entry != 0; entry = Ifaddrs.NEXT.get(entry)) {
            String name = ALL.getString(Ifaddrs.NAME.get(entry));
            long address = Ifaddrs.ADDR.get(entry);
            if (address == 0) {
                // A tunnel has no hardware address, and so its entry has no index.
                links.put(
                        (int) Libc.IF_NAMETOINDEX.call(Ifaddrs.NAME.get(entry)).value(), new Link(name, 0));
                continue;
            }
            switch (SockaddrLl.FAMILY.get(address)) {
                case AF_PACKET -> {
                    long mac = ByteBuffer.wrap(SockaddrLl.ADDR.get(address)).getLong() >>> (Long.SIZE - MAC_BITS);
                    links.put(SockaddrLl.IFINDEX.get(address), new Link(name, mac));
                }
                case AF_INET, AF_INET6 ->
                    labels.computeIfAbsent(SocketAddresses.read(address).getAddress(), _ -> new HashSet<>())
                            .add(name);
                default -> {}
            }
        }
        return new Interfaces(links, labels);
    }

    /** Returns whether an interface holds an address. A label that names no interface could be any one's. */
    public boolean holds(Link link, InetAddress address) {
        return labels.getOrDefault(address, Set.of()).stream()
                .map(label -> label.split(":", -1)[0])
                .anyMatch(owner -> owner.equals(link.name())
                        || links.values().stream()
                                .noneMatch(other -> other.name().equals(owner)));
    }
}
