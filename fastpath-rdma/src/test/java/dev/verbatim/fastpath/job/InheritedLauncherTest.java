package dev.verbatim.fastpath.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Selector;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Ranks in JVMs of their own, under a launcher that offers a descriptor alone. */
@EnabledOnOs(OS.LINUX)
@Timeout(120)
class InheritedLauncherTest {
    private static final String REDIRECT = "<&$PMI_FD";

    private final List<Process> started = new ArrayList<>();

    @AfterEach
    void stop() {
        started.forEach(Process::destroyForcibly);
    }

    @Test
    void ranksExchangeOverStandardInputAndKeepTheirOutput() throws IOException {
        // Slurm adds a code to every reply.
        try (FakeLauncher launcher = new FakeLauncher(
                2, 1024, reply -> reply.replaceFirst("^cmd=(maxes|my_kvsname|barrier_out|finalize_ack)", "$0 rc=0"))) {
            Process first = start(launcher, 0, REDIRECT);
            Process second = start(launcher, 1, REDIRECT);

            assertThat(output(first)).contains("rank 0 of 2 heard [0, 1]", "can do so only once");
            assertThat(output(second)).contains("rank 1 of 2 heard [0, 1]");
            assertThat(launcher.finalized()).isEqualTo(2);
        }
    }

    @Test
    void withoutTheRedirectionTheErrorGivesIt() throws IOException {
        try (FakeLauncher launcher = new FakeLauncher(1, 1024, UnaryOperator.identity())) {
            assertThat(output(start(launcher, 0, ""))).contains("bash -c 'exec java ... " + REDIRECT + "'");
        }
    }

    private Process start(FakeLauncher launcher, int rank, String redirect) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(
                "bash",
                "-c",
                launcher.openDescriptor(rank) + "; exec \"$@\" " + redirect,
                "bash",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Program.class.getName());
        builder.environment().remove("PMI_PORT");
        started.add(builder.redirectErrorStream(true).start());
        return started.getLast();
    }

    private static String output(Process process) throws IOException {
        return new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }

    /** A rank that prints only after it has closed its job. */
    static final class Program {
        private static final Duration TIMEOUT = Duration.ofSeconds(60);

        private Program() {}

        public static void main(String[] arguments) {
            Host host = stub(Host.class);
            String result;
            try (Job job = Job.fromLauncher(host, TIMEOUT)) {
                result = job + " heard "
                        + job.exchange(new byte[] {(byte) job.rank()}, TIMEOUT).stream()
                                .map(value -> value[0])
                                .toList();
                job.barrier(TIMEOUT);
            }
            System.out.println(result);
            try (Job again = Job.fromLauncher(host, TIMEOUT)) {
                System.out.println(again);
            } catch (IllegalStateException refused) {
                System.out.println(refused.getMessage());
            }
        }

        /** A clock and a selector, without the seconds that Mockito takes to start. */
        private static <T> T stub(Class<T> type) {
            return type.cast(Proxy.newProxyInstance(
                    type.getClassLoader(), new Class<?>[] {type}, (_, method, given) -> switch (method.getName()) {
                        case "nanoTime" -> System.nanoTime();
                        case "deadlineAfter" -> System.nanoTime() + ((Duration) given[0]).toNanos();
                        case "openSelector" -> stub(Selector.class);
                        case "select" -> {
                            LockSupport.parkNanos((Long) given[0] - System.nanoTime());
                            yield 0;
                        }
                        default -> null;
                    }));
        }
    }
}
