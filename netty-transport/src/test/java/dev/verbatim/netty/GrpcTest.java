package dev.verbatim.netty;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import io.grpc.CallOptions;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** grpc-java as it is, on whichever provider there is. */
@Tag("neutral")
@Timeout(120)
final class GrpcTest {
    private static final MethodDescriptor.Marshaller<byte[]> BYTES = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(byte[] value) {
            return new ByteArrayInputStream(value);
        }

        @Override
        public byte[] parse(InputStream stream) {
            return assertDoesNotThrow(stream::readAllBytes);
        }
    };
    private static final MethodDescriptor<byte[], byte[]> UNARY = method("Echo/One", MethodDescriptor.MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> STREAMING =
            method("Echo/Many", MethodDescriptor.MethodType.BIDI_STREAMING);
    private static final ServerServiceDefinition ECHO = ServerServiceDefinition.builder("Echo")
            .addMethod(UNARY, ServerCalls.asyncUnaryCall((request, reply) -> {
                reply.onNext(request);
                reply.onCompleted();
            }))
            .addMethod(STREAMING, ServerCalls.asyncBidiStreamingCall(replies -> replies))
            .build();

    private static MethodDescriptor<byte[], byte[]> method(String name, MethodDescriptor.MethodType type) {
        return MethodDescriptor.newBuilder(BYTES, BYTES)
                .setFullMethodName(name)
                .setType(type)
                .build();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void unaryAndStreamingCalls(boolean tls) throws Exception {
        X509Bundle identity = new CertificateBuilder()
                .subject("CN=server")
                .addSanDnsName("server")
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        try (Host host = Verbs.open();
                Loops loops = new Loops(host, 2)) {
            InetSocketAddress address = Loops.anyPortOf(host);
            Server server = NettyServerBuilder.forAddress(
                            address,
                            tls
                                    ? TlsServerCredentials.newBuilder()
                                            .keyManager(identity.toKeyManagerFactory()
                                                    .getKeyManagers())
                                            .build()
                                    : InsecureServerCredentials.create())
                    .channelType(RdmaServerSocketChannel.class)
                    .bossEventLoopGroup(loops.group)
                    .workerEventLoopGroup(loops.group)
                    .addService(ECHO)
                    .build()
                    .start();
            ManagedChannel channel = NettyChannelBuilder.forAddress(
                            server.getListenSockets().getFirst(),
                            tls
                                    ? TlsChannelCredentials.newBuilder()
                                            .trustManager(identity.toTrustManager())
                                            .build()
                                    : InsecureChannelCredentials.create())
                    .channelType(RdmaSocketChannel.class)
                    .eventLoopGroup(loops.group)
                    .overrideAuthority("server")
                    .build();
            try {
                call(channel);
            } finally {
                assertTrue(channel.shutdown().awaitTermination(30, TimeUnit.SECONDS));
                assertTrue(server.shutdown().awaitTermination(30, TimeUnit.SECONDS));
            }
        }
    }

    private static void call(ManagedChannel channel) throws Exception {
        BlockingClientCall<byte[], byte[]> stream =
                ClientCalls.blockingBidiStreamingCall(channel, STREAMING, CallOptions.DEFAULT);
        for (int size : new int[] {0, 1, 5000, 20_000, 3_000_000, 7}) {
            byte[] message = new byte[size];
            new Random(size).nextBytes(message);
            assertArrayEquals(message, ClientCalls.blockingUnaryCall(channel, UNARY, CallOptions.DEFAULT, message));
            assertTrue(stream.write(message));
            assertArrayEquals(message, stream.read());
        }
        stream.halfClose();
        assertNull(stream.read());
    }
}
