package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_GID_TYPE_ROCE_V2;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.ibverbs.abi.Structs;
import dev.verbatim.ibverbs.system.Interfaces;
import dev.verbatim.ibverbs.system.Interfaces.Link;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which slots of a table that several network namespaces share are this one's. */
class GidTableTest {
    private static final Map<Integer, Link> LINKS =
            Map.of(1, new Link("lo", 0), 2, new Link("net1", 0x0200_0000_0050L));

    private record Slot(String address, int interfaceIndex) {}

    @Test
    void aSlotOfAnotherNamespaceIsLeftOutEvenIfItsInterfaceHasOurIndex() {
        GidTable table = read(
                holding("192.0.2.50", "net1"),
                new Slot("192.0.2.1", 4),
                new Slot("192.0.2.40", 2),
                new Slot("fe80::ff:fe00:40", 2),
                new Slot("192.0.2.50", 2));

        assertThat(table.entries()).map(GidEntry::toString).containsExactly("3: ::ffff:192.0.2.50 (ROCE_V2, net1)");
        assertThat(table.addresses()).map(InetAddress::getHostAddress).containsExactly("192.0.2.50");
    }

    @Test
    void theSlotOfTheMacAddressStaysWithoutIpv6ButIsNoAddress() {
        GidTable table = read(holding("192.0.2.50", "net1"), new Slot("fe80::ff:fe00:50", 2));

        assertThat(table.entries()).map(GidEntry::interfaceName).containsExactly("net1");
        assertThat(table.addresses()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"net1, 1", "net1:vip, 1", "floating, 1", "lo, 0", "lo:1, 0"})
    void anAddressCountsUnderAnyLabelButThoseOfAnotherInterface(String label, int slots) {
        assertThat(read(holding("192.0.2.50", label), new Slot("192.0.2.50", 2)).entries())
                .hasSize(slots);
    }

    @Test
    void everySlotStaysIfTheInterfacesCannotBeListed() {
        assertThat(read(null, new Slot("192.0.2.1", 4), new Slot("192.0.2.50", 2))
                        .addresses())
                .hasSize(2);
    }

    private static Interfaces holding(String address, String label) {
        return new Interfaces(LINKS, Map.of(InetAddress.ofLiteral(address), Set.of(label)));
    }

    private static GidTable read(Interfaces interfaces, Slot... slots) {
        try (Arena arena = Arena.ofConfined()) {
            long size = Structs.GidEntry.STRUCT.size();
            long table = arena.allocate(slots.length * size).address();
            for (int index = 0; index < slots.length; index++) {
                long slot = table + index * size;
                Structs.GidEntry.PORT_NUM.set(slot, 1);
                Structs.GidEntry.GID_INDEX.set(slot, index);
                Structs.GidEntry.GID.set(
                        slot,
                        Gid.of(InetAddress.ofLiteral(slots[index].address())).toBytes());
                Structs.GidEntry.GID_TYPE.set(slot, IBV_GID_TYPE_ROCE_V2);
                Structs.GidEntry.NDEV_IFINDEX.set(slot, slots[index].interfaceIndex());
            }
            return GidTable.read(table, slots.length, 1, interfaces);
        }
    }
}
