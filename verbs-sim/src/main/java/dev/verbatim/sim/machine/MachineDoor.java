package dev.verbatim.sim.machine;

import dev.verbatim.sim.connect.ConnectionManager;
import dev.verbatim.sim.door.Door;
import dev.verbatim.sim.door.ForeignMemory;
import dev.verbatim.sim.door.HostProcess;
import dev.verbatim.sim.door.ManagedConnection;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.hca.Hca;
import dev.verbatim.sim.hca.SimDomain;
import dev.verbatim.sim.memory.HostMemory;
import dev.verbatim.sim.queue.SimCompletionQueue;
import dev.verbatim.sim.schedule.HandOffScheduler;
import dev.verbatim.sim.schedule.SimSelector;
import dev.verbatim.sim.time.Event;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Ordering;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import dev.verbatim.verbs.provider.DeviceDriver;
import dev.verbatim.verbs.provider.DomainDriver;
import dev.verbatim.verbs.provider.ListenerDriver;
import dev.verbatim.verbs.provider.RegionDriver;
import dev.verbatim.verbs.provider.SelectorDriver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A machine as {@code sim-linux} reaches it. */
record MachineDoor(Machine machine, Cluster cluster, HandOffScheduler scheduler) implements Door {
    @Override
    public List<DeviceInfo> devices() {
        return machine.hcas.stream().map(Hca::info).toList();
    }

    @Override
    public HostProcess newProcess() {
        return new Guest(machine, machine.memory.ofNewProcess());
    }

    @Override
    public boolean isDown() {
        return machine.memory.activity().isDown();
    }

    @Override
    public long arrivals() {
        return machine.memory.activity().arrivals();
    }

    @Override
    public SelectorDriver newSelector() {
        return new SimSelector(scheduler, machine.memory.activity().clock, () -> {});
    }

    @Override
    public ListenerDriver listen(InetSocketAddress address) {
        return machine.connections.listen(address, ConnectionManager.USUAL_BACKLOG);
    }

    @Override
    public Optional<InetAddress> findListener(int port) {
        return Stream.concat(Stream.of(machine), cluster.machines().stream())
                .flatMap(each -> each.connections.addressListeningOn(port).stream())
                .findFirst();
    }

    @Override
    public boolean listensOn(int port) {
        return machine.connections.addressListeningOn(port).isPresent();
    }

    @Override
    public ManagedConnection resolve(@Nullable InetAddress source, InetSocketAddress remote, int trafficClass) {
        return machine.connections.resolve(source, remote, trafficClass);
    }

    @Override
    public long strike(Fault fault) {
        return scheduler.faults.strike(fault, machine.node.name);
    }

    @Override
    public void setCallSite(@Nullable CallSite site) {
        scheduler.recorder.setCallSite(site);
    }

    @Override
    public void divertHazards(BiConsumer<Hazard, String> listener) {
        scheduler.hazardReporter.divert(
                machine.node.name, (hazard, _, description) -> listener.accept(hazard, description));
    }

    @Override
    public void throwIfFailed() {
        scheduler.throwIfFailed();
    }

    @Override
    public long nextEventNanos() {
        return scheduler.timeline.nextDue();
    }

    @Override
    public void skipTo(long nanos) {
        scheduler.timeline.skipTo(nanos);
    }

    @Override
    public void after(long nanos, Runnable action) {
        scheduler.timeline.schedule(Event.of(action), scheduler.timeline.after(nanos));
    }

    private record Guest(Machine machine, HostMemory memory) implements HostProcess {
        @Override
        public DeviceDriver openDevice(String name) {
            return machine.hca(name).open(memory);
        }

        @Override
        public RegionDriver register(
                DomainDriver domain,
                ForeignMemory foreign,
                long start,
                long length,
                long deviceAddress,
                Set<Access> rights,
                Ordering ordering) {
            return ((SimDomain) domain).register(foreign, start, length, deviceAddress, rights, ordering);
        }

        @Override
        public void resize(CompletionQueueDriver queue, int depth) {
            ((SimCompletionQueue) queue).resize(depth);
        }

        @Override
        public void raise(Hazard hazard, String description) {
            memory.resources().raise(hazard, description);
        }

        @Override
        public Stream<String> describeQueues() {
            return memory.resources().remarks(true);
        }

        @Override
        public void end() {
            memory.resources().markKilled();
        }
    }
}
