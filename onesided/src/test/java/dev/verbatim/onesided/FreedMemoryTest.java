package dev.verbatim.onesided;

import static dev.verbatim.onesided.Cluster.DEFAULTS;
import static dev.verbatim.onesided.Cluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Local memory that is freed between two requests fails its own operation, and nothing else. */
class FreedMemoryTest {
    @AutoClose
    private final Cluster cluster = new Cluster();

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 5, 8})
    void underAPutThatIsCopiedThroughFewBuffers(int passes) {
        cluster.run(2, DEFAULTS.bounceBytes(16 << 10).localPinBytes(0), (world, _) -> {
            Window window = world.allocate(1 << 20, Pinning.WHOLE);
            if (world.rank() == 0) {
                long handle;
                try (Arena arena = Arena.ofConfined()) {
                    handle = window.startPut(1, 0, arena.allocate(1 << 20));
                    for (int pass = 0; pass < passes; pass++) {
                        world.host().sleep(Duration.ofNanos(700));
                        world.progress();
                    }
                }
                assertFailsAlone(world, window, handle);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void underARegistrationWhileAMoveIsAwaited(boolean puts) {
        cluster.run(2, DEFAULTS, (world, _) -> {
            Window window = world.allocate(1 << 20, Pinning.ON_DEMAND);
            if (world.rank() == 0) {
                window.get(1, 0, bytes(128 << 10, 0));
            }
            world.barrier();
            // The first block is a hit, and the move for the second is answered late.
            world.host().sleep(Duration.ofMillis(world.rank() == 0 ? 1 : 20));
            if (world.rank() == 0) {
                long handle;
                try (Arena arena = Arena.ofConfined()) {
                    MemorySegment local = arena.allocate(256 << 10);
                    handle = puts ? window.startPut(1, 0, local) : window.startGet(1, 0, local);
                    world.progressUntil(() -> false, Duration.ofMillis(5));
                }
                assertFailsAlone(world, window, handle);
            }
        });
    }

    private static void assertFailsAlone(OneSided world, Window window, long handle) {
        assertThatThrownBy(() -> world.await(handle)).isInstanceOf(IllegalStateException.class);
        MemorySegment back = bytes(8, 0);
        window.put(1, 0, bytes(8, 42));
        window.get(1, 0, back);
        assertThat(back.mismatch(bytes(8, 42))).isEqualTo(-1);
    }
}
