package dev.verbatim.fastpath.wire;

import dev.verbatim.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** A flyweight over the body of a {@code REQUEST} packet: the request to send (RTS) that announces a large message. */
public final class Rts extends Body {
    private static final int LENGTH_AT = 4;
    private static final int WRITABLE_AT = 12;
    private static final int SOURCE_AT = 13;

    private final Regions source = new Regions(this).at(SOURCE_AT);

    public static Rts of(int tag, long length, boolean writable, List<RemoteRegion> source) {
        Rts request = new Rts();
        request.set(tag, length, writable);
        request.source.set(source);
        return request;
    }

    public static Rts fromBytes(byte[] body) {
        Rts request = new Rts();
        request.load(MemorySegment.ofArray(body), 0, body.length);
        return request;
    }

    /** Makes it a request that offers no source. */
    public void set(int tag, long length, boolean writable) {
        size = 0;
        putInt(tag);
        putLong(length);
        putFlag(writable);
        source.begin(0, 0);
    }

    public int tag() {
        return intAt(0);
    }

    public long length() {
        return longAt(LENGTH_AT);
    }

    /** Returns whether the sender could write the destination (RPUT). */
    public boolean writable() {
        return flagAt(WRITABLE_AT);
    }

    /** Returns where the receiver may read the message (RGET), for each rail to use; or none. */
    public Regions source() {
        return source;
    }

    @Override
    int check() {
        flagAt(WRITABLE_AT);
        int end = has(source.check());
        Wire.require(length() > 0, "a large message with no bytes");
        Wire.require(source.isEmpty() || source.length() == length(), "a source that is not as long as its message");
        return end;
    }
}
