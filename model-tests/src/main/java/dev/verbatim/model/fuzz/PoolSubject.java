package dev.verbatim.model.fuzz;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.chain.Mix;
import dev.verbatim.model.chain.SetUp;
import dev.verbatim.model.pool.PoolAction;
import dev.verbatim.model.pool.PoolChain;
import dev.verbatim.model.pool.PoolOutcome;
import dev.verbatim.model.pool.PoolSetup;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import java.util.List;
import java.util.random.RandomGenerator;

/** A vbuf pool, a registration cache and pinned blocks that share a budget, on one or two devices of a host. */
final class PoolSubject implements Subject<PoolSubject.Settings> {
    private static final int STEPS = 100;

    record Settings(PoolSetup setup, int devices, boolean destructive, Mix<PoolAction> mix) {}

    private record Step(PoolAction action, long seed) {}

    @Override
    public Settings settings(RandomGenerator random) {
        Generator generator = new Generator(random);
        return new Settings(
                PoolSetup.draw(random),
                generator.pick(1, 2),
                generator.oneIn(3),
                Mix.of(PoolAction.values(), PoolAction::weight).vary(random));
    }

    @Override
    public Faults faults(Settings settings) {
        return settings.destructive() ? Faults.destructive() : Faults.hostile();
    }

    @Override
    public void run(Simulation sim, DeviceProfile profile, Settings settings) {
        // Chains bind a window only to make a region refuse to close, which it would not do with that quirk.
        Host host = sim.addHost("a", profile.without(Quirk.UNCHECKED_BINDS), 2);
        try (Device first = SetUp.despiteFaults(sim, host, () -> host.openDevice("sim0"));
                Device second = SetUp.despiteFaults(sim, host, () -> host.openDevice("sim1"));
                PoolChain chain = new PoolChain(
                        List.of(first, second).subList(0, settings.devices()), settings.setup(), sim::injections)) {
            sim.workload(STEPS, random -> new Step(settings.mix().pick(random), random.nextLong()))
                    .forEach(step -> chain.apply(step.action(), step.seed()));
            chain.finish();
            Subject.markAll(sim, "pool", PoolOutcome.values(), chain.reached());
        }
    }
}
