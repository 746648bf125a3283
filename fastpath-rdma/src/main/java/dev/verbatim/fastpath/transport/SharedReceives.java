package dev.verbatim.fastpath.transport;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.SharedReceiveQueue;
import java.util.List;

/** An HCA's shared receive queue, which grows each time the device says that it is running low. */
public final class SharedReceives {
    private static final int MOST_FOR_RAILS = 256;

    public final SharedReceiveQueue queue;
    public final Receives receives;

    private final Buffers buffers;
    private final int initial;
    private final int most;
    private final int step;
    private final boolean followsRails;
    private int forRails;
    private boolean mayHaveLostOne;

    public SharedReceives(Devices devices, int hca, Buffers buffers, CounterArray counters) {
        this.buffers = buffers;
        EndpointConfig config = devices.config;
        // Half of a capped pool is left for sends.
        int share = Math.max(
                1, (buffers.cap() - Buffers.SEND_RESERVE) / (2 * devices.all().size()));
        most = Math.min(
                Math.min(config.get(Setting.SHARED_RECEIVES_MAX), share),
                devices.all().get(hca).limits().sharedQueueDepth());
        initial = Math.min(config.get(Setting.SHARED_RECEIVES_INITIAL), most);
        step = Math.max(1, initial / 4);
        followsRails = initial == Setting.SHARED_RECEIVES_INITIAL.defaultValue();
        queue = devices.domains().get(hca).createSharedReceiveQueue(most, 1);
        receives = new Receives(queue, hca, Receives.SHARED, most, buffers, counters);
    }

    /** Returns the most completions that it can cause between two polls: one depth, and one more after a top-up. */
    public int maxCompletions() {
        return most + step;
    }

    /** Posts the initial receives, as far as the pool goes. */
    public void fill() {
        receives.ensure(initial);
        queue.armLimit(step);
    }

    /** At the default size, makes room for a new rail's packets, so that the first few peers need no help from this side. */
    public void addRail(int packets) {
        forRails = Math.min(forRails + packets, MOST_FOR_RAILS);
        receives.ensure(followsRails ? forRails : 0);
    }

    public void limitReached() {
        int room = Math.min(Math.max(step, receives.posted() / 2), most - receives.posted());
        receives.grow(mayHaveLostOne ? Math.max(step, room) : room);
        mayHaveLostOne = false;
        queue.armLimit(Math.max(step, receives.posted() / 4));
    }

    /**
     * Notes that a queue pair was destroyed before it had flushed. A receive that it was filling may never complete, so
     * the count of posted receives can no longer be trusted to cap the next growth.
     */
    public void suspectLoss() {
        mayHaveLostOne = true;
    }

    /** Destroys the queue, which lasts as long as the pool. */
    public void close() {
        Closer.runAll(List.of(queue::close, buffers::startClosing, receives::close));
    }
}
