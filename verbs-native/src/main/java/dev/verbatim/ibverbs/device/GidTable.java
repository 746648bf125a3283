package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Libc.IF_NAMESIZE;

import dev.verbatim.ibverbs.abi.Libc;
import dev.verbatim.ibverbs.abi.Structs;
import dev.verbatim.ibverbs.system.SocketAddresses;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The usable slots of one port's GID table, and the IP addresses that those on RoCE stand for. */
record GidTable(List<GidEntry> entries, List<InetAddress> addresses) {
    /** An address vector has one byte for the index. */
    private static final int LAST_INDEX = 255;

    /** Picks one port's slots from the array of {@code ibv_gid_entry} that covers the whole device. */
    static GidTable read(long array, int count, int port) {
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
            entries.add(new GidEntry(index, gid, type, interfaceName(interfaceIndex)));
            if (!infiniBand) {
                addresses.add(address(gid, interfaceIndex));
            }
        }
        entries.sort(Comparator.comparingInt(GidEntry::index));
        return new GidTable(entries, addresses.stream().distinct().toList());
    }

    private static InetAddress address(Gid gid, int interfaceIndex) {
        return SocketAddresses.toInetAddress(gid.toBytes(), gid.isLinkLocal() ? interfaceIndex : 0);
    }

    private static String interfaceName(int index) {
        if (index == 0) {
            return "";
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocate(IF_NAMESIZE);
            return Libc.IF_INDEXTONAME.call(index, name.address()).value() == 0 ? "" : name.getString(0);
        }
    }
}
