package dev.verbatim.model.channel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.End;
import dev.verbatim.model.chain.Side;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Work that is queued behind a send which finds no receive is posted again with it, which Soft-RoCE often gets wrong. */
@Tag("neutral")
class RetransmissionTest {
    private static final int SMALL_MESSAGES = 3;
    private static final Duration PAUSE = Duration.ofMillis(50);
    private static final EndpointConfig ONE_RECEIVE = EndpointConfig.defaults()
            .with(Setting.POOL_INITIAL, 16)
            .with(Setting.BUFFER_BYTES, 256)
            .with(Setting.RING_SLOTS, 0)
            .with(Setting.SHARED_RECEIVES_MAX, 1);

    private final Host host = Verbs.open();
    private final EndpointUser near = new EndpointUser(Endpoint.open(host, ONE_RECEIVE), 0);
    private final EndpointUser far = new EndpointUser(Endpoint.open(host, ONE_RECEIVE), 0);
    private final Pump pump = new Pump(List.of(near, far));
    private ChannelUser sender;

    @BeforeEach
    void connect() {
        try (Device device = host.openDevice()) {
            near.endpoint.startConnect(
                    far.endpoint.listen(
                            new InetSocketAddress(device.port().addresses().getFirst(), 0)),
                    Pump.PATIENCE);
        }
        pump.pollUntil(() -> !near.opened.isEmpty() && !far.opened.isEmpty(), () -> "a connection");
        ModelEnd.Fate fate = new ModelEnd.Fate();
        sender = new ChannelUser(near, new ModelEnd(new End(Side.A, 0), fate), near.opened.remove());
        sender.meet(new ChannelUser(far, new ModelEnd(new End(Side.B, 0), fate), far.opened.remove()));
    }

    private void exhaustThePeersReceives() {
        for (int message = 0; message < SMALL_MESSAGES; message++) {
            sender.trySend(new Size(Size.Anchor.ZERO, 8), MemoryKind.ARRAY);
        }
    }

    @Test
    void aLargeMessageThroughAWindowArrives() {
        exhaustThePeersReceives();
        sender.trySend(new Size(Size.Anchor.PACKET, 1000), MemoryKind.NATIVE);

        letThePeerCatchUpLate();

        assertThat(sender.count(Counter.GET_MESSAGES)).isOne();
        assertThat(sender.peer().model.received).isEqualTo(SMALL_MESSAGES + 1);
    }

    @Test
    void aWriteBetweenTwoReadsCompletes() {
        // The device has finished the first read, but the endpoint does not know yet.
        reach(ChannelAction.AccessKind.READ);
        host.sleep(PAUSE);
        exhaustThePeersReceives();
        reach(ChannelAction.AccessKind.WRITE);
        reach(ChannelAction.AccessKind.READ);

        letThePeerCatchUpLate();

        assertThat(sender.count(Counter.REMOTE_ACCESSES)).isEqualTo(3);
    }

    private void reach(ChannelAction.AccessKind kind) {
        sender.reach(new ChannelAction.Reach(sender.model.end, kind, 0, 64, MemoryKind.NATIVE));
    }

    private void letThePeerCatchUpLate() {
        pump.run(List.of(near), 3);
        host.sleep(PAUSE);
        pump.pollUntil(() -> sender.awaitsNothing() && sender.peer().awaitsNothing(), () -> "progress: " + sender);
    }

    @AfterEach
    void close() {
        for (EndpointUser user : List.of(near, far)) {
            user.endpoint.abort();
            user.arena.close();
        }
        host.close();
    }
}
