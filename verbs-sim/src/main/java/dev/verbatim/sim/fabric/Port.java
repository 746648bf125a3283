package dev.verbatim.sim.fabric;

import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.PortInfo;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One end of a link. */
public final class Port {
    /** The longest request, as on common HCAs. */
    public static final long MAX_MESSAGE_BYTES = 1L << 30;

    private static final long LINK_LOCAL_PREFIX = 0xFE80L << 48;
    private static final long FIRST_GUID = 0x0200_0000_0000_0000L;

    // 198.18.0.0/15 is set aside for test networks.
    private static final int FIRST_IPV4 = 198 << 24 | 18 << 16;

    public final Node node;
    public final DevicePort name;
    public final LinkLayer linkLayer;
    public final Mtu mtu;
    public final InetAddress address;
    public final long guid;
    public final List<GidEntry> gids;

    /** The port's place among all of the fabric, from 1; on InfiniBand, its LID. */
    public final int id;

    @Nullable
    Terminal terminal;

    boolean active = true;
    long busyUntilNanos;

    Port(Node node, DevicePort name, int id, DeviceProfile profile) {
        Gid ipv4 = new Gid(0, 0xFFFFL << 32 | Integer.toUnsignedLong(FIRST_IPV4 + id));
        this.node = node;
        this.name = name;
        this.id = id;
        this.linkLayer = profile.linkLayer();
        this.mtu = profile.mtu();

        this.address = ipv4.toInetAddress();
        this.guid = FIRST_GUID + id;
        this.gids = gidTable(profile, new Gid(LINK_LOCAL_PREFIX, guid), ipv4, name.device() + "p" + name.port());
    }

    private static List<GidEntry> gidTable(DeviceProfile profile, Gid linkLocal, Gid ipv4, String link) {
        if (profile.linkLayer() == LinkLayer.INFINIBAND) {
            return List.of(new GidEntry(0, linkLocal, GidEntry.Type.INFINIBAND, ""));
        }
        if (profile.gidGaps()) {
            return List.of(
                    new GidEntry(0, linkLocal, GidEntry.Type.ROCE_V1, link),
                    new GidEntry(1, linkLocal, GidEntry.Type.ROCE_V2, link),
                    new GidEntry(4, ipv4, GidEntry.Type.ROCE_V1, link),
                    new GidEntry(7, ipv4, GidEntry.Type.ROCE_V2, link));
        }
        return List.of(
                new GidEntry(0, linkLocal, GidEntry.Type.ROCE_V2, link),
                new GidEntry(1, ipv4, GidEntry.Type.ROCE_V2, link));
    }

    /** Plugs a device in. A port outlives a restart of its host, and keeps its addresses. */
    public void plug(Terminal device) {
        terminal = device;
    }

    public int lid() {
        return linkLayer == LinkLayer.INFINIBAND ? id : 0;
    }

    public boolean isActive() {
        return active;
    }

    public void setActive(boolean up) {
        active = up;
    }

    /** Returns when the link will have sent all that it has been given. */
    public long busyUntilNanos() {
        return busyUntilNanos;
    }

    public boolean reaches(Port other) {
        return active && other.active && linkLayer == other.linkLayer && node.reaches(other.node);
    }

    public PortInfo info() {
        PortInfo.State state = active ? PortInfo.State.ACTIVE : PortInfo.State.DOWN;
        return new PortInfo(
                name.port(),
                state,
                linkLayer,
                mtu,
                lid(),
                linkLayer == LinkLayer.ETHERNET,
                MAX_MESSAGE_BYTES,
                gids,
                List.of(address));
    }

    @Override
    public String toString() {
        return node.name + "/" + name;
    }
}
