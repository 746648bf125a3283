package dev.verbatim.sim;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.sim.fault.Schedule;
import dev.verbatim.sim.machine.Cluster;
import dev.verbatim.sim.machine.Machine;
import dev.verbatim.sim.memory.ResourceTracker;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.schedule.Activity;
import dev.verbatim.sim.schedule.Conditions;
import dev.verbatim.sim.schedule.HandOffScheduler;
import dev.verbatim.sim.trace.Note;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.Task;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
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
        /** Runs the program. What it throws fails the simulation, unless {@link Task#interrupt} was the cause. */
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
    private final FailureRecorder failureRecorder;
    private final HandOffScheduler scheduler;
    private final Cluster cluster;
    private final Bodies bodies;
    private final Hosts hosts;
    private final Workload workload;
    private boolean closed;

    private Simulation(Builder settings) {
        int traceEvents =
                Objects.requireNonNullElse(settings.traceEvents, settings.hazardChecks ? Builder.FEW_EVENTS : 0);
        this.seed = settings.schedule.seed();
        this.defaultProfile = settings.profile;
        this.failureRecorder = new FailureRecorder(
                new Conditions(
                        settings.schedule,
                        settings.faults,
                        settings.census,
                        settings.hazardChecks,
                        traceEvents,
                        traceEvents > 0),
                settings.limits,
                settings.packetLoss,
                settings.audience);
        this.scheduler = failureRecorder.scheduler;
        this.cluster = failureRecorder.cluster;
        this.bodies = new Bodies(failureRecorder);
        this.hosts = new Hosts(failureRecorder, bodies);
        this.workload = new Workload(seed, settings.skippedSteps);
        cluster.fabric.beforeEachArrival(hosts::beforeArrival);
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
        return hosts.add(cluster.add(name, profile, devices));
    }

    /** Adds a host whose devices differ, as the other forms do. The first profile sets its pin limit and page size. */
    public Host addHost(String name, List<DeviceProfile> devices) {
        ensureOpen();
        return hosts.add(cluster.add(name, List.copyOf(devices)));
    }

    /** Returns the host of that name. */
    public Host host(String name) {
        return hosts.get(name);
    }

    /** Starts a body that {@link #run()} waits for, on the named host, which is added if it is new. */
    public <T extends @Nullable Object> Task<T> spawn(String hostName, Body<T> body) {
        addIfNew(hostName);
        return hosts.spawn(hostName, body);
    }

    /** Starts a body that {@link #run()} interrupts when the others have finished, and that a restart starts again. */
    public void spawnDaemon(String hostName, Service service) {
        addIfNew(hostName);
        hosts.spawnDaemon(hostName, service);
    }

    private void addIfNew(String name) {
        ensureOpen();
        if (cluster.find(name).isEmpty()) {
            addHost(name);
        }
    }

    /**
     * Returns steps for a test to carry out, each drawn from a generator of its own. A {@link Fuzzer} shrinks a failure by
     * leaving steps out, which does not change the others; so any part of the list must make sense to the test.
     *
     * @throws IllegalArgumentException if there would be more than 100,000 steps in the whole simulation
     */
    public <T> List<T> workload(int steps, Function<RandomGenerator, T> step) {
        return workload.draw(steps, step);
    }

    /** Returns the steps that {@link #workload} has given out, by their number. */
    Map<Integer, Object> workloadSteps() {
        return workload.drawn();
    }

    /**
     * Runs until every body from {@link #spawn} has finished. It then interrupts the remaining threads, and stops those
     * that have not ended a virtual minute later.
     *
     * <p>A task from {@code Host.spawn} that has thrown fails the simulation at {@link #close()}, since until then its
     * result may still be taken.
     *
     * @throws SimulationException if a body or an executor's command throws, or a hazard is found; or, with what each
     *     thread waits for, at the limit on time or on events
     * @throws dev.verbatim.verbs.VerbsException {@code INTERRUPTED} if the calling thread is interrupted, as do the other calls that drive
     * @throws IllegalStateException if a body blocks on something that is not simulated
     */
    public void run() {
        ensureOpen();
        bodies.run(hosts::retireDaemons);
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

    /**
     * Runs an action, such as a fault, after a stretch of virtual time, on any of the simulation's threads. If it throws
     * or tries to wait, the simulation fails.
     */
    public void after(Duration delay, Runnable action) {
        bodies.after(delay, action);
    }

    /** Drops all traffic between two hosts, in both directions, until {@link #heal}. */
    public void partition(String one, String other) {
        fault(one, "partition from " + other).node.setConnected(cluster.get(other).node, false);
    }

    /** Drops all traffic from one host to another, but not back, until {@link #heal}. */
    public void partitionOneWay(String from, String to) {
        fault(from, "nothing reaches " + to).node.setReaches(cluster.get(to).node, false);
    }

    /** Ends a {@link #partition} or a {@link #partitionOneWay}, in both directions. */
    public void heal(String one, String other) {
        fault(one, "end of the partition from " + other).node.setConnected(cluster.get(other).node, true);
    }

    /**
     * Stands all of a host's threads still, as a collection would, while its devices and its clock go on.
     *
     * @throws IllegalArgumentException if the duration is negative
     */
    public void pause(String hostName, Duration duration) {
        long nanos = nanosOf(duration);
        scheduler.pauseHost(fault(hostName, "pause for " + duration).memory.activity(), nanos);
        scheduler.heedOwnHost();
    }

    /**
     * Puts a host's clock forward, and has it count {@code rate} seconds for each of the simulation's, until it restarts.
     *
     * @throws IllegalArgumentException if the step is negative, as no host's clock goes back, or the rate is not from 0.1 to 10
     */
    public void skewClock(String hostName, Duration forward, double rate) {
        if (!(rate >= 0.1 && rate <= 10)) {
            throw new IllegalArgumentException("a clock's rate is from 0.1 to 10, not " + rate);
        }
        long nanos = nanosOf(forward);
        Activity host = fault(hostName, "the clock leaps " + forward + " and runs at " + rate)
                .memory
                .activity();
        host.clock.skew(nanos, rate);
        scheduler.threads.wakeAll(host);
    }

    private static long nanosOf(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("the duration must not be negative: " + duration);
        }
        return TimeUnit.NANOSECONDS.convert(duration);
    }

    /** Takes a port down or brings it up, with the event that goes with it. */
    public void setPortActive(String hostName, DevicePort port, boolean active) {
        fault(hostName, port + (active ? " comes up" : " goes down"))
                .hca(port.device())
                .setPortActive(Math.max(port.port(), 1), active);
    }

    /**
     * Gives a RoCE port other IP addresses in other slots of its GID table, with the event {@code GID_CHANGE}, or an InfiniBand
     * port another LID, with {@code LID_CHANGE}. Paths to and from the old ones lead nowhere. The host's name follows.
     */
    public void changeAddresses(String hostName, DevicePort port) {
        fault(hostName, port + " gets other addresses").hca(port.device()).changeAddresses(Math.max(port.port(), 1));
    }

    /** Moves a queue pair to ERR, with the event {@code QP_FATAL}. */
    public void failQueuePair(QueuePair queuePair) {
        Device device = queuePair.domain().device();
        fault(device.host().name(), "QP " + queuePair.number() + " breaks")
                .hca(device.devicePort().device())
                .breakQueuePair(queuePair.number());
    }

    /** Fails a device and all its queue pairs until the host restarts, with the event {@code DEVICE_FATAL}. */
    public void failDevice(String hostName, String deviceName) {
        fault(hostName, deviceName + " fails").hca(deviceName).breakDown();
    }

    /**
     * Ends a host's process: its queue pairs fall silent, and its peers see it disconnect. Its threads freeze, and run no
     * {@code finally} or {@code catch} until the simulation closes.
     */
    public void kill(String hostName) {
        fault(hostName, "the process is killed");
        hosts.kill(hostName);
        scheduler.heedOwnHost();
    }

    /** Cuts a host's power: as {@link #kill}, but nobody is told. */
    public void crash(String hostName) {
        fault(hostName, "crash");
        hosts.crash(hostName);
        scheduler.heedOwnHost();
    }

    /** Boots a host afresh at the same addresses, crashing it first if it is up, and starts its daemons again. */
    public Host restart(String hostName) {
        ensureOpen();
        fault(hostName, "restart");
        Host restarted = hosts.restart(hostName);
        scheduler.heedOwnHost();
        return restarted;
    }

    private Machine fault(String hostName, String what) {
        Machine machine = cluster.get(hostName);
        scheduler.recorder.note(machine.node.name, Note.Kind.FAULT, what);
        return machine;
    }

    /** Returns the faults from {@link Builder#faults} that have struck so far, in order. */
    public List<Injection> injections() {
        return scheduler.faults.struck();
    }

    /**
     * Returns what the run has not tested so far, and what went wrong without failing it: the kinds of fault that never
     * struck or were withheld, and why, and exceptions of daemons that had been told to stop.
     */
    public List<String> warnings() {
        return Stream.concat(
                        failureRecorder.warnings().stream(), MissedFaults.describe(scheduler.faults.counts()).stream())
                .toList();
    }

    /** Does what is left of a fuzzer's run once the experiment has returned. */
    void finish() {
        run();
        failureRecorder.checkUntaken();
        checkForLeaks();
        bodies.warnOfWorkLeft();
    }

    FailureRecorder failureRecorder() {
        return failureRecorder;
    }

    /** Turns hazard checks off for all hosts. {@code MemoryRegion.waive} does so for one region. */
    public void waive(Hazard... hazards) {
        Arrays.stream(hazards).forEach(scheduler.hazardReporter::waive);
    }

    /**
     * Checks that no host that is alive has anything open.
     *
     * @throws SimulationException naming what is open and where it was opened
     */
    public void checkForLeaks() {
        failureRecorder.checkForLeaks();
    }

    /**
     * Fails the simulation with what the code that drives it has thrown, so that the trace shows it. Nothing is thrown
     * here, nor later by {@link #close()}.
     *
     * @return the simulation's first failure, which may be an earlier one that led to this
     */
    public SimulationException recordFailure(Throwable cause) {
        return failureRecorder.failOutside(cause);
    }

    /** Adds a line of the program's own to the trace. */
    public void note(String hostName, String text) {
        scheduler.recorder.note(cluster.get(hostName).node.name, Note.Kind.PROGRAM, text);
    }

    /** Returns the last events, as many as {@link Builder#traceEvents} keeps. */
    public Trace trace() {
        return new Trace(scheduler.recorder);
    }

    /**
     * Names a rare branch of the code under test for {@link #coverage()}, and says whether it was reached. Once reached,
     * it stays so.
     */
    public void mark(String branch, boolean reached) {
        scheduler.recorder.mark(branch, reached);
    }

    /**
     * Returns whether each rare branch was reached, by name: those that were {@linkplain #mark marked}, and the
     * simulator's own, which may differ between releases.
     */
    public Map<String, Boolean> coverage() {
        return scheduler.recorder.paths();
    }

    /** Returns what a host holds now. */
    public HostUsage usage(String hostName) {
        ResourceTracker resources = cluster.get(hostName).memory.resources();
        return new HostUsage(
                resources.pinnedBytes(),
                resources.peakPinnedBytes(),
                resources.allocatedBytes(),
                resources.registrations(),
                resources.openObjects().size());
    }

    /** Returns the virtual time, which starts at 0. Hosts show the same unless their clocks are skewed. */
    public long nanoTime() {
        return scheduler.timeline.now();
    }

    /** Returns the seed. */
    public long seed() {
        return seed;
    }

    /**
     * Returns a hash of the time and size of every packet, and of every completion and switch of threads, so far. One program and seed give one digest on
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

    /**
     * Stops all threads, and frees the memory that the hosts still have.
     *
     * @throws SimulationException if there was a failure that no other call has thrown, such as that of a task whose
     * result nobody took
     */
    @Override
    public void close() {
        if (!closed) {
            closed = true;
            try {
                failureRecorder.throwIfFailedUnnoticed();
                bodies.warnOfWorkLeft();
            } finally {
                bodies.killAll();
                cluster.freeMemory();
            }
        }
    }

    /** Collects the settings of a simulation. A value out of range is an {@code IllegalArgumentException}. */
    public static final class Builder {
        private static final int FEW_EVENTS = 16;

        private Schedule schedule = new Schedule(0, true);
        private Faults faults = Faults.none();
        private Set<Integer> skippedSteps = Set.of();
        private @Nullable Integer traceEvents;
        private DeviceProfile profile = DeviceProfile.strict();
        private boolean hazardChecks = true;
        private Limits limits = Limits.DEFAULT;
        private FailureRecorder.Audience audience = FailureRecorder.Audience.PROGRAM;
        private @Nullable Map<Fault, Long> census;
        private double packetLoss;

        private Builder() {}

        /** Sets the seed; 0 by default. */
        public Builder seed(long value) {
            return schedule(new Schedule(value, schedule.jitter()));
        }

        /** Sets the seed, and whether timing has jitter, as it has by default. */
        public Builder schedule(Schedule value) {
            schedule = requireNonNull(value, "schedule");
            return this;
        }

        /** Sets the faults; none by default. */
        public Builder faults(Faults value) {
            faults = requireNonNull(value, "faults");
            return this;
        }

        /** Leaves out steps of the {@linkplain Simulation#workload workload}, by their number. */
        Builder skipSteps(Set<Integer> numbers) {
            skippedSteps = Set.copyOf(numbers);
            return this;
        }

        /**
         * Sets how many of the last events are kept, within 64 MiB of payload; by default 16 with hazard checks, and
         * otherwise 0. With 0, reports do not name the lines that posted and opened things either, which is faster.
         */
        public Builder traceEvents(int count) {
            if (count < 0) {
                throw new IllegalArgumentException("the number of events must not be negative: " + count);
            }
            traceEvents = count;
            return this;
        }

        /** Sets the profile of hosts that are added without one; {@link DeviceProfile#strict()} by default. */
        public Builder profile(DeviceProfile value) {
            profile = requireNonNull(value, "profile");
            return this;
        }

        /** Turns all {@linkplain Hazard hazard checks} on, as by default, or off. Without them a run allocates nothing. */
        public Builder hazardChecks(boolean enabled) {
            hazardChecks = enabled;
            return this;
        }

        /** Sets the virtual time that one run or wait may take; ten minutes by default. */
        public Builder timeLimit(Duration limit) {
            return limits(new Limits(limit, limits.events()));
        }

        /**
         * Sets how many events one run or wait may take, to within about a thousand; 100 million by default. This ends a
         * run in which messages flow for ever, where virtual time hardly moves. A warning is logged at a tenth of it.
         */
        public Builder eventLimit(long events) {
            return limits(new Limits(limits.time(), events));
        }

        Builder limits(Limits value) {
            limits = value;
            return this;
        }

        Builder fuzzed(FailureRecorder.Audience by, @Nullable Map<Fault, Long> pilotCensus) {
            audience = by;
            census = pilotCensus;
            return this;
        }

        /** Sets the probability, from 0 to 1, with which each packet is lost, even if that ends a connection. */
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

        @Override
        public String toString() {
            return schedule + ", " + faults + ", profile " + profile;
        }
    }
}
