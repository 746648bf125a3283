package dev.verbatim.model.onesided;

import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.SymmetricHeap;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Puts, gets, atomics and barriers on the main window.
 *
 * <p>The model is exact because an operation is completed before another rank starts one that races with it. All else stays
 * in flight together, including one rank's operations on the same bytes.
 */
final class Accesses {
    private static final int INLINE_BYTES = 64;

    private final RankThreads rankThreads;
    private final Shape shape;
    private final SequentialMemory model;

    Accesses(RankThreads rankThreads) {
        this.rankThreads = rankThreads;
        this.shape = rankThreads.shape;
        this.model = rankThreads.model;
    }

    void put(Step.Put put) {
        Access.Range range = range(put.target(), put.offset(), put.length(), true);
        MemorySegment bytes = SequentialMemory.pattern(put.salt(), range.length());
        issue(
                put.origin(),
                Access.put(range, put.source(), bytes),
                put.ending(),
                () -> model.write(range.rank(), range.offset(), bytes));
    }

    void get(Step.Get get) {
        Access.Range range = range(get.target(), get.offset(), get.length(), false);
        MemorySegment bytes = model.read(range.rank(), range.offset(), range.length());
        issue(get.origin(), Access.get(range, get.destination(), bytes), get.ending(), () -> {});
    }

    void fetchAdd(Step.FetchAdd add) {
        Access.Range word = word(add.target(), add.offset());
        long old = model.word(word.rank(), word.offset());
        atomic(add.origin(), Access.fetchAdd(word, add.result(), old, add.addend()), add.ending(), old + add.addend());
    }

    void compareSwap(Step.CompareSwap swap) {
        Access.Range word = word(swap.target(), swap.offset());
        long old = model.word(word.rank(), word.offset());
        atomic(
                swap.origin(),
                Access.compareSwap(word, swap.result(), old, swap.matches() ? old : ~old, swap.replacement()),
                swap.ending(),
                swap.matches() ? swap.replacement() : old);
    }

    /** After a loss the barrier must fail, and the ranks that are left compare their memory all the same. */
    void barrier() {
        boolean doomed = rankThreads.losses.doomsCollectives();
        AtomicLong ungranted = new AtomicLong();
        AtomicLong unserved = new AtomicLong();
        try {
            rankThreads.meet(member -> {
                boolean knowsOfLoss = rankThreads.losses.hasSeenAny(member.rank);
                member.barrier();
                Expect.that(!knowsOfLoss && !doomed, "a barrier succeeded, though a rank is lost");
                ungranted.addAndGet(surplus(member, Statistic.FIREHOSES_HELD, Statistic.FIREHOSES_GRANTED));
                unserved.addAndGet(surplus(member, Statistic.MOVES, Statistic.MOVES_SERVED));
                if (rankThreads.losses.isIntact()) {
                    model.expectPart(member.rank, member.window().local());
                }
            });
        } catch (RankThreads.Abandoned failed) {
            rankThreads.onAll(Member::awaitAll);
            rankThreads.onAll(
                    member -> model.expectPart(member.rank, member.window().local()));
            return;
        }
        if (rankThreads.losses.isIntact()) {
            Expect.within("the firehoses held less those granted", ungranted.get(), 0, 0);
            Expect.within("the moves sent less those served", unserved.get(), 0, 0);
        } else {
            rankThreads.onAll(
                    member -> model.expectPart(member.rank, member.window().local()));
        }
    }

    private static long surplus(Member member, Statistic ofOrigin, Statistic ofTarget) {
        return member.world.statistic(ofOrigin) - member.world.statistic(ofTarget);
    }

    private void atomic(int origin, Access access, Step.Ending ending, long result) {
        Access.Range word = access.range();
        if (rankThreads.stage.hasAtomics(rankThreads.rank(origin)) && rankThreads.stage.hasAtomics(word.rank())) {
            issue(origin, access, ending, () -> model.word(word.rank(), word.offset(), result));
        } else {
            MemorySegment unused = SequentialMemory.zeros(Long.BYTES);
            rankThreads.on(
                    rankThreads.rank(origin),
                    member -> Expect.failure(
                            VerbsException.Reason.NOT_SUPPORTED,
                            () -> access.call().on(member.window(), unused, 0, ending == Step.Ending.BLOCKING)));
        }
    }

    private void issue(int pick, Access access, Step.Ending ending, Runnable effect) {
        int origin = rankThreads.rank(pick);
        rankThreads.onAll(member -> {
            if (member.rank != origin) {
                member.awaitRacing(access.range());
            }
        });
        rankThreads.on(origin, member -> {
            member.freeSlot();
            if (!rankThreads.losses.isSeen(origin, access.range().rank())) {
                effect.run();
            }
            boolean alone = member.isQuiet();
            long posted = member.world.statistic(Statistic.POSTED_BYTES);
            long bounced = member.world.statistic(Statistic.BOUNCED_BYTES);
            member.start(access, ending == Step.Ending.BLOCKING);
            if (ending == Step.Ending.AWAITED) {
                member.awaitNewest();
            }
            if (alone
                    && member.isQuiet()
                    && !rankThreads.stage.hasStruck(fault -> !fault.isSurvivable())
                    && rankThreads.losses.isIntact()) {
                checkPath(
                        member,
                        access,
                        member.world.statistic(Statistic.POSTED_BYTES) - posted,
                        member.world.statistic(Statistic.BOUNCED_BYTES) - bounced);
            }
        });
    }

    /** Holds the figures of one operation to the table of local memory in the guide. */
    private void checkPath(Member member, Access access, long posted, long bounced) {
        int target = access.range().rank();
        int length = access.range().length();
        boolean atomic = access.fetches() && access.range().stores();
        boolean mapped =
                target == member.rank || (member.window() instanceof SymmetricHeap heap && heap.isSharedWith(target));
        long most = mapped && !atomic ? 0 : length;
        boolean mayRideInMoves = shape.kind() == Shape.Kind.FIREHOSE && !access.fetches();
        Expect.within("POSTED_BYTES of " + access, posted, mayRideInMoves ? 0 : most, most);
        if (shape.budgets() != Shape.Budgets.EXPLICIT) {
            return;
        }
        boolean copied = atomic
                || switch (access.memory()) {
                    case HEAP -> true;
                    case REGISTERED -> false;
                    case UNREGISTERED, READ_ONLY -> !shape.registers(length);
                };
        boolean inline = !access.fetches() && length <= INLINE_BYTES && rankThreads.stage.takesInline(member.rank);
        // Any piece of a put may be short enough to go inline.
        long least = access.fetches() ? posted : mayRideInMoves ? 0 : posted - 2 * INLINE_BYTES;
        Expect.within("BOUNCED_BYTES of " + access, bounced, copied ? least : 0, copied && !inline ? posted : 0);
    }

    private Access.Range range(int target, int offset, int length, boolean stores) {
        int start = Shape.DATA_START + offset % (shape.dataEnd() - Shape.DATA_START);
        int fitting = Math.min(length % (shape.maxTransferBytes() + 1), shape.dataEnd() - start);
        return new Access.Range(rankThreads.rank(target), start, fitting, stores);
    }

    private Access.Range word(int target, int offset) {
        return new Access.Range(
                rankThreads.rank(target), range(target, offset, 0, true).offset() & -Long.BYTES, Long.BYTES, true);
    }
}
