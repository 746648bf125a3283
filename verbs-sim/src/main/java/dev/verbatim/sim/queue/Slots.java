package dev.verbatim.sim.queue;

/** A work queue that learns when a completion of its own has left the completion queue. */
interface Slots {
    void polled(long index);
}
