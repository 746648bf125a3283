package dev.verbatim.model.fuzz;

import dev.verbatim.model.chain.Dice;
import dev.verbatim.model.chain.Expectations;
import dev.verbatim.model.onesided.OneSidedHarness;
import dev.verbatim.model.onesided.Shape;
import dev.verbatim.model.onesided.Step;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Puts, gets, atomics and locks among two to four ranks. */
final class OneSidedSubject implements Subject<OneSidedSubject.Settings> {
    private static final int STEPS = 30;
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    /** With {@code destructive} faults a rank may fail, but only once one has struck, and never with wrong data. */
    record Settings(Shape shape, int ranksPerHost, boolean destructive) {}

    @Override
    public Settings settings(RandomGenerator random) {
        Dice dice = new Dice(random);
        return new Settings(Shape.random(random, dice.pick(1, 2)), dice.oneIn(5) ? 2 : 1, dice.oneIn(4));
    }

    @Override
    public Faults faults(Settings settings) {
        return settings.destructive() ? Faults.destructive() : Faults.hostile();
    }

    @Override
    public void run(Simulation sim, DeviceProfile profile, Settings settings) {
        Shape shape = settings.shape();
        // A device that fails to open is left out of the list from which a rank picks its own.
        int devices = shape.hcas() + (settings.destructive() ? 1 : 0);
        List<Host> hosts = IntStream.range(0, Math.ceilDiv(shape.ranks(), settings.ranksPerHost()))
                .mapToObj(each -> sim.addHost("node" + each, profile, devices))
                .toList();
        boolean reported = false;
        try (OneSidedHarness harness =
                new OneSidedHarness(shape, rank -> hosts.get(rank / settings.ranksPerHost()), TIMEOUT)) {
            for (Step step : sim.workload(STEPS, Step::random)) {
                harness.apply(step);
            }
            harness.check();
            markPaths(sim, harness);
            harness.finish();
        } catch (AssertionError | VerbsException failure) {
            // The harness passes on a rank's exception as the cause, and that of its own set-up as it is.
            reported = Subject.isDamaged(sim)
                    && (failure instanceof VerbsException || failure.getCause() instanceof VerbsException);
            if (!reported) {
                throw failure;
            }
        }
        sim.mark("onesided: damage reported", reported);
        for (Host host : hosts) {
            Expectations.expect(
                    host.name() + " has pinned more than its limit",
                    sim.usage(host.name()).peakPinnedBytes() > settings.ranksPerHost() * shape.pinLimitBytes(),
                    false);
        }
    }

    private static void markPaths(Simulation sim, OneSidedHarness harness) {
        long moves = harness.statistic(Statistic.MOVES);
        sim.mark("onesided: firehose hit", harness.statistic(Statistic.HITS) > 0);
        sim.mark("onesided: hit on a pending move", harness.statistic(Statistic.MISSES) > moves);
        sim.mark("onesided: firehose given up", harness.statistic(Statistic.FIREHOSES_HELD) < moves);
        sim.mark("onesided: region unpinned", harness.statistic(Statistic.PAGES_UNPINNED) > 0);
        sim.mark("onesided: waited for room", harness.statistic(Statistic.WAITED_NANOS) > 0);
    }
}
