package dev.verbatim.verbs;

import java.net.InetAddress;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the source GID of a path. Of the entries that match, RoCE v2 wins over v1, then IPv4 over global IPv6 over
 * link-local, then the lowest index. Indexes differ between machines and reboots; interfaces and subnets last.
 */
public final class GidSelector {
    private static final String AUTOMATIC = "auto";
    private static final Comparator<GidEntry> PREFERENCE = Comparator.<GidEntry, Boolean>comparing(
                    entry -> entry.type() == GidEntry.Type.ROCE_V1)
            .thenComparing(entry -> !entry.gid().isIpv4())
            .thenComparing(entry -> entry.gid().isLinkLocal())
            .thenComparingInt(GidEntry::index);

    private final String text;
    private final Predicate<GidEntry> matches;

    private GidSelector(String text, Predicate<GidEntry> matches) {
        this.text = text;
        this.matches = matches;
    }

    /** Matches every entry. */
    public static GidSelector automatic() {
        return new GidSelector(AUTOMATIC, _ -> true);
    }

    /** Matches the entry in the given slot, from 0 to 255. */
    public static GidSelector index(int index) {
        Ranges.within("a GID index", index, 0, 255);
        return new GidSelector(Integer.toString(index), entry -> entry.index() == index);
    }

    /** Matches the entries of a network interface, such as {@code eth0.100}. */
    public static GidSelector onInterface(String name) {
        if (name.isBlank()) {
            throw new IllegalArgumentException("an interface name must not be blank");
        }
        return new GidSelector(name, entry -> entry.interfaceName().equals(name));
    }

    /** Matches the entries whose first {@code prefixBits} bits are those of {@code network}. */
    public static GidSelector inSubnet(InetAddress network, int prefixBits) {
        int addressBits = network.getAddress().length * Byte.SIZE;
        Ranges.within("a prefix length", prefixBits, 0, addressBits);
        int sharedBits = prefixBits + Gid.BYTES * Byte.SIZE - addressBits;
        Gid base = Gid.of(network);
        return new GidSelector(
                network.getHostAddress() + "/" + prefixBits, entry -> base.commonPrefixBits(entry.gid()) >= sharedBits);
    }

    /**
     * Reads {@code auto}, an index, a subnet such as {@code 192.0.2.0/24}, an IP address, or an interface's name.
     *
     * @throws IllegalArgumentException if the text is blank, or is a malformed index or subnet
     */
    public static GidSelector parse(String text) {
        String word = text.strip();
        if (word.equalsIgnoreCase(AUTOMATIC)) {
            return automatic();
        }
        try {
            if (word.matches("-?\\d+")) {
                return index(Integer.parseInt(word));
            }
            int slash = word.indexOf('/');
            if (slash >= 0) {
                return inSubnet(
                        literal(word.substring(0, slash).strip()),
                        Integer.parseInt(word.substring(slash + 1).strip()));
            }
            if (word.matches("[\\d.]+|.*:.*:.*")) {
                InetAddress address = literal(word);
                return inSubnet(address, address.getAddress().length * Byte.SIZE);
            }
            return onInterface(word);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not auto, a GID index, a subnet or an interface: " + e.getMessage(), e);
        }
    }

    /**
     * Returns the best matching entry of the port's table.
     *
     * @throws VerbsException {@code NOT_FOUND}, listing the table, if none matches
     */
    public GidEntry select(PortInfo port) {
        return port.gids().stream()
                .filter(matches)
                .min(Comparator.comparing((GidEntry entry) -> isForeign(entry, port))
                        .thenComparing(PREFERENCE))
                .orElseThrow(() -> new VerbsException(
                        VerbsException.Reason.NOT_FOUND,
                        "no GID of port " + port.number() + " matches '" + text + "'; "
                                + (port.gids().isEmpty()
                                        ? "its table is empty, so give its network interface an IP address"
                                                + " (in a container, the interface must be in its network namespace)"
                                        : "choose from " + port.gids())));
    }

    /**
     * Returns the matching entries that have the same type as the one {@link #select} returns and can be sent from, best first.
     *
     * @throws VerbsException as {@link #select} does
     */
    public List<GidEntry> candidates(PortInfo port) {
        GidEntry.Type type = select(port).type();
        return port.gids().stream()
                .filter(matches)
                .filter(entry -> entry.type() == type && !isForeign(entry, port))
                .sorted(PREFERENCE)
                .toList();
    }

    /** A RoCE table also lists the addresses of other network namespaces, from which nothing can be sent. */
    private static boolean isForeign(GidEntry entry, PortInfo port) {
        return entry.interfaceName().isEmpty()
                && !entry.gid().isLinkLocal()
                && entry.type() != GidEntry.Type.INFINIBAND
                && !port.addresses().contains(entry.gid().toInetAddress());
    }

    /** The JDK would read 192.0.2 as 192.0.0.2. */
    private static InetAddress literal(String text) {
        if (text.matches("\\d+(\\.\\d+){0,2}")) {
            throw new IllegalArgumentException("an IPv4 address has four parts, as in 192.0.2.0");
        }
        return InetAddress.ofLiteral(text);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof GidSelector selector && text.equals(selector.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    /** Returns the form that {@link #parse} reads. */
    @Override
    public String toString() {
        return text;
    }
}
