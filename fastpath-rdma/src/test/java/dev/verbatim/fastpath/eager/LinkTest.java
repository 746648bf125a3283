package dev.verbatim.fastpath.eager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.sim.Simulation;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LinkTest {
    @Test
    void aFullQueueOfControlPacketsFailsItsChannelAndDoesNotThrow() {
        Closer closer = new Closer();
        try (Simulation sim = Simulation.create(1)) {
            EndpointConfig config = EndpointConfig.defaults().with(Setting.POOL_MAX, 64);
            Devices devices = closer.add(new Devices(sim.addHost("host"), config), Devices::close);
            Resources resources = Resources.open(devices, Runnable::run, closer);
            Owner owner = new Owner();
            Link link = new Link(resources, List.of(), new Hello(1, 0, 1, 256, 0, 0, 0), resources.counters(), owner);

            for (int count = 0; count <= Link.MAX_WAITING_CONTROLS; count++) {
                assertThat(owner.failures).isEmpty();
                link.control(null, new Control.Probe());
            }

            assertThat(owner.failures).singleElement().isInstanceOf(ProtocolViolation.class);
            closer.close();
        }
    }

    private static final class Owner implements LinkOwner {
        final List<Throwable> failures = new ArrayList<>();

        @Override
        public void schedule() {}

        @Override
        public void starve() {}

        @Override
        public boolean isEnding() {
            return false;
        }

        @Override
        public String peerName() {
            return "peer";
        }

        @Override
        public void failed(Throwable cause) {
            failures.add(cause);
        }
    }
}
