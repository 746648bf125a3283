package dev.verbatim.model.interop;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.model.smoke.Rig;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRejectedException;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Transport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Java against rping, through the connection manager. In each round the client advertises a source, which the server
 * READs, and then a sink, to which the server WRITEs the same text. The server answers each advertisement with a SEND.
 */
@Tag("rxe")
class RpingInteropTest {
    private static final int ROUNDS = 10;
    private static final int TEXT_BYTES = 64;
    /** An address, a key and a length, big-endian. */
    private static final int ADVERTISEMENT_BYTES = 16;

    private static final byte[] NO_DATA = {};
    private static final long RECEIVE = 1;
    private static final long REQUEST = 2;

    @AutoClose
    private final Rig rig = new Rig();

    private final MemoryRegion incoming = rig.region();
    private final MemoryRegion outgoing = rig.region();
    private final MemoryRegion source = rig.region();
    private final MemoryRegion sink = rig.region();
    private final QueuePair queuePair = rig.queuePair(Transport.RC);

    @Test
    void javaIsTheClient() throws Exception {
        Program server = rig.own(new Program("rping -s -v -a 192.0.2.2 -p 7174 -S " + TEXT_BYTES));
        Connection connection = connect(server, rig.host.resolve("192.0.2.2:7174"));

        for (int round = 0; round < ROUNDS; round++) {
            source.segment().setString(0, "round " + round + " from Java");
            advertise(source);
            advertise(sink);
            assertThat(sink.segment().getString(0)).isEqualTo("round " + round + " from Java");
        }
        connection.disconnect();

        assertThat(server.output()).contains("server ping data: round " + (ROUNDS - 1) + " from Java");
    }

    @Test
    void javaIsTheServer() throws Exception {
        Listener listener = rig.own(rig.host.listen(rig.host.resolve("192.0.2.1:0")));
        Program client = rig.own(new Program("rping -c -v -V -I 192.0.2.2 -a 192.0.2.1 -p %s -S %s -C %s"
                .formatted(listener.address().getPort(), TEXT_BYTES, ROUNDS)));
        ConnectionRequest request = rig.own(listener.await(rig.deadline()));
        assertThat(request.remoteAddress().getHostString()).isEqualTo("192.0.2.2");
        prepare();
        Connection connection = rig.own(request.accept(queuePair, NO_DATA, Rig.PATIENCE));

        for (int round = 0; round < ROUNDS; round++) {
            queuePair.postRead(REQUEST, sink, 0, TEXT_BYTES, receiveAdvertisement(), 0, SIGNALED);
            rig.success(REQUEST);
            assertThat(sink.segment().getString(0)).startsWith("rdma-ping-" + round + ": ");
            send();
            queuePair.postWrite(REQUEST, sink, 0, TEXT_BYTES, receiveAdvertisement(), 0, SIGNALED);
            rig.success(REQUEST);
            send();
        }

        assertThat(connection.awaitDisconnected(rig.deadline())).isTrue();
        assertThat(client.output())
                .contains("ping data: rdma-ping-" + (ROUNDS - 1))
                .doesNotContain("mismatch");
    }

    private Connection connect(Program server, InetSocketAddress address) throws IOException {
        long deadline = rig.deadline();
        while (true) {
            prepare();
            try {
                return rig.own(queuePair.connect(address, NO_DATA, Rig.PATIENCE));
            } catch (ConnectionRejectedException notYet) {
                queuePair.modify(Transition.to(QueuePairState.RESET));
                server.awaitStartUp(rig.host, deadline);
            }
        }
    }

    private void prepare() {
        queuePair.initialize();
        queuePair.postReceive(RECEIVE, incoming, 0, ADVERTISEMENT_BYTES);
    }

    private void advertise(MemoryRegion region) {
        outgoing.segment()
                .asByteBuffer()
                .putLong(region.address())
                .putInt(region.remoteKey())
                .putInt(TEXT_BYTES);
        send();
        receive();
    }

    private RemoteRegion receiveAdvertisement() {
        ByteBuffer advertisement = receive();
        return new RemoteRegion(advertisement.getLong(0), advertisement.getInt(12), advertisement.getInt(8));
    }

    private void send() {
        queuePair.postSend(REQUEST, outgoing, 0, ADVERTISEMENT_BYTES, SIGNALED);
        rig.success(REQUEST);
    }

    /** The peer sends nothing more until it is answered, so the buffer can be posted again before it is read. */
    private ByteBuffer receive() {
        assertThat(rig.success(RECEIVE).byteCount()).isEqualTo(ADVERTISEMENT_BYTES);
        queuePair.postReceive(RECEIVE, incoming, 0, ADVERTISEMENT_BYTES);
        return incoming.segment().asByteBuffer();
    }
}
