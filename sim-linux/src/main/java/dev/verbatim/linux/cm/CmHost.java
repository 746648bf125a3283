package dev.verbatim.linux.cm;

import static dev.verbatim.linux.abi.Linux.EADDRINUSE;
import static dev.verbatim.linux.abi.Linux.EADDRNOTAVAIL;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static dev.verbatim.linux.abi.Linux.ENOENT;
import static java.util.Objects.requireNonNull;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.file.OpenFile;
import dev.verbatim.linux.file.OpenFiles;
import dev.verbatim.sim.door.Door;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.PortInfo;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One host's identifiers, by their handles and by the ports to which they are bound. */
public final class CmHost {
    final Door door;
    final OpenFiles files;
    final Aliases aliases;

    private final Map<Long, CmId> byHandle = new HashMap<>();
    private final Map<Integer, Set<CmId>> byPort = new HashMap<>();
    private long nextHandle;

    /** A port of one of the host's devices. */
    record Attachment(DeviceInfo device, PortInfo port) {}

    public CmHost(Door door, OpenFiles files, Aliases aliases) {
        this.door = door;
        this.files = files;
        this.aliases = aliases;
    }

    long add(CmId id) {
        do {
            nextHandle = (nextHandle + 1) & Integer.MAX_VALUE;
        } while (byHandle.putIfAbsent(nextHandle, id) != null);
        return nextHandle;
    }

    CmId get(long handle, @Nullable OpenFile file) {
        CmId id = byHandle.get(handle);
        if (id == null || !id.file.equals(file)) {
            throw new Errno(id == null ? ENOENT : EINVAL, "handle " + handle + " names no identifier of this channel");
        }
        return id;
    }

    void remove(CmId id) {
        byHandle.remove(id.handle);
        if (id.local != null) {
            byPort.computeIfPresent(id.local.getPort(), (_, ids) -> ids.remove(id) && ids.isEmpty() ? null : ids);
        }
    }

    /** Takes a port for an identifier, a free one for 0, and returns the address with it. */
    InetSocketAddress bind(CmId id, InetSocketAddress wanted) {
        int port = wanted.getPort() != 0
                ? wanted.getPort()
                : aliases.freePort(free ->
                        !byPort.containsKey(free) && door.findListener(free).isEmpty());
        for (CmId other : byPort.getOrDefault(port, Set.of())) {
            InetAddress taken = requireNonNull(other.local).getAddress();
            boolean wildcard = taken.isAnyLocalAddress() || wanted.getAddress().isAnyLocalAddress();
            if (!id.mayShareWith(other) && (wildcard || taken.equals(wanted.getAddress()))) {
                throw new Errno(wildcard ? EADDRNOTAVAIL : EADDRINUSE, "port " + port + " is in use on this host");
            }
        }
        byPort.computeIfAbsent(port, _ -> new LinkedHashSet<>()).add(id);
        return new InetSocketAddress(wanted.getAddress(), port);
    }

    /** Returns the port that has an address; for an alias, the first that has any. */
    Attachment attachmentOf(InetAddress address) {
        return attachments()
                .filter(each -> each.port.addresses().contains(address))
                .findFirst()
                .or(() -> attachments()
                        .filter(each -> !each.port.addresses().isEmpty() && Aliases.isAlias(address))
                        .findFirst())
                .orElseThrow(() -> new Errno(
                        EADDRNOTAVAIL, "no device has the address " + address.getHostAddress() + "; use 127.0.0.1"));
    }

    Attachment attachmentOf(DevicePort name) {
        return attachments()
                .filter(each -> each.device.name().equals(name.device()) && each.port.number() == name.port())
                .findFirst()
                .orElseThrow();
    }

    private Stream<Attachment> attachments() {
        return door.devices().stream()
                .flatMap(device -> device.ports().stream().map(port -> new Attachment(device, port)));
    }
}
