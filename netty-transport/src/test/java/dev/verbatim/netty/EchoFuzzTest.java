package dev.verbatim.netty;

import static dev.verbatim.sim.fault.FaultMix.DESTRUCTIVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.ResourceLeakDetector;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** An echo service and its clients under the agent. {@code -Dverbatim.seeds} gives more seeds. */
@SuppressWarnings("FutureReturnValueIgnored")
final class EchoFuzzTest {
    private static final int[] SIZES = {0, 1, 64, 4000, 5000, 13_000, 40_000, 70_000};
    private static final Logger DETECTOR = Logger.getLogger(ResourceLeakDetector.class.getName());
    private final Queue<String> leaks = new ConcurrentLinkedQueue<>();
    private final Handler listener = new Handler() {
        @Override
        public void publish(LogRecord record) {
            leaks.add(record.getMessage());
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    static class Echo extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            context.write(message);
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            context.flush();
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext context) {
            context.channel().config().setAutoRead(context.channel().isWritable());
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            assertInstanceOf(IOException.class, cause);
        }
    }

    @BeforeEach
    void listen() {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
        DETECTOR.setUseParentHandlers(false);
        DETECTOR.addHandler(listener);
        var _ = collectLeaks();
    }

    @AfterEach
    void stopListening() {
        try {
            assertEquals(List.of(), collectLeaks());
        } finally {
            DETECTOR.removeHandler(listener);
            DETECTOR.setUseParentHandlers(true);
            ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.SIMPLE);
        }
    }

    /** The detector reports what the collector has found when it next tracks a buffer. */
    private List<String> collectLeaks() {
        for (int round = 0; round < 3; round++) {
            System.gc();
            LockSupport.parkNanos(20_000_000);
            ByteBufAllocator.DEFAULT.directBuffer().release();
        }
        List<String> found = List.copyOf(leaks);
        leaks.clear();
        return found;
    }

    private static void run(Simulation sim, boolean mayFail, Supplier<Echo> service) {
        // A daemon, so that its host may crash. The run's end interrupts it.
        sim.spawnDaemon("server", host -> {
            try (Loops loops = new Loops(host, 2)) {
                ChannelFuture bound = loops.server(channel -> channel.pipeline().addLast(service.get()))
                        .childOption(ChannelOption.SO_RCVBUF, 1 << host.random().nextInt(12, 19))
                        .bind(7471)
                        .await();
                assertTrue(bound.isSuccess() || mayFail, () -> bound.cause().toString());
                bound.channel().closeFuture().await();
            }
        });
        for (String name : List.of("one", "other")) {
            sim.spawn(name, host -> {
                try (Loops loops = new Loops(host, 1)) {
                    Thread.sleep(1000);
                    ask(loops, mayFail);
                }
                return null;
            });
        }
        sim.run();
    }

    private static void ask(Loops loops, boolean mayFail) throws Exception {
        Random random = new Random();
        Sink sink = new Sink();
        ChannelFuture connected = loops.client(channel -> channel.pipeline().addLast(sink))
                .option(ChannelOption.SO_RCVBUF, 1 << random.nextInt(12, 19))
                .connect("server", 7471)
                .await();
        if (!connected.isSuccess()) {
            assertInstanceOf(IOException.class, connected.cause());
            assertTrue(mayFail, () -> connected.cause().toString());
            return;
        }
        Channel channel = connected.channel();
        List<ByteBufAllocator> allocators =
                List.of(channel.alloc(), new RdmaByteBufAllocator(), new UnpooledByteBufAllocator(false));
        ByteArrayOutputStream sent = new ByteArrayOutputStream();
        List<ChannelFuture> writes = new ArrayList<>();
        for (int count = 0; count < 6; count++) {
            byte[] bytes = new byte[SIZES[random.nextInt(SIZES.length)]];
            new Random(random.nextLong()).nextBytes(bytes);
            sent.writeBytes(bytes);
            writes.add(channel.write(
                    allocators.get(random.nextInt(3)).buffer(bytes.length).writeBytes(bytes)));
            if (random.nextBoolean()) {
                channel.flush();
            }
        }
        channel.flush();
        writes.add(((SocketChannel) channel).shutdownOutput());
        writes.add(channel.closeFuture());
        for (ChannelFuture write : writes) {
            assertTrue(write.await(2, TimeUnit.MINUTES), "a promise was never completed");
        }
        byte[] echoed = mayFail ? sink.soFar() : sink.all.get();
        assertArrayEquals(mayFail ? Arrays.copyOf(sent.toByteArray(), echoed.length) : sent.toByteArray(), echoed);
    }

    @SimulationTest(seeds = 20)
    void everyByteComesBack(Simulation sim) {
        run(sim, false, Echo::new);
    }

    @SimulationTest(seeds = 20, faults = DESTRUCTIVE)
    void everyPromiseIsCompleted(Simulation sim) {
        run(sim, true, Echo::new);
    }

    static Stream<Consumer<ChannelHandlerContext>> placesWhereNettyCatchesAll() {
        return Stream.of(
                _ -> fail("planted"),
                context -> context.executor().execute(() -> fail("planted")),
                context -> context.executor().submit(() -> fail("planted")),
                context -> context.executor().schedule(() -> fail("planted"), 0, TimeUnit.SECONDS),
                context -> context.newSucceededFuture().addListener(_ -> fail("planted")));
    }

    @ParameterizedTest
    @MethodSource("placesWhereNettyCatchesAll")
    void aFailedAssertionFailsTheRun(Consumer<ChannelHandlerContext> place) {
        Fuzzer fuzzer = Fuzzer.of(
                "planted",
                sim -> run(sim, false, () -> new Echo() {
                    @Override
                    public void channelActive(ChannelHandlerContext context) {
                        place.accept(context);
                    }

                    @Override
                    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {}
                }));
        assertThat(fuzzer.run(fuzzer.scenario(1)).summary()).contains("planted", "AssertionFailedError");
    }

    @Test
    void nettysOwnThreadDrawsNoWarning() {
        Fuzzer fuzzer = Fuzzer.of("quiet", sim -> run(sim, false, Echo::new));
        assertThat(fuzzer.run(fuzzer.scenario(1)).warnings()).noneMatch(warning -> warning.contains("join them"));
    }

    @Test
    void aPlantedLeakIsFound() {
        try (Simulation sim = Simulation.create(1)) {
            run(sim, false, () -> new Echo() {
                @Override
                public void channelRead(ChannelHandlerContext context, Object message) {
                    super.channelRead(context, ((ByteBuf) message).retain());
                }
            });
        }
        assertTrue(collectLeaks().stream().anyMatch(report -> report.contains("LEAK")));
    }
}
