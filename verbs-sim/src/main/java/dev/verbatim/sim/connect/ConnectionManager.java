package dev.verbatim.sim.connect;

import dev.verbatim.sim.door.ManagedConnection;
import dev.verbatim.sim.fabric.Fabric;
import dev.verbatim.sim.fabric.Node;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.memory.HostMemory;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.ListenerDriver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One machine's listeners and connections. */
public final class ConnectionManager {
    /** Linux's default. */
    public static final int USUAL_BACKLOG = 1024;

    private static final int FIRST_EPHEMERAL_PORT = 32768;
    private static final int EPHEMERAL_PORTS = 28000;

    final HostMemory host;
    final Fabric fabric;
    final Function<Node, ConnectionManager> managers;
    final Set<SimConnection> connections = new LinkedHashSet<>();
    final Map<Integer, List<SimListener>> listenersByPort = new HashMap<>();

    private final List<Port> ports;
    private int portsHandedOut;
    private boolean dead;

    public ConnectionManager(
            HostMemory host, Fabric fabric, List<Port> ports, Function<Node, ConnectionManager> managers) {
        this.host = host;
        this.fabric = fabric;
        this.ports = ports;
        this.managers = managers;
    }

    public ListenerDriver listen(InetSocketAddress wanted, int backlog) {
        if (dead) {
            throw new VerbsException(VerbsException.Reason.DEVICE_FAILED, "the process has been killed");
        }
        InetAddress address = wanted.getAddress();
        if (!address.isAnyLocalAddress() && ownPortAt(address).isEmpty()) {
            throw new VerbsException(
                    VerbsException.Reason.NOT_FOUND,
                    "no RDMA device has the address " + address.getHostAddress()
                            + "; listen on the wildcard or on one of "
                            + ports.stream()
                                    .flatMap(port -> port.ipAddresses().stream())
                                    .map(InetAddress::getHostAddress)
                                    .toList());
        }
        int port = wanted.getPort() == 0 ? freePort() : wanted.getPort();
        if (listenerFor(address, port).isPresent()) {
            throw new VerbsException(VerbsException.Reason.BUSY, "port " + port + " is in use; choose another, or 0");
        }
        return new SimListener(this, new InetSocketAddress(address, port), backlog);
    }

    public ManagedConnection resolve(@Nullable InetAddress source, InetSocketAddress remote, int trafficClass) {
        host.resources().setUp("a connection");
        SimConnection connection = new SimConnection(this);
        Port there = fabric.portAt(remote.getAddress());
        Optional<Port> here =
                there == null || dead ? Optional.empty() : startingPort(source, there, remote.getAddress());
        if (there != null && here.isPresent()) {
            connection.routed(
                    here.get(),
                    source != null ? source : addressFacing(here.get(), there, remote.getAddress()),
                    there,
                    remote,
                    trafficClass);
        } else {
            String hint = remote.getAddress().isLoopbackAddress() ? "; use an address from PortInfo.addresses()" : "";
            connection.unreachable(
                    "no active RDMA port leads to " + remote.getAddress().getHostAddress() + hint);
        }
        return connection;
    }

    private Optional<Port> startingPort(@Nullable InetAddress source, Port there, InetAddress remote) {
        int subnet = there.ipAddresses().indexOf(remote);
        Stream<Port> candidates =
                source != null ? ownPortAt(source).stream() : Stream.concat(ownPortAt(remote).stream(), ports.stream());
        return candidates
                .filter(port -> port.isActive()
                        && port.linkLayer == there.linkLayer
                        && !port.ipAddresses().isEmpty())
                .filter(port -> port.isRoutedTo(there)
                        || (source == null
                                ? subnet < port.ipAddresses().size()
                                : subnet == port.ipAddresses().indexOf(source)))
                .findFirst();
    }

    /** Chooses as a routing table would: the address in the peer's subnet, or else the first. */
    private static InetAddress addressFacing(Port here, Port there, InetAddress remote) {
        int subnet = there.ipAddresses().indexOf(remote);
        return here.ipAddresses().get(subnet < here.ipAddresses().size() ? subnet : 0);
    }

    private Optional<Port> ownPortAt(InetAddress address) {
        return ports.stream()
                .filter(port -> port.ipAddresses().contains(address))
                .findFirst();
    }

    Optional<SimListener> listenerFor(InetAddress address, int port) {
        return listenersByPort.getOrDefault(port, List.of()).stream()
                .filter(listener -> listener.overlaps(address, port))
                .findFirst();
    }

    /** Returns an address at which a listener on a port can be reached. */
    public Optional<InetAddress> addressListeningOn(int port) {
        return ports.stream()
                .flatMap(each -> each.ipAddresses().stream())
                .filter(address -> listenerFor(address, port).isPresent())
                .findFirst();
    }

    int freePort() {
        for (int tries = 0; tries < EPHEMERAL_PORTS; tries++) {
            int port = FIRST_EPHEMERAL_PORT + portsHandedOut++ % EPHEMERAL_PORTS;
            if (!listenersByPort.containsKey(port)) {
                return port;
            }
        }
        throw new VerbsException(VerbsException.Reason.OUT_OF_RESOURCES, "every port has a listener; close some");
    }

    /** Tells all peers, as the kernel does when a process ends. */
    public void kill() {
        dead = true;
        listenersByPort.clear();
        List.copyOf(connections).forEach(SimConnection::hangUp);
    }
}
