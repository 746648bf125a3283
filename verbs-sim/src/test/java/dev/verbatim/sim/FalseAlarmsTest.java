package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.FENCE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.SendFlags;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Correct code that comes close to a hazard, and the mistake that lies next to it. */
class FalseAlarmsTest {
    private final Simulation sim = Simulation.create(1);
    private final End near = new End(sim.addHost("near"));
    private final End far = new End(sim.addHost("far"));

    @BeforeEach
    void connect() {
        near.connectTo(far);
    }

    @AfterEach
    void close() {
        sim.close();
    }

    @Test
    void pipelinedAtomicsMayShareOneResultBuffer() {
        near.qp.postFetchAdd(0, near.region, 0, far.region.remote(), 0, 1, SIGNALED);
        for (int id = 1; id < 20; id++) {
            near.qp.postFetchAdd(id, near.region, 0, far.region.remote(), 0, 1, SIGNALED.and(FENCE));
            near.awaitSuccess();
        }
        near.awaitSuccess();
        assertThat(near.memory.get(JAVA_LONG, 0)).isEqualTo(19);
    }

    @Test
    void aWriteWithImmediateMayLandInTheBufferOfItsReceive() {
        far.qp.postReceive(1, far.region, 0, 4096);
        near.memory.set(JAVA_LONG, 0, 0x01DB_02DBL);
        near.qp.postWriteWithImmediate(2, near.region, 0, 4096, far.region.remote(), 0, 7, SIGNALED);
        far.awaitSuccess();
        assertThat(far.memory.mismatch(near.memory)).isEqualTo(-1);
    }

    @Test
    void aWriteToAReceiveThatASendThenFillsIsReported() {
        far.qp.postReceive(1, far.region, 0, 64);
        near.qp.postWrite(2, near.region, 0, 8, far.region.remote(), 0, SIGNALED);
        near.qp.postSend(3, near.region, 0, 8, SIGNALED);
        assertThatThrownBy(far::awaitOutcome).hasMessageContaining("DESTINATION_CHANGED");
    }

    @Test
    void everyRequestBehindAFenceMaySendWhatAReadFetched() {
        far.memory.set(JAVA_LONG, 0, 42);
        near.qp.postRead(1, near.region, 0, 8, far.region.remote(), 0, SendFlags.UNSIGNALED);
        near.qp.postWrite(2, near.region, 0, 8, far.region.remote(), 8, FENCE);
        near.qp.postWrite(3, near.region, 0, 8, far.region.remote(), 16, SIGNALED);
        near.awaitSuccess();
        assertThat(far.memory.get(JAVA_LONG, 16)).isEqualTo(42);
    }

    @Test
    void aFenceDoesNotHideTheProgramsOwnChangeToASource() {
        near.qp.postWrite(1, near.region, 0, 8, far.region.remote(), 0, SIGNALED.and(FENCE));
        near.memory.set(JAVA_LONG, 0, 42);
        assertThatThrownBy(near::awaitOutcome).hasMessageContaining("SOURCE_CHANGED");
    }
}
