package dev.verbatim.plain;

import static dev.verbatim.plain.Idiom.start;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockingDetails;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;

import com.github.benmanes.caffeine.cache.AsyncLoadingCache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import com.lmax.disruptor.BlockingWaitStrategy;
import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.SleepingWaitStrategy;
import com.lmax.disruptor.WaitStrategy;
import com.lmax.disruptor.YieldingWaitStrategy;
import com.lmax.disruptor.dsl.Disruptor;
import com.lmax.disruptor.dsl.ProducerType;
import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Outcome;
import dev.verbatim.verbs.Task;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.AgentRunner;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.BusySpinIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.NoOpIdleStrategy;
import org.agrona.concurrent.SleepingIdleStrategy;
import org.agrona.concurrent.SleepingMillisIdleStrategy;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.YieldingIdleStrategy;
import org.agrona.concurrent.ringbuffer.ManyToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Code that was not written for the simulator. */
@SuppressWarnings({"DirectInvocationOnMock", "MockNotUsedInProduction", "ThreadPriorityCheck"
}) // These are what is tested.
final class LibrariesTest {
    private static final int SEEDS = Integer.getInteger("library.seeds", 15);
    private static final int ITEMS = 12;

    /** Every seed must pass and repeat, and the seeds must not all give one result. */
    private static void repeats(Callable<Object> program) {
        AtomicReference<Object> result = new AtomicReference<>();
        Fuzzer fuzzer = Fuzzer.of("library", sim -> {
            Task<Object> task = sim.spawn("a", _ -> program.call());
            sim.run();
            result.set(task.get());
        });
        Set<Object> results = new HashSet<>();
        for (int seed = 1; seed <= SEEDS; seed++) {
            Outcome outcome = fuzzer.run(fuzzer.scenario(seed));
            assertEquals("passed", outcome.summary());
            Object first = result.get();
            assertEquals(outcome.digest(), fuzzer.run(fuzzer.scenario(seed)).digest(), "seed " + seed);
            assertEquals(first, result.get());
            results.add(first);
        }
        assertTrue(results.size() > 1, results::toString);
    }

    /** Two threads produce the even and the odd numbers. */
    private static void produce(IntConsumer producer) throws InterruptedException {
        Thread odd =
                start(() -> IntStream.range(0, ITEMS / 2).map(n -> 2 * n + 1).forEach(producer));
        IntStream.range(0, ITEMS / 2).map(n -> 2 * n).forEach(producer);
        odd.join();
    }

    private static List<Integer> whole(List<Integer> taken) {
        assertEquals(
                IntStream.range(0, ITEMS).boxed().toList(),
                taken.stream().sorted().toList());
        return taken;
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                BackoffIdleStrategy.class,
                BusySpinIdleStrategy.class,
                NoOpIdleStrategy.class,
                SleepingIdleStrategy.class,
                SleepingMillisIdleStrategy.class,
                YieldingIdleStrategy.class
            })
    void agronasAgentDrainsARing(Class<? extends IdleStrategy> strategy) {
        repeats(() -> {
            ManyToOneRingBuffer ring = new ManyToOneRingBuffer(
                    new UnsafeBuffer(ByteBuffer.allocateDirect(64 + RingBufferDescriptor.TRAILER_LENGTH)));
            List<Integer> taken = new ArrayList<>();
            CountDownLatch left = new CountDownLatch(ITEMS);
            Agent drain = new Agent() {
                @Override
                public int doWork() {
                    return ring.read((_, buffer, index, _) -> {
                        taken.add(buffer.getInt(index));
                        left.countDown();
                    });
                }

                @Override
                public String roleName() {
                    return "drain";
                }
            };
            try (AgentRunner runner =
                    new AgentRunner(strategy.getConstructor().newInstance(), thrown -> fail(thrown), null, drain)) {
                AgentRunner.startOnThread(runner);
                produce(item -> {
                    UnsafeBuffer message = new UnsafeBuffer(new byte[4]);
                    message.putInt(0, item);
                    while (!ring.write(1, message, 0, 4)) {
                        Thread.yield();
                    }
                });
                left.await();
            }
            return whole(taken);
        });
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                BlockingWaitStrategy.class,
                SleepingWaitStrategy.class,
                YieldingWaitStrategy.class,
                BusySpinWaitStrategy.class
            })
    void theDisruptorHandsEventsOn(Class<? extends WaitStrategy> strategy) {
        repeats(() -> {
            Disruptor<int[]> disruptor = new Disruptor<>(
                    () -> new int[1],
                    4,
                    Thread.ofPlatform().factory(),
                    ProducerType.MULTI,
                    strategy.getConstructor().newInstance());
            List<Integer> taken = new ArrayList<>();
            CountDownLatch left = new CountDownLatch(ITEMS);
            disruptor.handleEventsWith((event, _, _) -> event[0] /= 2).then((event, _, _) -> {
                taken.add(event[0]);
                left.countDown();
            });
            disruptor.start();
            produce(item -> disruptor.publishEvent((event, _) -> event[0] = 2 * item));
            left.await();
            disruptor.shutdown();
            return whole(taken);
        });
    }

    @Test
    void caffeineLoadsOnceAndExpiresInVirtualTime() {
        repeats(() -> {
            AtomicInteger loads = new AtomicInteger();
            BlockingQueue<Integer> expired = new LinkedBlockingQueue<>();
            AsyncLoadingCache<Integer, Integer> cache = Caffeine.newBuilder()
                    .maximumSize(100)
                    .expireAfterWrite(Duration.ofMinutes(1))
                    .scheduler(Scheduler.systemScheduler())
                    .<Integer, Integer>removalListener((_, value, _) -> expired.add(value))
                    .buildAsync(_ -> loads.getAndIncrement());
            produce(item -> cache.get(item % 3).join());
            assertEquals(3, loads.get());
            assertNull(expired.poll(50, SECONDS));
            return Arrays.asList(expired.take(), expired.take(), expired.take(), System.nanoTime());
        });
    }

    @Test
    void aMockIsCalledFromSimulatedThreads() {
        repeats(() -> {
            IntConsumer listener = mock();
            Idiom.Flag flag = spy(new Idiom.Flag());
            produce(item -> {
                flag.raised = true;
                listener.accept(item);
            });
            verify(listener, times(ITEMS)).accept(anyInt());
            return mockingDetails(listener).getInvocations().stream()
                    .map(call -> call.getArgument(0))
                    .toList();
        });
    }
}
