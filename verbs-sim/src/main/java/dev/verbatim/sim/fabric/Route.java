package dev.verbatim.sim.fabric;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.GidSelector;
import dev.verbatim.verbs.LinkLayer;
import org.jspecify.annotations.Nullable;

/** A flow of packets from one port along an address vector. Packets of one route arrive in order. */
public final class Route {
    public final Port source;
    public final AddressVector path;

    /** The port that the path leads to, or null for the reason in {@link #obstacle}. */
    @Nullable
    Port destination;

    String obstacle = "";

    /** The version of the fabric's addresses for which the destination was found. */
    int resolvedAt = -1;

    long lastArrivalNanos;

    final @Nullable GidEntry sourceEntry;

    public Route(Port source, AddressVector path) {
        this.source = source;
        this.path = path;
        AddressVector.GlobalRoute global = path.route();
        this.sourceEntry = global == null
                ? null
                : GidSelector.index(global.sourceGidIndex()).select(source.info());
    }

    public Gid sourceGid() {
        return requireNonNull(sourceEntry).gid();
    }

    /** Finds out whether packets get through to the port that has the path's address. */
    void resolve(@Nullable Port addressed) {
        obstacle = addressed == null
                ? "which no port has"
                : source.linkLayer == LinkLayer.ETHERNET
                        ? obstacleOnEthernet(addressed)
                        : path.route() == null && addressed.profile.has(Quirk.NEEDS_GLOBAL_ROUTE)
                                ? "whose port needs a global route"
                                : "";
        destination = obstacle.isEmpty() ? addressed : null;
    }

    private String obstacleOnEthernet(Port addressed) {
        GidEntry from = requireNonNull(sourceEntry);
        Gid to = requireNonNull(path.route()).destination();
        if (!source.addresses.gids().contains(from)) {
            return "from GID " + from + ", which the port no longer has";
        }
        if (from.interfaceName().isEmpty()) {
            return "from GID " + from + ", which is another network namespace's";
        }
        if (!addressed.addresses.has(to, from.type())) {
            return "which does not take " + from.type();
        }
        if (source.isRoutedTo(addressed)) {
            return from.type() == GidEntry.Type.ROCE_V2 && from.gid().isIpv4() && to.isIpv4()
                    ? ""
                    : "behind a router, which link-local and RoCE v1 GIDs do not cross; the source GID is " + from;
        }
        return Addresses.shareSubnet(from.gid(), to) ? "" : "in another subnet than the source GID " + from;
    }

    /** Returns whether packets along the other route come from where this one leads, as a connected queue pair demands. */
    public boolean isAnsweredBy(Route other) {
        if (source.linkLayer == LinkLayer.INFINIBAND) {
            return path.lid() == other.source.lid();
        }
        GidEntry own = requireNonNull(sourceEntry);
        GidEntry others = requireNonNull(other.sourceEntry);
        return own.type() == others.type()
                && others.gid().equals(requireNonNull(path.route()).destination())
                && own.gid().equals(requireNonNull(other.path.route()).destination());
    }

    /** Names both ends, for the report of a mismatch. */
    public String addresses() {
        return "from " + (source.linkLayer == LinkLayer.ETHERNET ? "GID " + sourceEntry : "LID " + source.lid())
                + " to " + target();
    }

    private String target() {
        AddressVector.GlobalRoute route = path.route();
        return route == null ? "LID " + path.lid() : "GID " + route.destination();
    }

    @Override
    public String toString() {
        return destination != null ? destination.toString() : target() + ", " + obstacle;
    }
}
