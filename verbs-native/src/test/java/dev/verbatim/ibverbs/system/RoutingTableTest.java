package dev.verbatim.ibverbs.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class RoutingTableTest {
    private static final InetAddress ROUTED = InetAddress.ofLiteral("127.0.0.1");
    private static final InetAddress ALIKE = InetAddress.ofLiteral("127.0.0.9");
    private static final InetSocketAddress PEER = new InetSocketAddress(InetAddress.ofLiteral("127.0.0.8"), 7471);

    @Test
    void theSourceOfTheRouteIsPicked() {
        assertThat(RoutingTable.narrow(List.of(ALIKE, ROUTED), PEER)).containsExactly(ROUTED);
    }

    @Test
    void allRemainIfItPicksNone() {
        List<InetAddress> others = List.of(ALIKE, InetAddress.ofLiteral("127.0.0.10"));

        assertThat(RoutingTable.narrow(others, PEER)).isEqualTo(others);
    }
}
