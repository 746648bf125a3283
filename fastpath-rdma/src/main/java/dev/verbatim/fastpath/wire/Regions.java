package dev.verbatim.fastpath.wire;

import dev.verbatim.verbs.RemoteRegion;
import java.util.List;
import java.util.stream.IntStream;

/** A flyweight over the list that ends a body: a count, a length, and one range's address and key on each rail. */
public final class Regions {
    private static final int LENGTH_AT = 1;
    private static final int FIRST_AT = LENGTH_AT + Long.BYTES;
    private static final int REGION_BYTES = Long.BYTES + Integer.BYTES;

    private final Body body;
    private int at;

    Regions(Body body) {
        this.body = body;
    }

    public int count() {
        return body.railCountAt(at);
    }

    public boolean isEmpty() {
        return count() == 0;
    }

    /** Returns the length of each. */
    public long length() {
        return body.longAt(at + LENGTH_AT);
    }

    public long address(int rail) {
        return body.longAt(at + FIRST_AT + rail * REGION_BYTES);
    }

    public int key(int rail) {
        return body.intAt(at + FIRST_AT + rail * REGION_BYTES + Long.BYTES);
    }

    public List<RemoteRegion> toList() {
        return IntStream.range(0, count())
                .mapToObj(rail -> new RemoteRegion(address(rail), length(), key(rail)))
                .toList();
    }

    /** Starts the list afresh. An {@link #add} must follow for each rail. */
    public void begin(int count, long length) {
        body.size = at;
        body.putByte(count);
        body.putLong(length);
    }

    public void add(long address, int key) {
        body.putLong(address);
        body.putInt(key);
    }

    /** Replaces the list with regions that have one length. */
    public void set(List<RemoteRegion> list) {
        begin(list.size(), list.isEmpty() ? 0 : list.getFirst().length());
        list.forEach(region -> add(region.address(), region.key()));
    }

    Regions at(int offset) {
        at = offset;
        return this;
    }

    /** Checks the list, and returns where it ends. */
    int check() {
        for (int rail = 0; rail < count(); rail++) {
            Wire.require(
                    length() >= 0 && Long.compareUnsigned(address(rail) + length(), address(rail)) >= 0,
                    "a region whose length is out of range");
        }
        return at + FIRST_AT + count() * REGION_BYTES;
    }
}
