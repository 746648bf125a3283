package dev.verbatim.verbs;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** An immutable description of a completion queue to create. */
public final class CompletionQueueSpec {
    private final int depth;
    private final @Nullable CompletionChannel channel;
    private final boolean singleOwner;
    private final OptionalInt vector;

    private CompletionQueueSpec(
            int depth, @Nullable CompletionChannel channel, boolean singleOwner, OptionalInt vector) {
        this.vector = vector;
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
        return new CompletionQueueSpec(
                Ranges.atLeast("a completion queue's depth", depth, 1), null, false, OptionalInt.empty());
    }

    /** Sends the queue's events to a channel, so that a thread can sleep until a completion comes. */
    public CompletionQueueSpec channel(CompletionChannel events) {
        return new CompletionQueueSpec(depth, requireNonNull(events, "events"), singleOwner, vector);
    }

    /** Returns the channel, if there is one. */
    public Optional<CompletionChannel> channel() {
        return Optional.ofNullable(channel);
    }

    /**
     * Chooses the interrupt that carries the queue's events, from 0 to below {@link Device#completionVectors()}. The system
     * ties each to a processor. Otherwise a device's queues take the vectors in turn.
     *
     * @throws IllegalArgumentException if it is negative
     */
    public CompletionQueueSpec vector(int index) {
        return new CompletionQueueSpec(
                depth, channel, singleOwner, OptionalInt.of(Ranges.atLeast("a completion vector", index, 0)));
    }

    /** Returns the vector, if one was chosen. */
    public OptionalInt vector() {
        return vector;
    }

    /** Confines the queue to the thread that creates it, as {@link QueuePairSpec#singleOwner()} describes. */
    public CompletionQueueSpec singleOwner() {
        return new CompletionQueueSpec(depth, channel, true, vector);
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
