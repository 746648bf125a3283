package dev.verbatim.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
    private static final PortInfo PORT = new PortInfo(
            1,
            PortInfo.State.ACTIVE,
            LinkLayer.ETHERNET,
            Mtu.BYTES_1024,
            0,
            true,
            1 << 30,
            List.of(
                    entry(0, "fe80::1", GidEntry.Type.ROCE_V2, "eth0"),
                    entry(2, "2001:db8::1", GidEntry.Type.ROCE_V2, "eth0"),
                    entry(4, "192.0.2.1", GidEntry.Type.ROCE_V1, "eth0"),
                    entry(5, "192.0.2.1", GidEntry.Type.ROCE_V2, "eth0"),
                    entry(9, "198.51.100.7", GidEntry.Type.ROCE_V2, "eth0.100")),
            List.of());

    private static GidEntry entry(int index, String address, GidEntry.Type type, String link) {
        return new GidEntry(index, Gid.of(InetAddress.ofLiteral(address)), type, link);
    }

    @ParameterizedTest
    @CsvSource({
        "' AUTO ', 5",
        "4, 4",
        "eth0.100, 9",
        "198.51.100.0 / 25, 9",
        "2001:db8::/32, 2",
        "fe80::1, 0",
        "192.0.2.1, 5"
    })
    void aGidIsSelectedFromATableWithGaps(String text, int index) {
        GidSelector selector = GidSelector.parse(text);
        assertThat(selector.select(PORT).index()).isEqualTo(index);
        assertThat(GidSelector.parse(selector.toString())).isEqualTo(selector);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1", "eth1", "198.51.100.128/25"})
    void aSelectorThatMatchesNothingListsTheTable(String text) {
        assertThatThrownBy(() -> GidSelector.parse(text).select(PORT))
                .hasMessageContainingAll(text, "9: ::ffff:198.51.100.7");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "-1", "256", "99999999999", "192.0.2.0/33", "192.0.2.0/x", "300.1.1.1"})
    void aMalformedSelectorIsRefused(String text) {
        assertThatThrownBy(() -> GidSelector.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("'" + text + "'");
    }

    @ParameterizedTest
    @CsvSource({"1, 10", "2, 20", "3, 30", "4, 40", "5, 60", "12, 640", "13, 960", "31, 491520", "0, 655360"})
    void rnrDelaysFollowTheTableOfCodes(int code, long micros) {
        assertThat(TimerCodes.rnrDelayNanos(code)).isEqualTo(micros * 1000);
        assertThat(PathSettings.defaults()
                        .rnrDelay(Duration.ofNanos(micros * 1000 - 1))
                        .rnrDelayCode())
                .isEqualTo(code);
    }

    @Test
    void pathSettingsRoundTimeoutsUpAndRefuseWhatIsOutOfRange() {
        assertThat(PathSettings.defaults().ackTimeout(Duration.ofMillis(67))).isEqualTo(PathSettings.defaults());
        assertThat(PathSettings.defaults().ackTimeout(Duration.ofMillis(68)).ackTimeoutCode())
                .isEqualTo(15);
        assertThatThrownBy(() -> PathSettings.defaults().serviceLevel(16))
                .hasMessage("the service level must be from 0 to 15, not 16");
        assertThatThrownBy(() -> PathSettings.defaults().rnrDelay(Duration.ofSeconds(1)))
                .hasMessageContaining("655 ms");
    }

    @ParameterizedTest
    @CsvSource({
        "false, false, fe80::2, false",
        "true, false, fe80::2, true",
        "false, true, fe80::2, true",
        "false, false, fec0::2, true"
    })
    void infiniBandGoesByLidAloneUnlessASubnetOrEitherPortForbidsIt(
            boolean localNeeds, boolean peerNeeds, String peerGid, boolean global) {
        List<GidEntry> gids = List.of(entry(0, "fe80::1", GidEntry.Type.INFINIBAND, ""));
        PortInfo local = new PortInfo(
                1, PortInfo.State.ACTIVE, LinkLayer.INFINIBAND, Mtu.BYTES_4096, 1, localNeeds, 1, gids, List.of());
        QueuePairAddress peer = new QueuePairAddress(
                LinkLayer.INFINIBAND, 2, Gid.of(InetAddress.ofLiteral(peerGid)), 3, 4, Mtu.BYTES_4096, 1, peerNeeds);
        AddressVector path =
                AddressVector.between(local, QueuePairAddress.fromBytes(peer.toBytes()), PathSettings.defaults());
        assertThat(path.lid()).isEqualTo(2);
        assertThat(path.route() != null).isEqualTo(global);
    }

    @Test
    void byteFormsAreFixedAndCheckedOnTheWayIn() {
        RemoteRegion region = new RemoteRegion(0x1122, 3, 0xAABBCCDD);
        assertThat(HexFormat.of().formatHex(region.toBytes()))
                .isEqualTo("01" + "2211000000000000" + "0300000000000000" + "ddccbbaa");
        assertThat(RemoteRegion.fromBytes(region.toBytes())).isEqualTo(region);
        QueuePairAddress address =
                new QueuePairAddress(LinkLayer.ETHERNET, 0xFFFE, new Gid(1, 2), 3, 0xFFFFFF, Mtu.BYTES_4096, 255);
        assertThat(HexFormat.of().formatHex(address.toBytes()))
                .isEqualTo("0101feff" + "0000000000000001" + "0000000000000002" + "03000000ffffff000010ff");
        assertThat(QueuePairAddress.fromBytes(address.toBytes())).isEqualTo(address);
        assertThatThrownBy(() -> RemoteRegion.fromBytes(new byte[3])).hasMessageContaining("21 bytes, not 3");
        assertThatThrownBy(() -> QueuePairAddress.fromBytes(new byte[QueuePairAddress.BYTES]))
                .hasMessageContaining("version 0");
        assertThatThrownBy(() -> new RemoteRegion(-1, 2, 0)).isInstanceOf(IllegalArgumentException.class);
    }
}
