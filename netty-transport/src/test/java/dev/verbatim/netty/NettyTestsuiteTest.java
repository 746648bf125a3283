package dev.verbatim.netty;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapComboFactory;
import io.netty.testsuite.transport.TestsuitePermutation.BootstrapFactory;
import io.netty.testsuite.transport.socket.AbstractSocketReuseFdTest;
import io.netty.testsuite.transport.socket.AbstractSocketShutdownOutputByPeerTest;
import io.netty.testsuite.transport.socket.CompositeBufferGatheringWriteTest;
import io.netty.testsuite.transport.socket.SocketAddressesTest;
import io.netty.testsuite.transport.socket.SocketAutoReadTest;
import io.netty.testsuite.transport.socket.SocketBufReleaseTest;
import io.netty.testsuite.transport.socket.SocketCancelWriteTest;
import io.netty.testsuite.transport.socket.SocketChannelNotYetConnectedTest;
import io.netty.testsuite.transport.socket.SocketCloseForciblyTest;
import io.netty.testsuite.transport.socket.SocketConditionalWritabilityTest;
import io.netty.testsuite.transport.socket.SocketConnectTest;
import io.netty.testsuite.transport.socket.SocketConnectionAttemptTest;
import io.netty.testsuite.transport.socket.SocketDataReadInitialStateTest;
import io.netty.testsuite.transport.socket.SocketEchoTest;
import io.netty.testsuite.transport.socket.SocketExceptionHandlingTest;
import io.netty.testsuite.transport.socket.SocketFileRegionTest;
import io.netty.testsuite.transport.socket.SocketFixedLengthEchoTest;
import io.netty.testsuite.transport.socket.SocketGatheringWriteTest;
import io.netty.testsuite.transport.socket.SocketHalfClosedTest;
import io.netty.testsuite.transport.socket.SocketObjectEchoTest;
import io.netty.testsuite.transport.socket.SocketReadPendingTest;
import io.netty.testsuite.transport.socket.SocketRstTest;
import io.netty.testsuite.transport.socket.SocketSpdyEchoTest;
import io.netty.testsuite.transport.socket.SocketSslEchoTest;
import io.netty.testsuite.transport.socket.SocketSslGreetingTest;
import io.netty.testsuite.transport.socket.SocketSslSessionReuseTest;
import io.netty.testsuite.transport.socket.SocketStartTlsTest;
import io.netty.testsuite.transport.socket.SocketStringEchoTest;
import io.netty.testsuite.transport.socket.TrafficShapingHandlerTest;
import io.netty.testsuite.transport.socket.WriteBeforeRegisteredTest;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInfo;

/** Netty's own socket tests, on the free-running simulator. docs/netty.md lists those that need TCP. */
@Tag("testsuite")
@SuppressWarnings("JUnit4TestNotRun") // An override without the annotation is how a test is left out.
final class NettyTestsuiteTest {
    private static final Host HOST = Verbs.open();
    private static final EventLoopGroup GROUP = new MultiThreadIoEventLoopGroup(
            4, new DefaultThreadFactory("testsuite", true), RdmaIoHandler.newFactory(HOST, EndpointConfig.defaults()));
    private static final InetSocketAddress ANY_PORT = Loops.anyPortOf(HOST);
    private static final List<BootstrapFactory<Bootstrap>> CLIENTS = List.of(NettyTestsuiteTest::client);
    private static final List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> PAIRS =
            List.of(new BootstrapComboFactory<>() {
                @Override
                public ServerBootstrap newServerInstance() {
                    return server();
                }

                @Override
                public Bootstrap newClientInstance() {
                    return client();
                }
            });

    private static ServerBootstrap server() {
        return new ServerBootstrap().group(GROUP).channel(RdmaServerSocketChannel.class);
    }

    private static Bootstrap client() {
        return new Bootstrap().group(GROUP).channel(RdmaSocketChannel.class);
    }

    @Nested
    class CompositeBufferGatheringWrite extends CompositeBufferGatheringWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class AutoRead extends SocketAutoReadTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class BufRelease extends SocketBufReleaseTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class CancelWrite extends SocketCancelWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class CloseForcibly extends SocketCloseForciblyTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class ConditionalWritability extends SocketConditionalWritabilityTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class Connect extends SocketConnectTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class DataReadInitialState extends SocketDataReadInitialStateTest {
        /** Left out: it needs the kernel to complete a connection that the server has not accepted. */
        @Override
        public void testAutoReadOffNoDataReadUntilReadCalled(TestInfo test) {}

        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class Echo extends SocketEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class ExceptionHandling extends SocketExceptionHandlingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class FileRegion extends SocketFileRegionTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class FixedLengthEcho extends SocketFixedLengthEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class GatheringWrite extends SocketGatheringWriteTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class HalfClosed extends SocketHalfClosedTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }

        /** Left out: it blocks the event loop, and needs the kernel to take a reset meanwhile. */
        @Override
        public void testAutoCloseFalseDoesShutdownOutput(TestInfo test) {}
    }

    @Nested
    class ObjectEcho extends SocketObjectEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class ReadPending extends SocketReadPendingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class Rst extends SocketRstTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class SpdyEcho extends SocketSpdyEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class SslEcho extends SocketSslEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class SslGreeting extends SocketSslGreetingTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class SslSessionReuse extends SocketSslSessionReuseTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class StartTls extends SocketStartTlsTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class StringEcho extends SocketStringEchoTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class TrafficShapingHandler extends TrafficShapingHandlerTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class Addresses extends SocketAddressesTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }

        @Override
        protected void assertAddress(SocketAddress address) {
            InetSocketAddress inet = assertInstanceOf(InetSocketAddress.class, address);
            assertEquals(ANY_PORT.getAddress(), inet.getAddress());
            assertNotEquals(0, inet.getPort());
        }
    }

    @Nested
    class ReuseFd extends AbstractSocketReuseFdTest {
        @Override
        protected List<BootstrapComboFactory<ServerBootstrap, Bootstrap>> newFactories() {
            return PAIRS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class ChannelNotYetConnected extends SocketChannelNotYetConnectedTest {
        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return CLIENTS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }

        /** Left out: its server is a TCP socket. */
        @Override
        public void readMustBePendingUntilChannelIsActive(TestInfo test) {}
    }

    @Nested
    class ConnectionAttempt extends SocketConnectionAttemptTest {
        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return CLIENTS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }

        /** Left out: it first probes the address with a TCP socket. */
        @Override
        public void testConnectCancellation(TestInfo test) {}
    }

    @Nested
    class WriteBeforeRegistered extends WriteBeforeRegisteredTest {
        @Override
        protected List<BootstrapFactory<Bootstrap>> newFactories() {
            return CLIENTS;
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }
    }

    @Nested
    class ShutdownOutputByPeer extends AbstractSocketShutdownOutputByPeerTest<RdmaSocketChannel> {
        @Override
        protected List<BootstrapFactory<ServerBootstrap>> newFactories() {
            return List.of(NettyTestsuiteTest::server);
        }

        @Override
        protected SocketAddress newSocketAddress() {
            return ANY_PORT;
        }

        @Override
        protected RdmaSocketChannel newSocket() {
            return (RdmaSocketChannel) client().handler(new ChannelInboundHandlerAdapter())
                    .register()
                    .syncUninterruptibly()
                    .channel();
        }

        @Override
        protected void connect(RdmaSocketChannel socket, SocketAddress address) {
            var _ = socket.connect(address).syncUninterruptibly();
        }

        @Override
        protected void write(RdmaSocketChannel socket, int value) {
            var _ = socket.writeAndFlush(Unpooled.buffer().writeByte(value)).syncUninterruptibly();
        }

        @Override
        protected void shutdownOutput(RdmaSocketChannel socket) {
            var _ = socket.shutdownOutput().syncUninterruptibly();
        }

        @Override
        protected void close(RdmaSocketChannel socket) {
            var _ = socket.close().syncUninterruptibly();
        }
    }
}
