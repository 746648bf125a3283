package dev.verbatim.model.fuzz;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.model.chain.Mix;
import dev.verbatim.model.conformance.CaseResult;
import dev.verbatim.model.conformance.Conformance;
import dev.verbatim.model.conformance.ConformanceCase;
import dev.verbatim.model.conformance.Verdict;
import dev.verbatim.model.verbs.DamageAction;
import dev.verbatim.model.verbs.DamageChain;
import dev.verbatim.model.verbs.DamageOutcome;
import dev.verbatim.model.verbs.VerbsActions;
import dev.verbatim.model.verbs.VerbsChain;
import dev.verbatim.model.verbs.VerbsOutcome;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Hazard;
import java.util.EnumSet;
import java.util.List;
import java.util.random.RandomGenerator;

/** Verbs calls on simulated devices: right and wrong ones, right ones under damage, or conformance cases. */
final class VerbsSubject implements Subject<VerbsSubject.Settings> {
    private static final int SCENES = 30;
    private static final int DAMAGE_STEPS = 40;
    private static final int CASES = 20;

    sealed interface Settings {}

    /** Where packets are lost, repeated or overtaken, the model can judge only RC. */
    record Calls(boolean reliableOnly, Mix<VerbsActions.Scene> mix) implements Settings {}

    record Damage(Mix<DamageAction.Kind> mix) implements Settings {}

    /** The cases hold the promises about misuse, closing, waits and connections. Here they meet other timings. */
    record Cases() implements Settings {}

    @Override
    public Settings settings(RandomGenerator random) {
        return switch (random.nextInt(4)) {
            case 0 ->
                new Damage(Mix.of(DamageAction.Kind.values(), DamageAction.Kind::weight)
                        .vary(random));
            case 1 -> new Cases();
            default ->
                new Calls(
                        random.nextBoolean(),
                        Mix.of(VerbsActions.Scene.values(), VerbsActions.Scene::weight)
                                .vary(random));
        };
    }

    @Override
    public Faults faults(Settings settings) {
        // These keep every packet, and its place.
        Faults lossless = Faults.randomly(
                Fault.TORN_PLACEMENT, Fault.THREAD_PAUSE, Fault.LATE_VISIBILITY, Fault.TORN_READ, Fault.SPLIT_ATOMIC);
        return switch (settings) {
            case Calls calls -> calls.reliableOnly() ? Faults.hostile() : lossless;
            case Damage _ -> Faults.destructive();
            case Cases _ -> lossless.with(Fault.DELAY, Fault.LATE_DMA, Fault.LATE_COMPLETION);
        };
    }

    @Override
    public void run(Simulation sim, DeviceProfile profile, Settings settings) {
        switch (settings) {
            case Calls calls -> makeCalls(sim, profile, calls);
            case Damage damage -> doDamage(sim, profile, damage);
            case Cases _ -> runCases(sim, profile);
        }
    }

    private static void makeCalls(Simulation sim, DeviceProfile profile, Calls calls) {
        // Chains commit these on purpose, and the model says what becomes of the memory.
        sim.waive(Hazard.OVERLAPPING_DESTINATIONS, Hazard.MEMORY_RELEASED, Hazard.DESTINATION_CHANGED);
        // A chain goes through RESET to change a timeout or a sequence number, and aims READs and WRITEs at receives
        // that it
        // has yet to poll. Damage and the cases meet both quirks.
        DeviceProfile usable = profile.without(Quirk.NO_REUSE_AFTER_RESET, Quirk.FILLS_SMALL_RECEIVES_AT_POLL);
        try (Device a = sim.addHost("a", usable).openDevice();
                Device b = sim.addHost("b", usable).openDevice();
                VerbsChain chain = new VerbsChain(a, b, Conformance.deviationsOf(a.info()), calls.reliableOnly())) {
            sim.workload(SCENES, random -> VerbsActions.draw(calls.mix().pick(random), random))
                    .forEach(scene -> scene.forEach(chain::apply));
            chain.finish();
            Subject.markAll(sim, "verbs", VerbsOutcome.values(), chain.reached());
        }
    }

    private static void doDamage(Simulation sim, DeviceProfile profile, Damage damage) {
        try (DamageChain chain = new DamageChain(sim, profile)) {
            sim.workload(DAMAGE_STEPS, random -> DamageAction.draw(damage.mix().pick(random), random))
                    .forEach(chain::apply);
            chain.finish();
            Subject.markAll(sim, "verbs", DamageOutcome.values(), chain.reached());
        }
    }

    private static void runCases(Simulation sim, DeviceProfile profile) {
        // The cases commit the others on purpose.
        sim.waive(EnumSet.complementOf(EnumSet.of(Hazard.LEAK)).toArray(Hazard[]::new));
        List<ConformanceCase> all = Conformance.cases();
        try (Device device = sim.addHost("a", profile).openDevice()) {
            for (ConformanceCase each : sim.workload(CASES, random -> all.get(random.nextInt(all.size())))) {
                CaseResult result = each.run(device);
                expect(result, result.verdict() != Verdict.FAILED && !isRefusedWithoutCause(result, profile), true);
            }
        }
    }

    /** A case asks for each optional feature itself, except for UC, which only a refusal shows to be missing. */
    private static boolean isRefusedWithoutCause(CaseResult result, DeviceProfile profile) {
        return result.verdict() == Verdict.UNSUPPORTED
                && !result.detail().startsWith("the device lacks ")
                && !(result.name().startsWith("uc/") && profile.has(Quirk.NO_UNRELIABLE_CONNECTIONS));
    }
}
