package dev.verbatim.onesided;

import static dev.verbatim.onesided.Cluster.DEFAULTS;
import static dev.verbatim.onesided.Cluster.PAGE;
import static dev.verbatim.onesided.Cluster.assertFails;
import static dev.verbatim.onesided.Cluster.bytes;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What real adapters and networks do to one-sided memory. */
class AdaptersTest {
    private static final int BLOCK = 128 << 10;
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final List<DevicePort> DEVICES = List.of(DevicePort.parse("sim0"), DevicePort.parse("sim1"));

    @ParameterizedTest
    @CsvSource({"strict, 2, false", "strict, 2, true", "out-of-order, 1, false", "out-of-order, 2, true"})
    void aCompletePutIsVisible(String profile, int devices, boolean byBarrier) {
        Fuzzer fuzzer = Fuzzer.of(
                "publish",
                sim -> new Cluster(sim)
                        .profile(DeviceProfile.named(profile))
                        .run(2, DEFAULTS.devices(DEVICES.subList(0, devices)), (world, _) -> {
                            Window window = world.allocate(2 * BLOCK, Pinning.WHOLE);
                            for (long round = 1; round <= 8; round++) {
                                long value = round;
                                if (world.rank() == 0) {
                                    window.put(1, BLOCK + 8 * round, MemorySegment.ofArray(new long[] {value}));
                                    window.put(1, 0, MemorySegment.ofArray(new long[] {value}));
                                }
                                if (byBarrier) {
                                    world.barrier();
                                }
                                if (world.rank() == 1) {
                                    world.progressUntil(
                                            () -> byBarrier || window.local().get(JAVA_LONG, 0) >= value, PATIENCE);
                                    assertThat(window.local().get(JAVA_LONG, BLOCK + 8 * round))
                                            .isEqualTo(value);
                                    // The READ that completes the put is no reason to leave the bytes alone.
                                    window.local().set(JAVA_LONG, BLOCK + 8 * round, 0);
                                }
                            }
                        }));

        assertThat(fuzzer.faults(Faults.randomly(Fault.LATE_VISIBILITY))
                        .search(1, 8)
                        .map(Outcome::report))
                .isEmpty();
    }

    @Test
    void aPutOutlivesAnOutageOfThreeSeconds() {
        try (Cluster cluster = new Cluster()) {
            cluster.run(2, DEFAULTS, (world, _) -> {
                Window window = world.allocate(PAGE, Pinning.WHOLE);
                if (world.rank() == 0) {
                    cluster.sim.partition("node0", "node1");
                    cluster.sim.after(Duration.ofSeconds(3), () -> cluster.sim.heal("node0", "node1"));
                    window.put(1, 0, bytes(PAGE, 7));
                }
                world.barrier();

                assertThat(window.local().get(JAVA_BYTE, PAGE - 1)).isEqualTo((byte) (7 * world.rank()));
            });
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sim0", "sim1"})
    void aDeviceThatFlushesNothingFailsAPutAtOnce(String device) {
        try (Cluster cluster = new Cluster().profile(DeviceProfile.named("connectx-ib"))) {
            cluster.runJobs(2, job -> {
                OneSided world = OneSided.open(job, DEFAULTS.devices(DEVICES));
                Window window = world.allocate(2 * BLOCK, Pinning.WHOLE);
                world.progressUntil(() -> false, Duration.ofMillis(1 + 500L * world.rank()));
                if (world.rank() == 0) {
                    cluster.sim.failDevice("node0", device);
                    assertFails(
                            () -> window.put(1, 0, bytes(2 * BLOCK, 7)), VerbsException.Reason.DEVICE_FAILED, device);
                    assertThat(Duration.ofNanos(world.host().nanoTime())).isLessThan(Duration.ofMillis(100));
                }
                world.abort();
            });
            cluster.sim.checkForLeaks();
        }
    }

    @Test
    void thePinLimitHoldsWithLargePages() {
        long limit = 4 << 20;
        try (Cluster cluster = new Cluster().profile(DeviceProfile.strict().pageBytes(1 << 16))) {
            cluster.run(2, DEFAULTS.pinLimitBytes(limit), (world, _) -> {
                Window window = world.allocate(200L * BLOCK, Pinning.ON_DEMAND);
                for (long block = 0; block < 200; block++) {
                    window.put(1 - world.rank(), block * BLOCK + 15 * PAGE, bytes(2 * PAGE, 7));
                }
            });

            assertThat(cluster.usage(0).peakPinnedBytes()).isBetween(limit / 4, limit);
        }
    }
}
