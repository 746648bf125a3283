package dev.verbatim.netty;

import static dev.verbatim.netty.Sink.bytes;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;
import io.netty.buffer.ByteBufHolder;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpChunkedInput;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpContentCompressor;
import io.netty.handler.codec.http.HttpContentDecompressor;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocketClientProtocolConfig;
import io.netty.handler.codec.http.websocketx.WebSocketClientProtocolHandler;
import io.netty.handler.codec.http.websocketx.WebSocketServerProtocolHandler;
import io.netty.handler.stream.ChunkedStream;
import io.netty.handler.stream.ChunkedWriteHandler;
import java.io.ByteArrayInputStream;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/** Netty's own protocols, under faults. */
@SuppressWarnings("FutureReturnValueIgnored")
final class CodecsTest {
    private static final int[] SIZES = {1, 5000, 150_000, 64};
    private static final int MOST_BYTES = 1 << 20;

    /** Queues what a client gets: each message's content, and a WebSocket's handshake. */
    private static final class Inbox extends SimpleChannelInboundHandler<ByteBufHolder> {
        final BlockingQueue<Object> queue = new LinkedBlockingQueue<>();

        @Override
        protected void channelRead0(ChannelHandlerContext context, ByteBufHolder message) {
            queue.add(ByteBufUtil.getBytes(message.content()));
        }

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event == WebSocketClientProtocolHandler.ClientHandshakeStateEvent.HANDSHAKE_COMPLETE) {
                queue.add("shaken");
            }
        }
    }

    private interface Talk {
        void run(Channel channel, BlockingQueue<Object> inbox) throws Exception;
    }

    private static void run(Simulation sim, Consumer<SocketChannel> server, Consumer<SocketChannel> client, Talk talk) {
        sim.spawnDaemon("server", host -> {
            try (Loops loops = new Loops(host, 1)) {
                loops.server(server).bind(80).sync().channel().closeFuture().sync();
            }
        });
        sim.spawn("client", host -> {
            Thread.sleep(1000);
            try (Loops loops = new Loops(host, 1)) {
                Inbox inbox = new Inbox();
                talk.run(
                        loops.client(client.andThen(
                                        channel -> channel.pipeline().addLast(inbox)))
                                .connect("server", 80)
                                .sync()
                                .channel(),
                        inbox.queue);
            }
            return null;
        });
        sim.run();
    }

    private static final class ChunkedEcho extends SimpleChannelInboundHandler<FullHttpRequest> {
        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
            HttpResponse response = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
            HttpUtil.setTransferEncodingChunked(response, true);
            context.write(response);
            context.writeAndFlush(new HttpChunkedInput(
                    new ChunkedStream(new ByteArrayInputStream(ByteBufUtil.getBytes(request.content())))));
        }
    }

    @SimulationTest(seeds = 4)
    void httpIsChunkedAndCompressedAndTheLastAnswerOutrunsTheClose(Simulation sim) {
        run(
                sim,
                server -> server.pipeline()
                        .addLast(new HttpServerCodec(), new HttpServerKeepAliveHandler(), new HttpContentCompressor())
                        .addLast(new HttpObjectAggregator(MOST_BYTES), new ChunkedWriteHandler(), new ChunkedEcho()),
                client -> client.pipeline()
                        .addLast(new HttpClientCodec(), new HttpContentDecompressor(MOST_BYTES))
                        .addLast(new HttpObjectAggregator(MOST_BYTES)),
                (channel, inbox) -> {
                    for (int size : SIZES) {
                        FullHttpRequest request = new DefaultFullHttpRequest(
                                HttpVersion.HTTP_1_1, HttpMethod.POST, "/", Unpooled.wrappedBuffer(bytes(size)));
                        request.headers().set("accept-encoding", "gzip").set("content-length", size);
                        HttpUtil.setKeepAlive(request, size != SIZES[SIZES.length - 1]);
                        channel.writeAndFlush(request);
                    }
                    channel.closeFuture().sync();
                    for (int size : SIZES) {
                        assertArrayEquals(bytes(size), (byte[]) inbox.take());
                    }
                });
    }

    private static final class FrameEcho extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object frame) {
            context.writeAndFlush(frame);
        }
    }

    @SimulationTest(seeds = 4)
    void aWebSocketIsUpgradedToAndClosed(Simulation sim) {
        WebSocketClientProtocolConfig config = WebSocketClientProtocolConfig.newBuilder()
                .webSocketUri("ws://server/echo")
                .maxFramePayloadLength(MOST_BYTES)
                .build();
        run(
                sim,
                server -> server.pipeline()
                        .addLast(new HttpServerCodec(), new HttpObjectAggregator(MOST_BYTES))
                        .addLast(new WebSocketServerProtocolHandler("/echo", null, false, MOST_BYTES), new FrameEcho()),
                client -> client.pipeline()
                        .addLast(new HttpClientCodec(), new HttpObjectAggregator(MOST_BYTES))
                        .addLast(new WebSocketClientProtocolHandler(config)),
                (channel, inbox) -> {
                    assertEquals("shaken", inbox.take());
                    for (int size : SIZES) {
                        channel.writeAndFlush(new BinaryWebSocketFrame(Unpooled.wrappedBuffer(bytes(size))));
                        assertArrayEquals(bytes(size), (byte[]) inbox.take());
                    }
                    channel.close().sync();
                });
    }
}
