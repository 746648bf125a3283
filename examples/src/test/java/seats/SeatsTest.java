package seats;

import static dev.verbatim.sim.fault.Fault.QUEUE_PAIR_ERROR;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Task;

class SeatsTest {
    @SimulationTest(seeds = 200, with = QUEUE_PAIR_ERROR)
    void theFirstOrderGetsTheFirstSeat(Simulation sim) {
        sim.spawnDaemon("server", _ -> new Server().main("*:7471"));
        Task<Integer> seat = sim.spawn("client", _ -> Client.book("server:7471", "order-1"));
        sim.run();
        assertEquals(1, seat.get());
    }
}
