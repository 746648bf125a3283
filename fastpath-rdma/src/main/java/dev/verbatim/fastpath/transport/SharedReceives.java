package dev.verbatim.fastpath.transport;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.SharedReceiveQueue;
import java.util.List;

/** An HCA's shared receive queue, which grows each time the device says that it is running low. */
public final class SharedReceives {
    private final SharedReceiveQueue queue;
    private final Receives receives;
    private final int initial;
    private final int most;
    private final int step;
    private boolean mayHaveLostOne;

    public SharedReceives(Devices devices, int hca, Buffers buffers, CounterArray counters) {
        EndpointConfig config = devices.config();
        // Half of a capped pool is left for sends.
        int share = Math.max(
                1,
                (buffers.cap() - BufferDemand.SEND_RESERVE) / (2 * devices.all().size()));
        most = Math.min(
                Math.min(config.get(Setting.SHARED_RECEIVES_MAX), share),
                devices.all().get(hca).limits().sharedQueueDepth());
        initial = Math.min(config.get(Setting.SHARED_RECEIVES_INITIAL), most);
        step = Math.max(1, initial / 4);
        queue = devices.domains().get(hca).createSharedReceiveQueue(most, 1);
        receives = new Receives(queue, hca, Receives.SHARED, most, buffers, counters);
    }

    public SharedReceiveQueue queue() {
        return queue;
    }

    public Receives receives() {
        return receives;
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

    public void limitReached() {
        receives.grow(mayHaveLostOne ? step : Math.min(step, most - receives.posted()));
        mayHaveLostOne = false;
        queue.armLimit(step);
    }

    /**
     * Notes that a queue pair was destroyed before it had flushed. A receive that it was filling may never complete, so
     * the count of posted receives can no longer be trusted to cap the next growth.
     */
    public void suspectLoss() {
        mayHaveLostOne = true;
    }

    public void close() {
        Closer.runAll(List.of(queue::close, receives::close));
    }
}
