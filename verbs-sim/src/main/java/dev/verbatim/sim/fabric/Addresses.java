package dev.verbatim.sim.fabric;

import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.LinkLayer;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a port is called at one time.
 *
 * @param lid 0 on Ethernet
 * @param own its IP addresses, one for each subnet; it has them for the sake of captures even if it shows none
 */
record Addresses(int lid, List<InetAddress> own, List<GidEntry> gids) {
    /** The unicast LIDs, and so the most addresses that a fabric can give out. */
    static final int MAX_SERIAL = 0xBFFF;

    private static final long LINK_LOCAL_PREFIX = 0xFE80L << 48;
    // 198.18.0.0/15 is set aside for test networks.
    private static final int FIRST_SUBNET = 198 << 24 | 18 << 16;
    private static final int FURTHER_SUBNETS = 172 << 24 | 16 << 16;
    private static final int ROUTED_SUBNETS = 10 << 24;
    private static final int OTHER_NAMESPACES = 198 << 24 | 19 << 16;

    /** Names a port by a number that no other has had. After a change its IP addresses stand in other slots. */
    static Addresses of(Port port, int serial, int lid, boolean moved) {
        DeviceProfile profile = port.profile;
        List<Gid> ips = IntStream.range(0, profile.subnets())
                .mapToObj(subnet -> ipv4(
                        profile.has(Quirk.ROUTED)
                                ? ROUTED_SUBNETS | subnet << 22 | port.node.number % (1 << 14) << 8 | 1 + serial % 254
                                : (subnet == 0 ? FIRST_SUBNET : FURTHER_SUBNETS + (subnet << 16)) | serial))
                .toList();
        List<InetAddress> own = ips.stream().map(Gid::toInetAddress).toList();
        Gid linkLocal = new Gid(LINK_LOCAL_PREFIX, port.guid);
        if (profile.linkLayer() == LinkLayer.INFINIBAND) {
            return new Addresses(lid, own, List.of(new GidEntry(0, linkLocal, GidEntry.Type.INFINIBAND, "")));
        }
        String link = port.name.device() + "p" + port.name.port();
        List<GidEntry> table = new ArrayList<>();
        int slot = 0;
        if (profile.gidGaps()) {
            table.add(new GidEntry(slot++, linkLocal, GidEntry.Type.ROCE_V1, link));
        }
        table.add(new GidEntry(slot++, linkLocal, GidEntry.Type.ROCE_V2, link));
        if (profile.has(Quirk.FOREIGN_GIDS)) {
            slot = add(table, slot, profile, ipv4(OTHER_NAMESPACES | serial), "");
        }
        slot += moved ? 32 : 0;
        for (Gid ip : profile.has(Quirk.NO_IP_ADDRESS) ? List.<Gid>of() : ips) {
            slot = add(table, slot, profile, ip, link);
        }
        return new Addresses(0, own, List.copyOf(table));
    }

    private static int add(List<GidEntry> table, int slot, DeviceProfile profile, Gid gid, String link) {
        if (profile.gidGaps()) {
            table.add(new GidEntry(slot + 2, gid, GidEntry.Type.ROCE_V1, link));
        }
        table.add(new GidEntry(profile.gidGaps() ? slot + 5 : slot, gid, GidEntry.Type.ROCE_V2, link));
        return table.getLast().index() + 1;
    }

    private static Gid ipv4(int address) {
        return new Gid(0, 0xFFFFL << 32 | Integer.toUnsignedLong(address));
    }

    /** Returns whether two addresses of ports on one switch are in the same subnet. */
    static boolean shareSubnet(Gid one, Gid other) {
        return one.high() == other.high() && (!one.isIpv4() || one.low() >>> 16 == other.low() >>> 16);
    }

    boolean has(Gid gid, GidEntry.Type type) {
        return gids.stream().anyMatch(entry -> entry.gid().equals(gid) && entry.type() == type);
    }
}
