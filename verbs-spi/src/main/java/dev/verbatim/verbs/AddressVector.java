package dev.verbatim.verbs;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * The way to a peer's port, as {@code ibv_ah_attr} gives it. {@link QueuePair#connect(QueuePairAddress)} builds one;
 * build your own for single transitions or address handles.
 *
 * @param port the local port
 * @param lid the peer's LID; unused on Ethernet
 * @param serviceLevel 0 to 15
 * @param route required between subnets and if either port needs it; otherwise null
 */
public record AddressVector(
        int port, int lid, int serviceLevel, @Nullable GlobalRoute route) {
    /** Checks each field's range. */
    public AddressVector {
        Ranges.within("the port", port, 1, 255);
        Ranges.within("the LID", lid, 0, 0xFFFF);
        Ranges.within("the service level", serviceLevel, 0, 15);
    }

    /**
     * The contents of a global route header.
     *
     * @param destination the peer's GID
     * @param sourceGidIndex the slot of the local GID
     * @param hopLimit 0 to 255
     * @param trafficClass 0 to 255
     * @param flowLabel 20 bits
     */
    public record GlobalRoute(Gid destination, int sourceGidIndex, int hopLimit, int trafficClass, int flowLabel) {
        /** Checks each field's range. */
        public GlobalRoute {
            requireNonNull(destination, "destination");
            Ranges.within("the source GID index", sourceGidIndex, 0, 255);
            Ranges.within("the hop limit", hopLimit, 0, 255);
            Ranges.within("the traffic class", trafficClass, 0, 255);
            Ranges.within("the flow label", flowLabel, 0, 0xF_FFFF);
        }
    }

    /**
     * Returns the way from a local port to a peer: by LID alone where InfiniBand allows it, and otherwise by GID.
     *
     * @throws IllegalArgumentException if the two are on different link layers, or only one uses IPv4
     * @throws VerbsException {@code NOT_FOUND} if no local GID matches the settings
     */
    public static AddressVector between(PortInfo local, QueuePairAddress peer, PathSettings path) {
        if (local.linkLayer() != peer.linkLayer()) {
            throw new IllegalArgumentException("the peer is on " + peer.linkLayer() + " but port " + local.number()
                    + " is on " + local.linkLayer() + "; open a port on the same network");
        }
        GidEntry source = path.gid().select(local);
        if (source.gid().isIpv4() != peer.gid().isIpv4()) {
            throw new IllegalArgumentException("the local GID " + source.gid() + " cannot reach " + peer.gid()
                    + "; select GIDs of one IP version on both ends with PathSettings.gid");
        }
        boolean byLid = !local.needsGlobalRoute()
                && !peer.needsGlobalRoute()
                && source.gid().high() == peer.gid().high();
        GlobalRoute route =
                byLid ? null : new GlobalRoute(peer.gid(), source.index(), path.hopLimit(), path.trafficClass(), 0);
        return new AddressVector(local.number(), peer.lid(), path.serviceLevel(), route);
    }
}
