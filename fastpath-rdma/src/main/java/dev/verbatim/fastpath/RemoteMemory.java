package dev.verbatim.fastpath;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.RemoteRegion;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A peer's exposed memory, for use on any channel to an endpoint of the group that exposed it. It comes from
 * {@link ExposedMemory#handle()}, and travels as {@link #toBytes()}. It is immutable.
 */
public final class RemoteMemory {
    private static final byte VERSION = 1;
    private static final int HEADER_BYTES = 3;
    private static final List<Access> RIGHT_BITS =
            List.of(Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC);

    private final List<RemoteRegion> regions;
    private final Set<Access> rights;

    /**
     * Describes memory that was registered by other means than {@link EndpointGroup#expose}.
     *
     * @param regions the memory as each of the peer's devices knows it
     * @param rights what may be done to it
     * @throws IllegalArgumentException unless there are 1 to 8 regions of one length, and remote rights only
     */
    public RemoteMemory(List<RemoteRegion> regions, Set<Access> rights) {
        this.regions = List.copyOf(regions);
        this.rights = Access.setOf(rights);
        if (regions.isEmpty()
                || regions.size() > Setting.MAX_RAILS
                || regions.stream().mapToLong(RemoteRegion::length).distinct().count() != 1) {
            throw new IllegalArgumentException(
                    "remote memory needs 1 to " + Setting.MAX_RAILS + " regions of one length, not " + regions);
        }
        if (!RIGHT_BITS.containsAll(rights)) {
            throw new IllegalArgumentException("remote memory has remote rights only, not " + rights);
        }
    }

    /** Returns the memory as each of the peer's devices knows it. */
    public List<RemoteRegion> regions() {
        return regions;
    }

    /** Returns what may be done to it. */
    public Set<Access> rights() {
        return rights;
    }

    /** Returns the number of bytes. */
    public long length() {
        return regions.getFirst().length();
    }

    /** Returns the versioned byte form. */
    public byte[] toBytes() {
        int bits = rights.stream()
                .mapToInt(right -> 1 << RIGHT_BITS.indexOf(right))
                .sum();
        ByteBuffer out = ByteBuffer.allocate(HEADER_BYTES + regions.size() * RemoteRegion.BYTES);
        out.put(VERSION).put((byte) bits).put((byte) regions.size());
        regions.forEach(region -> out.put(region.toBytes()));
        return out.array();
    }

    /**
     * Reads the byte form.
     *
     * @throws IllegalArgumentException if its length, its version or a field is wrong
     */
    public static RemoteMemory fromBytes(byte[] bytes) {
        if (bytes.length < HEADER_BYTES
                || bytes[0] != VERSION
                || bytes[1] >> RIGHT_BITS.size() != 0
                || bytes.length != HEADER_BYTES + bytes[2] * RemoteRegion.BYTES) {
            throw new IllegalArgumentException(
                    "these " + bytes.length + " bytes are not version " + VERSION + " of a handle to remote memory");
        }
        List<RemoteRegion> regions = new ArrayList<>();
        for (int at = HEADER_BYTES; at < bytes.length; at += RemoteRegion.BYTES) {
            regions.add(RemoteRegion.fromBytes(Arrays.copyOfRange(bytes, at, at + RemoteRegion.BYTES)));
        }
        return new RemoteMemory(
                regions,
                Access.setOf(RIGHT_BITS.stream()
                        .filter(right -> (bytes[1] >> RIGHT_BITS.indexOf(right) & 1) != 0)
                        .toList()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RemoteMemory that && regions.equals(that.regions) && rights.equals(that.rights);
    }

    @Override
    public int hashCode() {
        return regions.hashCode();
    }

    @Override
    public String toString() {
        return "RemoteMemory[regions=" + regions + ", rights=" + rights + "]";
    }
}
