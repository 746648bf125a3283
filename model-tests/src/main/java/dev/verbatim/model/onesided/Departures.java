package dev.verbatim.model.onesided;

import static dev.verbatim.model.onesided.SequentialMemory.expect;
import static dev.verbatim.model.onesided.SequentialMemory.pattern;
import static dev.verbatim.model.onesided.SequentialMemory.zeros;

import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Sharing;
import dev.verbatim.onesided.Window;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Ranks that close, abort, die, or stay away from a collective call. Closing frees everything, whether or not it throws. */
final class Departures {
    private final RankThreads rankThreads;
    private final Shape shape;
    private final Losses losses;
    private final Locking locking;

    Departures(RankThreads rankThreads, Locking locking) {
        this.rankThreads = rankThreads;
        this.shape = rankThreads.shape;
        this.losses = rankThreads.losses;
        this.locking = locking;
    }

    /** Has the ranks that are left close. */
    void close() {
        if (!losses.isIntact()) {
            // A rank that need not wait for another may be gone before that one has closed.
            ranks().forEach(this::cutFromAll);
        }
        try {
            rankThreads.meet(member -> {
                try {
                    member.world.close();
                } finally {
                    Mistakes.useClosed(member);
                    rankThreads.retire(member.rank);
                }
            });
        } catch (RankThreads.Abandoned failed) {
            Expect.that(!losses.isIntact(), "closing failed");
        }
    }

    void closeUnderLoad() {
        Window[] windows = new Window[shape.ranks()];
        rankThreads.meet(member -> windows[member.rank] =
                member.world.expose(member.arena.allocate(shape.sideBytes(), Long.BYTES), Pinning.ON_DEMAND));
        rankThreads.meet(member -> {
            MemorySegment part = windows[member.rank].local();
            // The others wait for this rank's close, even if its neighbour is lost.
            member.attempt(
                    () -> windows[member.rank].startPut(member.next(), 0, pattern(member.next(), shape.sideBytes())));
            end(member, member.world::close);
            expect("exposed memory after the ranks have closed", pattern(member.rank, shape.sideBytes()), part);
        });
    }

    /** The first rank never dies, since the controller waits on its host. */
    void leave(Step.Leave step) {
        int rank = 1 + step.rank() % (shape.ranks() - 1);
        if (rankThreads.isGone(rank)) {
            return;
        }
        if (step.holdsLock()) {
            locking.tryLock(rank, 0);
        }
        boolean dies =
                (step.exit() == Step.Exit.KILL || step.exit() == Step.Exit.CRASH) && !rankThreads.shareHost(0, rank);
        IntPredicate leaves = each -> each == rank || (dies && rankThreads.shareHost(each, rank));
        boolean mismatches = step.exit() == Step.Exit.CLOSE && losses.isIntact();
        ranks().filter(leaves).forEach(this::cutFromAll);
        if (dies) {
            ranks().filter(leaves).forEach(each -> rankThreads.on(each, Member::dropAll));
            rankThreads.stall(leaves, () -> {
                rankThreads.host(0).sleep(Duration.ofSeconds(step.stallsFirst() ? 3 : 0));
                rankThreads.kill(rank, step.exit() == Step.Exit.CRASH);
            });
        } else if (mismatches) {
            rankThreads.meet(member -> {
                Runnable call = member.rank == rank ? () -> end(member, member.world::close) : member.world::barrier;
                Mistakes.expectMismatch(rankThreads, member, call, "close()", "barrier()");
            });
        } else {
            rankThreads.on(rank, member -> end(member, member.world::abort));
        }
        if (step.holdsLock()) {
            locking.inherit(0, 0);
        }
    }

    /** The other ranks give up their call on time, and fall out of step. Then they free a window without waiting. */
    void stayAway(Step.StayAway step) {
        int absent = rankThreads.rank(step.rank());
        Cutoff cutoff = Cutoff.of(rankThreads.timeout, step.interruptMicros());
        Pinning pinning = shape.firehosesTakeAllRoom() ? Pinning.ON_DEMAND : step.pinning();
        Window[] windows = new Window[shape.ranks()];
        rankThreads.meet(member -> windows[member.rank] = member.world.allocate(1, pinning));
        rankThreads.meet(Member::barrier);
        ranks().filter(rank -> rank != absent).forEach(losses::fallOutOfStep);
        if (step.meeting() == Step.Meeting.CLOSE) {
            ranks().filter(rank -> rank != absent).forEach(this::cutFromAll);
        }
        rankThreads.onAll(member -> {
            if (member.rank != absent) {
                // A rank that closed early would be lost to those that still wait.
                if (!cutoff.interrupts() && step.meeting() != Step.Meeting.CLOSE) {
                    int place = Math.floorMod(member.rank - step.first(), shape.ranks());
                    member.world.progressUntil(
                            () -> false, rankThreads.timeout.multipliedBy(place).dividedBy(2L * shape.ranks()));
                }
                giveUp(member, step.meeting(), windows[member.rank], cutoff, absent);
            }
        });
        if (step.meeting() != Step.Meeting.CLOSE) {
            reachFreed(absent, windows[absent], pinning);
        }
    }

    private void giveUp(Member member, Step.Meeting meeting, Window window, Cutoff cutoff, int absent) {
        Runnable call = switch (meeting) {
            case BARRIER -> member.world::barrier;
            case NEW_WINDOW -> () -> member.world.allocate(1, Pinning.ON_DEMAND);
            case NEW_HEAP -> () -> createHeap(member);
            case CLOSE_OF_WINDOW -> window::close;
            case CLOSE -> member.world::close;
        };
        if (meeting == Step.Meeting.CLOSE) {
            long start = member.host.nanoTime();
            end(member, () -> cutoff.await(member, call, " did not call close()"));
            cutoff.checkTime(member.host.nanoTime() - start, Cutoff.slackOnTheWire(rankThreads.stage));
            return;
        }
        cutoff.expect(member, call, absent + " did not call ");
        Expect.refusal(IllegalStateException.class, member.world::barrier, "out of step");
        Expect.refusal(IllegalStateException.class, () -> member.world.allocate(1, Pinning.ON_DEMAND), "out of step");
        if (meeting != Step.Meeting.CLOSE_OF_WINDOW) {
            window.close();
        }
        Mistakes.useFreed(window);
    }

    /** If damage has cut off the absent rank, nothing is awaited, and a rank with no room for the heap says that. */
    private void createHeap(Member member) {
        try {
            member.world.createHeap(1, Sharing.AUTO);
        } catch (VerbsException failure) {
            // A derived budget goes whole to the first window that is pinned on demand.
            if (failure.reason() == Reason.PIN_LIMIT
                    && shape.budgets() == Shape.Budgets.DERIVED
                    && losses.isDamaged()) {
                throw new RankThreads.Abandoned();
            }
            throw failure;
        }
    }

    /** A refused move harms nothing, while a refused request costs the link. */
    private void reachFreed(int origin, Window window, Pinning pinning) {
        int target = rankThreads.rank(origin + 1);
        Runnable put = () -> window.put(target, 0, zeros(1));
        if (pinning == Pinning.ON_DEMAND) {
            rankThreads.on(origin, _ -> Expect.failure(Reason.NOT_FOUND, put, "has been freed"));
            return;
        }
        rankThreads.on(origin, member -> {
            try {
                put.run();
                throw new AssertionError("a put reached a window that has been freed");
            } catch (VerbsException failure) {
                // If the refusal does not arrive, all that the origin finds is a rail that no longer answers.
                boolean unheard =
                        failure.reason() == Reason.DISCONNECTED && Cutoff.mayHaveLostPackets(rankThreads.stage);
                losses.cut(origin, target, unheard ? Reason.DISCONNECTED : Reason.WORK_FAILED);
                member.judge(failure);
            }
        });
        // The target's rail has failed too. It is to hear of the loss before it finds that out.
        rankThreads.host(0).sleep(rankThreads.timeout);
    }

    /** Once a rank has ended, nothing may touch the memory of its operations. */
    private void end(Member member, Runnable ending) {
        List<MemorySegment> dropped = member.dropAll();
        try {
            ending.run();
        } finally {
            dropped.forEach(memory -> memory.fill(Member.SCRIBBLE));
            Mistakes.useClosed(member);
            if (!dropped.isEmpty()) {
                member.host.sleep(Duration.ofMillis(5));
            }
            dropped.forEach(memory -> expect(
                    "the memory of a dropped operation",
                    zeros(memory.byteSize()).fill(Member.SCRIBBLE),
                    memory));
            rankThreads.retire(member.rank);
        }
    }

    private void cutFromAll(int gone) {
        ranks().forEach(other -> losses.cut(other, gone, Reason.DISCONNECTED));
    }

    private IntStream ranks() {
        return IntStream.range(0, shape.ranks());
    }
}
