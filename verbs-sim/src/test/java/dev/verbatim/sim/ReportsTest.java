package dev.verbatim.sim;

import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Verbs;
import dev.verbatim.verbs.WorkFailedException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a report says of the work that was unfinished or thrown away, and which memory its checks compare. */
class ReportsTest {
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
    void aMissedDeadlineNamesTheOldestRequestItsLineAndWhyItWaits() {
        near.qp.postSend(7, near.region, 0, 8, SIGNALED);
        near.qp.postSend(8, near.region, 0, 8, SIGNALED);
        near.qp.postReceive(9);

        assertThatThrownBy(near::awaitOutcome)
                .hasMessageContainingAll(
                        "the deadline passed",
                                "2 unfinished requests, first SEND 7, posted at dev.verbatim.sim.ReportsTest",
                        "the peer has no receive posted", "1 receive that no message has filled");
    }

    @Test
    void orThatTheLastRequestWasUnsignalled() {
        near.qp.postWrite(1, near.region, 0, 8, far.region.remote(), 0, SendFlags.UNSIGNALED);

        assertThatThrownBy(near::awaitOutcome).hasMessageContaining("unsignalled and so gives no completion");
    }

    @Test
    void anotherFailureMentionsOnlyRequestsThatAreOverdue() {
        near.qp.postSend(7, near.region, 0, 8, SIGNALED);
        sim.advance(Duration.ofSeconds(1));
        far.qp.postWrite(8, far.region, 0, 8, near.region.remote(), 8, SIGNALED);

        assertThat(sim.recordFailure(new AssertionError("wrong")).summary())
                .contains("SEND 7")
                .doesNotContain("WRITE 8");
    }

    @Test
    void aJoinThatTimesOutSaysWhereTheTaskIs() {
        Task<WorkFailedException> waiter = near.host.spawn("waiter", near::awaitOutcome);

        assertThatThrownBy(() -> waiter.join(Duration.ofSeconds(1)))
                .hasMessageContaining("it is at dev.verbatim.sim.End.awaitOutcome");
    }

    @Test
    void aResetSaysWhatItDiscardedUnlessTheQueuePairWasDrained() {
        for (End end : List.of(near, far)) {
            end.qp.postReceive(1);
            end.qp.postReceive(2);
            end.qp.modify(Transition.to(QueuePairState.ERR));
        }
        sim.advance(Duration.ofMillis(1));
        assertThat(far.cq.poll(2, _ -> {})).isEqualTo(2);
        near.qp.modify(Transition.to(QueuePairState.RESET));
        far.qp.modify(Transition.to(QueuePairState.RESET));

        assertThatThrownBy(near::awaitOutcome)
                .hasMessageContainingAll(
                        "was reset at dev.verbatim.sim.ReportsTest",
                        "discarded 2 completions that nobody had polled, first that of request 1");
        assertThatThrownBy(far::awaitOutcome).hasMessage("the deadline passed while host far waited");
    }

    @Test
    void aNoteOfShippedCodeIsTracedAndIsNotEvenBuiltWithoutATrace() {
        near.host.note(() -> "a checkpoint");
        assertThat(sim.trace().text(1)).contains("near  a checkpoint");

        try (Host free = Verbs.open(HostOptions.defaults().provider("sim"))) {
            free.note(() -> {
                throw new AssertionError("built");
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"2559, true", "2560, false"})
    void receivesOverlapByTheirMemoryAndNotByTheirRegistrations(long start, boolean overlaps) {
        MemorySegment memory = Arena.ofAuto().allocate(8192);
        MemoryRegion low = near.pd.register(memory.asSlice(0, 4096), LOCAL_WRITE);
        MemoryRegion high = near.pd.register(memory.asSlice(2048, 4096), LOCAL_WRITE);

        near.qp.postReceive(1, low, 2048, 512);
        near.qp.postReceive(2, high, start - 2048, 512);

        Throwable thrown = catchThrowable(sim::run);
        assertThat(thrown instanceof SimulationException failure ? failure.hazard() : Optional.<Hazard>empty())
                .isEqualTo(Optional.of(Hazard.OVERLAPPING_DESTINATIONS).filter(_ -> overlaps));
    }

    @Test
    void aPeersWriteThroughAnotherRegistrationMayRaceARead() {
        MemorySegment table = Arena.ofAuto().allocate(32_768);
        MemoryRegion header = far.pd.register(table.asSlice(0, 64), LOCAL_WRITE, REMOTE_WRITE);
        MemoryRegion whole = far.pd.register(table, REMOTE_READ);
        near.memory.fill((byte) 1);

        near.qp.postRead(1, near.region, 0, 32_768, whole.remote(), 0, SIGNALED);
        near.qp.postWrite(2, near.region, 40_000, 8, header.remote(), 0, SIGNALED);

        near.awaitSuccess();
        near.awaitSuccess();
    }

    @Test
    void aWriteElsewhereInTheRegionDoesNotHideTheOwnersChangeUnderARead() {
        near.qp.postWrite(1, near.region, 40_000, 8, far.region.remote(), 40_000, SendFlags.UNSIGNALED);
        near.qp.postRead(2, near.region, 0, 1024, far.region.remote(), 0, SIGNALED);
        far.memory.set(JAVA_LONG, 0, 42);

        assertThatThrownBy(near::awaitOutcome).hasMessageContaining("READ_TARGET_CHANGED");
    }
}
