package dev.verbatim.fastpath.endpoint;

import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidSelector;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.QueuePair;
import java.util.Comparator;
import java.util.Optional;

/**
 * The paths of further queue pairs to a peer. The system chose the first rail's by its routing table, its default type of
 * service and the partition of the interface, and the settings alone know none of these.
 *
 * @param first connected, except for {@link #proposal}
 * @param firstPeer the GID at its other end
 */
record RailPaths(PathSettings configured, QueuePair first, Gid firstPeer) {
    /** Returns the first rail's path. A service level that was set holds even so, though the connection manager ignores it. */
    PathSettings inherited() {
        return configured.serviceLevel() == 0 ? first.path() : first.path().serviceLevel(configured.serviceLevel());
    }

    /** Returns the path of a rail whose other end has a GID. */
    PathSettings toward(Gid peer, QueuePair rail) {
        PortInfo port = rail.domain().device().port();
        PathSettings found = inherited();
        if (port.linkLayer() != LinkLayer.ETHERNET) {
            return isBesideFirst(rail) ? found : rail.path();
        }
        if (isBesideFirst(rail)) {
            return peer.equals(firstPeer) ? found : found.gid(nearest(port, peer));
        }
        PathSettings path = rail.path().gid(nearest(port, peer));
        // A site gives its lossless class one number on all its RoCE networks.
        return first.domain().device().port().linkLayer() == LinkLayer.ETHERNET
                ? path.trafficClass(found.trafficClass()).serviceLevel(found.serviceLevel())
                : path;
    }

    /** Returns the GID that a rail would take before it has heard from the peer; nothing if there is no choice to make. */
    Optional<Gid> proposal(QueuePair rail) {
        PortInfo port = rail.domain().device().port();
        return isBesideFirst(rail) || port.linkLayer() != LinkLayer.ETHERNET
                ? Optional.empty()
                : Optional.of(nearest(port, firstPeer).select(port).gid());
    }

    private boolean isBesideFirst(QueuePair rail) {
        return rail.domain().equals(first.domain());
    }

    /** A port does not tell its prefix lengths, but no address outside the peer's subnet is nearer than one inside. */
    private GidSelector nearest(PortInfo port, Gid peer) {
        return configured.gid().candidates(port).stream()
                .filter(entry ->
                        entry.gid().isIpv4() == peer.isIpv4() && entry.gid().isLinkLocal() == peer.isLinkLocal())
                .max(Comparator.comparingInt(entry -> entry.gid().commonPrefixBits(peer)))
                .map(entry -> GidSelector.index(entry.index()))
                .orElse(configured.gid());
    }
}
