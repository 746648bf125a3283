/**
 * Netty's socket channels over RDMA. Each event loop polls an endpoint of its own, and each channel is a stream of bytes over one of
 * that endpoint's channels. Both ends must use this transport.
 *
 * {@snippet :
 * EventLoopGroup group = new MultiThreadIoEventLoopGroup(2, RdmaIoHandler.newFactory(host, EndpointConfig.defaults()));
 * new ServerBootstrap().group(group).channel(RdmaServerSocketChannel.class); // and RdmaSocketChannel for a Bootstrap
 * }
 *
 * <p>Start at {@link dev.verbatim.netty.RdmaIoHandler}. {@link dev.verbatim.netty.Rdma} tells whether there is a device.
 */
@NullMarked
package dev.verbatim.netty;

import org.jspecify.annotations.NullMarked;
