package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.VerbsException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Moves an endpoint whose device nobody has named to the one that its first address leads to. Opening every device instead
 * would pin the pool once for each.
 */
final class DeviceChoice {
    private final ProgressEngine engine;

    private final Devices devices;
    private final Host host;

    DeviceChoice(ProgressEngine engine, Devices devices) {
        this.engine = engine;
        this.devices = devices;
        this.host = devices.host;
    }

    /** Moves to the port that has a local address, if any has. */
    void followAddress(InetAddress local) {
        if (isFree() && !devices.all().getFirst().port().addresses().contains(local)) {
            activePorts().entrySet().stream()
                    .filter(port -> port.getValue().addresses().contains(local))
                    .findFirst()
                    .ifPresent(port -> follow(port.getKey()));
        }
    }

    /** Moves to the port that the route to a peer leads through, and returns what is left of the timeout. */
    Duration followRoute(InetSocketAddress remote, Duration timeout) {
        if (!isFree() || activePorts().size() < 2) {
            return timeout;
        }
        long deadline = host.deadlineAfter(timeout);
        route(remote, timeout).ifPresent(this::follow);
        return Duration.ofNanos(Math.max(0, deadline - host.nanoTime()));
    }

    /** Moves to a port if the endpoint still can, or throws and stays where it was. */
    void follow(DevicePort port) {
        if (isFree()) {
            devices.locked(() -> {
                DevicePort own = devices.all().getFirst().devicePort();
                if (!devices.isSettled() && !own.equals(port)) {
                    move(own, port);
                }
            });
        }
    }

    private boolean isFree() {
        CounterArray counters = engine.counters;
        return !devices.isSettled()
                && counters.get(Counter.CHANNELS_OPENED) == 0
                && counters.get(Counter.CHANNELS) == 0;
    }

    private Map<DevicePort, PortInfo> activePorts() {
        Map<DevicePort, PortInfo> ports = new LinkedHashMap<>();
        for (DeviceInfo device : host.devices()) {
            device.ports().stream()
                    .filter(PortInfo::isActive)
                    .forEach(port -> ports.put(new DevicePort(device.name(), port.number()), port));
        }
        return ports;
    }

    private Optional<DevicePort> route(InetSocketAddress remote, Duration timeout) {
        try {
            return Optional.of(host.route(remote, timeout));
        } catch (VerbsException e) {
            if (e.reason() == VerbsException.Reason.INTERRUPTED) {
                throw e;
            }
            // The attempt to connect meets the same, and reports it as a channel does.
            return Optional.empty();
        }
    }

    private void move(DevicePort from, DevicePort to) {
        try {
            reopenOn(to);
        } catch (RuntimeException failure) {
            try {
                reopenOn(from);
            } catch (RuntimeException another) {
                failure.addSuppressed(another);
            }
            throw failure;
        }
    }

    /** Closes first, as the limit on pinned memory may have room for one pool only. */
    private void reopenOn(DevicePort port) {
        engine.leaveDevices();
        devices.moveTo(port);
        engine.openQueues();
    }
}
