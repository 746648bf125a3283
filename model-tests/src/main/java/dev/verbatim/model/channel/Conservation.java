package dev.verbatim.model.channel;

import static dev.verbatim.fastpath.Counter.BACKLOG;
import static dev.verbatim.fastpath.Counter.BUFFERS;
import static dev.verbatim.fastpath.Counter.BUFFERS_IN_USE;
import static dev.verbatim.fastpath.Counter.BUFFERS_POSTED;
import static dev.verbatim.fastpath.Counter.CHANNELS;
import static dev.verbatim.fastpath.Counter.MESSAGES_RECEIVED;
import static dev.verbatim.fastpath.Counter.MESSAGES_SENT;
import static dev.verbatim.fastpath.Counter.PINNED_BYTES;
import static dev.verbatim.fastpath.Counter.RINGS;
import static dev.verbatim.fastpath.Counter.RING_CREDITS;
import static dev.verbatim.fastpath.Counter.RING_HELD;
import static dev.verbatim.fastpath.Counter.RING_OWED;
import static dev.verbatim.fastpath.Counter.RING_SLOTS;
import static dev.verbatim.fastpath.Counter.WINDOW;
import static dev.verbatim.fastpath.Counter.WINDOW_CREDITS;
import static dev.verbatim.fastpath.Counter.WINDOW_HELD;
import static dev.verbatim.fastpath.Counter.WINDOW_OWED;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Counters;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Expectations;
import java.util.Arrays;
import java.util.stream.LongStream;

/** The sums that the counters must keep. A lost credit shows nowhere else, as a channel just takes a slower path. */
public final class Conservation {
    private Conservation() {}

    /** Returns how many credits of one direction are on the wire, as packets or as credits coming back. */
    static long inFlight(ChannelUser sender, ChannelUser receiver) {
        return inFlight(sender, receiver, RING_SLOTS, RING_CREDITS, RING_HELD, RING_OWED)
                + inFlight(sender, receiver, WINDOW, WINDOW_CREDITS, WINDOW_HELD, WINDOW_OWED);
    }

    private static long inFlight(
            ChannelUser sender, ChannelUser receiver, Counter capacity, Counter free, Counter held, Counter owed) {
        long[] parts = {sender.count(free), receiver.count(held), receiver.count(owed)};
        long rest = sender.count(capacity) - LongStream.of(parts).sum();
        if (rest < 0 || LongStream.of(parts).anyMatch(part -> part < 0)) {
            throw new AssertionError(sender.model.end + "'s free, held and owed credits are " + Arrays.toString(parts)
                    + ", but the model allows a sum of at most " + capacity + " = " + sender.count(capacity));
        }
        return rest;
    }

    static boolean holdsNothing(ChannelUser user) {
        return user.count(RING_HELD) + user.count(WINDOW_HELD) + user.count(BACKLOG) == 0;
    }

    /** Checks what holds at every step of a healthy channel. */
    static void expectCounted(ChannelUser user) {
        Expectations.expect(user.model.end + "'s MESSAGES_SENT", user.count(MESSAGES_SENT), user.model.sent);
        Expectations.expect(
                user.model.end + "'s MESSAGES_RECEIVED", user.count(MESSAGES_RECEIVED), user.model.received);
    }

    /** Checks what holds at every step of an endpoint. */
    public static void expectWithinLimits(Endpoint endpoint) {
        Counters counters = endpoint.counters();
        EndpointConfig config = endpoint.config();
        expectAtMost(counters, BUFFERS_POSTED, counters.get(BUFFERS_IN_USE));
        expectAtMost(counters, BUFFERS_IN_USE, counters.get(BUFFERS));
        expectAtMost(counters, RINGS, config.get(Setting.RING_LIMIT));
        if (config.get(Setting.POOL_MAX) > 0) {
            expectAtMost(counters, BUFFERS, config.get(Setting.POOL_MAX));
        }
        if (config.get(Setting.PIN_LIMIT) > 0) {
            expectAtMost(counters, PINNED_BYTES, config.get(Setting.PIN_LIMIT));
        }
    }

    /** Returns whether the only buffers out of the pool are those that wait in receive queues. */
    public static boolean hasAllBuffers(Endpoint endpoint) {
        return endpoint.counters().get(BUFFERS_IN_USE) == endpoint.counters().get(BUFFERS_POSTED);
    }

    /** Checks an endpoint whose channels have all ended, and whose messages have all been released. */
    public static void expectAllReturned(Endpoint endpoint) {
        Counters counters = endpoint.counters();
        expectAtMost(counters, RINGS, 0);
        expectAtMost(counters, CHANNELS, 0);
    }

    private static void expectAtMost(Counters counters, Counter counter, long most) {
        long value = counters.get(counter);
        if (value < 0 || value > most) {
            throw new AssertionError(counter + ": saw " + value + ", the model allows 0 to " + most);
        }
    }
}
