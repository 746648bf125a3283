package dev.verbatim.benchmarks;

import static dev.verbatim.fastpath.Counter.COALESCED_MESSAGES;
import static dev.verbatim.fastpath.Counter.COPY_MESSAGES;
import static dev.verbatim.fastpath.Counter.GET_MESSAGES;
import static dev.verbatim.fastpath.Counter.MESSAGES_SENT;
import static dev.verbatim.fastpath.Counter.PUT_MESSAGES;
import static dev.verbatim.fastpath.Counter.RING_MESSAGES;
import static dev.verbatim.fastpath.Counter.RING_MODE;
import static dev.verbatim.fastpath.Counter.SEND_MESSAGES;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RingArrival;
import dev.verbatim.fastpath.Setting;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One message through verbs-native, from send to release. At the end, the counters must show the path that is named. */
public class NativeMessage {
    static final int SMALL_BYTES = 32;

    private static final EndpointConfig DEFAULTS = EndpointConfig.defaults();
    private static final int MANY_CHANNELS = 64;
    private static final int BURST_MESSAGES = 256;
    private static final long BY_FLAGS = 1;
    private static final long BY_IMMEDIATE = 2;
    // A channel's first messages come before its ring.
    private static final double NEARLY_ALL = 0.99;

    /** On the ring, whose flags are polled. */
    @State(Scope.Thread)
    public static class Ring {
        final LoopbackPair pair = new LoopbackPair(DEFAULTS, 1, SMALL_BYTES);

        @TearDown
        public void checkPath() {
            requireRing(pair, BY_FLAGS);
        }
    }

    /** On the ring, with arrival by immediate data. */
    @State(Scope.Thread)
    public static class Immediate {
        final LoopbackPair pair =
                new LoopbackPair(DEFAULTS.with(Setting.RING_ARRIVAL, RingArrival.IMMEDIATE), 1, SMALL_BYTES);

        @TearDown
        public void checkPath() {
            requireRing(pair, BY_IMMEDIATE);
        }
    }

    /** On the rings of many channels, in turn. */
    @State(Scope.Thread)
    public static class Many {
        final LoopbackPair pair = new LoopbackPair(DEFAULTS, MANY_CHANNELS, SMALL_BYTES);

        @TearDown
        public void checkPath() {
            requireRing(pair, BY_FLAGS);
        }
    }

    /** Just short enough for one packet. */
    @State(Scope.Thread)
    public static class Eager {
        final LoopbackPair pair = new LoopbackPair(DEFAULTS, 1, 12_000);

        @TearDown
        public void checkPath() {
            requireShare(pair, NEARLY_ALL, 1, RING_MESSAGES, SEND_MESSAGES);
        }
    }

    /** Just too long for one packet. */
    @State(Scope.Thread)
    public static class Rendezvous {
        final LoopbackPair pair = new LoopbackPair(DEFAULTS, 1, 13_000);

        @TearDown
        public void checkPath() {
            requireShare(pair, NEARLY_ALL, 1, GET_MESSAGES, PUT_MESSAGES, COPY_MESSAGES);
        }
    }

    /** In bursts whose messages may share packets. */
    @State(Scope.Thread)
    public static class Coalesced {
        final LoopbackPair pair = new LoopbackPair(DEFAULTS, 1, SMALL_BYTES);

        @TearDown
        public void checkPath() {
            requireShare(pair, 0.5, 1, COALESCED_MESSAGES);
        }
    }

    /** In bursts with a packet for each message. */
    @State(Scope.Thread)
    public static class Separate {
        final LoopbackPair pair = new LoopbackPair(DEFAULTS.with(Setting.COALESCING, false), 1, SMALL_BYTES);

        @TearDown
        public void checkPath() {
            requireShare(pair, 0, 0, COALESCED_MESSAGES);
        }
    }

    /** Beside a channel that has fallen silent. */
    @State(Scope.Thread)
    public static class Silent {
        final LoopbackPair pair = new LoopbackPair(DEFAULTS, 1, SMALL_BYTES);

        @TearDown
        public void checkPath() {
            requireRingMode(pair, BY_FLAGS);
        }
    }

    @Benchmark
    @OperationsPerInvocation(2)
    public void ring(Ring state) {
        state.pair.roundTrip();
    }

    @Benchmark
    @OperationsPerInvocation(2)
    public void immediate(Immediate state) {
        state.pair.roundTrip();
    }

    @Benchmark
    @OperationsPerInvocation(2)
    public void manyChannels(Many state) {
        state.pair.roundTrip();
    }

    @Benchmark
    @OperationsPerInvocation(2)
    public void eager(Eager state) {
        state.pair.roundTrip();
    }

    @Benchmark
    @OperationsPerInvocation(2)
    public void rendezvous(Rendezvous state) {
        state.pair.roundTrip();
    }

    @Benchmark
    @OperationsPerInvocation(BURST_MESSAGES)
    public void coalescedBurst(Coalesced state) {
        state.pair.burst(BURST_MESSAGES);
    }

    @Benchmark
    @OperationsPerInvocation(BURST_MESSAGES)
    public void separateBurst(Separate state) {
        state.pair.burst(BURST_MESSAGES);
    }

    @Benchmark
    public int emptyPoll(Silent state) {
        return state.pair.pollServer();
    }

    private static void requireRing(LoopbackPair pair, long mode) {
        requireShare(pair, NEARLY_ALL, 1, RING_MESSAGES);
        requireRingMode(pair, mode);
    }

    private static void requireRingMode(LoopbackPair pair, long mode) {
        if (pair.channels().anyMatch(channel -> channel.counters().get(RING_MODE) != mode)) {
            throw new IllegalStateException("some channel's " + RING_MODE + " is not " + mode);
        }
    }

    private static void requireShare(LoopbackPair pair, double least, double most, Counter... paths) {
        double share = (double) Stream.of(paths).mapToLong(pair::total).sum() / pair.total(MESSAGES_SENT);
        if (share < least || share > most) {
            throw new IllegalStateException(
                    "the share of " + List.of(paths) + " must be from " + least + " to " + most + ", but is " + share);
        }
    }
}
