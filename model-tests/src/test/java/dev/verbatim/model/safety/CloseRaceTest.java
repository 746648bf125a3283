package dev.verbatim.model.safety;

import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UD;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.SharedReceiveQueue;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Transition;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A close that races another thread's call ends that thread's work with {@code IllegalStateException}, and no other. */
@Tag("neutral")
class CloseRaceTest {
    private static final int ROUNDS = 12;

    /** What to close, and the call that other threads repeat meanwhile. */
    private record Race(AutoCloseable victim, Runnable use) {}

    @Test
    void queuePairAgainstPosts() {
        race(loop -> {
            QueuePair qp = loop.queuePair(RC);
            return new Race(qp, () -> {
                qp.postWrite(1, loop.region, 0, 8, loop.remote, 64, SIGNALED);
                qp.postReceive(2);
                loop.completions.poll(4, Completion::throwIfFailed);
            });
        });
    }

    @Test
    void queuePairAgainstQueriesAndTransitions() {
        race(loop -> {
            QueuePair qp = loop.queuePair(RC);
            return new Race(qp, () -> qp.modify(Transition.to(qp.state())));
        });
    }

    @Test
    void completionQueueAgainstPollsAndArming() {
        race(loop -> {
            CompletionChannel channel = loop.own(loop.device.createCompletionChannel());
            CompletionQueue queue = loop.device.createCompletionQueue(
                    CompletionQueueSpec.ofDepth(8).channel(channel));
            return new Race(queue, () -> {
                queue.poll(4, Completion::throwIfFailed);
                queue.arm();
            });
        });
    }

    @Test
    void sharedReceiveQueueAgainstPosts() {
        race(loop -> {
            SharedReceiveQueue queue = loop.domain.createSharedReceiveQueue(1024, 1);
            return new Race(queue, () -> queue.postReceive(1));
        });
    }

    @Test
    void regionAgainstPosts() {
        race(loop -> {
            QueuePair qp = loop.queuePair(RC);
            MemoryRegion source = loop.domain.allocate(4096);
            return new Race(source, () -> {
                qp.postWrite(1, source, 0, 8, loop.remote, 0, SIGNALED);
                discardCompletions(loop);
            });
        });
    }

    @Test
    void addressHandleAgainstPosts() {
        race(loop -> {
            QueuePair qp = loop.queuePair(UD);
            AddressHandle handle = loop.domain.createAddressHandle(qp.address());
            return new Race(handle, () -> {
                qp.postDatagram(1, loop.region, 0, 8, handle, qp.number(), Loopback.DATAGRAM_KEY, SIGNALED);
                discardCompletions(loop);
            });
        });
    }

    @Test
    void windowAgainstBinds() {
        race(loop -> {
            QueuePair qp = loop.queuePair(RC);
            MemoryWindow window = loop.domain.createWindow();
            return new Race(window, () -> {
                qp.post(loop.domain
                        .newSendBatch(1)
                        .bind(1, window, loop.region, 0, 8, Set.of(REMOTE_READ))
                        .flags(SIGNALED));
                discardCompletions(loop);
            });
        });
    }

    @Test
    void channelAgainstWaits() {
        race(loop -> {
            CompletionChannel channel = loop.device.createCompletionChannel();
            return new Race(channel, () -> channel.await(Long.MAX_VALUE));
        });
    }

    @Test
    void deviceAgainstWaits() {
        race(loop -> {
            Device device = loop.host.openDevice();
            return new Race(device, () -> device.awaitEvent(Long.MAX_VALUE));
        });
    }

    @Test
    void listenerAgainstWaits() {
        race(loop -> {
            Listener listener = loop.host.listen(
                    new InetSocketAddress(loop.device.port().addresses().getFirst(), 0));
            return new Race(listener, () -> listener.await(Long.MAX_VALUE));
        });
    }

    @Test
    void selectorAgainstASelect() {
        race(1, loop -> {
            Selector selector = loop.host.openSelector();
            selector.add(loop.device, () -> {});
            return new Race(selector, () -> selector.select(Long.MAX_VALUE));
        });
    }

    @Test
    void watchedChannelAgainstASelect() {
        race(1, loop -> {
            Selector selector = loop.own(loop.host.openSelector());
            CompletionChannel channel = loop.device.createCompletionChannel();
            selector.add(channel, () -> {});
            return new Race(channel, () -> {
                assertThat(selector.select(loop.host.deadlineAfter(Duration.ofMillis(1))))
                        .isZero();
                channel.poll();
            });
        });
    }

    // Requests that were posted before the close may fail: they name what has gone.
    private static void discardCompletions(Loopback loop) {
        loop.completions.poll(4, _ -> {});
    }

    private static void race(Function<Loopback, Race> prepare) {
        race(2, prepare);
    }

    private static void race(int users, Function<Loopback, Race> prepare) {
        for (int round = 0; round < ROUNDS; round++) {
            try (Loopback loop = new Loopback()) {
                Race race = prepare.apply(loop);
                loop.own(race.victim());
                CountDownLatch started = new CountDownLatch(users);
                List<Task<Throwable>> tasks = new ArrayList<>();
                for (int user = 0; user < users; user++) {
                    tasks.add(loop.host.spawn("user", () -> repeatUntilItThrows(started, race.use())));
                }
                // Rounds differ in how far the users get, and two threads close at once.
                Duration headStart = Duration.ofNanos(round * 200_000L);
                Callable<Boolean> close = () -> {
                    started.await();
                    Thread.sleep(headStart);
                    race.victim().close();
                    return true;
                };
                List.of(loop.host.spawn("closer", close), loop.host.spawn("closer", close))
                        .forEach(closer -> closer.join(Loopback.PATIENCE));
                for (Task<Throwable> task : tasks) {
                    assertThat(task.join(Loopback.PATIENCE))
                            .isExactlyInstanceOf(IllegalStateException.class)
                            .hasMessageContaining("closed");
                }
            }
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // On one processor the device and the closers need a turn too.
    private static Throwable repeatUntilItThrows(CountDownLatch started, Runnable use) {
        started.countDown();
        long deadline = System.nanoTime() + Loopback.PATIENCE.toNanos();
        try {
            while (System.nanoTime() - deadline < 0) {
                use.run();
                Thread.yield();
            }
            return new AssertionError("the call still works long after the close");
        } catch (RuntimeException e) {
            return e;
        }
    }
}
