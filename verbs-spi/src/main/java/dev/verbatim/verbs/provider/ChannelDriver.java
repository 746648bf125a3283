package dev.verbatim.verbs.provider;

import org.jspecify.annotations.Nullable;

/** A completion channel. */
public interface ChannelDriver extends EventSource {
    /** Takes and acknowledges the next event and returns its queue, or returns null. */
    @Nullable
    CompletionQueueDriver poll();
}
