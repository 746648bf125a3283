package dev.verbatim.benchmarks;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.sim.Fuzzer;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/** Seeds of one client, written in plain Java and on {@link Host}: two callers hand 20 calls to the endpoint's thread. */
final class ThreadedSeed {
    private static final int CALLS_EACH = 10;
    private static final int SEEDS = 500;
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private ThreadedSeed() {}

    /** Takes "plain" or "host", and a number of rounds. Prints the nanoseconds of a seed in the last; with none, runs one seed. */
    static void main(String[] arguments) {
        Fuzzer fuzzer = Fuzzer.of("client", simulation -> {
            simulation.spawn("server", FuzzedSeed::serve);
            simulation.spawn("client", host -> {
                try (Endpoint endpoint = Endpoint.open(host, EndpointConfig.defaults())) {
                    host.sleep(Duration.ofMillis(100));
                    Channel channel = endpoint.connect(host.resolve("server:1"), TIMEOUT);
                    int calls = arguments[0].equals("plain") ? plain(channel) : onHost(host, channel);
                    channel.shutdown(TIMEOUT);
                    return calls;
                }
            });
            simulation.run();
        });
        run(fuzzer, 0);
        long nanos = 0;
        for (int round = Integer.parseInt(arguments[1]); round > 0; round--) {
            long start = System.nanoTime();
            for (int seed = 0; seed < SEEDS; seed++) {
                run(fuzzer, seed);
            }
            nanos = (System.nanoTime() - start) / SEEDS;
        }
        System.out.println(nanos);
    }

    private static void run(Fuzzer fuzzer, long seed) {
        fuzzer.run(fuzzer.scenario(seed)).failure().ifPresent(failure -> {
            throw failure;
        });
    }

    private static int call(Channel channel) {
        channel.send(1, new byte[SteppedEcho.BYTES]);
        try (RetainedMessage reply = channel.receive(TIMEOUT)) {
            return reply.tag();
        }
    }

    private static int plain(Channel channel) throws Exception {
        BlockingQueue<CompletableFuture<Integer>> calls = new LinkedBlockingQueue<>();
        Callable<Integer> caller = () -> {
            int sum = 0;
            for (int count = 0; count < CALLS_EACH; count++) {
                CompletableFuture<Integer> reply = new CompletableFuture<>();
                calls.put(reply);
                sum += reply.get();
            }
            return sum;
        };
        try (ExecutorService pool = Executors.newFixedThreadPool(2)) {
            List<Future<Integer>> sums = List.of(pool.submit(caller), pool.submit(caller));
            for (int count = 0; count < 2 * CALLS_EACH; count++) {
                calls.take().complete(call(channel));
            }
            return sums.getFirst().get() + sums.getLast().get();
        }
    }

    private static int onHost(Host host, Channel channel) {
        Mailbox<Mailbox<Integer>> calls = new Mailbox<>(host);
        Callable<Integer> caller = () -> {
            int sum = 0;
            for (int count = 0; count < CALLS_EACH; count++) {
                Mailbox<Integer> reply = new Mailbox<>(host);
                calls.put(reply);
                sum += reply.take();
            }
            return sum;
        };
        List<Task<Integer>> sums = List.of(host.spawn("one", caller), host.spawn("other", caller));
        for (int count = 0; count < 2 * CALLS_EACH; count++) {
            calls.take().put(call(channel));
        }
        return sums.getFirst().join(TIMEOUT) + sums.getLast().join(TIMEOUT);
    }

    private static final class Mailbox<T> {
        private final Queue<T> items = new ArrayDeque<>();
        private final Lock lock;
        private final Condition filled;

        Mailbox(Host host) {
            lock = host.newLock();
            filled = lock.newCondition();
        }

        void put(T item) {
            lock.lock();
            try {
                items.add(item);
                filled.signal();
            } finally {
                lock.unlock();
            }
        }

        T take() {
            lock.lock();
            try {
                while (items.isEmpty()) {
                    filled.awaitUninterruptibly();
                }
                return items.remove();
            } finally {
                lock.unlock();
            }
        }
    }
}
