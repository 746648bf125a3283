package dev.verbatim.benchmarks;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.SendResult;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Verbs;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Two endpoints on the C device {@code loop0}, driven by one thread. A message carries its number in its first and last
 * eight bytes, and its receiver checks both.
 */
final class LoopbackPair {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int WARM_UP_TRIPS = 100;
    private static final int MOST_POLLS = 10_000_000;

    private final int bytes;
    private final Side client;
    private final Side server;
    private int turn;

    /** Connects the channels, and uses each until it has its rings. */
    LoopbackPair(EndpointConfig config, int channels, int bytes) {
        Host host = Verbs.open(HostOptions.defaults().provider("native"));
        EndpointConfig onLoopback = config.with(Setting.DEVICES, List.of(DevicePort.parse("loop0")));
        this.bytes = bytes;
        this.client = new Side(Endpoint.open(host, onLoopback), channels);
        this.server = new Side(Endpoint.open(host, onLoopback), channels);
        InetSocketAddress address = server.endpoint.listen(host.resolve("127.0.0.1:7471"));
        for (int index = 0; index < channels; index++) {
            client.endpoint.startConnect(address, index, TIMEOUT);
            for (int polls = 0; client.opened <= index || server.opened <= index; polls++) {
                pollBoth(polls);
            }
        }
        for (int trip = 0; trip < WARM_UP_TRIPS * channels; trip++) {
            roundTrip();
        }
    }

    /** Moves one message each way, on the next channel in turn. */
    void roundTrip() {
        int channel = turn;
        turn = channel + 1 == client.channels.length ? 0 : channel + 1;
        move(client, server, channel);
        move(server, client, channel);
    }

    /** Sends messages one way as fast as the channel takes them, and waits for them all. */
    void burst(int messages) {
        for (int sent = 0; sent < messages; sent++) {
            for (int polls = 0; !client.trySend(0); polls++) {
                pollBoth(polls);
            }
        }
        for (int polls = 0; server.received < client.sent; polls++) {
            pollBoth(polls);
        }
    }

    /** Polls the end that listens, and returns how much it did. */
    int pollServer() {
        return server.poll();
    }

    /** Returns a counter's sum over both ends. */
    long total(Counter counter) {
        return client.endpoint.counters().get(counter)
                + server.endpoint.counters().get(counter);
    }

    /** Returns both ends of every channel. */
    Stream<Channel> channels() {
        return Stream.concat(Stream.of(client.channels), Stream.of(server.channels));
    }

    private void move(Side from, Side to, int channel) {
        if (!from.trySend(channel)) {
            throw new IllegalStateException("a channel is busy although all its messages have arrived");
        }
        to.poll();
        for (int polls = 0; to.received < from.sent || from.sourceInUse; polls++) {
            // The two take turns, so that no more polls are made than the protocol needs.
            giveUpAfter(polls);
            (polls % 2 == 0 ? from : to).poll();
        }
    }

    private void pollBoth(int pollsSoFar) {
        giveUpAfter(pollsSoFar);
        server.poll();
        client.poll();
    }

    static void giveUpAfter(int polls) {
        if (polls == MOST_POLLS) {
            throw new IllegalStateException("a message has not arrived intact after " + polls + " polls");
        }
    }

    private final class Side implements EventHandler {
        final Endpoint endpoint;
        final Channel[] channels;
        final MemorySegment source = Arena.ofAuto().allocate(bytes);
        int opened;
        long sent;
        long received;
        boolean sourceInUse;

        Side(Endpoint endpoint, int channels) {
            this.endpoint = endpoint;
            this.channels = new Channel[channels];
        }

        int poll() {
            return endpoint.poll(this);
        }

        boolean trySend(int channel) {
            source.set(JAVA_LONG_UNALIGNED, 0, sent);
            source.set(JAVA_LONG_UNALIGNED, bytes - Long.BYTES, sent);
            SendResult result = channels[channel].trySend(0, source);
            if (!result.accepted()) {
                return false;
            }
            sourceInUse = result == SendResult.PENDING;
            sent++;
            return true;
        }

        @Override
        public void onMessage(Message message) {
            if (message.getLong(0) != received || message.getLong(bytes - Long.BYTES) != received) {
                throw new IllegalStateException("message " + received + " is missing or damaged");
            }
            received++;
        }

        @Override
        public void onSendComplete(Channel channel, long id) {
            sourceInUse = false;
        }

        @Override
        public void onAccepted(Channel channel) {
            onConnected(channel);
        }

        @Override
        public void onConnected(Channel channel) {
            channels[opened++] = channel;
        }

        @Override
        public void onClosed(Channel channel, @Nullable ChannelException cause) {
            throw new IllegalStateException("a channel has closed", cause);
        }
    }
}
