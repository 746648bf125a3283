package dev.verbatim.sim.fabric;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.PortInfo;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One end of a link. */
public final class Port {
    private static final long FIRST_GUID = 0x0200_0000_0000_0000L;

    public final Node node;
    public final DevicePort name;
    public final DeviceProfile profile;
    public final LinkLayer linkLayer;
    public final Mtu mtu;
    public final long guid;

    /** The port's place among all of the fabric, from 1. */
    public final int id;

    @Nullable
    PacketReceiver receiver;

    boolean active = true;
    long busyUntilNanos;
    Addresses addresses;
    boolean moved;

    Port(Node node, DevicePort name, int id, int lid, DeviceProfile profile) {
        this.node = node;
        this.name = name;
        this.id = id;
        this.profile = profile;
        this.linkLayer = profile.linkLayer();
        this.mtu = profile.mtu();
        this.guid = FIRST_GUID + id;
        this.addresses = Addresses.of(this, id, lid, false);
    }

    /** Plugs a device in. A port outlives a restart of its host, and keeps its addresses. */
    public void plug(PacketReceiver device) {
        receiver = device;
    }

    /** Does what the arrival of a management message does: like any completion, it follows the device's earlier writes. */
    public void interrupt() {
        requireNonNull(receiver).landWrites();
    }

    public int lid() {
        return addresses.lid();
    }

    /** Returns what the host's name stands for, and captures show. Without {@link #ipAddresses()} it leads nowhere. */
    public InetAddress firstAddress() {
        return addresses.own().getFirst();
    }

    /** Returns the addresses at which the connection manager reaches it, by subnet. */
    public List<InetAddress> ipAddresses() {
        return profile.has(Quirk.NO_IP_ADDRESS) ? List.of() : addresses.own();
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

    /** Returns whether packets to the other port pass a router. */
    public boolean isRoutedTo(Port other) {
        return linkLayer == LinkLayer.ETHERNET
                && !node.equals(other.node)
                && (profile.has(Quirk.ROUTED) || other.profile.has(Quirk.ROUTED));
    }

    public PortInfo info() {
        return new PortInfo(
                name.port(),
                active ? PortInfo.State.ACTIVE : PortInfo.State.DOWN,
                linkLayer,
                mtu,
                lid(),
                linkLayer == LinkLayer.ETHERNET || profile.has(Quirk.NEEDS_GLOBAL_ROUTE),
                profile.maxMessageBytes(),
                addresses.gids(),
                ipAddresses());
    }

    @Override
    public String toString() {
        return node.name + "/" + name;
    }
}
