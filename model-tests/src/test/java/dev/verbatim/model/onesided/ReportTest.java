package dev.verbatim.model.onesided;

import static dev.verbatim.model.onesided.Ranks.PAGE;
import static dev.verbatim.model.onesided.Ranks.SMALL;
import static dev.verbatim.model.onesided.Ranks.assertFails;
import static dev.verbatim.model.onesided.Ranks.pattern;
import static dev.verbatim.model.onesided.SimulatedRanks.nextLine;
import static dev.verbatim.verbs.VerbsException.Reason.TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Window;
import dev.verbatim.sim.Simulation;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReportTest {
    private String line = "no line";

    @Test
    void aLeakNamesTheLineThatOpenedTheRank() {
        try (Simulation sim = Simulation.create(1)) {
            assertThatThrownBy(() -> SimulatedRanks.runJobs(sim, 1, job -> {
                        line = nextLine();
                        OneSided.open(job, SMALL);
                    }))
                    .hasMessageStartingWith("LEAK")
                    .hasMessageContaining(line);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void aRanksOwnFailureLeadsTheMismatchThatItsClosingCauses(long seed) {
        try (Simulation sim = Simulation.create(seed)) {
            assertThatThrownBy(() -> SimulatedRanks.run(sim, 2, SMALL, (world, _) -> {
                        try (Window _ = world.allocate(PAGE, Pinning.WHOLE)) {
                            assertThat(world.rank()).withFailMessage("its own").isZero();
                            world.barrier();
                        }
                    }))
                    .hasMessageStartingWith("node1 threw java.lang.AssertionError: its own");
        }
    }

    @Test
    void aDeadlockNamesTheLineThatWaits() {
        try (Simulation sim =
                Simulation.builder().timeLimit(Duration.ofSeconds(2)).build()) {
            assertThatThrownBy(() -> SimulatedRanks.run(sim, 2, SMALL, (world, _) -> {
                        Window window = world.allocate(PAGE, Pinning.WHOLE);
                        window.lock(0, 8L * world.rank());
                        world.barrier();
                        line = nextLine();
                        window.lock(0, 8 - 8L * world.rank());
                    }))
                    .hasMessageContainingAll("deadlock", line);
        }
    }

    @Test
    void aFreedWindowNamesTheLineThatFreedIt() {
        try (Simulation sim = Simulation.create(1)) {
            SimulatedRanks.run(sim, 1, SMALL, (world, _) -> {
                Window window = world.allocate(PAGE, Pinning.WHOLE);
                line = nextLine();
                window.close();
                assertThatThrownBy(() -> window.fetchAdd(0, 0, 1)).hasMessageContainingAll("has been freed", line);
            });
        }
    }

    @Test
    void aMissedDeadlineListsWhatWasPendingAndRecordingThatChangesNoPacket() {
        assertThat(missDeadline(16)).isEqualTo(missDeadline(0));
    }

    @Test
    void aTraceShowsOperationsLocksAndCollectiveCalls() {
        try (Simulation sim = Simulation.builder().traceEvents(10_000).build()) {
            SimulatedRanks.run(sim, 1, SMALL, (world, _) -> {
                Window window = world.allocate(PAGE, Pinning.WHOLE);
                window.lock(0, 0);
                window.put(0, 8, pattern(3, 0));
                window.unlock(0, 0);
                world.barrier();
            });
            assertThat(sim.trace().text(10_000))
                    .containsSubsequence(
                            "rank 0 asks for the lock at offset 0 of rank 0",
                            "start of a compare-and-swap",
                            "end of a compare-and-swap",
                            "rank 0 takes the lock",
                            "start of a put of 3 bytes at offset 8 of rank 0",
                            "end of a put of 3 bytes",
                            "rank 0 releases the lock",
                            "start of barrier()",
                            "end of barrier()");
        }
    }

    /** Rank 0 gives up on rank 1 within a barrier, and so tells rank 2 why. */
    private long missDeadline(int traceEvents) {
        try (Simulation sim = Simulation.builder().traceEvents(traceEvents).build()) {
            SimulatedRanks.runJobs(sim, 3, job -> {
                OneSided world = OneSided.open(job, SMALL.timeout(Duration.ofSeconds(job.rank() == 0 ? 1 : 3)));
                Window window = world.allocate(PAGE, Pinning.ON_DEMAND);
                if (world.rank() == 0) {
                    world.host().sleep(Duration.ofMillis(1));
                    for (int each = 0; each < 10; each++) {
                        line = nextLine();
                        window.startPut(1, each, pattern(1, each));
                    }
                    String oldest = "pending: a put of 1 bytes at offset 0 of rank 1";
                    assertFails(world::barrier, TIMED_OUT, oldest, "and 2 more", traceEvents > 0 ? line : "");
                    world.host().sleep(Duration.ofSeconds(5));
                } else if (world.rank() == 1) {
                    world.host().sleep(Duration.ofSeconds(5));
                } else {
                    assertFails(world::barrier, TIMED_OUT, "rank 1 did not call barrier()");
                }
                world.abort();
            });
            return sim.digest();
        }
    }
}
