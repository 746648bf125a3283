package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Landing;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.VerbsException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An endpoint's channels: those that live, those with events to deliver, and those that wait to be accepted. */
final class ChannelTable {
    static final Landing NO_LANDING = (_, _, _) -> null;
    /** How many events a channel delivers before the next has its turn. */
    private static final int EVENTS_PER_TURN = 16;

    final Endpoint endpoint;
    final Set<RdmaChannel> unaccepted = new LinkedHashSet<>();
    Landing landing = NO_LANDING;

    /** How many more events the present poll may deliver. */
    int allowance;

    private final ProgressEngine engine;
    private final SessionFactory sessions;
    private final Devices devices;
    private final CounterArray counters;
    private final int maxChannels;
    private final Set<RdmaChannel> live = new LinkedHashSet<>();

    /** Closed channels whose end the user has not seen, and which may hold messages. */
    private final Set<RdmaChannel> ended = new LinkedHashSet<>();

    /** The channels with events. */
    private final ArrayDeque<RdmaChannel> ready = new ArrayDeque<>();

    private int forgotten;

    ChannelTable(Endpoint endpoint, ProgressEngine engine, SessionFactory sessions, Devices devices) {
        this.endpoint = endpoint;
        this.engine = engine;
        this.sessions = sessions;
        this.devices = devices;
        this.counters = engine.counters;
        this.maxChannels = devices.config.get(Setting.MAX_CHANNELS);
    }

    List<RdmaChannel> live() {
        return List.copyOf(live);
    }

    /** Returns the channels that are closed but have not yet reported it, and then those that live. */
    List<RdmaChannel> unfinished() {
        return Stream.concat(ended.stream(), live.stream()).toList();
    }

    /** Starts to connect, or throws and leaves nothing behind. */
    RdmaChannel dial(InetSocketAddress remote, long greeting, Duration timeout) {
        checkRoom();
        RdmaChannel channel = new RdmaChannel(this, engine, sessions, devices, remote, greeting, false);
        channel.lifecycle.dial(greeting, timeout);
        return enrol(channel);
    }

    /** Starts to accept, or throws and leaves nothing behind. */
    RdmaChannel answer(ConnectionRequest request) {
        Hello peer = Hello.fromBytes(request.privateData());
        checkRoom();
        RdmaChannel channel =
                new RdmaChannel(this, engine, sessions, devices, request.remoteAddress(), peer.greeting(), true);
        channel.lifecycle.answer(request, peer);
        return enrol(channel);
    }

    /** Creates a channel to a peer that has a name and no address, or throws and leaves nothing behind. */
    Pairing pair(String peerName, Duration timeout) {
        checkRoom();
        RdmaChannel channel = new RdmaChannel(
                this, engine, sessions, devices, InetSocketAddress.createUnresolved(peerName, 0), 0, false);
        Pairing pairing = channel.lifecycle.pair(timeout);
        enrol(channel);
        return pairing;
    }

    /** Takes an accepted channel that no event has introduced, if there is one. */
    @Nullable
    Channel takeAccepted() {
        if (unaccepted.isEmpty()) {
            return null;
        }
        RdmaChannel first = unaccepted.iterator().next();
        unaccepted.remove(first);
        first.announced = true;
        return first;
    }

    /** Returns whether an event may go to the handler now, ahead of no other. */
    boolean mayDeliverAtOnce() {
        return allowance > 0 && ready.isEmpty();
    }

    /** Delivers as many of the queued events as the poll may. */
    void deliver(EventHandler handler) {
        while (allowance > 0 && !ready.isEmpty()) {
            RdmaChannel channel = ready.remove();
            channel.queued = false;
            allowance -= channel.deliver(Math.min(allowance, EVENTS_PER_TURN), handler);
        }
    }

    /** Aborts every channel, and drops all that was not delivered. */
    void abortAll() {
        live().forEach(RdmaChannel::abort);
        ready.clear();
        List.copyOf(ended).forEach(RdmaChannel::silence);
    }

    void offerReady(RdmaChannel channel) {
        if (!channel.queued) {
            channel.queued = true;
            ready.add(channel);
        }
    }

    void closed(RdmaChannel channel) {
        live.remove(channel);
        ended.add(channel);
        counters.add(Counter.CHANNELS, -1);
    }

    void forget(RdmaChannel channel) {
        ended.remove(channel);
        unaccepted.remove(channel);
        // A silenced channel delivers nothing, so the queue is searched only once it may be half full of them.
        if (channel.queued && ++forgotten > ready.size() / 2) {
            ready.removeIf(each -> each.silenced);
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
