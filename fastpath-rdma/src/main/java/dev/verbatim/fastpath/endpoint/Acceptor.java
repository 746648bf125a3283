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
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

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
    private final Map<InetSocketAddress, Listener> listeners = new LinkedHashMap<>();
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
        listeners.put(listener.address(), listener);
        return listener.address();
    }

    void stopListening(InetSocketAddress address) {
        Listener listener = listeners.remove(address);
        if (listener == null) {
            throw new IllegalArgumentException(
                    "the endpoint does not listen at " + address + ", but at " + listeners.keySet());
        }
        listener.close();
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
        try {
            var _ = startAccept(request);
        } catch (VerbsException refused) {
            // The peer has been told, and the counters show it.
        }
    }

    /** Accepts a request, or tells the peer why not and throws. */
    RdmaChannel startAccept(ConnectionRequest request) {
        if (stopped) {
            throw refuse(request, "the endpoint is shutting down", null);
        }
        try {
            choice.follow(request.devicePort());
            return channels.answer(request);
        } catch (ProtocolViolation violation) {
            throw refuse(request, "the endpoint got " + violation.getMessage(), null);
        } catch (RuntimeException failure) {
            throw refuse(request, String.valueOf(failure.getMessage()), failure);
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
        List<String> addresses = listeners.keySet().stream()
                .map(bound -> bound.getHostString() + ":" + bound.getPort())
                .toList();
        return "\n  the endpoint "
                + (addresses.isEmpty() ? "does not listen" : "listens at " + String.join(" and ", addresses))
                + "\n  channels still connecting: " + connecting + "; requests rejected: "
                + counters.get(Counter.REQUESTS_REJECTED);
    }

    void stop() {
        stopped = true;
        Closer.runAll(listeners.keySet().stream()
                .<Runnable>map(address -> () -> stopListening(address))
                .toList());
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

    private VerbsException refuse(ConnectionRequest request, String reason, @Nullable Throwable cause) {
        counters.count(Counter.REQUESTS_REJECTED);
        reject(request, reason);
        return new VerbsException(
                VerbsException.Reason.REJECTED,
                "a request from " + request.remoteAddress() + " was refused: " + reason,
                cause);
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
