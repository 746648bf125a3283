package dev.verbatim.fastpath.wire;

import java.nio.ByteBuffer;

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

    /** Reads private data, which may be padded. */
    public static Hello fromBytes(byte[] bytes) {
        ByteBuffer in = Wire.wrap(bytes);
        Wire.require(bytes.length >= BYTES && in.getInt() == MAGIC, "a greeting that is not from a Verbatim endpoint");
        int version = in.getShort();
        Wire.require(version == Wire.VERSION, "a greeting of wire version " + version + ", not " + Wire.VERSION);
        return new Hello(in.get(), in.get(), in.getInt(), in.getInt(), in.getInt(), in.getLong(), in.getLong());
    }
}
