package dev.verbatim.cli.run;

import dev.verbatim.fastpath.text.Spellings;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.FaultMix;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Injection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Faults, and how a command line spells them. */
public record FaultChoice(Faults faults, String text) {
    public static final FaultChoice NONE = new FaultChoice(Faults.none(), "none");

    /** Takes a list of mixes such as {@code hostile}, of kinds such as {@code delay}, and of strikes such as {@code delay:3}. */
    public static FaultChoice parse(String text) {
        Faults faults = Faults.none();
        for (String item : text.split(",", -1)) {
            String[] parts = item.split("[:#]", 2);
            Optional<FaultMix> mix = Stream.of(FaultMix.values())
                    .filter(each -> each.name().equalsIgnoreCase(item.strip()))
                    .findFirst();
            if (mix.isPresent()) {
                faults = faults.with(mix.get().faults().random().toArray(Fault[]::new));
            } else if (parts.length == 1) {
                faults = faults.with(kind(item));
            } else {
                faults = faults.and(kind(parts[0]), Spellings.count(parts[1]));
            }
        }
        return new FaultChoice(faults, text.strip());
    }

    private static Fault kind(String name) {
        try {
            return Spellings.choice(Fault.class, name);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(e.getMessage() + ", nor none, hostile or destructive", e);
        }
    }

    static FaultChoice exactly(List<Injection> strikes) {
        return strikes.isEmpty()
                ? NONE
                : new FaultChoice(
                        Faults.exactly(strikes),
                        strikes.stream().map(FaultChoice::spell).collect(Collectors.joining(",")));
    }

    static String spell(Injection strike) {
        return strike.fault() + ":" + strike.opportunity();
    }
}
