package dev.verbatim.fastpath.wire;

import dev.verbatim.verbs.RemoteRegion;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The body of a {@code REQUEST} packet, which announces a large message. Objects are reused. */
public final class Rts {
    private final Regions source = new Regions();
    private int tag;
    private long length;
    private boolean writable;

    /** Creates a request that is yet to be filled. */
    public Rts() {}

    public Rts(int tag, long length, boolean writable, List<RemoteRegion> source) {
        set(tag, length, writable);
        this.source.copyFrom(Regions.of(source));
        check();
    }

    public int tag() {
        return tag;
    }

    public long length() {
        return length;
    }

    /** Returns whether the sender could write the destination (RPUT). */
    public boolean writable() {
        return writable;
    }

    /** Returns where the receiver may read the message (RGET), for each rail to use; or none. */
    public Regions source() {
        return source;
    }

    /** Starts a request that offers no source. */
    public void set(int newTag, long newLength, boolean canWrite) {
        tag = newTag;
        length = newLength;
        writable = canWrite;
        source.clear();
    }

    public void copyFrom(Rts other) {
        set(other.tag, other.length, other.writable);
        source.copyFrom(other.source);
    }

    public byte[] toBytes() {
        return Fields.encode(this::write);
    }

    public static Rts fromBytes(byte[] body) {
        return Fields.decode(Wire.wrap(body), new Rts(), Rts::read);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Rts that
                && tag == that.tag
                && length == that.length
                && writable == that.writable
                && source.equals(that.source);
    }

    @Override
    public int hashCode() {
        return Objects.hash(tag, length, writable, source);
    }

    void write(ByteBuffer out) {
        Fields.putFlag(out.putInt(tag).putLong(length), writable);
        source.write(out);
    }

    Rts read(ByteBuffer in) {
        set(in.getInt(), in.getLong(), Fields.flag(in));
        source.read(in);
        check();
        return this;
    }

    private void check() {
        Wire.require(length > 0, "a large message with no bytes");
        Wire.require(source.isEmpty() || source.length() == length, "a source that is not as long as its message");
    }
}
