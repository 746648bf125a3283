package dev.verbatim.sim.memory;

import dev.verbatim.sim.schedule.Scheduler;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Copies between packets and one segment, whichever thread happens to fire the event. */
final class SegmentDma implements Dma {
    private final Scheduler scheduler;
    private final Thread registeredBy;
    private final MemorySegment memory;
    private @Nullable MemorySegment unconfined;

    SegmentDma(Scheduler scheduler, MemorySegment memory) {
        this(scheduler, Thread.currentThread(), memory);
    }

    private SegmentDma(Scheduler scheduler, Thread registeredBy, MemorySegment memory) {
        this.scheduler = scheduler;
        this.registeredBy = registeredBy;
        this.memory = memory;
    }

    @Override
    public Dma slice(long offset, long length) {
        return new SegmentDma(scheduler, registeredBy, memory.asSlice(offset, length));
    }

    @Override
    public long length() {
        return memory.byteSize();
    }

    @Override
    public long realAddress() {
        return memory.address();
    }

    /** A read-only segment hides its array, and so stands for it. */
    @Override
    public @Nullable Object array() {
        return memory.isNative() ? null : memory.heapBase().orElse(memory);
    }

    @Override
    public Object scope() {
        return memory.scope();
    }

    @Override
    public boolean isAlive() {
        return memory.scope().isAlive();
    }

    @Override
    public boolean isDirect() {
        return memory.isAccessibleBy(Thread.currentThread());
    }

    @Override
    public void copy(boolean toMemory, long offset, byte[] bytes, int position, int length) {
        if (isDirect()) {
            copy(memory, toMemory, offset, bytes, position, length);
        } else if (!scheduler.tryRunOn(registeredBy, () -> copy(memory, toMemory, offset, bytes, position, length))) {
            copy(unconfined(), toMemory, offset, bytes, position, length);
        }
    }

    // The owner is running free, or has ended, so it cannot do the copy for us.
    @SuppressWarnings("restricted")
    private MemorySegment unconfined() {
        if (unconfined == null) {
            unconfined = MemorySegment.ofAddress(memory.address()).reinterpret(memory.byteSize());
        }
        return unconfined;
    }

    private void copy(MemorySegment view, boolean toMemory, long offset, byte[] bytes, int position, int length) {
        try {
            if (!toMemory) {
                MemorySegment.copy(view, ValueLayout.JAVA_BYTE, offset, bytes, position, length);
            } else if (scheduler.isConcurrent() && length > Long.BYTES) {
                // A bulk copy may run in any order, and another thread may be polling the last word.
                int body = length - Long.BYTES;
                MemorySegment.copy(bytes, position, view, ValueLayout.JAVA_BYTE, offset, body);
                VarHandle.storeStoreFence();
                MemorySegment.copy(bytes, position + body, view, ValueLayout.JAVA_BYTE, offset + body, Long.BYTES);
            } else {
                MemorySegment.copy(bytes, position, view, ValueLayout.JAVA_BYTE, offset, length);
            }
        } catch (IllegalStateException e) {
            // Another thread freed the memory after the key check. The next check reports it.
            if (isAlive()) {
                throw e;
            }
        }
    }
}
