package dev.verbatim.sim.machine;

import dev.verbatim.sim.connect.ConnectionManager;
import dev.verbatim.sim.schedule.SimSelector;
import dev.verbatim.verbs.provider.ConnectionDriver;
import dev.verbatim.verbs.provider.DeviceDriver;
import dev.verbatim.verbs.provider.HostDriver;
import dev.verbatim.verbs.provider.HostRuntime;
import dev.verbatim.verbs.provider.ListenerDriver;
import dev.verbatim.verbs.provider.SelectorDriver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A program's view of a machine. */
record SimHost(Machine machine) implements HostDriver {
    @Override
    public String name() {
        return machine.node.name;
    }

    @Override
    public HostRuntime runtime() {
        return machine;
    }

    @Override
    public int pageBytes() {
        return machine.memory.resources().pageBytes;
    }

    @Override
    public List<String> deviceNames() {
        return machine.hcas.stream().map(hca -> hca.name).toList();
    }

    @Override
    public DeviceDriver openDevice(String name) {
        return machine.scheduler.call(() -> machine.hca(name).open(machine.memory));
    }

    @Override
    public ListenerDriver listen(InetSocketAddress address) {
        return listen(address, ConnectionManager.USUAL_BACKLOG);
    }

    @Override
    public ListenerDriver listen(InetSocketAddress address, int backlog) {
        return machine.scheduler.call(() -> machine.connections.listen(address, backlog));
    }

    @Override
    public ConnectionDriver resolve(
            @Nullable InetAddress source, InetSocketAddress remote, int trafficClass, Duration timeout) {
        return machine.scheduler.call(() -> machine.connections.resolve(source, remote, trafficClass));
    }

    @Override
    public SelectorDriver openSelector() {
        return machine.scheduler.call(() -> new SimSelector(
                machine.scheduler,
                machine.memory.activity().clock,
                machine.memory.resources().open("selector")::close));
    }

    @Override
    public void close() {
        // The machine outlives its views, and all that this one held has been closed.
        machine.scheduler.run(machine.scheduler.hazardReporter::throwIfRaised);
    }
}
