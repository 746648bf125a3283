package dev.verbatim.cli.traffic;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.fastpath.Message;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Locale;

/**
 * Makes and checks the messages of one rank. Each byte depends on the seed, the two ranks, the message's number and the
 * byte's offset, so a stale, misplaced or misrouted one shows. Both go a word at a time.
 */
public final class Payloads {
    private static final ValueLayout.OfLong WORD = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final long STRIDE = 0x9E3779B97F4A7C15L;

    private final Plan plan;
    private final int rank;
    private long hash;
    private long verified;

    Payloads(Plan plan, int rank) {
        this.plan = plan;
        this.rank = rank;
    }

    /** Folds a value into a hash; the order of the values matters. */
    public static long fold(long hash, long value) {
        long mixed = (hash + STRIDE ^ value) * 0xD6E8FEB86659FD93L;
        return mixed ^ (mixed >>> 32);
    }

    void fill(MemorySegment destination, int receiver, int number) {
        long key = key(rank, receiver, number);
        long whole = plan.size() & -Long.BYTES;
        for (long offset = 0; offset < whole; offset += Long.BYTES) {
            destination.set(WORD, offset, word(key, offset));
        }
        for (long offset = whole; offset < plan.size(); offset++) {
            destination.set(ValueLayout.JAVA_BYTE, offset, byteAt(key, offset));
        }
    }

    /**
     * Checks a message, whose tag is its number, and adds what it holds to the hash.
     *
     * @throws Failure naming the first thing that is wrong
     */
    void verify(Message message, int sender, int number) {
        if (message.tag() != number) {
            throw wrong(sender, number, "has the number " + message.tag());
        }
        if (message.length() != plan.size()) {
            throw wrong(sender, number, "has " + message.length() + " bytes, not " + plan.size());
        }
        MemorySegment bytes = message.segment();
        long key = key(sender, rank, number);
        long sum = fold(hash, key);
        long offset = 0;
        for (long whole = plan.size() & -Long.BYTES; offset < whole; offset += Long.BYTES) {
            long found = bytes.get(WORD, offset);
            if (found != word(key, offset)) {
                break; // The next loop finds the byte.
            }
            sum = Long.rotateLeft(sum, 7) + found;
        }
        for (; offset < plan.size(); offset++) {
            byte found = bytes.get(ValueLayout.JAVA_BYTE, offset);
            if (found != byteAt(key, offset)) {
                throw wrong(
                        sender,
                        number,
                        String.format(
                                Locale.ROOT,
                                "has 0x%02x at offset %d, not 0x%02x",
                                found,
                                offset,
                                byteAt(key, offset)));
            }
            sum = fold(sum, found);
        }
        hash = sum;
        verified++;
    }

    long hash() {
        return hash;
    }

    long verified() {
        return verified;
    }

    private long key(int sender, int receiver, int number) {
        return fold(fold(fold(fold(0, plan.seed()), sender), receiver), number);
    }

    private static long word(long key, long offset) {
        long word = key + offset * STRIDE;
        return word ^ (word >>> 29);
    }

    private static byte byteAt(long key, long offset) {
        return (byte) (word(key, offset & -Long.BYTES) >>> (Byte.SIZE * (offset % Long.BYTES)));
    }

    private static Failure wrong(int sender, int number, String what) {
        return new Failure("verification failed: message " + number + " from rank " + sender + " " + what);
    }
}
