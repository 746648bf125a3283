package dev.verbatim.fastpath;

import static dev.verbatim.fastpath.Rig.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.sim.Simulation;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class InterruptTest {
    @AfterEach
    void clearTheInterrupt() {
        Thread.interrupted();
    }

    static Stream<Named<BiConsumer<Channel, RemoteMemory>>> callsThatMayWait() {
        MemorySegment word = MemorySegment.ofArray(new byte[8]);
        return Stream.of(
                named("poll", (channel, _) -> channel.endpoint().poll(_ -> {}, TIMEOUT)),
                named("progressUntil", (channel, _) -> channel.endpoint().progressUntil(() -> true, TIMEOUT)),
                named("accept", (channel, _) -> channel.endpoint().accept(TIMEOUT)),
                named("connect", (channel, _) -> channel.endpoint().connect(channel.remoteAddress(), TIMEOUT)),
                named("receive", (channel, _) -> channel.receive(TIMEOUT)),
                named("small send", (channel, _) -> channel.send(0, word)),
                named("large send", (channel, _) -> channel.send(0, new byte[50_000])),
                named("claim", (channel, _) -> channel.claim(0, 8, TIMEOUT)),
                named("flush", (channel, _) -> channel.flush(TIMEOUT)),
                named("read", (channel, remote) -> channel.read(remote, 0, word, TIMEOUT)));
    }

    @ParameterizedTest
    @MethodSource("callsThatMayWait")
    void aCallThatNeedNotWaitNoticesAnInterruptAndChangesNothing(BiConsumer<Channel, RemoteMemory> call) {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            RemoteMemory remote = pair.server()
                    .endpoint
                    .expose(rig.arena.allocate(8), Access.REMOTE_READ)
                    .handle();
            pair.client().polled = false;
            rig.send(pair.in(), 0, 8);
            rig.settle();

            Thread.currentThread().interrupt();
            assertInterrupted(() -> call.accept(pair.out(), remote));

            pair.client().polled = true;
            rig.settle();
            pair.client().assertReceived(8);
            assertThat(pair.out().isOpen()).isTrue();
            assertThat(pair.client().count(Counter.MESSAGES_SENT)).isZero();
            assertThat(pair.client().count(Counter.CHANNELS_FAILED)).isZero();
        }
    }

    @Test
    void aWaitThatFindsWorkInEveryPassNoticesAnInterrupt() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            int[] passes = {0};

            assertInterrupted(() -> pair.client()
                    .endpoint
                    .progressUntil(
                            () -> {
                                var _ = pair.out().trySend(0, new byte[1000], 0);
                                rig.sim.advance(Duration.ofMillis(1));
                                Thread.currentThread().interrupt();
                                return ++passes[0] == 10;
                            },
                            TIMEOUT));

            assertThat(passes[0]).isOne();
        }
    }

    @Test
    void aLargeSendThatIsInterruptedHalfwayClosesItsChannel() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            // A landing is the one piece of a user's code that runs while a send waits.
            pair.client().endpoint.setLanding((_, _, _) -> {
                Thread.currentThread().interrupt();
                return null;
            });
            pair.client().polled = false;
            rig.send(pair.in(), 0, 50_000);
            rig.settle();

            assertInterrupted(() -> pair.out().send(0, new byte[50_000]));

            assertThat(pair.out().failure().orElseThrow().kind()).isEqualTo(ChannelException.Kind.INTERRUPTED);
        }
    }

    @Test
    void anInterruptedThreadStillClosesAndFreesItsEndpoint() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);

            Thread.currentThread().interrupt();
            pair.client().endpoint.close();

            assertThat(Thread.interrupted()).isTrue();
            assertThat(pair.out().state()).isEqualTo(Channel.State.CLOSED);
            assertThat(rig.sim.usage("client").openObjects()).isZero();
        }
    }

    @Test
    void theLastRankToReachABarrierNoticesAnInterrupt() {
        try (Simulation sim = Simulation.create(1);
                Job job = LocalJob.ofSize(1).join(sim.addHost("only"), 0)) {
            Thread.currentThread().interrupt();

            assertInterrupted(() -> job.barrier(TIMEOUT));
        }
    }

    private static void assertInterrupted(Runnable call) {
        try {
            assertThatThrownBy(call::run)
                    .isInstanceOfSatisfying(
                            VerbsException.class,
                            thrown -> assertThat(thrown.reason()).isEqualTo(VerbsException.Reason.INTERRUPTED));
            assertThat(Thread.currentThread().isInterrupted()).isTrue();
        } finally {
            Thread.interrupted();
        }
    }
}
