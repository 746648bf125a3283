package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.Inbox;
import dev.verbatim.fastpath.eager.LandingArea;
import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.eager.MessagePool;
import dev.verbatim.fastpath.eager.Outbox;
import dev.verbatim.fastpath.eager.Quarantine;
import dev.verbatim.fastpath.eager.RingMemory;
import dev.verbatim.fastpath.eager.Scratch;
import dev.verbatim.fastpath.eager.Watches;
import dev.verbatim.fastpath.rendezvous.AccessQueue;
import dev.verbatim.fastpath.rendezvous.BufferSegments;
import dev.verbatim.fastpath.rendezvous.IncomingTransfers;
import dev.verbatim.fastpath.rendezvous.Outcomes;
import dev.verbatim.fastpath.rendezvous.OutgoingTransfers;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.verbs.inspect.CallGuard;
import dev.verbatim.verbs.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Holds the memory that an endpoint's channels share, and puts the parts of each session together. */
final class SessionFactory {
    private final Devices devices;
    private final CallGuard guard;
    private final MessagePool messages;
    private final PolledRings rings;
    private final Watches watches;
    private final LandingArea landingArea;
    private final Scratch scratch;
    private final RingMemory ringMemory;
    private final Quarantine quarantine;
    private final MemorySegment staging;
    private final BufferSegments bufferSegments = new BufferSegments();

    SessionFactory(
            Devices devices,
            CallGuard guard,
            MessagePool messages,
            PolledRings rings,
            Watches watches,
            LandingArea landingArea,
            Closer closer) {
        this.devices = devices;
        this.guard = guard;
        this.messages = messages;
        this.rings = rings;
        this.watches = watches;
        this.scratch = closer.add(new Scratch(devices.host), Scratch::close);
        this.landingArea = closer.add(landingArea, LandingArea::close);
        this.ringMemory = closer.add(new RingMemory(devices), RingMemory::close);
        this.quarantine = closer.add(new Quarantine(Inspector.of(devices.host), scratch), Quarantine::close);
        this.staging = scratch.take(devices.config.get(Setting.INLINE_BYTES));
    }

    Session create(RdmaChannel channel, Lifecycle lifecycle, Handshake handshake, Hello peer) {
        EndpointConfig config = devices.config;
        boolean checksHazards = devices.host.checksHazards();
        List<ChannelRail> rails = handshake.rails();
        Link link = new Link(
                config,
                rails,
                peer,
                lifecycle.peerName,
                lifecycle.turn,
                staging,
                lifecycle.counters,
                Inspector.of(devices.host));
        Inbox inbox = new Inbox(channel, link, config, messages, scratch, ringMemory, landingArea, checksHazards);
        Outbox outbox = new Outbox(link, config, scratch, ringMemory);
        Outcomes outcomes = new Outcomes(config.get(Setting.MAX_PENDING), checksHazards);
        return new Session(
                link,
                handshake,
                inbox,
                outbox,
                new IncomingRing(channel, link, rails, inbox, config, rings, ringMemory, checksHazards),
                new Claims(lifecycle, link, outbox, guard, scratch, quarantine, checksHazards),
                outcomes,
                new OutgoingTransfers(link, outbox, outcomes, devices, watches, bufferSegments),
                new IncomingTransfers(link, inbox, rails.getFirst().receives, landingArea, devices, watches),
                new AccessQueue(link, outcomes, devices, watches));
    }
}
