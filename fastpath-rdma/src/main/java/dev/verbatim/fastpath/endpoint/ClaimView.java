package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.bytes.BytesView;
import dev.verbatim.verbs.inspect.CallGuard;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import net.openhft.chronicle.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** The user's checked view of a claim. */
final class ClaimView implements Claim {
    private final Claims claims;
    private final CallGuard guard;
    private final BytesView bytes;
    private @Nullable MemorySegment memory;
    private long start;
    private int length;
    private int tag;

    ClaimView(Claims claims, CallGuard guard, boolean fresh) {
        this.guard = guard;
        this.claims = claims;
        this.bytes = new BytesView(fresh);
    }

    void point(int newTag, MemorySegment newMemory, long newStart, int newLength) {
        tag = newTag;
        memory = newMemory;
        start = newStart;
        length = newLength;
    }

    @Override
    public int length() {
        live();
        return length;
    }

    @Override
    public Claim putByte(int offset, byte value) {
        live().set(ValueLayout.JAVA_BYTE, at(offset, Byte.BYTES), value);
        return this;
    }

    @Override
    public Claim putInt(int offset, int value) {
        live().set(Wire.INT, at(offset, Integer.BYTES), value);
        return this;
    }

    @Override
    public Claim putLong(int offset, long value) {
        live().set(Wire.LONG, at(offset, Long.BYTES), value);
        return this;
    }

    @Override
    public Claim put(int offset, MemorySegment source, long sourceOffset, int count) {
        MemorySegment.copy(source, sourceOffset, live(), at(offset, count), count);
        return this;
    }

    @Override
    public MemorySegment segment() {
        claims.isolate(tag, live(), start, length, true);
        return live().asSlice(start, length);
    }

    @Override
    public Bytes<?> bytes() {
        // A view cannot follow the claim if a later segment() moves it.
        claims.isolate(tag, live(), start, length, false);
        return bytes.isOpen() ? bytes.bytes() : bytes.forWriting(live(), start, length);
    }

    @Override
    public void commit(int used) {
        MemorySegment claimed = live();
        long offset = at(0, used);
        try (var _ = guard.enter()) {
            end();
            claims.commit(tag, claimed, offset, used);
        }
    }

    @Override
    public void abort() {
        live();
        close();
    }

    @Override
    public void close() {
        if (memory != null) {
            try (var _ = guard.enter()) {
                end();
                claims.finish();
            }
        }
    }

    private void end() {
        bytes.revoke();
        memory = null;
    }

    private long at(int offset, int count) {
        return start + Objects.checkFromIndexSize(offset, count, length);
    }

    private MemorySegment live() {
        if (memory == null) {
            throw new IllegalStateException("the claim has been committed or aborted");
        }
        guard.check();
        return memory;
    }
}
