package dev.verbatim.model.conformance;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** An end's memory beside what it should hold. The two ends start with patterns that differ in every byte. */
final class Contents {
    private static final byte[] PATTERN_A = pattern(1, 101);
    private static final byte[] PATTERN_B = pattern(128, 103);

    private final Rig rig;
    private final End.Side side;
    private final MemorySegment actual;
    private final byte[] original;
    private final byte[] expected;

    Contents(Rig rig, End.Side side, MemorySegment actual) {
        this.rig = rig;
        this.side = side;
        this.actual = actual;
        original = side == End.Side.A ? PATTERN_A : PATTERN_B;
        expected = original.clone();
        actual.copyFrom(MemorySegment.ofArray(original));
    }

    byte[] original(int offset, int length) {
        return Arrays.copyOfRange(original, offset, offset + length);
    }

    byte[] current(int offset, int length) {
        return actual.asSlice(offset, length).toArray(JAVA_BYTE);
    }

    long word(int offset) {
        return actual.get(JAVA_LONG, offset);
    }

    void setWord(int offset, long value) {
        actual.set(JAVA_LONG, offset, value);
        undefined(offset, Long.BYTES);
    }

    /** Waits for a word that the device has stored: the requester's completion may come before the processor sees it. */
    void expectWord(String aspect, int offset, Object... legal) {
        rig.eventually(aspect, () -> word(offset), legal);
    }

    /** Notes bytes that should have arrived. */
    Contents gained(int offset, byte[] bytes) {
        System.arraycopy(bytes, 0, expected, offset, bytes.length);
        return this;
    }

    /** Accepts whatever a range holds now. */
    Contents undefined(int offset, int length) {
        return gained(offset, current(offset, length));
    }

    /** Expects the noted changes and no other. */
    void expect() {
        rig.expect(side + "'s memory", difference(), "right");
    }

    /** Waits for the noted changes, where no completion announces them. */
    void expectEventually() {
        rig.eventually(side + "'s memory", this::difference, "right");
    }

    private String difference() {
        int offset = Arrays.mismatch(actual.toArray(JAVA_BYTE), expected);
        return offset < 0 ? "right" : "wrong from byte " + offset;
    }

    // A prime period shows data that is shifted by a word, a packet or a page.
    private static byte[] pattern(int first, int period) {
        byte[] bytes = new byte[End.MEMORY_BYTES];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (first + i % period);
        }
        return bytes;
    }
}
