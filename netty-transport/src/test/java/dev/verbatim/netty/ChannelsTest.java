package dev.verbatim.netty;

import static dev.verbatim.netty.Sink.bytes;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Host;
import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import java.lang.foreign.MemorySegment;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.SocketException;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What Netty's suite tests only with TCP sockets, and what is particular to RDMA. All in virtual time. */
@SuppressWarnings("FutureReturnValueIgnored")
final class ChannelsTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    interface Body {
        void run(Host host, Loops loops) throws Exception;
    }

    private static void run(Simulation sim, Body body) {
        sim.spawn("a", host -> {
            try (Loops loops = new Loops(host, 2)) {
                body.run(host, loops);
            }
            return null;
        });
        sim.run();
    }

    private static Consumer<SocketChannel> into(Sink sink) {
        return channel -> channel.pipeline().addLast(sink);
    }

    private static Throwable failureOf(Sink sink) {
        return assertThrows(ExecutionException.class, () -> sink.all.get(2, TimeUnit.MINUTES))
                .getCause();
    }

    @SimulationTest(seeds = 4)
    void aReaderThatStopsHoldsBackItsWriterAlone(Simulation sim) {
        run(sim, (host, loops) -> {
            BlockingQueue<SocketChannel> accepted = new LinkedBlockingQueue<>();
            loops.server(accepted::add)
                    .childOption(ChannelOption.AUTO_READ, false)
                    .childOption(ChannelOption.SO_RCVBUF, 100_000)
                    .bind(1)
                    .sync();
            Channel writer =
                    loops.client(_ -> {}).connect(host.resolve("a:1")).sync().channel();
            SocketChannel slow = accepted.take();
            ChannelFuture within = writer.writeAndFlush(Unpooled.wrappedBuffer(bytes(100_000)));
            ChannelFuture beyond = writer.writeAndFlush(Unpooled.wrappedBuffer(bytes(200_000)));
            assertFalse(beyond.await(100, SECONDS));
            assertTrue(within.isSuccess());
            assertFalse(writer.isWritable());
            for (int count = 0; count < 2; count++) {
                Sink quick = new Sink();
                loops.client(into(quick)).connect(host.resolve("a:1")).sync();
                SocketChannel other = accepted.take();
                other.writeAndFlush(Unpooled.wrappedBuffer(bytes(10))).addListener(ChannelFutureListener.CLOSE);
                assertArrayEquals(bytes(10), quick.all.get());
            }
            Sink sink = new Sink();
            slow.pipeline().addLast(sink).channel().config().setAutoRead(true);
            beyond.sync().channel().close();
            assertEquals(300_000, sink.all.get().length);
        });
    }

    @SimulationTest(seeds = 8)
    void closingDeliversWhatWasFlushedEvenAsTheLoopEnds(Simulation sim) {
        Sink sink = new Sink();
        run(sim, (host, loops) -> {
            loops.server(into(sink))
                    .childOption(ChannelOption.SO_RCVBUF, 50_000)
                    .bind(1)
                    .sync();
            try (Loops own = new Loops(host, 1)) {
                Channel channel =
                        own.client(_ -> {}).connect(host.resolve("a:1")).sync().channel();
                channel.writeAndFlush(new RdmaByteBufAllocator().buffer(200_000).writeBytes(bytes(200_000)));
                channel.write(Unpooled.wrappedBuffer(bytes(1)));
                channel.close().sync();
            }
            assertArrayEquals(bytes(200_000), sink.all.get());
        });
    }

    @SimulationTest(seeds = 8)
    void aBufferIsItsOwnersAgainOnceItsWriteHasSucceeded(Simulation sim) {
        Sink sink = new Sink();
        run(sim, (host, loops) -> {
            loops.server(into(sink)).bind(1).sync();
            Channel channel =
                    loops.client(_ -> {}).connect(host.resolve("a:1")).sync().channel();
            ByteBuf lent = new RdmaByteBufAllocator().buffer(100_000).writeBytes(bytes(100_000));
            channel.writeAndFlush(lent.retain()).sync();
            assertEquals(1, lent.refCnt());
            lent.setZero(0, 100_000).release();
            channel.close();
            assertArrayEquals(bytes(100_000), sink.all.get());
        });
    }

    @SimulationTest(seeds = 4)
    void aServerThatDoesNotReadAcceptsNobodyAndItsChannelsOutliveIt(Simulation sim) {
        Sink sink = new Sink();
        run(sim, (host, loops) -> {
            Channel server = loops.server(into(sink))
                    .option(ChannelOption.AUTO_READ, false)
                    .bind(1)
                    .sync()
                    .channel();
            assertInstanceOf(
                    BindException.class, loops.server(_ -> {}).bind(1).await().cause());
            ChannelFuture connecting = loops.client(_ -> {}).connect(InetAddress.getLoopbackAddress(), 1);
            assertFalse(connecting.await(5, SECONDS));
            server.read();
            Channel channel = connecting.sync().channel();
            assertInstanceOf(
                    AlreadyConnectedException.class,
                    channel.connect(channel.remoteAddress()).await().cause());

            ChannelFuture cancelled = loops.client(_ -> {}).connect(host.resolve("a:1"));
            assertFalse(cancelled.await(1, SECONDS));
            assertTrue(cancelled.cancel(false));
            assertTrue(cancelled.channel().closeFuture().await(1, SECONDS));
            assertInstanceOf(
                    ConnectTimeoutException.class,
                    loops.client(_ -> {})
                            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 4000)
                            .connect(host.resolve("a:1"))
                            .await()
                            .cause());

            server.close().sync();
            assertInstanceOf(
                    ConnectException.class,
                    loops.client(_ -> {}).connect(host.resolve("a:1")).await().cause());
            channel.writeAndFlush(Unpooled.wrappedBuffer(bytes(5))).addListener(ChannelFutureListener.CLOSE);
            assertArrayEquals(bytes(5), sink.all.get());
        });
    }

    @SimulationTest(seeds = 8)
    void writesThatClosingWillDeliverSucceedAndFreeTheirBuffers(Simulation sim) {
        Sink sink = new Sink();
        run(sim, (host, loops) -> {
            loops.server(into(sink))
                    .childOption(ChannelOption.SO_RCVBUF, 5000)
                    .bind(1)
                    .sync();
            Channel channel = loops.client(_ -> {}).connect("a", 1).sync().channel();
            byte[] source = bytes(90_000);
            List<ByteBuf> parts = IntStream.range(0, 30)
                    .mapToObj(part -> Unpooled.wrappedBuffer(source, part * 3000, 3000))
                    .toList();
            List<ChannelFuture> writes =
                    parts.stream().map(channel::writeAndFlush).toList();
            channel.close().sync();
            for (ChannelFuture write : writes) {
                write.sync();
            }
            assertThat(parts).allMatch(part -> part.refCnt() == 0);
            Arrays.fill(source, (byte) 0);
            assertArrayEquals(bytes(90_000), sink.all.get());
        });
    }

    @SimulationTest(seeds = 4)
    void aListenerThatClosesAmidAWriteLeavesItsBytesWholeAndALentBufferFails(Simulation sim) {
        Sink sink = new Sink();
        Sink other = new Sink();
        run(sim, (host, loops) -> {
            loops.server(into(sink)).bind(1).sync();
            Channel channel = loops.client(_ -> {}).connect("a", 1).sync().channel();
            byte[] source = bytes(600_000);
            channel.eventLoop()
                    .submit(() -> {
                        channel.write(Unpooled.wrappedBuffer(source, 0, 10)).addListener(ChannelFutureListener.CLOSE);
                        return channel.writeAndFlush(Unpooled.wrappedBuffer(source, 10, source.length - 10))
                                .addListener(_ -> Arrays.fill(source, (byte) 0));
                    })
                    .get()
                    .sync();
            assertArrayEquals(bytes(600_000), sink.all.get());

            loops.server(into(other)).bind(2).sync();
            Channel lender = loops.client(_ -> {}).connect("a", 2).sync().channel();
            ChannelFuture lent = lender.eventLoop()
                    .submit(() -> {
                        ChannelFuture write = lender.writeAndFlush(
                                new RdmaByteBufAllocator().buffer(50_000).writeBytes(bytes(50_000)));
                        lender.close();
                        return write;
                    })
                    .get();
            assertInstanceOf(ClosedChannelException.class, lent.await().cause());
            assertArrayEquals(bytes(50_000), other.all.get());
        });
    }

    private static void pump(Channel channel) {
        if (channel.isActive()) {
            channel.writeAndFlush(Unpooled.wrappedBuffer(bytes(3000))).addListener(_ -> pump(channel));
        }
    }

    @SimulationTest(seeds = 4)
    void aWriterThatIgnoresFailuresIsClosedWhenItsPeerGoes(Simulation sim) {
        run(sim, (host, loops) -> {
            BlockingQueue<SocketChannel> accepted = new LinkedBlockingQueue<>();
            loops.server(accepted::add)
                    .childOption(ChannelOption.AUTO_READ, false)
                    .childOption(ChannelOption.SO_RCVBUF, 5000)
                    .childOption(ChannelOption.SO_LINGER, 0)
                    .bind(1)
                    .sync();
            Channel channel = loops.client(_ -> {})
                    .option(ChannelOption.AUTO_READ, false)
                    .connect("a", 1)
                    .sync()
                    .channel();
            SocketChannel peer = accepted.take();
            if (sim.seed() % 2 == 0) {
                peer.writeAndFlush(Unpooled.wrappedBuffer(bytes(10)));
            }
            pump(channel);
            SECONDS.sleep(5);
            peer.close();
            assertTrue(channel.closeFuture().await(1, TimeUnit.MINUTES));
        });
    }

    @SimulationTest(seeds = 4)
    void aChannelThatComesAsTheLoopEndsCostsTheOthersNoBytes(Simulation sim) {
        Sink sink = new Sink();
        run(sim, (host, loops) -> {
            loops.server(into(sink))
                    .childOption(ChannelOption.SO_RCVBUF, 5000)
                    .bind(1)
                    .sync();
            try (Loops own = new Loops(host, 1)) {
                Channel channel = own.client(_ -> {}).connect("a", 1).sync().channel();
                channel.closeFuture()
                        .addListener(
                                _ -> own.group.execute(() -> own.client(_ -> {}).register()));
                own.group
                        .submit(() -> channel.writeAndFlush(Unpooled.wrappedBuffer(bytes(200_000))))
                        .sync();
            }
            assertArrayEquals(bytes(200_000), sink.all.get());
        });
    }

    @SimulationTest(seeds = 4)
    void aLoopThatEndsWaitsForAStalledReaderOnlyAsLongAsItLingers(Simulation sim) {
        run(sim, (host, loops) -> {
            loops.server(_ -> {})
                    .childOption(ChannelOption.AUTO_READ, false)
                    .childOption(ChannelOption.SO_RCVBUF, 5000)
                    .bind(1)
                    .sync();
            long start;
            try (Loops own = new Loops(host, 1)) {
                own.client(_ -> {})
                        .option(ChannelOption.SO_LINGER, 5)
                        .connect("a", 1)
                        .sync()
                        .channel()
                        .writeAndFlush(Unpooled.wrappedBuffer(bytes(10_000)))
                        .await(4, SECONDS);
                start = host.nanoTime();
            }
            assertEquals(5, Duration.ofNanos(host.nanoTime() - start).toSeconds());
        });
    }

    @SimulationTest(seeds = 4)
    void aWriteToAPeerThatHasLeftLosesNoneOfItsLastBytes(Simulation sim) {
        Sink sink = new Sink();
        run(sim, (host, loops) -> {
            loops.server(channel -> channel.eventLoop()
                            .execute(() -> channel.writeAndFlush(Unpooled.wrappedBuffer(bytes(3000)))
                                    .addListener(ChannelFutureListener.CLOSE)))
                    .bind(1)
                    .sync();
            Channel channel = loops.client(into(sink))
                    .option(ChannelOption.AUTO_READ, false)
                    .connect("a", 1)
                    .sync()
                    .channel();
            SECONDS.sleep(10);
            assertThat(channel.writeAndFlush(Unpooled.wrappedBuffer(bytes(1)))
                            .await()
                            .cause())
                    .hasMessageContaining("Broken pipe");
            channel.config().setAutoRead(true);
            assertArrayEquals(bytes(3000), sink.all.get());
        });
    }

    @SimulationTest(seeds = 4)
    void aDeviceThatFailsClosesTheServerWithTheCause(Simulation sim) {
        Sink sink = new Sink();
        sim.after(Duration.ofSeconds(5), () -> sim.failDevice("a", "sim0"));
        run(sim, (host, loops) -> {
            loops.server(_ -> {})
                    .handler(sink)
                    .bind(1)
                    .sync()
                    .channel()
                    .closeFuture()
                    .sync();
            assertThat(failureOf(sink)).isInstanceOf(SocketException.class).hasMessageContaining("sim0:1 has failed");
        });
    }

    @SimulationTest(seeds = 4)
    void underHazardChecksAWriteMayComeInSeveralReadsThatCanGrow(Simulation sim) {
        run(sim, (host, loops) -> {
            BlockingQueue<Integer> reads = new LinkedBlockingQueue<>();
            loops.server(channel -> channel.pipeline().addLast(new SimpleChannelInboundHandler<ByteBuf>() {
                        @Override
                        protected void channelRead0(ChannelHandlerContext context, ByteBuf read) {
                            reads.add(read.writeZero(5000).readableBytes() - 5000);
                        }
                    }))
                    .childOption(ChannelOption.RECVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(2048))
                    .bind(1)
                    .sync();
            Channel channel = loops.client(_ -> {}).connect("a", 1).sync().channel();
            int count = 0;
            for (int write = 0; write < 40; write++) {
                channel.writeAndFlush(Unpooled.wrappedBuffer(bytes(1500)));
                for (int got = 0; got < 1500; count++) {
                    got += reads.take();
                }
            }
            assertThat(count).isGreaterThan(40);
        });
    }

    @Test
    void theAllocatorReusesAllThatABurstHasReleased() {
        RdmaByteBufAllocator allocator = new RdmaByteBufAllocator();
        Set<Long> addresses = new HashSet<>();
        for (int burst = 0; burst < 3; burst++) {
            List<ByteBuf> held = Stream.generate(() -> allocator.directBuffer(16 << 20))
                    .limit(6)
                    .toList();
            held.forEach(buffer ->
                    addresses.add(MemorySegment.ofBuffer(buffer.nioBuffer(0, 1)).address()));
            held.forEach(ByteBuf::release);
        }
        assertThat(addresses).hasSize(6);
    }

    @SimulationTest(seeds = 4)
    void aPeerThatIsNotThisTransportIsNamed(Simulation sim) {
        Sink sink = new Sink();
        run(sim, (host, loops) -> {
            loops.server(into(sink)).bind(1).sync();
            try (Endpoint plain = Endpoint.open(host, EndpointConfig.defaults())) {
                plain.startConnect(host.resolve("a:1"), TIMEOUT);
                plain.listen(host.resolve("*:2"));
                ChannelFuture connecting = loops.client(_ -> {}).connect(host.resolve("a:2"));
                plain.accept(TIMEOUT).send(1, bytes(4));
                assertThat(connecting.await().cause())
                        .isInstanceOf(ProtocolException.class)
                        .hasMessageContaining("both ends need");
                assertThat(failureOf(sink))
                        .isInstanceOf(ProtocolException.class)
                        .hasMessageContaining("both ends need");
                plain.abort();
            }
        });
    }

    @SimulationTest(seeds = 4)
    void aDeadPeerFailsTheChannelAndItsWrites(Simulation sim) {
        sim.spawnDaemon("server", host -> {
            new Loops(host, 1)
                    .server(_ -> {})
                    .childOption(ChannelOption.AUTO_READ, false)
                    .childOption(ChannelOption.SO_RCVBUF, 5000)
                    .bind(1)
                    .sync();
            Thread.sleep(Long.MAX_VALUE);
        });
        sim.after(Duration.ofSeconds(10), () -> sim.crash("server"));
        run(sim, (host, loops) -> {
            SECONDS.sleep(1);
            Sink sink = new Sink();
            ByteBuf stuck = Unpooled.wrappedBuffer(bytes(10_000));
            ChannelFuture write = loops.client(into(sink))
                    .connect(host.resolve("server:1"))
                    .sync()
                    .channel()
                    .writeAndFlush(stuck);
            assertThat(failureOf(sink)).isInstanceOf(SocketException.class).hasMessageContaining("timed out");
            assertEquals(failureOf(sink), write.await().cause());
            assertEquals(0, stuck.refCnt());
        });
    }

    @SimulationTest(seeds = 2)
    void anAllocatorThatFailsEndsOneChannelAndNotItsLoop(Simulation sim) {
        Sink sink = new Sink();
        ByteBufAllocator empty = new AbstractByteBufAllocator(true) {
            @Override
            protected ByteBuf newHeapBuffer(int capacity, int most) {
                throw new OutOfMemoryError("none left");
            }

            @Override
            protected ByteBuf newDirectBuffer(int capacity, int most) {
                return newHeapBuffer(capacity, most);
            }

            @Override
            public boolean isDirectBufferPooled() {
                return true;
            }
        };
        run(sim, (host, loops) -> {
            loops.server(into(sink))
                    .childOption(ChannelOption.ALLOCATOR, empty)
                    .bind(1)
                    .sync();
            loops.client(_ -> {})
                    .connect(host.resolve("a:1"))
                    .sync()
                    .channel()
                    .writeAndFlush(Unpooled.wrappedBuffer(bytes(sim.seed() % 2 == 0 ? 1 : 100_000)));
            assertThat(failureOf(sink)).hasRootCauseMessage("none left");
            loops.group.forEach(loop -> assertFalse(loop.isShuttingDown()));
        });
    }

    @SimulationTest(seeds = 2)
    void anIdleLoopSleepsUntilATaskOrATimer(Simulation sim) {
        run(sim, (host, loops) -> {
            assertTrue(Rdma.isAvailable());
            EventLoop loop = loops.server(_ -> {}).bind(1).sync().channel().eventLoop();
            for (EventLoop each : List.of(loop, loops.group.next(), loops.group.next())) {
                long start = System.nanoTime();
                assertEquals(
                        60,
                        each.schedule(() -> (System.nanoTime() - start) / 1_000_000_000, 60, SECONDS)
                                .get());
                assertTrue(each.submit(() -> {}).await(100, TimeUnit.MILLISECONDS));
            }
        });
    }
}
