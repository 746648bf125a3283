package dev.verbatim.sim.memory;

import dev.verbatim.sim.schedule.Activity;
import dev.verbatim.sim.schedule.Scheduler;

/** What the devices of one host share. */
public record HostMemory(Scheduler scheduler, Activity activity, Ledger ledger, AddressSpace addresses) {
    public static HostMemory create(Scheduler scheduler, long pinLimitBytes) {
        Ledger ledger = new Ledger(pinLimitBytes);
        return new HostMemory(scheduler, Activity.ofNewHost(scheduler), ledger, new AddressSpace(scheduler, ledger));
    }
}
