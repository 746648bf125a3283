package dev.verbatim.model.pool;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.pool.Call.expectThrows;
import static java.util.Objects.requireNonNull;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.vbuf.bytes.BytesSource;
import dev.verbatim.vbuf.bytes.BytesView;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.math.BigDecimal;
import java.nio.BufferOverflowException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ReadOnlyBufferException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesStore;
import net.openhft.chronicle.bytes.PointerBytesStore;
import net.openhft.chronicle.bytes.RandomDataInput;
import net.openhft.chronicle.bytes.RandomDataOutput;
import net.openhft.chronicle.core.io.ReferenceOwner;

/** A Chronicle view and its model: the bytes that must be in its range, and its two positions. */
final class View {
    private static final ReferenceOwner BORROWER = ReferenceOwner.INIT;

    final Bytes<?> bytes;
    long written;

    private final Machine machine;
    private final BytesStore<?, ?> store;
    private final MemorySegment legal;
    private final boolean writable;
    private long read;

    View(Machine machine, Bytes<?> bytes, MemorySegment legal, long contentBytes, boolean writable) {
        this.machine = machine;
        this.bytes = bytes;
        this.store = requireNonNull(bytes.bytesStore());
        this.legal = legal;
        this.written = contentBytes;
        this.writable = writable;
    }

    static MemorySegment noise(long length, Generator generator) {
        byte[] data = new byte[(int) length];
        generator.random().nextBytes(data);
        return MemorySegment.ofArray(data);
    }

    /** Returns the data in one of the kinds of store that Chronicle has, each of which is read in a way of its own. */
    static BytesStore<?, ?> sourceOf(byte[] data, Machine machine) {
        return switch (machine.generator.random().nextInt(4)) {
            case 0 -> Bytes.wrapForRead(data);
            case 1 -> Bytes.wrapForRead(ByteBuffer.wrap(data));
            case 2 -> new BytesView(true).forReading(MemorySegment.ofArray(data), 0, data.length);
            default -> {
                PointerBytesStore pointer = BytesStore.nativePointer();
                pointer.set(
                        machine.scratch.copyFrom(MemorySegment.ofArray(data)).address(), data.length);
                yield pointer;
            }
        };
    }

    /** Makes a few accesses, inside its range and outside. */
    void use(Generator generator) {
        for (int round = 0; round < 4; round++) {
            switch (generator.random().nextInt(8)) {
                case 0 -> putNumber(generator);
                case 1 -> getNumber(generator);
                case 2 -> putBytes(generator);
                case 3 -> getBytes(generator);
                case 4 -> putText(generator);
                case 5 -> append(generator);
                case 6 ->
                    generator
                            .<Runnable>pick(() -> swap(generator), () -> move(generator), this::consume)
                            .run();
                default ->
                    generator
                            .<Runnable>pick(this::borrow, this::compare, () -> peek(generator))
                            .run();
            }
            expect("a view's positions", List.of(bytes.readPosition(), bytes.writePosition()), List.of(read, written));
        }
    }

    /** Writes past the end, which leaves the positions and the bytes after the content undefined. */
    void overflow(Generator generator) {
        String text = "x".repeat((int) (legal.byteSize() - written) + 1);
        expectThrows(
                "appending too much",
                BufferOverflowException.class,
                generator.<Runnable>pick(
                        () -> bytes.write(text.getBytes(StandardCharsets.UTF_8)),
                        () -> bytes.writeUtf8(text),
                        () -> bytes.write8bit(text),
                        () -> bytes.writeSkip(text.length())));
    }

    void expectEnded(Generator generator) {
        expectThrows(
                "using a view that has ended",
                IllegalStateException.class,
                generator.<Runnable>pick(
                        bytes::readPosition,
                        bytes::writePosition,
                        () -> bytes.readByte(0),
                        () -> bytes.writeByte((byte) 0),
                        () -> bytes.appendUtf8("x"),
                        () -> bytes.reserve(BORROWER),
                        () -> bytes.releaseLast(BORROWER),
                        () -> store.readByte(0),
                        () -> store.writeByte(0, (byte) 0),
                        store::capacity,
                        store::copy,
                        () -> BytesSource.copy(bytes, 0, machine.scratch, 0, 0)));
        expect("an ended view can be reserved", bytes.tryReserve(BORROWER) || bytes.refCount() > 0, false);
        expect("an ended view's text", store.toString(), "<ended view>");
    }

    private long place(long length, Generator generator) {
        long last = legal.byteSize() - length;
        return generator.oneIn(3) || last < 0
                ? generator.pick(-1L, 0L, last, last + 1)
                : generator.random().nextLong(last + 1);
    }

    private boolean covers(long offset, long length) {
        return offset >= 0 && offset + length <= legal.byteSize();
    }

    /** Expects a write to store the data, or to be refused and store nothing. */
    private boolean put(String what, long offset, byte[] data, Runnable write) {
        if (!writable || !covers(offset, data.length)) {
            expectThrows(what, writable ? BufferOverflowException.class : ReadOnlyBufferException.class, write);
            return false;
        }
        write.run();
        legal.asSlice(offset).copyFrom(MemorySegment.ofArray(data));
        return true;
    }

    private void get(String what, long offset, int length, Supplier<byte[]> reading) {
        if (covers(offset, length)) {
            expect("the first wrong byte of " + what, Arrays.mismatch(reading.get(), at(offset, length)), -1);
        } else {
            expectThrows(what, BufferUnderflowException.class, () -> requireNonNull(reading.get()));
        }
    }

    private byte[] at(long offset, long length) {
        return legal.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE);
    }

    private static byte[] encode(long value, int width) {
        return Arrays.copyOf(
                ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(value)
                        .array(),
                width);
    }

    private void putNumber(Generator generator) {
        int width = generator.pick(1, 2, 4, 8);
        long at = place(width, generator);
        // Never the bits of a NaN, which a float need not keep.
        long value = generator.random().nextLong() & ~(1L << 62 | 1L << 30);
        RandomDataOutput<?> out = covers(at, width) && generator.oneIn(2) ? bytes : store;
        Runnable write = switch (width) {
            case 1 ->
                generator.<Runnable>pick(
                        () -> out.writeByte(at, (byte) value), () -> out.writeVolatileByte(at, (byte) value));
            case 2 ->
                generator.<Runnable>pick(
                        () -> out.writeShort(at, (short) value), () -> out.writeVolatileShort(at, (short) value));
            case 4 ->
                generator.<Runnable>pick(
                        () -> out.writeInt(at, (int) value),
                        () -> out.writeOrderedInt(at, (int) value),
                        () -> out.writeVolatileInt(at, (int) value),
                        () -> out.writeFloat(at, Float.intBitsToFloat((int) value)));
            default ->
                generator.<Runnable>pick(
                        () -> out.writeLong(at, value),
                        () -> out.writeOrderedLong(at, value),
                        () -> out.writeVolatileLong(at, value),
                        () -> out.writeDouble(at, Double.longBitsToDouble(value)));
        };
        put("writing " + width + " bytes at " + at, at, encode(value, width), write);
    }

    private void getNumber(Generator generator) {
        int width = generator.pick(1, 2, 4, 8);
        long at = place(width, generator);
        RandomDataInput in = at >= 0 && generator.oneIn(2) ? bytes : store;
        boolean plain = generator.oneIn(2);
        get(
                "reading " + width + " bytes at " + at,
                at,
                width,
                () -> encode(
                        switch (width) {
                            case 1 -> plain ? in.readByte(at) : in.readVolatileByte(at);
                            case 2 -> plain ? in.readShort(at) : in.readVolatileShort(at);
                            case 4 -> plain ? Float.floatToRawIntBits(in.readFloat(at)) : in.readVolatileInt(at);
                            default -> plain ? Double.doubleToRawLongBits(in.readDouble(at)) : in.readVolatileLong(at);
                        },
                        width));
    }

    private void putBytes(Generator generator) {
        int length = generator.pick(0, 1, 8, 21);
        int skip = generator.pick(0, 3);
        long at = place(length, generator);
        byte[] source = noise(skip + length + 1, generator).toArray(ValueLayout.JAVA_BYTE);
        ByteOrder order = generator.pick(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN);
        Runnable write = generator.<Runnable>pick(
                () -> store.write(at, source, skip, length),
                () -> store.write(at, ByteBuffer.wrap(source).order(order), skip, length),
                () -> store.write(at, sourceOf(source, machine), skip, length),
                () -> store.write(at, sourceOf(source, machine), skip, length),
                () -> store.nativeWrite(
                        machine.scratch.copyFrom(MemorySegment.ofArray(source)).address() + skip, at, length));
        put("copying " + length + " bytes to " + at, at, Arrays.copyOfRange(source, skip, skip + length), write);
    }

    private void getBytes(Generator generator) {
        int length = generator.pick(1, 8, 21);
        long at = place(length, generator);
        get("copying " + length + " bytes from " + at, at, length, () -> {
            store.nativeRead(at, machine.scratch.address(), length);
            return machine.scratch.asSlice(0, length).toArray(ValueLayout.JAVA_BYTE);
        });
        long from = generator.random().nextLong(legal.byteSize() + 1);
        int count = (int) Math.min(length, legal.byteSize() - from);
        byte[] array = new byte[length];
        expect("the bytes that a read to the end returns", store.read(from, array, 0, length), (long) count);
        get("reading to the end", from, count, () -> Arrays.copyOf(array, count));
    }

    private void putText(Generator generator) {
        if (generator.oneIn(2)) {
            boolean negative = generator.oneIn(2);
            boolean pointZero = generator.oneIn(2);
            long mantissa = generator.pick(1L, 50L, generator.random().nextLong(1, Long.MAX_VALUE));
            int exponent = generator.random().nextInt(-2, 5);
            String text = BigDecimal.valueOf(negative ? -mantissa : mantissa, exponent)
                            .toPlainString()
                    + (pointZero && exponent <= 0 ? ".0" : "");
            long at = place(text.length(), generator);
            put(
                    "writing " + text,
                    at,
                    text.getBytes(StandardCharsets.ISO_8859_1),
                    () -> expect(
                            "the length of " + text,
                            store.appendAndReturnLength(at, negative, mantissa, exponent, pointZero),
                            (long) text.length()));
        } else if (legal.byteSize() >= 4) {
            long at = generator.random().nextLong(legal.byteSize() - 3);
            byte[] data = {3, 'a', (byte) 0xE9, '?'};
            boolean fromText = generator.oneIn(2);
            put(
                    "writing 8-bit text",
                    at,
                    data,
                    () -> expect(
                            "the end of 8-bit text",
                            fromText
                                    ? store.write8bit(at, "-a\u00e9\u20ac", 1, 3)
                                    : store.write8bit(at, Bytes.wrapForRead(Arrays.copyOfRange(data, 1, 4))),
                            at + 4));
        }
    }

    private void append(Generator generator) {
        long value = generator.random().nextLong();
        double fraction = (byte) value / 8.0;
        switch (generator.random().nextInt(5)) {
            case 0 -> append(encode(value, 8), () -> bytes.writeLong(value));
            case 1 -> append(encode(value, 1), () -> bytes.writeByte((byte) value));
            case 2 -> append("a\u00e9".getBytes(StandardCharsets.UTF_8), () -> bytes.appendUtf8("a\u00e9"));
            case 3 -> append(Double.toString(fraction).getBytes(StandardCharsets.UTF_8), () -> bytes.append(fraction));
            default -> {
                int end = generator.pick(1, 3);
                append("abc".substring(1, end).getBytes(StandardCharsets.UTF_8), () -> bytes.append("abc", 1, end));
            }
        }
    }

    private void append(byte[] data, Runnable write) {
        if (covers(written, data.length) && put("appending " + data.length + " bytes", written, data, write)) {
            written += data.length;
        }
    }

    private void consume() {
        if (written - read >= Integer.BYTES) {
            get("reading on", read, Integer.BYTES, () -> encode(bytes.readInt(), Integer.BYTES));
            read += Integer.BYTES;
        } else {
            expectThrows("reading past the content", BufferUnderflowException.class, bytes::readInt);
        }
    }

    private void swap(Generator generator) {
        int width = generator.pick(4, 8);
        long at = generator.random().nextLong(legal.byteSize() / width + 1) * width;
        boolean inside = covers(at, width);
        long present = inside
                ? ByteBuffer.wrap(Arrays.copyOf(at(at, width), 8))
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .getLong()
                : 0;
        boolean matches = generator.oneIn(2);
        long guess = matches ? present : ~present;
        long value = generator.random().nextLong();
        byte[] after = encode(matches ? value : present, width);
        if (width == 8 || generator.oneIn(2)) {
            put(
                    "swapping at " + at,
                    at,
                    after,
                    () -> expect(
                            "a swap succeeds",
                            width == 8
                                    ? store.compareAndSwapLong(at, guess, value)
                                    : store.compareAndSwapInt(at, (int) guess, (int) value),
                            matches));
        } else if (matches || !inside || !writable) {
            put("setting at " + at, at, after, () -> store.testAndSetInt(at, (int) guess, (int) value));
        } else {
            expectThrows(
                    "setting another value",
                    IllegalStateException.class,
                    () -> store.testAndSetInt(at, (int) guess, 0));
        }
    }

    private void move(Generator generator) {
        long length = generator.random().nextLong(Math.min(legal.byteSize(), 40) + 1);
        long from = generator.random().nextLong(legal.byteSize() - length + 1);
        long to = place(length, generator);
        put("moving to " + to, to, at(from, length), () -> store.move(from, to, length));
    }

    private void peek(Generator generator) {
        long at = place(1, generator);
        expect("peeking at " + at, store.peekUnsignedByte(at), covers(at, 1) ? at(at, 1)[0] & 0xFF : -1);
    }

    /** None of this may detach the view from its lender, or let an address out. */
    @SuppressWarnings("ReferenceEquality") // Views with the same content are equal.
    private void borrow() {
        bytes.reserve(BORROWER);
        bytes.reserveTransfer(BORROWER, BORROWER);
        bytes.release(BORROWER);
        bytes.releaseLast(BORROWER);
        expect("a view after its borrower's releases", bytes.tryReserve(BORROWER) && bytes.refCount() == 1, true);
        expect("a view can be made unchecked", bytes.unchecked(true) != bytes, false);
        expect("a view is direct memory", bytes.isDirectMemory() || store.sharedMemory(), false);
        expect("a view is writable", store.readWrite(), writable);
        expectThrows(
                "taking an address",
                UnsupportedOperationException.class,
                machine.generator.<Runnable>pick(
                        () -> store.addressForRead(0), () -> store.addressForWrite(0), store::addressForWritePosition));
    }

    private void compare() {
        if (legal.byteSize() > 256 || legal.byteSize() == 0) {
            return;
        }
        byte[] all = at(0, legal.byteSize());
        BytesStore<?, ?> copy = store.copy();
        int sum = IntStream.range(0, all.length).map(index -> all[index]).sum();
        expect("a view's checksum", bytes.byteCheckSum(0, all.length), sum & 0xFF);
        expect("a view's text", store.toString(), new String(all, StandardCharsets.ISO_8859_1));
        expect("a copy equals its view", store.equals(copy) && store.hashCode() == copy.hashCode(), true);
        copy.writeByte(0, (byte) ~all[0]);
        expect("a view equals something else", Stream.of(copy, all).anyMatch(store::equals), false);
    }
}
