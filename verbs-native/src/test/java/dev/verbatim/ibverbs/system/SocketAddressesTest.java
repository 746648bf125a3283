package dev.verbatim.ibverbs.system;

import static dev.verbatim.ibverbs.abi.Memory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SocketAddressesTest {
    @ParameterizedTest
    @ValueSource(strings = {"192.0.2.1", "0.0.0.0", "2001:db8::1", "fe80::1%3"})
    void anAddressSurvivesItsCFormWithThePortInNetworkOrder(String literal) {
        InetSocketAddress address = new InetSocketAddress(InetAddress.ofLiteral(literal), 0xABCD);
        try (Arena arena = Arena.ofConfined()) {
            long struct = SocketAddresses.write(arena, address);

            assertThat(ALL.asSlice(struct + 2, 2).toArray(JAVA_BYTE)).containsExactly(0xAB, 0xCD);
            assertThat(SocketAddresses.read(struct)).hasToString(address.toString());
        }
    }
}
