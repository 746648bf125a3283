package dev.verbatim.fastpath.wire;

import dev.verbatim.verbs.RemoteRegion;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One range of memory as each rail names it. It is mutable, so that a large message needs no new object. */
public final class Regions {
    private final long[] addresses = new long[Wire.MAX_RAILS];
    private final int[] keys = new int[Wire.MAX_RAILS];
    private int count;
    private long length;

    /** Returns a copy of regions that have one length. */
    public static Regions of(List<RemoteRegion> list) {
        Regions regions = new Regions();
        list.forEach(region -> regions.add(region.address(), list.getFirst().length(), region.key()));
        return regions;
    }

    public int count() {
        return count;
    }

    public boolean isEmpty() {
        return count == 0;
    }

    /** Returns the length of each; 0 if there is none. */
    public long length() {
        return length;
    }

    public long address(int rail) {
        return addresses[Objects.checkIndex(rail, count)];
    }

    public int key(int rail) {
        return keys[Objects.checkIndex(rail, count)];
    }

    public void clear() {
        count = 0;
        length = 0;
    }

    /** Adds the next rail's region, which is as long as the others. */
    public void add(long address, long bytes, int key) {
        addresses[count] = address;
        keys[count++] = key;
        length = bytes;
    }

    public void copyFrom(Regions other) {
        System.arraycopy(other.addresses, 0, addresses, 0, other.count);
        System.arraycopy(other.keys, 0, keys, 0, other.count);
        count = other.count;
        length = other.length;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Regions that && toList().equals(that.toList());
    }

    @Override
    public int hashCode() {
        return toList().hashCode();
    }

    List<RemoteRegion> toList() {
        return IntStream.range(0, count)
                .mapToObj(rail -> new RemoteRegion(addresses[rail], length, keys[rail]))
                .toList();
    }

    void write(ByteBuffer out) {
        out.put((byte) count).putLong(length);
        for (int rail = 0; rail < count; rail++) {
            out.putLong(addresses[rail]).putInt(keys[rail]);
        }
    }

    Regions read(ByteBuffer in) {
        int rails = Fields.railCount(in);
        long bytes = in.getLong();
        clear();
        while (count < rails) {
            long address = in.getLong();
            Wire.require(
                    bytes >= 0 && Long.compareUnsigned(address + bytes, address) >= 0,
                    "a region whose length is out of range");
            add(address, bytes, in.getInt());
        }
        return this;
    }
}
