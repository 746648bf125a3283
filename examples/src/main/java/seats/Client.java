package seats;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;

/** Books a seat, and tries again if the server cannot be reached. */
public final class Client {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final int ATTEMPTS = 30;

    /** Takes the server's address and an order. */
    public void main(String... args) throws InterruptedException {
        IO.println("seat " + book(args[0], args[1]));
    }

    static int book(String server, String order) throws InterruptedException {
        for (int attempt = 1; ; attempt++) {
            try (Host host = Verbs.open();
                    Endpoint endpoint = Endpoint.open(host, EndpointConfig.fromEnvironment())) {
                Channel channel = endpoint.connect(host.resolve(server), TIMEOUT);
                channel.send(0, order.getBytes(UTF_8));
                try (RetainedMessage reply = channel.receive(TIMEOUT)) {
                    return reply.getInt(0);
                }
            } catch (VerbsException failure) {
                if (attempt == ATTEMPTS) {
                    throw failure;
                }
                Thread.sleep(1000);
            }
        }
    }
}
