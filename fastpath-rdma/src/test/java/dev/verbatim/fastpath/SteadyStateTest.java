package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Access;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import net.openhft.chronicle.bytes.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Large messages, large accesses and control packets allocate nothing once their state has been built. */
class SteadyStateTest implements EventHandler {
    private static final int LARGE = 40_000;
    private static final int TURNS_PER_ROUND = 50;

    private final Rig rig =
            new Rig(Simulation.builder().seed(1).hazardChecks(false).build(), DeviceProfile.infiniBand());
    private long events;

    @AfterEach
    void close() {
        rig.close();
    }

    @ParameterizedTest
    @CsvSource({
        "GET, 1, false, GET_MESSAGES",
        "GET, 2, true, GET_MESSAGES",
        "PUT, 1, true, PUT_MESSAGES",
        "PUT, 2, false, PUT_MESSAGES",
        "COPY, 1, false, COPY_MESSAGES"
    })
    void aRendezvousAllocatesNothing(RendezvousMode mode, int rails, boolean chosenLanding, Counter path) {
        Pair pair = rig.connect(Rig.SMALL.with(Setting.RENDEZVOUS, mode).with(Setting.RAILS, rails));
        MemorySegment source = rig.arena.allocate(2 * LARGE);
        MemorySegment place = rig.arena.allocate(2 * LARGE);
        pair.server().endpoint.setLanding((_, tag, _) -> chosenLanding && tag == 0 ? place : null);

        Allocations.assertNone(TURNS_PER_ROUND, () -> {
            var _ = pair.out().trySend(0, source, 8, LARGE, 0);
            var _ = pair.out().trySend(1, source, LARGE, LARGE - 8, 0);
            deliver(pair, 4);
        });

        assertThat(pair.client().count(path))
                .isPositive()
                .isEqualTo(pair.server().count(Counter.MESSAGES_RECEIVED));
    }

    @ParameterizedTest
    @EnumSource
    void noKindOfSourceAllocates(RendezvousMode mode) {
        Pair pair = rig.connect(Rig.SMALL.with(Setting.RENDEZVOUS, mode));
        byte[] array = new byte[LARGE];
        ByteBuffer heap = ByteBuffer.allocate(LARGE).position(8);
        ByteBuffer direct = ByteBuffer.allocateDirect(LARGE);
        Bytes<?> bytes = Bytes.wrapForRead(array);

        try (Pin _ = pair.client().endpoint.group().pin(MemorySegment.ofBuffer(direct))) {
            Allocations.assertNone(TURNS_PER_ROUND, () -> {
                var _ = pair.out().trySend(0, array, 0);
                var _ = pair.out().trySend(0, heap, 0);
                var _ = pair.out().trySend(0, direct, 0);
                var _ = pair.out().trySend(0, bytes, 0);
                deliver(pair, 8);
            });
        }
    }

    @Test
    void endsThatPreferDifferentModesAllocateNothing() {
        EndpointConfig config = Rig.SMALL.with(Setting.DEVICES, Rig.TWO_DEVICES).with(Setting.RAILS, 4);
        Pair pair = rig.connect(config, config.with(Setting.RENDEZVOUS, RendezvousMode.PUT));
        MemorySegment source = rig.arena.allocate(LARGE);

        Allocations.assertNone(TURNS_PER_ROUND, () -> {
            var _ = pair.out().trySend(0, source, 0);
            var _ = pair.in().trySend(0, source, 0);
            deliver(pair, 4);
        });

        assertThat(pair.client().count(Counter.GET_MESSAGES))
                .isPositive()
                .isEqualTo(pair.server().count(Counter.PUT_MESSAGES));
    }

    @Test
    void aLargeSendThatWaitsAllocatesNothing() {
        Pair pair = rig.connect(Rig.SMALL);
        Channel out = pair.client().endpoint.startConnect(pair.client().address(), Rig.TIMEOUT);
        rig.runUntil(() -> out.isOpen() && !pair.client().accepted.isEmpty());
        Channel in = pair.client().accepted.getFirst();
        MemorySegment source = rig.arena.allocate(LARGE);

        Allocations.assertNone(TURNS_PER_ROUND, () -> {
            out.send(0, source);
            in.receive(Rig.TIMEOUT).close();
        });
    }

    @Test
    void aLargeAccessAllocatesNothing() {
        Pair pair = rig.connect(Rig.SMALL);
        MemorySegment local = rig.arena.allocate(LARGE);
        RemoteMemory remote = pair.server()
                .endpoint
                .expose(rig.arena.allocate(LARGE), Access.REMOTE_READ, Access.REMOTE_WRITE)
                .handle();

        Allocations.assertNone(TURNS_PER_ROUND, () -> {
            var _ = pair.out().tryWrite(remote, 0, local, 0);
            var _ = pair.out().tryRead(remote, 0, local, 0);
            deliver(pair, 2);
        });
    }

    @Test
    void returningCreditsAllocatesNothing() {
        Pair pair = rig.connect(Rig.SMALL.with(Setting.RING_SLOTS, 0).with(Setting.WINDOW, 1));
        byte[] message = new byte[8];

        Allocations.assertNone(TURNS_PER_ROUND, () -> {
            var _ = pair.out().trySend(0, message, 0);
            deliver(pair, 1);
        });

        assertThat(pair.server().count(Counter.CREDIT_PACKETS)).isGreaterThanOrEqualTo(TURNS_PER_ROUND);
    }

    @Test
    void probingAPeerAndParkingARingAllocateNothing() {
        Pair pair = rig.connect(Rig.SMALL
                .with(Setting.RING_THRESHOLD, 0)
                .with(Setting.RING_ARRIVAL, RingArrival.FLAGS)
                .with(Setting.PEER_TIMEOUT, Duration.ofMillis(16)));
        byte[] message = new byte[8];
        Duration nap = Duration.ofMillis(1);

        Allocations.assertNone(TURNS_PER_ROUND, () -> {
            var _ = pair.out().trySend(0, message, 0);
            deliver(pair, 1);
            for (int naps = 0; naps < 6; naps++) {
                pair.server().endpoint.poll(this, nap);
                pair.client().endpoint.poll(this, nap);
            }
        });

        assertThat(pair.server().count(Counter.SLEEPS)).isPositive();
        assertThat(pair.client().count(Counter.CREDIT_PACKETS) + pair.server().count(Counter.CREDIT_PACKETS))
                .as("answers to probes")
                .isGreaterThanOrEqualTo(TURNS_PER_ROUND);
    }

    @Override
    public void onMessage(Message message) {
        events++;
    }

    @Override
    public void onSendComplete(Channel channel, long id) {
        events++;
    }

    @Override
    public void onAccessComplete(Channel channel, long id, long fetched) {
        events++;
    }

    @Override
    public void onClosed(Channel channel, ChannelException cause) {
        throw new AssertionError(channel + " ended", cause);
    }

    private void deliver(Pair pair, int count) {
        long expected = events + count;
        while (events < expected) {
            rig.sim.step();
            pair.server().endpoint.poll(this);
            pair.client().endpoint.poll(this);
        }
    }
}
