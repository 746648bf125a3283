package dev.verbatim.model.fuzz;

import dev.verbatim.model.chain.Dice;
import dev.verbatim.model.pool.CacheHarness;
import dev.verbatim.model.pool.CacheShape;
import dev.verbatim.model.pool.CacheStep;
import dev.verbatim.model.pool.PoolHarness;
import dev.verbatim.model.pool.PoolShape;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Device;
import java.util.random.RandomGenerator;

/** A vbuf pool and a registration cache on one device. */
final class PoolSubject implements Subject<PoolSubject.Settings> {
    private static final int STEPS = 100;

    record Settings(PoolShape pool, CacheShape cache) {}

    private enum Verb {
        ACQUIRE,
        RELEASE,
        SEND,
        CHECKPOINT
    }

    private record PoolStep(Verb verb, int pick) {}

    @Override
    public Settings settings(RandomGenerator random) {
        Dice dice = new Dice(random);
        int most = dice.pick(1, 3, 8, 64);
        PoolShape pool = new PoolShape(
                dice.pick(64, 1000, 4096),
                Math.min(most, dice.pick(0, 1, 4)),
                dice.pick(1, 2, 5),
                most,
                dice.pick(1, 2),
                dice.pick(1, 2),
                dice.oneIn(2));
        return new Settings(pool, CacheShape.draw(random));
    }

    @Override
    public Faults faults(Settings settings) {
        return Faults.hostile();
    }

    @Override
    public void run(Simulation sim, DeviceProfile profile, Settings settings) {
        try (Device device = sim.addHost("a", profile).openDevice();
                PoolHarness pool = new PoolHarness(device, settings.pool());
                CacheHarness cache = new CacheHarness(device, settings.cache())) {
            for (Object step : sim.workload(STEPS, PoolSubject::draw)) {
                if (step instanceof PoolStep poolStep) {
                    apply(pool, poolStep);
                } else {
                    cache.apply((CacheStep) step);
                }
            }
            sim.mark("pool: grown", pool.counters().regions() > 1);
            sim.mark("pool: exhausted", pool.counters().exhaustions() > 0);
            sim.mark("cache: hit", cache.counters().hits() > 0);
            sim.mark("cache: eviction", cache.counters().evictions() > 0);
            sim.mark("cache: refusal", cache.counters().refusals() > 0);
        }
    }

    private static Object draw(RandomGenerator random) {
        if (random.nextBoolean()) {
            return CacheStep.draw(random);
        }
        Dice dice = new Dice(random);
        Verb verb = dice.oneIn(8) ? Verb.CHECKPOINT : dice.pick(Verb.ACQUIRE, Verb.ACQUIRE, Verb.RELEASE, Verb.SEND);
        return new PoolStep(verb, random.nextInt(64));
    }

    private static void apply(PoolHarness pool, PoolStep step) {
        switch (step.verb()) {
            case ACQUIRE -> pool.acquire(step.pick());
            case RELEASE -> pool.release(step.pick());
            case SEND -> pool.send(step.pick());
            case CHECKPOINT -> pool.checkpoint(step.pick());
        }
        pool.check();
    }
}
