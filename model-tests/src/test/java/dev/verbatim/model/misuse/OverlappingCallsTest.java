package dev.verbatim.model.misuse;

import static dev.verbatim.model.misuse.Peers.CONFIG;
import static dev.verbatim.model.misuse.Peers.TIMEOUT;
import static dev.verbatim.model.misuse.Peers.line;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.fastpath.job.Mesh;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.SimulationException;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

@SuppressWarnings("CheckReturnValue") // These programs are careless on purpose.
class OverlappingCallsTest {
    private static final Duration MOMENT = Duration.ofMillis(1);

    @Test
    void anOverlapNamesBothThreadsAndBothLinesEvenIfItIsCaught() {
        try (Simulation sim = Simulation.create(1)) {
            Endpoint endpoint = Endpoint.open(sim.addHost("client"), CONFIG);
            String[] lines = {line(1), line(4)};
            endpoint.host().spawn("poller", () -> endpoint.progressUntil(() -> false, TIMEOUT));
            sim.spawn("client", host -> {
                host.sleep(MOMENT);
                return catchThrowable(() -> endpoint.poll(_ -> {}));
            });
            SimulationException failure = catchThrowableOfType(SimulationException.class, sim::run);
            assertThat(failure.hazard()).contains(Hazard.OVERLAPPING_CALLS);
            assertThat(failure.getMessage().lines().findFirst().orElseThrow())
                    .contains("two threads use the endpoint", "'client'", "'client/poller'")
                    .contains(lines);
        }
    }

    @Test
    void everyCallOfTheOwnersIsRefusedAndChangesNothing() {
        Peers.run(CONFIG, peers -> {
            peers.sim.waive(Hazard.OVERLAPPING_CALLS);
            peers.in.send(1, new byte[8]);
            RetainedMessage message = peers.out.receive(TIMEOUT);
            Claim claim = peers.out.claim(2, 8, TIMEOUT).putLong(0, 42);
            whileTheOwnerWaits(peers, () -> {
                for (Runnable call : callsOfTheOwner(peers, message, claim)) {
                    assertThatIllegalStateException()
                            .isThrownBy(call::run)
                            .withMessageStartingWith("two threads use the endpoint");
                }
            });
            claim.commit();
            try (RetainedMessage sent = peers.in.receive(TIMEOUT)) {
                assertThat(sent.getLong(0)).isEqualTo(42);
            }
            assertThat(peers.client.channels()).containsExactly(peers.out);
            assertThat(peers.out.isOpen()).isTrue();
        });
    }

    @Test
    void callsThatAnyThreadMayMakePass() {
        Peers.run(CONFIG, peers -> {
            peers.in.send(1, new byte[8]);
            RetainedMessage message = peers.out.receive(TIMEOUT);
            whileTheOwnerWaits(peers, () -> {
                assertThat(message.toByteArray()).hasSize(8);
                message.close();
                assertThat(peers.out.isOpen()).isTrue();
                assertThat(peers.out.maxClaimBytes()).isPositive();
                assertThat(peers.out.counters().snapshot()).containsEntry("messagesReceived", 1L);
                peers.client.expose(peers.allocate(8), Access.REMOTE_READ).close();
                peers.client.group().pin(peers.allocate(8)).close();
                peers.client.wakeup();
            });
        });
    }

    @Test
    void aTestMayLookFromItsOwnThreadWhileTheOwnerWaits() {
        Peers.run(CONFIG, peers -> {
            peers.sim.spawn("client", _ -> peers.client.progressUntil(() -> false, MOMENT.multipliedBy(100)));
            peers.sim.advance(MOMENT);
            assertThat(peers.client.channels()).containsExactly(peers.out);
            assertThat(peers.out.failure()).isEmpty();
            assertThat(peers.out.isFlushed()).isTrue();
            peers.sim.run();
        });
    }

    @Test
    void anEndpointMayBeHandedOverAfterACallThatEndedByAnError() {
        Peers.run(CONFIG, peers -> {
            peers.in.send(1, new byte[8]);
            Error thrown = new StackOverflowError();
            assertThatThrownBy(() -> peers.deliver(message -> {
                        message.channel().send(2, new byte[8]);
                        throw thrown;
                    }))
                    .isSameAs(thrown);
            peers.sim.spawn("client", _ -> peers.out.trySend(3, new byte[8], 0));
            peers.sim.run();
            List<Integer> tags = new ArrayList<>();
            peers.deliver(message -> tags.add(message.tag()));
            assertThat(tags).containsExactly(2, 3);
        });
    }

    @Test
    void aThreadThatACrashHasFrozenInsideACallOverlapsNothing() {
        for (boolean inHandler : List.of(false, true)) {
            Peers.run(CONFIG, peers -> {
                if (inHandler) {
                    peers.in.send(1, new byte[8]);
                }
                peers.sim.spawnDaemon("client", host -> peers.client.poll(_ -> host.sleep(TIMEOUT), TIMEOUT));
                peers.sim.advance(MOMENT);
                peers.sim.crash("client");
                assertThat(peers.client.channels()).containsExactly(peers.out);
                peers.client.abort();
                assertThat(peers.out.state()).isEqualTo(Channel.State.CLOSED);
            });
        }
    }

    @Test
    void aJobTakesOneThreadAtATime() {
        try (Simulation sim = Simulation.create(1)) {
            Job job = LocalJob.ofSize(2).join(sim.addHost("rank"), 0);
            for (int thread = 0; thread < 2; thread++) {
                sim.spawn("rank", _ -> catchThrowable(() -> job.barrier(TIMEOUT)));
            }
            assertThatThrownBy(sim::run).hasMessageContaining("two threads use the job");
        }
    }

    @Test
    void aMeshThatIsInterruptedWhileItConnectsLeavesNoThreadBehind() {
        for (int seed = 0; seed < 8; seed++) {
            try (Simulation sim = Simulation.create(seed)) {
                Host host = sim.addHost("rank");
                Task<Throwable> rank = sim.spawn("rank", _ -> {
                    try (Job job = LocalJob.ofSize(2).join(host, 0)) {
                        Throwable thrown = catchThrowable(() -> Mesh.connect(job, CONFIG, TIMEOUT));
                        assertThat(Thread.interrupted()).isTrue();
                        return thrown;
                    }
                });
                sim.after(MOMENT, rank::interrupt);
                sim.run();
                assertThat(((VerbsException) rank.get()).reason()).isEqualTo(VerbsException.Reason.INTERRUPTED);
                assertThat(rank.get()).hasNoSuppressedExceptions();
            }
        }
    }

    private static void whileTheOwnerWaits(Peers peers, Runnable other) {
        peers.sim.spawn("client", _ -> peers.client.progressUntil(() -> false, MOMENT.multipliedBy(100)));
        peers.sim.spawn("client", host -> {
            host.sleep(MOMENT);
            other.run();
            return null;
        });
        peers.sim.run();
    }

    private static List<Runnable> callsOfTheOwner(Peers peers, RetainedMessage message, Claim claim) {
        Endpoint endpoint = peers.client;
        Channel channel = peers.out;
        InetSocketAddress address = channel.remoteAddress();
        MemorySegment memory = peers.allocate(8);
        return List.of(
                () -> endpoint.listen(address),
                () -> endpoint.accept(TIMEOUT),
                endpoint::tryAccept,
                () -> endpoint.connect(address, TIMEOUT),
                () -> endpoint.startConnect(address, TIMEOUT),
                endpoint::channels,
                () -> endpoint.poll(_ -> {}),
                () -> endpoint.poll(_ -> {}, TIMEOUT),
                endpoint::progress,
                () -> endpoint.progressUntil(() -> true, TIMEOUT),
                () -> endpoint.setLanding((_, _, _) -> null),
                () -> endpoint.startShutdown(TIMEOUT),
                () -> endpoint.shutdown(TIMEOUT),
                endpoint::abort,
                endpoint::close,
                channel::failure,
                () -> channel.attach(null),
                () -> channel.receive(TIMEOUT),
                channel::tryReceive,
                channel::pause,
                channel::resume,
                () -> channel.startShutdown(TIMEOUT),
                () -> channel.shutdown(TIMEOUT),
                channel::abort,
                channel::close,
                () -> channel.send(0, memory),
                () -> channel.trySend(0, memory),
                () -> channel.claim(0, 8, TIMEOUT),
                () -> channel.tryClaim(0, 8),
                channel::isFlushed,
                () -> channel.flush(TIMEOUT),
                () -> channel.read(peers.remote, 0, memory, TIMEOUT),
                () -> channel.write(peers.remote, 0, memory, TIMEOUT),
                () -> channel.fetchAdd(peers.remote, 0, 1, TIMEOUT),
                () -> channel.compareSwap(peers.remote, 0, 1, 2, TIMEOUT),
                () -> channel.tryRead(peers.remote, 0, memory, 0),
                () -> channel.tryFetchAdd(peers.remote, 0, 1, 0),
                message::retain,
                () -> claim.putLong(0, 0),
                claim::commit,
                claim::abort,
                claim::close);
    }
}
