package dev.verbatim.verbs;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An immutable description of a completion queue to create. */
public final class CompletionQueueSpec {
    private final int depth;
    private final @Nullable CompletionChannel channel;
    private final boolean singleOwner;

    private CompletionQueueSpec(int depth, @Nullable CompletionChannel channel, boolean singleOwner) {
        this.depth = depth;
        this.channel = channel;
        this.singleOwner = singleOwner;
    }

    /**
     * Describes a queue that holds at least {@code depth} completions.
     *
     * @throws IllegalArgumentException if that is less than 1
     */
    public static CompletionQueueSpec ofDepth(int depth) {
        return new CompletionQueueSpec(Ranges.atLeast("a completion queue's depth", depth, 1), null, false);
    }

    /** Sends the queue's events to a channel, so that a thread can sleep until a completion comes. */
    public CompletionQueueSpec channel(CompletionChannel events) {
        return new CompletionQueueSpec(depth, requireNonNull(events, "events"), singleOwner);
    }

    /** Returns the channel, if there is one. */
    public Optional<CompletionChannel> channel() {
        return Optional.ofNullable(channel);
    }

    /** Confines the queue to the thread that creates it, as {@link QueuePairSpec#singleOwner()} describes. */
    public CompletionQueueSpec singleOwner() {
        return new CompletionQueueSpec(depth, channel, true);
    }

    /** Returns whether the queue is confined to one thread. */
    public boolean isSingleOwner() {
        return singleOwner;
    }

    /** Returns the depth asked for. */
    public int depth() {
        return depth;
    }
}
