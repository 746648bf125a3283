package dev.verbatim.cli.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.mock;

import dev.verbatim.cli.platform.Ranks;
import dev.verbatim.cli.platform.SimulatedPlatform;
import dev.verbatim.cli.report.Failure;
import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.fastpath.job.Mesh;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PairTest {
    private static final Plan PINGPONG = new Plan(Plan.Kind.PINGPONG, 100, 20, 1);
    private static final Plan STREAM = new Plan(Plan.Kind.STREAM, 100, 20, 1);

    private static void run(Function<Pair, Findings> leader, Function<Pair, Findings> follower) {
        Duration timeout = Duration.ofSeconds(5);
        new Ranks(new SimulatedPlatform(1, DeviceProfile.strict()), timeout).runAll(2, job -> {
            try (Arena arena = job.host().openArena();
                    Mesh mesh = Mesh.connect(job, EndpointConfig.defaults(), timeout)) {
                return (job.rank() == 0 ? leader : follower).apply(new Pair(mesh.channel(1 - job.rank()), arena));
            }
        });
    }

    /** Returns a side whose message 13 has a bit flipped on its way into the channel. */
    private static Pair corrupting(Pair pair) {
        Channel channel = mock(Channel.class, call -> {
            if (call.getArguments().length > 1
                    && call.getArgument(0).equals(13)
                    && call.getArgument(1) instanceof MemorySegment source) {
                source.set(ValueLayout.JAVA_BYTE, 99, (byte) (source.get(ValueLayout.JAVA_BYTE, 99) ^ 1));
            }
            return delegatesTo(pair.channel()).answer(call);
        });
        return new Pair(channel, pair.arena());
    }

    @Test
    void aCorruptedMessageFailsTheRunWhereItWasFound() {
        for (Plan plan : List.of(PINGPONG, STREAM)) {
            assertThatThrownBy(() -> run(pair -> corrupting(pair).lead(plan), pair -> pair.follow(_ -> plan)))
                    .isInstanceOf(Failure.class)
                    .hasMessageStartingWith("rank 1: verification failed: message 13 from rank 0")
                    .hasMessageContaining("offset 99");
        }
    }

    @Test
    void aCorruptedReplyFailsTheRun() {
        assertThatThrownBy(() -> run(
                        pair -> pair.lead(PINGPONG), pair -> corrupting(pair).follow(_ -> PINGPONG)))
                .hasMessageStartingWith("rank 0: verification failed: message 13 from rank 1");
    }

    @ParameterizedTest
    @CsvSource({
        "PINGPONG, 100, 0",
        "PINGPONG, 100, 1",
        "STREAM, 100, 0",
        "STREAM, 100, 1",
        "STREAM, 50000, 0",
        "STREAM, 50000, 1"
    })
    void aKilledPeerEndsTheRunAtOnce(Plan.Kind kind, long size, int victim) {
        Plan endless = new Plan(kind, size, Integer.MAX_VALUE, 1);
        LocalJob ranks = LocalJob.ofSize(2);
        try (Simulation sim = Simulation.create(1)) {
            for (int rank : new int[] {0, 1}) {
                sim.spawn("rank" + rank, host -> {
                    Mesh mesh = Mesh.connect(ranks.join(host, rank), EndpointConfig.defaults(), Duration.ofSeconds(5));
                    Pair pair = new Pair(mesh.channel(1 - rank), host.openArena());
                    if (rank != victim) {
                        host.executor().execute(() -> {
                            host.sleep(Duration.ofNanos(300_000));
                            sim.kill("rank" + victim);
                        });
                    }
                    return rank == 0 ? pair.lead(endless) : pair.follow(plan -> plan);
                });
            }
            assertThatThrownBy(sim::run).hasCauseInstanceOf(ChannelException.class);
            assertThat(Duration.ofNanos(sim.nanoTime())).isLessThan(Duration.ofSeconds(5));
        }
    }

    @Test
    void sidesThatDisagreeAreBothShown() {
        assertThatThrownBy(() -> run(pair -> pair.lead(PINGPONG), pair -> pair.follow(_ -> STREAM)))
                .hasMessageContaining("rank 0 runs 'pingpong --size 100 --count 20 --seed 1' but rank 1 runs 'stream");
    }

    @Test
    void anotherProgramIsRecognised() {
        assertThatThrownBy(() -> run(
                        pair -> {
                            pair.channel().send(7, new byte[3]);
                            return pair.lead(PINGPONG);
                        },
                        pair -> pair.follow(plan -> plan)))
                .hasMessageContaining("another program");
    }
}
