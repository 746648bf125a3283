package hello;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Task;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

class PlainJavaTest {
    @SimulationTest(seeds = 20, requireDeterminism = true)
    void theJdkWaitsInVirtualTime(Simulation sim) {
        Task<String> reply = sim.spawn(
                "a",
                _ -> new CompletableFuture<String>()
                        .completeOnTimeout("late", 5, MINUTES)
                        .get());
        sim.run();
        assertEquals("late", reply.get());
        assertEquals(5, Duration.ofNanos(sim.nanoTime()).toMinutes());
    }
}
