package dev.verbatim.fastpath.wiring;

import dev.verbatim.verbs.Host;

/**
 * Builds the API's objects. It names their types as parameters, since the API depends on it.
 *
 * @param <C> the settings
 * @param <G> a group
 * @param <E> an endpoint
 */
public interface Assembler<C, G, E> {
    G group(Host host, C config);

    /** Opens an endpoint that owns its group. */
    E endpoint(Host host, C config);
}
