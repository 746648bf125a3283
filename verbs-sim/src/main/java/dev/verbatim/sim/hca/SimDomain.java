package dev.verbatim.sim.hca;

import dev.verbatim.sim.door.ForeignMemory;
import dev.verbatim.sim.fabric.Route;
import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.memory.ResourceTracker;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.sim.queue.ReceivePool;
import dev.verbatim.sim.queue.Receiver;
import dev.verbatim.sim.queue.SendQueue;
import dev.verbatim.sim.queue.SimCompletionQueue;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.sim.transport.Destination;
import dev.verbatim.sim.transport.DeviceContext;
import dev.verbatim.sim.transport.SimQueuePair;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Ordering;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import dev.verbatim.verbs.provider.DomainDriver;
import dev.verbatim.verbs.provider.Driver;
import dev.verbatim.verbs.provider.QueuePairDriver;
import dev.verbatim.verbs.provider.RegionDriver;
import dev.verbatim.verbs.provider.SharedQueueDriver;
import dev.verbatim.verbs.provider.WindowDriver;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A protection domain. */
public final class SimDomain implements DomainDriver {
    private final Hca hca;
    private final Scheduler scheduler;
    private final ResourceTracker resources;
    private final ResourceTracker.Entry entry;
    private final Protection protection;
    private final DeviceContext context;

    SimDomain(SimDevice device) {
        this.hca = device.hca;
        this.scheduler = device.process.scheduler();
        this.resources = device.process.resources();
        this.protection = new Protection(device.process, hca.keys, hca.profile, hca.writes);
        this.context = new DeviceContext(
                scheduler,
                hca.fabric,
                hca.ports,
                hca.profile,
                protection,
                device.events,
                hca::ensureAlive,
                hca::ensureAnswers);
        this.entry = resources.open("protection domain");
    }

    @Override
    public RegionDriver register(MemorySegment memory, Set<Access> rights) {
        return register(memory, rights, Ordering.STRICT);
    }

    @Override
    public RegionDriver registerRelaxed(MemorySegment memory, Set<Access> rights) {
        return register(memory, rights, Ordering.RELAXED);
    }

    /** Registers a range of another process, which requests name by {@code deviceAddress}. */
    public RegionDriver register(
            ForeignMemory memory, long start, long length, long deviceAddress, Set<Access> rights, Ordering ordering) {
        hca.ensureAlive();
        return protection.register(memory, start, length, deviceAddress, rights, ordering);
    }

    private RegionDriver register(MemorySegment memory, Set<Access> rights, Ordering ordering) {
        if (hca.profile.has(Quirk.REFUSES_FILE_MAPPINGS)) {
            FileMappings.check(memory, rights);
        }
        return scheduler.call(() -> {
            hca.ensureAlive();
            return protection.register(memory, rights, ordering);
        });
    }

    @Override
    public QueuePairDriver createQueuePair(
            Transport transport,
            QueuePairCapacity asked,
            CompletionQueueDriver sendCompletions,
            CompletionQueueDriver receiveCompletions,
            @Nullable SharedQueueDriver sharedQueue) {
        if (transport == Transport.UC && hca.profile.has(Quirk.NO_UNRELIABLE_CONNECTIONS)) {
            throw new VerbsException(VerbsException.Reason.NOT_SUPPORTED, hca.name + " has no UC; use RC or UD");
        }
        QueueSizes.Granted granted = hca.sizes.queuePair(transport, asked);
        QueuePairCapacity capacity = granted.capacity();
        ReceivePool pool = sharedQueue instanceof SimSharedQueue shared
                ? shared.pool
                : new ReceivePool(protection, capacity.receiveDepth(), () -> {});
        return scheduler.call(() -> {
            hca.ensureRoom(
                    "queue pairs", hca.queuePairs.size(), hca.profile.limits().queuePairs());
            ResourceTracker.Entry opened = hca.openQueue(protection.host, "queue pair", granted.bytes());
            SimQueuePair queuePair = hca.numbers.add(
                    hca,
                    number -> new SimQueuePair(
                            context,
                            transport,
                            number,
                            capacity,
                            new SendQueue((SimCompletionQueue) sendCompletions, number, capacity),
                            new Receiver(pool, sharedQueue == null, (SimCompletionQueue) receiveCompletions, number),
                            () -> {
                                hca.queuePairs.remove(hca.queuePair(number));
                                hca.numbers.remove(hca, number);
                                pool.attach(-1);
                                opened.close();
                            }));
            pool.attach(1);
            hca.queuePairs.add(queuePair);
            queuePair.describeIn(opened);
            return queuePair;
        });
    }

    @Override
    public SharedQueueDriver createSharedQueue(int depth, int scatterEntries) {
        int granted = hca.sizes.ringDepth(depth);
        return scheduler.call(() -> {
            hca.ensureAnswers();
            return new SimSharedQueue(
                    context,
                    granted,
                    hca.openQueue(
                            protection.host,
                            "shared receive queue",
                            hca.sizes.sharedQueueBytes(granted, scatterEntries)));
        });
    }

    @Override
    public WindowDriver createWindow() {
        return scheduler.call(() -> {
            hca.ensureAnswers();
            return protection.createWindow();
        });
    }

    @Override
    public Driver createAddressHandle(AddressVector path) {
        return scheduler.call(() -> new Destination(
                new Route(hca.ports.get(path.port() - 1), path), resources.open("address handle")::close));
    }

    @Override
    public void close() {
        entry.close();
    }
}
