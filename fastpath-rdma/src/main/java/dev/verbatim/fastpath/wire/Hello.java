package dev.verbatim.fastpath.wire;

import dev.verbatim.verbs.Gid;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * What each side says of itself in the connection manager's private data.
 *
 * @param rails the most rails that it takes
 * @param hca which of its devices the first rail is on, as an index into a handle to exposed memory
 * @param window packets that it takes on each rail without returning credit
 * @param packetBytes the longest packet that it receives
 * @param ringPacketBytes the longest packet that a ring of its would take; 0 if it offers none
 * @param maxMessageBytes the longest message that it takes
 * @param greeting the connecting user's number
 */
public record Hello(
        int rails, int hca, int window, int packetBytes, int ringPacketBytes, long maxMessageBytes, long greeting) {
    private static final int BYTES = 36;
    private static final int MAGIC = 0x4D54_4256;
    private static final int LEAST_PACKET_BYTES = 256;
    private static final Gid NO_GID = new Gid(0, 0);

    public Hello {
        Wire.require(
                rails >= 1
                        && rails <= Wire.MAX_RAILS
                        && hca >= 0
                        && hca < Wire.MAX_RAILS
                        && window >= 1
                        && window <= 1 << 16
                        && packetBytes >= LEAST_PACKET_BYTES
                        && packetBytes % Long.BYTES == 0
                        && ringPacketBytes >= 0
                        && maxMessageBytes >= 0,
                "a greeting with a value out of range");
    }

    public byte[] toBytes() {
        return Wire.wrap(new byte[BYTES])
                .putInt(MAGIC)
                .putShort((short) Wire.VERSION)
                .put((byte) rails)
                .put((byte) hca)
                .putInt(window)
                .putInt(packetBytes)
                .putInt(ringPacketBytes)
                .putLong(maxMessageBytes)
                .putLong(greeting)
                .array();
    }

    /**
     * Returns the form of an answer that proposes a GID for each rail after the first, or else the first rail's. Its sender
     * waits for the other's addresses before it gives its own.
     */
    public byte[] toBytes(List<Optional<Gid>> proposals) {
        ByteBuffer out = ByteBuffer.allocate(BYTES + 1 + proposals.size() * Gid.BYTES)
                .put(toBytes())
                .put((byte) proposals.size());
        proposals.forEach(gid -> out.put(gid.orElse(NO_GID).toBytes()));
        return out.array();
    }

    /** Reads the proposals of an answer, which is padded to its full length. An older peer makes none. */
    public static List<Optional<Gid>> proposalsIn(byte[] answer) {
        int count = answer[BYTES];
        Wire.require(count >= 0 && count < Wire.MAX_RAILS, "a greeting with a value out of range");
        return IntStream.range(0, count)
                .map(rail -> BYTES + 1 + rail * Gid.BYTES)
                .mapToObj(start -> Optional.of(Gid.fromBytes(Arrays.copyOfRange(answer, start, start + Gid.BYTES)))
                        .filter(gid -> !gid.equals(NO_GID)))
                .toList();
    }

    /** Reads private data, which may be padded. */
    public static Hello fromBytes(byte[] bytes) {
        ByteBuffer in = Wire.wrap(bytes);
        Wire.require(bytes.length >= BYTES && in.getInt() == MAGIC, "a greeting that is not from a Verbatim endpoint");
        int version = in.getShort();
        Wire.require(version == Wire.VERSION, "a greeting of wire version " + version + ", not " + Wire.VERSION);
        return new Hello(in.get(), in.get(), in.getInt(), in.getInt(), in.getInt(), in.getLong(), in.getLong());
    }
}
