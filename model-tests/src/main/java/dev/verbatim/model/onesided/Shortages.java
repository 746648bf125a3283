package dev.verbatim.model.onesided;

import static dev.verbatim.model.onesided.SequentialMemory.expect;
import static dev.verbatim.model.onesided.SequentialMemory.pattern;
import static dev.verbatim.model.onesided.SequentialMemory.zeros;

import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.Window;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Memory that cannot be had, pinned or used. Only the calls that need it fail, once each, and nobody is lost. */
final class Shortages {
    /** More than a move carries, so that the rest must be posted. */
    private static final int BYTES = 4000;

    private static final int BALLAST_BYTES = 256 << 10;

    private static final Access.Range LOCK = new Access.Range(0, 0, Long.BYTES, true);

    private final RankThreads rankThreads;
    private final Shape shape;
    private final Window[] windows;
    private final int origin;
    private final int target;

    private Shortages(RankThreads rankThreads, int origin) {
        this.rankThreads = rankThreads;
        this.shape = rankThreads.shape;
        this.origin = origin;
        this.target = rankThreads.rank(origin + 1);
        this.windows = new Window[shape.ranks()];
    }

    static void run(RankThreads rankThreads, Step.Shortage step) {
        Shortages shortages = new Shortages(rankThreads, rankThreads.rank(step.origin()));
        rankThreads.meet(Member::barrier);
        switch (step.lack()) {
            case BUDGET -> shortages.exceedBudget();
            case SYSTEM_LIMIT -> shortages.exhaustSystemLimit();
            case WINDOW_MEMORY -> shortages.freeWindowMemory();
            case LOCAL_MEMORY -> shortages.freeLocalMemory(step.gets());
        }
    }

    private void exceedBudget() {
        if (shape.budgets() != Shape.Budgets.UNLIMITED) {
            rankThreads.meet(member -> Expect.failure(
                    Reason.PIN_LIMIT,
                    () -> member.world.allocate(member.rank == origin ? shape.pinLimitBytes() : 0, Pinning.WHOLE),
                    "raise the limit"));
            rankThreads.meet(member -> Expect.failure(Reason.PIN_LIMIT, member.world::createHeap));
        }
        if (shape.hasOwnAllocator()) {
            rankThreads.meet(member -> Expect.failure(
                    Reason.OUT_OF_RESOURCES,
                    () -> member.world.allocate(member.rank == origin ? Shape.REFUSED_BYTES : 1, Pinning.ON_DEMAND)));
        }
    }

    /** With the target's RLIMIT_MEMLOCK used up, it must unpin what is idle before it refuses. */
    private void exhaustSystemLimit() {
        if (shape.budgets() != Shape.Budgets.EXPLICIT
                || rankThreads.stage.pinnedBytes(target).isEmpty()) {
            return;
        }
        rankThreads.meet(member -> windows[member.rank] = member.world.allocate(shape.sideBytes(), Pinning.ON_DEMAND));
        MemorySegment bytes = pattern(origin, BYTES);
        squeezed(() -> rankThreads.on(target, member -> {
            try {
                member.world.pin(member.arena.allocate(shape.sideBytes())).close();
            } catch (VerbsException refused) {
                if (refused.reason() != Reason.PIN_LIMIT) {
                    throw refused;
                }
            }
            long pages =
                    member.world.statistic(Statistic.PAGES_PINNED) - member.world.statistic(Statistic.PAGES_UNPINNED);
            long held =
                    member.world.statistic(Statistic.FIREHOSES_GRANTED) * shape.regionBytes() / PinBudget.PAGE_BYTES;
            Expect.within("the pages in firehoses after a refused pin", pages, 0, held);
        }));
        if (shape.kind() != Shape.Kind.FIREHOSE) {
            squeezed(() -> rankThreads.on(origin, member -> refuseThree(member, Reason.PIN_LIMIT)));
            rankThreads.on(
                    target,
                    _ -> expect("a window that refused a put", zeros(shape.sideBytes()), windows[target].local()));
        }
        rankThreads.on(origin, _ -> windows[origin].put(target, 0, bytes));
        rankThreads.on(
                target,
                _ -> expect(
                        "a put after a refusal", bytes, windows[target].local().asSlice(0, BYTES)));
        closeWindows();
    }

    private void freeWindowMemory() {
        rankThreads.meet(member -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment memory = (member.rank == target ? arena : member.arena).allocate(2 * BYTES, Long.BYTES);
                windows[member.rank] = member.world.expose(memory, Pinning.ON_DEMAND);
            }
        });
        rankThreads.on(origin, member -> refuseThree(member, Reason.BAD_MEMORY));
        closeWindows();
    }

    /** Operations that wait for their moves find their memory gone, whether they have been cut into pieces or not. */
    private void freeLocalMemory(boolean gets) {
        rankThreads.meet(member -> windows[member.rank] = member.world.allocate(shape.sideBytes(), Pinning.ON_DEMAND));
        rankThreads.on(origin, member -> {
            Window window = windows[origin];
            long handle;
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment memory = arena.allocate(shape.sideBytes());
                handle = gets ? window.startGet(target, 0, memory, 0, Long.BYTES) : window.startPut(target, 0, memory);
            }
            Expect.refusal(
                    IllegalStateException.class, () -> member.world.await(handle), " of rank " + target + " failed");
            Expect.that(member.world.test(handle), "an operation on freed memory goes on");
            window.put(target, 0, pattern(origin, BYTES));
        });
        rankThreads.on(
                target,
                _ -> expect(
                        "a put after a failed one",
                        pattern(origin, BYTES),
                        windows[target].local().asSlice(0, BYTES)));
        closeWindows();
    }

    /** Three operations wait for one move. Each failure is thrown once: by an await, and the rest by an unlock or a fence. */
    private void refuseThree(Member member, Reason reason) {
        Window window = windows[origin];
        boolean locks =
                rankThreads.stage.hasAtomics(0) && rankThreads.model.word(0, 0) == 0 && rankThreads.model.knows(LOCK);
        try {
            refuseThree(member, window, reason, locks);
        } catch (VerbsException other) {
            rankThreads.model.forget(LOCK);
            try {
                // An unlock that met damage has thrown that, and left the refusals to the next fence.
                member.world.fence(target);
            } catch (VerbsException left) {
                if (left.reason() != reason) {
                    member.judge(left);
                }
            }
            throw other;
        }
    }

    private void refuseThree(Member member, Window window, Reason reason, boolean locks) {
        if (locks) {
            member.window().lock(0, 0);
        }
        int count = Math.min(3, shape.maxPending());
        long[] handles = new long[count];
        for (int each = 0; each < count; each++) {
            handles[each] = window.startPut(target, each, pattern(each, BYTES));
        }
        if (count == 2) {
            Expect.failure(reason, () -> member.world.await(handles[1]), "offset 1 of rank " + target + " failed");
        }
        member.world.fence(origin);
        Runnable rest = locks ? () -> member.window().unlock(0, 0) : () -> member.world.fence(target);
        VerbsException first = Expect.failure(reason, rest, "offset 0 of rank " + target + " failed", "cannot pin");
        Expect.within("the suppressed failures", first.getSuppressed().length, count == 3 ? 2 : 0, count == 3 ? 2 : 0);
        for (long handle : handles) {
            Expect.that(member.world.test(handle), "a refused put goes on");
        }
    }

    private void closeWindows() {
        rankThreads.meet(member -> windows[member.rank].close());
    }

    /** Does something while the target's host can pin no further page. */
    private void squeezed(Runnable action) {
        Host host = rankThreads.host(target);
        List<MemoryRegion> ballast = new ArrayList<>();
        try (Arena arena = Arena.ofConfined();
                Device device = host.openDevice();
                ProtectionDomain domain = device.createProtectionDomain()) {
            try {
                pinAll(domain, arena.allocate(BALLAST_BYTES, PinBudget.PAGE_BYTES), ballast);
                action.run();
            } finally {
                ballast.forEach(MemoryRegion::close);
            }
        } catch (VerbsException failure) {
            throw rankThreads.stage.hasStruck(fault -> !fault.isSurvivable()) ? new RankThreads.Abandoned() : failure;
        }
    }

    /** Each registration counts, even of the same pages. */
    private static void pinAll(ProtectionDomain domain, MemorySegment pages, List<MemoryRegion> ballast) {
        for (long bytes = pages.byteSize(); bytes >= PinBudget.PAGE_BYTES; ) {
            try {
                ballast.add(domain.register(pages.asSlice(0, bytes)));
            } catch (VerbsException refused) {
                if (refused.reason() != Reason.PIN_LIMIT) {
                    throw refused;
                }
                bytes /= 2;
            }
        }
    }
}
