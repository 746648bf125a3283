package dev.verbatim.examples.grpc;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Task;
import io.grpc.Server;

final class GreeterTest {
    @SimulationTest(seeds = 20)
    void aCallSurvivesLoss(Simulation sim) {
        sim.spawnDaemon("server", host -> {
            try (Greeter greeter = new Greeter(host)) {
                Server server = greeter.serve(7471);
                try {
                    server.awaitTermination(); // Until the run's end interrupts it.
                } finally {
                    server.shutdownNow();
                }
            }
        });
        Task<String> reply = sim.spawn("client", host -> {
            try (Greeter greeter = new Greeter(host)) {
                return greeter.greet("server", 7471, "world");
            }
        });
        sim.run();
        assertEquals("hello, world", reply.get());
    }
}
