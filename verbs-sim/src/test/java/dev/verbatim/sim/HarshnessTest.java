package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.SendFlags.UNSIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Placement;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HarshnessTest {
    private final Simulation sim = Simulation.builder().hazardChecks(false).build();
    private final End a = new End(sim.addHost("a"));
    private final End b = new End(sim.addHost("b"));

    @BeforeEach
    void connect() {
        a.connectTo(b);
    }

    @AfterEach
    void close() {
        sim.close();
    }

    @Test
    void bytesMoveAfterThePostAndPacketByPacket() {
        a.qp.postWrite(1, a.region, 0, 3000, b.region.remote(), 0, SIGNALED);
        a.memory.fill((byte) 1);
        sim.runUntil(() -> b.memory.get(JAVA_BYTE, 0) == 1);
        assertThat(b.memory.get(JAVA_BYTE, 1023)).isOne();
        assertThat(b.memory.get(JAVA_BYTE, 1024)).isZero();
    }

    @Test
    void sendSlotsAreFreedOnlyByPolling() {
        for (int id = 1; id <= 64; id++) {
            assertThat(a.qp.postWrite(id, a.region, 0, 8, b.region.remote(), 0, id == 64 ? SIGNALED : UNSIGNALED))
                    .isTrue();
        }
        sim.advance(Duration.ofSeconds(1));
        assertThat(a.qp.postWrite(65, a.region, 0, 8, b.region.remote(), 0, SIGNALED))
                .isFalse();
        a.awaitSuccess();
        assertThat(a.qp.postWrite(65, a.region, 0, 8, b.region.remote(), 0, SIGNALED))
                .isTrue();
    }

    @Test
    void anLkeySentAsTheRkeyIsNamedAndSoIsTheCauseOfTheFlushAfterIt() {
        RemoteRegion mistaken = new RemoteRegion(b.region.address(), 64, b.region.localKey());
        a.qp.postWrite(1, a.region, 0, 8, mistaken, 0, UNSIGNALED);
        a.qp.postWrite(2, a.region, 0, 8, b.region.remote(), 0, UNSIGNALED);
        assertThat(a.awaitOutcome()).hasMessageContainingAll("REM_ACCESS_ERR", "is an lkey", "b/sim0:1");
        assertThat(a.awaitOutcome()).hasMessageContainingAll("request 2", "First failure: request 1", "is an lkey");
    }

    @Test
    void keysDoNotComeBackSoon() {
        Set<Integer> keys = new HashSet<>();
        for (int i = 0; i < 2000; i++) {
            try (MemoryRegion region = a.pd.register(a.memory)) {
                assertThat(keys.add(region.localKey()) && keys.add(region.remoteKey()))
                        .isTrue();
            }
        }
    }

    @Test
    void memoryFreedWhileRegisteredIsReportedAndNotTouched() {
        MemoryRegion doomed;
        try (Arena arena = Arena.ofShared()) {
            doomed = b.pd.register(arena.allocate(64), Access.LOCAL_WRITE, Access.REMOTE_WRITE);
        }
        a.qp.postWrite(1, a.region, 0, 8, doomed.remote(), 0, SIGNALED);
        assertThat(a.awaitOutcome()).hasMessageContaining("freed while registered");
    }

    @Test
    void memoryKeepsOneAddressOnEveryDevice() {
        Host host = sim.addHost("two", DeviceProfile.strict(), 2);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment memory = arena.allocate(8192);
            MemoryRegion whole =
                    host.openDevice("sim0").createProtectionDomain().register(memory);
            MemoryRegion part = host.openDevice("sim1").createProtectionDomain().register(memory.asSlice(100));
            assertThat(part.address()).isEqualTo(whole.address() + 100).isNotEqualTo(memory.address() + 100);
            assertThat(part.remoteKey()).isNotEqualTo(whole.remoteKey());
        }
    }

    @Test
    void thePinLimitCountsWholePagesAndNamesTheCure() {
        Host host = sim.addHost("container", DeviceProfile.strict().pinLimitBytes(8192));
        ProtectionDomain pd = host.openDevice().createProtectionDomain();
        MemorySegment memory = host.openArena().allocate(8192, 4096);
        MemoryRegion straddling = pd.register(memory.asSlice(4095, 2));
        assertThat(sim.usage("container").pinnedBytes()).isEqualTo(8192);
        assertThatThrownBy(() -> pd.allocate(1))
                .hasFieldOrPropertyWithValue("reason", VerbsException.Reason.PIN_LIMIT)
                .hasMessageContainingAll("RLIMIT_MEMLOCK is 8 KiB", "ulimit -l");
        straddling.close();
        assertThat(sim.usage("container")).isEqualTo(new HostUsage(0, 8192, 8192, 1, 3));
    }

    @Test
    void onlyTheOutOfOrderProfileShowsTheLastByteBeforeTheRest() {
        for (DeviceProfile profile : DeviceProfile.builtIn()) {
            End from = new End(sim.addHost("from " + profile, profile));
            End to = new End(sim.addHost("to " + profile, profile));
            from.connectTo(to);
            from.memory.fill((byte) 1);
            from.qp.postWrite(1, from.region, 0, 2000, to.region.remote(), 0, SIGNALED);
            sim.runUntil(() -> to.memory.get(JAVA_BYTE, 1999) == 1);
            assertThat(to.memory.mismatch(from.memory) < 2000).isEqualTo(profile.placement() == Placement.OUT_OF_ORDER);
            from.awaitSuccess();
            assertThat(to.memory.mismatch(from.memory)).isEqualTo(2000);
        }
    }

    @Test
    void aShortPartitionIsRiddenOutAndALongOneIsReported() {
        sim.partition("a", "b");
        a.qp.postWrite(1, a.region, 0, 8, b.region.remote(), 0, SIGNALED);
        sim.advance(Duration.ofMillis(200));
        sim.heal("a", "b");
        a.awaitSuccess();
        sim.setPortActive("b", b.device.devicePort(), false);
        a.qp.postWrite(2, a.region, 0, 8, b.region.remote(), 0, SIGNALED);
        assertThat(a.awaitOutcome().status()).isEqualTo(CompletionStatus.RETRY_EXC_ERR);
        assertThat(b.device.pollEvent()).isEqualTo(new AsyncEvent(AsyncEvent.Kind.PORT_ERR, b.device, 1));
    }

    @Test
    void closingEverythingLeavesNothing() {
        a.close();
        assertThat(sim.usage("a")).isEqualTo(new HostUsage(0, End.BYTES, 0, 1, 0));
    }
}
