package dev.verbatim.ibverbs.device;

import dev.verbatim.ibverbs.abi.Structs;
import dev.verbatim.ibverbs.system.Interfaces;
import dev.verbatim.ibverbs.system.SocketAddresses;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The usable slots of one port's GID table, and the IP addresses that those on RoCE stand for. The kernel lists the slots of
 * every network namespace, each with an interface index that means something only there.
 */
record GidTable(List<GidEntry> entries, List<InetAddress> addresses) {
    /** An address vector has one byte for the index. */
    private static final int LAST_INDEX = 255;

    /** Marks a MAC address as locally administered. */
    private static final long LOCAL_BIT = 2L << 40;

    /** Picks one port's slots from the array of {@code ibv_gid_entry} that covers the whole device. */
    static GidTable read(long array, int count, int port) {
        return read(array, count, port, Interfaces.query());
    }

    /** Keeps the slots of the given interfaces, or all if those are not known. */
    static GidTable read(long array, int count, int port, @Nullable Interfaces interfaces) {
        List<GidEntry> entries = new ArrayList<>();
        List<InetAddress> addresses = new ArrayList<>();
        for (int position = 0; position < count; position++) {
            long slot = array + (long) position * Structs.GidEntry.STRUCT.size();
            int index = Structs.GidEntry.GID_INDEX.get(slot);
            Gid gid = Gid.fromBytes(Structs.GidEntry.GID.get(slot));
            GidEntry.Type type = Codes.gidType(Structs.GidEntry.GID_TYPE.get(slot));
            boolean infiniBand = type == GidEntry.Type.INFINIBAND;
            // InfiniBand shows a free slot as the subnet prefix with no GUID.
            boolean free = gid.low() == 0 && (infiniBand || gid.high() == 0);
            if (Structs.GidEntry.PORT_NUM.get(slot) != port || index > LAST_INDEX || free) {
                continue;
            }
            int interfaceIndex = Structs.GidEntry.NDEV_IFINDEX.get(slot);
            InetAddress address = SocketAddresses.toInetAddress(gid.toBytes(), gid.isLinkLocal() ? interfaceIndex : 0);
            if (infiniBand || interfaceIndex == 0 || interfaces == null) {
                entries.add(new GidEntry(index, gid, type, ""));
                if (!infiniBand) {
                    addresses.add(address);
                }
                continue;
            }
            Interfaces.Link link = interfaces.links().get(interfaceIndex);
            if (link != null) {
                boolean held = interfaces.holds(link, address);
                if (held || isDerivedFrom(link.mac(), gid)) {
                    entries.add(new GidEntry(index, gid, type, link.name()));
                }
                if (held) {
                    addresses.add(address);
                }
            }
        }
        entries.sort(Comparator.comparingInt(GidEntry::index));
        return new GidTable(entries, addresses.stream().distinct().toList());
    }

    /** Every port has the link-local GID of its MAC address, even if IPv6 is off or makes its addresses another way. */
    private static boolean isDerivedFrom(long mac, Gid gid) {
        // The halves of the MAC address lie around two bytes of filling, and one bit may be inverted.
        long halves = (gid.low() >>> 40) << 24 | (gid.low() & 0xFF_FFFF);
        return gid.isLinkLocal() && (halves | LOCAL_BIT) == (mac | LOCAL_BIT);
    }
}
