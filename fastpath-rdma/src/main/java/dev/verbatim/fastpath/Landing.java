package dev.verbatim.fastpath;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Chooses where a message that is longer than one packet lands.
 *
 * <p>It is asked during progress, and so also inside calls that wait, in the order of each channel's messages and
 * possibly before earlier ones are delivered. It must not call the endpoint. If it throws anything, or returns memory that
 * is too short or read-only, that channel fails, and the call that was making progress goes on.
 */
@FunctionalInterface
public interface Landing {
    /**
     * Returns memory of at least {@code length} bytes, or null to let the endpoint provide it. Leave it alone until the
     * message is delivered or the channel is closed.
     */
    @Nullable
    MemorySegment choose(Channel channel, int tag, long length);
}
