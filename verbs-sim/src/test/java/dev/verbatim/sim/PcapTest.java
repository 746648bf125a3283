package dev.verbatim.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendFlags;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PcapTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final Set<Integer> WITH_SYNDROME = Set.of(13, 15, 16, 17, 18);

    @TempDir
    Path folder;

    private record Frame(long nanos, ByteBuffer bytes) {
        int opcode() {
            return bytes.get(42);
        }

        String line() {
            Object syndrome = WITH_SYNDROME.contains(opcode()) ? bytes.get(54) : "";
            return EveryOpcode.line(opcode(), bytes.getInt(46), bytes.getInt(50), syndrome);
        }

        String hex(int from, int to) {
            return IntStream.range(from, to)
                    .mapToObj(at -> HEX.toHexDigits(bytes.get(at)))
                    .collect(Collectors.joining());
        }

        String afterBaseHeader() {
            return hex(54, bytes.limit() - 4);
        }
    }

    private List<Frame> frames(Simulation sim) throws IOException {
        sim.trace().writePcap(folder.resolve("run.pcap"));
        byte[] file = Files.readAllBytes(folder.resolve("run.pcap"));
        assertThat(HEX.formatHex(file, 0, 24)).isEqualTo("a1b23c4d0002000400000000000000000000ffff00000001");
        List<Frame> frames = new ArrayList<>();
        for (ByteBuffer in = ByteBuffer.wrap(file).position(24); in.hasRemaining(); ) {
            long nanos = in.getInt() * 1_000_000_000L + in.getInt();
            byte[] frame = new byte[in.getInt()];
            assertThat(in.getInt()).isEqualTo(frame.length);
            in.get(frame);
            frames.add(new Frame(nanos, ByteBuffer.wrap(frame)));
        }
        return frames;
    }

    @ParameterizedTest
    @ValueSource(strings = {"strict", "infiniband"})
    void everyPacketIsAValidFrameWithItsOpcodeNumberAndPsn(String profile) throws IOException {
        try (Simulation sim = EveryOpcode.simulation(DeviceProfile.named(profile))) {
            Set<String> expected = new EveryOpcode(sim).expected;
            List<Frame> frames = frames(sim);
            assertThat(frames.stream().map(Frame::opcode).distinct()).hasSize(23 + 12 + 2);
            assertThat(frames.stream().map(Frame::line))
                    .containsAll(expected)
                    .allMatch(line -> expected.contains(line) || line.matches("17,.*,31"));
            frames.forEach(PcapTest::checkEnvelope);
        }
    }

    private static void checkEnvelope(Frame frame) {
        ByteBuffer bytes = frame.bytes();
        int length = bytes.limit();
        assertThat(frame.hex(12, 18)).isEqualTo("08004500%04x", length - 14);
        assertThat(frame.hex(26, 34)).isIn("c6120001c6120002", "c6120002c6120001");
        assertThat(frame.hex(36, 42)).isEqualTo("12b7%04x0000", length - 34);
        assertThat((length - 42) % 4).isZero();
        assertThat(IntStream.range(7, 17).map(word -> bytes.getChar(2 * word)).sum() % 0xFFFF)
                .isZero();

        CRC32 crc = new CRC32();
        crc.update(HEX.parseHex("ff".repeat(8) + "45ff" + frame.hex(16, 22) + "ff11ffff" + frame.hex(26, 40) + "ffff"
                + frame.hex(42, 46) + "ff" + frame.hex(47, length - 4)));
        assertThat(Integer.reverseBytes(bytes.getInt(length - 4))).isEqualTo((int) crc.getValue());
    }

    @Test
    void extendedHeadersPayloadAndPaddingFollowTheBaseHeader() throws IOException {
        try (Simulation sim = EveryOpcode.simulation(DeviceProfile.strict())) {
            RemoteRegion remote = new EveryOpcode(sim).server.region.remote();
            Map<Integer, Frame> first = new HashMap<>();
            frames(sim).forEach(frame -> first.putIfAbsent(frame.opcode(), frame));
            String target = "%016x%08x".formatted(remote.address(), remote.key());
            String counter = "%016x%08x".formatted(remote.address() + End.BYTES - 8, remote.key());
            String padded = "78".repeat(61) + "000000";

            Map.of(
                            5, "11223344" + padded,
                            6, target + "0000083d" + "78".repeat(1024),
                            7, "78".repeat(1024),
                            11, target + "0000003d" + "11223344" + padded,
                            12, target + "0000083d",
                            16, "1f000000" + padded,
                            17, "1f000000",
                            18, "1f000000" + "%016x".formatted(0),
                            19, counter + "%016x%016x".formatted(7, 0),
                            20, counter + "%016x%016x".formatted(5, 0))
                    .forEach((opcode, hex) -> assertThat(first.get(opcode).afterBaseHeader())
                            .as("opcode %d", opcode)
                            .isEqualTo(hex));
            assertThat(first.get(101).afterBaseHeader()).matches("0badcafe00(?!000000)\\p{XDigit}{6}11223344.*");
            assertThat(first.get(23).afterBaseHeader()).hasSize(2 * (4 + 64));
            assertThat(first.get(5).hex(43, 46)).as("pad count and partition").isEqualTo("30ffff");
            assertThat(first.get(5).hex(50, 51))
                    .as("asks for an acknowledgement")
                    .isEqualTo("80");
        }
    }

    @Test
    void aLostPacketAndItsRepeatAreStampedInVirtualNanoseconds() throws IOException {
        try (Simulation sim = EveryOpcode.simulation(DeviceProfile.strict())) {
            End client = new End(sim.addHost("client"));
            End server = new End(sim.addHost("server"));
            client.connectTo(server);
            sim.advance(Duration.ofSeconds(3, 7));
            assertThat(frames(sim)).isEmpty();

            sim.partition("client", "server");
            client.qp.postWrite(1, client.region, 0, 8, server.region.remote(), 0, SendFlags.SIGNALED);
            sim.runUntil(() -> sim.trace().text(1).contains("(lost)"));
            long lostAt = sim.nanoTime();
            sim.advance(Duration.ofMillis(1));
            sim.heal("client", "server");
            client.awaitSuccess();

            List<Frame> frames = frames(sim);
            assertThat(frames).extracting(Frame::opcode).containsExactly(10, 10, 17);
            assertThat(frames.getFirst().nanos())
                    .isEqualTo(lostAt)
                    .isLessThan(frames.get(1).nanos());
        }
    }
}
