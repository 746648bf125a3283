package dev.verbatim.fastpath.eager;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.bytes.BytesView;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import net.openhft.chronicle.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** The user's checked view of one message. While it points at one, it holds a reference to the packet. */
public class MessageView implements Message {
    private final MessagePool messages;
    private final BytesView bytes;
    private @Nullable Packet packet;

    /** Any thread may end the view, but only the owner then lets go of the packet. */
    private boolean open;

    private @Nullable Readers readers;
    private int tag;
    private long start;
    private long length;

    MessageView(MessagePool messages, boolean fresh) {
        this.messages = messages;
        this.bytes = new BytesView(fresh);
    }

    @Override
    public final Channel channel() {
        return requireNonNull(livePacket().inbox).channel;
    }

    @Override
    public final int tag() {
        live();
        return tag;
    }

    @Override
    public final long length() {
        live();
        return length;
    }

    @Override
    public final byte getByte(long offset) {
        return live().get(ValueLayout.JAVA_BYTE, at(offset, Byte.BYTES));
    }

    @Override
    public final int getInt(long offset) {
        return live().get(Wire.INT, at(offset, Integer.BYTES));
    }

    @Override
    public final long getLong(long offset) {
        return live().get(Wire.LONG, at(offset, Long.BYTES));
    }

    @Override
    public final void copyTo(long offset, MemorySegment destination, long destinationOffset, long count) {
        MemorySegment.copy(live(), at(offset, count), destination, destinationOffset, count);
    }

    @Override
    public final byte[] toByteArray() {
        return segment().toArray(ValueLayout.JAVA_BYTE);
    }

    @Override
    public final MemorySegment segment() {
        return live().asSlice(start, length).asReadOnly();
    }

    @Override
    public final Bytes<?> bytes() {
        return bytes.isOpen() ? bytes.bytes() : bytes.forReading(live(), start, length);
    }

    @Override
    public final RetainedMessage retain() {
        Packet kept = livePacket();
        RetainedView retained = messages.newRetained();
        retained.point(kept, tag, start, length);
        if (readers != null) {
            ((MessageView) retained).readers = readers.add(retained);
        }
        requireNonNull(kept.inbox).retain(kept);
        return retained;
    }

    /** Ends the view, and gives up its reference. Only the endpoint's owner may call it. */
    public final void release() {
        invalidate();
        Packet held = packet;
        packet = null;
        if (held != null) {
            requireNonNull(held.inbox).release(held);
        }
    }

    final void point(Packet in, int newTag, long offset, long count) {
        assert packet == null;
        packet = in;
        open = true;
        tag = newTag;
        start = offset;
        length = count;
        readers = null;
        in.references++;
    }

    /** Has the message overwritten when its last view ends, so that a segment that was kept shows nonsense. */
    final void poisonAfterUse() {
        readers = new Readers(live().asSlice(start, length)).add(this);
    }

    final boolean isFrom(Inbox home) {
        return packet != null && home.equals(packet.inbox);
    }

    final void invalidate() {
        bytes.revoke();
        open = false;
        if (readers != null) {
            readers.remove(this);
        }
    }

    private long at(long offset, long count) {
        return start + Wire.checkRange(offset, count, length);
    }

    private MemorySegment live() {
        return livePacket().memory();
    }

    private Packet livePacket() {
        Packet current = packet;
        if (!open || current == null) {
            throw new IllegalStateException(
                    "the message has been released; to keep one past its handler, use what retain() returns");
        }
        return current;
    }
}
