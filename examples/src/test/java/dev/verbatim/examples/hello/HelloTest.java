package dev.verbatim.examples.hello;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.examples.Output;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;

final class HelloTest {
    @SimulationTest(seeds = 100)
    void theReadFindsWhatWasWritten(Simulation sim) throws Throwable {
        sim.spawn("a", _ -> {
            new Hello().main();
            return null;
        });
        assertThat(Output.of(sim::run)).containsExactly("hello from sim");
    }
}
