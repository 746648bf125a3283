package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.machine.Cluster;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.schedule.FreeScheduler;
import dev.verbatim.testsupport.Log;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Verbs;
import dev.verbatim.verbs.WorkFailedException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FreeRunningTest {
    private static Host open(long seed) {
        return Verbs.open(HostOptions.defaults().setting("verbatim.sim.seed", Long.toString(seed)));
    }

    private static Host open(String setting, String value) {
        return Verbs.open(HostOptions.defaults().provider("sim").setting("verbatim.sim." + setting, value));
    }

    @Test
    void theClockAndTheFabricKeepUpWhileTheProgramIsBusyElsewhere() throws InterruptedException {
        try (Host host = open(4);
                End a = new End(host);
                End b = new End(host)) {
            a.connectTo(b);
            long start = host.nanoTime();
            a.qp.postWrite(1, a.region, 0, End.BYTES, b.region.remote(), 0, SIGNALED);

            Thread.sleep(50);

            assertThat(a.cq.poll(1, Completion::throwIfFailed)).isOne();
            assertThat(host.nanoTime() - start).isGreaterThanOrEqualTo(46_000_000);
        }
    }

    @Test
    void aVirtualClockMovesOnlyWithTheProgramsCalls() throws InterruptedException {
        try (Host host = open("clock", "Virtual")) {
            long start = host.nanoTime();
            Thread.sleep(10);
            assertThat(host.nanoTime()).isEqualTo(start);
        }
    }

    private static void overlapReceives(End end) {
        end.qp.initialize();
        for (int id = 0; id < 3; id++) {
            end.qp.postReceive(id, end.region, 0, 8);
        }
        end.cq.poll(1, _ -> {});
    }

    @Test
    void hazardsAreOffOrSaidOnceOrThrown() {
        try (Log log = new Log()) {
            try (Host host = open("hazards", "off");
                    End end = new End(host)) {
                overlapReceives(end);
                assertThat(log.lines()).isEmpty();
            }
            try (Host host = open("hazards", " 'Warn' ");
                    End end = new End(host)) {
                overlapReceives(end);
                assertThat(log.lines())
                        .singleElement()
                        .asString()
                        .contains("OVERLAPPING_DESTINATIONS", "FreeRunningTest.overlapReceives");
            }
            try (Host host = open("hazards", "fail");
                    End end = new End(host)) {
                assertThatThrownBy(() -> overlapReceives(end)).hasMessageContaining("OVERLAPPING_DESTINATIONS");
            }
        }
    }

    @Test
    void aMisspeltSettingIsWarnedOf() {
        System.setProperty("verbatim.sim.hazard", "fail");
        try (Log log = new Log();
                Host _ = open(5)) {
            assertThat(log.lines()).anyMatch(line -> line.startsWith("verbatim.sim.hazard is no setting"));
        } finally {
            System.clearProperty("verbatim.sim.hazard");
        }
    }

    @Test
    void faultsAreNamedByMixOrByKind() {
        try (Host host = open("faults", "none, queue-pair error");
                End a = new End(host);
                End b = new End(host)) {
            a.connectTo(b);
            WorkFailedException failure = null;
            for (int id = 0; id < 20_000 && failure == null; id++) {
                a.qp.postWrite(id, a.region, 0, 8, b.region.remote(), 0, SIGNALED);
                failure = a.awaitOutcome();
            }
            assertThat(failure).isNotNull();
            assertThat(Stream.of(a.device.pollEvent(), b.device.pollEvent())
                            .filter(Objects::nonNull)
                            .map(AsyncEvent::kind))
                    .contains(AsyncEvent.Kind.QP_FATAL);
        }
        assertThatThrownBy(() -> open("faults", "hostil"))
                .hasMessageContainingAll("verbatim.sim.faults", "packet_loss");
        assertThatThrownBy(() -> open("faults", "host_crash")).hasMessageContaining("needs a Simulation");
    }

    @Test
    void pollsAloneMoveTheFabric() {
        try (Host host = open(1);
                End a = new End(host);
                End b = new End(host)) {
            a.connectTo(b);
            a.memory.fill((byte) 9);
            a.qp.postWrite(1, a.region, 0, End.BYTES, b.region.remote(), 0, SIGNALED);
            while (a.cq.poll(1, Completion::throwIfFailed) == 0) {
                Thread.onSpinWait();
            }
            assertThat(b.memory.mismatch(a.memory)).isEqualTo(-1);
        }
    }

    @Test
    void aWaitingThreadDoesNotTimeOutBeforeAnotherHasHadItsRealTime() throws Exception {
        try (Host host = open(2);
                End a = new End(host, PathSettings.defaults().ackTimeout(Duration.ofSeconds(1)));
                End b = new End(host)) {
            a.qp.connect(b.qp.address());
            a.qp.postWrite(1, a.region, 0, 8, b.region.remote(), 0, SIGNALED);
            long realStart = System.nanoTime();
            long virtualStart = host.nanoTime();
            host.sleep(Duration.ofMillis(100));
            long virtualNanos = host.nanoTime() - virtualStart;
            long realNanos = System.nanoTime() - realStart;
            Task<WorkFailedException> waiter = host.spawn("waiter", a::awaitOutcome);
            b.qp.connect(a.qp.address());

            long creditNanos = 4_000_000;
            assertThat(realNanos).isGreaterThanOrEqualTo(virtualNanos - creditNanos);
            assertThat(waiter.join(Duration.ofSeconds(30))).isNull();
        }
    }

    @Test
    void oneThreadSeesTheSameRunWhateverRealTimeDoes() {
        assertThat(timesOfRun(false)).isEqualTo(timesOfRun(true));
    }

    private static List<Long> timesOfRun(boolean dawdle) {
        Host host = new Cluster(new FreeScheduler(3), 0)
                .add("m", DeviceProfile.strict(), 1)
                .open(HostOptions.defaults());
        List<Long> times = new ArrayList<>();
        try (End a = new End(host);
                End b = new End(host)) {
            a.connectTo(b);
            for (int i = 0; i < 5; i++) {
                a.qp.postSend(i, a.region, 0, 5000, SIGNALED);
                LockSupport.parkNanos(dawdle ? 3_000_000 : 0);
                host.sleep(Duration.ofMillis(5));
                b.qp.postReceive(i, b.region, 0, 5000);
                a.awaitSuccess();
                times.add(host.nanoTime());
            }
        }
        return times;
    }

    @Test
    void aProfileIsChosenByAnyOrdinarySpelling() {
        try (Host host = Verbs.open(HostOptions.defaults().setting("verbatim.sim.profile", " InfiniBand "));
                Device device = host.openDevice("SIM1:1")) {
            assertThat(device.port().linkLayer()).isEqualTo(LinkLayer.INFINIBAND);
        }
        assertThatThrownBy(() -> Verbs.open(HostOptions.defaults().setting("verbatim.sim.profile", "mlx5")))
                .hasMessageContainingAll("verbatim.sim.profile", "mlx5", "out-of-order");
    }
}
