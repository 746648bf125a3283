package dev.verbatim.fastpath.endpoint;

import dev.verbatim.verbs.VerbsException;

/** Something that the {@link ChannelScheduler} gives turns and deadlines to. It costs nothing while it asks for neither. */
public abstract class Duty {
    final long serial;
    /** Its index among the agenda's duties. */
    int place;

    boolean scheduled;
    boolean starved;
    long deadlineNanos = Long.MAX_VALUE;

    protected final ChannelScheduler scheduler;

    protected Duty(ChannelScheduler scheduler) {
        this.scheduler = scheduler;
        this.serial = scheduler.nextSerial();
    }

    /** Does what has become possible. */
    protected abstract void takeTurn();

    /** Its deadline has passed. */
    protected abstract void expire();

    /** An eighth of the peer timeout has passed. This must not add or remove a duty. */
    protected abstract void tick();

    /** The endpoint's completion queues no longer work. */
    protected abstract void deviceFailed(VerbsException cause);
}
