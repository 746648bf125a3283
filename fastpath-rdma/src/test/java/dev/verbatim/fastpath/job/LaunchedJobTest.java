package dev.verbatim.fastpath.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(60)
class LaunchedJobTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);
    private static final Duration BRIEF = Duration.ofMillis(200);

    private final Host host = RealTime.host();

    private <T> List<T> run(FakeLauncher launcher, int started, Function<Job, T> program) {
        List<CompletableFuture<T>> ranks = IntStream.range(0, started)
                .mapToObj(rank -> Job.fromLauncher(host, launcher.environment(rank), TIMEOUT))
                .map(job -> RealTime.start(() -> {
                    try (job) {
                        return program.apply(job);
                    }
                }))
                .toList();
        return ranks.stream().map(CompletableFuture::join).toList();
    }

    private static VerbsException failure(Runnable call) {
        return catchThrowableOfType(VerbsException.class, call::run);
    }

    private static byte[] value(int rank, int length) {
        byte[] value = new byte[length];
        new Random(rank).nextBytes(value);
        return value;
    }

    @ParameterizedTest
    @CsvSource({"1024, 0", "1024, 1", "1024, 470", "1024, 65536", "17, 0", "17, 100"})
    void valuesOfAnyBytesSurviveTheLaunchersLimit(int limit, int length) throws IOException {
        try (FakeLauncher launcher = new FakeLauncher(3, limit, UnaryOperator.identity())) {
            List<String> names = run(launcher, 3, job -> {
                job.barrier(TIMEOUT);
                assertThat(job.exchange(value(job.rank(), length), TIMEOUT))
                        .containsExactly(value(0, length), value(1, length), value(2, length));
                return job.toString();
            });
            assertThat(names).containsExactly("rank 0 of 3", "rank 1 of 3", "rank 2 of 3");
            assertThat(launcher.finalized()).isEqualTo(3);
        }
    }

    @ParameterizedTest
    @CsvSource({"1024, 6", "1024, 3000", "17, 6", "18, 30"})
    void aRankFetchesLittleMoreThanItsOwnParts(int limit, int part) throws IOException {
        int size = 5;
        AtomicInteger fetched = new AtomicInteger();
        UnaryOperator<String> counting = reply -> {
            fetched.addAndGet(reply.startsWith("cmd=get_result") ? 1 : 0);
            return reply;
        };
        try (FakeLauncher launcher = new FakeLauncher(size, limit, counting)) {
            List<List<byte[]>> dealt = run(launcher, size, job -> {
                try (Selector selector = host.openSelector()) {
                    return job.deal(
                            value(job.rank(), size * part),
                            Deadline.after(host, TIMEOUT),
                            new Waiter.Sleeping(host, selector));
                }
            });

            for (int to = 0; to < size; to++) {
                for (int from = 0; from < size; from++) {
                    assertThat(dealt.get(to).get(from))
                            .isEqualTo(Arrays.copyOfRange(value(from, size * part), to * part, (to + 1) * part));
                }
            }
            int piecesOfAPart = Math.ceilDiv(part / 3 * 4, Math.min(limit - 1, 640));
            assertThat(fetched.get()).isLessThanOrEqualTo(size * size * (piecesOfAPart + 2));
        }
    }

    @Test
    void aMissingRankEndsTheWaitAtTheDeadline() throws IOException {
        try (FakeLauncher launcher = new FakeLauncher(2, 1024, UnaryOperator.identity())) {
            VerbsException failure = run(launcher, 1, job -> failure(() -> job.barrier(Duration.ofSeconds(1))))
                    .getFirst();
            assertThat(failure.reason()).isEqualTo(Reason.TIMED_OUT);
            assertThat(failure).hasMessageContaining("not all 2 ranks reached the barrier");
            assertThat(launcher.finalized()).isOne();
        }
    }

    @Test
    void differentCallsAreNamed() throws IOException {
        try (FakeLauncher launcher = new FakeLauncher(2, 1024, UnaryOperator.identity())) {
            List<VerbsException> failures = run(
                    launcher,
                    2,
                    job -> job.rank() == 0
                            ? failure(() -> job.barrier(TIMEOUT))
                            : failure(() -> job.exchange(new byte[3], TIMEOUT)));
            assertThat(failures.get(0)).hasMessageContaining("rank 0 called barrier but rank 1 called exchange");
            assertThat(failures.get(1)).hasMessageContaining("rank 1 called exchange but rank 0 called barrier");
        }
    }

    static Stream<Arguments> faults() {
        return Stream.of(
                Arguments.of("rank=0", "rank=1", Reason.INVALID, "a rank from 0 to 0"),
                Arguments.of("size=1", "size=many", Reason.INVALID, "a size from 1"),
                Arguments.of("subversion=1 rc=0", "subversion=1 rc=-1", Reason.INVALID, "refused init"),
                Arguments.of("cmd=maxes.*", "HTTP/1.1 400", Reason.INVALID, "'HTTP/1.1 400' where PMI-1 has cmd=maxes"),
                Arguments.of("kvs_1_0", "x".repeat(5000), Reason.INVALID, "over 4096 bytes"),
                Arguments.of("put_result rc=0", "put_result rc=-1", Reason.INVALID, "refused put"),
                Arguments.of("get_result rc=0", "get_result rc=-1", Reason.INVALID, "rank 0 took no part"),
                Arguments.of("(value=.*).", "$1", Reason.INVALID, "cut or changed the value of rank 0"),
                Arguments.of("(value=.*).", "$1!", Reason.INVALID, "cut or changed the value of rank 0"),
                Arguments.of("barrier_out", "barrier_out rc=1 msg=no_fence", Reason.INVALID, "refused barrier_in"),
                Arguments.of("barrier_out", FakeLauncher.HANG_UP, Reason.DISCONNECTED, "lost the launcher"));
    }

    @ParameterizedTest(name = "{0}: {3}")
    @MethodSource("faults")
    void aWrongAnswerIsExplained(String honest, String wrong, Reason reason, String message) throws IOException {
        try (FakeLauncher launcher = new FakeLauncher(1, 1024, reply -> reply.replaceFirst(honest, wrong))) {
            VerbsException failure = failure(() -> {
                try (Job job = Job.fromLauncher(host, launcher.environment(0), TIMEOUT)) {
                    job.exchange(new byte[30], TIMEOUT);
                }
            });
            assertThat(failure).hasMessageContaining(message);
            assertThat(failure.reason()).isEqualTo(reason);
        }
    }

    @Test
    void aSilentLauncherEndsTheWaitAtTheDeadline() throws IOException {
        try (FakeLauncher launcher = new FakeLauncher(1, 1024, _ -> "")) {
            assertThat(failure(() -> Job.fromLauncher(host, launcher.environment(0), BRIEF)))
                    .hasMessageContaining("did not answer within 200 ms");
        }
    }

    @Test
    void aLauncherThatHasGoneIsUnreachable() throws IOException {
        // Bound and not listening, so that nothing else can have the port.
        try (java.net.Socket bound = new java.net.Socket()) {
            bound.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            Map<String, String> environment = Map.of("PMI_PORT", "127.0.0.1:" + bound.getLocalPort(), "PMI_ID", "0");
            assertThat(failure(() -> Job.fromLauncher(host, environment, TIMEOUT))
                            .reason())
                    .isEqualTo(Reason.UNREACHABLE);
        }
    }

    @Test
    void anUnusableEnvironmentNamesTheCure() {
        assertThat(failure(() -> LauncherAddress.in(Map.of()))).hasMessageContaining("PMI_PORT is not set");
        assertThat(failure(() -> LauncherAddress.in(Map.of("PMI_FD", "5")))).hasMessageContaining("PMI_RANK");
        assertThat(failure(() -> LauncherAddress.in(Map.of("PMI_FD", "5", "PMI_RANK", "2", "PMI_SIZE", "2"))))
                .hasMessageContaining("below PMI_SIZE");
        assertThat(failure(() -> LauncherAddress.in(Map.of("PMI_PORT", "node", "PMI_ID", "0"))))
                .hasMessageContaining("NAME:PORT");
        assertThat(failure(() -> LauncherAddress.in(Map.of("PMI_PORT", "node:1"))))
                .hasMessageContaining("PMI_ID");
        assertThat(LauncherAddress.in(Map.of("PMI_PORT", "::1:80", "PMI_ID", "3")))
                .hasToString("[::1]:80");
    }
}
