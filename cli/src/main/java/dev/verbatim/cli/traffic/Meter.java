package dev.verbatim.cli.traffic;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.Setting;
import java.util.List;
import java.util.stream.IntStream;

/** Measures a rank's part from the moment of its creation, so that setting up does not count. */
final class Meter {
    private final Endpoint endpoint;
    private final long[] before;
    private final long startNanos;

    Meter(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.before = Share.PATHS.stream().mapToLong(endpoint.counters()::get).toArray();
        this.startNanos = endpoint.host().nanoTime();
    }

    Share finish(Payloads payloads) {
        long elapsedNanos = endpoint.host().nanoTime() - startNanos;
        // A message has no path until it has left.
        for (Channel channel : endpoint.channels()) {
            channel.flush(endpoint.config().get(Setting.TIMEOUT));
        }
        List<Long> sent = IntStream.range(0, before.length)
                .mapToObj(path -> endpoint.counters().get(Share.PATHS.get(path)) - before[path])
                .toList();
        return new Share(payloads.verified(), payloads.hash(), elapsedNanos, sent);
    }
}
