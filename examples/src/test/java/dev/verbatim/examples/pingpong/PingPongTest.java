package dev.verbatim.examples.pingpong;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.Task;

final class PingPongTest {
    @SimulationTest(seeds = 100)
    void noNumberIsLostOrRepeated(Simulation sim) {
        Host server = sim.addHost("server");
        try (Listener listener = server.listen(server.resolve("server:7471"))) {
            sim.spawn("server", host -> {
                PingPong.serve(host, listener);
                return null;
            });
            Task<Long> count = sim.spawn("client", host -> PingPong.count(host, listener.address()));
            sim.run();
            assertEquals(100, count.get());
        }
    }
}
