package dev.verbatim.sim.exact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.VerbsException.Reason;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The connection manager's patience, backlog and ports. */
class ConnectionLimitsTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final long FLIGHT_NANOS = 10_000;
    private static final long RETRY_NANOS = 250_000_000;

    @Test
    void aRequestIsTriedAgainEveryQuarterOfASecond() {
        for (int lost : new int[] {0, 1, 15}) {
            try (Bench bench = new Bench()) {
                Listener listener = bench.b.host.listen(bench.b.host.resolve("b:1"));
                bench.cut();
                connect(bench, listener, MINUTE);
                advanceTo(bench, FLIGHT_NANOS + lost * RETRY_NANOS - 1);
                bench.heal();
                assertThat(listener.poll()).isNull();
                bench.sim.advance(Duration.ofNanos(1));
                assertThat(listener.poll()).isNotNull();
            }
        }
    }

    @Test
    void aRequestIsGivenUpAfter15RetriesOrAtItsDeadline() {
        assertFailsAt(FLIGHT_NANOS + 15 * RETRY_NANOS, MINUTE, Reason.UNREACHABLE);
        assertFailsAt(1_000_000_000, Duration.ofSeconds(1), Reason.TIMED_OUT);
    }

    @Test
    void aListenerHolds1024RequestsAndRefusesTheNext() {
        try (Bench bench = new Bench()) {
            Listener listener = bench.b.host.listen(bench.b.host.resolve("b:1"));
            List<Connection> held = Stream.generate(() -> connect(bench, listener, MINUTE))
                    .limit(1024)
                    .toList();
            bench.settle();
            Connection extra = connect(bench, listener, MINUTE);
            bench.settle();
            assertThat(held).allMatch(connection -> connection.poll() == Connection.State.CONNECTING);
            assertThat(extra.poll()).isEqualTo(Connection.State.FAILED);
            assertThat(extra.failure().orElseThrow().reason()).isEqualTo(Reason.REJECTED);
        }
    }

    @Test
    void portsArePickedFrom32768OnAndSkipThoseInUse() {
        try (Bench bench = new Bench()) {
            bench.b.host.listen(bench.b.host.resolve("b:32769"));
            assertThat(Stream.generate(() -> bench.b.host.listen(bench.b.host.resolve("b:0")))
                            .limit(2))
                    .map(listener -> listener.address().getPort())
                    .containsExactly(32_768, 32_770);
        }
    }

    private static void assertFailsAt(long nanos, Duration timeout, Reason reason) {
        try (Bench bench = new Bench()) {
            Listener listener = bench.b.host.listen(bench.b.host.resolve("b:1"));
            bench.cut();
            Connection connection = connect(bench, listener, timeout);
            advanceTo(bench, nanos - 1);
            assertThat(connection.poll()).isEqualTo(Connection.State.CONNECTING);
            advanceTo(bench, nanos);
            assertThat(connection.poll()).isEqualTo(Connection.State.FAILED);
            assertThat(connection.failure().orElseThrow().reason()).isEqualTo(reason);
        }
    }

    private static Connection connect(Bench bench, Listener listener, Duration timeout) {
        Connection connection =
                bench.a.pd.createQueuePair(bench.a.spec()).startConnect(listener.address(), new byte[0], timeout);
        assertThat(connection.poll()).isEqualTo(Connection.State.CONNECTING);
        return connection;
    }

    private static void advanceTo(Bench bench, long nanos) {
        bench.sim.advance(Duration.ofNanos(nanos - bench.sim.nanoTime()));
    }
}
