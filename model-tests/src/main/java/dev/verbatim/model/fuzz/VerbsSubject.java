package dev.verbatim.model.fuzz;

import dev.verbatim.model.verbs.VerbsActions;
import dev.verbatim.model.verbs.VerbsChain;
import dev.verbatim.model.verbs.VerbsOutcome;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Hazard;
import java.util.Set;
import java.util.random.RandomGenerator;

/** Random verbs calls, right and wrong, on two devices. */
final class VerbsSubject implements Subject<VerbsSubject.Settings> {
    private static final int SCENES = 30;

    /** Where packets are lost, repeated or overtaken, the model can judge only RC. */
    record Settings(boolean reliableOnly) {}

    @Override
    public Settings settings(RandomGenerator random) {
        return new Settings(random.nextBoolean());
    }

    @Override
    public Faults faults(Settings settings) {
        return settings.reliableOnly() ? Faults.hostile() : Faults.randomly(Fault.TORN_PLACEMENT, Fault.THREAD_PAUSE);
    }

    @Override
    public void run(Simulation sim, DeviceProfile profile, Settings settings) {
        // Chains commit these on purpose, and the model says what becomes of the memory.
        sim.waive(Hazard.OVERLAPPING_DESTINATIONS, Hazard.MEMORY_RELEASED, Hazard.DESTINATION_CHANGED);
        try (Device a = sim.addHost("a", profile).openDevice();
                Device b = sim.addHost("b", profile).openDevice();
                VerbsChain chain = new VerbsChain(a, b, Set.of(), settings.reliableOnly())) {
            sim.workload(SCENES, VerbsActions::draw).forEach(scene -> scene.forEach(chain::apply));
            chain.finish();
            Subject.markAll(sim, "verbs", VerbsOutcome.values(), chain.reached());
        }
    }
}
