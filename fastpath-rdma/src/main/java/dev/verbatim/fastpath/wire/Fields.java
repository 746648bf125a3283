package dev.verbatim.fastpath.wire;

import dev.verbatim.verbs.QueuePairAddress;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/** Reads and writes the fields of packet bodies. */
final class Fields {
    /** What the smallest buffer leaves after a header. */
    static final int MAX_BODY_BYTES = 240;

    private Fields() {}

    static byte[] encode(Consumer<ByteBuffer> writer) {
        ByteBuffer out = Wire.wrap(new byte[MAX_BODY_BYTES]);
        writer.accept(out);
        byte[] body = new byte[out.position()];
        out.get(0, body);
        return body;
    }

    /** Reads a whole body. The object to fill is passed along, as a reader that captured it would be an allocation. */
    static <R, T> T decode(ByteBuffer in, R reused, BiFunction<R, ByteBuffer, T> reader) {
        try {
            T value = reader.apply(reused, in);
            Wire.require(!in.hasRemaining(), "a packet with bytes left over");
            return value;
        } catch (BufferUnderflowException | IllegalArgumentException e) {
            throw new ProtocolViolation("a packet that is cut short or has a field out of range", e);
        }
    }

    static void putFlag(ByteBuffer out, boolean flag) {
        out.put((byte) (flag ? 1 : 0));
    }

    static boolean flag(ByteBuffer in) {
        byte value = in.get();
        Wire.require(value == 0 || value == 1, "a flag that is neither 0 nor 1");
        return value == 1;
    }

    static void putAddresses(ByteBuffer out, List<QueuePairAddress> addresses) {
        out.put((byte) addresses.size());
        addresses.forEach(address -> out.put(address.toBytes()));
    }

    static List<QueuePairAddress> addresses(ByteBuffer in) {
        int count = railCount(in);
        List<QueuePairAddress> addresses = new ArrayList<>();
        while (addresses.size() < count) {
            byte[] address = new byte[QueuePairAddress.BYTES];
            in.get(address);
            addresses.add(QueuePairAddress.fromBytes(address));
        }
        return addresses;
    }

    static int railCount(ByteBuffer in) {
        int count = in.get();
        Wire.require(count >= 0 && count <= Wire.MAX_RAILS, "a list for more rails than there can be");
        return count;
    }
}
