package dev.verbatim.model.onesided;

import static dev.verbatim.model.onesided.SequentialMemory.WORD;
import static dev.verbatim.model.onesided.SequentialMemory.expect;
import static dev.verbatim.model.onesided.SequentialMemory.pattern;
import static dev.verbatim.model.onesided.SequentialMemory.zeros;

import dev.verbatim.fastpath.Pin;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.Window;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Windows and pins that come and go beside the main window. Each rank works on the part of the next one. */
final class Visits {
    private static final int BURST = 80;
    private static final int SPARSE_REGIONS = 12;

    private final RankThreads rankThreads;
    private final Shape shape;

    Visits(RankThreads rankThreads) {
        this.rankThreads = rankThreads;
        this.shape = rankThreads.shape;
    }

    void visit(Step.Visit step) {
        SplittableRandom random = new SplittableRandom(step.salt());
        int[] sizes = IntStream.range(0, shape.ranks())
                .map(_ -> random.nextInt(6) == 0 ? 0 : random.nextInt(1, shape.sideBytes() + 1))
                .toArray();
        sizes[0] = Math.max(1, sizes[0]);
        if (step.pinning() == Pinning.WHOLE && shape.firehosesTakeAllRoom()) {
            rankThreads.meet(member -> Expect.failure(Reason.PIN_LIMIT, () -> open(member, step, sizes[member.rank])));
            return;
        }
        Window[] windows = new Window[shape.ranks()];
        MemorySegment[] parts = new MemorySegment[shape.ranks()];
        long[] pinnedBefore = new long[shape.ranks()];
        rankThreads.meet(Member::barrier);
        rankThreads.meet(member -> {
            pinnedBefore[member.rank] = member.world.statistic(Statistic.PINNED_BYTES);
            Window window = open(member, step, sizes[member.rank]);
            windows[member.rank] = window;
            parts[member.rank] = window.local();
            for (int rank = 0; rank < sizes.length; rank++) {
                Expect.within("byteSize(" + rank + ")", window.byteSize(rank), sizes[rank], sizes[rank]);
            }
        });
        rankThreads.onAll(member -> readNext(member, windows[member.rank], step, sizes[member.next()]));
        if (step.origin() == Step.Origin.READ_ONLY) {
            rankThreads.onAll(member -> storeInVain(member, windows[member.rank], sizes[member.next()]));
        } else {
            rankThreads.onAll(member -> fillFromMainWindow(member, parts[member.rank]));
            // Closing must complete this, for the sake of the owner.
            rankThreads.onAll(member ->
                    windows[member.rank].startPut(member.next(), 0, pattern(~member.next(), sizes[member.next()])));
        }
        rankThreads.meet(member -> {
            Window window = windows[member.rank];
            window.close();
            member.checkAllComplete();
            if (step.origin() == Step.Origin.EXPOSED) {
                expect("exposed memory after close", pattern(~member.rank, sizes[member.rank]), parts[member.rank]);
            }
            Expect.that(
                    parts[member.rank].scope().isAlive() == (step.origin() != Step.Origin.ALLOCATED)
                            || sizes[member.rank] == 0,
                    "closing must free allocated memory, and no other");
            Mistakes.useFreed(window);
            if (step.pinning() == Pinning.WHOLE && shape.kind() != Shape.Kind.FIREHOSE) {
                Expect.figure(member.world, Statistic.PINNED_BYTES, pinnedBefore[member.rank]);
            }
            checkNoFirehoses(member.world);
            // At once, for the quota of the closed window must be free by now on every rank.
            fillFromMainWindow(member, zeros(shape.kind() == Shape.Kind.FIREHOSE ? shape.sideBytes() : 0));
        });
    }

    /** All ranks start far more small operations than any queue holds, over more regions than may be asked for at once. */
    void burst(Step.Burst step) {
        boolean whole = step.pinning() == Pinning.WHOLE && !shape.firehosesTakeAllRoom();
        int bytes = whole ? shape.sideBytes() : SPARSE_REGIONS * shape.regionBytes();
        int stride = (bytes / (BURST + 1)) & -Long.BYTES;
        boolean adds = rankThreads.stage.hasAtomics(0);
        Window[] windows = new Window[shape.ranks()];
        rankThreads.meet(member ->
                windows[member.rank] = member.world.allocate(bytes, whole ? Pinning.WHOLE : Pinning.ON_DEMAND));
        rankThreads.onAll(member -> {
            Window window = windows[member.rank];
            MemorySegment source = pattern(member.next(), BURST * Long.BYTES);
            MemorySegment unwanted = zeros(Long.BYTES);
            for (int each = 0; each < BURST && member.rank == rankThreads.rank(step.origin()); each++) {
                window.startPut(member.next(), (each + 1L) * stride, source, (long) each * Long.BYTES, Long.BYTES);
                long pending = member.world.statistic(Statistic.PENDING_OPERATIONS);
                Expect.within("PENDING_OPERATIONS", pending, 0, shape.maxPending());
            }
            for (int each = 0; each < step.adds() && adds; each++) {
                window.startFetchAdd(0, 0, 1L << (Byte.SIZE * member.rank), unwanted);
            }
        });
        rankThreads.meet(member -> {
            member.barrier();
            MemorySegment expected = zeros(bytes);
            MemorySegment words = pattern(member.rank, BURST * Long.BYTES);
            for (long each = 0; each < BURST && member.rank == rankThreads.rank(step.origin() + 1); each++) {
                expected.set(WORD, (each + 1) * stride, words.getAtIndex(WORD, each));
            }
            if (member.rank == 0 && adds) {
                expected.set(
                        WORD,
                        0,
                        IntStream.range(0, shape.ranks())
                                .mapToLong(rank -> (long) step.adds() << (Byte.SIZE * rank))
                                .sum());
            }
            expect("a window after a burst", expected, windows[member.rank].local());
        });
        rankThreads.meet(member -> windows[member.rank].close());
    }

    /** Closing a pin completes what uses it, and gives its room back. */
    void pin(Step.Pin step) {
        rankThreads.meet(Member::barrier);
        rankThreads.on(rankThreads.rank(step.origin()), member -> {
            OneSided world = member.world;
            int length = 1 + step.length() % Math.min(shape.sideBytes(), shape.windowBytes());
            MemorySegment memory = member.arena.allocate(length);
            MemorySegment given = step.readOnly() ? memory.asReadOnly() : memory;
            if (shape.firehosesTakeAllRoom()) {
                Expect.failure(Reason.PIN_LIMIT, () -> world.pin(given), "raise the limit");
                return;
            }
            long before = world.statistic(Statistic.PINNED_BYTES);
            long bounced = world.statistic(Statistic.BOUNCED_BYTES);
            MemorySegment expected = rankThreads.model.read(member.next(), 0, length);
            Pin pin = world.pin(given);
            long charge = world.statistic(Statistic.PINNED_BYTES) - before;
            Expect.within("the charge of a pin", charge / shape.hcas(), length, length + 2L * PinBudget.PAGE_BYTES);
            // A read-only pin is of no use to a get, which must find another way.
            long handle = member.window().startGet(member.next(), 0, memory);
            pin.close();
            Expect.figure(world, Statistic.PENDING_OPERATIONS, 0);
            Expect.that(world.test(handle), "a get outlived its pin");
            if (rankThreads.model.knows(new Access.Range(member.next(), 0, length, false))) {
                expect("a get into pinned memory", expected, memory);
            }
            pin.close();
            if (!step.readOnly()) {
                Expect.figure(world, Statistic.BOUNCED_BYTES, bounced);
                Expect.within("PINNED_BYTES after a pin", world.statistic(Statistic.PINNED_BYTES), 0, before);
            }
        });
    }

    private static Window open(Member member, Step.Visit step, int bytes) {
        if (step.origin() == Step.Origin.ALLOCATED) {
            Window window = member.world.allocate(bytes, step.pinning());
            Expect.that(window.local().address() % PinBudget.PAGE_BYTES == 0, "a window is not page-aligned");
            return window;
        }
        MemorySegment memory =
                member.arena.allocate(bytes + Long.BYTES, Long.BYTES).asSlice(Long.BYTES);
        memory.copyFrom(pattern(member.rank, bytes));
        return member.world.expose(
                step.origin() == Step.Origin.READ_ONLY ? memory.asReadOnly() : memory, step.pinning());
    }

    /** The first access to a page that is pinned on demand is a miss, and the next a hit. */
    private void readNext(Member member, Window window, Step.Visit step, int bytes) {
        OneSided world = member.world;
        int misses = step.pinning() == Pinning.ON_DEMAND && bytes > 0 ? 1 : 0;
        MemorySegment first = zeros(Math.min(bytes, Long.BYTES));
        long hitsBefore = world.statistic(Statistic.HITS);
        long missesBefore = world.statistic(Statistic.MISSES);
        long movesBefore = world.statistic(Statistic.MOVES);
        window.get(member.next(), 0, first);
        window.get(member.next(), 0, first);
        Expect.figure(world, Statistic.HITS, hitsBefore + misses);
        Expect.figure(world, Statistic.MISSES, missesBefore + misses);
        Expect.figure(world, Statistic.MOVES, movesBefore + misses);
        MemorySegment found = pattern(-1, bytes);
        window.get(member.next(), 0, found);
        expect(
                "a new window",
                step.origin() == Step.Origin.ALLOCATED ? zeros(bytes) : pattern(member.next(), bytes),
                found);
    }

    private static void storeInVain(Member member, Window window, int bytes) {
        if (bytes >= Long.BYTES) {
            Expect.refusal(IllegalArgumentException.class, () -> window.put(member.next(), 0, zeros(1)), "read-only");
            Expect.refusal(IllegalArgumentException.class, () -> window.fetchAdd(member.next(), 0, 1), "read-only");
        }
    }

    /** A window is local memory too, and whatever that registers must end with it. */
    private void fillFromMainWindow(Member member, MemorySegment part) {
        int bytes = (int) Math.min(part.byteSize(), shape.windowBytes());
        member.window().get(member.next(), 0, part, 0, bytes);
        if (rankThreads.model.knows(new Access.Range(member.next(), 0, bytes, false))) {
            expect("a get into a window", rankThreads.model.read(member.next(), 0, bytes), part.asSlice(0, bytes));
        }
    }

    private void checkNoFirehoses(OneSided world) {
        if (shape.kind() != Shape.Kind.FIREHOSE) {
            Expect.figure(world, Statistic.FIREHOSES_HELD, 0);
            Expect.figure(world, Statistic.FIREHOSES_GRANTED, 0);
            Expect.figure(world, Statistic.PAGES_UNPINNED, world.statistic(Statistic.PAGES_PINNED));
        }
    }
}
