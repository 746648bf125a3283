package dev.verbatim.verbs;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;

/**
 * A port's 128-bit global identifier. On RoCE it is an IPv6 address, or an IPv4 address mapped into one.
 *
 * @param high the first eight bytes, big-endian: on InfiniBand, the subnet prefix
 * @param low the last eight bytes, big-endian
 */
public record Gid(long high, long low) {
    /** The length of a GID. */
    public static final int BYTES = 16;

    private static final long IPV4_MARK = 0xFFFFL;

    /**
     * Reads a GID in network order.
     *
     * @throws IllegalArgumentException unless there are 16 bytes
     */
    public static Gid fromBytes(byte[] bytes) {
        if (bytes.length != BYTES) {
            throw new IllegalArgumentException("a GID takes 16 bytes, not " + bytes.length);
        }
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        return new Gid(buffer.getLong(), buffer.getLong());
    }

    /** Returns the GID that RoCE derives from an IP address. */
    public static Gid of(InetAddress address) {
        byte[] bytes = address.getAddress();
        return bytes.length == BYTES
                ? fromBytes(bytes)
                : new Gid(
                        0,
                        IPV4_MARK << 32
                                | Integer.toUnsignedLong(ByteBuffer.wrap(bytes).getInt()));
    }

    /** Returns the 16 bytes in network order. */
    public byte[] toBytes() {
        return ByteBuffer.allocate(BYTES).putLong(high).putLong(low).array();
    }

    /** Returns whether this is a mapped IPv4 address. */
    public boolean isIpv4() {
        return high == 0 && low >>> 32 == IPV4_MARK;
    }

    /** Returns whether this lies in fe80::/10, which no router forwards. */
    public boolean isLinkLocal() {
        return high >>> 54 == 0xFE80 >>> 6;
    }

    /** Returns how many leading bits it shares with another, 0 to 128. */
    public int commonPrefixBits(Gid other) {
        return high != other.high
                ? Long.numberOfLeadingZeros(high ^ other.high)
                : Long.SIZE + Long.numberOfLeadingZeros(low ^ other.low);
    }

    /** Returns the same bits as an IP address, IPv4 if they are a mapped one. */
    public InetAddress toInetAddress() {
        try {
            return InetAddress.getByAddress(toBytes());
        } catch (UnknownHostException e) {
            throw new AssertionError("16 bytes are always an address", e);
        }
    }

    @Override
    public String toString() {
        return (isIpv4() ? "::ffff:" : "") + toInetAddress().getHostAddress();
    }
}
