package dev.verbatim.model.channel;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.SplittableRandom;

/**
 * A message, small enough to keep and to print. Its bytes follow from its tag.
 *
 * @param tag the sender's tag
 * @param length in bytes
 */
record Payload(int tag, int length) {
    private static final long RING_FLAG_MARK = 0x474E_4952L << Integer.SIZE;

    byte[] bytes() {
        SplittableRandom random = new SplittableRandom(tag);
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        if (tag % 2 == 0) {
            // Words that look like a ring's flags, should they ever be left in a slot and taken for one.
            ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
            while (words.remaining() >= Long.BYTES) {
                words.putLong(RING_FLAG_MARK | (Long.BYTES * random.nextLong(3, 16)));
            }
        }
        return bytes;
    }
}
