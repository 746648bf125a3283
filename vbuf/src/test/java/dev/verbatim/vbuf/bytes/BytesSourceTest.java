package dev.verbatim.vbuf.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import net.openhft.chronicle.bytes.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BytesSourceTest {
    private static final String TEXT = "skip:the quick brown fox jumps";

    enum Kind {
        HEAP,
        HEAP_BUFFER,
        DIRECT_BUFFER,
        RAW_ADDRESS,
        VIEW;

        Bytes<?> create() {
            Bytes<?> bytes = switch (this) {
                case HEAP -> Bytes.allocateElasticOnHeap();
                case HEAP_BUFFER -> Bytes.wrapForWrite(ByteBuffer.allocate(80).slice(7, 64));
                case DIRECT_BUFFER -> Bytes.elasticByteBuffer();
                case RAW_ADDRESS -> Bytes.allocateElasticDirect();
                case VIEW -> new BytesView(true).forWriting(Arena.ofAuto().allocate(80), 7, 64);
            };
            return bytes.append8bit(TEXT).readSkip(5);
        }
    }

    @ParameterizedTest
    @EnumSource
    void copiesFromTheReadPositionAndLeavesItThere(Kind kind) {
        Bytes<?> source = kind.create();
        for (MemorySegment destination : List.of(Arena.ofAuto().allocate(32), MemorySegment.ofArray(new byte[32]))) {
            BytesSource.copy(source, 4, destination, 2, 19);
            assertThat(destination.getString(2)).isEqualTo("quick brown fox jum");
            assertThatThrownBy(() -> BytesSource.copy(source, 4, destination, 0, 22))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> BytesSource.copy(source, 0, destination, 30, 3))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> BytesSource.copy(source, 0, destination.asReadOnly(), 0, 9))
                    .isInstanceOf(IllegalArgumentException.class);
        }
        assertThat(source.readPosition()).isEqualTo(5);
        source.releaseLast();
    }

    @Test
    void refusesAFreedSourceOrDestination() {
        Bytes<?> source = Kind.RAW_ADDRESS.create();
        MemorySegment freed;
        try (Arena arena = Arena.ofConfined()) {
            freed = arena.allocate(8);
        }
        assertThatThrownBy(() -> BytesSource.copy(source, 0, freed, 0, 8)).isInstanceOf(IllegalStateException.class);
        source.releaseLast();
        assertThatThrownBy(() -> BytesSource.copy(source, 0, Arena.ofAuto().allocate(8), 0, 8))
                .hasMessageContaining("released");
    }
}
