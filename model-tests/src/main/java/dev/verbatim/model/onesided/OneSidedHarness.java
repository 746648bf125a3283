package dev.verbatim.model.onesided;

import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.Window;
import dev.verbatim.verbs.Host;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * Applies steps both to real ranks and to a sequential model, and throws {@code AssertionError} where they differ.
 *
 * <p>The model is exact because the harness completes an operation before another rank starts one that races with it. All
 * else stays in flight together, including one rank's operations on the same bytes.
 */
public final class OneSidedHarness implements AutoCloseable {
    private final Shape shape;
    private final Crew crew;
    private SequentialMemory model;

    /**
     * Starts the ranks.
     *
     * @param hosts the host of each rank; ranks may share one
     */
    public OneSidedHarness(Shape shape, IntFunction<Host> hosts, Duration timeout) {
        this.shape = shape;
        this.model = new SequentialMemory(shape);
        this.crew = new Crew(shape, hosts, timeout);
    }

    /** Takes one step. */
    public void apply(Step step) {
        switch (step) {
            case Step.Put put -> put(put);
            case Step.Get get -> get(get);
            case Step.FetchAdd add -> fetchAdd(add);
            case Step.CompareSwap swap -> compareSwap(swap);
            case Step.Await(int origin, int pick) -> crew.on(rank(origin), member -> member.await(pick));
            case Step.Fence(int origin, int target) -> crew.on(rank(origin), member -> member.fence(rank(target)));
            case Step.Barrier _ -> barrier();
            case Step.TryLock(int origin, int lock) -> tryLock(rank(origin), lock % Shape.LOCKS);
            case Step.Unlock(int origin, int lock) -> unlock(rank(origin), lock % Shape.LOCKS);
            case Step.Contend(int lock, int rounds) -> contend(lock % Shape.LOCKS, rounds);
            case Step.Renew _ -> {
                crew.onAll(Member::renew);
                model = new SequentialMemory(shape);
            }
        }
    }

    /** Checks every rank's reference counts and budgets. */
    public void check() {
        crew.onAll(Member::checkBudgets);
    }

    /** Returns the sum of a figure over all ranks. */
    public long statistic(Statistic which) {
        AtomicLong sum = new AtomicLong();
        crew.onAll(member -> sum.addAndGet(member.world.statistic(which)));
        return sum.get();
    }

    /** Completes and checks everything, and has the ranks close in order. */
    public void finish() {
        barrier();
        crew.finish();
    }

    /** Frees everything, whether or not the run has finished. */
    @Override
    public void close() {
        crew.close();
    }

    @Override
    public String toString() {
        return shape.toString();
    }

    private void put(Step.Put put) {
        Member.Range range = range(put.target(), put.offset(), put.length(), true);
        byte[] bytes = new byte[range.length()];
        new SplittableRandom(put.salt()).nextBytes(bytes);
        model.write(range.rank(), range.offset(), bytes);
        Member.Start start = (window, local) -> window.startPut(range.rank(), range.offset(), local);
        issue(put.origin(), range, put.waits(), member -> member.start(put, range, put.source(), bytes, bytes, start));
    }

    private void get(Step.Get get) {
        Member.Range range = range(get.target(), get.offset(), get.length(), false);
        byte[] bytes = model.read(range.rank(), range.offset(), range.length());
        Member.Start start = (window, local) -> window.startGet(range.rank(), range.offset(), local);
        issue(
                get.origin(),
                range,
                get.waits(),
                member -> member.start(get, range, get.destination(), null, bytes, start));
    }

    private void fetchAdd(Step.FetchAdd add) {
        Member.Range word = word(add.target(), add.offset());
        long old = model.word(word.rank(), word.offset());
        model.word(word.rank(), word.offset(), old + add.addend());
        Member.Start start = (window, local) -> window.startFetchAdd(word.rank(), word.offset(), add.addend(), local);
        issue(add.origin(), word, add.waits(), atomic(add, word, old, start));
    }

    private void compareSwap(Step.CompareSwap swap) {
        Member.Range word = word(swap.target(), swap.offset());
        long old = model.word(word.rank(), word.offset());
        model.word(word.rank(), word.offset(), swap.matches() ? swap.replacement() : old);
        Member.Start start = (window, local) -> window.startCompareSwap(
                word.rank(), word.offset(), swap.matches() ? old : ~old, swap.replacement(), local);
        issue(swap.origin(), word, swap.waits(), atomic(swap, word, old, start));
    }

    private static Consumer<Member> atomic(Step step, Member.Range word, long old, Member.Start start) {
        byte[] fetched = SequentialMemory.repeated(old, Long.BYTES);
        return member -> member.start(step, word, Step.Memory.HEAP, null, fetched, start);
    }

    private void issue(int origin, Member.Range range, boolean waits, Consumer<Member> start) {
        crew.onAll(member -> {
            if (member.world.rank() != rank(origin)) {
                member.awaitRacing(range);
            }
        });
        crew.on(rank(origin), waits ? start.andThen(Member::awaitNewest) : start);
    }

    private void barrier() {
        AtomicLong unmatched = new AtomicLong();
        crew.onAll(member -> {
            OneSided world = member.world;
            world.barrier();
            member.checkAllComplete();
            byte[] expected = model.read(world.rank(), 0, shape.windowBytes());
            SequentialMemory.expect(
                    "its part of the window", expected, member.window().local());
            unmatched.addAndGet(
                    world.statistic(Statistic.FIREHOSES_HELD) - world.statistic(Statistic.FIREHOSES_GRANTED));
        });
        require(unmatched.get() == 0, "the firehoses held differ by " + unmatched + " from those granted");
    }

    private void tryLock(int origin, int lock) {
        int holder = model.holder(lock);
        crew.on(origin, member -> {
            if (holder == origin) {
                requireRefused("taking its own lock", () -> member.window().tryLock(0, wordOf(lock)));
            } else {
                boolean taken = member.window().tryLock(0, wordOf(lock));
                require(taken == (holder < 0), "tryLock gave " + taken + " while the holder was " + holder);
            }
        });
        model.holder(lock, holder < 0 ? origin : holder);
    }

    private void unlock(int origin, int lock) {
        if (model.holder(lock) != origin) {
            crew.on(
                    origin,
                    member -> requireRefused(
                            "a wrong unlock", () -> member.window().unlock(0, wordOf(lock))));
            return;
        }
        crew.on(origin, member -> {
            member.window().unlock(0, wordOf(lock));
            member.checkAllComplete();
        });
        model.holder(lock, -1);
    }

    /** Each holder must find all the guarded words equal to the number of holders before it. */
    private void contend(int lock, int rounds) {
        if (model.holder(lock) >= 0) {
            unlock(model.holder(lock), lock);
        }
        AtomicLong count = new AtomicLong(model.word(lock, shape.dataEnd()));
        AtomicInteger inside = new AtomicInteger();
        crew.onAll(member -> {
            Window window = member.window();
            MemorySegment found = MemorySegment.ofArray(new byte[shape.guardedBytes()]);
            for (int round = 0; round < rounds; round++) {
                window.lock(0, wordOf(lock));
                require(inside.incrementAndGet() == 1, "two ranks hold lock " + lock);
                window.get(lock, shape.dataEnd(), found);
                SequentialMemory.expect("what lock " + lock + " guards", guarded(count.get()), found);
                window.startPut(lock, shape.dataEnd(), MemorySegment.ofArray(guarded(count.incrementAndGet())));
                inside.decrementAndGet();
                window.unlock(0, wordOf(lock));
            }
        });
        model.write(lock, shape.dataEnd(), guarded(count.get()));
    }

    private byte[] guarded(long count) {
        return SequentialMemory.repeated(count, shape.guardedBytes());
    }

    private int rank(int pick) {
        return pick % shape.ranks();
    }

    private Member.Range range(int target, int offset, int length, boolean stores) {
        int start = Shape.DATA_START + offset % (shape.dataEnd() - Shape.DATA_START);
        int fitting = Math.min(length % (shape.maxTransferBytes() + 1), shape.dataEnd() - start);
        return new Member.Range(rank(target), start, fitting, stores);
    }

    private Member.Range word(int target, int offset) {
        return new Member.Range(rank(target), range(target, offset, 0, true).offset() & -Long.BYTES, Long.BYTES, true);
    }

    private static long wordOf(int lock) {
        return (long) lock * Long.BYTES;
    }

    private static void requireRefused(String mistake, Runnable call) {
        try {
            call.run();
        } catch (IllegalStateException refused) {
            return;
        }
        throw new AssertionError(mistake + " did not throw");
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }
}
