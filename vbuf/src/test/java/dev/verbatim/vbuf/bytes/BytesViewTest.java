package dev.verbatim.vbuf.bytes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.BufferOverflowException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesStore;
import org.junit.jupiter.api.Test;

class BytesViewTest {
    private final MemorySegment memory = Arena.ofAuto().allocate(512, 8);
    private final BytesView view = new BytesView(false);

    @Test
    void positionZeroIsTheStartOfTheRange() {
        view.forWriting(memory, 40, 16).writeLong(7).writeInt(8);
        assertThat(view.contentBytes()).isEqualTo(12);
        assertThat(memory.get(ValueLayout.JAVA_LONG, 40)).isEqualTo(7);
        assertThat(view.forReading(memory, 48, 4).readInt()).isEqualTo(8);
    }

    @Test
    void accessPastEitherEndThrows() {
        Bytes<?> bytes = view.forWriting(memory, 64, 16);
        BytesStore<?, ?> store = bytes.bytesStore();
        assertThatThrownBy(() -> bytes.writeLong(9, 1)).isInstanceOf(BufferOverflowException.class);
        assertThatThrownBy(() -> bytes.write(new byte[17])).isInstanceOf(BufferOverflowException.class);
        assertThatThrownBy(() -> bytes.writeLimit(17)).isInstanceOf(BufferOverflowException.class);
        assertThatThrownBy(bytes::readByte).isInstanceOf(BufferUnderflowException.class);
        for (long offset : new long[] {-1, 9, 300, Long.MAX_VALUE, Long.MIN_VALUE}) {
            assertThatThrownBy(() -> store.writeLong(offset, 1)).isInstanceOf(BufferOverflowException.class);
            assertThatThrownBy(() -> store.readLong(offset)).isInstanceOf(BufferUnderflowException.class);
        }
        assertThatThrownBy(() -> bytes.addressForRead(0)).isInstanceOf(UnsupportedOperationException.class);
    }

    @Test
    void aRangeOutsideTheSegmentOpensNothing() {
        assertThatThrownBy(() -> view.forReading(memory, 500, 13)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> view.forAppending(memory, 0, 8, 9)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> view.forWriting(memory.asReadOnly(), 0, 8)).hasMessageContaining("read-only");
        assertThatThrownBy(view::bytes).hasMessage("no view is open");
    }

    @Test
    void aReadOnlyViewRefusesWrites() {
        Bytes<?> bytes = view.forReading(memory, 0, 16);
        assertThatThrownBy(() -> bytes.writeLong(0, 1)).isInstanceOf(ReadOnlyBufferException.class);
        assertThatThrownBy(() -> bytes.writeLong(1)).isInstanceOf(ReadOnlyBufferException.class);
    }

    @Test
    void aRevokedViewAndAllThatCameFromItThrow() {
        Bytes<?> bytes = view.forAppending(memory, 0, 16, 8);
        Bytes<?> derived = bytes.bytesForRead();
        view.revoke();
        List<Runnable> uses = List.of(
                bytes::readLong,
                bytes::readUnsignedByte,
                bytes::readRemaining,
                bytes::toByteArray,
                derived::readLong,
                () -> bytes.appendUtf8("a"),
                () -> bytes.bytesStore().readByte(0),
                () -> Bytes.allocateElasticOnHeap().write(bytes));
        assertThat(uses).allSatisfy(use -> assertThatThrownBy(use::run).isInstanceOf(IllegalStateException.class));
    }

    @Test
    void aViewOfAClosedArenaThrows() {
        try (Arena arena = Arena.ofConfined()) {
            view.forReading(arena.allocate(8), 0, 8);
        }
        assertThatThrownBy(() -> view.bytes().readLong()).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aFreshViewStaysEndedWhenTheNextIsOpened() {
        BytesView fresh = new BytesView(true);
        Bytes<?> old = fresh.forReading(memory, 0, 8);
        assertThat(fresh.forReading(memory, 0, 8).readLong()).isZero();
        assertThatThrownBy(old::readLong).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aBorrowerCannotSpoilTheViewForTheNextOneOrForAnotherThread() {
        Bytes<?> bytes = view.forWriting(memory, 0, 8).writeInt(1).unchecked(true);
        bytes.lenient(true);
        bytes.releaseLast();
        CompletableFuture.runAsync(() -> view.forWriting(memory, 0, 8).writeLong(5))
                .join();
        assertThat(view.bytes().readLong()).isEqualTo(5);
        assertThatThrownBy(view.bytes()::readLong).isInstanceOf(BufferUnderflowException.class);
    }

    @Test
    void aNumberNeedsNoMoreRoomThanItsDigits() {
        assertThat(view.forWriting(memory, 0, 3).append(-12L).toString()).isEqualTo("-12");
        assertThatThrownBy(() -> view.forWriting(memory, 0, 3).append(1234L))
                .isInstanceOf(BufferOverflowException.class);
    }

    @Test
    void atomicsWorkOnTheSegment() {
        Bytes<?> bytes = view.forWriting(memory, 8, 16);
        assertThat(bytes.compareAndSwapLong(0, 0, 5)).isTrue();
        assertThat(bytes.compareAndSwapLong(0, 0, 6)).isFalse();
        assertThat(bytes.addAndGetInt(8, 3)).isEqualTo(3);
        assertThat(bytes.writeVolatileShort(13, (short) -2).readVolatileShort(13))
                .isEqualTo((short) -2);
        assertThat(memory.get(ValueLayout.JAVA_LONG, 8)).isEqualTo(5);
    }

    @Property(tries = 300)
    void writesAndParsesAsChroniclesOwnBytesDo(
            @ForAll long number,
            @ForAll @DoubleRange(min = -1e20, max = 1e20) double fraction,
            @ForAll @IntRange(min = -12, max = 12) int scale,
            @ForAll @StringLength(max = 30) String text) {
        Bytes<?> reference = Bytes.allocateElasticOnHeap(512);
        Bytes<?> bytes = view.forWriting(memory, 3, 500);
        for (Bytes<?> each : List.of(reference, bytes)) {
            each.append(number)
                    .append(' ')
                    .append(fraction * Math.pow(10, scale))
                    .append(' ');
            each.writeUtf8(text)
                    .writeStopBit(number)
                    .write8bit("plain")
                    .writeFloat((float) fraction)
                    .writeShort((short) number);
            each.writeSome(ByteBuffer.allocate(11).putLong(1, number));
        }
        assertThat(bytes.toByteArray()).isEqualTo(reference.toByteArray());
        assertThat(bytes.contentEquals(reference)).isTrue();
        assertThat(bytes.byteCheckSum()).isEqualTo(reference.byteCheckSum());
        assertThat(bytes.parseLong()).isEqualTo(reference.parseLong());
        assertThat(bytes.parseDouble()).isEqualTo(reference.parseDouble());
        assertThat(bytes.readUtf8()).isEqualTo(text);
        assertThat(bytes.readStopBit()).isEqualTo(number);
        assertThat(bytes.read8bit()).isEqualTo("plain");
    }
}
