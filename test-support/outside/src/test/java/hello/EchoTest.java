package hello;

import static dev.verbatim.sim.fault.FaultMix.HOSTILE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import java.time.Duration;

class EchoTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    @SimulationTest(seeds = 20, faults = HOSTILE)
    void theEchoSurvivesAHostileNetwork(Simulation sim) {
        sim.spawnDaemon("server", EchoTest::serve);
        Task<String> reply = sim.spawn("client", EchoTest::ask);
        sim.run();
        assertEquals("ping", reply.get());
    }

    private static void serve(Host host) {
        try (Endpoint endpoint = Endpoint.open(host, EndpointConfig.defaults())) {
            endpoint.listen(host.resolve("*:7471"));
            while (!Thread.currentThread().isInterrupted()) {
                endpoint.poll(message -> message.channel().send(message.tag(), message.segment()), TIMEOUT);
            }
        }
    }

    private static String ask(Host host) {
        host.sleep(Duration.ofSeconds(1));
        try (Endpoint endpoint = Endpoint.open(host, EndpointConfig.defaults());
                Channel channel = endpoint.connect(host.resolve("server:7471"), TIMEOUT)) {
            channel.send(1, "ping".getBytes(UTF_8));
            try (RetainedMessage reply = channel.receive(TIMEOUT)) {
                return new String(reply.toByteArray(), UTF_8);
            }
        }
    }
}
