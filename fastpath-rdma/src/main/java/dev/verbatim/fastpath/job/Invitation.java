package dev.verbatim.fastpath.job;

import dev.verbatim.verbs.VerbsException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a rank listens. A rank that connects adds its own number to the token and greets with the sum, which tells it
 * from a stray peer of some other program.
 */
record Invitation(InetSocketAddress address, long token) {
    private static final byte VERSION = 1;

    private static final int HEAD_BYTES = 1 + Long.BYTES + Character.BYTES;

    /** Why a rank cannot listen. It gives this in place of an invitation. */
    enum Excuse {
        NO_ADDRESS(2),
        NO_CONNECTION_MANAGER(3);

        private final byte code;

        Excuse(int code) {
            this.code = (byte) code;
        }

        byte[] toBytes() {
            return new byte[] {code};
        }

        boolean isAmong(List<byte[]> values) {
            return values.stream().anyMatch(value -> Arrays.equals(value, toBytes()));
        }
    }

    byte[] toBytes() {
        byte[] ip = address.getAddress().getAddress();
        return ByteBuffer.allocate(HEAD_BYTES + ip.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(VERSION)
                .putLong(token)
                .putChar((char) address.getPort())
                .put(ip)
                .array();
    }

    static Invitation of(int rank, byte[] bytes) {
        if (bytes.length < HEAD_BYTES || bytes[0] != VERSION) {
            throw unreadable(rank, null);
        }
        ByteBuffer head = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        try {
            InetAddress ip = InetAddress.getByAddress(Arrays.copyOfRange(bytes, HEAD_BYTES, bytes.length));
            return new Invitation(new InetSocketAddress(ip, head.getChar(1 + Long.BYTES)), head.getLong(1));
        } catch (UnknownHostException e) {
            throw unreadable(rank, e);
        }
    }

    private static VerbsException unreadable(int rank, @Nullable Throwable cause) {
        return new VerbsException(
                VerbsException.Reason.INVALID,
                "rank " + rank + " gave no address; all ranks must call Mesh.connect together, in the same release",
                cause);
    }
}
