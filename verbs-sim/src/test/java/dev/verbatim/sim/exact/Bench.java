package dev.verbatim.sim.exact;

import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_ATOMIC;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Schedule;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.QueuePairSpec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Two hosts without jitter or faults, so that every count and every delay has one right value. */
final class Bench implements AutoCloseable {
    static final PathSettings PATH = PathSettings.defaults();
    static final int BYTES = 64 * 1024;

    private static final Pattern PACKET =
            Pattern.compile(" *(\\d+)\\.(\\d{3}) us +\\S+ +(?:RC|UC|UD) (\\w+).*, PSN (\\d+)(?:, (\\d+) bytes)?.*");

    /** A packet as it left its port. */
    record Sent(long nanos, String kind, int psn, int bytes) {}

    /** One host, whose queue pair is made on demand. */
    static final class Side {
        final Host host;
        final Device device;
        final ProtectionDomain pd;
        final CompletionQueue cq;
        final MemoryRegion region;
        QueuePair qp;

        private Side(Host host) {
            this.host = host;
            device = host.openDevice();
            pd = device.createProtectionDomain();
            cq = device.createCompletionQueue(256);
            region = pd.allocate(BYTES, LOCAL_WRITE, REMOTE_WRITE, REMOTE_READ, REMOTE_ATOMIC);
        }

        QueuePairSpec spec() {
            return QueuePairSpec.reliable(cq);
        }

        List<CompletionStatus> poll() {
            List<CompletionStatus> statuses = new ArrayList<>();
            int polled;
            do {
                polled = cq.poll(16, completion -> statuses.add(completion.status()));
            } while (polled > 0);
            return statuses;
        }
    }

    final Simulation sim = Simulation.builder()
            .schedule(new Schedule(1, false))
            .traceEvents(10_000)
            .build();
    final Side a;
    final Side b;

    Bench() {
        this(DeviceProfile.strict());
    }

    Bench(DeviceProfile profile) {
        a = new Side(sim.addHost("a", profile));
        b = new Side(sim.addHost("b", profile));
    }

    static Bench connected(PathSettings requester, PathSettings responder) {
        Bench bench = new Bench();
        return bench.connect(bench.a.spec().path(requester), bench.b.spec().path(responder));
    }

    Bench connect(QueuePairSpec requester, QueuePairSpec responder) {
        a.qp = a.pd.createQueuePair(requester);
        b.qp = b.pd.createQueuePair(responder);
        QueuePairAddress first = a.qp.address();
        a.qp.connect(b.qp.address());
        b.qp.connect(first);
        return this;
    }

    void cut() {
        sim.partition("a", "b");
    }

    void heal() {
        sim.heal("a", "b");
    }

    boolean write(int bytes) {
        return a.qp.postWrite(1, a.region, 0, bytes, b.region.remote(), 0, SIGNALED);
    }

    void send(int bytes) {
        assertThat(a.qp.postSend(1, a.region, 0, bytes, SIGNALED)).isTrue();
    }

    /** Lets many round trips pass, but no acknowledgement timeout of the default path. */
    void settle() {
        sim.advance(Duration.ofNanos(200_000));
    }

    /** Fires all events. */
    void finish() {
        for (int steps = 0; sim.step(); steps++) {
            assertThat(steps).as("steps").isLessThan(10_000);
        }
    }

    /** Steps until that many packets of a kind have left. */
    void runUntilSent(String kind, int count) {
        while (sent(kind).size() < count) {
            assertThat(sim.step())
                    .as("more to come before %s number %d", kind, count)
                    .isTrue();
        }
    }

    /** Returns the packets whose kind matches a pattern, lost ones too. */
    List<Sent> sent(String kind) {
        return sim.trace()
                .text()
                .lines()
                .map(PACKET::matcher)
                .filter(Matcher::matches)
                .map(line -> new Sent(
                        Long.parseLong(line.group(1) + line.group(2)),
                        line.group(3),
                        Integer.parseInt(line.group(4)),
                        line.group(5) == null ? 0 : Integer.parseInt(line.group(5))))
                .filter(packet -> packet.kind().matches(kind))
                .toList();
    }

    @Override
    public void close() {
        sim.close();
    }
}
