package dev.verbatim.onesided.control;

import dev.verbatim.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The parts that all messages share. Numbers are little-endian. */
public final class Wire {
    /** The longest text, in characters. Three bytes for each still fit one packet. */
    private static final int MAX_TEXT = 500;

    private static final int MAX_MESSAGE_BYTES = 4000;

    private Wire() {}

    public static ByteBuffer writer() {
        return ByteBuffer.allocate(MAX_MESSAGE_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    }

    public static byte[] finish(ByteBuffer out) {
        byte[] message = new byte[out.position()];
        out.get(0, message);
        return message;
    }

    public static ByteBuffer reader(byte[] message) {
        return ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
    }

    public static ByteBuffer putBytes(ByteBuffer out, byte[] bytes) {
        return out.putChar((char) bytes.length).put(bytes);
    }

    public static byte[] getBytes(ByteBuffer in) {
        byte[] bytes = new byte[in.getChar()];
        in.get(bytes);
        return bytes;
    }

    /** Writes a text, cut short if it is long. */
    public static ByteBuffer putText(ByteBuffer out, String text) {
        return putBytes(
                out, text.substring(0, Math.min(text.length(), MAX_TEXT)).getBytes(StandardCharsets.UTF_8));
    }

    public static String getText(ByteBuffer in) {
        return new String(getBytes(in), StandardCharsets.UTF_8);
    }

    /**
     * Writes whether something failed, and if so why. Only the first line goes, as the others may name what a simulation
     * has recorded, which must not change its packets.
     */
    public static ByteBuffer putFailure(ByteBuffer out, @Nullable RuntimeException failure) {
        if (failure == null) {
            return putText(out, "");
        }
        VerbsException.Reason reason =
                failure instanceof VerbsException known ? known.reason() : VerbsException.Reason.INVALID;
        String message = Objects.toString(failure.getMessage(), failure.toString());
        return putText(putText(out, reason.name()), message.lines().findFirst().orElse(""));
    }

    public static @Nullable VerbsException getFailure(ByteBuffer in) {
        String reason = getText(in);
        return reason.isEmpty() ? null : new VerbsException(VerbsException.Reason.valueOf(reason), getText(in));
    }

    /** Throws what has the sender cut off, unless a rule holds. */
    public static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
