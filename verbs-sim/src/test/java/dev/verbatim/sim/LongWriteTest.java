package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.PathSettings;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The packets of a long WRITE read their source as they arrive. These tests take the source away in between. */
class LongWriteTest {
    private static final int BYTES = 4096;

    @AutoClose
    private final Simulation sim = Simulation.builder().hazardChecks(false).build();

    private final End a = new End(sim.addHost("a"));
    private final End b = new End(sim.addHost("b"));

    @BeforeEach
    void connect() {
        a.connectTo(b);
    }

    @Test
    void packetsThatOutliveTheirQueuePairCarryWhatWasPosted() {
        sendAllPackets(a, a.region, b);
        a.qp.close();
        a.memory.fill((byte) 2);
        sim.advance(Duration.ofSeconds(1));

        assertThat(b.memory.asSlice(0, BYTES).toArray(JAVA_BYTE)).containsOnly(1);
    }

    @Test
    void aSourceThatIsDeregisteredInFlightIsNotReadAgain() {
        MemoryRegion source = a.pd.register(a.memory);
        sendAllPackets(a, source, b);
        source.close();
        a.memory.fill((byte) 2);

        assertThat(a.awaitOutcome()).hasMessageContaining("LOC_PROT_ERR");
        assertThat(b.memory.toArray(JAVA_BYTE)).doesNotContain(2);
    }

    @Test
    void aLostSourceIsNotBlamedOnThePeerWhenNoRetryIsLeft() {
        End impatient = new End(a.host, PathSettings.defaults().retryCount(0));
        End peer = new End(b.host);
        impatient.connectTo(peer);
        MemoryRegion source = impatient.pd.register(impatient.memory);
        sendAllPackets(impatient, source, peer);
        source.close();

        assertThat(impatient.awaitOutcome()).hasMessageContaining("LOC_PROT_ERR");
    }

    @Test
    void aSourceThatIsFreedInFlightFailsTheRequest() {
        try (Arena arena = Arena.ofShared()) {
            sendAllPackets(a, a.pd.register(arena.allocate(BYTES)), b);
        }

        assertThat(a.awaitOutcome()).hasMessageContaining("freed while registered");
    }

    @Test
    void aSourceThatIsConfinedToAWaitingThreadArrivesWhole() {
        var _ = sim.spawn("owner", host -> {
            try (End end = new End(host);
                    End peer = new End(b.host);
                    Arena arena = Arena.ofConfined();
                    MemoryRegion source = end.pd.register(arena.allocate(BYTES).fill((byte) 1))) {
                end.connectTo(peer);
                end.qp.postWrite(1, source, 0, BYTES, peer.region.remote(), 0, SIGNALED);
                // The test's thread fires the events meanwhile.
                host.sleep(Duration.ofMillis(1));
                end.awaitSuccess();
                MemorySegment.copy(peer.memory, 0, b.memory, 0, BYTES);
            }
            return null;
        });
        for (int slice = 0; slice < 1000; slice++) {
            sim.advance(Duration.ofNanos(100));
        }
        sim.run();

        assertThat(b.memory.asSlice(0, BYTES).toArray(JAVA_BYTE)).containsOnly(1);
    }

    private void sendAllPackets(End from, MemoryRegion source, End to) {
        source.segment().fill((byte) 1);
        from.qp.postWrite(1, source, 0, BYTES, to.region.remote(), 0, SIGNALED);
        for (int sent = 0; sent < BYTES; sent += 1024) {
            sim.step();
        }
        assertThat(to.memory.get(JAVA_BYTE, 0)).as("nothing has arrived yet").isZero();
    }
}
