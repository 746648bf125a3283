package dev.verbatim.fastpath.job;

import static dev.verbatim.fastpath.job.SimulatedRanks.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbatim.sim.Simulation;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalJobTest {
    private final Simulation sim = Simulation.create(1);

    @AfterEach
    void close() {
        sim.close();
    }

    private static VerbsException failure(Runnable call) {
        return catchThrowableOfType(VerbsException.class, call::run);
    }

    private static boolean exchangesRightly(Job job) {
        for (int round = 0; round < 50; round++) {
            List<byte[]> values = job.exchange(new byte[] {(byte) job.rank(), (byte) round}, TIMEOUT);
            assertThat(values).hasSize(job.size());
            for (int rank = 0; rank < job.size(); rank++) {
                assertThat(values.get(rank)).containsExactly(rank, round);
                Arrays.fill(values.get(rank), (byte) -1); // No other rank may see this.
            }
        }
        return true;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 7})
    void everyRankGetsItsOwnCopyOfEveryValue(int size) {
        assertThat(SimulatedRanks.run(sim, size, LocalJobTest::exchangesRightly))
                .hasSize(size)
                .containsOnly(true);
    }

    @Test
    void ranksMayBeThreadsOfOneHost() {
        LocalJob ranks = LocalJob.ofSize(4);
        Host host = RealTime.host();
        List<CompletableFuture<Boolean>> results = IntStream.range(0, 4)
                .mapToObj(rank -> ranks.join(host, rank))
                .map(job -> RealTime.start(() -> exchangesRightly(job)))
                .toList();
        assertThat(results).allMatch(CompletableFuture::join);
    }

    @Test
    void nobodyPassesABarrierBeforeTheLastArrives() {
        List<Long> passed = SimulatedRanks.run(sim, 4, job -> {
            job.host().sleep(Duration.ofSeconds(job.rank()));
            job.barrier(TIMEOUT);
            return job.host().nanoTime();
        });
        assertThat(passed).allSatisfy(nanos -> assertThat(nanos).isBetween(3_000_000_000L, 3_100_000_000L));
    }

    @Test
    void ranksThatNeverJoinAreNamedAtTheDeadline() {
        VerbsException failure = SimulatedRanks.run(
                        sim, LocalJob.ofSize(12), 1, job -> failure(() -> job.barrier(TIMEOUT)))
                .getFirst();
        assertThat(failure.reason()).isEqualTo(VerbsException.Reason.TIMED_OUT);
        assertThat(failure)
                .hasMessageContaining("ranks 1, 2, 3, 4, 5, 6, 7, 8 and 3 more did not reach the barrier")
                .hasMessageContaining("10000 ms")
                .hasMessageContaining("never joined");
    }

    @Test
    void aRankThatLeavesEndsTheWaitAtOnce() {
        List<String> said = SimulatedRanks.run(sim, 2, job -> {
            job.barrier(TIMEOUT);
            return job.rank() == 1
                    ? ""
                    : failure(() -> job.exchange(new byte[1], TIMEOUT)).getMessage();
        });
        assertThat(said.getFirst()).isEqualTo("rank 1 left the job before the exchange (collective call 2)");
        assertThat(sim.nanoTime()).isLessThan(TIMEOUT.toNanos());
    }

    @Test
    void differentCallsFailOnEveryRankAndEndTheJob() {
        List<VerbsException> failures = SimulatedRanks.run(sim, 3, job -> {
            VerbsException failure = job.rank() == 2
                    ? failure(() -> job.barrier(TIMEOUT))
                    : failure(() -> job.exchange(new byte[0], TIMEOUT));
            assertThatThrownBy(() -> job.barrier(TIMEOUT))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("out of step");
            return failure;
        });
        assertThat(failures).extracting(VerbsException::reason).containsOnly(VerbsException.Reason.INVALID);
        assertThat(failures.getFirst()).hasMessageContaining("rank 0 called exchange but rank 2 called barrier");
    }

    @Test
    void badRanksAndValuesAreRefusedAndLeakNothing() {
        Host host = sim.addHost("one");
        LocalJob ranks = LocalJob.ofSize(1);
        assertThatThrownBy(() -> LocalJob.ofSize(0)).hasMessageContaining("at least 1 rank");
        assertThatThrownBy(() -> ranks.join(host, 1)).hasMessageContaining("ranks 0 to 0, not 1");
        Job job = ranks.join(host, 0);
        assertThatThrownBy(() -> ranks.join(host, 0)).hasMessageContaining("joined already");
        assertThatThrownBy(() -> job.exchange(new byte[Job.MAX_VALUE_BYTES + 1], TIMEOUT))
                .isInstanceOf(IllegalArgumentException.class);
        assertThat(job.exchange(new byte[Job.MAX_VALUE_BYTES], TIMEOUT)).hasSize(1);
        job.close();
        job.close();
        assertThatThrownBy(() -> job.barrier(TIMEOUT)).hasMessageContaining("closed");
        assertThat(sim.usage("one").openObjects()).isZero();
    }
}
