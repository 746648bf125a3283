package dev.verbatim.cli.command;

import dev.verbatim.cli.report.Units;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.PortInfo;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Describes a device, for {@code devices} and for the results of {@code conformance}. */
final class DeviceListing {
    private DeviceListing() {}

    static Map<String, Object> toJson(DeviceInfo device) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", device.name());
        json.put("guid", Units.hex(device.guid()));
        json.put("vendorId", device.vendorId());
        json.put("vendorPartId", device.vendorPartId());
        json.put("firmware", device.firmware());
        device.numaNode().ifPresent(node -> json.put("numaNode", node));
        json.put("capabilities", capabilities(device));
        json.put("limits", device.limits());
        json.put("ports", device.ports().stream().map(DeviceListing::toJson).toList());
        return json;
    }

    private static Map<String, Object> toJson(PortInfo port) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("port", port.number());
        json.put("state", Units.words(port.state()));
        json.put("linkLayer", Units.words(port.linkLayer()));
        json.put("mtu", port.activeMtu().bytes());
        json.put("lid", port.lid());
        json.put("needsGlobalRoute", port.needsGlobalRoute());
        json.put("maxMessageBytes", port.maxMessageBytes());
        json.put("megabitsPerSecond", port.megabitsPerSecond());
        json.put("addresses", addresses(port));
        json.put("gids", port.gids().stream().map(DeviceListing::toJson).toList());
        return json;
    }

    private static Map<String, Object> toJson(GidEntry entry) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("index", entry.index());
        json.put("gid", entry.gid().toString());
        json.put("type", Units.words(entry.type()));
        json.put("interface", entry.interfaceName());
        return json;
    }

    static Stream<String> toLines(DeviceInfo device) {
        List<String> lines = new ArrayList<>();
        lines.add("  " + device.name() + "  " + identity(device));
        if (!device.capabilities().isEmpty()) {
            lines.add("    has " + String.join(", ", capabilities(device)));
        }
        for (PortInfo port : device.ports()) {
            lines.add("    port " + port.number() + "  " + summary(port));
            port.gids().forEach(gid -> lines.add("      GID " + gid));
        }
        return lines.stream();
    }

    static String identity(DeviceInfo device) {
        return String.format(
                        Locale.ROOT,
                        "vendor 0x%06x, part %d, GUID %s",
                        device.vendorId(),
                        device.vendorPartId(),
                        Units.hex(device.guid()))
                + (device.firmware().isBlank() ? "" : ", firmware " + device.firmware())
                + (device.numaNode().isPresent()
                        ? ", NUMA node " + device.numaNode().getAsInt()
                        : "");
    }

    private static String summary(PortInfo port) {
        return Units.words(port.state()) + ", " + Units.words(port.linkLayer()) + ", MTU "
                + port.activeMtu().bytes()
                + (port.lid() == 0 ? "" : ", LID " + port.lid())
                + (port.addresses().isEmpty() ? ", no IP address" : ", at " + String.join(", ", addresses(port)));
    }

    private static List<String> capabilities(DeviceInfo device) {
        return device.capabilities().stream().map(Units::words).toList();
    }

    private static List<String> addresses(PortInfo port) {
        return port.addresses().stream().map(InetAddress::getHostAddress).toList();
    }
}
