package dev.verbatim.sim;

import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_ATOMIC;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Verbs;
import dev.verbatim.verbs.VerbsException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.locks.Lock;
import java.util.function.IntToLongFunction;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ten times the job takes about ten times the work, which is counted and never timed. */
class ScaleTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    /** Each loan that a hazard check looks at goes into a list, so allocation counts them. */
    @Test
    void atomicsThatShareAResultWordAreCheckedAsOne() {
        assertLinear(300, count -> {
            try (Simulation sim = Simulation.builder().traceEvents(0).build();
                    Device device = sim.addHost("a").openDevice();
                    ProtectionDomain domain = device.createProtectionDomain();
                    CompletionQueue completions = device.createCompletionQueue(2 * count);
                    MemoryRegion region = domain.allocate(64 + 8L * count, LOCAL_WRITE, REMOTE_ATOMIC);
                    QueuePair queuePair = domain.createQueuePair(
                            QueuePairSpec.reliable(completions).sendDepth(count).receiveDepth(count))) {
                queuePair.connect(queuePair.address());
                long before = THREADS.getCurrentThreadAllocatedBytes();
                for (int id = 0; id < count; id++) {
                    queuePair.postFetchAdd(id, region, 8, region.remote(), 0, 1, SIGNALED);
                    queuePair.postReceive(id, region, 64 + 8L * id, 8);
                }
                for (int left = count; left > 0; left -= completions.poll(64, Completion::throwIfFailed)) {
                    sim.advance(Duration.ofMillis(1));
                }
                assertThat(region.segment().get(JAVA_LONG, 0)).isEqualTo(count);
                return THREADS.getCurrentThreadAllocatedBytes() - before;
            }
        });
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void closingAQueuePairRemovesItsCompletionsAndKeepsTheOrderOfTheOthers(long seed) {
        RandomGenerator random = new SplittableRandom(seed);
        try (Simulation sim = Simulation.builder().traceEvents(0).build();
                Device device = sim.addHost("a").openDevice();
                ProtectionDomain domain = device.createProtectionDomain();
                CompletionQueue completions = device.createCompletionQueue(1024);
                MemoryRegion region = domain.allocate(8 * 1000, LOCAL_WRITE)) {
            Map<Long, QueuePair> unpolled = new LinkedHashMap<>();
            QueuePair[] queuePairs = new QueuePair[6];
            for (long id = 0; id < 1000; id++) {
                int place = random.nextInt(queuePairs.length);
                if (queuePairs[place] == null) {
                    queuePairs[place] = domain.createQueuePair(
                            QueuePairSpec.reliable(completions).receiveDepth(256));
                    queuePairs[place].initialize();
                    queuePairs[place].modify(Transition.to(QueuePairState.ERR));
                }
                QueuePair queuePair = queuePairs[place];
                assertThat(queuePair.postReceive(id, region, 8 * id, 8)).isTrue();
                unpolled.put(id, queuePair);
                sim.advance(Duration.ofMillis(1));
                if (random.nextInt(8) == 0) {
                    queuePair.close();
                    queuePairs[place] = null;
                    unpolled.values().removeIf(queuePair::equals);
                } else if (random.nextInt(10) == 0) {
                    List<Long> expected = unpolled.keySet().stream().limit(3).toList();
                    List<Long> polled = new ArrayList<>();
                    completions.poll(3, completion -> polled.add(completion.id()));
                    assertThat(polled).isEqualTo(expected);
                    expected.forEach(unpolled::remove);
                }
            }
            Stream.of(queuePairs).filter(Objects::nonNull).forEach(QueuePair::close);
            assertThat(completions.poll(1, _ -> {})).isZero();
        }
    }

    @Test
    void aReleaseWakesOnlySomeOfALocksWaiters() {
        assertLinear(50, count -> {
            try (Simulation sim = Simulation.builder().traceEvents(0).build()) {
                Host host = sim.addHost("a");
                Lock lock = host.newLock();
                List<Task<Boolean>> tasks = Stream.generate(() -> host.spawn("contender", () -> hold(host, lock)))
                        .limit(count)
                        .toList();
                long steps = 0;
                while (sim.step()) {
                    steps++;
                }
                assertThat(tasks).allMatch(Task::get);
                return steps;
            }
        });
    }

    @Test
    void waitersThatAreInterruptedAsTheyWakePassTheLockOn() {
        try (Simulation sim = Simulation.create(1)) {
            Host host = sim.addHost("a");
            Lock lock = host.newLock();
            List<Task<Boolean>> quitters = new ArrayList<>();
            Task<Boolean> last;
            lock.lock();
            try {
                while (quitters.size() < 40) {
                    quitters.add(host.spawn("quitter", () -> hold(host, lock)));
                }
                sim.advance(Duration.ofMillis(1));
                last = host.spawn("last", () -> hold(host, lock));
                sim.advance(Duration.ofMillis(1));
            } finally {
                lock.unlock();
            }
            quitters.forEach(Task::interrupt);
            assertThat(last.join(PATIENCE)).isTrue();
        }
    }

    @Test
    void sleepersOfTheFreeRunningSimulatorAreNotWokenByOthersWork() throws InterruptedException {
        int rounds = 100;
        try (Host host = Verbs.open(HostOptions.defaults().provider("sim"))) {
            List<Thread> sleepers = new ArrayList<>();
            for (int left = 30; left > 0; left--) {
                sleepers.add(Thread.ofPlatform()
                        .start(() -> assertThatThrownBy(() -> host.sleep(Duration.ofDays(1)))
                                .isInstanceOf(VerbsException.class)));
            }
            for (int round = 0; round < rounds; round++) {
                host.sleep(Duration.ofMillis(1));
            }
            long waits = sleepers.stream()
                    .mapToLong(
                            thread -> THREADS.getThreadInfo(thread.threadId()).getWaitedCount())
                    .sum();
            for (Thread sleeper : sleepers) {
                sleeper.interrupt();
                assertThat(sleeper.join(PATIENCE)).isTrue();
            }
            // One of them keeps time while this thread does not. Waking all would make 30 a round.
            assertThat(waits).isLessThan(15L * rounds);
        }
    }

    private static boolean hold(Host host, Lock lock) {
        try {
            lock.lockInterruptibly();
            try {
                host.sleep(Duration.ofNanos(1000));
                return true;
            } finally {
                lock.unlock();
            }
        } catch (InterruptedException | VerbsException interrupted) {
            return false;
        }
    }

    private static void assertLinear(int count, IntToLongFunction work) {
        var _ = work.applyAsLong(count);
        assertThat(work.applyAsLong(10 * count)).isLessThan(20 * work.applyAsLong(count));
    }
}
