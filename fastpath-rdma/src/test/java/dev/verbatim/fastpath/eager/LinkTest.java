package dev.verbatim.fastpath.eager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.transport.ChannelScheduler;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.sim.Simulation;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class LinkTest {
    @Test
    void aFullQueueOfControlPacketsFailsItsChannelAndDoesNotThrow() {
        try (Simulation sim = Simulation.create(1)) {
            Host host = sim.addHost("host");
            Link link = new Link(
                    EndpointConfig.defaults(),
                    List.of(),
                    new Hello(1, 0, 1, 256, 0, 0, 0),
                    "peer",
                    new ChannelScheduler<String>(host, Duration.ZERO).newEntry("channel"),
                    MemorySegment.NULL,
                    new CounterArray(null),
                    Inspector.of(host));

            for (int count = 0; count <= Link.MAX_WAITING_CONTROLS; count++) {
                assertThat(link.takeFailure()).isNull();
                link.control().keepalive();
            }

            assertThat(link.takeFailure()).isInstanceOf(ProtocolViolation.class);
        }
    }
}
