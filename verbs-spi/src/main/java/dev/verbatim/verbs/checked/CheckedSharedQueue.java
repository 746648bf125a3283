package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ReceiveBatch;
import dev.verbatim.verbs.SharedReceiveQueue;
import dev.verbatim.verbs.provider.SharedQueueDriver;

/** A shared receive queue. */
final class CheckedSharedQueue implements SharedReceiveQueue {
    final CheckedDomain domain;
    final Lifetime lifetime = new Lifetime("shared receive queue");
    final SharedQueueDriver driver;

    private final QueueGuard guard;
    private final ReceivePoster receives;
    private final int depth;

    CheckedSharedQueue(CheckedDomain domain, int depth, int scatterEntries) {
        DeviceLimits limits = domain.device.limits();
        Checks.withinLimit("a shared queue's depth", depth, 1, limits.sharedQueueDepth(), domain.device);
        Checks.withinLimit("scatter entries", scatterEntries, 1, limits.sharedScatterEntries(), domain.device);
        this.domain = domain;
        this.guard = new QueueGuard(lifetime, false, domain.device.host.runtime);
        this.driver = lifetime.create(() -> domain.driver.createSharedQueue(depth, scatterEntries), domain.lifetime);
        this.depth = driver.depth();
        this.receives = new ReceivePoster(domain, guard, driver, scatterEntries);
    }

    @Override
    public int depth() {
        return depth;
    }

    @Override
    public boolean postReceive(long id, MemoryRegion region, long offset, long length) {
        return receives.postReceive(id, region, offset, length);
    }

    @Override
    public boolean postReceive(long id) {
        return receives.postReceive(id);
    }

    @Override
    public int post(ReceiveBatch batch) {
        return receives.post(batch);
    }

    @Override
    public void armLimit(int limit) {
        Checks.withinLimit("the limit", limit, 0, depth, this);
        guard.run(() -> driver.armLimit(limit));
    }

    @Override
    public int limit() {
        return guard.call(driver::limit);
    }

    @Override
    public void close() {
        guard.close(() -> {
            driver.close();
            domain.device.forget(driver);
        });
    }

    @Override
    public String toString() {
        return lifetime.toString();
    }
}
