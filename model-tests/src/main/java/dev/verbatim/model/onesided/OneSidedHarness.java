package dev.verbatim.model.onesided;

import dev.verbatim.onesided.Statistic;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Applies steps both to real ranks and to a model, and throws {@code AssertionError} where they differ. A failure that the
 * model allows ends only its step. The ranks go on with all that must still work, and close at the end.
 */
public final class OneSidedHarness implements AutoCloseable {
    private final Shape shape;
    private final RankThreads rankThreads;
    private final Accesses accesses;
    private final Locking locking;
    private final Visits visits;
    private final Mistakes mistakes;
    private final Stalls stalls;
    private final Departures departures;

    /** False once a step has been cut short, and may have left a window or a pin behind. */
    private boolean tidy = true;

    private boolean hasWindow = true;

    /** Starts the ranks. */
    public OneSidedHarness(Shape shape, Stage stage, Duration timeout) {
        this.shape = shape;
        rankThreads = new RankThreads(shape, stage, timeout);
        accesses = new Accesses(rankThreads);
        locking = new Locking(rankThreads);
        visits = new Visits(rankThreads);
        mistakes = new Mistakes(rankThreads);
        stalls = new Stalls(rankThreads);
        departures = new Departures(rankThreads, locking);
    }

    /** Takes one step, unless an earlier failure rules it out. */
    public void apply(Step step) {
        if (!hasWindow || (step instanceof Step.OfAll && !(tidy && isIntact()))) {
            return;
        }
        try {
            dispatch(step);
        } catch (RankThreads.Abandoned legal) {
            tidy &= !(step instanceof Step.OfAll);
            // The step may have left operations that the model does not know.
            rankThreads.onAll(member -> member.attempt(member.world::awaitAll));
        }
    }

    /** Returns whether no rank can have been lost or have fallen out of step. */
    public boolean isIntact() {
        return rankThreads.losses.isIntact();
    }

    /** Checks every rank's reference counts and budgets, and that no host has pinned more than its ranks say. */
    public void check() {
        rankThreads.onAll(member -> {
            member.checkBudgets();
            checkPinned(member);
        });
    }

    /** Returns the sum of a figure over the ranks that are left. */
    public long statistic(Statistic which) {
        AtomicLong sum = new AtomicLong();
        rankThreads.onAll(member -> sum.addAndGet(member.world.statistic(which)));
        return sum.get();
    }

    /** Checks all memory, and has the ranks close. Closing frees everything, whether or not it throws. */
    public void finish() {
        if (hasWindow) {
            accesses.barrier();
        }
        departures.close();
    }

    /** Frees everything, whether or not the run has finished. */
    @Override
    public void close() {
        rankThreads.close();
    }

    @Override
    public String toString() {
        return shape.toString();
    }

    private void dispatch(Step step) {
        switch (step) {
            case Step.Put put -> accesses.put(put);
            case Step.Get get -> accesses.get(get);
            case Step.FetchAdd add -> accesses.fetchAdd(add);
            case Step.CompareSwap swap -> accesses.compareSwap(swap);
            case Step.Await(int origin, int pick) ->
                rankThreads.on(rankThreads.rank(origin), member -> member.await(pick));
            case Step.Test(int origin, int pick) ->
                rankThreads.on(rankThreads.rank(origin), member -> member.test(pick, rankThreads.timeout));
            case Step.Fence(int origin, int target) ->
                rankThreads.on(rankThreads.rank(origin), member -> member.fence(rankThreads.rank(target)));
            case Step.AwaitAll(int origin) -> rankThreads.on(rankThreads.rank(origin), Member::awaitAll);
            case Step.Poll(int origin) -> stalls.poll(rankThreads.rank(origin));
            case Step.Barrier _ -> accesses.barrier();
            case Step.TryLock(int origin, int lock) -> locking.tryLock(rankThreads.rank(origin), lock % Shape.LOCKS);
            case Step.Lock lock -> locking.lock(lock);
            case Step.Unlock(int origin, int lock) -> locking.unlock(rankThreads.rank(origin), lock % Shape.LOCKS);
            case Step.Contend(int lock, int rounds) -> locking.contend(lock % Shape.LOCKS, rounds);
            case Step.Renew _ -> renew();
            case Step.Visit visit -> visits.visit(visit);
            case Step.Burst burst -> visits.burst(burst);
            case Step.Pin pin -> visits.pin(pin);
            case Step.Carve carve -> Heaps.carve(rankThreads, carve, () -> hasWindow = false);
            case Step.Shortage shortage -> Shortages.run(rankThreads, shortage);
            case Step.Misuse(int origin, int target) -> {
                mistakes.misuse(rankThreads.rank(origin), rankThreads.rank(target));
                mistakes.lockRubbish(rankThreads.rank(origin), rankThreads.rank(target));
            }
            case Step.Mismatch mismatch -> {
                // If damage hides the mismatch from a rank whose call is to close the window, that is freed.
                hasWindow = !Mistakes.closesWindow(mismatch);
                mistakes.mismatch(mismatch);
                hasWindow |= !rankThreads.losses.isDamaged();
            }
            case Step.FailAlone alone -> mistakes.failAlone(alone);
            case Step.HandOver(int rank) -> rankThreads.handOver(rankThreads.rank(rank));
            case Step.Intrude(int rank) -> mistakes.intrude(rankThreads.rank(rank));
            case Step.Watch watch -> stalls.watch(watch);
            case Step.Compute compute -> stalls.compute(compute);
            case Step.Miss miss -> stalls.miss(miss);
            case Step.StayAway away -> departures.stayAway(away);
            case Step.Leave leave -> departures.leave(leave);
            case Step.Close _ -> departures.closeUnderLoad();
            case Step.Serve serve -> stalls.serve(serve);
        }
    }

    /** The window is freed even if closing it throws. Without a new one, all that is left to do is to close. */
    private void renew() {
        if (!tidy && shape.budgets() == Shape.Budgets.DERIVED) {
            return; // A window that was left behind may have taken all the room.
        }
        hasWindow = false;
        boolean doomed = rankThreads.losses.doomsCollectives();
        if (rankThreads.losses.isAnyOutOfStep()) {
            rankThreads.onAll(Member::awaitAll); // Such a rank frees its part without waiting for the others.
        }
        rankThreads.meet(member -> {
            try {
                member.window().close();
            } catch (VerbsException failure) {
                // Only a rank that is out of step can have made another call, which keeps the window.
                if (failure.reason() != Reason.INVALID) {
                    Mistakes.useFreed(member.window());
                }
                throw failure;
            }
            Expect.that(!doomed, "a window closed, though a rank is lost");
            Mistakes.useFreed(member.window());
            if (isIntact()) {
                member.checkAllComplete();
            }
        });
        rankThreads.onAll(Member::awaitAll);
        rankThreads.meet(Member::renewWindow);
        rankThreads.model.clear();
        hasWindow = true;
    }

    private void checkPinned(Member member) {
        if (isIntact()
                && ranks().noneMatch(other -> other != member.rank && rankThreads.shareHost(member.rank, other))) {
            long said = member.world.statistic(Statistic.PINNED_BYTES);
            rankThreads
                    .stage
                    .pinnedBytes(member.rank)
                    .ifPresent(bytes -> Expect.within("what the host has pinned", bytes, 0, said));
        }
    }

    private IntStream ranks() {
        return IntStream.range(0, shape.ranks());
    }
}
