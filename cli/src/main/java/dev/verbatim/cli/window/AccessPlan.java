package dev.verbatim.cli.window;

import dev.verbatim.cli.platform.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/**
 * The puts and gets of all ranks, which follow from the seed. Each rank has a stretch of every window to itself, so its own
 * calls decide what is there. Before the stretches lie a lock and the counter that it guards.
 *
 * @param count the puts and gets of one rank
 */
public record AccessPlan(int ranks, long windowBytes, int count, long seed) {
    static final long LOCK = 0;
    static final long COUNTER = Long.BYTES;
    static final long DATA_START = 2 * Long.BYTES;
    static final int MAX_LENGTH = 1 << 18;

    private static final int ACCESSES_PER_INCREMENT = 10;
    private static final int PLACES_REMEMBERED = 8;
    private static final double BYTES_PER_RANK = 3 << 20;
    private static final double BYTES_PER_PEER = 64 << 10;
    private static final double HEAP_BYTES_PER_PEER = 20 << 10;
    private static final double HEAP_BYTES_PER_ACCESS = 12 << 10;

    /** A put of the bytes that follow from the salt, or a get. */
    record Transfer(boolean isPut, int target, long offset, int length, long salt) {
        byte[] payload() {
            byte[] bytes = new byte[length];
            new SplittableRandom(salt).nextBytes(bytes);
            return bytes;
        }
    }

    /** Estimates what some of the ranks take, from measurements. The plain arrays fill as the puts go. */
    public Memory memory(int ranksHere) {
        double heap = ranks * HEAP_BYTES_PER_PEER + Math.min(2.0 * windowBytes, count * HEAP_BYTES_PER_ACCESS);
        double bytes = windowBytes + BYTES_PER_RANK + ranks * BYTES_PER_PEER;
        return new Memory(ranksHere * (bytes + heap), ranksHere * heap);
    }

    /** Returns how often each rank increments the counter. */
    public int increments() {
        return Math.ceilDiv(count, ACCESSES_PER_INCREMENT);
    }

    boolean incrementsBefore(int access) {
        return access % ACCESSES_PER_INCREMENT == 0;
    }

    /** Returns one rank's transfers. Half return to a recent place, so that gets meet what puts have written. */
    Supplier<Transfer> transfersOf(int origin) {
        SplittableRandom random = new SplittableRandom(new SplittableRandom(seed).nextLong() + origin);
        long stretch = (windowBytes - DATA_START) / ranks;
        long first = DATA_START + origin * stretch;
        List<Transfer> recent = new ArrayList<>();
        return () -> {
            Transfer near = recent.isEmpty() || random.nextBoolean() ? null : recent.get(random.nextInt(recent.size()));
            int target = near == null ? random.nextInt(ranks) : near.target();
            long offset =
                    near == null ? first + random.nextLong(stretch) : near.offset() + random.nextInt(near.length());
            int length = (int) Math.min(1 + random.nextInt(MAX_LENGTH >> random.nextInt(18)), first + stretch - offset);
            recent.add(new Transfer(random.nextBoolean(), target, offset, length, random.nextLong()));
            if (recent.size() > PLACES_REMEMBERED) {
                recent.removeFirst();
            }
            return recent.getLast();
        };
    }
}
