package dev.verbatim.fastpath;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;

class SharedGroupTest {
    private static final int MIB = 1 << 20;

    @Test
    void anEndpointThatIsNotPolledRefusesToAdoptWithoutBound() {
        try (Rig rig = new Rig()) {
            Node server = rig.add("server", Rig.SMALL.with(Setting.MAX_CHANNELS, 1));
            Node client = rig.add("client", Rig.SMALL);
            server.polled = false;
            Host host = server.endpoint.host();
            try (Listener listener = host.listen(host.resolve("server:7471"))) {
                Channel first = client.endpoint.startConnect(listener.address(), Rig.TIMEOUT);
                server.endpoint.adopt(nextRequest(rig, listener));
                Channel second = client.endpoint.startConnect(listener.address(), Rig.TIMEOUT);
                server.endpoint.adopt(nextRequest(rig, listener));
                rig.runUntil(() -> second.state() == Channel.State.CLOSED);
                assertThat(second.failure().orElseThrow()).hasMessageContaining("1 requests yet to answer");

                server.polled = true;
                rig.runUntil(first::isOpen);
            }
        }
    }

    @Test
    void idleRegistrationsGiveWayToARing() {
        try (Rig rig = new Rig()) {
            Rig.Pair pair = withBudgetFullOfIdleRegistrations(rig);
            for (int tag = 1; tag < 50; tag++) {
                rig.send(pair.out(), tag, 8);
                rig.settle();
            }

            assertThat(pair.client().count(Counter.RING_MESSAGES)).isPositive();
        }
    }

    @Test
    void idleRegistrationsGiveWayToANewEndpoint() {
        try (Rig rig = new Rig()) {
            Rig.Pair pair = withBudgetFullOfIdleRegistrations(rig);
            try (Endpoint another = pair.client().endpoint.group().newEndpoint()) {
                assertThat(another.counters().get(Counter.BUFFERS)).isPositive();
            }
        }
    }

    @SimulationTest(seeds = 40)
    void exposingWhileTheGroupClosesEitherIsRevokedOrIsRefused(Simulation sim) {
        Host host = sim.addHost("host");
        try (Arena arena = host.openArena()) {
            EndpointGroup group = EndpointGroup.open(host, Rig.SMALL);
            sim.spawn("host", _ -> {
                try {
                    return group.expose(arena.allocate(8), Access.REMOTE_READ);
                } catch (IllegalStateException refusal) {
                    return assertThat(refusal).hasMessage("the endpoint group is closed");
                }
            });
            sim.spawn("host", _ -> {
                host.yieldPoint();
                group.close();
                return group;
            });
            sim.run();
        }
    }

    @Test
    void aPollWithoutAHandlerLosesNoMessage() {
        try (Rig rig = new Rig()) {
            Rig.Pair pair = rig.connect(Rig.SMALL);
            pair.server().polled = false;
            rig.send(pair.out(), 0, 8);
            rig.settle();
            assertThatThrownBy(() -> pair.server().endpoint.poll(null)).isInstanceOf(NullPointerException.class);

            pair.server().polled = true;
            rig.settle();
            pair.server().assertReceived(8);
        }
    }

    private static Rig.Pair withBudgetFullOfIdleRegistrations(Rig rig) {
        long limit = 2L * MIB;
        Rig.Pair pair = rig.connect(
                Rig.SMALL.with(Setting.PIN_LIMIT, limit).with(Setting.RENDEZVOUS, RendezvousMode.PUT), Rig.SMALL);
        rig.send(pair.out(), 0, (int) (limit - pair.client().count(Counter.PINNED_BYTES)) - 8192);
        rig.runUntil(() -> pair.client().events.contains("sent 0"));
        assertThat(pair.client().count(Counter.PINNED_BYTES)).isGreaterThan(limit - 16384);
        return pair;
    }

    private static ConnectionRequest nextRequest(Rig rig, Listener listener) {
        rig.settle();
        return requireNonNull(listener.poll());
    }
}
