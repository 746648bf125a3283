package dev.verbatim.model.misuse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.ExposedMemory;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.SimulationException;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Hazard;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.function.Consumer;

/** A client and a server with one channel between them, stepped by hand. */
final class Peers {
    static final Duration TIMEOUT = Duration.ofSeconds(5);
    static final int SMALL = 64;
    static final int LARGE = 100_000;
    static final byte REMOTE_BYTE = 5;
    static final EndpointConfig CONFIG = EndpointConfig.defaults()
            .with(Setting.POOL_INITIAL, 48)
            .with(Setting.POOL_GROWTH, 16)
            .with(Setting.SHARED_RECEIVES_INITIAL, 32);

    final Simulation sim;
    final Endpoint client;
    final Endpoint server;
    final Channel out;
    final Channel in;
    final RemoteMemory remote;

    private final Arena arena;

    private Peers(Simulation sim, Endpoint client, Endpoint server, Arena arena) {
        this.sim = sim;
        this.client = client;
        this.server = server;
        this.arena = arena;
        out = client.startConnect(server.listen(server.host().resolve("server:1")), TIMEOUT);
        progress();
        in = server.tryAccept();
        ExposedMemory exposed = server.expose(
                allocate(LARGE).fill(REMOTE_BYTE), Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC);
        remote = exposed.handle();
    }

    /** Runs a program, aborts both endpoints, and throws if the simulation has found anything. */
    static void run(EndpointConfig config, Consumer<Peers> program) {
        try (Arena arena = Arena.ofShared();
                Simulation sim = Simulation.builder().seed(1).traceEvents(2000).build()) {
            Endpoint client = Endpoint.open(sim.addHost("client"), config);
            Endpoint server = Endpoint.open(sim.addHost("server"), config);
            try {
                program.accept(new Peers(sim, client, server, arena));
            } finally {
                client.abort();
                server.abort();
            }
        }
    }

    /** Checks that a program raises a hazard whose report names a line of the test that calls this. */
    static void assertRaises(Hazard hazard, EndpointConfig config, Consumer<Peers> program) {
        SimulationException failure = catchThrowableOfType(SimulationException.class, () -> run(config, program));
        assertThat(failure).as("the run's failure").isNotNull();
        assertThat(failure.hazard()).as(failure.getMessage()).contains(hazard);
        String caller = new Throwable().getStackTrace()[1].getFileName();
        assertThat(failure.getMessage().lines().findFirst().orElseThrow()).contains("(" + caller + ":");
    }

    /** Returns the caller's place, moved on by some lines, as reports give it. */
    static String line(int ahead) {
        StackTraceElement caller = new Throwable().getStackTrace()[1];
        return "(" + caller.getFileName() + ":" + (caller.getLineNumber() + ahead) + ")";
    }

    MemorySegment allocate(int bytes) {
        return arena.allocate(bytes, Long.BYTES);
    }

    /** Finishes all that can be finished, and delivers nothing. */
    void progress() {
        long deadline = sim.nanoTime() + Duration.ofMillis(100).toNanos();
        boolean busy = true;
        while (busy && sim.nanoTime() < deadline) {
            busy = client.progress() + server.progress() > 0 || sim.step();
        }
    }

    /** Finishes all that can be finished, and delivers it. */
    void deliver(EventHandler handler) {
        do {
            progress();
        } while (client.poll(handler) + server.poll(handler) > 0);
    }

    void deliver() {
        deliver(_ -> {});
    }
}
