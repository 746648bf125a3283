package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Landing;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.VerbsException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An endpoint's channels: those that live, those with events to deliver, and those that wait to be accepted. */
public final class ChannelTable {
    /** How many events a channel delivers before the next has its turn. */
    private static final int EVENTS_PER_TURN = 16;

    private final Endpoint endpoint;
    private final ProgressEngine engine;
    private final CounterArray counters;
    private final int maxChannels;
    private final Set<RdmaChannel> live = new LinkedHashSet<>();

    /** Closed channels whose end the user has not seen, and which may hold messages. */
    private final Set<ChannelEvents> ended = new LinkedHashSet<>();

    private final Set<ChannelEvents> unaccepted = new LinkedHashSet<>();
    private final Deque<ChannelEvents> ready = new ArrayDeque<>();
    private Landing landing = (_, _, _) -> null;
    private int forgotten;

    public ChannelTable(Endpoint endpoint, ProgressEngine engine) {
        this.endpoint = endpoint;
        this.engine = engine;
        this.counters = engine.resources().counters();
        this.maxChannels = engine.resources().config().get(Setting.MAX_CHANNELS);
    }

    public List<RdmaChannel> live() {
        return List.copyOf(live);
    }

    /** Returns the channels that are closed but have not yet reported it, and then those that live. */
    public List<RdmaChannel> unfinished() {
        return Stream.concat(ended.stream().map(ChannelEvents::channel), live.stream())
                .toList();
    }

    public void landing(Landing chooser) {
        landing = chooser;
    }

    /** Starts to connect, or throws and leaves nothing behind. */
    public RdmaChannel dial(InetSocketAddress remote, long greeting, Duration timeout) {
        checkRoom();
        RdmaChannel channel = new RdmaChannel(endpoint, engine, this, remote, greeting, false);
        channel.lifecycle.dial(greeting, timeout);
        return enrol(channel);
    }

    /** Starts to accept, or throws and leaves nothing behind. */
    public void answer(ConnectionRequest request) {
        Hello peer = Hello.fromBytes(request.privateData());
        checkRoom();
        RdmaChannel channel = new RdmaChannel(endpoint, engine, this, request.remoteAddress(), peer.greeting(), true);
        channel.lifecycle.answer(request, peer);
        enrol(channel);
    }

    /** Creates a channel to a peer that has a name and no address, or throws and leaves nothing behind. */
    public Pairing pair(String peerName, Duration timeout) {
        checkRoom();
        RdmaChannel channel =
                new RdmaChannel(endpoint, engine, this, InetSocketAddress.createUnresolved(peerName, 0), 0, false);
        Pairing pairing = channel.lifecycle.pair(timeout);
        enrol(channel);
        return pairing;
    }

    /** Takes an accepted channel that no event has introduced, if there is one. */
    public @Nullable Channel takeAccepted() {
        if (unaccepted.isEmpty()) {
            return null;
        }
        ChannelEvents first = unaccepted.iterator().next();
        unaccepted.remove(first);
        first.markAnnounced();
        return first.channel();
    }

    /** Delivers up to {@code limit} events, and returns how many. */
    public int deliver(int limit, EventHandler handler) {
        int delivered = 0;
        while (delivered < limit && !ready.isEmpty()) {
            ChannelEvents events = ready.remove();
            events.queued = false;
            try {
                int end = (int) Math.min(limit, (long) delivered + EVENTS_PER_TURN);
                while (delivered < end && events.deliverOne(handler)) {
                    delivered++;
                }
            } finally {
                events.signal();
            }
        }
        return delivered;
    }

    /** Aborts every channel, and drops all that was not delivered. */
    public void abortAll() {
        live().forEach(RdmaChannel::abort);
        ready.forEach(events -> events.queued = false);
        ready.clear();
        List.copyOf(ended).forEach(ChannelEvents::silence);
    }

    Landing landing() {
        return landing;
    }

    void offerReady(ChannelEvents events) {
        events.queued = true;
        ready.add(events);
    }

    void offerAccepted(ChannelEvents events) {
        unaccepted.add(events);
    }

    void withdrawAccepted(ChannelEvents events) {
        unaccepted.remove(events);
    }

    void closed(ChannelEvents events) {
        live.remove(events.channel());
        ended.add(events);
        counters.add(Counter.CHANNELS, -1);
    }

    void forget(ChannelEvents events) {
        ended.remove(events);
        unaccepted.remove(events);
        // A silenced channel delivers nothing, so the queue is searched only once it may be half full of them.
        if (events.queued && ++forgotten > ready.size() / 2) {
            ready.removeIf(ChannelEvents::isSilenced);
            forgotten = 0;
        }
    }

    private RdmaChannel enrol(RdmaChannel channel) {
        live.add(channel);
        counters.count(Counter.CHANNELS);
        return channel;
    }

    private void checkRoom() {
        if (live.size() >= maxChannels || unaccepted.size() >= maxChannels) {
            throw new VerbsException(
                    VerbsException.Reason.OUT_OF_RESOURCES,
                    "the endpoint has its " + maxChannels + " channels; close some, or raise " + Setting.MAX_CHANNELS);
        }
    }
}
