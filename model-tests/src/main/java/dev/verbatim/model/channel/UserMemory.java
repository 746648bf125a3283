package dev.verbatim.model.channel;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.SendResult;
import dev.verbatim.verbs.Host;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import net.openhft.chronicle.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** Memory that is lent to a channel for one send or access. Taking it back ruins it, so that a late read shows. */
final class UserMemory {
    private static final byte RUIN = (byte) 0xDD;

    private final MemoryKind kind;
    private final byte[] array;
    private final MemorySegment memory;
    private final @Nullable Arena ownArena;

    UserMemory(MemoryKind kind, byte[] contents, Host host, Arena lasting) {
        this.kind = kind;
        this.array = contents.clone();
        this.ownArena = kind == MemoryKind.SHORT_LIVED ? host.openArena() : null;
        MemorySegment heap = MemorySegment.ofArray(array);
        this.memory = switch (kind) {
            case HEAP, ARRAY, CHRONICLE_BYTES -> heap;
            case NATIVE, SHORT_LIVED, READ_ONLY, BYTE_BUFFER ->
                (ownArena != null ? ownArena : lasting).allocate(array.length).copyFrom(heap);
        };
    }

    MemorySegment source() {
        return kind == MemoryKind.READ_ONLY ? memory.asReadOnly() : memory;
    }

    MemorySegment destination() {
        return memory;
    }

    SendResult trySend(Channel channel, int tag, long id) {
        return switch (kind) {
            case ARRAY -> channel.trySend(tag, array, id);
            case BYTE_BUFFER -> channel.trySend(tag, memory.asByteBuffer(), id);
            case CHRONICLE_BYTES -> channel.trySend(tag, Bytes.wrapForRead(array), id);
            case NATIVE, SHORT_LIVED, READ_ONLY, HEAP -> channel.trySend(tag, source(), id);
        };
    }

    void send(Channel channel, int tag, Duration timeout) {
        switch (kind) {
            case ARRAY -> channel.send(tag, array, timeout);
            case BYTE_BUFFER -> channel.send(tag, memory.asByteBuffer(), timeout);
            case CHRONICLE_BYTES -> channel.send(tag, Bytes.wrapForRead(array), timeout);
            case NATIVE, SHORT_LIVED, READ_ONLY, HEAP -> channel.send(tag, source(), timeout);
        }
    }

    void takeBack() {
        memory.fill(RUIN);
        if (ownArena != null) {
            ownArena.close();
        }
    }
}
