package dev.verbatim.model.onesided;

import dev.verbatim.fastpath.Pin;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Sharing;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.Window;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** One real rank: its window, its local memory, and the operations whose outcome has yet to be checked. */
final class Member {
    static final byte SCRIBBLE = (byte) 0xA5;

    private static final class Unchecked {
        final Access access;
        final int slot;
        final MemorySegment local;

        /** Whether its link was cut before it started. */
        boolean doomed;

        boolean failed;
        long handle;

        Unchecked(Access access, int slot, MemorySegment local) {
            this.access = access;
            this.slot = slot;
            this.local = local;
        }
    }

    final OneSided world;
    final Host host;
    final int rank;

    /** It outlives the rank. */
    final Arena arena;

    final Pin pin;

    private final Shape shape;
    private final SequentialMemory model;
    private final Losses losses;
    private final MemorySegment unregistered;
    private final MemorySegment registered;
    private final List<Unchecked> unchecked = new ArrayList<>();
    private Window window;

    Member(OneSided world, Shape shape, Arena arena, SequentialMemory model, Losses losses) {
        this.world = world;
        this.host = world.host();
        this.rank = world.rank();
        this.shape = shape;
        this.arena = arena;
        this.model = model;
        this.losses = losses;
        unregistered = arena.allocate(shape.scratchBytes(), Long.BYTES);
        registered = arena.allocate(shape.scratchBytes(), Long.BYTES);
        pin = world.pin(registered);
        window = newWindow();
    }

    Window window() {
        return window;
    }

    /** Returns the rank after this one, in a ring. */
    int next() {
        return (rank + 1) % shape.ranks();
    }

    /** Makes calls, and returns false if they met a legal failure. Any other is thrown. */
    boolean attempt(Runnable calls) {
        try {
            calls.run();
            return true;
        } catch (VerbsException failure) {
            judge(failure);
            return false;
        }
    }

    /**
     * Notes the operations that a failure reports, and throws it unless all that it says is legal.
     *
     * @return whether it is the failure of an operation that was started earlier
     */
    boolean judge(VerbsException failure) {
        losses.judge(rank, failure);
        return noteFailed(failure);
    }

    /** Judges the failures of operations that ride on an expected exception. */
    void judgeSuppressed(Throwable thrown) {
        int oldest = -1;
        for (Throwable other : thrown.getSuppressed()) {
            if (other instanceof VerbsException failure && !namedBy(failure).isEmpty()) {
                judge(failure);
                List<Unchecked> named = namedBy(failure);
                Expect.that(unchecked.indexOf(named.getLast()) > oldest, "failures are out of program order");
                oldest = unchecked.indexOf(named.getFirst());
            } else {
                judgeSuppressed(other);
            }
        }
    }

    /** Makes room for another operation, which may bring a loss to light. */
    void freeSlot() {
        if (unchecked.size() == Shape.SLOTS) {
            await(0);
        }
    }

    /** Starts an operation in a free slot, or if it {@code blocks} runs it to its end. */
    void start(Access access, boolean blocks) {
        int slot = IntStream.range(0, Shape.SLOTS)
                .filter(each -> unchecked.stream().noneMatch(operation -> operation.slot == each))
                .findFirst()
                .orElseThrow();
        int length = access.range().length();
        MemorySegment whole = switch (access.memory()) {
            case HEAP -> MemorySegment.ofArray(new byte[length]);
            case UNREGISTERED, READ_ONLY -> unregistered;
            case REGISTERED -> registered;
        };
        long at = whole.isNative() ? (long) slot * shape.maxTransferBytes() : 0;
        Unchecked operation = new Unchecked(access, slot, whole.asSlice(at, length));
        int target = access.range().rank();
        operation.doomed = losses.isCut(rank, target) && length > 0 && shape.kind() != Shape.Kind.HEAP;
        MemorySegment given = access.prepare(whole, operation.local);
        boolean knownLost = losses.isSeen(rank, target);
        try {
            operation.handle = access.call().on(window, given, at, blocks);
        } catch (VerbsException failure) {
            judge(failure);
            if (!knownLost) {
                model.forget(access.range());
            }
            return;
        }
        Expect.that(!knownLost, access + " started, though that rank is lost");
        unchecked.add(operation);
        if (blocks) {
            checkOutcome(operation);
        }
    }

    boolean isQuiet() {
        return unchecked.isEmpty();
    }

    void awaitRacing(Access.Range range) {
        racing(unchecked, range).forEach(this::awaitIfUnchecked);
    }

    void await(int pick) {
        if (!unchecked.isEmpty()) {
            awaitIfUnchecked(unchecked.get(pick % unchecked.size()));
        }
    }

    void awaitNewest() {
        await(unchecked.size() - 1);
    }

    /** Polls with {@code test} until an operation has ended, or for a while. */
    void test(int pick, Duration patience) {
        if (unchecked.isEmpty()) {
            return;
        }
        Unchecked operation = unchecked.get(pick % unchecked.size());
        long deadline = host.deadlineAfter(patience);
        boolean ended;
        try {
            do {
                ended = world.test(operation.handle);
            } while (!ended && host.tryIdle(deadline));
        } catch (VerbsException failure) {
            ended = judgeOwn(operation, failure);
        }
        Expect.that(ended || !losses.isIntact(), "calls of test alone did not move " + operation.access + " on");
        if (ended) {
            checkOutcome(operation);
        }
    }

    void fence(int target) {
        complete(each -> each == target, () -> world.fence(target));
    }

    void awaitAll() {
        complete(_ -> true, world::awaitAll);
    }

    void barrier() {
        world.barrier();
        checkAllComplete();
    }

    /** Checks every operation, after a call that must have completed them all. */
    void checkAllComplete() {
        Expect.figure(world, Statistic.PENDING_OPERATIONS, 0);
        List.copyOf(unchecked).forEach(this::checkOutcome);
    }

    /** Gives up on the operations of a rank that ends, and returns their local memory. */
    List<MemorySegment> dropAll() {
        List<MemorySegment> dropped =
                unchecked.stream().map(operation -> operation.local).toList();
        unchecked.forEach(operation -> model.forget(operation.access.range()));
        unchecked.clear();
        return dropped;
    }

    void renewWindow() {
        window = newWindow();
    }

    void checkBudgets() {
        Audit.run(world);
        long pages = world.statistic(Statistic.PAGES_PINNED) - world.statistic(Statistic.PAGES_UNPINNED);
        Expect.within("the pages in firehoses", pages, 0, shape.firehoseBytes() / PinBudget.PAGE_BYTES / shape.hcas());
        Expect.within(
                "PEAK_PINNED_BYTES",
                world.statistic(Statistic.PEAK_PINNED_BYTES),
                world.statistic(Statistic.PINNED_BYTES),
                shape.pinLimitBytes());
    }

    private void complete(IntPredicate targets, Runnable call) {
        try {
            call.run();
        } catch (VerbsException failure) {
            Expect.that(judge(failure), "a wait threw the failure of no pending operation: " + failure);
            int lost = Losses.lostRankOf(failure);
            Expect.that(lost < 0 || targets.test(lost), "a fence threw the failure of another rank: " + failure);
        }
        unchecked.stream()
                .filter(operation -> targets.test(operation.access.range().rank()))
                .toList()
                .forEach(this::checkOutcome);
    }

    private void awaitIfUnchecked(Unchecked operation) {
        if (unchecked.contains(operation)) {
            try {
                world.await(operation.handle);
            } catch (VerbsException failure) {
                judgeOwn(operation, failure);
            }
            checkOutcome(operation);
        }
    }

    private boolean judgeOwn(Unchecked operation, VerbsException failure) {
        judge(failure);
        Expect.that(namedBy(failure).contains(operation), "a wait for " + operation.access + " threw " + failure);
        return true;
    }

    private boolean noteFailed(VerbsException failure) {
        List<Unchecked> named = namedBy(failure);
        for (Unchecked operation : named) {
            operation.failed = true;
            model.forget(operation.access.range());
        }
        judgeSuppressed(failure);
        return !named.isEmpty();
    }

    /** Equal operations cannot be told apart, so all of them count as failed. */
    private List<Unchecked> namedBy(VerbsException failure) {
        return unchecked.stream()
                .filter(operation -> String.valueOf(failure.getMessage()).startsWith(operation.access + " failed"))
                .toList();
    }

    /** The local memory is free from here on, so spoiling it shows an operation that was reported too soon. */
    private void checkOutcome(Unchecked operation) {
        if (!unchecked.contains(operation)) {
            return;
        }
        Access access = operation.access;
        List<Unchecked> ahead = racing(unchecked.subList(0, unchecked.indexOf(operation)), access.range());
        if (!losses.isIntact() || operation.failed) {
            // Whether these have failed decides what this one may have read.
            ahead.forEach(this::awaitIfUnchecked);
        }
        Expect.that(operation.failed || !operation.doomed, access + " succeeded over a link that was cut");
        if (!access.fetches() || (!operation.failed && model.knows(access.range()))) {
            SequentialMemory.expect("the local memory of " + access, access.contents(), operation.local);
        }
        // A failure is thrown once, so this must not throw.
        Expect.that(!operation.failed || operation.handle == 0 || world.test(operation.handle), access + " goes on");
        operation.local.fill(SCRIBBLE);
        unchecked.remove(operation);
    }

    private static List<Unchecked> racing(List<Unchecked> operations, Access.Range range) {
        return operations.stream()
                .filter(operation -> operation.access.range().racesWith(range))
                .toList();
    }

    private Window newWindow() {
        return switch (shape.kind()) {
            case PINNED -> world.allocate(shape.windowBytes(), Pinning.WHOLE);
            case FIREHOSE -> world.allocate(shape.windowBytes(), Pinning.ON_DEMAND);
            case HEAP -> world.createHeap(shape.windowBytes(), Sharing.AUTO);
        };
    }
}
