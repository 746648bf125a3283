package dev.verbatim.model.verbs;

import dev.verbatim.model.chain.Expectations;
import dev.verbatim.model.chain.Side;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** One side's bytes. Some may be undefined, where failed work may have taken effect in part. */
final class ModelMemory {
    static final int BYTES = Buffer.SLOTS * Buffer.SLOT_BYTES;

    private final byte[] bytes;
    private final BitSet undefined = new BitSet();

    ModelMemory(byte[] initial) {
        bytes = initial.clone();
    }

    byte[] gather(List<Buffer> buffers) {
        ByteBuffer data = ByteBuffer.allocate(Buffer.totalBytes(buffers));
        buffers.forEach(buffer -> data.put(bytes, buffer.start(), buffer.length()));
        return data.array();
    }

    void scatter(List<Buffer> buffers, byte[] data) {
        int done = 0;
        for (Buffer buffer : prefix(buffers, data.length)) {
            System.arraycopy(data, done, bytes, buffer.start(), buffer.length());
            undefined.clear(buffer.start(), buffer.start() + buffer.length());
            done += buffer.length();
        }
    }

    /** Returns the part of a scatter list that so many bytes fill. */
    static List<Buffer> prefix(List<Buffer> buffers, int length) {
        List<Buffer> used = new ArrayList<>();
        int left = length;
        for (Buffer buffer : buffers) {
            if (left > 0) {
                used.add(buffer.first(left));
                left -= buffer.length();
            }
        }
        return used;
    }

    long word(Buffer buffer) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).getLong(buffer.start());
    }

    void setWord(Buffer buffer, long value) {
        scatter(
                List.of(buffer),
                ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.nativeOrder())
                        .putLong(value)
                        .array());
    }

    /** Makes a buffer undefined, as far as it lies in its region. */
    void forget(Buffer buffer) {
        int inside = Math.clamp(Buffer.REGION_BYTES - buffer.offset(), 0, buffer.length());
        undefined.set(buffer.start(), buffer.start() + inside);
    }

    /** Returns whether the defined bytes are the real ones. */
    boolean matches(byte[] actual) {
        byte[] defined = actual.clone();
        undefined.stream().forEach(index -> defined[index] = bytes[index]);
        return Arrays.equals(bytes, defined);
    }

    /** Compares the defined bytes with the real ones, and adopts the others. */
    void reconcile(Side side, byte[] actual) {
        undefined.stream().forEach(index -> bytes[index] = actual[index]);
        undefined.clear();
        int wrong = Arrays.mismatch(bytes, actual);
        if (wrong >= 0) {
            String place = side + "'s memory at r" + wrong / Buffer.SLOT_BYTES + "[" + wrong % Buffer.SLOT_BYTES + "]";
            Expectations.expect(place, actual[wrong], bytes[wrong]);
        }
    }
}
