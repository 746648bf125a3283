package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.fault.FaultMix;
import dev.verbatim.sim.jqwik.SimulationArbitraries;
import java.lang.foreign.MemorySegment;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.Size;

class ArbitrariesProperties {
    @Provide
    Arbitrary<Simulation.Builder> simulations() {
        return SimulationArbitraries.simulations(FaultMix.HOSTILE);
    }

    @Property(tries = 100)
    void anySurvivableSimulationDeliversAWrite(
            @ForAll("simulations") Simulation.Builder builder, @ForAll @Size(max = 3000) byte[] message) {
        try (Simulation sim = builder.build();
                End a = new End(sim.addHost("a"));
                End b = new End(sim.addHost("b"))) {
            a.connectTo(b);
            a.memory.copyFrom(MemorySegment.ofArray(message));
            a.qp.postWrite(1, a.region, 0, message.length, b.region.remote(), 0, SIGNALED);
            a.awaitSuccess();
            sim.run();
            assertThat(b.memory.mismatch(a.memory)).isEqualTo(-1);
        }
    }
}
