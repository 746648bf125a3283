package dev.verbatim.sim.memory;

import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.schedule.Activity;
import dev.verbatim.sim.schedule.Scheduler;

/** What the devices of one host share. */
public record HostMemory(
        String name,
        Scheduler scheduler,
        Activity activity,
        ResourceTracker resources,
        AddressSpace addresses,
        Loans loans) {
    public static HostMemory create(String name, Scheduler scheduler, DeviceProfile profile, RealMemory realMemory) {
        ResourceTracker resources = new ResourceTracker(scheduler, name, profile.pinLimitBytes(), profile.pageBytes());
        return new HostMemory(
                name,
                scheduler,
                Activity.ofNewHost(scheduler, name),
                resources,
                new AddressSpace(scheduler, resources, realMemory),
                new Loans(name, scheduler, resources));
    }

    /** Returns the same for a process outside the JVM, whose addresses mean nothing in any other. */
    public HostMemory ofNewProcess() {
        ResourceTracker own = resources.ofNewProcess();
        return new HostMemory(name, scheduler, activity, own, addresses, new Loans(name, scheduler, own));
    }
}
