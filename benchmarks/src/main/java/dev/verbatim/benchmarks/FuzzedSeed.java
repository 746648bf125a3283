package dev.verbatim.benchmarks;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Simulation;
import dev.verbatim.verbs.Host;
import java.time.Duration;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** One seed of an echo test as a user would write it: two spawned bodies, and every setting at its default. */
@State(Scope.Thread)
public class FuzzedSeed {
    private static final int ROUND_TRIPS = 20;
    // Seeds differ in cost, so every sample runs the same ones.
    private static final int SEEDS = 24;
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final Fuzzer fuzzer = Fuzzer.of("echo", FuzzedSeed::experiment);

    @Benchmark
    @OperationsPerInvocation(SEEDS)
    public void echo() {
        for (long seed = 0; seed < SEEDS; seed++) {
            Throwable failure = fuzzer.run(fuzzer.scenario(seed)).failure().orElse(null);
            if (failure != null) {
                throw new IllegalStateException("seed " + seed + " failed", failure);
            }
        }
    }

    private static void experiment(Simulation simulation) {
        simulation.spawn("server", FuzzedSeed::serve);
        simulation.spawn("client", FuzzedSeed::ask);
        simulation.run();
    }

    static int serve(Host host) {
        try (Endpoint endpoint = Endpoint.open(host, EndpointConfig.defaults())) {
            endpoint.listen(host.resolve("*:1"));
            Channel channel = endpoint.accept(TIMEOUT);
            for (int trip = 0; trip < ROUND_TRIPS; trip++) {
                try (RetainedMessage request = channel.receive(TIMEOUT)) {
                    channel.send(request.tag(), request.toByteArray());
                }
            }
            channel.shutdown(TIMEOUT);
        }
        return ROUND_TRIPS;
    }

    private static int ask(Host host) {
        try (Endpoint endpoint = Endpoint.open(host, EndpointConfig.defaults())) {
            // The server listens before virtual time moves.
            host.sleep(Duration.ofMillis(100));
            Channel channel = endpoint.connect(host.resolve("server:1"), TIMEOUT);
            byte[] request = new byte[SteppedEcho.BYTES];
            for (int trip = 0; trip < ROUND_TRIPS; trip++) {
                Arrays.fill(request, (byte) trip);
                channel.send(trip, request);
                try (RetainedMessage reply = channel.receive(TIMEOUT)) {
                    if (!Arrays.equals(reply.toByteArray(), request)) {
                        throw new IllegalStateException("reply " + trip + " differs from its request");
                    }
                }
            }
            channel.shutdown(TIMEOUT);
        }
        return ROUND_TRIPS;
    }
}
