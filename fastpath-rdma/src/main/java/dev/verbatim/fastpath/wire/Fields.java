package dev.verbatim.fastpath.wire;

import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.RemoteRegion;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads and writes the fields of packet bodies. */
final class Fields {
    /** What the smallest buffer leaves after a header. */
    private static final int MAX_BODY_BYTES = 240;

    private Fields() {}

    static byte[] encode(Consumer<ByteBuffer> writer) {
        ByteBuffer out = Wire.wrap(new byte[MAX_BODY_BYTES]);
        writer.accept(out);
        byte[] body = new byte[out.position()];
        out.get(0, body);
        return body;
    }

    static <T> T decode(byte[] body, Function<ByteBuffer, T> reader) {
        ByteBuffer in = Wire.wrap(body);
        try {
            T value = reader.apply(in);
            ProtocolViolation.require(!in.hasRemaining(), "a packet with bytes left over");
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
        ProtocolViolation.require(value == 0 || value == 1, "a flag that is neither 0 nor 1");
        return value == 1;
    }

    /** Writes regions of one length. */
    static void putRegions(ByteBuffer out, List<RemoteRegion> regions) {
        out.put((byte) regions.size())
                .putLong(regions.isEmpty() ? 0 : regions.getFirst().length());
        regions.forEach(region -> out.putLong(region.address()).putInt(region.key()));
    }

    static List<RemoteRegion> regions(ByteBuffer in) {
        int count = railCount(in);
        long length = in.getLong();
        List<RemoteRegion> regions = new ArrayList<>();
        while (regions.size() < count) {
            regions.add(new RemoteRegion(in.getLong(), length, in.getInt()));
        }
        return regions;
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

    private static int railCount(ByteBuffer in) {
        int count = in.get();
        ProtocolViolation.require(count >= 0 && count <= Wire.MAX_RAILS, "a list for more rails than there can be");
        return count;
    }
}
