package dev.verbatim.sim.machine;

import dev.verbatim.sim.connect.ConnectionManager;
import dev.verbatim.sim.fabric.Node;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.hca.Hca;
import dev.verbatim.sim.memory.HostMemory;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.checked.CheckedHost;
import dev.verbatim.verbs.inspect.Inspector;
import dev.verbatim.verbs.provider.HostRuntime;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.locks.Lock;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** A simulated computer: its memory, devices and connection manager, and the runtime that its programs see. */
public final class Machine implements HostRuntime, Inspector.Source {
    public static final String PROVIDER_NAME = "sim";

    private static final int NUMA_NODES = 2;

    public final Node node;
    public final HostMemory memory;

    final Scheduler scheduler;
    final List<Hca> hcas;
    final ConnectionManager connections;

    final Cluster cluster;

    private final RandomGenerator random;

    Machine(Cluster cluster, Node node, List<List<Port>> portsByDevice) {
        this.cluster = cluster;
        this.scheduler = cluster.scheduler;
        this.node = node;
        this.memory = HostMemory.create(
                node.name, scheduler, portsByDevice.getFirst().getFirst().profile, cluster.realMemory);
        memory.activity().runtime = this;
        this.hcas = IntStream.range(0, portsByDevice.size())
                .mapToObj(index -> new Hca(
                        memory, cluster.fabric, cluster.queuePairNumbers, portsByDevice.get(index), index % NUMA_NODES))
                .toList();
        List<Port> ports = hcas.stream().flatMap(hca -> hca.ports.stream()).toList();
        this.connections =
                new ConnectionManager(memory, cluster.fabric, ports, other -> cluster.get(other.name).connections);
        // A stream of its own, so that a program's draws do not shift the simulator's.
        SplittableRandom stream = scheduler.random.split();
        this.random = scheduler.isConcurrent() ? () -> scheduler.call(stream::nextLong) : stream;
    }

    public Host open(HostOptions options) {
        return CheckedHost.over(PROVIDER_NAME, new SimHost(this), options);
    }

    public Hca hca(String name) {
        return hcas.stream()
                .filter(hca -> hca.name.equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(node.name + " has no device named '" + name + "'"));
    }

    /** Does what the kernel does when the process ends. */
    public void endProcess() {
        memory.resources().markKilled();
        hcas.forEach(hca -> hca.stop("its process was killed"));
        connections.kill();
    }

    /** Returns the same computer after a boot: the same ports, and nothing else. */
    Machine rebooted() {
        return new Machine(cluster, node, hcas.stream().map(hca -> hca.ports).toList());
    }

    @Override
    public long nanoTime() {
        return memory.activity().nanoTime();
    }

    @Override
    public void idle(long deadlineNanos) {
        memory.activity().idle(deadlineNanos);
    }

    @Override
    public void wakeIdlers() {
        scheduler.enter();
        try {
            memory.activity().arrived();
        } finally {
            scheduler.exit();
        }
    }

    @Override
    public void sleep(long deadlineNanos) {
        memory.activity().sleep(deadlineNanos);
    }

    @Override
    public void schedulingPoint() {
        scheduler.schedulingPoint(memory.activity());
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public Runnable startThread(String name, Runnable body) {
        return scheduler.startThread(
                memory.activity(),
                name.equals(node.name) ? name : node.name + "/" + name,
                scheduler.isConcurrent() ? body : () -> SimulationScope.runOn(this, body));
    }

    @Override
    public Lock newLock() {
        return scheduler.newLock(memory.activity());
    }

    @Override
    public InetAddress resolve(String name) {
        if (name.equalsIgnoreCase("localhost")) {
            return InetAddress.ofLiteral("127.0.0.1");
        }
        return cluster.find(name)
                .map(Machine::address)
                .orElseThrow(() -> new VerbsException(
                        VerbsException.Reason.NOT_FOUND, "no simulated host is named '" + name + "'"));
    }

    private InetAddress address() {
        return hcas.stream()
                .flatMap(hca -> hca.ports.getFirst().ipAddresses().stream())
                .findFirst()
                .orElseGet(hcas.getFirst().ports.getFirst()::firstAddress);
    }

    @Override
    public Arena openArena() {
        return scheduler.call(memory.addresses()::openArena);
    }

    @Override
    public boolean checksHazards() {
        return scheduler.hazardReporter.isOn();
    }

    @Override
    public Inspector inspector() {
        return new SimInspector(this, memory, scheduler);
    }
}
