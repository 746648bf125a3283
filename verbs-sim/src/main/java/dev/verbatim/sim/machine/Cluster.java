package dev.verbatim.sim.machine;

import dev.verbatim.sim.fabric.Fabric;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.schedule.Scheduler;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** The machines on one fabric, by name. */
public final class Cluster {
    private static final int MAX_DEVICES = 16;
    private static final Pattern HOST_NAME =
            Pattern.compile("(?![\\d.]+$|\\*$)[^:\\[\\]\\s](?:[^:\\[\\]]*[^:\\[\\]\\s])?");

    final Scheduler scheduler;
    final Fabric fabric;
    final boolean checksHazards;

    private final Map<String, Machine> machines = new LinkedHashMap<>();

    public Cluster(Scheduler scheduler, double packetLoss, boolean checksHazards) {
        this.scheduler = scheduler;
        this.fabric = new Fabric(scheduler, packetLoss);
        this.checksHazards = checksHazards;
    }

    public Machine add(String name, DeviceProfile profile, int devices) {
        if (!HOST_NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "'" + name + "' cannot name a host: it is blank, has a colon or a bracket,"
                            + " has a space at one end, or looks like an address");
        }
        if (find(name).isPresent()) {
            throw new IllegalArgumentException("there is a host named '" + name + "' already");
        }
        if (devices < 1 || devices > MAX_DEVICES) {
            throw new IllegalArgumentException("a host has from 1 to " + MAX_DEVICES + " devices, not " + devices);
        }
        Machine machine = new Machine(this, name, profile, devices);
        machines.put(name.toLowerCase(Locale.ROOT), machine);
        return machine;
    }

    public Optional<Machine> find(String name) {
        return Optional.ofNullable(machines.get(name.toLowerCase(Locale.ROOT)));
    }

    public Machine get(String name) {
        return find(name).orElseThrow(() -> new IllegalArgumentException("no host is named '" + name + "'"));
    }

    public void freeMemory() {
        machines.values().forEach(machine -> machine.memory.addresses().freeAll());
    }
}
