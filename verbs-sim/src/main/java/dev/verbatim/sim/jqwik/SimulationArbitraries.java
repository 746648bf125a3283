package dev.verbatim.sim.jqwik;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.FaultMix;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.sim.fault.Schedule;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Placement;
import dev.verbatim.verbs.Mtu;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * Schedules, faults and device profiles for jqwik properties, which then shrinks them together with the property's own
 * workload: towards no jitter, no faults and the plainest device.
 *
 * {@snippet :
 * @Property
 * void delivers(@ForAll("simulations") Simulation.Builder builder, @ForAll List<byte[]> messages) {
 *     try (Simulation sim = builder.build()) {
 *         exchange(sim, messages);
 *     }
 * }
 *
 * @Provide
 * Arbitrary<Simulation.Builder> simulations() {
 *     return SimulationArbitraries.simulations(FaultMix.HOSTILE);
 * }
 * }
 */
@SuppressWarnings("exports") // jqwik is optional: only a module that uses this class needs it.
public final class SimulationArbitraries {
    private static final int LAST_OPPORTUNITY = 200;
    private static final int MOST_SCRIPTED = 8;

    private SimulationArbitraries() {}

    /** Returns seeds, with and without jitter. */
    public static Arbitrary<Schedule> schedules() {
        return Combinators.combine(Arbitraries.longs().greaterOrEqual(0), Arbitraries.of(false, true))
                .as(Schedule::new);
    }

    /** Returns random kinds and up to eight scripted faults, all from the given mix. */
    public static Arbitrary<Faults> faults(FaultMix mix) {
        List<Fault> kinds = List.copyOf(mix.faults().random());
        if (kinds.isEmpty()) {
            return Arbitraries.just(Faults.none());
        }
        Arbitrary<Injection> injections = Combinators.combine(
                        Arbitraries.of(kinds), Arbitraries.longs().between(1, LAST_OPPORTUNITY))
                .as(Injection::new);
        return Combinators.combine(
                        Arbitraries.subsetOf(kinds), injections.list().ofMaxSize(MOST_SCRIPTED))
                .as(Faults::new);
    }

    /** Returns the built-in profiles with every MTU and order of placement. */
    public static Arbitrary<DeviceProfile> profiles() {
        return Combinators.combine(
                        Arbitraries.of(DeviceProfile.builtIn()),
                        Arbitraries.of(Mtu.class),
                        Arbitraries.of(Placement.class))
                .as((profile, mtu, placement) -> profile.mtu(mtu)
                        .placement(placement)
                        .name(profile.name() + " with MTU " + mtu.bytes() + ", " + placement));
    }

    /** Returns builders that combine the three. */
    public static Arbitrary<Simulation.Builder> simulations(FaultMix mix) {
        return Combinators.combine(schedules(), faults(mix), profiles())
                .as((schedule, faults, profile) ->
                        Simulation.builder().schedule(schedule).faults(faults).profile(profile));
    }
}
