package dev.verbatim.netty;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.socket.SocketChannel;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A host's event loops, which closing shuts down. */
final class Loops implements AutoCloseable {
    final EventLoopGroup group;

    Loops(Host host, int count) {
        group = new MultiThreadIoEventLoopGroup(count, RdmaIoHandler.newFactory(host, EndpointConfig.defaults()));
    }

    static InetSocketAddress anyPortOf(Host host) {
        try (Device device = host.openDevice()) {
            return new InetSocketAddress(
                    device.port().addresses().stream()
                            .filter(Inet4Address.class::isInstance)
                            .findFirst()
                            .orElseThrow(),
                    0);
        }
    }

    ServerBootstrap server(Consumer<SocketChannel> setUp) {
        return new ServerBootstrap()
                .group(group)
                .channel(RdmaServerSocketChannel.class)
                .childHandler(initializer(setUp));
    }

    Bootstrap client(Consumer<SocketChannel> setUp) {
        return new Bootstrap().group(group).channel(RdmaSocketChannel.class).handler(initializer(setUp));
    }

    private static ChannelHandler initializer(Consumer<SocketChannel> setUp) {
        return new ChannelInitializer<SocketChannel>() {
            @Override
            protected void initChannel(SocketChannel channel) {
                setUp.accept(channel);
            }
        };
    }

    @Override
    public void close() {
        var _ = group.shutdownGracefully(0, 0, TimeUnit.SECONDS).syncUninterruptibly();
    }
}
