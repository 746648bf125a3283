package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.HostUsage;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.DevicePort;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** Simulated hosts with one endpoint each, stepped by hand. Closing it checks that nothing has leaked. */
final class Rig implements AutoCloseable {
    static final Duration TIMEOUT = Duration.ofSeconds(5);

    /** The defaults with a small pool, which is quicker to set up. */
    static final EndpointConfig SMALL = EndpointConfig.defaults()
            .with(Setting.POOL_INITIAL, 48)
            .with(Setting.POOL_GROWTH, 16)
            .with(Setting.SHARED_RECEIVES_INITIAL, 32);

    static final List<DevicePort> TWO_DEVICES = List.of(DevicePort.parse("sim0"), DevicePort.parse("sim1"));

    final Simulation sim;
    final Arena arena = Arena.ofShared();
    private final DeviceProfile profile;
    private final List<Node> nodes = new ArrayList<>();

    /** The two ends of a connection. */
    record Pair(Node client, Channel out, Node server, Channel in) {}

    Rig(DeviceProfile profile) {
        this(Simulation.builder().seed(1).traceEvents(0).build(), profile);
    }

    Rig(Simulation sim, DeviceProfile profile) {
        this.sim = sim;
        this.profile = profile;
    }

    Rig() {
        this(DeviceProfile.strict());
    }

    Node add(String name, EndpointConfig config) {
        Node node = new Node(Endpoint.open(sim.addHost(name, profile, 2), config));
        nodes.add(node);
        return node;
    }

    Pair connect(EndpointConfig config) {
        return connect(config, config);
    }

    Pair connect(EndpointConfig clientConfig, EndpointConfig serverConfig) {
        return connect(add("client", clientConfig), add("server", serverConfig));
    }

    Pair connect(Node client, Node server) {
        int before = server.accepted.size();
        Channel out = client.endpoint.startConnect(server.address(), TIMEOUT);
        runUntil(() -> out.state() == Channel.State.CLOSED || (out.isOpen() && server.accepted.size() > before));
        assertThat(out.failure()).isEmpty();
        return new Pair(client, out, server, server.accepted.getLast());
    }

    /** Sends the numbered test message of a size, stepping until it is taken. */
    SendResult send(Channel channel, int tag, int size) {
        MemorySegment source = nativeCopy(pattern(tag, size));
        SendResult[] result = new SendResult[1];
        runUntil(() -> {
            result[0] = channel.trySend(tag, source, tag);
            return result[0].accepted();
        });
        return result[0];
    }

    MemorySegment nativeCopy(byte[] bytes) {
        return arena.allocate(bytes.length, Long.BYTES).copyFrom(MemorySegment.ofArray(bytes));
    }

    static byte[] pattern(int tag, int size) {
        byte[] bytes = new byte[size];
        new SplittableRandom(tag).nextBytes(bytes);
        return bytes;
    }

    void runUntil(BooleanSupplier condition) {
        long deadline = sim.nanoTime() + Duration.ofSeconds(100).toNanos();
        while (!condition.getAsBoolean()) {
            if (pollAll() == 0 && !sim.step()) {
                assertThat(sim.nanoTime())
                        .withFailMessage(() -> "stalled: " + nodes)
                        .isLessThan(deadline);
                sim.advance(Duration.ofMillis(20));
            }
        }
    }

    /** Runs until nothing is left to do at the present time. */
    void settle() {
        long deadline = sim.nanoTime() + Duration.ofMillis(200).toNanos();
        boolean busy = true;
        while (busy && sim.nanoTime() < deadline) {
            busy = pollAll() > 0 || sim.step();
        }
    }

    private int pollAll() {
        int work = 0;
        for (Node node : nodes) {
            work += node.polled ? node.endpoint.poll(node) : 0;
        }
        return work;
    }

    @Override
    public void close() {
        try (sim;
                arena) {
            for (Node node : nodes) {
                node.endpoint.abort();
                HostUsage usage = sim.usage(node.endpoint.host().name());
                assertThat(usage.openObjects()).as("open objects").isZero();
                assertThat(usage.pinnedBytes()).as("pinned bytes").isZero();
                assertThat(node.endpoint.counters().get(Counter.PINNED_BYTES)).isZero();
            }
        }
    }
}
