package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.rendezvous.BufferSegments;
import dev.verbatim.fastpath.transport.Adapter;
import dev.verbatim.fastpath.transport.Buffers;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.wire.Bodies;
import dev.verbatim.fastpath.wire.ReusedControls;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.inspect.CallGuard;
import dev.verbatim.verbs.inspect.Inspector;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;

/**
 * What all channels of one endpoint draw on.
 *
 * @param adapters one for each HCA
 * @param counters the endpoint's counters
 * @param guard is entered by each call that belongs to the owner
 */
public record Resources(
        Devices devices,
        Buffers buffers,
        Scratch scratch,
        LandingArea landingArea,
        RingMemory ringMemory,
        PolledRings rings,
        PacketWriter writer,
        Bodies bodies,
        ReusedControls reusedControls,
        BufferSegments bufferSegments,
        List<Adapter> adapters,
        CounterArray counters,
        Inspector inspector,
        CallGuard guard,
        Watches watches,
        Quarantine quarantine) {

    /** Opens everything, and tells the closer of each part as it goes. */
    public static Resources open(Devices devices, Executor ownerThread, Closer closer) {
        CallGuard guard = new CallGuard(Inspector.of(devices.host()), "the endpoint");
        return open(devices, ownerThread, closer, new CounterArray(null), guard, new Watches(devices.host()));
    }

    /** Opens everything again, once it has been closed, on the devices that the group has now. */
    public Resources reopen(Executor ownerThread, Closer closer) {
        return open(devices, ownerThread, closer, counters, guard, watches);
    }

    private static Resources open(
            Devices devices,
            Executor ownerThread,
            Closer closer,
            CounterArray counters,
            CallGuard guard,
            Watches watches) {
        Buffers buffers = closer.add(new Buffers(devices), Buffers::close);
        Scratch scratch = closer.add(new Scratch(devices.host()), Scratch::close);
        EndpointConfig config = devices.config();
        Inspector inspector = Inspector.of(devices.host());
        Resources resources = new Resources(
                devices,
                buffers,
                scratch,
                closer.add(new LandingArea(devices, counters), LandingArea::close),
                closer.add(new RingMemory(devices), RingMemory::close),
                new PolledRings(config.get(Setting.RING_LIMIT)),
                closer.add(
                        new PacketWriter(buffers, scratch.take(config.get(Setting.INLINE_BYTES))), PacketWriter::drop),
                new Bodies(),
                new ReusedControls(),
                new BufferSegments(),
                IntStream.range(0, devices.all().size())
                        .mapToObj(hca ->
                                closer.add(new Adapter(devices, hca, buffers, counters, ownerThread), Adapter::close))
                        .toList(),
                counters,
                inspector,
                guard,
                watches,
                closer.add(new Quarantine(inspector, scratch), Quarantine::close));
        resources.adapters().forEach(Adapter::start);
        return resources;
    }

    public Host host() {
        return devices.host();
    }

    public EndpointConfig config() {
        return devices.config();
    }
}
