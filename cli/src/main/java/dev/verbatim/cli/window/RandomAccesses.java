package dev.verbatim.cli.window;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.Window;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One rank's part: its transfers, several at a time, its increments under the lock, and the checks of both. */
public final class RandomAccesses {
    public static final long NO_LOCKS = -1;

    private static final int IN_FLIGHT = 8;

    /** Keeps the ranks close together, so that none waits long at the end. */
    private static final int ACCESSES_PER_BARRIER = 256;

    private static final class Started {
        final long handle;
        final AccessPlan.Transfer transfer;
        final MemorySegment local;
        final byte[] expected;

        Started(long handle, AccessPlan.Transfer transfer, MemorySegment local, byte[] expected) {
            this.handle = handle;
            this.transfer = transfer;
            this.local = local;
            this.expected = expected;
        }
    }

    private final OneSided world;
    private final Window window;
    private final AccessPlan plan;
    private final MemorySegment scratch;
    private final List<SparseArray> models;
    private final Deque<Started> started = new ArrayDeque<>();

    public RandomAccesses(OneSided world, Window window, AccessPlan plan, Arena arena) {
        this.world = world;
        this.window = window;
        this.plan = plan;
        this.scratch = arena.allocate((long) IN_FLIGHT * AccessPlan.MAX_LENGTH, Long.BYTES);
        this.models = Stream.generate(SparseArray::new).limit(world.size()).toList();
    }

    /**
     * Returns the counter's final value, or {@link #NO_LOCKS} if some rank's device has no atomics.
     *
     * @throws Failure at the first wrong byte
     */
    public long run() {
        Supplier<AccessPlan.Transfer> transfers = plan.transfersOf(world.rank());
        announceLackOfLocks();
        boolean locks = true;
        for (int access = 0; access < plan.count(); access++) {
            if (access % ACCESSES_PER_BARRIER == 0) {
                world.barrier();
            }
            locks &= access > 0 || readCounter() != NO_LOCKS;
            if (locks && plan.incrementsBefore(access)) {
                increment();
            }
            if (started.size() == IN_FLIGHT) {
                finishOldest();
            }
            start(transfers.get(), access);
        }
        while (!started.isEmpty()) {
            finishOldest();
        }
        world.barrier();
        long counter = readCounter();
        if (counter != NO_LOCKS && counter != (long) plan.increments() * world.size()) {
            throw new Failure("the counter is " + counter + " after " + (long) plan.increments() * world.size()
                    + " increments under the lock");
        }
        world.barrier();
        checkOwnWindow();
        return counter;
    }

    /** Every third transfer uses the Java heap, and the others native memory that is not registered. */
    private void start(AccessPlan.Transfer transfer, int access) {
        MemorySegment local = access % 3 == 0
                ? MemorySegment.ofArray(new byte[transfer.length()])
                : scratch.asSlice((long) (access % IN_FLIGHT) * AccessPlan.MAX_LENGTH, transfer.length());
        SparseArray model = models.get(transfer.target());
        long handle;
        if (transfer.isPut()) {
            byte[] payload = transfer.payload();
            model.write(transfer.offset(), payload);
            handle = window.startPut(
                    transfer.target(), transfer.offset(), local.copyFrom(MemorySegment.ofArray(payload)));
        } else {
            handle = window.startGet(transfer.target(), transfer.offset(), local.fill((byte) -1));
        }
        started.add(new Started(handle, transfer, local, model.read(transfer.offset(), transfer.length())));
    }

    private void finishOldest() {
        Started oldest = started.remove();
        world.await(oldest.handle);
        compare(
                "a transfer with rank " + oldest.transfer.target(),
                oldest.transfer.offset(),
                oldest.expected,
                oldest.local);
    }

    private void announceLackOfLocks() {
        try {
            window.compareSwap(0, AccessPlan.LOCK, 0, 0);
        } catch (VerbsException refusal) {
            if (refusal.reason() != VerbsException.Reason.NOT_SUPPORTED) {
                throw refusal;
            }
            window.put(0, AccessPlan.COUNTER, MemorySegment.ofArray(new long[] {NO_LOCKS}));
        }
    }

    /** A get and a put, so that only the lock keeps increments from being lost. */
    private void increment() {
        window.lock(0, AccessPlan.LOCK);
        window.startPut(0, AccessPlan.COUNTER, MemorySegment.ofArray(new long[] {readCounter() + 1}));
        window.unlock(0, AccessPlan.LOCK);
    }

    private long readCounter() {
        long[] value = new long[1];
        window.get(0, AccessPlan.COUNTER, MemorySegment.ofArray(value));
        return value[0];
    }

    /** Replays the puts that all ranks aimed at this one, which also shows any byte that landed elsewhere. */
    private void checkOwnWindow() {
        SparseArray model = new SparseArray();
        for (int origin = 0; origin < world.size(); origin++) {
            Stream.generate(plan.transfersOf(origin))
                    .limit(plan.count())
                    .filter(transfer -> transfer.isPut() && transfer.target() == world.rank())
                    .forEach(put -> model.write(put.offset(), put.payload()));
        }
        for (long offset = AccessPlan.DATA_START; offset < plan.windowBytes(); offset += AccessPlan.MAX_LENGTH) {
            int length = (int) Math.min(AccessPlan.MAX_LENGTH, plan.windowBytes() - offset);
            compare(
                    "its own window",
                    offset,
                    model.read(offset, length),
                    window.local().asSlice(offset, length));
        }
    }

    private static void compare(String what, long offset, byte[] expected, MemorySegment actual) {
        long at = actual.mismatch(MemorySegment.ofArray(expected));
        if (at >= 0) {
            throw new Failure("wrong byte in " + what + " at offset " + (offset + at) + ": "
                    + actual.get(ValueLayout.JAVA_BYTE, at) + " instead of " + expected[(int) at]);
        }
    }
}
