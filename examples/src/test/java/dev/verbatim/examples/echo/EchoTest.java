package dev.verbatim.examples.echo;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;
import java.time.Duration;

final class EchoTest {
    @SimulationTest(seeds = 50)
    void eachClientGetsItsOwnBytesBack(Simulation sim) {
        sim.spawnDaemon("server", host -> {
            try (Endpoint endpoint = Endpoint.open(host, EndpointConfig.defaults())) {
                endpoint.listen(host.resolve("*:7471"));
                Echo.serve(endpoint);
            }
        });
        for (int size : new int[] {5, 10_000, 100_000}) {
            sim.spawn("client" + size, host -> {
                byte[] request = new byte[size];
                host.random().nextBytes(request);
                host.sleep(Duration.ofSeconds(1)); // In virtual time, so that the server listens.
                assertArrayEquals(request, Echo.ask(host, host.resolve("server:7471"), request));
                return null;
            });
        }
        sim.run();
    }
}
