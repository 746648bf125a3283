package dev.verbatim.model.onesided;

import static dev.verbatim.model.onesided.SequentialMemory.expect;
import static dev.verbatim.model.onesided.SequentialMemory.pattern;
import static dev.verbatim.model.onesided.SequentialMemory.zeros;

import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.Window;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Ranks that make no progress, and the waits that they leave to time out or be interrupted. */
final class Stalls {
    /** Longer than any timeout of a rank or of its channels. */
    private static final Duration AGES = Duration.ofSeconds(65);

    private final RankThreads rankThreads;
    private final Shape shape;
    private final Losses losses;

    Stalls(RankThreads rankThreads) {
        this.rankThreads = rankThreads;
        this.shape = rankThreads.shape;
        this.losses = rankThreads.losses;
    }

    /** A rank may compute for as long as it likes, and a wholly pinned window is reached all the while. */
    void compute(Step.Compute step) {
        int origin = rankThreads.rank(step.origin());
        int target = rankThreads.rank(origin + 1);
        rankThreads.stall(_ -> true, () -> rankThreads.host(0).sleep(step.forAges() ? AGES : Duration.ofSeconds(1)));
        if (shape.kind() != Shape.Kind.FIREHOSE) {
            rankThreads.onAll(Member::awaitAll);
            Access get = wholeRegion(target, Shape.DATA_START);
            rankThreads.stall(rank -> rank != origin, () -> rankThreads.on(origin, member -> member.start(get, true)));
        }
    }

    /** A rank serves moves from within {@code progress}, and from a loop of plain copies too. */
    void serve(Step.Serve step) {
        int origin = rankThreads.rank(step.origin());
        int target = rankThreads.rank(origin + 1);
        rankThreads.onAll(Member::awaitAll);
        Access get = wholeRegion(target, shape.dataEnd());
        AtomicBoolean done = new AtomicBoolean();
        rankThreads.onAll(member -> {
            if (member.rank == origin) {
                try {
                    member.start(get, true);
                } finally {
                    done.set(true);
                }
            }
            while (member.rank == target && !done.get()) {
                if (step.copies()) {
                    member.window().get(target, 0, zeros(1));
                } else {
                    member.world.progress();
                }
                member.host.sleep(Duration.ofMillis(1));
            }
        });
    }

    private Access wholeRegion(int target, int offset) {
        Access.Range range = new Access.Range(target, offset, shape.regionBytes(), false);
        return Access.get(range, Step.Memory.HEAP, rankThreads.model.read(target, offset, range.length()));
    }

    /** A wait for a condition ends on time, and loses nobody. */
    void watch(Step.Watch step) {
        Cutoff cutoff = Cutoff.of(Duration.ofMillis(step.millis()), step.interruptMicros());
        rankThreads.on(rankThreads.rank(step.rank()), member -> {
            OneSided world = member.world;
            Expect.that(world.progressUntil(() -> true, Duration.ZERO), "progressUntil missed a condition that held");
            if (cutoff.interrupts()) {
                cutoff.expect(member, () -> world.progressUntil(() -> false, ChronoUnit.FOREVER.getDuration()));
                return;
            }
            long start = member.host.nanoTime();
            long end = start + cutoff.after().toNanos();
            boolean held = world.progressUntil(() -> step.comesTrue() && member.host.nanoTime() >= end, cutoff.after());
            Expect.that(held == step.comesTrue(), "progressUntil must answer as the condition does at its end");
            cutoff.checkTime(member.host.nanoTime() - start, Cutoff.PAUSES);
        });
    }

    /** Calls of {@code progress} alone complete all operations. */
    void poll(int rank) {
        rankThreads.on(rank, member -> {
            long deadline = member.host.deadlineAfter(rankThreads.timeout);
            while (member.world.statistic(Statistic.PENDING_OPERATIONS) > 0) {
                Expect.that(
                        member.world.progress() > 0 || member.host.tryIdle(deadline) || !losses.isIntact(),
                        "progress() stalls");
                if (member.host.nanoTime() >= deadline && !losses.isIntact()) {
                    return;
                }
            }
            member.awaitAll();
        });
    }

    /** One rank waits for a move that nobody answers. It must lose the ranks that it waited for, and no others. */
    void miss(Step.Miss step) {
        int origin = rankThreads.rank(step.origin());
        int target = rankThreads.rank(origin + 1);
        int bystander = shape.ranks() > 2 && shape.maxPending() > 1 ? rankThreads.rank(origin + 2) : -1;
        Cutoff cutoff = Cutoff.of(rankThreads.timeout, step.interruptMicros());
        Window[] windows = new Window[shape.ranks()];
        rankThreads.meet(member -> windows[member.rank] = member.world.allocate(shape.sideBytes(), Pinning.ON_DEMAND));
        rankThreads.meet(Member::barrier);
        Window window = windows[origin];
        if (step.waiting() == Step.Waiting.ROOM) {
            if (shape.maxPending() <= Shape.SLOTS) {
                rankThreads.stall(
                        rank -> rank != origin,
                        () -> rankThreads.on(origin, member -> waitForRoom(member, window, target, cutoff)));
                rankThreads.meet(Member::barrier);
                rankThreads.on(target, _ -> expect("the puts that had room", filled(), windows[target].local()));
            }
            rankThreads.meet(member -> windows[member.rank].close());
            return;
        }
        boolean cutsAll = step.waiting() == Step.Waiting.AWAIT_ALL || step.waiting() == Step.Waiting.PIN_CLOSE;
        MemorySegment abandoned = zeros(Long.BYTES);
        MemorySegment spared = pattern(0, Long.BYTES);
        AtomicLong handle = new AtomicLong();
        losses.cut(origin, target, cutoff.reason());
        boolean answersLate = cutsAll && bystander >= 0 && step.secondAnswers() && !cutoff.interrupts();
        if (cutsAll && bystander >= 0 && !answersLate) {
            losses.cut(origin, bystander, cutoff.reason());
        }
        rankThreads.stall(
                rank -> rank != origin && !(answersLate && rank == bystander),
                () -> rankThreads.onAll(member -> {
                    if (member.rank != origin) {
                        if (answersLate && member.rank == bystander) {
                            member.host.sleep(rankThreads.timeout.dividedBy(3));
                        }
                        return;
                    }
                    handle.set(bystander < 0 ? 0 : window.startGet(bystander, 0, spared));
                    long waited = member.world.statistic(Statistic.WAITED_NANOS);
                    Runnable call = waitFor(member, step.waiting(), window, target, abandoned);
                    VerbsException failure = cutoff.expect(member, call, "is cut off", "pending: a get of 8 bytes");
                    member.judge(failure);
                    abandoned.fill(Member.SCRIBBLE);
                    if (!losses.isDamaged()) {
                        Expect.figure(member.world, Statistic.PENDING_OPERATIONS, cutsAll || bystander < 0 ? 0 : 1);
                        cutoff.checkTime(
                                member.world.statistic(Statistic.WAITED_NANOS) - waited + Cutoff.PAUSES.toNanos(),
                                Cutoff.PAUSES.multipliedBy(2));
                        Expect.failure(cutoff.reason(), () -> window.startPut(target, 0, abandoned), "cannot start");
                    }
                }));
        rankThreads.on(origin, member -> {
            if (answersLate || (!cutsAll && bystander >= 0)) {
                member.world.await(handle.get());
                expect("a get from a rank that was not cut off", zeros(Long.BYTES), spared);
            }
            member.world.progressUntil(() -> false, Duration.ofMillis(10));
            expect("memory that a failed wait gave back", zeros(Long.BYTES).fill(Member.SCRIBBLE), abandoned);
        });
    }

    private static Runnable waitFor(
            Member member, Step.Waiting waiting, Window window, int target, MemorySegment destination) {
        if (waiting == Step.Waiting.BLOCKING) {
            return () -> window.get(target, 0, destination);
        }
        OneSided world = member.world;
        long handle = window.startGet(target, 0, destination);
        Expect.that(!world.test(handle), "a get has ended without its move");
        return switch (waiting) {
            case FENCE -> () -> world.fence(target);
            case AWAIT_ALL -> world::awaitAll;
            case PIN_CLOSE ->
                () -> {
                    member.pin.close();
                    Expect.figure(world, Statistic.PENDING_OPERATIONS, 0);
                    world.awaitAll();
                };
            default -> () -> world.await(handle);
        };
    }

    /** A start that finds no room starts nothing, and cuts off nobody. */
    private void waitForRoom(Member member, Window window, int target, Cutoff cutoff) {
        MemorySegment bytes = pattern(1, shape.maxPending() + 1);
        for (int each = 0; each < shape.maxPending(); each++) {
            window.startPut(target, each, bytes, each, 1);
        }
        cutoff.expect(
                member, () -> window.startPut(target, shape.maxPending(), bytes), "none of the", "pending: a put");
        Expect.that(
                member.world.statistic(Statistic.PENDING_OPERATIONS) == shape.maxPending() || losses.isDamaged(),
                "a wait for room has ended operations");
    }

    private MemorySegment filled() {
        return zeros(shape.sideBytes())
                .copyFrom(pattern(1, shape.maxPending() + 1).asSlice(0, shape.maxPending()));
    }
}
