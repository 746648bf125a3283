package dev.verbatim.ibverbs.system;

import dev.verbatim.verbs.provider.EventSource;

/** An event source of this provider: one that is ready when its descriptor is readable. */
public interface Watchable extends EventSource {
    EventDescriptor descriptor();
}
