package dev.verbatim.netty;

import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledDirectByteBuf;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.SoftReference;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives direct buffers that a channel sends without a copy. An event loop registers one's memory when it first sends from it, and
 * keeps that for the next time. This holds for those from 8 KiB to 16 MiB, until they outgrow their first capacity; all others come
 * from {@link ByteBufAllocator#DEFAULT}. What is released is kept for reuse, by soft references.
 */
public final class RdmaByteBufAllocator extends AbstractByteBufAllocator {
    private static final int LEAST_BITS = 13;
    private static final int MOST_BITS = 24;
    private static final int PAGE_BYTES = 4096;

    /** By the logarithm of their size. To drop one would not free it, as long as an event loop keeps it registered. */
    private final List<ArrayDeque<SoftReference<MemorySegment>>> idle = Stream.generate(
                    () -> new ArrayDeque<SoftReference<MemorySegment>>(0))
            .limit(MOST_BITS + 1)
            .toList();

    private final class Registered extends UnpooledDirectByteBuf {
        private final MemorySegment block;

        Registered(MemorySegment block, int capacity, int maxCapacity) {
            super(RdmaByteBufAllocator.this, block.asSlice(0, capacity).asByteBuffer(), maxCapacity);
            this.block = block;
            clear();
        }

        @Override
        protected void deallocate() {
            super.deallocate();
            keep(block);
        }
    }

    /** Creates an allocator with nothing in its pool. */
    public RdmaByteBufAllocator() {
        super(true);
    }

    static boolean isRegistered(ByteBuf buffer) {
        ByteBuf inner = buffer;
        while (!(inner instanceof Registered) && inner.unwrap() != null) {
            inner = inner.unwrap();
        }
        return inner instanceof Registered registered && registered.capacity() <= registered.block.byteSize();
    }

    @Override
    protected ByteBuf newDirectBuffer(int initialCapacity, int maxCapacity) {
        if (initialCapacity < 1 << LEAST_BITS || initialCapacity > 1 << MOST_BITS) {
            return ByteBufAllocator.DEFAULT.directBuffer(initialCapacity, maxCapacity);
        }
        int bits = Integer.SIZE - Integer.numberOfLeadingZeros(initialCapacity - 1);
        MemorySegment block = take(bits);
        return toLeakAwareBuffer(new Registered(block != null ? block : allocate(bits), initialCapacity, maxCapacity));
    }

    /** The registration cache keeps only what belongs to an arena. */
    private MemorySegment allocate(int bits) {
        try {
            return Arena.ofAuto().allocate(1L << bits, PAGE_BYTES);
        } catch (OutOfMemoryError full) {
            // A want of direct memory clears no soft reference.
            synchronized (this) {
                idle.forEach(ArrayDeque::clear);
            }
            return Arena.ofAuto().allocate(1L << bits, PAGE_BYTES);
        }
    }

    private synchronized @Nullable MemorySegment take(int bits) {
        MemorySegment block = null;
        while (block == null && !idle.get(bits).isEmpty()) {
            block = idle.get(bits).pop().get();
        }
        return block;
    }

    private synchronized void keep(MemorySegment block) {
        idle.get(Long.numberOfTrailingZeros(block.byteSize())).push(new SoftReference<>(block));
    }

    @Override
    protected ByteBuf newHeapBuffer(int initialCapacity, int maxCapacity) {
        return ByteBufAllocator.DEFAULT.heapBuffer(initialCapacity, maxCapacity);
    }

    @Override
    public boolean isDirectBufferPooled() {
        return true;
    }
}
