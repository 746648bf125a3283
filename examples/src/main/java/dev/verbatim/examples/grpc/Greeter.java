package dev.verbatim.examples.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.netty.RdmaIoHandler;
import dev.verbatim.netty.RdmaServerSocketChannel;
import dev.verbatim.netty.RdmaSocketChannel;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** A gRPC service and its client. Only the event loops and the channel types differ from those for TCP. */
public final class Greeter implements AutoCloseable {
    private final EventLoopGroup loops;

    Greeter(Host host) {
        loops = new MultiThreadIoEventLoopGroup(2, RdmaIoHandler.newFactory(host, EndpointConfig.fromEnvironment()));
    }

    public static void main(String... args) throws IOException, InterruptedException {
        try (Host host = Verbs.open();
                Greeter greeter = new Greeter(host)) {
            Server server = greeter.serve(0);
            try {
                IO.println(greeter.greet("localhost", server.getPort(), "gRPC") + " from " + host.providerName());
            } finally {
                server.shutdown().awaitTermination();
            }
        }
    }

    Server serve(int port) throws IOException {
        return NettyServerBuilder.forPort(port)
                .channelType(RdmaServerSocketChannel.class)
                .bossEventLoopGroup(loops)
                .workerEventLoopGroup(loops)
                .addService(SERVICE)
                .build()
                .start();
    }

    String greet(String server, int port, String name) throws InterruptedException {
        ManagedChannel channel = NettyChannelBuilder.forAddress(server, port)
                .channelType(RdmaSocketChannel.class)
                .eventLoopGroup(loops)
                .usePlaintext()
                .build();
        try {
            CallOptions patient = CallOptions.DEFAULT.withWaitForReady().withDeadlineAfter(60, SECONDS);
            return ClientCalls.blockingUnaryCall(channel, GREET, patient, name);
        } finally {
            channel.shutdown().awaitTermination(10, SECONDS);
        }
    }

    /** The host must outlive the loops. */
    @Override
    public void close() {
        var _ = loops.shutdownGracefully(0, 10, SECONDS).syncUninterruptibly();
    }

    // The rest stands in for what protoc would generate.

    private static final MethodDescriptor<String, String> GREET = MethodDescriptor.newBuilder(new Text(), new Text())
            .setFullMethodName("Greeter/Greet")
            .setType(MethodDescriptor.MethodType.UNARY)
            .build();

    private static final ServerServiceDefinition SERVICE = ServerServiceDefinition.builder("Greeter")
            .addMethod(GREET, ServerCalls.asyncUnaryCall((name, reply) -> {
                reply.onNext("hello, " + name);
                reply.onCompleted();
            }))
            .build();

    private static final class Text implements MethodDescriptor.Marshaller<String> {
        @Override
        public InputStream stream(String text) {
            return new ByteArrayInputStream(text.getBytes(UTF_8));
        }

        @Override
        public String parse(InputStream bytes) {
            try {
                return new String(bytes.readAllBytes(), UTF_8);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }
}
