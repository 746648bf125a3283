package dev.verbatim.model.pool;

import dev.verbatim.vbuf.PoolCounters;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalInt;

/** What a pool must do, in numbers alone. Slots are numbered in the order in which they are first handed out. */
public final class PoolModel {
    private final PoolShape shape;
    private final Deque<Integer> released = new ArrayDeque<>();
    private final boolean[] deregistered;
    private int allocated;
    private int everUsed;
    private int regions;
    private long gets;
    private long releases;
    private long exhaustions;

    /** Models a pool that has just been built. */
    public PoolModel(PoolShape shape) {
        this.shape = shape;
        this.deregistered = new boolean[shape.hcas()];
        addRegion(shape.initialVbufs());
    }

    /** Returns the slot that an acquisition gets, or nothing if the pool is exhausted. */
    public OptionalInt acquire() {
        if (released.isEmpty() && everUsed == allocated) {
            if (allocated == shape.maxVbufs()) {
                exhaustions++;
                return OptionalInt.empty();
            }
            addRegion(Math.min(shape.growthVbufs(), shape.maxVbufs() - allocated));
        }
        gets++;
        return OptionalInt.of(released.isEmpty() ? everUsed++ : released.pop());
    }

    /** Takes back a slot that was acquired. */
    public void release(int slot) {
        released.push(slot);
        releases++;
    }

    /** Notes the start or the end of an HCA's checkpoint. */
    public void setRegistered(int hca, boolean registered) {
        deregistered[hca] = !registered;
    }

    /** Returns whether the pool has keys for an HCA. */
    public boolean isRegistered(int hca) {
        return !deregistered[hca];
    }

    /** Returns the HCA that a rail uses. */
    public int hcaOf(int rail) {
        return rail / shape.railsPerHca();
    }

    /** Returns the counters that the pool must report. */
    public PoolCounters counters() {
        return new PoolCounters(
                allocated, allocated - everUsed + released.size(), gets, releases, regions, exhaustions);
    }

    private void addRegion(int vbufs) {
        allocated += vbufs;
        regions += Integer.signum(vbufs);
    }
}
