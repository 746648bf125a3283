package dev.verbatim.sim.fabric;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidSelector;
import org.jspecify.annotations.Nullable;

/** A flow of packets from one port along an address vector. Packets of one route arrive in order. */
public final class Route {
    public final Port source;
    public final AddressVector path;

    @Nullable
    Port destination;

    long lastArrivalNanos;

    private final @Nullable Gid sourceGid;

    public Route(Port source, AddressVector path) {
        this.source = source;
        this.path = path;
        AddressVector.GlobalRoute global = path.route();
        this.sourceGid = global == null
                ? null
                : GidSelector.index(global.sourceGidIndex())
                        .select(source.info())
                        .gid();
    }

    public Gid sourceGid() {
        return requireNonNull(sourceGid);
    }

    @Override
    public String toString() {
        if (destination != null) {
            return destination.toString();
        }
        AddressVector.GlobalRoute route = path.route();
        return (route == null ? "LID " + path.lid() : "GID " + route.destination()) + ", which no port has";
    }
}
