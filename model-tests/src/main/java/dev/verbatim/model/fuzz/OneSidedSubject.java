package dev.verbatim.model.fuzz;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.onesided.FakeRank;
import dev.verbatim.model.onesided.Mix;
import dev.verbatim.model.onesided.OneSidedHarness;
import dev.verbatim.model.onesided.Openings;
import dev.verbatim.model.onesided.Shape;
import dev.verbatim.model.onesided.SimulatedStage;
import dev.verbatim.model.onesided.SimulatedStage.Lack;
import dev.verbatim.model.onesided.Step;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.List;
import java.util.random.RandomGenerator;

/** All that the ranks of a job can do to each other's memory, rightly or wrongly, and all the ways to lose one. */
final class OneSidedSubject implements Subject<OneSidedSubject.Settings> {
    private static final int STEPS = 30;
    private static final int LIES = 2;

    /**
     * @param timeout outlasts whatever faults can hold a run up by, and the retries of a channel and a rail in turn
     * @param odd whether the seed runs a few {@link Openings} instead of the harness
     */
    record Settings(
            Shape shape,
            int ranksPerHost,
            Lack lack,
            Duration timeout,
            boolean odd,
            boolean destructive,
            boolean closesUnderLoad,
            Mix mix) {}

    @Override
    public Settings settings(RandomGenerator random) {
        Generator generator = new Generator(random);
        int ranksPerHost = generator.oneIn(5) ? 2 : 1;
        Lack lack = generator.oneIn(4) ? generator.pick(Lack.values()) : Lack.NONE;
        boolean odd = generator.oneIn(12);
        return new Settings(
                Shape.wide(random),
                ranksPerHost,
                ranksPerHost > 1 && generator.oneIn(4) ? Lack.NO_DIRECTORY_FOR_ODD_RANKS : lack,
                Duration.ofMillis(random.nextInt(9000, 12_000)),
                odd,
                !odd && generator.oneIn(3),
                random.nextBoolean(),
                Mix.random(random));
    }

    @Override
    public Faults faults(Settings settings) {
        return settings.destructive() ? Faults.destructive() : Faults.hostile();
    }

    @Override
    public void run(Simulation sim, DeviceProfile profile, Settings settings) {
        if (settings.odd()) {
            runOddJobs(
                    sim,
                    new Openings(sim, profile, settings.timeout()),
                    settings.shape().ranks());
        } else {
            runHarness(sim, profile, settings);
        }
    }

    private static void runOddJobs(Simulation sim, Openings openings, int ranks) {
        sim.workload(1, random -> new Generator(random).pick(Openings.Oddity.values()))
                .forEach(oddity -> openings.run(oddity, ranks));
        sim.workload(LIES, random -> new Generator(random).pick(FakeRank.Lie.values()))
                .forEach(openings::run);
    }

    private static void runHarness(Simulation sim, DeviceProfile profile, Settings settings) {
        List<Step> steps = sim.workload(STEPS, settings.mix()::draw);
        boolean opened = false;
        try (SimulatedStage stage =
                        new SimulatedStage(sim, profile, settings.shape(), settings.ranksPerHost(), settings.lack());
                OneSidedHarness harness = new OneSidedHarness(settings.shape(), stage, settings.timeout())) {
            harness.check();
            opened = true;
            for (Step step : steps) {
                harness.apply(step);
            }
            harness.check();
            markPaths(sim, harness);
            if (settings.closesUnderLoad()) {
                harness.apply(new Step.Barrier());
                harness.apply(new Step.Close());
            }
            harness.finish();
        } catch (AssertionError | VerbsException failure) {
            // The harness passes on a rank's exception as the cause, and that of its own set-up as it is.
            boolean reported = failure instanceof VerbsException || failure.getCause() instanceof VerbsException;
            if (opened || !reported || !Subject.isDamaged(sim)) {
                throw failure;
            }
        }
        sim.mark("onesided: damage while opening", !opened);
    }

    private static void markPaths(Simulation sim, OneSidedHarness harness) {
        long moves = harness.statistic(Statistic.MOVES);
        sim.mark("onesided: firehose hit", harness.statistic(Statistic.HITS) > 0);
        sim.mark("onesided: hit on a pending move", harness.statistic(Statistic.MISSES) > moves);
        sim.mark("onesided: firehose given up", harness.statistic(Statistic.FIREHOSES_HELD) < moves);
        sim.mark("onesided: region unpinned", harness.statistic(Statistic.PAGES_UNPINNED) > 0);
        sim.mark("onesided: waited for room", harness.statistic(Statistic.WAITED_NANOS) > 0);
        sim.mark("onesided: went on after a loss", !harness.isIntact());
    }
}
