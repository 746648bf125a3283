package dev.verbatim.fastpath.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WireFormatTest {
    private static final List<RemoteRegion> REGIONS = Collections.nCopies(8, new RemoteRegion(0x1000, 640, -5));

    static Stream<Control> controls() {
        QueuePairAddress address =
                new QueuePairAddress(LinkLayer.ETHERNET, 0, Gid.fromBytes(new byte[16]), 9, 77, Mtu.BYTES_1024, 4);
        return Stream.of(
                new Control().railAddresses(Collections.nCopies(7, address)),
                new Control().railsReady(),
                new Control().ringOffer(10, 64, true, REGIONS),
                new Control().ringAnswer(true),
                new Control().ringPark(3),
                new Control().ringParked(3, -1),
                new Control().cts(-7, REGIONS),
                new Control().fin(5),
                new Control().done(6),
                new Control().grant(7, 1L << 40),
                new Control().keepalive(),
                new Control().close(8, true, 9),
                new Control().closeConfirmed());
    }

    @ParameterizedTest
    @MethodSource("controls")
    void aControlPacketIsReadBackAndRefusedAtAnyOtherLength(Control control) {
        byte[] body = control.toBytes();

        assertThat(Control.fromBytes(body).type()).isEqualTo(control.type());
        IntStream.rangeClosed(0, body.length + 1)
                .filter(length -> length != body.length)
                .forEach(length -> assertThatThrownBy(() -> Control.fromBytes(Arrays.copyOf(body, length)))
                        .isInstanceOf(ProtocolViolation.class));
    }

    @Test
    void aPacketHasTheDocumentedBytes() {
        MemorySegment packet = MemorySegment.ofArray(new byte[32]).fill((byte) 0xAA);

        Header.write(packet, 0, PacketType.MESSAGES, 0x04030201, true, 5, 2, 6);
        Records.frame(packet, Header.BYTES, 7, 3);

        assertThat(HexFormat.of().formatHex(packet.toArray(ValueLayout.JAVA_BYTE)))
                .isEqualTo("01010201" + "01020304" + "05000000" + "06000000" + "03000000" + "07000000"
                        + "aaaaaa0000000000");
    }

    @Test
    void aGreetingSurvivesPaddingAndNamesAnotherVersion() {
        Hello hello = new Hello(2, 1, 32, 4096, 0, 1L << 33, -1);
        byte[] padded = Arrays.copyOf(hello.toBytes(), Connection.MAX_CONNECT_BYTES);

        assertThat(Hello.fromBytes(padded)).isEqualTo(hello);
        assertThat(new String(padded, 0, 4, StandardCharsets.US_ASCII)).isEqualTo("VBTM");
        padded[4] = 9;
        assertThatThrownBy(() -> Hello.fromBytes(padded)).hasMessageContaining("wire version 9");
    }

    @Test
    void aRequestCarriesALengthBeyond32Bits() {
        List<RemoteRegion> source = List.of(new RemoteRegion(8, 5L << 30, 3));

        Rts request = Rts.fromBytes(Rts.of(-1, 5L << 30, true, source).toBytes());

        assertThat(request.tag()).isEqualTo(-1);
        assertThat(request.length()).isEqualTo(5L << 30);
        assertThat(request.writable()).isTrue();
        assertThat(request.source().toList()).isEqualTo(source);
    }
}
