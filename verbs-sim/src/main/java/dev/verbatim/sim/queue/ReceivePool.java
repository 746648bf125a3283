package dev.verbatim.sim.queue;

import dev.verbatim.sim.memory.Protection;
import dev.verbatim.verbs.provider.WorkRequest;

/** Posted receives that no message has claimed yet: a queue pair's own, or a shared queue's. */
public final class ReceivePool implements Slots {
    private final Ring<WorkRequest> receives = new Ring<>(WorkRequest::new);
    private final int depth;
    private final Runnable onLimit;
    private int slotsInUse;
    private int limit;

    /** The protection domain by which the buffers are checked. */
    public final Protection protection;

    public ReceivePool(Protection protection, int depth, Runnable onLimit) {
        this.protection = protection;
        this.depth = depth;
        this.onLimit = onLimit;
    }

    public int post(WorkRequest[] requests, int first, int count) {
        int taken = Math.min(count, depth - slotsInUse);
        for (int i = 0; i < taken; i++) {
            receives.add().copyBuffersFrom(requests[first + i]);
        }
        slotsInUse += taken;
        return taken;
    }

    boolean takeInto(WorkRequest claimed) {
        if (receives.size() == 0) {
            return false;
        }
        claimed.copyBuffersFrom(receives.remove());
        if (receives.size() < limit) {
            limit = 0;
            onLimit.run();
        }
        return true;
    }

    public int limit() {
        return limit;
    }

    public void armLimit(int remaining) {
        limit = remaining;
    }

    void clear() {
        slotsInUse -= receives.size();
        receives.clear();
    }

    @Override
    public void polled(long index) {
        slotsInUse--;
    }
}
