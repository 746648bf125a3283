package dev.verbatim.model.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.model.smoke.Rig;
import java.io.File;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Two network namespaces, each with a macvlan of rxe0's interface. The device's GID table has the addresses of both and the host's. */
@Tag("rxe")
class PodsTest {
    /**
     * Soft-RoCE routes and receives in the host's namespace alone. So a pod's address is made local there, and each pod takes the
     * other's MAC address to be its own, which has the device loop their packets back, as an adapter does within one machine.
     */
    private static final String CREATE = """
            for pod in 40 50; do
              ip netns add pod$pod
              ip link add net1 netns pod$pod link rail0 address 02:00:00:00:00:$pod type macvlan mode bridge
              ip -n pod$pod address add 192.0.2.$pod/24 dev net1
              ip -n pod$pod link set net1 up
              ip -n pod$pod neighbour add 192.0.2.$((90 - pod)) lladdr 02:00:00:00:00:$pod dev net1
              ip route add local 192.0.2.$pod dev lo
              until grep -qs "c000:02$(printf %x $pod)" /sys/class/infiniband/rxe0/ports/1/gids/?; do sleep 0.2; done
            done""";

    private static final String DELETE = """
            for pod in 40 50; do
              ip route delete local 192.0.2.$pod dev lo
              ip -n pod$pod link delete net1
              ip netns delete pod$pod
            done""";

    @AutoClose
    private final Guest guest = new Guest();

    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void eachNamespaceKeepsToItsOwnAddressesAndRanksInTwoPodsExchangeData() {
        List<InetAddress> hostAddresses = rig.device.port().addresses();
        guest.change(CREATE, DELETE);

        String output =
                guest.run("timeout 600 mpiexec.hydra -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1 -iface lo"
                        + " -n 1 " + rankIn("pod40") + " : -n 1 " + rankIn("pod50"));

        assertThat(rig.device.port().addresses()).isEqualTo(hostAddresses);
        assertThat(output.lines().filter(line -> line.startsWith("rank")))
                .as(output)
                .containsExactlyInAnyOrder(
                        "rank 0 has [/192.0.2.40], selects [::ffff:192.0.2.40], and got rank 1's data from 192.0.2.50",
                        "rank 1 has [/192.0.2.50], selects [::ffff:192.0.2.50], and got rank 0's data from 192.0.2.40");
    }

    private static String rankIn(String pod) {
        // A JVM starts slowly in the guest, and opens every jar that it is given.
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.matches(".*/(junit|jqwik|mockito|byte-buddy|archunit|assertj|open)[^/]*\\.jar"))
                .collect(Collectors.joining(File.pathSeparator));
        return "ip netns exec %s bash -c 'exec \"$@\" <&$PMI_FD' - '%s' %s -cp '%s' '%s'"
                .formatted(
                        pod,
                        Path.of(System.getProperty("java.home"), "bin", "java"),
                        "--enable-native-access=ALL-UNNAMED -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Dverbatim.provider=native",
                        classPath,
                        PodRank.class.getName());
    }
}
