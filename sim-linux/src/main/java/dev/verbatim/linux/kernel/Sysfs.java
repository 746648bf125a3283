package dev.verbatim.linux.kernel;

import static dev.verbatim.linux.abi.Rdma.IB_USER_VERBS_ABI_VERSION;
import static dev.verbatim.linux.abi.Rdma.RDMA_USER_CM_ABI_VERSION;

import dev.verbatim.linux.uverbs.Descriptions;
import dev.verbatim.sim.door.Door;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.PortInfo;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A folder that stands for one host's RDMA devices in /sys and /dev. It is made when a program first looks there. */
final class Sysfs {
    private static final int UVERBS_MAJOR = 231;
    private static final int FIRST_UVERBS_MINOR = 192;
    private static final int MISC_MAJOR = 10;
    private static final int CM_MINOR = 121;

    /**
     * With this part and ABI 1, libibverbs picks its stock provider hfi1verbs in the mode that makes every verb a write(),
     * polls and receives too. So nothing happens in shared memory, unseen.
     */
    private static final String MODALIAS = "pci:v00008086d000024F0sv00000000sd00000000bc02sc08i00";

    private static final Pattern OURS =
            Pattern.compile("/(sys/class/(infiniband\\w*|misc/rdma_cm)|dev/infiniband)(/.*)?");

    private final Door door;
    private final TemporaryFolder folder;
    private final String name;
    private List<DeviceInfo> written = List.of();

    /** A character device; {@code index} is that of a host's RDMA device, or -1 for the connection manager. */
    record Node(int index, int major, int minor) {
        long number() {
            return (long) major << Byte.SIZE | minor;
        }
    }

    Sysfs(Door door, TemporaryFolder folder, String name) {
        this.door = door;
        this.folder = folder;
        this.name = name;
    }

    /** Returns a path in its plain form if it lies among the devices' files. */
    static Optional<String> claim(String path) {
        return path.contains("infiniband") || path.contains("rdma_cm")
                ? Optional.of(Path.of(path.replaceAll("\\P{ASCII}", "_"))
                                .normalize()
                                .toString())
                        .filter(OURS.asMatchPredicate())
                : Optional.empty();
    }

    Optional<Node> nodeAt(String claimed) {
        if (claimed.equals("/dev/infiniband/rdma_cm")) {
            return Optional.of(new Node(-1, MISC_MAJOR, CM_MINOR));
        }
        return IntStream.range(0, door.devices().size())
                .filter(index -> claimed.equals("/dev/infiniband/uverbs" + index))
                .mapToObj(index -> new Node(index, UVERBS_MAJOR, FIRST_UVERBS_MINOR + index))
                .findFirst();
    }

    /** Returns what stands for a claimed path, having brought the files up to date. */
    String locate(String claimed) {
        List<DeviceInfo> devices = door.devices();
        if (!devices.equals(written)) {
            write("/sys/class/infiniband_verbs/abi_version", IB_USER_VERBS_ABI_VERSION);
            write("/sys/class/misc/rdma_cm/abi_version", RDMA_USER_CM_ABI_VERSION);
            write("/sys/class/misc/rdma_cm/dev", MISC_MAJOR + ":" + CM_MINOR);
            write("/dev/infiniband/rdma_cm", "");
            IntStream.range(0, devices.size()).forEach(index -> describe(devices.get(index), index));
            written = devices;
        }
        return folder.path().resolve(name) + claimed;
    }

    private void describe(DeviceInfo device, int index) {
        String verbs = "/sys/class/infiniband_verbs/uverbs" + index;
        String own = "/sys/class/infiniband/" + device.name();
        write("/dev/infiniband/uverbs" + index, "");
        write(verbs + "/ibdev", device.name());
        write(verbs + "/dev", UVERBS_MAJOR + ":" + (FIRST_UVERBS_MINOR + index));
        write(verbs + "/abi_version", 1);
        write(own + "/node_type", "1: CA");
        write(own + "/node_guid", inGroups(device.guid()));
        write(own + "/sys_image_guid", inGroups(device.guid()));
        write(own + "/node_desc", device.firmware());
        write(own + "/fw_ver", "0.0.0");
        write(own + "/device/modalias", MODALIAS);
        write(own + "/device/numa_node", -1);
        for (PortInfo port : device.ports()) {
            describe(own + "/ports/" + port.number(), port);
        }
        // On InfiniBand, programs find a port's address by its interface.
        if (index == 0 && !device.port(1).addresses().isEmpty()) {
            write(own + "/device/net/lo/dev_port", 0);
        }
    }

    private void describe(String own, PortInfo port) {
        boolean ethernet = port.linkLayer() == LinkLayer.ETHERNET;
        write(own + "/state", port.isActive() ? "4: ACTIVE" : "1: DOWN");
        write(own + "/link_layer", ethernet ? "Ethernet" : "InfiniBand");
        write(own + "/lid", "0x" + Integer.toHexString(port.lid()));
        write(own + "/pkeys/0", "0xffff");
        Map<Integer, GidEntry> used = port.gids().stream().collect(Collectors.toMap(GidEntry::index, entry -> entry));
        for (int slot = 0; slot < Descriptions.gidSlots(port); slot++) {
            GidEntry entry = used.getOrDefault(slot, new GidEntry(slot, new Gid(0, 0), GidEntry.Type.INFINIBAND, ""));
            write(
                    own + "/gids/" + slot,
                    inGroups(entry.gid().high()) + ":" + inGroups(entry.gid().low()));
            write(own + "/gid_attrs/types/" + slot, entry.type() == GidEntry.Type.ROCE_V2 ? "RoCE v2" : "IB/RoCE v1");
        }
    }

    private static String inGroups(long value) {
        return HexFormat.of().toHexDigits(value).replaceAll("(....)(?!$)", "$1:");
    }

    private void write(String path, Object line) {
        folder.write(name + path, line + "\n");
    }
}
