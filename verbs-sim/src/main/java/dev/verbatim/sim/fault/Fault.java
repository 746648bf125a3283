package dev.verbatim.sim.fault;

/**
 * A kind of fault. Each strikes at <i>opportunities</i> of its own, which a simulation counts from 1. More may be
 * added.
 *
 * <p>Correct code rides out the {@linkplain #isSurvivable() survivable} ones, which never use up an RC queue pair's
 * retries. The others can break a connection, and correct code reports that, within a deadline and without leaking.
 * Of those, the ones from {@link #HOST_PAUSE} on are in no {@link FaultMix}: ask for them with {@link Faults#with}.
 */
public enum Fault {
    // Replay tokens hold the ordinals, so new constants go at the end.

    /** A packet is dropped. On UC and UD its message is gone. */
    PACKET_LOSS(true),
    /** A packet arrives a second time, later. */
    DUPLICATION(true),
    /** A packet is held up, with all that follow it on its path. */
    DELAY(true),
    /** A packet is held up, and later ones overtake it. */
    REORDERING(true),
    /** The device is slow to act on a doorbell, or to read memory for a peer's READ. */
    LATE_DMA(true),
    /** A completion, and all behind it in its queue, becomes visible late. */
    LATE_COMPLETION(true),
    /** The last packet of a WRITE, a SEND or a READ lands in two parts, in ascending order, cut at a cache line or between aligned words. */
    TORN_PLACEMENT(true),
    /** A thread stands still before a verbs call, at a lock or at a {@code yieldPoint()}, while all else goes on. */
    THREAD_PAUSE(true),
    /** As a packet arrives, its two hosts are cut off from each other for up to two seconds. */
    PARTITION(false),
    /** As a packet arrives, its port goes down for up to two seconds. */
    PORT_FLAP(false),
    /** As a packet arrives, its queue pair goes to ERR with the event {@code QP_FATAL}. */
    QUEUE_PAIR_ERROR(false),
    /** As a packet arrives, its device fails for good, with the event {@code DEVICE_FATAL}. */
    DEVICE_ERROR(false),
    /** As a packet arrives at a host that runs only daemons, the host crashes; it restarts within two seconds. */
    HOST_CRASH(false),
    /** A call that opens, creates, registers or brings up something fails with {@code OUT_OF_RESOURCES}. */
    SETUP_FAILURE(false),
    /** All threads of a host stand still for one to nine seconds, as in a collection, while its devices go on. */
    HOST_PAUSE(false),
    /** A host boots with its clock up to an hour ahead, and running up to 5% fast or slow. */
    CLOCK_SKEW(false),
    /** As a packet arrives, its direction alone is cut for up to two seconds; up to five times in a run. */
    ONE_WAY_PARTITION(false),
    /** As {@link #PARTITION}, up to five times in a run. */
    REPEATED_PARTITION(false),
    /** As {@link #HOST_CRASH}, up to five times in a run. */
    REPEATED_CRASH(false),
    /** A device acknowledges a WRITE, and holds it and all later ones back from memory until a READ or a completion needs them. */
    LATE_VISIBILITY(true),
    /** A READ fetches some cache lines later than others, in either order. */
    TORN_READ(true),
    /** An atomic stores its result a while after it has read, unless the device has {@code GLOBAL_ATOMICS}. */
    SPLIT_ATOMIC(true),
    /** As a packet arrives, its port gets other addresses, with their event. */
    ADDRESS_CHANGE(false);

    private final boolean survivable;

    Fault(boolean survivable) {
        this.survivable = survivable;
    }

    /** Returns whether correct code on RC goes on as if nothing had happened. */
    public boolean isSurvivable() {
        return survivable;
    }
}
