package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.transport.Mailbox;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.VerbsException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Answers requests to connect, from the endpoint's own listeners or from the user's. */
final class Acceptor {
    private static final int REQUESTS_PER_PASS = 16;

    /** A peer beyond a low limit of channels should get as far as being told of that. */
    private static final int LEAST_BACKLOG = 1024;

    private final Host host;
    private final Selector selector;
    private final ChannelTable channels;
    private final DeviceChoice choice;
    private final CounterArray counters;
    private final Closer listeners = new Closer();
    private final List<String> addresses = new ArrayList<>(0);
    private final int maxAdopted;
    private final AtomicInteger adopted = new AtomicInteger();
    private boolean stopped;

    Acceptor(Devices devices, Selector selector, ChannelTable channels, DeviceChoice choice, CounterArray counters) {
        this.choice = choice;
        this.host = devices.host;
        this.selector = selector;
        this.channels = channels;
        this.maxAdopted = devices.config.get(Setting.MAX_CHANNELS);
        this.counters = counters;
    }

    InetSocketAddress listen(InetSocketAddress address) {
        if (stopped) {
            throw new IllegalStateException("the endpoint is shutting down");
        }
        Listener listener = host.listen(address, Math.max(LEAST_BACKLOG, maxAdopted));
        try {
            selector.add(listener, () -> answerWaiting(listener));
        } catch (Throwable failure) {
            listener.close();
            throw failure;
        }
        InetSocketAddress bound = listeners.add(listener, Listener::close).address();
        addresses.add(bound.getHostString() + ":" + bound.getPort());
        return bound;
    }

    /** Has the owner answer a request, unless it is too far behind. Any thread may call this. */
    void adopt(ConnectionRequest request, Mailbox mailbox) {
        if (adopted.incrementAndGet() > maxAdopted) {
            adopted.decrementAndGet();
            reject(request, "the endpoint has " + maxAdopted + " requests yet to answer; check that it is polling");
        } else if (!mailbox.post(() -> {
            adopted.decrementAndGet();
            answer(request);
        })) {
            adopted.decrementAndGet();
            reject(request, "the endpoint is closed");
        }
    }

    /** Accepts a request, or tells the peer why not. Neither is the caller's failure. */
    private void answer(ConnectionRequest request) {
        if (stopped) {
            refuse(request, "the endpoint is shutting down");
            return;
        }
        try {
            choice.follow(request.devicePort());
            channels.answer(request);
        } catch (ProtocolViolation violation) {
            refuse(request, "the endpoint got " + violation.getMessage());
        } catch (RuntimeException failure) {
            refuse(request, String.valueOf(failure.getMessage()));
        } catch (Throwable fatal) {
            // Nobody else holds the request, so its peer would wait in vain.
            request.close();
            throw fatal;
        }
    }

    /** Says, in indented lines, why no peer may have come. */
    String describeOutstanding() {
        long connecting = channels.live().stream()
                .filter(channel -> channel.state() == Channel.State.CONNECTING)
                .count();
        return "\n  the endpoint "
                + (addresses.isEmpty() ? "does not listen" : "listens at " + String.join(" and ", addresses))
                + "\n  channels still connecting: " + connecting + "; requests rejected: "
                + counters.get(Counter.REQUESTS_REJECTED);
    }

    void stop() {
        stopped = true;
        addresses.clear();
        listeners.close();
    }

    private void answerWaiting(Listener listener) {
        for (int count = 0; count < REQUESTS_PER_PASS; count++) {
            ConnectionRequest request = listener.poll();
            if (request == null) {
                return;
            }
            answer(request);
        }
    }

    private void refuse(ConnectionRequest request, String reason) {
        counters.count(Counter.REQUESTS_REJECTED);
        reject(request, reason);
    }

    private static void reject(ConnectionRequest request, String reason) {
        try {
            request.reject(
                    Arrays.copyOf(reason.getBytes(StandardCharsets.US_ASCII), ConnectionRequest.MAX_REJECT_BYTES));
        } catch (IllegalStateException | VerbsException answeredOrGone) {
            request.close();
        }
    }
}
