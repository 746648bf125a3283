package dev.verbatim.model.pool;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.pool.Call.expectThrows;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.vbuf.bytes.BytesSource;
import dev.verbatim.vbuf.bytes.BytesView;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.bytes.BytesStore;

/** Holds the lender of views, and the copying out of Chronicle's stores, to what the layers above rely on. */
final class Lending {
    private static final int BYTES = 128;

    private Lending() {}

    /** Lends two views in turn, over a part of some memory. */
    @SuppressWarnings("ReferenceEquality") // Views with the same content are equal.
    static void lend(Machine machine, Generator generator) {
        boolean fresh = generator.oneIn(2);
        BytesView lender = new BytesView(fresh);
        MemorySegment legal = View.noise(BYTES, generator);
        MemorySegment memory = machine.landing.asSlice(0, BYTES).copyFrom(legal);
        View first = open(machine, lender, memory, legal, generator);
        View second = open(machine, lender, memory, legal, generator);
        expect("a lender reuses its view", first.bytes == second.bytes, !fresh);
        expectThrows(
                "a view beyond the memory", IndexOutOfBoundsException.class, () -> lender.forReading(memory, 1, BYTES));
        expectThrows(
                "content beyond the view", IndexOutOfBoundsException.class, () -> lender.forAppending(memory, 0, 1, 2));
        expectThrows(
                "writing read-only memory",
                IllegalArgumentException.class,
                () -> lender.forWriting(memory.asReadOnly(), 0, 1));
        lender.revoke();
        lender.revoke();
        first.expectEnded(generator);
        second.expectEnded(generator);
        expect("a lender is open after revoking", lender.isOpen(), false);
        expectThrows("asking for a revoked view", IllegalStateException.class, lender::bytes);
    }

    /** Copies a part of a store to heap or native memory. */
    static void copy(Machine machine, Generator generator) {
        byte[] data = View.noise(BYTES, generator).toArray(ValueLayout.JAVA_BYTE);
        BytesStore<?, ?> source = View.sourceOf(data, machine);
        int position = source instanceof Bytes<?> bytes
                ? (int) bytes.readSkip(generator.pick(0, 5)).readPosition()
                : 0;
        int skip = generator.pick(0, 9);
        int length = generator.pick(0, 1, 8, 21, BYTES - position - skip);
        MemorySegment legal = View.noise(BYTES + 1, generator);
        MemorySegment target = generator
                .pick(machine.landing.asSlice(0, BYTES + 1), MemorySegment.ofArray(new byte[BYTES + 1]))
                .copyFrom(legal);
        expectThrows(
                "copying past the content",
                IndexOutOfBoundsException.class,
                () -> BytesSource.copy(source, 1, target, 0, BYTES - position));
        expectThrows(
                "copying past the target",
                IndexOutOfBoundsException.class,
                () -> BytesSource.copy(source, 0, target, BYTES, 2));
        expectThrows(
                "copying to read-only memory",
                IllegalArgumentException.class,
                () -> BytesSource.copy(source, 0, target.asReadOnly(), 0, 8));
        BytesSource.copy(source, skip, target, 1, length);
        MemorySegment.copy(MemorySegment.ofArray(data), position + skip, legal, 1, length);
        expect("the first wrong byte copied", target.mismatch(legal), -1L);
        expect("the source's position", source.readPosition(), (long) position);
    }

    private static View open(
            Machine machine, BytesView lender, MemorySegment memory, MemorySegment legal, Generator generator) {
        int offset = generator.pick(0, 16);
        int length = generator.pick(0, 7, 64, BYTES - offset);
        boolean writable = generator.oneIn(2);
        Bytes<?> bytes =
                writable ? lender.forWriting(memory, offset, length) : lender.forReading(memory, offset, length);
        View view = new View(machine, bytes, legal.asSlice(offset, length), writable ? 0 : length, writable);
        view.use(generator);
        expect("the content of a lent view", lender.contentBytes(), view.written);
        expect("the first wrong byte in or around a lent view", memory.mismatch(legal), -1L);
        return view;
    }
}
