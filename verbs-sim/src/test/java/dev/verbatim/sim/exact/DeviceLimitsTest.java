package dev.verbatim.sim.exact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** What a profile limits: the last that is granted, and the first that is not. */
class DeviceLimitsTest {
    private static final int PAGE = 4096;
    private static final DeviceProfile SMALL = DeviceProfile.strict()
            .maxInlineBytes(100)
            .limits(new DeviceLimits(3, 200, 7, 4, 300, 5, Bench.BYTES, 9, 9, 11, 6));

    @Test
    void objectsAreCountedAndClosingOneMakesRoomForOne() throws Exception {
        try (Bench bench = new Bench(SMALL)) {
            Bench.Side side = bench.a;
            assertRoomFor(3, () -> side.pd.createQueuePair(side.spec()));
            // The bench has one completion queue and one region already.
            assertRoomFor(4 - 1, () -> side.device.createCompletionQueue(1));
            assertRoomFor(5 - 1, () -> side.pd.allocate(8));
            assertRoomFor(5 - 1, bench.b.pd::createWindow);
        }
    }

    @Test
    void eachSizeGoesUpToItsLimit() throws Exception {
        try (Bench bench = new Bench(SMALL)) {
            Bench.Side side = bench.a;
            ProtectionDomain pd = side.pd;
            assertMost(200, size -> pd.createQueuePair(side.spec().sendDepth(size)));
            assertMost(200, size -> pd.createQueuePair(side.spec().receiveDepth(size)));
            assertMost(7, size -> pd.createQueuePair(side.spec().sendScatterEntries(size)));
            assertMost(7, size -> pd.createQueuePair(side.spec().receiveScatterEntries(size)));
            assertMost(100, size -> pd.createQueuePair(side.spec().inlineBytes(size)));
            assertMost(300, side.device::createCompletionQueue);
            assertMost(Bench.BYTES, pd::allocate);
            assertMost(11, size -> pd.createSharedReceiveQueue(size, 1));
            assertMost(6, size -> pd.createSharedReceiveQueue(1, size));
            assertThat(pd.createQueuePair(side.spec()).address().readDepth()).isEqualTo(9);
        }
    }

    @Test
    void eachRegistrationPinsThePagesThatItTouches() {
        try (Simulation sim = Simulation.create(1)) {
            Device device = sim.addHost("a", DeviceProfile.strict().pinLimitBytes(4 * PAGE))
                    .openDevice();
            ProtectionDomain pd = device.createProtectionDomain();
            MemorySegment memory = device.host().openArena().allocate(5 * PAGE, PAGE);
            int[][] offsetLengthAndPages = {
                {0, 1, 1}, {0, PAGE, 1}, {0, PAGE + 1, 2}, {PAGE - 1, 1, 1}, {PAGE - 1, 2, 2}, {0, 4 * PAGE, 4}
            };
            for (int[] range : offsetLengthAndPages) {
                try (MemoryRegion _ = pd.register(memory.asSlice(range[0], range[1]))) {
                    assertThat(sim.usage("a").pinnedBytes()).isEqualTo((long) range[2] * PAGE);
                }
            }
            assertRefused(Reason.PIN_LIMIT, () -> pd.register(memory.asSlice(1, 4 * PAGE)));
            assertThat(sim.usage("a").pinnedBytes()).isZero();

            ProtectionDomain tight = sim.addHost("b", DeviceProfile.strict().pinLimitBytes(2 * PAGE - 1))
                    .openDevice()
                    .createProtectionDomain();
            tight.register(memory.asSlice(0, 1));
            assertRefused(Reason.PIN_LIMIT, () -> tight.register(memory.asSlice(0, 1)));
        }
    }

    @Test
    void aDeviceKeeps65536Events() {
        try (Simulation sim = Simulation.builder().traceEvents(0).build()) {
            Device device = sim.addHost("a").openDevice();
            for (int change = 0; change <= 65_536; change++) {
                sim.setPortActive("a", device.devicePort(), change % 2 == 1);
            }
            int events = 0;
            while (device.pollEvent() != null) {
                events++;
            }
            assertThat(events).isEqualTo(65_536);
        }
    }

    private static void assertRoomFor(int count, Callable<AutoCloseable> create) throws Exception {
        for (int made = 1; made < count; made++) {
            create.call();
        }
        for (int round = 0; round < 2; round++) {
            try (AutoCloseable _ = create.call()) {
                assertRefused(Reason.OUT_OF_RESOURCES, create);
            }
        }
    }

    private static void assertMost(int most, IntFunction<AutoCloseable> create) throws Exception {
        create.apply(most).close();
        assertThatThrownBy(() -> create.apply(most + 1)).hasMessageContaining(String.valueOf(most));
    }

    private static void assertRefused(Reason reason, Callable<?> call) {
        assertThatExceptionOfType(VerbsException.class)
                .isThrownBy(call::call)
                .matches(refusal -> refusal.reason() == reason);
    }
}
