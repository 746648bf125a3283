package dev.verbatim.model.onesided;

import static dev.verbatim.model.onesided.SequentialMemory.zeros;

import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Sharing;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.SymmetricHeap;
import dev.verbatim.onesided.Window;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Misuse, and its exact exception. None of it may change anything, which the steps that follow show. */
final class Mistakes {
    private record Collective(String name, Consumer<Member> call) {}

    private static final List<Collective> COLLECTIVES = List.of(
            new Collective("barrier()", member -> member.world.barrier()),
            new Collective("close() of window", member -> member.window().close()),
            new Collective("allocate(WHOLE)", member -> member.world.allocate(1, Pinning.WHOLE)),
            new Collective("allocate(ON_DEMAND)", member -> member.world.allocate(1, Pinning.ON_DEMAND)),
            new Collective("expose(WHOLE)", member -> member.world.expose(member.arena.allocate(8, 8), Pinning.WHOLE)),
            new Collective("createHeap(8, AUTO)", member -> member.world.createHeap(8, Sharing.AUTO)),
            new Collective("createHeap(9, AUTO)", member -> member.world.createHeap(9, Sharing.AUTO)),
            new Collective("createHeap(0, OFF)", member -> member.world.createHeap(0, Sharing.OFF)));

    private final RankThreads rankThreads;
    private final Shape shape;

    Mistakes(RankThreads rankThreads) {
        this.rankThreads = rankThreads;
        this.shape = rankThreads.shape;
    }

    /** Checks a window that has been freed. */
    static void useFreed(Window window) {
        window.close();
        refuseAll(IllegalStateException.class, "has been freed", callsOn(window).stream());
        refuseAll(IllegalStateException.class, "has been freed", Stream.of(window::local, () -> window.byteSize(0)));
    }

    /** Checks a rank that has closed or aborted, while its window and its pin were open. */
    static void useClosed(Member member) {
        member.window().close();
        member.pin.close();
        member.world.close();
        member.world.abort();
        refuseAll(IllegalStateException.class, "", callsOn(member).stream());
        for (Statistic figure : List.of(
                Statistic.PINNED_BYTES,
                Statistic.PENDING_OPERATIONS,
                Statistic.FIREHOSES_HELD,
                Statistic.FIREHOSES_GRANTED)) {
            Expect.figure(member.world, figure, 0);
        }
        Expect.figure(member.world, Statistic.PAGES_UNPINNED, member.world.statistic(Statistic.PAGES_PINNED));
    }

    /** Makes a collective call that does not match those of the other ranks. */
    static void expectMismatch(RankThreads rankThreads, Member member, Runnable call, String... names) {
        try {
            VerbsException mismatch = Expect.failure(Reason.INVALID, call, names);
            Expect.that(
                    String.valueOf(mismatch.getMessage()).contains("do not match") || rankThreads.losses.isDamaged(),
                    "no mismatch: " + mismatch);
            member.judgeSuppressed(mismatch);
        } catch (IllegalArgumentException | VerbsException other) {
            // A rank that damage keeps from hearing of the mismatch throws the failure of its own part.
            boolean own = !(other instanceof VerbsException known)
                    || known.reason() == Reason.PIN_LIMIT
                    || known.reason() == Reason.OUT_OF_RESOURCES;
            if (rankThreads.losses.isDamaged()
                    && String.valueOf(other.getMessage()).startsWith("close() of window")) {
                // It has gone on to the second round of its call, alone.
                rankThreads.losses.fallOutOfStep(member.rank);
            }
            throw own && rankThreads.losses.isDamaged() ? new RankThreads.Abandoned() : other;
        }
    }

    /** One rank makes every mistake that concerns itself alone. */
    void misuse(int origin, int target) {
        try (Arena foreign = Arena.ofConfined()) {
            MemorySegment confined = foreign.allocate(Long.BYTES);
            rankThreads.on(origin, member -> {
                long pending = member.world.statistic(Statistic.PENDING_OPERATIONS);
                misuse(member.world, member.window(), target, confined);
                Expect.figure(member.world, Statistic.PENDING_OPERATIONS, pending);
            });
        }
    }

    /** A word of the data is taken for a lock. */
    void lockRubbish(int origin, int target) {
        long word = rankThreads.model.word(target, Shape.DATA_START);
        Access.Range range = new Access.Range(target, Shape.DATA_START, Long.BYTES, true);
        rankThreads.onAll(member -> member.awaitRacing(range));
        if ((word < 0 || word > shape.ranks()) && rankThreads.model.knows(range) && rankThreads.stage.hasAtomics(0)) {
            rankThreads.on(
                    origin,
                    member -> Expect.refusal(
                            IllegalStateException.class,
                            () -> member.window().tryLock(target, Shape.DATA_START),
                            "names no rank"));
        }
    }

    /** A second thread makes every call while the owner is inside one. */
    void intrude(int rank) {
        rankThreads.stage.waive(Hazard.OVERLAPPING_CALLS);
        rankThreads.on(rank, member -> {
            List<Runnable> calls = callsOn(member);
            calls.addAll(List.of(member.window()::close, member.pin::close, member.world::close, member.world::abort));
            if (member.window() instanceof SymmetricHeap heap) {
                calls.addAll(List.of(() -> heap.allocate(1), () -> heap.free(0)));
            }
            member.world.progressUntil(
                    () -> member.host
                            .spawn("intruder", () -> {
                                refuseAll(IllegalStateException.class, "two threads", calls.stream());
                                return true;
                            })
                            .join(rankThreads.timeout),
                    rankThreads.timeout);
        });
    }

    void mismatch(Step.Mismatch step) {
        int culprit = rankThreads.rank(step.culprit());
        Collective usual = usual(step);
        Collective odd = odd(step);
        rankThreads.meet(member -> {
            Runnable call = () -> (member.rank == culprit ? odd : usual).call.accept(member);
            expectMismatch(rankThreads, member, call, usual.name, odd.name);
        });
    }

    static boolean closesWindow(Step.Mismatch step) {
        return Stream.of(usual(step), odd(step)).anyMatch(call -> call.name.startsWith("close()"));
    }

    private static Collective usual(Step.Mismatch step) {
        return COLLECTIVES.get(step.usual() % COLLECTIVES.size());
    }

    private static Collective odd(Step.Mismatch step) {
        return COLLECTIVES.get((step.usual() + 1 + step.odd() % (COLLECTIVES.size() - 1)) % COLLECTIVES.size());
    }

    /** One rank cannot do its part of a collective call. It gets its own exception, and the others a quote. */
    void failAlone(Step.FailAlone step) {
        int culprit = rankThreads.rank(step.culprit());
        int flaw = step.flaw() % 6;
        if (flaw == 0) {
            rankThreads.meet(member ->
                    Expect.refusal(IllegalArgumentException.class, () -> member.world.createHeap(0, Sharing.AUTO)));
            return;
        }
        rankThreads.meet(member -> {
            OneSided world = member.world;
            boolean flawed = member.rank == culprit;
            MemorySegment sound = member.arena.allocate(2 * Long.BYTES, Long.BYTES);
            Runnable call = switch (flaw) {
                case 1 -> () -> world.allocate(flawed ? -1 : 1, Pinning.ON_DEMAND);
                case 2 -> () -> world.allocate(flawed ? Long.MAX_VALUE : 0, Pinning.WHOLE);
                case 3 -> () -> world.expose(flawed ? zeros(Long.BYTES) : sound, Pinning.ON_DEMAND);
                case 4 -> () -> world.expose(flawed ? sound.asSlice(1) : sound, Pinning.ON_DEMAND);
                default -> () -> world.expose(flawed ? freedMemory() : sound, Pinning.ON_DEMAND);
            };
            if (flawed) {
                Expect.refusal(IllegalArgumentException.class, call);
            } else {
                Expect.failure(Reason.INVALID, call, "failed on rank " + culprit + ": a window");
            }
        });
    }

    private void misuse(OneSided world, Window window, int target, MemorySegment confined) {
        long end = shape.windowBytes();
        MemorySegment word = zeros(Long.BYTES);
        refuseAll(
                IndexOutOfBoundsException.class,
                "",
                Stream.of(
                        () -> window.put(target, end - 7, word),
                        () -> window.startGet(target, end + 1, word, 0, 0),
                        () -> window.get(target, -1, word),
                        () -> window.startPut(target, Long.MAX_VALUE, word),
                        () -> window.put(target, 0, word, 1, Long.BYTES),
                        () -> window.get(target, 0, word, 0, -1),
                        () -> window.fetchAdd(target, end, 1),
                        () -> window.startFetchAdd(target, Shape.DATA_START, 1, zeros(7)),
                        () -> window.lock(target, -Long.BYTES)));
        refuseAll(
                IllegalArgumentException.class,
                "",
                Stream.of(
                        () -> window.put(shape.ranks(), 0, word),
                        () -> window.get(-1, 0, word),
                        () -> window.byteSize(shape.ranks()),
                        () -> world.fence(-1),
                        () -> world.fence(shape.ranks()),
                        () -> window.compareSwap(target, Shape.DATA_START + 4, 0, 1),
                        () -> window.tryLock(target, 1),
                        () -> window.startGet(target, 0, word.asReadOnly()),
                        () -> world.await(0),
                        () -> world.await(Long.MAX_VALUE),
                        () -> world.await(-1),
                        () -> world.pin(MemorySegment.NULL)));
        if (shape.maxPending() < 1 << 16) {
            Expect.refusal(
                    IllegalArgumentException.class, () -> world.await(1 << 16 | shape.maxPending()), "not the handle");
        }
        Expect.refusal(IllegalStateException.class, () -> window.put(target, 0, freedMemory()), "has been freed");
        Expect.refusal(WrongThreadException.class, () -> window.startGet(target, 0, confined));
    }

    private static MemorySegment freedMemory() {
        try (Arena arena = Arena.ofConfined()) {
            return arena.allocate(Long.BYTES, Long.BYTES);
        }
    }

    private static List<Runnable> callsOn(Window window) {
        MemorySegment word = zeros(Long.BYTES);
        return List.of(
                () -> window.put(0, 0, word),
                () -> window.startPut(0, 0, word),
                () -> window.get(0, 0, word),
                () -> window.startGet(0, 0, word),
                () -> window.fetchAdd(0, 0, 1),
                () -> window.startFetchAdd(0, 0, 1, word),
                () -> window.compareSwap(0, 0, 0, 1),
                () -> window.startCompareSwap(0, 0, 0, 1, word),
                () -> window.lock(0, 0),
                () -> window.tryLock(0, 0),
                () -> window.unlock(0, 0));
    }

    private static List<Runnable> callsOn(Member member) {
        OneSided world = member.world;
        List<Runnable> calls = new ArrayList<>(callsOn(member.window()));
        calls.addAll(List.of(
                () -> world.allocate(1, Pinning.WHOLE),
                () -> world.expose(MemorySegment.NULL, Pinning.ON_DEMAND),
                world::createHeap,
                () -> world.pin(member.arena.allocate(1)),
                () -> world.test(1 << 16),
                () -> world.await(1 << 16),
                () -> world.fence(0),
                world::awaitAll,
                world::barrier,
                world::progress,
                () -> world.progressUntil(() -> true, Duration.ZERO)));
        return calls;
    }

    private static void refuseAll(Class<? extends RuntimeException> type, String words, Stream<Runnable> calls) {
        calls.forEach(call -> Expect.refusal(type, call, words));
    }
}
