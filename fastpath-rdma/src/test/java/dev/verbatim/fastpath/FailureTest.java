package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.Rts;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendFlags;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class FailureTest {
    private static final EndpointConfig WATCHFUL = Rig.SMALL.with(Setting.PEER_TIMEOUT, Duration.ofSeconds(2));

    @ParameterizedTest
    @CsvSource({"kill, DISCONNECTED", "crash, UNREACHABLE", "partition, UNREACHABLE", "stop, PEER_SILENT"})
    void aLostPeerClosesItsOwnChannelInTimeAndLeavesAPrefix(String fate, Kind kind) {
        try (Rig rig = new Rig()) {
            Node server = rig.add("server", WATCHFUL);
            Pair healthy = rig.connect(rig.add("healthy", WATCHFUL), server);
            Pair doomed = rig.connect(rig.add("doomed", WATCHFUL.with(Setting.RAILS, 2)), server);
            IntStream.range(0, 10).forEach(tag -> rig.send(doomed.out(), tag, 5000));
            rig.runUntil(() -> server.received.size() >= 3);
            rig.send(doomed.in(), 7, 50_000);
            long start = rig.sim.nanoTime();

            doomed.client().polled = false;
            switch (fate) {
                case "kill" -> rig.sim.kill("doomed");
                case "crash" -> rig.sim.crash("doomed");
                case "partition" -> rig.sim.partition("doomed", "server");
                default -> {}
            }
            rig.runUntil(() -> !server.closed.isEmpty());

            assertThat(server.events).containsExactly("failed 7", "closed " + kind);
            assertThat(Duration.ofNanos(rig.sim.nanoTime() - start)).isLessThan(Duration.ofMillis(2700));
            server.assertReceivedEach(server.received.size(), 5000);
            assertThat(server.count(Counter.BUFFERS_IN_USE)).isEqualTo(server.count(Counter.BUFFERS_POSTED));
            assertThat(healthy.in().isOpen()).isTrue();
        }
    }

    @Test
    void anIdlePeerAndAnOwnerWhoWasAwayCloseNothing() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(WATCHFUL);

            rig.sim.advance(Duration.ofMinutes(5));
            long end = rig.sim.nanoTime() + Duration.ofSeconds(10).toNanos();
            rig.runUntil(() -> rig.sim.nanoTime() > end);

            assertThat(List.of(pair.out(), pair.in())).allMatch(Channel::isOpen);
        }
    }

    @Test
    void aRefusedPeerLearnsWhy() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL, Rig.SMALL.with(Setting.MAX_CHANNELS, 1));
            Endpoint client = pair.client().endpoint;

            Channel surplus = client.startConnect(pair.server().address(), Rig.TIMEOUT);
            assertThat(surplus.trySend(0, new byte[1], 0)).isEqualTo(SendResult.BUSY);
            rig.runUntil(() -> pair.client().closed.contains(surplus));

            assertThat(surplus.failure().orElseThrow()).hasMessageContaining("raise verbatim.fastpath.channels.max");
            assertThat(kindOf(() -> client.connect(client.host().resolve("server:9"), Rig.TIMEOUT)))
                    .isEqualTo(Kind.REJECTED);
            assertThat(kindOf(() -> client.connect(pair.server().address(), Duration.ofMillis(50))))
                    .isEqualTo(Kind.TIMED_OUT);
            assertThat(client.channels()).containsExactly(pair.out());
        }
    }

    static Stream<Control> forbiddenControls() {
        return Stream.of(
                new Control().railsReady(),
                new Control().railAddresses(List.of()),
                new Control().ringAnswer(true),
                new Control().ringOffer(4, 64, true, List.of(new RemoteRegion(0, 8, 1))),
                new Control().done(Wire.ORIGIN),
                new Control().fin(Wire.ORIGIN),
                new Control().grant(Wire.ORIGIN, 1),
                new Control().closeConfirmed());
    }

    @ParameterizedTest
    @MethodSource("forbiddenControls")
    void aControlPacketOutOfPlaceIsAViolation(Control control) {
        assertViolation(packet(PacketType.CONTROL, 0, 0, control.toBytes()), "the peer sent");
    }

    @Test
    void lengthsCreditsAndSequenceNumbersAreChecked() {
        byte[] overlong = {9, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
        byte[] huge = Rts.of(0, 1L << 40, false, List.of()).toBytes();

        assertViolation(new byte[5], "shorter than a header");
        assertViolation(new byte[16], "another version");
        assertViolation(packet(PacketType.CREDIT, 0, 1, new byte[0]), "never sent");
        assertViolation(packet(PacketType.MESSAGES, 1000, 0, new byte[8]), "outside its window");
        assertViolation(packet(PacketType.MESSAGES, 0, 0, overlong), "longer than its packet");
        assertViolation(packet(PacketType.REQUEST, 0, 0, huge), "longer than was agreed");
        assertViolation(packet(PacketType.FRAGMENT, 0, 0, new byte[16]), "not being received");
    }

    @Test
    void opensAndFailuresReachTheFlightRecorder(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("channels.jfr");
        try (Recording recording = new Recording();
                Rig rig = new Rig()) {
            recording.start();
            rig.connect(Rig.SMALL).out().abort();
            recording.dump(file);
        }

        assertThat(RecordingFile.readAllEvents(file))
                .map(event ->
                        event.getEventType().getName() + (event.hasField("kind") ? " " + event.getString("kind") : ""))
                .contains(
                        "dev.verbatim.ChannelOpened", "dev.verbatim.ChannelFailed ABORTED", "dev.verbatim.PoolGrowth");
    }

    private static byte[] packet(PacketType type, int sequenceAhead, int credits, byte[] body) {
        byte[] packet = new byte[Header.BYTES + body.length];
        Header.write(
                MemorySegment.ofArray(packet),
                0,
                type,
                Wire.ORIGIN + sequenceAhead,
                false,
                Wire.ORIGIN,
                0,
                Wire.ORIGIN + credits);
        System.arraycopy(body, 0, packet, Header.BYTES, body.length);
        return packet;
    }

    /** Sends one packet from a bare queue pair, beside a healthy channel that must go on. */
    private static void assertViolation(byte[] packet, String reason) {
        try (Rig rig = new Rig()) {
            Pair healthy = rig.connect(Rig.SMALL);
            Node server = healthy.server();
            try (Device device = rig.sim.addHost("bare").openDevice();
                    ProtectionDomain domain = device.createProtectionDomain();
                    CompletionQueue completions = device.createCompletionQueue(128);
                    MemoryRegion region = domain.register(rig.nativeCopy(packet));
                    QueuePair queuePair = domain.createQueuePair(QueuePairSpec.reliable(completions));
                    Connection connection = queuePair.startConnect(
                            server.address(), new Hello(1, 0, 4, 4096, 0, 1 << 20, 0).toBytes(), Rig.TIMEOUT)) {
                rig.runUntil(() -> connection.poll() == Connection.State.ESTABLISHED && server.accepted.size() == 2);
                queuePair.postSend(0, region, 0, packet.length, SendFlags.SIGNALED);
                rig.runUntil(() -> !server.closed.isEmpty());
            }
            rig.send(healthy.out(), 0, 8);
            rig.settle();

            assertThat(server.events).containsExactly("closed PROTOCOL_VIOLATION");
            assertThat(server.closed.getFirst().failure().orElseThrow()).hasMessageContaining(reason);
            server.assertReceived(8);
        }
    }

    private static Kind kindOf(Runnable call) {
        return org.junit.jupiter.api.Assertions.assertThrows(ChannelException.class, call::run)
                .kind();
    }
}
