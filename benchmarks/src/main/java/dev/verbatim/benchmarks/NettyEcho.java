package dev.verbatim.benchmarks;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.netty.RdmaByteBufAllocator;
import dev.verbatim.netty.RdmaIoHandler;
import dev.verbatim.netty.RdmaServerSocketChannel;
import dev.verbatim.netty.RdmaSocketChannel;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Verbs;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.ServerChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetAddress;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** An echo between two Netty channels. One thread runs both and never sleeps, so its time is the CPU time of both ends. */
@SuppressWarnings("FutureReturnValueIgnored") // A failure shows as bytes that never come.
public class NettyEcho {
    private static final int SMALL_BYTES = 64;
    private static final int LARGE_BYTES = 1 << 20;
    private static final int MOST_RUNS = 10_000_000;

    /** A client and its server. A request ends in its number, which the client checks in the echo. */
    static class Pair extends ChannelInboundHandlerAdapter {
        private final ManualIoEventLoop loop;
        private final ByteBuf request;
        private final Channel client;
        private int missing;
        private byte number;

        Pair(
                IoHandlerFactory transport,
                Class<? extends ServerChannel> listening,
                Class<? extends Channel> connecting,
                ByteBufAllocator allocator) {
            loop = new ManualIoEventLoop(Thread.currentThread(), transport);
            request = allocator.directBuffer(LARGE_BYTES).writeZero(LARGE_BYTES);
            Channel server = await(new ServerBootstrap()
                    .group(loop)
                    .channel(listening)
                    .childHandler(new Echo())
                    .bind(InetAddress.getLoopbackAddress(), 0));
            client = await(new Bootstrap()
                    .group(loop)
                    .channel(connecting)
                    .handler(this)
                    .connect(server.localAddress()));
        }

        private Channel await(ChannelFuture future) {
            while (!future.isDone()) {
                loop.runNow();
            }
            return future.syncUninterruptibly().channel();
        }

        void echo(int bytes) {
            missing = bytes;
            ChannelFuture written =
                    client.writeAndFlush(request.setByte(bytes - 1, ++number).retainedSlice(0, bytes));
            for (int runs = 0; missing != 0 || !written.isSuccess(); runs++) {
                if (runs == MOST_RUNS) {
                    throw new IllegalStateException(
                            "the echo is wrong, or lacks " + missing + " bytes", written.cause());
                }
                loop.runNow();
            }
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf bytes = (ByteBuf) message;
            missing -= bytes.readableBytes();
            missing = missing == 0 && bytes.getByte(bytes.writerIndex() - 1) != number ? -1 : missing;
            bytes.release();
        }
    }

    private static final class Echo extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            context.write(message);
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            context.flush();
        }
    }

    /** On the C device. */
    @State(Scope.Thread)
    public static class OverRdma {
        final Pair pair = new Pair(
                RdmaIoHandler.newFactory(
                        Verbs.open(HostOptions.defaults().provider("native")),
                        EndpointConfig.defaults().with(Setting.DEVICES, List.of(DevicePort.parse("loop0")))),
                RdmaServerSocketChannel.class,
                RdmaSocketChannel.class,
                new RdmaByteBufAllocator());
    }

    /** On loopback TCP. */
    @State(Scope.Thread)
    public static class OverNio {
        final Pair pair = new Pair(
                NioIoHandler.newFactory(),
                NioServerSocketChannel.class,
                NioSocketChannel.class,
                ByteBufAllocator.DEFAULT);
    }

    @Benchmark
    public void rdmaSmall(OverRdma state) {
        state.pair.echo(SMALL_BYTES);
    }

    @Benchmark
    public void nioSmall(OverNio state) {
        state.pair.echo(SMALL_BYTES);
    }

    @Benchmark
    public void rdmaLarge(OverRdma state) {
        state.pair.echo(LARGE_BYTES);
    }

    @Benchmark
    public void nioLarge(OverNio state) {
        state.pair.echo(LARGE_BYTES);
    }
}
