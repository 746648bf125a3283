package dev.verbatim.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.io.ByteArrayOutputStream;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** Keeps all that a channel reads, and gives it at the channel's end, or gives its failure. */
final class Sink extends SimpleChannelInboundHandler<ByteBuf> {
    final CompletableFuture<byte[]> all = new CompletableFuture<>();
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    /** Returns something to send, which is the same for the same count. */
    static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        new Random(count).nextBytes(bytes);
        return bytes;
    }

    byte[] soFar() {
        return bytes.toByteArray();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf message) {
        bytes.writeBytes(ByteBufUtil.getBytes(message));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        all.completeExceptionally(cause);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        all.complete(soFar());
    }
}
