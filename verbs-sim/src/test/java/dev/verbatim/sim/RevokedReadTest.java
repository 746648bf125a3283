package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The owner of memory cuts a peer's READ off while its answer is on the wire. The READ still succeeds. */
class RevokedReadTest {
    enum Revocation {
        FAILED_QUEUE_PAIR,
        CLOSED_QUEUE_PAIR,
        CLOSED_WINDOW,
        CLOSED_REGION
    }

    private final Simulation sim = Simulation.builder().traceEvents(100).build();
    private final End reader = new End(sim.addHost("reader"));
    private final End owner = new End(sim.addHost("owner"));
    private final MemoryRegion offered = owner.pd.register(owner.memory, Access.BIND_WINDOW, Access.REMOTE_READ);
    private final MemoryWindow window = owner.pd.createWindow();

    @AfterEach
    void close() {
        sim.close();
    }

    @ParameterizedTest
    @EnumSource
    void theMemoryIsFreeAfterwards(Revocation revocation) {
        runUntilTheAnswerHasLeft(revocation);
        revoke(revocation);
        owner.memory.set(JAVA_LONG, 64, 42);

        reader.awaitSuccess();
        assertThat(reader.memory.get(JAVA_LONG, 0)).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void anEarlierChangeIsStillAMistake(Revocation revocation) {
        runUntilTheAnswerHasLeft(revocation);
        owner.memory.set(JAVA_LONG, 64, 42);
        revoke(revocation);

        assertThatThrownBy(reader::awaitOutcome).hasMessageContaining("READ_TARGET_CHANGED");
    }

    private void runUntilTheAnswerHasLeft(Revocation revocation) {
        reader.connectTo(owner);
        if (revocation == Revocation.CLOSED_WINDOW) {
            owner.qp.post(owner.pd
                    .newSendBatch(1)
                    .bind(1, window, offered, 64, 64, Set.of(Access.REMOTE_READ))
                    .flags(SIGNALED));
            owner.awaitSuccess();
            reader.qp.postRead(2, reader.region, 0, 64, window.remote(), 0, SIGNALED);
        } else {
            reader.qp.postRead(2, reader.region, 0, 64, offered.remote(), 64, SIGNALED);
        }
        sim.runUntil(() -> sim.trace().text().contains("READ_RESPONSE"));
    }

    private void revoke(Revocation revocation) {
        switch (revocation) {
            case FAILED_QUEUE_PAIR -> owner.qp.modify(Transition.to(QueuePairState.ERR));
            case CLOSED_QUEUE_PAIR -> owner.qp.close();
            case CLOSED_WINDOW -> window.close();
            case CLOSED_REGION -> offered.close();
        }
    }
}
