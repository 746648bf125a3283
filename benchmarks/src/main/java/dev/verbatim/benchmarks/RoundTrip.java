package dev.verbatim.benchmarks;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** A round trip on the fast path, under each of the conditions that the report compares. */
public class RoundTrip {
    private static final int IDLE_HOSTS = 998;
    private static final int IDLE_QUEUE_PAIRS = 10_000;

    /** On the ring. */
    @State(Scope.Thread)
    public static class Ring {
        final SteppedEcho echo = new SteppedEcho(SteppedEcho.calm(), true);
    }

    /** On send and receive. */
    @State(Scope.Thread)
    public static class SendReceive {
        final SteppedEcho echo = new SteppedEcho(SteppedEcho.calm(), false);
    }

    /** On the ring, as the fuzzer runs it. */
    @State(Scope.Thread)
    public static class Fuzzed {
        final SteppedEcho echo = new SteppedEcho(Simulation.builder().faults(Faults.hostile()), true);
    }

    /** On the ring, among idle hosts and connected queue pairs. */
    @State(Scope.Thread)
    public static class Crowded {
        final SteppedEcho echo = new SteppedEcho(SteppedEcho.calm(), true);

        public Crowded() {
            Simulation simulation = echo.simulation();
            List<Writer> hosts = Stream.concat(
                            Stream.of(simulation.host("client"), simulation.host("server")),
                            IntStream.range(0, IDLE_HOSTS).mapToObj(index -> simulation.addHost("idle" + index)))
                    .map(host -> new Writer(host, 1))
                    .toList();
            for (int pair = 0; pair < IDLE_QUEUE_PAIRS / 2; pair++) {
                QueuePair one = another(hosts.get(pair % hosts.size()));
                QueuePair other = another(hosts.get((pair + 1) % hosts.size()));
                one.connect(other.address());
                other.connect(one.address());
            }
        }

        private static QueuePair another(Writer host) {
            return host.queuePair.domain().createQueuePair(QueuePairSpec.reliable(host.completions));
        }
    }

    @Benchmark
    public void ring(Ring state) {
        state.echo.run();
    }

    @Benchmark
    public void sendReceive(SendReceive state) {
        state.echo.run();
    }

    @Benchmark
    public void fuzzed(Fuzzed state) {
        state.echo.run();
    }

    @Benchmark
    public void crowded(Crowded state) {
        state.echo.run();
    }
}
