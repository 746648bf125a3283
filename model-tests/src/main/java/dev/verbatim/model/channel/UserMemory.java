package dev.verbatim.model.channel;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.SendResult;
import dev.verbatim.model.chain.Expectations;
import dev.verbatim.verbs.Host;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import net.openhft.chronicle.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Memory that is lent to a channel for one send or access. Taking it back ruins it, so that a late read shows. The tag of
 * a send picks among the forms of the call.
 */
public final class UserMemory {
    private static final byte RUIN = (byte) 0xDD;

    /** What lies before and after the contents, so that an offset or a limit that is ignored shows. */
    private static final int MARGIN = 8;

    private final MemoryKind kind;
    private final int length;
    private final byte[] array;
    private final MemorySegment whole;
    private final @Nullable Arena ownArena;

    /** Copies the contents to memory of a kind. */
    public UserMemory(MemoryKind kind, byte[] contents, Host host, Arena lasting) {
        this.kind = kind;
        this.length = contents.length;
        this.array = new byte[kind == MemoryKind.ARRAY ? length : length + 2 * MARGIN];
        System.arraycopy(contents, 0, array, margin(), length);
        this.ownArena = kind == MemoryKind.SHORT_LIVED ? host.openArena() : null;
        MemorySegment heap = MemorySegment.ofArray(array);
        this.whole = switch (kind) {
            case HEAP, ARRAY, CHRONICLE_BYTES -> heap;
            case NATIVE, SHORT_LIVED, READ_ONLY, BYTE_BUFFER ->
                (ownArena != null ? ownArena : lasting).allocate(array.length).copyFrom(heap);
        };
    }

    /** Returns the contents, for the channel to read. */
    public MemorySegment source() {
        return surroundings().asSlice(margin(), length);
    }

    /** Returns the contents, for the channel to write. */
    public MemorySegment destination() {
        return whole.asSlice(margin(), length);
    }

    /** Sends the contents if there is room. */
    public SendResult trySend(Channel channel, int tag, long id) {
        return switch (kind) {
            case ARRAY -> channel.trySend(tag, array, id);
            case BYTE_BUFFER -> {
                ByteBuffer buffer = buffer(tag);
                SendResult result = channel.trySend(tag, buffer, id);
                expectUnmoved(buffer.position());
                yield result;
            }
            case CHRONICLE_BYTES -> {
                Bytes<?> bytes = bytes();
                SendResult result = channel.trySend(tag, bytes, id);
                expectUnmoved(bytes.readPosition());
                yield result;
            }
            case NATIVE, SHORT_LIVED, READ_ONLY, HEAP ->
                tag % 3 == 0
                        ? channel.trySend(tag, surroundings(), MARGIN, length, id)
                        : channel.trySend(tag, source(), id);
        };
    }

    /** Sends the contents, and waits. */
    public void send(Channel channel, int tag, Duration timeout) {
        switch (kind) {
            case ARRAY -> channel.send(tag, array, timeout);
            case BYTE_BUFFER -> channel.send(tag, buffer(tag), timeout);
            case CHRONICLE_BYTES -> channel.send(tag, bytes(), timeout);
            case NATIVE, SHORT_LIVED, READ_ONLY, HEAP -> {
                if (tag % 3 == 0) {
                    channel.send(tag, surroundings(), MARGIN, length, timeout);
                } else {
                    channel.send(tag, source(), timeout);
                }
            }
        }
    }

    /** Sends the contents, and waits for as long as the settings say. */
    public void send(Channel channel, int tag) {
        switch (kind) {
            case ARRAY -> channel.send(tag, array);
            case BYTE_BUFFER -> channel.send(tag, buffer(tag));
            case CHRONICLE_BYTES -> channel.send(tag, bytes());
            case NATIVE, SHORT_LIVED, READ_ONLY, HEAP -> channel.send(tag, source());
        }
    }

    /** Ruins the memory, and frees it if it has an arena of its own. */
    public void takeBack() {
        whole.fill(RUIN);
        MemorySegment.ofArray(array).fill(RUIN);
        if (ownArena != null) {
            ownArena.close();
        }
    }

    private int margin() {
        return kind == MemoryKind.ARRAY ? 0 : MARGIN;
    }

    private MemorySegment surroundings() {
        return kind == MemoryKind.READ_ONLY ? whole.asReadOnly() : whole;
    }

    private ByteBuffer buffer(int tag) {
        ByteBuffer all = tag % 3 == 0 ? ByteBuffer.wrap(array) : whole.asByteBuffer();
        return (tag % 5 == 0 ? all.asReadOnlyBuffer() : all)
                .slice(MARGIN / 2, length + MARGIN)
                .position(MARGIN / 2)
                .limit(MARGIN / 2 + length)
                .order(tag % 2 == 0 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
    }

    private Bytes<?> bytes() {
        return Bytes.wrapForRead(array).readPositionRemaining(MARGIN, length);
    }

    private void expectUnmoved(long position) {
        Expectations.expect(
                "the position of a source", position, kind == MemoryKind.BYTE_BUFFER ? MARGIN / 2L : (long) MARGIN);
    }
}
