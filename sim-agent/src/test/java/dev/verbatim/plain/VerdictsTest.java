package dev.verbatim.plain;

import static dev.verbatim.plain.Idiom.start;
import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.verbatim.plain.Idiom.Step;
import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.Scenario;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Verbs;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.StandardProtocolFamily;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Vector;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What the agent finds in a program, and what it refuses. */
@SuppressWarnings({"FutureReturnValueIgnored", "AddressSelection"})
final class VerdictsTest {
    private static final int SEEDS = 200;
    private static final String LINE = "VerdictsTest.java:\\d+";
    private static final Lock STATIC_LOCK = new ReentrantLock();
    private static final BlockingQueue<Object> STATIC_QUEUE = new LinkedBlockingQueue<>();

    static final class Counter {
        int field;
        final int[] array = {0};

        synchronized void increment() {
            field++;
        }
    }

    private static Fuzzer fuzzer(Step program) {
        return Fuzzer.of("verdict", sim -> {
            sim.spawn("a", _ -> {
                program.run();
                return null;
            });
            sim.run();
        });
    }

    /** Finds a failure, shrinks it, and replays it from its token. */
    private static Outcome failureOf(Step program) {
        Fuzzer fuzzer = fuzzer(program);
        Outcome found = fuzzer.search(1, SEEDS).orElseThrow(() -> new AssertionError("no seed fails"));
        assertEquals(
                found.digest(),
                fuzzer.run(Scenario.fromToken(found.scenario().token())).digest());
        return found;
    }

    private static void passes(Step program) {
        assertEquals(
                Optional.empty(),
                fuzzer(program).requireDeterminism(true).search(1, SEEDS / 4).map(Outcome::summary));
    }

    private static void both(Step one, Step other) throws InterruptedException {
        Thread thread = start(other);
        Idiom.unchecked(one).run();
        thread.join();
    }

    private static Step counting(Consumer<Counter> increment) {
        return () -> {
            Counter counter = new Counter();
            both(() -> increment.accept(counter), () -> increment.accept(counter));
            assertEquals(2, counter.field + counter.array[0]);
        };
    }

    static Stream<Arguments> races() {
        VarHandle element = MethodHandles.arrayElementVarHandle(int[].class);
        return Stream.of(
                Arguments.of("the field field", (Consumer<Counter>) counter -> counter.field++),
                Arguments.of("an array of ints", (Consumer<Counter>) counter -> counter.array[0]++),
                Arguments.of("the VarHandle", (Consumer<Counter>) counter ->
                        element.setVolatile(counter.array, 0, (int) element.getVolatile(counter.array, 0) + 1)),
                Arguments.of("a segment or a buffer", (Consumer<Counter>) counter -> {
                    MemorySegment cell = MemorySegment.ofArray(counter.array);
                    cell.set(ValueLayout.JAVA_INT, 0, cell.get(ValueLayout.JAVA_INT, 0) + 1);
                }));
    }

    @ParameterizedTest
    @MethodSource("races")
    void aLostUpdateIsFoundWithBothLines(String variable, Consumer<Counter> increment) {
        Outcome found = failureOf(counting(increment));
        assertThat(found.injections()).hasSizeLessThanOrEqualTo(2);
        assertThat(found.summary())
                .containsPattern(
                        "wrote " + variable + " at .*" + LINE + ".* while .* wrote " + variable + " at .*" + LINE);
    }

    @Test
    @SuppressWarnings({"JdkObsolete", "serial"})
    void aCheckThenActIsFoundWhateverTheDeclaredType() {
        class Count extends AtomicInteger {}
        failureOf(() -> {
            Count count = new Count();
            both(() -> count.set(count.get() + 1), () -> count.set(count.get() + 1));
            assertEquals(2, count.get());
        });
        failureOf(() -> {
            Vector<Integer> vector = new Vector<>();
            both(() -> vector.add(vector.size()), () -> vector.add(vector.size()));
            assertEquals(List.of(0, 1), vector);
        });
    }

    @Test
    @SuppressWarnings("JdkObsolete")
    void aVectorMayBeLockedByItsUser() {
        passes(() -> {
            List<Integer> vector = new Vector<>();
            both(() -> vector.add(1), () -> {
                synchronized (vector) {
                    int size = vector.size();
                    SECONDS.sleep(1);
                    assertEquals(size, vector.size());
                }
            });
        });
    }

    @Test
    void aGuardedUpdatePasses() {
        passes(counting(Counter::increment));
    }

    @Test
    void aCollectionThatIsNotThreadSafeMayNotBeShared() {
        assertThat(failureOf(() -> IntStream.range(0, 50).boxed().parallel().forEach(new ArrayList<Integer>()::add))
                        .summary())
                .containsPattern("a data race on a java.util.ArrayList.*" + LINE + ".* changed it at .*" + LINE);
        assertThat(failureOf(() -> {
                            Map<Long, Long> map = new HashMap<>();
                            both(() -> map.get(1L), () -> map.put(2L, 2L));
                        })
                        .summary())
                .contains("a data race on a java.util.HashMap");
    }

    @SimulationTest(seeds = 50)
    void aCollectionMayBeGuardedOrReadOrKeptByTheTest(Simulation sim) {
        List<String> ofTheTest = new ArrayList<>();
        for (String host : List.of("a", "b")) {
            sim.spawn(host, _ -> {
                Map<Integer, Integer> fixed = new HashMap<>(Map.of(1, 1));
                List<Integer> guarded = new ArrayList<>();
                Step step = () -> {
                    int value = fixed.computeIfAbsent(1, _ -> 2) + guarded.size();
                    synchronized (guarded) {
                        guarded.add(value);
                    }
                };
                both(step, step);
                return ofTheTest.add(host);
            });
        }
        sim.run();
        assertEquals(2, ofTheTest.size());
    }

    /** Lets a WRITE change two words, which the reader takes for one value. */
    private static void readWhileWritten(Consumer<MemorySegment> reader) {
        try (Host host = Verbs.open();
                Device device = host.openDevice();
                ProtectionDomain domain = device.createProtectionDomain();
                CompletionQueue completions = device.createCompletionQueue(4);
                MemoryRegion memory = domain.allocate(128, LOCAL_WRITE, REMOTE_WRITE);
                QueuePair pair = domain.createQueuePair(QueuePairSpec.reliable(completions))) {
            pair.connect(pair.address());
            memory.segment().asSlice(64).fill((byte) 1);
            pair.postWrite(1, memory, 64, 16, memory.remote(), 0, SendFlags.SIGNALED);
            reader.accept(memory.segment());
            while (completions.poll(1, Completion::throwIfFailed) == 0) {
                Thread.onSpinWait();
            }
        }
    }

    @Test
    void aRaceWithTheDeviceIsFound() {
        Outcome found = failureOf(
                () -> readWhileWritten(words -> assertEquals(words.get(JAVA_LONG, 0), words.get(JAVA_LONG, 8))));
        assertThat(found.summary())
                .containsPattern(
                        "read a segment or a buffer at .*" + LINE + ".* while the device was at work, last on .*WRITE");
    }

    @Test
    void aSpinOnRegisteredMemoryLetsTheDeviceMove() {
        passes(() -> readWhileWritten(words -> {
            while (words.get(JAVA_LONG, 8) == 0) {}
        }));
    }

    @Test
    void aDeadlockNamesWhoWaitsForWhom() {
        String summary = failureOf(() -> {
                    Counter monitor = new Counter();
                    Lock lock = new ReentrantLock();
                    both(
                            () -> {
                                synchronized (monitor) {
                                    whileLocked(lock, () -> {});
                                }
                            },
                            () -> whileLocked(lock, monitor::increment));
                })
                .summary();
        assertThat(summary)
                .startsWith("deadlock")
                .containsPattern("a waits for a ReentrantLock that a/thread 2 .* holds at .*" + LINE)
                .containsPattern("a/thread 2 .* waits for the monitor of a .*Counter that a holds at .*" + LINE);
    }

    private static void whileLocked(Lock lock, Step step) throws Exception {
        lock.lock();
        try {
            step.run();
        } finally {
            lock.unlock();
        }
    }

    @Test
    void anExceptionThatEndsAThreadFailsTheRun() {
        for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            assertThat(failureOf(() -> builder.start(() -> List.of().getFirst()).join())
                            .summary())
                    .contains("NoSuchElementException");
        }
    }

    @Test
    void anAssertionInAFutureThatNobodyAsksFailsTheRun() {
        Runnable failing = () -> fail("unheard");
        for (Step program : List.<Step>of(
                () -> Executors.newSingleThreadExecutor().submit(failing),
                () -> CompletableFuture.runAsync(failing),
                () -> CompletableFuture.completedFuture(1).whenComplete((_, _) -> failing.run()),
                () -> new CompletableFuture<>().completeExceptionally(assertThrows(AssertionError.class, failing::run)),
                () -> {
                    try (SubmissionPublisher<Integer> publisher = new SubmissionPublisher<>()) {
                        publisher.consume(_ -> failing.run());
                        publisher.submit(1);
                    }
                },
                () -> ForkJoinPool.commonPool().execute(() -> {
                    throw new IllegalStateException("unheard");
                }),
                () -> ForkJoinPool.commonPool().submit(failing))) {
            assertThat(failureOf(program).summary()).contains("unheard");
        }
    }

    @SimulationTest(seeds = 20)
    void threadsDieWithTheirHost(Simulation sim) {
        AtomicInteger ticks = new AtomicInteger();
        sim.spawnDaemon("server", host -> {
            Executors.newScheduledThreadPool(1).scheduleAtFixedRate(ticks::incrementAndGet, 1, 1, SECONDS);
            start(() -> {
                        while (true) {
                            synchronized (VerdictsTest.class) {
                                SECONDS.sleep(1);
                                ticks.incrementAndGet();
                            }
                        }
                    })
                    .join();
        });
        sim.after(Duration.ofMillis(2500), () -> sim.crash("server"));
        sim.spawn("client", _ -> {
            SECONDS.sleep(10);
            synchronized (VerdictsTest.class) {
                return null;
            }
        });
        sim.run();
        assertEquals(4, ticks.get());
    }

    @SimulationTest(seeds = 50, requireDeterminism = true)
    void threadsThatAreLeftWaitingSpoilNoStaticState(Simulation sim) {
        sim.spawn("a", _ -> {
            both(() -> STATIC_QUEUE.put(1), STATIC_QUEUE::take);
            for (int count = 0; count < 3; count++) {
                Thread.ofPlatform().daemon().start(() -> {
                    while (true) {
                        try {
                            whileLocked(STATIC_LOCK, STATIC_QUEUE::take);
                        } catch (Exception ignored) {
                            // It is the kind of thread that will not stop.
                        }
                    }
                });
            }
            return null;
        });
        sim.run();
        assertTrue(STATIC_LOCK.tryLock());
        STATIC_LOCK.unlock();
    }

    @SimulationTest(seeds = 100, parallel = true, requireDeterminism = true)
    void seedsOnAllCoresShareStaticState(Simulation sim) {
        Task<Object> result = sim.spawn("a", _ -> Idiom.LAZY_STATIC_POOL.program.call());
        sim.run();
        assertEquals(4, ((List<?>) result.get()).size());
    }

    @SimulationTest(seeds = 3, requireDeterminism = true)
    void namesAreThoseOfSimulatedHosts(Simulation sim) {
        sim.addHost("server");
        sim.spawn("client", host -> {
            InetSocketAddress server = new InetSocketAddress("Server", 7471);
            assertEquals(host.resolve("server:7471"), server);
            assertEquals("Server", server.getHostName());
            assertEquals(host.resolve("client:1").getAddress(), InetAddress.getLocalHost());
            assertEquals("client", InetAddress.getLocalHost().getHostName());
            assertEquals("192.0.2.1", InetAddress.getByName("192.0.2.1").getHostName());
            assertTrue(InetAddress.getByName("localhost").isLoopbackAddress());
            return null;
        });
        sim.run();
    }

    @Test
    void anyOtherNameIsUnknownAndWarnedOf() {
        List<String> warnings = new ArrayList<>();
        Fuzzer fuzzer =
                fuzzer(() -> assertThrows(UnknownHostException.class, () -> InetAddress.getByName("b.invalid")));
        assertThat(fuzzer.onWarning(warnings::add).search(1, 3)).isEmpty();
        assertThat(warnings).anyMatch(warning -> warning.contains("no simulated host is named 'b.invalid'"));
    }

    static Stream<Arguments> refusals() {
        return Stream.of(
                Arguments.of("a socket", (Step) () -> new ServerSocket(0, 1, InetAddress.getLoopbackAddress()).close()),
                Arguments.of("a socket", (Step) () -> SocketChannel.open().close()),
                Arguments.of("a socket", (Step) () -> new DatagramSocket(null).close()),
                Arguments.of("a socket", (Step)
                        () -> SocketChannel.open(StandardProtocolFamily.UNIX).close()),
                Arguments.of("a selector", (Step) () -> {
                    try (Selector selector = Selector.open()) {
                        selector.select(1);
                    }
                }),
                Arguments.of("a child process", (Step) () -> new ProcessBuilder("true").start()),
                Arguments.of("asynchronous I/O", (Step) () -> {
                    try (AsynchronousFileChannel file = AsynchronousFileChannel.open(Path.of("pom.xml"))) {
                        file.read(ByteBuffer.allocate(1), 0).get();
                    }
                }),
                Arguments.of("System.exit", (Step) () -> System.exit(3)),
                Arguments.of("the file system", (Step)
                        () -> FileSystems.getDefault().newWatchService().close()));
    }

    @ParameterizedTest
    @MethodSource("refusals")
    void whatCannotBeSimulatedFailsTheRunEvenIfCaught(String what, Step attempt) {
        assertThat(failureOf(() -> assertThrows(UnsupportedOperationException.class, attempt::run))
                        .summary())
                .contains(what)
                .containsPattern(LINE);
    }

    @Test
    void workForAThreadOutsideFailsTheRun() throws InterruptedException {
        BlockingQueue<Object> work = new LinkedBlockingQueue<>();
        Thread outside = start(work::take);
        while (outside.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        Fuzzer fuzzer = fuzzer(() -> work.put(1));
        assertThat(fuzzer.run(fuzzer.scenario(1)).summary())
                .contains("runs outside the simulation")
                .containsPattern(LINE);
        outside.join();
    }

    @Test
    @SuppressWarnings("restricted")
    void aWaitInNativeCodeFailsTheRun() {
        Linker linker = Linker.nativeLinker();
        MethodHandle sleep = linker.downcallHandle(
                linker.defaultLookup().findOrThrow("sleep"), FunctionDescriptor.ofVoid(ValueLayout.JAVA_INT));
        Fuzzer fuzzer = fuzzer(
                () -> start(() -> assertDoesNotThrow(() -> sleep.invoke(9))).join());
        assertThat(fuzzer.run(fuzzer.scenario(1)).summary())
                .contains("native code")
                .containsPattern(LINE);
    }
}
