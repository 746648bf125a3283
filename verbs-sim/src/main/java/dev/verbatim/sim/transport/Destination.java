package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Route;
import dev.verbatim.verbs.provider.Driver;

/** An address handle. Devices copy what they need from it at the post, so it may be closed while a send waits. */
public final class Destination implements Driver {
    final Route route;

    private final Runnable onClose;

    public Destination(Route route, Runnable onClose) {
        this.route = route;
        this.onClose = onClose;
    }

    @Override
    public void close() {
        onClose.run();
    }
}
