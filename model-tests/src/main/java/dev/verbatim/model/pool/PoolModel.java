package dev.verbatim.model.pool;

import dev.verbatim.vbuf.PoolCounters;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a pool must do, in numbers alone. Slots are numbered in the order in which they are first handed out. */
final class PoolModel {
    static final long GROWTH_PAUSE_NANOS = 10_000_000;

    final PoolShape shape;
    final boolean[] deregistered;

    /** Why the latest growth was refused, if it was. */
    @Nullable
    Object growthFailure;

    private final Machine machine;
    private final Deque<Integer> released = new ArrayDeque<>();
    private int allocated;
    private int everUsed;
    private int regions;
    private long charged;
    private long gets;
    private long releases;
    private long exhaustions;
    private long refusedAtNanos;

    PoolModel(Machine machine, PoolShape shape) {
        this.machine = machine;
        this.shape = shape;
        this.deregistered = new boolean[machine.setup.hcas()];
    }

    /** Returns the outcome of building the pool. */
    Object build(Call call) {
        if (chargeFor(1) > machine.budget.real.limitBytes()) {
            return IllegalArgumentException.class;
        }
        return shape.initialVbufs() == 0 ? Call.ACCEPTED : addRegion(shape.initialVbufs(), call);
    }

    /** Grows if no slot is free and that is allowed. Returns the outcome of the acquisition so far. */
    Object growIfEmpty(Call call) {
        int wanted = Math.min(shape.growthVbufs(), shape.maxVbufs() - allocated);
        int count = next().isPresent() ? 0 : wanted;
        while (count > 0 && chargeFor(count) > machine.budget.available()) {
            count--;
        }
        if (count == 0) {
            return Call.ACCEPTED;
        }
        if (growthFailure != null && machine.nanoTime - refusedAtNanos < GROWTH_PAUSE_NANOS) {
            machine.reached.add(PoolOutcome.GROWTH_PAUSED);
            return Call.ACCEPTED;
        }
        Object outcome = addRegion(count, call);
        if (Call.isShortage(outcome)) {
            growthFailure = outcome;
            refusedAtNanos = machine.nanoTime;
            machine.reached.add(PoolOutcome.GROWTH_REFUSED);
            return Call.ACCEPTED;
        }
        if (outcome.equals(Call.ACCEPTED)) {
            machine.reached.add(count < wanted ? PoolOutcome.GROWTH_CUT_BY_THE_BUDGET : PoolOutcome.GROWN);
            machine.reached.add(growthFailure == null ? PoolOutcome.GROWN : PoolOutcome.GROWTH_RESUMED);
            growthFailure = null;
        }
        return outcome;
    }

    /** Returns the slot that an acquisition gets, or nothing if none is free. */
    OptionalInt next() {
        if (released.isEmpty()) {
            return everUsed < allocated ? OptionalInt.of(everUsed) : OptionalInt.empty();
        }
        return OptionalInt.of(released.element());
    }

    /** Takes the next slot, or counts an exhaustion. */
    void acquire() {
        if (next().isEmpty()) {
            exhaustions++;
            machine.reached.add(PoolOutcome.EXHAUSTED);
            return;
        }
        gets++;
        if (released.poll() == null) {
            everUsed++;
        }
    }

    void release(int slot) {
        released.push(slot);
        releases++;
    }

    void close() {
        machine.budget.unpin(charged);
    }

    int blocks() {
        return regions;
    }

    /** Counts the regions on all HCAs. */
    int openRegions() {
        return regions
                * (int) IntStream.range(0, deregistered.length)
                        .filter(hca -> !deregistered[hca])
                        .count();
    }

    PoolCounters counters() {
        return new PoolCounters(
                allocated, allocated - everUsed + released.size(), gets, releases, regions, exhaustions);
    }

    private long chargeFor(int vbufs) {
        return Budget.toAllocate(vbufs * shape.strideBytes(), deregistered.length);
    }

    private Object addRegion(int vbufs, Call call) {
        Object outcome = machine.budget.pin(chargeFor(vbufs), call);
        if (outcome.equals(Call.ACCEPTED)) {
            allocated += vbufs;
            regions++;
            charged += chargeFor(vbufs);
        }
        return outcome;
    }
}
