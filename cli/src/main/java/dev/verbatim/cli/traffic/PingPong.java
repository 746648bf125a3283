package dev.verbatim.cli.traffic;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.verbs.Host;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.HdrHistogram.Histogram;

/** One message at a time, there and back. Each side fills and checks payloads outside the timed round trip. */
final class PingPong {
    private static final int SIGNIFICANT_DIGITS = 3;

    private final Channel channel;
    private final Duration timeout;
    private final int count;
    private final Payloads payloads;
    private final MemorySegment source;

    PingPong(Pair pair, Plan plan, Payloads payloads) {
        this.channel = pair.channel();
        this.timeout = pair.timeout();
        this.count = plan.count();
        this.payloads = payloads;
        this.source = pair.arena().allocate(plan.size(), Long.BYTES);
    }

    Histogram ping() {
        Host host = channel.endpoint().host();
        Histogram roundTripNanos = new Histogram(SIGNIFICANT_DIGITS);
        for (int number = 0; number < count; number++) {
            payloads.fill(source, 1, number);
            long start = host.nanoTime();
            channel.send(number, source);
            try (RetainedMessage pong = channel.receive(timeout)) {
                roundTripNanos.recordValue(host.nanoTime() - start);
                payloads.verify(pong, 1, number);
            }
        }
        return roundTripNanos;
    }

    void pong() {
        for (int number = 0; number < count; number++) {
            payloads.fill(source, 0, number);
            try (RetainedMessage ping = channel.receive(timeout)) {
                channel.send(number, source);
                payloads.verify(ping, 0, number);
            }
        }
    }
}
