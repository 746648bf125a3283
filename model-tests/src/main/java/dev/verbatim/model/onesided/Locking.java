package dev.verbatim.model.onesided;

import dev.verbatim.onesided.Window;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The locks of the main window. One whose word a failed call may have changed is left alone from then on. */
final class Locking {
    /** How long a default path retries, rounded up. An attempt can wait that long for room behind requests to a dead peer. */
    private static final Duration GIVING_UP = Duration.ofSeconds(4);

    private static final int FREE = -1;

    private final RankThreads rankThreads;
    private final Shape shape;
    private final SequentialMemory model;
    private final Losses losses;

    Locking(RankThreads rankThreads) {
        this.rankThreads = rankThreads;
        this.shape = rankThreads.shape;
        this.model = rankThreads.model;
        this.losses = rankThreads.losses;
    }

    void tryLock(int origin, int lock) {
        int holder = holder(lock);
        on(origin, lock, member -> {
            Window window = member.window();
            if (holder == origin) {
                Expect.refusal(IllegalStateException.class, () -> window.tryLock(0, wordOf(lock)), "not reentrant");
                return;
            }
            boolean holderIsLost = holder != FREE && losses.isSeen(origin, holder);
            boolean taken = window.tryLock(0, wordOf(lock));
            Expect.that(!holderIsLost, "tryLock did not say that the holder is lost");
            Expect.that(taken == (holder == FREE), "tryLock gave " + taken + " while the holder was " + holder);
            holder(lock, taken ? origin : holder);
        });
    }

    void lock(Step.Lock step) {
        int origin = rankThreads.rank(step.origin());
        int lock = step.lock() % Shape.LOCKS;
        if (holder(lock) == FREE && step.rival() >= 0) {
            tryLock(rankThreads.rank(step.rival()), lock);
        }
        int holder = holder(lock);
        Duration patience = step.millis() < 0 ? rankThreads.timeout : Duration.ofMillis(step.millis());
        on(origin, lock, member -> {
            Runnable call = step.millis() < 0
                    ? () -> member.window().lock(0, wordOf(lock))
                    : () -> member.window().lock(0, wordOf(lock), patience);
            if (holder == FREE) {
                call.run();
                holder(lock, origin);
            } else if (holder == origin) {
                Expect.refusal(IllegalStateException.class, call, "not reentrant");
            } else if (losses.isCut(origin, holder)) {
                takeFromTheLost(member, lock, holder);
            } else {
                waitInVain(member, call, holder, Cutoff.of(patience, step.interruptMicros()));
            }
        });
    }

    /** Asks for a lock that a rank which has just left may hold. Nothing but the wait itself can find that rank gone. */
    void inherit(int origin, int lock) {
        if (holder(lock) != FREE && losses.isCut(origin, holder(lock))) {
            lock(new Step.Lock(origin, lock, -1, -1, 0));
        }
    }

    void unlock(int origin, int lock) {
        int holder = holder(lock);
        on(origin, lock, member -> {
            Runnable call = () -> member.window().unlock(0, wordOf(lock));
            if (holder != origin) {
                // To make room for its own atomic, it may have had to take the failures of earlier operations.
                member.judgeSuppressed(Expect.refusal(
                        IllegalStateException.class, call, holder == FREE ? "nobody" : "rank " + holder + " holds"));
                return;
            }
            try {
                call.run();
            } catch (VerbsException failure) {
                // The failure of an earlier operation comes after the release.
                if (!member.judge(failure)) {
                    throw failure;
                }
            }
            holder(lock, FREE);
            member.checkAllComplete();
        });
    }

    /** Each holder must find all the guarded words equal to the number of holders before it. */
    void contend(int lock, int rounds) {
        if (holder(lock) != FREE) {
            unlock(holder(lock), lock);
        }
        Access.Range guarded = new Access.Range(lock, shape.dataEnd(), shape.guardedBytes(), true);
        if (!losses.isIntact()
                || !rankThreads.stage.hasAtomics(0)
                || !model.knows(word(lock))
                || !model.knows(guarded)) {
            return;
        }
        AtomicLong count = new AtomicLong(model.word(lock, shape.dataEnd()));
        AtomicInteger inside = new AtomicInteger();
        try {
            rankThreads.onAll(member -> {
                for (int round = 0; round < rounds; round++) {
                    takeTurn(member, lock, count, inside);
                }
            });
        } catch (RankThreads.Abandoned failed) {
            model.forget(word(lock));
            model.forget(guarded);
        }
        model.write(lock, shape.dataEnd(), guarded(count.get()));
    }

    private void takeTurn(Member member, int lock, AtomicLong count, AtomicInteger inside) {
        Window window = member.window();
        try {
            window.lock(0, wordOf(lock));
        } catch (VerbsException failure) {
            // A rank that has met damage may never release it.
            boolean keptByAnother = failure.reason() == Reason.TIMED_OUT && Losses.lostRankOf(failure) < 0;
            throw keptByAnother && losses.isDamaged() ? new RankThreads.Abandoned() : failure;
        }
        Expect.that(inside.incrementAndGet() == 1, "two ranks hold lock " + lock);
        MemorySegment found = SequentialMemory.zeros(shape.guardedBytes());
        window.get(lock, shape.dataEnd(), found);
        if (!rankThreads.stage.hasStruck(fault -> !fault.isSurvivable())) {
            SequentialMemory.expect("what lock " + lock + " guards", guarded(count.get()), found);
        }
        long put = window.startPut(lock, shape.dataEnd(), guarded(count.incrementAndGet()));
        inside.decrementAndGet();
        try {
            window.unlock(0, wordOf(lock));
        } catch (VerbsException failure) {
            // A release that fails leaves the put's own failure to the next wait.
            member.attempt(() -> member.world.await(put));
            throw failure;
        }
        member.checkAllComplete();
    }

    /** A timeout cuts off nobody. An interrupt does only if it finds an atomic under way. */
    private void waitInVain(Member member, Runnable call, int holder, Cutoff cutoff) {
        long start = member.host.nanoTime();
        VerbsException failure = cutoff.await(member, call, "rank " + holder + " holds it");
        Duration attempt =
                Cutoff.slackOnTheWire(rankThreads.stage).plus(losses.mayHaveLostAny() ? GIVING_UP : Duration.ZERO);
        cutoff.checkTime(member.host.nanoTime() - start, cutoff.interrupts() ? Cutoff.PAUSES : attempt);
        if (Losses.lostRankOf(failure) == 0) {
            losses.cut(member.rank, 0, Reason.INTERRUPTED);
            member.judge(failure);
        }
    }

    private void takeFromTheLost(Member member, int lock, int holder) {
        Window window = member.window();
        try {
            window.lock(0, wordOf(lock), ChronoUnit.FOREVER.getDuration());
            throw new AssertionError("a lock was taken while the lost rank " + holder + " held it");
        } catch (VerbsException failure) {
            if (!String.valueOf(failure.getMessage()).contains("cannot release it")) {
                throw failure;
            }
            member.judge(failure);
            Expect.that(Losses.lostRankOf(failure) == holder, "the holder is rank " + holder + ", but " + failure);
        }
        Expect.within("a lock word", window.compareSwap(0, wordOf(lock), holder + 1, 0), holder + 1, holder + 1);
        holder(lock, FREE);
    }

    private void on(int origin, int lock, Consumer<Member> order) {
        if (!rankThreads.stage.hasAtomics(0)) {
            rankThreads.on(
                    origin,
                    member -> Expect.failure(
                            Reason.NOT_SUPPORTED, () -> member.window().lock(0, wordOf(lock))));
        } else if (losses.isCut(origin, 0) || losses.isSeen(origin, 0)) {
            rankThreads.on(origin, member -> {
                member.window().tryLock(0, wordOf(lock));
                throw new AssertionError("tryLock got through a link that is cut");
            });
        } else if (model.knows(word(lock))) {
            try {
                rankThreads.on(origin, order);
            } finally {
                // The last atomic may yet arrive.
                if (losses.isSeen(origin, 0)) {
                    model.forget(word(lock));
                }
            }
        }
    }

    private int holder(int lock) {
        return (int) model.word(0, wordOf(lock)) - 1;
    }

    private void holder(int lock, int rank) {
        model.word(0, wordOf(lock), rank + 1L);
    }

    private MemorySegment guarded(long count) {
        return SequentialMemory.repeated(count, shape.guardedBytes());
    }

    private static Access.Range word(int lock) {
        return new Access.Range(0, wordOf(lock), Long.BYTES, true);
    }

    private static int wordOf(int lock) {
        return lock * Long.BYTES;
    }
}
