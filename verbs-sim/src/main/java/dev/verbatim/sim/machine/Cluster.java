package dev.verbatim.sim.machine;

import dev.verbatim.sim.fabric.Fabric;
import dev.verbatim.sim.fabric.Node;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.hca.Hca;
import dev.verbatim.sim.hca.QueuePairNumbers;
import dev.verbatim.sim.memory.RealMemory;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.verbs.DevicePort;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The machines on one fabric, by name. */
public final class Cluster {
    private static final int MAX_DEVICES = 16;
    private static final Duration MOST_SKEW = Duration.ofHours(1);
    private static final double MOST_DRIFT = 0.05;
    private static final Pattern HOST_NAME =
            Pattern.compile("(?![\\d.]+$|\\*$)[^:\\[\\]\\s](?:[^:\\[\\]]*[^:\\[\\]\\s])?");

    final Scheduler scheduler;
    public final Fabric fabric;
    public final DestructiveFaults destructiveFaults;
    final QueuePairNumbers queuePairNumbers;
    final RealMemory realMemory = new RealMemory();

    private final Map<String, Machine> machines = new LinkedHashMap<>();
    private final List<Machine> everBooted = new ArrayList<>();

    public Cluster(Scheduler scheduler, double packetLoss) {
        this.scheduler = scheduler;
        this.fabric = new Fabric(scheduler, packetLoss);
        this.queuePairNumbers = new QueuePairNumbers(scheduler.random.split(), machines::size);
        this.destructiveFaults = new DestructiveFaults(scheduler, this);
        fabric.beforeEachArrival(destructiveFaults::beforeArrival);
    }

    public Machine add(String name, DeviceProfile profile, int devices) {
        checkDevices(devices);
        return add(name, Collections.nCopies(devices, profile));
    }

    private static void checkDevices(int devices) {
        if (devices < 1 || devices > MAX_DEVICES) {
            throw new IllegalArgumentException("a host has from 1 to " + MAX_DEVICES + " devices, not " + devices);
        }
    }

    public Machine add(String name, List<DeviceProfile> devices) {
        if (!HOST_NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "'" + name + "' cannot name a host: it is blank, has a colon or a bracket,"
                            + " has a space at one end, or looks like an address");
        }
        if (find(name).isPresent()) {
            throw new IllegalArgumentException("there is a host named '" + name + "' already");
        }
        checkDevices(devices.size());
        Node node = new Node(name, machines.size());
        List<List<Port>> ports = IntStream.range(0, devices.size())
                .mapToObj(device -> attach(node, "sim" + device, devices.get(device)))
                .toList();
        return boot(new Machine(this, node, ports));
    }

    private List<Port> attach(Node node, String device, DeviceProfile profile) {
        return IntStream.rangeClosed(1, profile.ports())
                .mapToObj(port -> fabric.attach(node, new DevicePort(device, port), profile))
                .toList();
    }

    public Machine reboot(Machine old) {
        old.node.setPowered(true);
        return boot(old.rebooted());
    }

    private Machine boot(Machine machine) {
        machines.put(machine.node.name.toLowerCase(Locale.ROOT), machine);
        everBooted.add(machine);
        long choice = scheduler.faults.strike(Fault.CLOCK_SKEW, machine.node.name);
        if (choice > 0) {
            RandomGenerator random = new SplittableRandom(choice);
            machine.memory
                    .activity()
                    .clock
                    .skew(random.nextLong(MOST_SKEW.toNanos()), 1 + random.nextDouble(-MOST_DRIFT, MOST_DRIFT));
        }
        return machine;
    }

    public List<Machine> machines() {
        return List.copyOf(machines.values());
    }

    public Optional<Machine> find(String name) {
        return Optional.ofNullable(machines.get(name.toLowerCase(Locale.ROOT)));
    }

    public Machine get(String name) {
        return find(name).orElseThrow(() -> new IllegalArgumentException("no host is named '" + name + "'"));
    }

    /** Brings into memory all that the devices have received. */
    public void landWrites() {
        machines.values().forEach(machine -> machine.hcas.forEach(Hca::landWrites));
    }

    public void freeMemory() {
        everBooted.forEach(machine -> machine.memory.addresses().freeAll());
    }
}
