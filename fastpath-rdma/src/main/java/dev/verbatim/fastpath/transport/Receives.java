package dev.verbatim.fastpath.transport;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.verbs.ReceiveQueue;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The buffers in one receive queue. Each receive that completes is posted again at once, with the same buffer or a
 * replacement, so what a channel holds on to never thins the queue out.
 */
public final class Receives {
    /** The serial number of a shared queue, in place of a rail's. */
    public static final int SHARED = 0;

    private final ReceiveQueue queue;
    private final int hca;
    private final int serial;
    private final int most;
    private final Buffers buffers;
    private final CounterArray counters;
    private final List<@Nullable Vbuf> slots = new ArrayList<>(0);
    private int posted;

    public Receives(ReceiveQueue queue, int hca, int serial, int most, Buffers buffers, CounterArray counters) {
        this.queue = queue;
        this.hca = hca;
        this.serial = serial;
        this.most = most;
        this.buffers = buffers;
        this.counters = counters;
    }

    public MemorySegment segment(int slot) {
        return requireNonNull(slots.get(slot)).segment();
    }

    /** Gives a slot's buffer to the caller, or returns null if the pool has no replacement for it. */
    public @Nullable Vbuf detach(int slot) {
        Vbuf replacement = buffers.takeForReceive();
        return replacement == null ? null : slots.set(slot, replacement);
    }

    public boolean isShared() {
        return serial == SHARED;
    }

    /** Makes room for packets that cost no window credit. A shared queue grows by itself, so it only must not be tiny. */
    public boolean provide(int count) {
        if (isShared()) {
            ensure(count + Buffers.CONTROL_RESERVE);
        }
        return isShared() || grow(count);
    }

    int posted() {
        return posted;
    }

    void ensure(int count) {
        grow(Math.min(count, most) - posted);
    }

    /** Posts more receives, or throws if the pool cannot supply them. */
    public void demand(int count) {
        for (int added = 0; added < count; added++) {
            add(buffers.demandForReceive());
        }
    }

    /** Posts more receives, and returns whether the pool and the queue allowed them all. */
    boolean grow(int count) {
        for (int added = 0; added < count; added++) {
            Vbuf buffer = buffers.takeForReceive();
            if (buffer == null || !add(buffer)) {
                return false;
            }
        }
        return true;
    }

    /** Posts a slot's buffer, or returns it to the pool if the queue is full. */
    public boolean post(int slot) {
        Vbuf buffer = requireNonNull(slots.get(slot));
        long id = (long) serial << Rail.SERIAL_SHIFT | Rail.RECEIVE | slot;
        boolean taken = queue.postReceive(id, buffer.region(hca), buffer.offset(), buffers.bufferBytes());
        if (!taken) {
            drop(slot);
        }
        return taken;
    }

    /** Returns all buffers to the pool. The queue must have been destroyed. */
    public void close() {
        for (int slot = 0; slot < slots.size(); slot++) {
            drop(slot);
        }
    }

    private boolean add(Vbuf buffer) {
        int slot = posted < slots.size() ? slots.indexOf(null) : slots.size();
        if (slot == slots.size()) {
            slots.add(buffer);
        } else {
            slots.set(slot, buffer);
        }
        posted++;
        counters.count(Counter.BUFFERS_POSTED);
        return post(slot);
    }

    private void drop(int slot) {
        Vbuf buffer = slots.set(slot, null);
        if (buffer != null) {
            posted--;
            counters.add(Counter.BUFFERS_POSTED, -1);
            buffers.release(buffer);
        }
    }
}
