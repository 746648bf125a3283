package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.DeviceDriver;
import dev.verbatim.verbs.provider.HostDriver;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds devices and active ports. A device that cannot be opened does not hide the others. */
record DeviceSearch(HostDriver host) {
    record Found(DeviceDriver driver, DeviceInfo info, int port) {}

    /** Best first. Ports that tie keep the provider's order. */
    private static final Comparator<PortInfo> PREFERENCE = Comparator.comparing(PortInfo::isActive)
            // Without a GID, as when its interface is in another network namespace, a port can carry nothing.
            .thenComparing(port -> !port.gids().isEmpty())
            .thenComparing(port -> port.linkLayer() == LinkLayer.INFINIBAND)
            .thenComparingInt(PortInfo::megabitsPerSecond)
            .thenComparing(DeviceSearch::isRoutable)
            .reversed();

    private static final Comparator<DeviceInfo> BY_BEST_PORT = Comparator.comparing(
            device -> device.ports().stream().min(PREFERENCE).orElse(null), Comparator.nullsLast(PREFERENCE));

    /** Returns the devices, best first. */
    List<DeviceInfo> queryAll() {
        List<DeviceInfo> devices = new ArrayList<>();
        List<VerbsException> failures = new ArrayList<>();
        for (String name : host.deviceNames()) {
            try {
                devices.add(query(name));
            } catch (VerbsException e) {
                failures.add(e);
            }
        }
        if (devices.isEmpty() && !failures.isEmpty()) {
            throw combine(failures);
        }
        return devices.stream().sorted(BY_BEST_PORT).toList();
    }

    private DeviceInfo query(String name) {
        DeviceDriver device = host.openDevice(name);
        try {
            return device.query();
        } finally {
            device.close();
        }
    }

    /** Opens the wanted port, or with none wanted the best active one. */
    Found open(@Nullable DevicePort wanted) {
        List<String> names = host.deviceNames();
        if (wanted != null) {
            String name = names.stream()
                    .filter(wanted.device()::equalsIgnoreCase)
                    .findFirst()
                    .orElseThrow(() -> notFound("no device is named '" + wanted.device() + "'; there are " + names));
            return open(name, wanted.port(), Comparator.comparingInt(PortInfo::number));
        }
        List<Found> opened = new ArrayList<>();
        try {
            List<VerbsException> failures = new ArrayList<>();
            for (String name : names) {
                try {
                    opened.add(open(name, DevicePort.ANY_PORT, PREFERENCE));
                } catch (VerbsException e) {
                    failures.add(e);
                }
            }
            if (opened.isEmpty()) {
                throw failures.isEmpty() ? notFound("there is no RDMA device") : combine(failures);
            }
            opened.sort(Comparator.comparing(found -> found.info().port(found.port()), PREFERENCE));
            return opened.removeFirst();
        } finally {
            opened.forEach(other -> other.driver().close());
        }
    }

    private Found open(String name, int port, Comparator<PortInfo> order) {
        DeviceDriver device = host.openDevice(name);
        try {
            DeviceInfo info = device.query();
            List<PortInfo> candidates = port == DevicePort.ANY_PORT ? info.ports() : List.of(info.port(port));
            PortInfo active = candidates.stream()
                    .filter(PortInfo::isActive)
                    .min(order)
                    .orElseThrow(() -> inactive(name, candidates));
            return new Found(device, info, active.number());
        } catch (RuntimeException | Error e) {
            device.close();
            throw e;
        }
    }

    /** On InfiniBand a GID says nothing of that, but an address of IPoIB does. */
    private static boolean isRoutable(PortInfo port) {
        return port.linkLayer() == LinkLayer.INFINIBAND
                ? !port.addresses().isEmpty()
                : port.gids().stream()
                        .anyMatch(entry -> entry.type() == GidEntry.Type.ROCE_V2
                                && !entry.gid().isLinkLocal());
    }

    private static VerbsException inactive(String name, List<PortInfo> ports) {
        String states = ports.stream()
                .map(port -> name + ":" + port.number() + " is " + port.state())
                .collect(Collectors.joining(", "));
        return notFound("no active port: " + states + "; check the link and, on InfiniBand, the subnet manager");
    }

    private static VerbsException combine(List<VerbsException> failures) {
        String reasons = failures.stream().map(VerbsException::getMessage).collect(Collectors.joining("; "));
        return new VerbsException(failures.getFirst().reason(), reasons, failures.getFirst());
    }

    private static VerbsException notFound(String message) {
        return new VerbsException(VerbsException.Reason.NOT_FOUND, message);
    }
}
