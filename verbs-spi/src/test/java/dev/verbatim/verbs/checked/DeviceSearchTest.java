package dev.verbatim.verbs.checked;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.provider.DeviceDriver;
import dev.verbatim.verbs.provider.HostDriver;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DeviceSearchTest {
    private static final List<String> ROUTABLE = List.of("fe80::1", "192.0.2.1");
    private static final List<String> LINK_LOCAL = List.of("fe80::1");

    private final Map<String, DeviceInfo> devices = new LinkedHashMap<>();
    private final List<String> open = new ArrayList<>();

    @Test
    void infiniBandComesFirstThenSpeedThenARoutableGid() {
        add("down", port(1, PortInfo.State.DOWN, LinkLayer.INFINIBAND, 400, LINK_LOCAL));
        add("elsewhere", ethernet(1, 400, List.of()));
        add("slow", ethernet(1, 25, ROUTABLE));
        add("local", ethernet(1, 100, LINK_LOCAL));
        add("routed", ethernet(1, 100, ROUTABLE));
        add("twin", ethernet(1, 100, ROUTABLE));
        add("ib", port(1, PortInfo.State.ACTIVE, LinkLayer.INFINIBAND, 56, LINK_LOCAL));
        List<String> order = List.of("ib", "routed", "twin", "local", "slow", "elsewhere", "down");

        assertThat(search().queryAll()).map(DeviceInfo::name).isEqualTo(order);
        for (String best : order.subList(0, order.size() - 1)) {
            assertThat(search().open(null).info().name()).isEqualTo(best);
            assertThat(open).containsExactly(best);
            open.clear();
            devices.remove(best);
        }
        assertThatThrownBy(() -> search().open(null)).hasMessageContaining("down:1 is DOWN");
    }

    @Test
    void theBestPortOfADeviceIsTheDefaultButItsNameStandsForTheFirst() {
        add("dual", ethernet(1, 40, ROUTABLE), port(2, PortInfo.State.ACTIVE, LinkLayer.INFINIBAND, 56, LINK_LOCAL));

        assertThat(search().open(null).port()).isEqualTo(2);
        assertThat(search().open(DevicePort.parse("dual")).port()).isEqualTo(1);
    }

    private DeviceSearch search() {
        HostDriver host = mock(HostDriver.class);
        when(host.deviceNames()).thenReturn(List.copyOf(devices.keySet()));
        devices.forEach((name, info) -> {
            DeviceDriver device = mock(DeviceDriver.class);
            when(device.query()).thenReturn(info);
            doAnswer(_ -> open.remove(name)).when(device).close();
            when(host.openDevice(name)).then(_ -> {
                open.add(name);
                return device;
            });
        });
        return new DeviceSearch(host);
    }

    private void add(String name, PortInfo... ports) {
        DeviceLimits limits = new DeviceLimits(9, 99, 4, 9, 99, 9, -1, 4, 8, 99, 4);
        devices.put(name, new DeviceInfo(name, 1, 0, 0, "", OptionalInt.empty(), Set.of(), limits, List.of(ports)));
    }

    private static PortInfo ethernet(int number, int gigabits, List<String> gids) {
        return port(number, PortInfo.State.ACTIVE, LinkLayer.ETHERNET, gigabits, gids);
    }

    private static PortInfo port(int number, PortInfo.State state, LinkLayer link, int gigabits, List<String> gids) {
        GidEntry.Type type = link == LinkLayer.ETHERNET ? GidEntry.Type.ROCE_V2 : GidEntry.Type.INFINIBAND;
        List<GidEntry> entries = gids.stream()
                .map(gid -> new GidEntry(gids.indexOf(gid), Gid.of(InetAddress.ofLiteral(gid)), type, ""))
                .toList();
        return new PortInfo(
                number, state, link, Mtu.BYTES_4096, 0, false, 1 << 30, entries, List.of(), gigabits * 1000);
    }
}
