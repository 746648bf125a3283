package dev.verbatim.fastpath;

import dev.verbatim.fastpath.wiring.Assembler;
import java.util.ServiceLoader;

/** Finds the implementation, which depends on this package and so cannot be named from it. */
final class Assemblers {
    private Assemblers() {}

    @SuppressWarnings("unchecked") // The service's package is not exported, so its one provider is this module's.
    static Assembler<EndpointConfig, EndpointGroup, Endpoint> installed() {
        return ServiceLoader.load(Assembler.class, Assembler.class.getClassLoader())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(
                        "the fast path's implementation is missing; when merging jars, merge META-INF/services too"));
    }
}
