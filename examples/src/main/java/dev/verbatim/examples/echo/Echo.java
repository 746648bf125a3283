package dev.verbatim.examples.echo;

import dev.verbatim.examples.Demo;
import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import java.net.InetSocketAddress;
import java.time.Duration;

/** A server that sends back each message, of any size, to any number of clients. */
public final class Echo {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private Echo() {}

    public static void main(String... args) {
        try (Host host = Verbs.open();
                Endpoint server = Endpoint.open(host, EndpointConfig.fromEnvironment())) {
            InetSocketAddress address = server.listen(Demo.address(host));
            Demo.run(() -> serve(server), () -> {
                for (int size : new int[] {5, 10_000, 1_000_000}) {
                    IO.println(ask(host, address, new byte[size]).length + " bytes came back");
                }
            });
        }
    }

    /** Serves the clients of an endpoint that listens, until an interrupt makes {@code poll} throw. */
    static void serve(Endpoint endpoint) {
        EventHandler echo = EventHandler.replying(Message::segment);
        while (true) {
            endpoint.poll(echo, Duration.ofMinutes(1));
        }
    }

    static byte[] ask(Host host, InetSocketAddress server, byte[] request) {
        try (Endpoint endpoint = Endpoint.open(host, EndpointConfig.fromEnvironment())) {
            Channel channel = endpoint.connect(server, TIMEOUT);
            channel.send(1, request);
            try (RetainedMessage reply = channel.receive(TIMEOUT)) {
                return reply.toByteArray();
            }
        }
    }
}
