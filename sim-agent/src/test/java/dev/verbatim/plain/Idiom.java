package dev.verbatim.plain;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collections;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.Timer;
import java.util.TimerTask;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Exchanger;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Small programs in plain Java. Each checks its own behaviour, takes a known number of virtual minutes, and returns
 * something that the seed decides.
 */
@SuppressWarnings({
    "FutureReturnValueIgnored",
    "JavaUtilDate",
    "ThreadPriorityCheck",
    "ImmutableEnumChecker",
    "WaitNotInLoop",
    "UnnecessaryMethodReference"
})
enum Idiom {
    PLATFORM_THREADS(1, () -> race(task -> new Thread(task).start())),
    VIRTUAL_THREADS(1, () -> race(Thread::startVirtualThread)),
    THREAD_SUBCLASS(
            1,
            () -> race(task -> new Thread() {
                @Override
                public void run() {
                    task.run();
                }
            }.start())),
    JOINS(4, () -> List.of(join(Thread.ofPlatform()), join(Thread.ofVirtual()))),
    INTERRUPTS(10, () -> List.of(interrupts(Thread.ofPlatform()), interrupts(Thread.ofVirtual()))),
    THREAD_STATES(1, Idiom::states),
    WAIT_AND_NOTIFY(2, Idiom::waitAndNotify),
    PARKS(3, Idiom::parks),
    LOCKS(5, () -> {
        ReadWriteLock readWrite = new ReentrantReadWriteLock();
        return List.of(
                exclude(new ReentrantLock()),
                exclude(new ReentrantLock(true)),
                exclude(readWrite.writeLock()),
                exclude(new ReentrantReadWriteLock(true).writeLock()),
                exclude(new StampedLock().asWriteLock()));
    }),
    CONDITIONS(2, () -> {
        Lock lock = new ReentrantLock();
        Condition never = lock.newCondition();
        lock.lock();
        try {
            assertFalse(never.await(1, MINUTES));
            assertFalse(never.awaitUntil(new Date(System.currentTimeMillis() + 60_001)));
            return System.nanoTime();
        } finally {
            lock.unlock();
        }
    }),
    SYNCHRONIZERS(3, Idiom::synchronizers),
    QUEUES(7, Idiom::queues),
    FIXED_POOL(2, () -> race(Executors.newFixedThreadPool(3))),
    CACHED_POOL(1, () -> race(Executors.newCachedThreadPool())),
    THREAD_PER_TASK(1, () -> race(Executors.newVirtualThreadPerTaskExecutor())),
    FORK_JOIN_POOL(1, () -> race(new ForkJoinPool(4))),
    SCHEDULED_POOL(4, () -> ticks(Executors.newScheduledThreadPool(2))),
    SCHEDULED_FORK_JOIN_POOL(4, () -> ticks(new ForkJoinPool(2))),
    TIMER(1, () -> {
        Timer timer = new Timer();
        try {
            return ring(timer);
        } finally {
            timer.cancel();
        }
    }),
    FUTURES(4, Idiom::futures),
    PARALLEL_STREAM(0, () -> {
        Queue<Integer> order = new ConcurrentLinkedQueue<>();
        assertEquals(4950, IntStream.range(0, 100).parallel().filter(order::add).sum());
        return List.copyOf(order);
    }),
    PUBLISHER(0, () -> {
        Queue<Integer> seen = new ConcurrentLinkedQueue<>();
        CompletableFuture<Void> done;
        try (SubmissionPublisher<Integer> publisher = new SubmissionPublisher<>()) {
            done = CompletableFuture.allOf(publisher.consume(seen::add), publisher.consume(item -> seen.add(-item)));
            IntStream.rangeClosed(1, 5).forEach(publisher::submit);
        }
        done.join();
        assertEquals(10, seen.size());
        return List.copyOf(seen);
    }),
    CONCURRENT_MAPS(1, () -> {
        Map<Integer, Integer> hashed = new ConcurrentHashMap<>();
        Map<Integer, Integer> sorted = new ConcurrentSkipListMap<>();
        Map<Integer, Integer> wrapped = Collections.synchronizedMap(new HashMap<>());
        AtomicInteger next = new AtomicInteger();
        LongAdder made = new LongAdder();
        List<Integer> order = race(task -> Thread.startVirtualThread(() -> {
            for (Map<Integer, Integer> map : List.of(hashed, wrapped)) {
                map.computeIfAbsent(1, _ -> {
                    made.increment();
                    LockSupport.parkNanos(1000);
                    return next.incrementAndGet();
                });
            }
            sorted.put(next.incrementAndGet(), 0);
            task.run();
        }));
        assertEquals(2, made.sum());
        return List.of(order, hashed, wrapped, sorted);
    }),
    CLOCKS(1, Idiom::clocks),
    RANDOMNESS(0, () -> {
        assertEquals(-1_170_105_035, new Random(42).nextInt());
        List<Integer> shuffled = new ArrayList<>(List.of(1, 2, 3, 4, 5, 6, 7, 8));
        Collections.shuffle(shuffled);
        return List.of(
                shuffled,
                new Random().nextLong(),
                Statics.RANDOM.nextLong(),
                Math.random(),
                ThreadLocalRandom.current().nextLong(),
                new SplittableRandom().nextLong(),
                RandomGenerator.getDefault().nextLong(),
                new SecureRandom().nextLong(),
                UUID.randomUUID());
    }),
    HASH_ORDER(0, () -> {
        List<Object> objects = IntStream.range(0, 8).mapToObj(_ -> new Object()).toList();
        Set<Object> byIdentity = Collections.newSetFromMap(new IdentityHashMap<>());
        byIdentity.addAll(objects);
        return List.of(
                new HashSet<>(objects).stream().map(objects::indexOf).toList(),
                byIdentity.stream().map(objects::indexOf).toList(),
                Set.copyOf(objects).stream().map(objects::indexOf).toList(),
                new HashSet<>(List.of(DayOfWeek.values())),
                Map.of("a", 1, "b", 2, "c", 3),
                new Object().toString());
    }),
    SPIN_ON_A_FIELD(0, () -> {
        Flag flag = new Flag();
        Thread.startVirtualThread(() -> {
            LockSupport.parkNanos(100_000);
            flag.raised = true;
        });
        while (!flag.raised) {}
        return System.nanoTime();
    }),
    SPIN_ON_A_VAR_HANDLE(0, () -> {
        VarHandle element = MethodHandles.arrayElementVarHandle(int[].class);
        int[] cell = {0};
        new Thread(() -> element.setRelease(cell, 0, 1)).start();
        while ((int) element.getAcquire(cell, 0) == 0) {
            Thread.yield();
        }
        return System.nanoTime();
    }),
    SPIN_ON_THE_CLOCK(0, () -> {
        long end = System.nanoTime() + 1_000_000;
        while (System.nanoTime() < end) {}
        return System.nanoTime();
    }),
    STATIC_POOL(2, () -> race(Statics.POOL::execute)),
    LAZY_STATIC_POOL(1, () -> race(Statics.lazyPool()::execute)),
    STATIC_SCHEDULER(
            1, () -> Statics.SCHEDULER.schedule(System::nanoTime, 1, MINUTES).get()),
    STATIC_TIMER(1, () -> ring(Statics.TIMER)),
    POOL_LEFT_RUNNING(
            0, () -> Executors.newFixedThreadPool(2).submit(System::nanoTime).get());

    final int minutes;
    final Callable<Object> program;

    Idiom(int minutes, Callable<Object> program) {
        this.minutes = minutes;
        this.program = program;
    }

    interface Step {
        void run() throws Exception;
    }

    static final class Flag {
        volatile boolean raised;
    }

    static final class Statics {
        static final Random RANDOM = new Random();
        static final ExecutorService POOL = Executors.newFixedThreadPool(2);
        static final ScheduledExecutorService SCHEDULER = Executors.newSingleThreadScheduledExecutor();
        static final Timer TIMER = new Timer(true);
        private static ExecutorService lazy;

        static synchronized ExecutorService lazyPool() {
            if (lazy == null) {
                lazy = Executors.newCachedThreadPool();
            }
            return lazy;
        }

        private Statics() {}
    }

    static Runnable unchecked(Step step) {
        return () -> assertDoesNotThrow(step::run);
    }

    static Thread start(Step step) {
        return Thread.ofPlatform().start(unchecked(step));
    }

    /** Returns the order in which four tasks end, each after a minute. */
    private static List<Integer> race(Executor executor) throws InterruptedException {
        List<Integer> order = new ArrayList<>();
        CountDownLatch done = new CountDownLatch(4);
        IntStream.range(0, 4)
                .forEach(id -> executor.execute(unchecked(() -> {
                    Thread.sleep(60_000);
                    synchronized (order) {
                        order.add(id);
                    }
                    done.countDown();
                })));
        done.await();
        assertEquals(4, order.size());
        return order;
    }

    private static List<Integer> race(ExecutorService pool) throws InterruptedException {
        try (pool) {
            return race((Executor) pool);
        }
    }

    private static long join(Thread.Builder builder) throws InterruptedException {
        Thread sleeper = builder.start(unchecked(() -> MINUTES.sleep(2)));
        assertFalse(sleeper.join(Duration.ofSeconds(30)));
        sleeper.join(30_000);
        assertTrue(sleeper.isAlive());
        sleeper.join();
        assertFalse(sleeper.isAlive());
        assertEquals(Thread.State.TERMINATED, sleeper.getState());
        assertThrows(IllegalThreadStateException.class, sleeper::start);
        return System.nanoTime();
    }

    private static long interrupts(Thread.Builder builder) throws InterruptedException {
        Thread main = Thread.currentThread();
        Object monitor = new Object();
        List<Step> waits = List.of(
                () -> Thread.sleep(Long.MAX_VALUE),
                main::join,
                new SynchronousQueue<>()::take,
                new CompletableFuture<>()::get,
                () -> {
                    synchronized (monitor) {
                        while (true) {
                            monitor.wait();
                        }
                    }
                });
        for (Step wait : waits) {
            Thread waiter = builder.start(() -> {
                assertThrows(InterruptedException.class, wait::run);
                assertFalse(Thread.currentThread().isInterrupted());
            });
            MINUTES.sleep(1);
            assertFalse(waiter.isInterrupted());
            waiter.interrupt();
            waiter.join();
        }
        return System.nanoTime();
    }

    private static long states() throws InterruptedException {
        Object monitor = new Object();
        CountDownLatch end = new CountDownLatch(1);
        List<Thread> threads;
        synchronized (monitor) {
            threads = List.of(start(end::await), start(() -> assertTrue(end.await(1, TimeUnit.DAYS))), start(() -> {
                assertFalse(Thread.holdsLock(monitor));
                synchronized (monitor) {
                    assertTrue(Thread.holdsLock(monitor));
                }
            }));
            MINUTES.sleep(1);
            assertEquals(
                    "[WAITING, TIMED_WAITING, BLOCKED]",
                    threads.stream().map(Thread::getState).toList().toString());
        }
        end.countDown();
        for (Thread thread : threads) {
            thread.join();
        }
        return System.nanoTime();
    }

    private static List<Integer> waitAndNotify() throws InterruptedException {
        List<Integer> woken = new ArrayList<>();
        assertThrows(IllegalMonitorStateException.class, () -> woken.wait());
        assertThrows(IllegalMonitorStateException.class, () -> woken.notify());
        List<Thread> waiters = IntStream.range(0, 3)
                .mapToObj(id -> start(() -> {
                    synchronized (woken) {
                        woken.wait();
                        woken.add(id);
                    }
                }))
                .toList();
        MINUTES.sleep(1);
        synchronized (woken) {
            woken.notify();
            woken.wait(60_000);
            assertEquals(1, woken.size());
            woken.notifyAll();
        }
        for (Thread waiter : waiters) {
            waiter.join();
        }
        return woken;
    }

    private static long parks() {
        Thread main = Thread.currentThread();
        LockSupport.unpark(main);
        LockSupport.park();
        LockSupport.parkNanos(MINUTES.toNanos(1));
        LockSupport.parkUntil(main, System.currentTimeMillis() + 60_001);
        start(() -> {
            MINUTES.sleep(1);
            LockSupport.unpark(main);
        });
        LockSupport.park(main);
        return System.nanoTime();
    }

    private static List<Integer> exclude(Lock lock) throws InterruptedException {
        List<Integer> order = new ArrayList<>();
        List<Thread> threads = IntStream.range(0, 3)
                .mapToObj(id -> start(() -> {
                    lock.lock();
                    try {
                        SECONDS.sleep(20);
                        order.add(id);
                    } finally {
                        lock.unlock();
                    }
                }))
                .toList();
        for (Thread thread : threads) {
            thread.join();
        }
        return order;
    }

    private static List<Integer> synchronizers() throws Exception {
        CyclicBarrier barrier = new CyclicBarrier(4);
        Phaser phaser = new Phaser(4);
        Semaphore permit = new Semaphore(1);
        Exchanger<String> exchanger = new Exchanger<>();
        assertFalse(permit.tryAcquire(2, 1, MINUTES));
        assertThrows(TimeoutException.class, () -> exchanger.exchange("", 1, MINUTES));
        return race(task -> start(() -> {
            barrier.await();
            permit.acquire();
            permit.release();
            phaser.arriveAndAwaitAdvance();
            assertEquals("ping", exchanger.exchange("ping"));
            task.run();
        }));
    }

    private static List<Integer> queues() throws InterruptedException {
        List<Integer> taken = new ArrayList<>();
        List<BlockingQueue<Integer>> queues = List.of(
                new ArrayBlockingQueue<>(1),
                new LinkedBlockingQueue<>(1),
                new LinkedBlockingDeque<>(),
                new SynchronousQueue<>(),
                new SynchronousQueue<>(true),
                new LinkedTransferQueue<>(),
                new PriorityBlockingQueue<>());
        for (BlockingQueue<Integer> queue : queues) {
            IntStream.range(0, 3).forEach(id -> start(() -> queue.put(id)));
            taken.addAll(List.of(queue.take(), queue.take(), queue.take()));
            assertNull(queue.poll(1, MINUTES));
        }
        return taken;
    }

    private static long ticks(ScheduledExecutorService pool) throws Exception {
        try (pool) {
            AtomicInteger ticks = new AtomicInteger();
            Future<?> ticking = pool.scheduleAtFixedRate(ticks::incrementAndGet, 30, 60, SECONDS);
            assertEquals(4, pool.schedule(ticks::get, 4, MINUTES).get());
            ticking.cancel(false);
            return System.nanoTime();
        }
    }

    private static long ring(Timer timer) {
        CompletableFuture<Long> rung = new CompletableFuture<>();
        timer.schedule(
                new TimerTask() {
                    @Override
                    public void run() {
                        rung.complete(System.nanoTime());
                    }
                },
                60_001);
        return rung.join();
    }

    private static long futures() throws Exception {
        assertThrows(TimeoutException.class, () -> new CompletableFuture<>().get(1, MINUTES));
        Throwable late = assertThrows(CompletionException.class, new CompletableFuture<>().orTimeout(1, MINUTES)::join);
        assertInstanceOf(TimeoutException.class, late.getCause());
        assertEquals(
                1, new CompletableFuture<>().completeOnTimeout(1, 1, MINUTES).join());
        return CompletableFuture.supplyAsync(() -> 0, CompletableFuture.delayedExecutor(1, MINUTES))
                .thenCombineAsync(CompletableFuture.supplyAsync(() -> 1), (_, _) -> System.nanoTime())
                .get();
    }

    private static List<Object> clocks() throws InterruptedException {
        List<LongSupplier> clocks = List.of(
                System::currentTimeMillis,
                () -> System.nanoTime() / 1_000_000,
                () -> Instant.now().toEpochMilli(),
                () -> Clock.systemUTC().millis(),
                () -> InstantSource.system().millis(),
                () -> LocalDateTime.now(ZoneOffset.UTC)
                        .toInstant(ZoneOffset.UTC)
                        .toEpochMilli(),
                () -> new Date().getTime(),
                () -> Calendar.getInstance().getTimeInMillis());
        long[] before = clocks.stream().mapToLong(LongSupplier::getAsLong).toArray();
        MILLISECONDS.sleep(60_000);
        for (int index = 0; index < before.length; index++) {
            assertEquals(60, (clocks.get(index).getAsLong() - before[index]) / 1000);
        }
        return List.of(Arrays.toString(before), Instant.now());
    }
}
