package dev.verbatim.sim;

import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.testsupport.Log;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Verbs;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which exceptions on which threads fail a run, and which of several a report leads with. */
class ThreadFailuresTest {
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration DAY = Duration.ofDays(1);

    private static Outcome run(Fuzzer.Experiment experiment) {
        Fuzzer fuzzer = Fuzzer.of("threads", experiment).faults(Faults.none());
        return fuzzer.replay(fuzzer.scenario(1));
    }

    /** Runs a daemon beside a client that takes a second. */
    private static Outcome serve(Simulation.Service daemon) {
        return run(sim -> {
            sim.spawnDaemon("server", daemon);
            sim.spawn("client", host -> sleep(host, SECOND));
        });
    }

    private static Object sleep(Host host, Duration duration) {
        host.sleep(duration);
        return "slept";
    }

    private static Object boom(String message) {
        throw new IllegalStateException(message);
    }

    @Test
    void aTaskThatNobodyJoinsFailsTheRunAtItsLine() {
        assertThat(serve(host -> host.spawn("checker", () -> boom("broken"))).summary())
                .startsWith("server/checker, which nobody joined, threw java.lang.IllegalStateException: broken")
                .contains("thrown at dev.verbatim.sim.ThreadFailuresTest.boom");
    }

    @Test
    void soDoesOneThatHasItsFirstTurnAfterTheBodiesHaveFinished() {
        assertThat(run(sim -> sim.spawn("a", host -> host.spawn("late", () -> boom("broken"))))
                        .summary())
                .contains("broken");
        assertThat(run(sim -> sim.addHost("a").executor().execute(() -> boom("broken")))
                        .summary())
                .contains("broken");
    }

    @Test
    void aFailureThatIsTakenIsTheProgramsOwnBusiness() {
        assertThat(run(sim -> {
                            Task<Task<Object>> body = sim.spawn("a", host -> {
                                Task<Object> joined = host.spawn("joined", () -> boom("expected"));
                                host.sleep(SECOND);
                                assertThatThrownBy(() -> joined.join(SECOND)).hasMessage("expected");
                                return host.spawn("taken later", () -> boom("expected too"));
                            });
                            sim.run();
                            assertThatThrownBy(body.get()::get).hasMessage("expected too");
                        })
                        .summary())
                .isEqualTo("passed");
    }

    @Test
    void aPlainSimulationWarnsWhenItsRunEndsAndFailsWhenItCloses() {
        Simulation sim = Simulation.create(1);
        sim.spawn("a", host -> host.spawn("lost", () -> boom("broken")));
        try (Log log = new Log()) {
            sim.run();
            assertThat(log.lines()).singleElement().asString().contains("broken", "closing the simulation fails");
        }
        assertThatThrownBy(sim::close).isInstanceOf(SimulationException.class).hasRootCauseMessage("broken");
    }

    @Test
    void anInterruptThatWasAskedForIsNoFailure() {
        assertThat(run(sim -> {
                            Task<Object> body = sim.spawn("b", host -> sleep(host, DAY));
                            sim.spawn("a", host -> {
                                Task<Object> sleeper = host.spawn("sleeper", () -> sleep(host, DAY));
                                host.spawn("left running", () -> sleep(host, DAY));
                                host.executor().execute(() -> sleep(host, DAY));
                                host.sleep(SECOND);
                                sleeper.interrupt();
                                body.interrupt();
                                return sleep(host, SECOND);
                            });
                        })
                        .summary())
                .isEqualTo("passed");
    }

    @Test
    void butWhatGoesWrongAsTheThreadUnwindsIs() {
        assertThat(serve(host -> host.spawn("worker", () -> {
                            try (AutoCloseable _ = () -> boom("bad cleanup")) {
                                return sleep(host, DAY);
                            }
                        }))
                        .summary())
                .contains("as it unwound: java.lang.IllegalStateException: bad cleanup");
    }

    @Test
    void aThreadMayTripOverWhatItsDaemonClosesAtTheEnd() {
        assertThat(serve(host -> {
                            try (End end = new End(host)) {
                                host.spawn("poller", () -> {
                                    while (true) {
                                        end.cq.poll(1, _ -> {});
                                    }
                                });
                                host.sleep(DAY);
                            }
                        })
                        .summary())
                .isEqualTo("passed");
    }

    @Test
    void butNotOverWhatItsBodyClosedBefore() {
        assertThat(run(sim -> sim.spawn("a", host -> {
                            try (Device device = host.openDevice()) {
                                return host.spawn("late", device::createProtectionDomain);
                            }
                        }))
                        .summary())
                .contains("a/late", "is closed");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAssertionThatSaysMoreThanThatItWasInterruptedIsAFailure(boolean saysMore) {
        assertThat(serve(host -> {
                            try {
                                host.sleep(DAY);
                            } catch (VerbsException e) {
                                throw saysMore ? new AssertionError("a request was lost", e) : new AssertionError(e);
                            }
                        })
                        .failed())
                .isEqualTo(saysMore);
    }

    @Test
    void aCloseThatTheLibraryRefusesAStoppingDaemonIsALeak() {
        assertThat(serve(host -> {
                            try (Device device = host.openDevice();
                                    ProtectionDomain _ = device.createProtectionDomain();
                                    Device _ = device) {
                                host.sleep(DAY);
                            }
                        })
                        .summary())
                .startsWith("LEAK on server")
                .contains("cannot close device");
    }

    @Test
    void threadsThatWaitForEachOthersLocksFailTheRunThoughNoBodyWaits() {
        assertThat(serve(host -> {
                            List<Lock> locks = List.of(host.newLock(), host.newLock());
                            for (List<Lock> order : List.of(locks, locks.reversed())) {
                                host.spawn("locker", () -> {
                                    order.getFirst().lockInterruptibly();
                                    host.sleep(Duration.ofMillis(1));
                                    order.getLast().lockInterruptibly();
                                    return null;
                                });
                            }
                        })
                        .summary())
                .contains("deadlock", "server/locker waits for a lock that server/locker holds at");
    }

    @Test
    void aStoppingDaemonCannotSwallowAnEarlierFailureByJoiningIt() {
        assertThat(serve(host -> {
                            Task<Object> worker = host.spawn("worker", () -> boom("broken"));
                            try {
                                host.sleep(DAY);
                            } finally {
                                worker.get();
                            }
                        })
                        .summary())
                .contains("broken");
    }

    @Test
    void aDaemonThatThrewBeforeTheEndFailsEvenIfItIsStillClosing() {
        assertThat(serve(host -> {
                            try (Slow _ = new Slow(host, DAY)) {
                                boom("broken");
                            }
                        })
                        .summary())
                .contains("server threw java.lang.IllegalStateException: broken");
    }

    @Test
    void whatADaemonThrowsOnceToldToStopIsAWarning() {
        Outcome outcome = serve(host -> {
            try (AutoCloseable _ = () -> boom("bad cleanup")) {
                host.sleep(DAY);
            }
        });

        assertThat(outcome.failed()).isFalse();
        assertThat(outcome.warnings()).singleElement().asString().contains("told to stop", "bad cleanup");
    }

    @Test
    void aLeakShowsTheExceptionThatSkippedTheClosing() {
        Outcome outcome = serve(host -> {
            host.openArena();
            try (AutoCloseable _ = () -> boom("bad cleanup")) {
                host.sleep(DAY);
            }
        });

        assertThat(outcome.summary())
                .startsWith("LEAK on server")
                .contains("arena opened at dev.verbatim.sim.ThreadFailuresTest", "bad cleanup");
    }

    @Test
    void aLeakShowsAnInjectedFailureThatTheProgramCaught() {
        Fuzzer fuzzer = Fuzzer.of("leak", sim -> {
                    Device device = sim.addHost("a").openDevice();
                    assertThatThrownBy(device::createProtectionDomain).isInstanceOf(VerbsException.class);
                })
                .faults(Faults.none().and(Fault.SETUP_FAILURE, 2));

        assertThat(fuzzer.run(fuzzer.scenario(1)).summary()).contains("LEAK", "cannot set up the protection domain");
    }

    @Test
    void aReportLeadsWithTheLostThreadAndShowsTheTimeoutAfterIt() {
        Outcome outcome = run(sim -> sim.spawn("a", host -> {
            host.spawn("worker", () -> boom("the cause"));
            for (long deadline = host.deadlineAfter(SECOND); ; ) {
                host.idle(deadline);
            }
        }));

        assertThat(outcome.summary()).containsSubsequence("the cause", "Then", "the deadline passed");
        assertThat(outcome.failure().orElseThrow()).hasRootCauseMessage("the cause");
    }

    @ParameterizedTest
    @ValueSource(longs = {2, 86_400})
    void andWithAThreadThatWasStillClosingWhenItsPeerFailed(long secondsToClose) {
        Outcome outcome = run(sim -> {
            sim.spawn("server", host -> {
                try (Slow _ = new Slow(host, Duration.ofSeconds(secondsToClose))) {
                    return boom("the cause");
                }
            });
            sim.spawn("client", host -> boom("the echo, having " + sleep(host, SECOND)));
        });

        assertThat(outcome.summary()).startsWith("server threw").containsSubsequence("the cause", "the echo");
    }

    @Test
    void butNotWithOneThatClosedInPeaceAndFailedLater() {
        Outcome outcome = run(sim -> {
            sim.spawn("server", host -> {
                new Slow(host, SECOND.multipliedBy(2)).close();
                return boom("the echo, having " + sleep(host, SECOND));
            });
            sim.spawn("client", host -> boom("the cause, having " + sleep(host, SECOND)));
        });

        assertThat(outcome.summary()).startsWith("client threw");
    }

    @Test
    void andWithAnExceptionWhoseUnwindingCommittedAHazard() {
        Outcome outcome = run(sim -> {
            End end = new End(sim.addHost("a"));
            end.qp.initialize();
            try (MemoryRegion region = end.pd.allocate(8, LOCAL_WRITE)) {
                end.qp.postReceive(1, region, 0, 8);
                boom("the cause");
            }
        });

        assertThat(outcome.summary()).containsSubsequence("the cause", "MEMORY_RELEASED");
        assertThat(outcome.failure().orElseThrow().hazard()).contains(Hazard.MEMORY_RELEASED);
    }

    @Test
    void outsideASimulationAFailureThatNobodyTakesIsLogged() throws InterruptedException {
        try (Log log = new Log();
                Host host = Verbs.open(HostOptions.defaults().provider("sim"))) {
            host.spawn("interrupted", () -> sleep(host, DAY)).interrupt();
            host.spawn("lost", () -> boom("broken"));

            assertThat(log.next())
                    .isEqualTo("task lost failed, and nobody has joined it: java.lang.IllegalStateException: broken");
            assertThat(log.lines()).isEmpty();
        }
    }

    /** Takes a while to close, as an endpoint does. */
    private record Slow(Host host, Duration time) implements AutoCloseable {
        @Override
        public void close() {
            host.sleep(time);
        }
    }
}
