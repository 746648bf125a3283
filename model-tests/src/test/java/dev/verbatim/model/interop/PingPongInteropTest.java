package dev.verbatim.model.interop;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.model.smoke.Rig;
import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.Transport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Java on one device against ibv_rc_pingpong and ibv_ud_pingpong on the other. The programs receive into the buffer
 * that they send from, so each message of theirs must equal the last one from here.
 */
@Tag("rxe")
class PingPongInteropTest {
    private static final int ROUNDS = 20;
    private static final int MESSAGE_BYTES = 1000;
    private static final byte FIRST_FILL = 0x7b;
    private static final int QUEUE_KEY = 0x1111_1111;
    /** "LID:QPN:PSN:GID" in hexadecimal, and a NUL. */
    private static final int ADDRESS_BYTES = 52;

    private static final byte[] DONE = "done\0".getBytes(US_ASCII);
    private static final long RECEIVE = 1;
    private static final long SEND = 2;

    @AutoClose
    private final Rig rig = new Rig();

    private final MemoryRegion incoming = rig.region();
    private final MemoryRegion outgoing = rig.region();
    private QueuePair queuePair;
    private QueuePairAddress peer;
    private AddressHandle destination;

    @ParameterizedTest
    @EnumSource(names = {"RC", "UD"})
    void javaIsTheClient(Transport transport) throws Exception {
        prepare(transport);
        int port;
        try (ServerSocket free = listen()) {
            port = free.getLocalPort();
        }
        Program server = rig.own(new Program(command(transport, port)));
        try (Socket socket = connect(server, port)) {
            writeAddress(socket);
            readAddress(socket);
            socket.getOutputStream().write(DONE);
        }

        for (int round = 0; round < ROUNDS; round++) {
            send(message(round));
            assertThat(receive()).isEqualTo(message(round));
        }
        assertThat(server.output()).contains(ROUNDS + " iters");
    }

    @ParameterizedTest
    @EnumSource(names = {"RC", "UD"})
    void javaIsTheServer(Transport transport) throws Exception {
        prepare(transport);
        ServerSocket listener = rig.own(listen());
        Program client = rig.own(new Program(command(transport, listener.getLocalPort()) + " 127.0.0.1"));
        try (Socket socket = listener.accept()) {
            readAddress(socket);
            writeAddress(socket);
            assertThat(socket.getInputStream().readNBytes(DONE.length)).isEqualTo(DONE);
        }

        byte[] expected = new byte[MESSAGE_BYTES];
        Arrays.fill(expected, FIRST_FILL);
        for (int round = 0; round < ROUNDS; round++) {
            assertThat(receive()).isEqualTo(expected);
            expected = message(round);
            send(expected);
        }
        assertThat(client.output()).contains(ROUNDS + " iters");
    }

    private static String command(Transport transport, int port) {
        return "ibv_%s_pingpong --ib-dev=rxe1 --gid-idx=1 --events --port=%s --size=%s --iters=%s"
                .formatted(transport.name().toLowerCase(Locale.ROOT), port, MESSAGE_BYTES, ROUNDS);
    }

    private static byte[] message(int round) {
        byte[] message = new byte[MESSAGE_BYTES];
        for (int index = 0; index < message.length; index++) {
            message[index] = (byte) (31 * index + round);
        }
        return message;
    }

    private void prepare(Transport transport) {
        queuePair = rig.queuePair(transport);
        if (transport == Transport.UD) {
            queuePair.activate(QUEUE_KEY);
        } else {
            queuePair.initialize();
        }
        queuePair.postReceive(RECEIVE, incoming, 0, incoming.length());
    }

    private static ServerSocket listen() throws IOException {
        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        listener.setSoTimeout((int) Rig.PATIENCE.toMillis());
        return listener;
    }

    private Socket connect(Program server, int port) throws IOException {
        long deadline = rig.deadline();
        while (true) {
            try {
                return new Socket(InetAddress.getLoopbackAddress(), port);
            } catch (ConnectException notYet) {
                server.awaitStartUp(rig.host, deadline);
            }
        }
    }

    private void writeAddress(Socket socket) throws IOException {
        QueuePairAddress own = queuePair.address();
        String text = "%04x:%06x:%06x:%s\0"
                .formatted(
                        own.lid(),
                        own.number(),
                        own.firstPsn(),
                        HexFormat.of().formatHex(own.gid().toBytes()));
        socket.getOutputStream().write(text.getBytes(US_ASCII));
    }

    private void readAddress(Socket socket) throws IOException {
        socket.setSoTimeout((int) Rig.PATIENCE.toMillis());
        String[] fields = new String(socket.getInputStream().readNBytes(ADDRESS_BYTES), US_ASCII).split("[:\0]", -1);
        // The programs do not send their MTU and read depth, but always use these.
        peer = new QueuePairAddress(
                LinkLayer.ETHERNET,
                Integer.parseInt(fields[0], 16),
                Gid.fromBytes(HexFormat.of().parseHex(fields[3])),
                Integer.parseInt(fields[1], 16),
                Integer.parseInt(fields[2], 16),
                Mtu.BYTES_1024,
                1);
        if (queuePair.transport() == Transport.UD) {
            destination = rig.own(rig.domain.createAddressHandle(peer));
        } else {
            queuePair.connect(peer);
        }
    }

    private void send(byte[] message) {
        outgoing.segment().copyFrom(MemorySegment.ofArray(message));
        if (queuePair.transport() == Transport.UD) {
            queuePair.postDatagram(SEND, outgoing, 0, message.length, destination, peer.number(), QUEUE_KEY, SIGNALED);
        } else {
            queuePair.postSend(SEND, outgoing, 0, message.length, SIGNALED);
        }
        rig.success(SEND);
    }

    private byte[] receive() {
        long start = queuePair.transport() == Transport.UD ? QueuePair.DATAGRAM_HEADER_BYTES : 0;
        long end = rig.success(RECEIVE).byteCount();
        byte[] message = incoming.segment().asSlice(start, end - start).toArray(JAVA_BYTE);
        queuePair.postReceive(RECEIVE, incoming, 0, incoming.length());
        return message;
    }
}
