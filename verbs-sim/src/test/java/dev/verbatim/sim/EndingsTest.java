package dev.verbatim.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Verbs;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What is left after a thread, a process, a device or a whole run has ended. */
class EndingsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final byte[] NO_DATA = {};

    private final Simulation sim = Simulation.create(1);

    @AfterEach
    void close() {
        sim.close();
    }

    private Connection connectToServer(QueuePair queuePair) {
        sim.spawnDaemon(
                "server",
                host -> host.listen(host.resolve(":1"))
                        .await(Long.MAX_VALUE)
                        .accept(new End(host).qp, NO_DATA, PATIENCE));
        return queuePair.connect(sim.host("server").resolve("server:1"), NO_DATA, PATIENCE);
    }

    @Test
    void joiningFromTheTestsThreadThrowsTheSimulationsFailure() {
        Task<Object> sleeper = sim.spawn("a", host -> {
            host.sleep(PATIENCE);
            return null;
        });
        sim.spawn("b", _ -> {
            throw new IllegalStateException("boom");
        });
        assertThatThrownBy(() -> sleeper.join(PATIENCE))
                .isInstanceOf(SimulationException.class)
                .hasMessageContaining("boom");
    }

    @Test
    void aBodyThatIsKilledBeforeItsFirstTurnNeverRuns() {
        AtomicBoolean ran = new AtomicBoolean();
        sim.spawn("a", _ -> ran.getAndSet(true));
        sim.kill("a");
        sim.run();
        assertThat(ran).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aThreadThatADyingOneStartsIsStoppedToo(boolean wholeRun) {
        List<Task<Object>> heirs = new ArrayList<>();
        sim.spawnDaemon("a", host -> {
            try {
                host.sleep(Duration.ofDays(1));
            } finally {
                heirs.add(host.spawn("heir", () -> {
                    host.sleep(Duration.ofDays(1));
                    return null;
                }));
            }
        });
        sim.advance(Duration.ofMillis(1));
        if (wholeRun) {
            sim.close();
        } else {
            sim.kill("a");
            sim.advance(Duration.ofMillis(1));
            assertThat(heirs).isEmpty();
            sim.close();
        }
        assertThat(heirs).singleElement().matches(Task::isDone);
    }

    @Test
    void whatAScheduledActionThrowsFailsTheRunAndReachesNoBody() {
        List<Exception> caught = new ArrayList<>();
        sim.spawn("a", host -> {
            try {
                host.sleep(PATIENCE);
            } catch (IllegalArgumentException e) {
                caught.add(e);
            }
            return null;
        });
        sim.after(Duration.ofSeconds(1), () -> sim.crash("misspelt"));
        assertThatThrownBy(sim::run).hasMessageContainingAll("a scheduled action threw", "misspelt");
        assertThat(caught).isEmpty();
    }

    @Test
    void aScheduledActionCannotWait() {
        Host host = sim.addHost("a");
        sim.after(Duration.ofSeconds(1), () -> host.sleep(PATIENCE));
        assertThatThrownBy(() -> sim.advance(PATIENCE)).hasMessageContaining("cannot wait");
    }

    @Test
    void aQueuePairOfAFailedDeviceCannotBeBroughtUp() {
        End near = new End(sim.addHost("near"));
        End far = new End(sim.addHost("far"));
        sim.failDevice("near", "sim0");
        assertThatThrownBy(() -> near.connectTo(far))
                .hasFieldOrPropertyWithValue("reason", VerbsException.Reason.DEVICE_FAILED);
    }

    @Test
    void aRestartDoesNotAnnounceTheConnectionsThatTheCrashEnded() {
        Connection connection = connectToServer(new End(sim.addHost("client")).qp);
        sim.advance(Duration.ofMillis(1));
        sim.restart("server");
        assertThat(connection.awaitDisconnected(PATIENCE.toNanos())).isFalse();
    }

    @Test
    void aWaitForTheEndOfAConnectionNoticesThatItsSetUpTimedOut() {
        Host server = sim.addHost("server");
        Listener silent = server.listen(server.resolve("server:1"));
        Connection connection =
                new End(sim.addHost("client")).qp.startConnect(silent.address(), NO_DATA, Duration.ofSeconds(1));
        assertThat(connection.awaitDisconnected(PATIENCE.toNanos())).isTrue();
        assertThat(sim.nanoTime()).isEqualTo(1_000_000_000L);
    }

    @Test
    void aSingleOwnersConnectionRefusesOtherThreadsUnharmedUntilTheOwnerHasEnded() {
        End client = new End(sim.addHost("client"));
        List<Connection> made = new ArrayList<>();
        Task<Object> owner = sim.spawn("client", host -> {
            made.add(connectToServer(
                    client.pd.createQueuePair(QueuePairSpec.reliable(client.cq).singleOwner())));
            host.sleep(Duration.ofSeconds(2));
            assertThat(made.getFirst().poll()).isEqualTo(Connection.State.ESTABLISHED);
            return null;
        });
        sim.advance(Duration.ofSeconds(1));
        assertThatThrownBy(made.getFirst()::close).isInstanceOf(WrongThreadException.class);
        owner.join(PATIENCE);
        made.getFirst().close();
        made.getFirst().queuePair().close();
    }

    @Test
    void aFinishedBodysThreadHasEndedBeforeAnyOtherRuns() {
        for (int round = 0; round < 2000; round++) {
            Task<Thread> task = sim.spawn("a", _ -> Thread.currentThread());
            sim.run();
            assertThat(task.get().isAlive()).isFalse();
        }
    }

    @Test
    void aJoinedTasksThreadHasEndedOnAFreeRunningHost() {
        try (Host host = Verbs.open(HostOptions.defaults().provider("sim"))) {
            for (int round = 0; round < 200; round++) {
                assertThat(host.spawn("brief", Thread::currentThread)
                                .join(PATIENCE)
                                .isAlive())
                        .isFalse();
            }
        }
    }
}
