package dev.verbatim.model.channel;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectThrown;

import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.Message;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * A message, small enough to keep and to print. Its bytes follow from its tag, and so do the methods by which they are
 * written and read.
 *
 * @param tag the sender's tag
 * @param length in bytes
 */
public record Payload(int tag, int length) {
    private static final long RING_FLAG_MARK = 0x474E_4952L << Integer.SIZE;
    private static final int WORD_STEP = Long.BYTES + Integer.BYTES;

    /** Returns a new copy of its bytes. */
    public byte[] bytes() {
        SplittableRandom random = new SplittableRandom(tag);
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        if (tag % 2 == 0) {
            // Words that look like a ring's flags, should they ever be left in a slot and taken for one.
            ByteBuffer words = littleEndian(bytes);
            while (words.remaining() >= Long.BYTES) {
                words.putLong(RING_FLAG_MARK | (Long.BYTES * random.nextLong(3, 16)));
            }
        }
        return bytes;
    }

    /** Writes its bytes to the start of a claim. */
    public void writeTo(Claim claim) {
        byte[] bytes = bytes();
        switch (Math.floorMod(tag, 7)) {
            case 0 -> claim.segment().copyFrom(MemorySegment.ofArray(bytes));
            case 1 -> {
                // The second call must give the same view, which goes on where the first stopped.
                claim.bytes().write(bytes, 0, length / 2);
                claim.bytes().write(bytes, length / 2, length - length / 2);
            }
            case 2 -> {
                ByteBuffer words = littleEndian(bytes);
                while (words.remaining() >= WORD_STEP) {
                    claim.putLong(words.position(), words.getLong()).putInt(words.position(), words.getInt());
                }
                while (words.hasRemaining()) {
                    claim.putByte(words.position(), words.get());
                }
            }
            default -> claim.put(0, MemorySegment.ofArray(bytes), 0, length);
        }
    }

    /** Checks that a message is this one. */
    public void expectIn(Object receiver, Message message) {
        expect(receiver + "'s message", new Payload(message.tag(), (int) message.length()), this);
        expect("the first wrong byte of " + receiver + "'s " + this, Arrays.mismatch(read(message), bytes()), -1);
        if (tag % 31 == 0) {
            expectThrown("a read beyond " + this, IndexOutOfBoundsException.class, () -> message.getInt(length - 3));
            expect("a message's segment is read-only", message.segment().isReadOnly(), true);
        }
    }

    private byte[] read(Message message) {
        byte[] bytes = new byte[length];
        switch (Math.floorMod(tag, 11)) {
            case 0 -> bytes = message.segment().toArray(ValueLayout.JAVA_BYTE);
            case 1 -> message.bytes().readPosition(message.bytes().start()).read(bytes);
            case 2 -> {
                ByteBuffer words = littleEndian(bytes);
                while (words.remaining() >= WORD_STEP) {
                    words.putLong(message.getLong(words.position())).putInt(message.getInt(words.position()));
                }
                while (words.hasRemaining()) {
                    words.put(message.getByte(words.position()));
                }
            }
            case 3 -> {
                message.copyTo(0, MemorySegment.ofArray(bytes), 0, length / 2);
                message.copyTo(length / 2, MemorySegment.ofArray(bytes), length / 2, length - length / 2);
            }
            default -> bytes = message.toByteArray();
        }
        return bytes;
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
