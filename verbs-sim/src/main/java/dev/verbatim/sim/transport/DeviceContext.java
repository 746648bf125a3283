package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Fabric;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.memory.HostMemory;
import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.schedule.Mailbox;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.verbs.provider.DeviceEvent;
import java.util.List;

/** What a queue pair needs of its device and domain. */
public record DeviceContext(
        Scheduler scheduler,
        Fabric fabric,
        List<Port> ports,
        DeviceProfile profile,
        Protection protection,
        Mailbox<DeviceEvent> events,
        Runnable ensureAlive,
        Runnable ensureAnswers) {
    public HostMemory host() {
        return protection.host;
    }
}
