package dev.verbatim.model.onesided;

import java.util.random.RandomGenerator;

/**
 * One thing that a rank does. Any numbers will do that are not negative: ranks, offsets and lengths are reduced to fit the
 * {@link Shape}. An operation that does not wait stays in flight during the steps that follow.
 */
public sealed interface Step {
    /** The kinds of local memory. */
    enum Memory {
        HEAP,
        UNREGISTERED,
        /** For a get, which cannot use it, this is {@code UNREGISTERED}. */
        READ_ONLY,
        REGISTERED
    }

    /** A put of bytes that follow from the salt. */
    record Put(int origin, int target, int offset, int length, Memory source, int salt, boolean waits)
            implements Step {}

    record Get(int origin, int target, int offset, int length, Memory destination, boolean waits) implements Step {}

    record FetchAdd(int origin, int target, int offset, long addend, boolean waits) implements Step {}

    /** A compare-and-swap that expects the word's true value if it {@code matches}, and else another. */
    record CompareSwap(int origin, int target, int offset, boolean matches, long replacement, boolean waits)
            implements Step {}

    /** Waits for one of the origin's operations. */
    record Await(int origin, int pick) implements Step {}

    record Fence(int origin, int target) implements Step {}

    /** All ranks meet, and then compare their memory with the model. */
    record Barrier() implements Step {}

    record TryLock(int origin, int lock) implements Step {}

    /** An unlock, which must throw unless the origin holds the lock. */
    record Unlock(int origin, int lock) implements Step {}

    /** All ranks at once, some times each: take a lock, read what it guards, start to rewrite that, and unlock. */
    record Contend(int lock, int rounds) implements Step {}

    /** All ranks free the window, whatever is in flight, and make a new one. */
    record Renew() implements Step {}

    /** Draws a step. Most operations go between two ranks and start near a few places, so that many overlap. */
    static Step random(RandomGenerator random) {
        int origin = random.nextBoolean() ? 0 : random.nextInt(12);
        int target = random.nextBoolean() ? 1 : random.nextInt(12);
        int offset = random.nextBoolean() ? random.nextInt(1 << 20) : 3000 * random.nextInt(4) + random.nextInt(64);
        int length = random.nextInt(1 << (random.nextBoolean() ? 16 : random.nextInt(2, 14)));
        Memory memory = Memory.values()[random.nextInt(Memory.values().length)];
        boolean waits = random.nextInt(5) == 0;
        return switch (random.nextInt(40)) {
            case 0, 1, 2 -> new FetchAdd(origin, target, offset, random.nextLong(), waits);
            case 3, 4 -> new CompareSwap(origin, target, offset, random.nextBoolean(), random.nextLong(), waits);
            case 5 -> new Await(origin, random.nextInt(Shape.SLOTS));
            case 6 -> new Fence(origin, target);
            case 7 -> random.nextInt(3) == 0 ? new Renew() : new Barrier();
            case 8, 9 -> new TryLock(origin, random.nextInt(Shape.LOCKS));
            case 10 -> new Unlock(origin, random.nextInt(Shape.LOCKS));
            case 11 -> new Contend(random.nextInt(Shape.LOCKS), random.nextInt(1, 3));
            default ->
                random.nextInt(5) < 3
                        ? new Put(origin, target, offset, length, memory, random.nextInt(1 << 16), waits)
                        : new Get(origin, target, offset, length, memory, waits);
        };
    }
}
