package dev.verbatim.sim.fabric;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Gid;
import org.jspecify.annotations.Nullable;

/** A flow of packets from one port along an address vector. Packets of one route arrive in order. */
public final class Route {
    public final Port source;
    public final AddressVector path;

    @Nullable
    Port destination;

    long lastArrivalNanos;

    public Route(Port source, AddressVector path) {
        this.source = source;
        this.path = path;
    }

    public Gid sourceGid() {
        int index = requireNonNull(path.route()).sourceGidIndex();
        return source.gids.stream()
                .filter(entry -> entry.index() == index)
                .findFirst()
                .orElseThrow()
                .gid();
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
