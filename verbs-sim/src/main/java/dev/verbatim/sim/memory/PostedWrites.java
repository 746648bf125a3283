package dev.verbatim.sim.memory;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.time.Event;
import dev.verbatim.sim.time.Timeline;
import dev.verbatim.verbs.Hazard;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one device has received and has yet to bring into memory, like the posted writes of PCI Express. They land when they
 * are due, or all at once before whatever may not pass them: a READ, an atomic, a completion, the end of a key.
 */
public final class PostedWrites extends Event {
    /** A device's buffers are finite. This also bounds the work for each packet. */
    private static final int CAPACITY = 256;

    private static final class Write {
        @Nullable
        SimRegion region;

        byte[] bytes = {};
        long address;
        int count;
        long dueNanos;
        boolean keepsItsPlace;
    }

    private final Timeline timeline;
    private final List<Write> pending = new ArrayList<>(0);
    private final List<Write> spare = new ArrayList<>(0);
    private long stalledUntilNanos;
    private boolean torn;

    public PostedWrites(Timeline timeline) {
        this.timeline = timeline;
    }

    /** Returns whether the next write may go straight to memory. It first completes a torn one, which nothing may pass. */
    public boolean isClear() {
        if (torn) {
            land();
        }
        return pending.isEmpty() && !isStalled();
    }

    public boolean isStalled() {
        return timeline.now() < stalledUntilNanos;
    }

    /** Holds back all writes from now on, in their order. */
    public void stall(long nanos) {
        stalledUntilNanos = Math.max(stalledUntilNanos, timeline.after(nanos));
    }

    /** Posts a write that later ones may pass for {@code lateNanos}; at the same address, only in a relaxed region. */
    public void post(SimRegion region, long address, byte[] bytes, int position, int count, long lateNanos) {
        if (pending.size() == CAPACITY) {
            land();
        }
        long due = Math.max(stalledUntilNanos, timeline.now()) + lateNanos;
        for (int index = 0; index < pending.size(); index++) {
            Write earlier = pending.get(index);
            if (earlier.keepsItsPlace
                    && (!region.relaxed || isStalled())
                    && earlier.address < address + count
                    && address < earlier.address + earlier.count) {
                due = Math.max(due, earlier.dueNanos);
            }
        }
        if (due == timeline.now() && (pending.isEmpty() || pending.getFirst().dueNanos > due)) {
            region.store(address, bytes, position, count);
        } else {
            hold(region, address, bytes, position, count, due).keepsItsPlace = true;
        }
    }

    /** Posts the rest of a write whose start has landed. It is late only until the next write comes. */
    public void postRest(SimRegion region, long address, byte[] bytes, int position, int count, long lateNanos) {
        hold(region, address, bytes, position, count, timeline.after(lateNanos)).keepsItsPlace = true;
        torn = true;
    }

    /** Posts an atomic's result, which overwrites whatever else reaches its word in the meantime. */
    public void postResult(SimRegion region, long address, byte[] word, long lateNanos) {
        hold(region, address, word, 0, word.length, timeline.after(lateNanos)).keepsItsPlace = false;
    }

    private Write hold(SimRegion region, long address, byte[] bytes, int position, int count, long dueNanos) {
        Write write = spare.isEmpty() ? new Write() : spare.removeLast();
        write.region = region;
        write.address = address;
        write.count = count;
        write.dueNanos = dueNanos;
        if (write.bytes.length < count) {
            write.bytes = new byte[Integer.highestOneBit(2 * count - 1)];
        }
        System.arraycopy(bytes, position, write.bytes, 0, count);
        int place = pending.size();
        while (place > 0 && pending.get(place - 1).dueNanos > dueNanos) {
            place--;
        }
        pending.add(place, write);
        timeline.scheduleBy(this, dueNanos);
        return write;
    }

    /** Returns for how long a completion must wait for the writes ahead of it. It ends a stall. */
    public long holdUpCompletion() {
        if (isStalled()) {
            land();
        }
        return pending.isEmpty() ? 0 : Math.max(1, pending.getLast().dueNanos - timeline.now());
    }

    /** Brings everything into memory now. */
    public void land() {
        if (!pending.isEmpty()) {
            stalledUntilNanos = 0;
            timeline.cancel(this);
            landUpTo(Timeline.NEVER);
        }
    }

    @Override
    protected void fire() {
        landUpTo(timeline.now());
        if (!pending.isEmpty()) {
            timeline.schedule(this, pending.getFirst().dueNanos);
        }
    }

    private void landUpTo(long nanos) {
        while (!pending.isEmpty() && pending.getFirst().dueNanos <= nanos) {
            Write write = pending.removeFirst();
            SimRegion region = requireNonNull(write.region);
            if (region.isMemoryAlive()) {
                region.store(write.address, write.bytes, 0, write.count);
            } else {
                region.raise(
                        Hazard.MEMORY_RELEASED,
                        "a WRITE landed in the " + region.entry
                                + " after its arena was closed; close regions before their arena");
            }
            write.region = null;
            spare.add(write);
        }
        torn &= !pending.isEmpty();
    }
}
