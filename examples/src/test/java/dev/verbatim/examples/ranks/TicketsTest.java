package dev.verbatim.examples.ranks;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Task;
import java.util.List;
import java.util.stream.IntStream;

final class TicketsTest {
    @SimulationTest(seeds = 20)
    void noTicketIsDrawnTwice(Simulation sim) {
        LocalJob ranks = LocalJob.ofSize(3);
        List<Task<List<Long>>> tables = IntStream.range(0, ranks.size())
                .mapToObj(rank -> sim.spawn("node" + rank, host -> Tickets.draw(ranks.join(host, rank))))
                .toList();
        sim.run();
        assertEquals(List.of(100L, 101L, 102L), tables.getLast().get());
    }
}
