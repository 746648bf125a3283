package dev.verbatim.sim;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.machine.Cluster;
import dev.verbatim.sim.machine.Machine;
import dev.verbatim.sim.memory.Ledger;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.schedule.HandOffScheduler;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.Task;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Simulated hosts on one fabric, in virtual time. A run is a pure function of its seed, and simulations share nothing,
 * so many can run in parallel. Virtual time orders events; it does not predict the speed of any hardware.
 *
 * <p>Either spawn bodies, which are ordinary blocking code and take turns, one running at a time:
 *
 * {@snippet :
 * try (Simulation sim = Simulation.create(42)) {
 *     sim.spawnDaemon("server", host -> myServer(host));
 *     Task<String> reply = sim.spawn("client", host -> myClient(host));
 *     sim.run();
 *     assertEquals("pong", reply.get());
 * }
 * }
 *
 * <p>Or use hosts from the calling thread. Posts and polls then move nothing; {@link #step()}, {@link #advance}, {@link
 * #runUntil} and any call that waits on a {@link Host} do.
 *
 * <p>A simulation belongs to one thread at a time, and its bodies may add hosts, spawn and inject faults. They must take
 * their clock, locks and threads from their {@code Host}. Host names ignore case, and an unknown one is an {@code
 * IllegalArgumentException}.
 */
public final class Simulation implements AutoCloseable {
    /**
     * A host's program.
     *
     * @param <T> the type of its result
     */
    @FunctionalInterface
    public interface Body<T extends @Nullable Object> {
        /** Runs the program. What it throws fails the simulation. */
        T run(Host host) throws Exception;
    }

    /** A host's program that has no result. */
    @FunctionalInterface
    public interface Service {
        /** Runs the program. What it throws before it is told to stop fails the simulation. */
        void run(Host host) throws Exception;
    }

    private final long seed;
    private final DeviceProfile defaultProfile;
    private final Bodies bodies;
    private final HandOffScheduler scheduler;
    private final Cluster cluster;
    private final Map<Machine, Host> hosts = new HashMap<>();
    private boolean closed;

    private Simulation(Builder settings) {
        this.seed = settings.seed;
        this.defaultProfile = settings.profile;
        this.bodies = new Bodies(seed, settings.timeLimit);
        this.scheduler = bodies.scheduler();
        this.cluster = new Cluster(scheduler, settings.packetLoss, settings.hazardChecks);
    }

    /** Creates a simulation with the default settings and no hosts. */
    public static Simulation create(long seed) {
        return builder().seed(seed).build();
    }

    /** Returns a builder with the default settings. */
    public static Builder builder() {
        return new Builder();
    }

    /** Adds a host with one device of the simulation's profile. Other hosts can resolve its name. */
    public Host addHost(String name) {
        return addHost(name, defaultProfile);
    }

    /** Adds a host with one device of the given profile. */
    public Host addHost(String name, DeviceProfile profile) {
        return addHost(name, profile, 1);
    }

    /**
     * Adds a host with 1 to 16 devices, named {@code sim0} and up. Its name resolves to the first.
     *
     * @throws IllegalArgumentException if the name is taken, or could not stand in {@code name:port}
     */
    public Host addHost(String name, DeviceProfile profile, int devices) {
        ensureOpen();
        Machine machine = cluster.add(name, profile, devices);
        Host host = machine.open(HostOptions.defaults());
        hosts.put(machine, host);
        return host;
    }

    /** Returns the host of that name. */
    public Host host(String name) {
        return requireNonNull(hosts.get(cluster.get(name)));
    }

    /** Starts a body that {@link #run()} waits for, on the named host, which is added if it is new. */
    public <T extends @Nullable Object> Task<T> spawn(String hostName, Body<T> body) {
        return bodies.spawn(hostOrNew(hostName), false, body);
    }

    /** Starts a body that {@link #run()} interrupts when the others have finished. */
    public void spawnDaemon(String hostName, Service service) {
        bodies.spawn(hostOrNew(hostName), true, host -> {
            service.run(host);
            return true;
        });
    }

    private Host hostOrNew(String name) {
        ensureOpen();
        return cluster.find(name).isPresent() ? host(name) : addHost(name);
    }

    /**
     * Runs until every body from {@link #spawn} has finished. It then interrupts the remaining threads, and stops those
     * that have not ended a virtual minute later.
     *
     * @throws SimulationException if a body throws; or, with what each thread waits for, at the time limit
     * @throws IllegalStateException if a body blocks on something that is not simulated
     */
    public void run() {
        ensureOpen();
        bodies.run();
    }

    /**
     * Moves the clock to the next event, however far off, and fires it.
     *
     * @return false if there is none
     */
    public boolean step() {
        ensureOpen();
        return bodies.step();
    }

    /** Fires the events of a stretch of virtual time. */
    public void advance(Duration duration) {
        ensureOpen();
        bodies.advance(duration);
    }

    /**
     * Steps until the condition holds. It is asked before each step, and may post and poll.
     *
     * @throws SimulationException if the events run out first, or the time limit passes
     */
    public void runUntil(BooleanSupplier condition) {
        ensureOpen();
        bodies.runUntil(condition);
    }

    /** Drops all traffic between two hosts, in both directions, until {@link #heal}. */
    public void partition(String one, String other) {
        cluster.get(one).node.setConnected(cluster.get(other).node, false);
    }

    /** Ends a {@link #partition}. */
    public void heal(String one, String other) {
        cluster.get(one).node.setConnected(cluster.get(other).node, true);
    }

    /** Takes a port down or brings it up, with the event that goes with it. */
    public void setPortActive(String hostName, DevicePort port, boolean active) {
        cluster.get(hostName).hca(port.device()).setPortActive(Math.max(port.port(), 1), active);
    }

    /** Ends a host's process: its threads stop, its queue pairs fall silent, and its peers see it disconnect. */
    public void kill(String hostName) {
        Machine machine = cluster.get(hostName);
        machine.endProcess();
        scheduler.kill(machine.memory.activity());
    }

    /** Cuts a host's power: as {@link #kill}, but nobody is told. */
    public void crash(String hostName) {
        cluster.get(hostName).node.powerOff();
        kill(hostName);
    }

    /** Returns what a host holds now. */
    public HostUsage usage(String hostName) {
        Ledger ledger = cluster.get(hostName).memory.ledger();
        return new HostUsage(
                ledger.pinnedBytes(),
                ledger.peakPinnedBytes(),
                ledger.allocatedBytes(),
                ledger.registrations(),
                ledger.openObjects());
    }

    /** Returns the virtual time, which starts at 0. */
    public long nanoTime() {
        return scheduler.timeline.now();
    }

    /** Returns the seed. */
    public long seed() {
        return seed;
    }

    /**
     * Returns a hash of every packet, completion and switch of threads so far. One program and seed give one digest on
     * any machine; another release may give another.
     */
    public long digest() {
        return scheduler.digest.value();
    }

    private void ensureOpen() {
        if (closed) {
            throw new IllegalStateException("the simulation is closed");
        }
    }

    /** Stops all threads, and frees the memory that the hosts still have. */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            try {
                bodies.killAll();
            } finally {
                cluster.freeMemory();
            }
        }
    }

    /** Collects the settings of a simulation. A value out of range is an {@code IllegalArgumentException}. */
    public static final class Builder {
        private long seed;
        private DeviceProfile profile = DeviceProfile.strict();
        private boolean hazardChecks = true;
        private Duration timeLimit = Duration.ofMinutes(10);
        private double packetLoss;

        private Builder() {}

        /** Sets the seed; 0 by default. */
        public Builder seed(long value) {
            seed = value;
            return this;
        }

        /** Sets the profile of hosts that are added without one; {@link DeviceProfile#strict()} by default. */
        public Builder profile(DeviceProfile value) {
            profile = requireNonNull(value, "profile");
            return this;
        }

        /** Sets what {@link Host#checksHazards()} says; true by default. Turn it off to run without allocating. */
        public Builder hazardChecks(boolean enabled) {
            hazardChecks = enabled;
            return this;
        }

        /** Sets the virtual time that one run or wait may take; ten minutes by default. */
        public Builder timeLimit(Duration limit) {
            if (!limit.isPositive()) {
                throw new IllegalArgumentException("the time limit must be positive, not " + limit);
            }
            timeLimit = limit;
            return this;
        }

        /** Sets the probability, from 0 to 1, with which each packet is lost; 0 by default. */
        public Builder packetLoss(double probability) {
            if (!(probability >= 0 && probability <= 1)) {
                throw new IllegalArgumentException("a probability is from 0 to 1, not " + probability);
            }
            packetLoss = probability;
            return this;
        }

        /** Creates the simulation. */
        public Simulation build() {
            return new Simulation(this);
        }
    }
}
