package dev.verbatim.sim;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.fabric.Node;
import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.machine.Cluster;
import dev.verbatim.sim.machine.Machine;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Task;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The hosts of a simulation and what runs on them, through crashes and restarts. */
final class Hosts {
    private static final List<Fault> CRASHES = List.of(Fault.HOST_CRASH, Fault.REPEATED_CRASH);

    private static final class Site {
        final List<Simulation.Service> daemons = new ArrayList<>();
        Host host;
        boolean hasBodies;
        boolean down;

        Site(Host host) {
            this.host = host;
        }

        boolean runsOnlyDaemons() {
            return !down && !hasBodies && !daemons.isEmpty();
        }
    }

    private final Cluster cluster;
    private final FailureRecorder failureRecorder;
    private final Bodies bodies;
    private final Map<Node, Site> sites = new HashMap<>();

    Hosts(FailureRecorder failureRecorder, Bodies bodies) {
        this.cluster = failureRecorder.cluster;
        this.failureRecorder = failureRecorder;
        this.bodies = bodies;
    }

    Host add(Machine machine) {
        sites.put(machine.node, new Site(machine.open(HostOptions.defaults())));
        return get(machine.node.name);
    }

    Host get(String name) {
        return site(name).host;
    }

    private Site site(String name) {
        return requireNonNull(sites.get(cluster.get(name).node));
    }

    <T extends @Nullable Object> Task<T> spawn(String name, Simulation.Body<T> body) {
        site(name).hasBodies = true;
        return bodies.spawn(get(name), false, body);
    }

    void spawnDaemon(String name, Simulation.Service service) {
        site(name).daemons.add(service);
        start(get(name), service);
    }

    private void start(Host host, Simulation.Service service) {
        bodies.spawn(host, true, _ -> {
            service.run(host);
            return true;
        });
    }

    /** Is the opportunity for a host to crash, if a restart would bring back all that it does. */
    void beforeArrival(Packet packet, Port port) {
        String host = port.node.name;
        Site site = requireNonNull(sites.get(port.node));
        for (Fault fault : CRASHES) {
            long nanos = site.runsOnlyDaemons() ? failureRecorder.scheduler.faults.strike(fault, host) : 0;
            if (nanos > 0) {
                crash(host);
                cluster.destructiveFaults.endAfter(nanos, fault, host, () -> restartIfDown(host));
            }
        }
    }

    private void restartIfDown(String name) {
        if (site(name).down) {
            restart(name);
        }
    }

    /** Daemons that have been told to stop must not come back with a restart. */
    void retireDaemons() {
        sites.values().forEach(site -> site.daemons.clear());
    }

    void kill(String name) {
        Machine machine = cluster.get(name);
        site(name).down = true;
        machine.endProcess();
        bodies.freeze(machine.memory.activity());
        failureRecorder.onCrash(machine.node.name);
    }

    void crash(String name) {
        cluster.get(name).node.setPowered(false);
        kill(name);
    }

    Host restart(String name) {
        Site site = site(name);
        if (!site.down) {
            crash(name);
        }
        site.down = false;
        site.host = cluster.reboot(cluster.get(name)).open(HostOptions.defaults());
        site.daemons.forEach(daemon -> start(site.host, daemon));
        return site.host;
    }
}
