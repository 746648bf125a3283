package dev.verbatim.sim.hca;

import dev.verbatim.sim.memory.Borrower;
import dev.verbatim.sim.memory.ResourceTracker;
import dev.verbatim.sim.queue.ReceivePool;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.sim.transport.DeviceContext;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.provider.DeviceEvent;
import dev.verbatim.verbs.provider.SharedQueueDriver;
import dev.verbatim.verbs.provider.WorkRequest;

/** A shared receive queue. */
final class SimSharedQueue implements SharedQueueDriver {
    final ReceivePool pool;

    private final DeviceContext device;
    private final Scheduler scheduler;
    private final ResourceTracker.Entry entry;
    private final int depth;

    SimSharedQueue(DeviceContext device, int depth, ResourceTracker.Entry entry) {
        this.device = device;
        this.scheduler = device.scheduler();
        this.entry = entry;
        this.depth = depth;
        this.pool = new ReceivePool(
                device.protection(),
                depth,
                () -> device.events().offer(new DeviceEvent(AsyncEvent.Kind.SRQ_LIMIT_REACHED, this, 0, "")));
    }

    @Override
    public int depth() {
        return depth;
    }

    @Override
    public int postReceives(WorkRequest[] requests, int first, int count) {
        scheduler.enter();
        try {
            return pool.post(requests, first, count, Borrower.Request.SHARED_QUEUE, true);
        } finally {
            scheduler.exit();
        }
    }

    @Override
    public void armLimit(int limit) {
        scheduler.run(() -> {
            device.ensureAnswers().run();
            pool.armLimit(limit);
        });
    }

    @Override
    public int limit() {
        return scheduler.call(pool::limit);
    }

    @Override
    public void close() {
        scheduler.run(pool::endLoans);
        entry.close();
    }
}
