package dev.verbatim.sim;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

class LargeMemoryTest {
    private static final int BLOCK_BYTES = 1 << 16;
    private static final int LARGE_BYTES = 128 << 20;

    @Test
    void aLargeSimulationGetsLazyPagesThatBehaveLikeAnyOthers() {
        try (Simulation sim = Simulation.builder().build()) {
            Host host = sim.addHost("a");
            Arena ballast = sim.addHost("b").openArena();
            Arena arena = host.openArena();
            ballast.allocate(LARGE_BYTES);
            MemorySegment one = arena.allocate(BLOCK_BYTES, 4096).fill((byte) -1);
            Thread.currentThread().interrupt();
            MemorySegment other = arena.allocate(BLOCK_BYTES);
            assertThat(Thread.interrupted()).isTrue();
            assertThat(one.isMapped() && other.isMapped()).isTrue();
            assertThat(other.toArray(JAVA_LONG)).containsOnly(0);
            assertThat(arena.allocate(BLOCK_BYTES, 1 << 20).address() % (1 << 20))
                    .isZero();

            try (MemoryRegion region =
                    host.openDevice().createProtectionDomain().register(one, Access.LOCAL_WRITE)) {
                assertThat(region.segment().toArray(JAVA_LONG)).containsOnly(-1);
            }
            ballast.close();
            assertThat(arena.allocate(BLOCK_BYTES).isMapped()).isFalse();
            arena.close();
            assertThatThrownBy(() -> one.get(JAVA_LONG, 0)).isInstanceOf(IllegalStateException.class);
            assertThat(sim.usage("a").allocatedBytes()).isZero();
        }
    }
}
