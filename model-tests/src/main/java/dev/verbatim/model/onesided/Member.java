package dev.verbatim.model.onesided;

import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Sharing;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.Window;
import dev.verbatim.vbuf.PinBudget;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One real rank: its window, its local memory, and the operations whose outcome has yet to be checked. */
final class Member {
    /** Starts an operation on local memory, and returns its handle. */
    @FunctionalInterface
    interface Start {
        long on(Window window, MemorySegment local);
    }

    /** The remote bytes that an operation touches. */
    record Range(int rank, int offset, int length, boolean stores) {
        boolean racesWith(Range other) {
            return rank == other.rank
                    && (stores || other.stores)
                    && offset < other.offset + other.length
                    && other.offset < offset + length;
        }
    }

    private static final class Unchecked {
        final Step step;
        final Range range;
        final int slot;
        final MemorySegment local;
        final byte[] expected;
        long handle;

        Unchecked(Step step, Range range, int slot, MemorySegment local, byte[] expected) {
            this.step = step;
            this.range = range;
            this.slot = slot;
            this.local = local;
            this.expected = expected;
        }
    }

    private static final byte SCRIBBLE = (byte) 0xA5;

    final OneSided world;

    private final Shape shape;
    private final MemorySegment unregistered;
    private final MemorySegment registered;
    private final List<Unchecked> unchecked = new ArrayList<>();
    private Window window;

    Member(OneSided world, Shape shape, Arena arena) {
        this.world = world;
        this.shape = shape;
        unregistered = arena.allocate(shape.scratchBytes(), Long.BYTES);
        registered = arena.allocate(shape.scratchBytes(), Long.BYTES);
        world.pin(registered);
        window = newWindow();
    }

    Window window() {
        return window;
    }

    /**
     * Starts an operation.
     *
     * @param before what the local memory is given to hold, or null for rubbish
     * @param after what it must hold once the operation is complete
     */
    void start(Step step, Range range, Step.Memory kind, byte @Nullable [] before, byte[] after, Start start) {
        if (unchecked.size() == Shape.SLOTS) {
            await(0);
        }
        int slot = IntStream.range(0, Shape.SLOTS)
                .filter(each -> unchecked.stream().noneMatch(operation -> operation.slot == each))
                .findFirst()
                .orElseThrow();
        MemorySegment local = switch (kind) {
            case HEAP -> MemorySegment.ofArray(new byte[after.length]);
            case UNREGISTERED, READ_ONLY -> unregistered.asSlice((long) slot * shape.maxTransferBytes(), after.length);
            case REGISTERED -> registered.asSlice((long) slot * shape.maxTransferBytes(), after.length);
        };
        if (before == null) {
            local.fill(SCRIBBLE);
        } else {
            local.copyFrom(MemorySegment.ofArray(before));
        }
        Unchecked operation = new Unchecked(step, range, slot, local, after);
        operation.handle =
                start.on(window, kind == Step.Memory.READ_ONLY && before != null ? local.asReadOnly() : local);
        unchecked.add(operation);
    }

    void awaitRacing(Range range) {
        unchecked.stream()
                .filter(operation -> operation.range.racesWith(range))
                .toList()
                .forEach(this::await);
    }

    void awaitNewest() {
        await(unchecked.getLast());
    }

    void await(int pick) {
        if (!unchecked.isEmpty()) {
            await(unchecked.get(pick % unchecked.size()));
        }
    }

    void fence(int rank) {
        world.fence(rank);
        unchecked.stream()
                .filter(operation -> operation.range.rank() == rank)
                .toList()
                .forEach(this::checkOutcome);
    }

    /** Checks every operation, after a call that must have completed them all. */
    void checkAllComplete() {
        long pending = world.statistic(Statistic.PENDING_OPERATIONS);
        if (pending > 0) {
            throw new AssertionError(world + " has " + pending + " operations pending where it should have none");
        }
        List.copyOf(unchecked).forEach(this::checkOutcome);
    }

    void renew() {
        window.close();
        checkAllComplete();
        window = newWindow();
    }

    void checkBudgets() {
        Audit.run(world);
        long pages = world.statistic(Statistic.PAGES_PINNED) - world.statistic(Statistic.PAGES_UNPINNED);
        if (world.statistic(Statistic.PEAK_PINNED_BYTES) > shape.pinLimitBytes()
                || pages * PinBudget.PAGE_BYTES * shape.hcas() > shape.firehoseBytes()) {
            throw new AssertionError(world + " has gone over a budget, with " + pages + " pages in firehoses");
        }
    }

    private void await(Unchecked operation) {
        world.await(operation.handle);
        checkOutcome(operation);
    }

    /** The local memory is free from here on, so spoiling it shows an operation that was reported too soon. */
    private void checkOutcome(Unchecked operation) {
        SequentialMemory.expect("the local memory of " + operation.step, operation.expected, operation.local);
        operation.local.fill(SCRIBBLE);
        unchecked.remove(operation);
    }

    private Window newWindow() {
        return switch (shape.kind()) {
            case PINNED -> world.allocate(shape.windowBytes(), Pinning.WHOLE);
            case FIREHOSE -> world.allocate(shape.windowBytes(), Pinning.ON_DEMAND);
            case HEAP -> world.createHeap(shape.windowBytes(), Sharing.AUTO);
        };
    }
}
