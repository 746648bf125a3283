package dev.verbatim.verbs;

import org.jspecify.annotations.Nullable;

/** An open HCA, and the port that its queue pairs use. As a {@link Selectable}, it is ready when it has an event. */
public interface Device extends Selectable, AutoCloseable {
    /** Returns the host that opened it. */
    Host host();

    /** Returns its name and the port that it was opened at. */
    DevicePort devicePort();

    /** Queries the device and all its ports. */
    DeviceInfo info();

    /** Queries the port that it was opened at. */
    PortInfo port();

    /** Returns its limits. */
    DeviceLimits limits();

    /** Returns whether it has an optional feature. */
    boolean supports(Capability capability);

    /** Creates a protection domain. */
    ProtectionDomain createProtectionDomain();

    /** Creates a queue that holds at least {@code depth} completions. */
    default CompletionQueue createCompletionQueue(int depth) {
        return createCompletionQueue(CompletionQueueSpec.ofDepth(depth));
    }

    /**
     * Creates a completion queue.
     *
     * @throws IllegalArgumentException if it is deeper than the device allows, or its channel is another device's
     */
    CompletionQueue createCompletionQueue(CompletionQueueSpec spec);

    /** Creates a channel for the events of completion queues. */
    CompletionChannel createCompletionChannel();

    /** Takes the next asynchronous event, or returns null if there is none. Events need no acknowledgement. */
    @Nullable
    AsyncEvent pollEvent();

    /**
     * Sleeps until there is an event and takes it, or returns null at the deadline.
     *
     * @throws VerbsException {@code INTERRUPTED}
     */
    @Nullable
    AsyncEvent awaitEvent(long deadlineNanos);

    @Override
    void close();
}
