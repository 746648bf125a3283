package dev.verbatim.benchmarks;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** A 32-byte round trip between two simulated endpoints that one thread steps. */
final class SteppedEcho {
    static final int BYTES = 32;

    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int WARM_UP_TRIPS = 100;

    private final Simulation simulation;
    private final Endpoint client;
    private final Endpoint server;
    private final Channel channel;
    private final MemorySegment request = Arena.ofAuto().allocate(BYTES);
    private final MemorySegment reply = Arena.ofAuto().allocate(BYTES);
    private long delivered;
    private final EventHandler echo = this::echo;
    private final EventHandler count = _ -> delivered++;

    /** The ring's flags are polled, as the InfiniBand profile allows. */
    SteppedEcho(Simulation.Builder builder, boolean onRing) {
        EndpointConfig config =
                EndpointConfig.defaults().with(Setting.RING_SLOTS, onRing ? Setting.RING_SLOTS.defaultValue() : 0);
        simulation = builder.profile(DeviceProfile.infiniBand()).traceEvents(0).build();
        client = Endpoint.open(simulation.addHost("client"), config);
        server = Endpoint.open(simulation.addHost("server"), config);
        server.listen(server.host().resolve("*:1"));
        channel = client.startConnect(client.host().resolve("server:1"), TIMEOUT);
        long deadline = client.host().deadlineAfter(TIMEOUT);
        while (!channel.isOpen()) {
            if (client.poll(count) + server.poll(echo) == 0) {
                client.host().idle(deadline);
            }
        }
        for (int trip = 0; trip < WARM_UP_TRIPS; trip++) {
            run();
        }
        if (onRing != channel.counters().get(Counter.RING_MESSAGES) > 0) {
            throw new IllegalStateException("the messages take another path than the one to be measured");
        }
    }

    static Simulation.Builder calm() {
        return Simulation.builder().hazardChecks(false);
    }

    Simulation simulation() {
        return simulation;
    }

    void run() {
        send(channel, request);
        deliverOne(server, echo);
        deliverOne(client, count);
    }

    private void deliverOne(Endpoint endpoint, EventHandler handler) {
        for (long before = delivered; delivered == before; ) {
            while (simulation.step()) {}
            if (endpoint.poll(handler) == 0 && client.progress() + server.progress() == 0) {
                simulation.advance(Duration.ofMillis(1));
            }
        }
    }

    private void echo(Message message) {
        delivered++;
        message.copyTo(0, reply, 0, BYTES);
        send(message.channel(), reply);
    }

    private static void send(Channel channel, MemorySegment payload) {
        if (!channel.trySend(0, payload).accepted()) {
            throw new IllegalStateException("the channel is busy");
        }
    }
}
