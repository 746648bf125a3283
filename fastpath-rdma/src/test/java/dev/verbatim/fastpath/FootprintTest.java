package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Access;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FootprintTest {
    @ParameterizedTest
    @CsvSource({"16, FLAGS, 32", "16, IMMEDIATE, 32", "0, AUTO, 32", "0, AUTO, 2000"})
    void aSteadyExchangeAllocatesNothing(int ringSlots, RingArrival arrival, int size) {
        try (Rig rig = new Rig(Simulation.builder().seed(1).hazardChecks(false).build(), DeviceProfile.infiniBand())) {
            Pair pair =
                    rig.connect(Rig.SMALL.with(Setting.RING_SLOTS, ringSlots).with(Setting.RING_ARRIVAL, arrival));
            MemorySegment ping = rig.arena.allocate(size);
            RemoteMemory remote = pair.server()
                    .endpoint
                    .expose(rig.arena.allocate(size), Access.REMOTE_READ)
                    .handle();
            MemorySegment readBack = rig.arena.allocate(size);
            long[] pongs = {0};
            EventHandler echo = message -> {
                try (RetainedMessage kept = message.retain()) {
                    pair.in().tryClaim(0, size).putLong(0, kept.getLong(0)).commit();
                }
            };
            EventHandler count = _ -> pongs[0]++;

            Allocations.assertNone(300, () -> {
                long expected = pongs[0] + 1;
                var _ = pair.out().tryRead(remote, 0, readBack, 0);
                pair.out().send(0, ping);
                while (pongs[0] < expected) {
                    rig.sim.step();
                    pair.server().endpoint.poll(echo);
                    pair.client().endpoint.poll(count);
                }
            });
        }
    }

    @Test
    void aPeerWithoutARingCostsUnder16KiB() {
        int peers = 500;
        try (Rig rig = new Rig(Simulation.builder().seed(1).hazardChecks(false).build(), DeviceProfile.strict())) {
            Pair first = rig.connect(EndpointConfig.defaults());
            long before = bytesInUse(rig);

            for (int peer = 0; peer < peers; peer++) {
                Pair pair = rig.connect(first.client(), first.server());
                var _ = pair.out().trySend(0, new byte[32], 0);
                var _ = pair.in().trySend(0, new byte[32], 0);
            }
            rig.settle();

            assertThat(first.server().received).hasSize(peers);
            assertThat((bytesInUse(rig) - before) / (2L * peers)).isLessThan(16 << 10);
        }
    }

    private static long bytesInUse(Rig rig) {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
                + rig.sim.usage("client").allocatedBytes()
                + rig.sim.usage("server").allocatedBytes();
    }
}
