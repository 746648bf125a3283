package dev.verbatim.sim.fault;

import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The faults of a simulation: kinds that the seed may choose from, and single ones that are scripted.
 *
 * <p>The seed picks which of the random kinds occur at all, how often, and whether early or all through the run. Each kind
 * stops after a few strikes; together the survivable ones hold a run up by less than three virtual seconds with the
 * default path settings, those of channels too.
 *
 * {@snippet :
 * Faults thirdSetUpFails = Faults.none().and(Fault.SETUP_FAILURE, 3);
 * }
 *
 * @param random the kinds that the seed may choose from
 * @param scripted the faults that strike in any case
 */
public record Faults(Set<Fault> random, List<Injection> scripted) {
    /** Copies the collections. */
    public Faults {
        EnumSet<Fault> ordered = EnumSet.noneOf(Fault.class);
        ordered.addAll(random);
        random = Collections.unmodifiableSet(ordered);
        scripted = List.copyOf(scripted);
    }

    /** Returns no faults. */
    public static Faults none() {
        return randomly();
    }

    /** Returns all survivable kinds, at random. */
    public static Faults hostile() {
        return randomly(
                Arrays.stream(Fault.values()).filter(Fault::isSurvivable).toArray(Fault[]::new));
    }

    /** Returns the survivable kinds and those from {@link Fault#PARTITION} to {@link Fault#SETUP_FAILURE}, at random. */
    public static Faults destructive() {
        return hostile()
                .with(EnumSet.range(Fault.PARTITION, Fault.SETUP_FAILURE).toArray(Fault[]::new));
    }

    /** Returns the given kinds, at random. */
    public static Faults randomly(Fault... kinds) {
        return new Faults(new HashSet<>(Arrays.asList(kinds)), List.of());
    }

    /** Returns exactly the given faults. */
    public static Faults exactly(List<Injection> injections) {
        return new Faults(Set.of(), injections);
    }

    /** Adds kinds that the seed may choose from. */
    public Faults with(Fault... kinds) {
        Set<Fault> more = new HashSet<>(random);
        more.addAll(Arrays.asList(kinds));
        return new Faults(more, scripted);
    }

    /** Leaves kinds out, scripted faults of those kinds too. */
    public Faults without(Fault... kinds) {
        List<Fault> unwanted = Arrays.asList(kinds);
        Set<Fault> fewer = new HashSet<>(random);
        fewer.removeAll(unwanted);
        return new Faults(
                fewer,
                scripted.stream()
                        .filter(each -> !unwanted.contains(each.fault()))
                        .toList());
    }

    /** Adds one fault at the given opportunity, counted from 1. */
    public Faults and(Fault fault, long opportunity) {
        return new Faults(
                random,
                Stream.concat(scripted.stream(), Stream.of(new Injection(fault, opportunity)))
                        .toList());
    }
}
