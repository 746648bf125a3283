package dev.verbatim.onesided;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.Simulation;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OrderingTest {
    private static final int BYTES = 2 * Cluster.PAGE;

    /** A fence would order them too, but Soft-RoCE stalls for good if it must send a fenced request again. */
    @ParameterizedTest
    @EnumSource(Pinning.class)
    void aPutWaitsForAnEarlierGetWithoutAFence(Pinning pinning) {
        try (Cluster cluster =
                new Cluster(Simulation.builder().traceEvents(10_000).build())) {
            MemorySegment before = Cluster.bytes(BYTES, 0);
            MemorySegment after = Cluster.bytes(BYTES, 0);

            cluster.run(2, Cluster.DEFAULTS, (world, _) -> {
                try (Window window = world.allocate(BYTES, pinning)) {
                    if (world.rank() == 0) {
                        window.put(1, 0, Cluster.bytes(BYTES, 1));
                        window.startGet(1, 0, before);
                        window.startPut(1, BYTES - 8, Cluster.bytes(8, 2));
                        window.startGet(1, 0, after);
                    }
                }
            });

            assertThat(before.toArray(JAVA_BYTE)).containsOnly(1);
            assertThat(after.asSlice(BYTES - 8).toArray(JAVA_BYTE)).containsOnly(2);
            assertThat(cluster.sim.trace().dropped()).isZero();
            assertThat(cluster.sim.trace().text()).contains("SIGNALED").doesNotContain("FENCE");
        }
    }
}
