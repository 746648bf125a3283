package dev.verbatim.model.footprint;

import static dev.verbatim.model.footprint.Gauge.CLIENT;
import static dev.verbatim.model.footprint.Gauge.LONG_ROUNDS;
import static dev.verbatim.model.footprint.Gauge.SERVER;
import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_ATOMIC;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.SendFlags.UNSIGNALED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.RendezvousMode;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.OneSidedConfig;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.Window;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A run that is ten times as long holds no more memory, in the library or in the simulator. */
@ParameterizedClass(name = "with hazard checks and faults: {0}")
@ValueSource(booleans = {false, true})
class LongRunTest {
    private static final Duration PATIENCE = Duration.ofHours(1);
    private static final int PAGE = 4096;
    private static final EndpointConfig SMALL = EndpointConfig.defaults()
            .with(Setting.BUFFER_BYTES, 1024)
            .with(Setting.RING_SLOT_BYTES, 256)
            .with(Setting.SHARED_RECEIVES_INITIAL, 32)
            .with(Setting.POOL_INITIAL, 64);

    private final Simulation sim;
    private final Gauge gauge;

    LongRunTest(boolean harsh) {
        // The random faults run out early, so plain loss keeps the recovery paths busy to the end.
        sim = Simulation.builder()
                .seed(1)
                .hazardChecks(harsh)
                .faults(harsh ? Faults.hostile() : Faults.none())
                .packetLoss(harsh ? 0.005 : 0)
                .timeLimit(PATIENCE)
                .build();
        gauge = new Gauge(sim);
    }

    @AfterEach
    void closeSimulation() {
        sim.close();
    }

    @Test
    void rawVerbsHoldNoMore() {
        runClient(host -> {
            try (Device device = host.openDevice();
                    ProtectionDomain domain = gauge.watch(device.createProtectionDomain());
                    CompletionQueue completions = device.createCompletionQueue(16);
                    MemoryRegion local = domain.allocate(2 * PAGE, LOCAL_WRITE);
                    QueuePair qp = domain.createQueuePair(QueuePairSpec.reliable(completions))) {
                qp.connect(qp.address());
                gauge.assertNoGrowth(host, id -> {
                    try (MemoryRegion far =
                            domain.allocate(3 * PAGE, LOCAL_WRITE, REMOTE_WRITE, REMOTE_READ, REMOTE_ATOMIC)) {
                        qp.postReceive(id, far, 0, 64);
                        qp.postSend(id, local, 0, 64, UNSIGNALED);
                        qp.postWrite(id, local, 0, 3000, far.remote(), PAGE, SIGNALED);
                        qp.postRead(id, local, PAGE, 3000, far.remote(), 2 * PAGE, SIGNALED);
                        qp.postFetchAdd(id, local, PAGE - 8, far.remote(), 64, 1, SIGNALED);
                        complete(host, completions, 4);
                    }
                });
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"GET, GET_MESSAGES", "PUT, PUT_MESSAGES", "COPY, COPY_MESSAGES"})
    void messagesOfEverySizeHoldNoMore(RendezvousMode mode, Counter largeMessages) {
        runAgainstEcho(SMALL.with(Setting.RENDEZVOUS, mode), (host, endpoint) -> {
            try (Channel channel = connect(endpoint)) {
                gauge.assertNoGrowth(host, _ -> echoEverySize(channel));
                assertThat(channel.counters().get(Counter.RING_MESSAGES)).isGreaterThan(LONG_ROUNDS / 2);
                assertThat(channel.counters().get(Counter.SEND_MESSAGES)).isGreaterThan(LONG_ROUNDS / 2);
                assertThat(channel.counters().get(largeMessages)).isGreaterThan(LONG_ROUNDS / 2);
            }
        });
    }

    @Test
    void connectionsThatComeAndGoHoldNoMore() {
        runAgainstEcho(
                SMALL.with(Setting.RING_THRESHOLD, 0),
                (host, endpoint) -> gauge.assertNoGrowth(host, round -> {
                    try (Channel channel = connect(endpoint)) {
                        echo(channel, MemorySegment.ofArray(new byte[8]));
                        switch (round % 3) {
                            case 0 -> channel.shutdown(PATIENCE);
                            case 1 -> channel.abort();
                            default -> channel.close();
                        }
                    }
                }));
    }

    @ParameterizedTest
    @EnumSource(Pinning.class)
    void putsAndGetsHoldNoMore(Pinning pinning) {
        long pages = 20;
        runRanks(world -> {
            try (Window window = gauge.watch(world.allocate(pages * PAGE, pinning))) {
                if (world.rank() == 0) {
                    MemorySegment data = MemorySegment.ofArray(new byte[2000]);
                    gauge.assertNoGrowth(world.host(), round -> {
                        long offset = (round % pages) * PAGE;
                        window.lock(1, 0);
                        window.startPut(1, offset + 8, data);
                        window.unlock(1, 0);
                        window.get(1, offset + 8, data);
                    });
                    assertThat(world.statistic(Statistic.MOVES) > LONG_ROUNDS / 2)
                            .as("whether firehoses kept moving")
                            .isEqualTo(pinning == Pinning.ON_DEMAND);
                }
            }
        });
    }

    @Test
    void windowsThatComeAndGoHoldNoMore() {
        runRanks(world -> {
            Runnable round = () -> {
                world.barrier(); // Or the peer would be weighed with its part of the next window.
                for (Pinning pinning : Pinning.values()) {
                    try (Window window = world.allocate(PAGE, pinning)) {
                        window.fetchAdd(1 - world.rank(), 0, 1);
                    }
                }
            };
            if (world.rank() == 0) {
                gauge.assertNoGrowth(world.host(), _ -> round.run());
            } else {
                for (int done = 0; done < LONG_ROUNDS; done++) {
                    round.run();
                }
            }
        });
    }

    @Test
    void threadsThatComeAndGoHoldNoMore() {
        runClient(host -> gauge.assertNoGrowth(host, round -> {
            assertThat(host.spawn("worker", () -> round).join(PATIENCE)).isEqualTo(round);
            assertThat(sim.spawn(SERVER, _ -> round).join(PATIENCE)).isEqualTo(round);
        }));
    }

    private void runClient(Consumer<Host> program) {
        sim.spawn(CLIENT, host -> {
            program.accept(host);
            return true;
        });
        sim.run();
    }

    private void runAgainstEcho(EndpointConfig config, BiConsumer<Host, Endpoint> client) {
        sim.spawnDaemon(SERVER, host -> {
            try (Endpoint endpoint = gauge.watch(Endpoint.open(host, config))) {
                endpoint.listen(host.resolve("*:7471"));
                EventHandler echo = message -> message.channel().send(message.tag(), message.segment());
                while (true) {
                    endpoint.poll(echo, PATIENCE);
                }
            }
        });
        runClient(host -> {
            host.sleep(Duration.ofSeconds(1)); // For the server to listen.
            try (Endpoint endpoint = gauge.watch(Endpoint.open(host, config))) {
                client.accept(host, endpoint);
            }
        });
    }

    private void runRanks(Consumer<OneSided> program) {
        OneSidedConfig config = OneSidedConfig.defaults()
                .regionBytes(PAGE)
                .firehoseBytes(16 * PAGE)
                .timeout(PATIENCE);
        LocalJob ranks = LocalJob.ofSize(2);
        for (String name : new String[] {CLIENT, SERVER}) {
            sim.spawn(name, host -> {
                try (Job job = ranks.join(host, name.equals(CLIENT) ? 0 : 1);
                        OneSided world = gauge.watch(OneSided.open(job, config))) {
                    program.accept(world);
                    return true;
                }
            });
        }
        sim.run();
    }

    private static Channel connect(Endpoint endpoint) {
        return endpoint.connect(endpoint.host().resolve(SERVER + ":7471"), PATIENCE);
    }

    /** The memory is new each time, so a cache that kept dead registrations would grow. */
    private static void echoEverySize(Channel channel) {
        try (Arena arena = channel.endpoint().host().openArena()) {
            for (int bytes : new int[] {16, 600, 3000}) {
                echo(channel, arena.allocate(bytes));
            }
        }
    }

    private static void echo(Channel channel, MemorySegment message) {
        channel.send(0, message);
        try (RetainedMessage reply = channel.receive(PATIENCE)) {
            assertThat(reply.length()).isEqualTo(message.byteSize());
        }
    }

    private static void complete(Host host, CompletionQueue completions, int count) {
        long deadline = host.deadlineAfter(PATIENCE);
        for (int left = count; left > 0; left -= completions.poll(left, Completion::throwIfFailed)) {
            host.idle(deadline);
        }
    }
}
