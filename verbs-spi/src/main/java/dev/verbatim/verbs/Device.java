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

    /** Returns whether it has a transport. Some lack UC and do not say so, so this creates a queue pair to find out. */
    default boolean supports(Transport transport) {
        try (ProtectionDomain domain = createProtectionDomain();
                CompletionQueue completions = createCompletionQueue(2)) {
            domain.createQueuePair(QueuePairSpec.of(transport, completions)
                            .sendDepth(1)
                            .receiveDepth(1))
                    .close();
            return true;
        } catch (VerbsException refusal) {
            if (refusal.reason() != VerbsException.Reason.NOT_SUPPORTED) {
                throw refusal;
            }
            return false;
        }
    }

    /** Returns how many interrupts it has for {@link CompletionQueueSpec#vector(int)}; at least 1. */
    default int completionVectors() {
        return 1;
    }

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
