package dev.verbatim.sim.machine;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.FaultMix;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.HostOptions;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings of a free-running machine. */
record FreeSettings(long seed, String profile, Hazards hazards, Faults faults, ClockKind clock) {
    private static final String SEED = "verbatim.sim.seed";
    private static final String PROFILE = "verbatim.sim.profile";
    private static final String HAZARDS = "verbatim.sim.hazards";
    private static final String FAULTS = "verbatim.sim.faults";
    private static final String CLOCK = "verbatim.sim.clock";

    static final List<String> NAMES = List.of(SEED, PROFILE, HAZARDS, FAULTS, CLOCK);

    /** These need hosts that a simulation can stop, or compare. */
    private static final Set<Fault> OF_WHOLE_HOSTS =
            EnumSet.of(Fault.HOST_CRASH, Fault.REPEATED_CRASH, Fault.HOST_PAUSE, Fault.CLOCK_SKEW);

    enum Hazards {
        OFF,
        WARN,
        FAIL
    }

    enum ClockKind {
        REAL,
        VIRTUAL
    }

    static FreeSettings of(HostOptions options) {
        return new FreeSettings(
                options.parsedSetting(SEED, FreeSettings::parseSeed).orElse(0L),
                options.parsedSetting(PROFILE, DeviceProfile::named)
                        .orElseGet(DeviceProfile::strict)
                        .name(),
                options.parsedSetting(HAZARDS, text -> oneOf(text, Hazards.values()))
                        .orElse(Hazards.OFF),
                options.parsedSetting(FAULTS, FreeSettings::parseFaults).orElseGet(Faults::none),
                options.parsedSetting(CLOCK, text -> oneOf(text, ClockKind.values()))
                        .orElse(ClockKind.REAL));
    }

    /** Returns the properties and variables that look like settings, but are none. They would leave a check off unseen. */
    static Stream<String> misspelt() {
        return Stream.concat(System.getProperties().stringPropertyNames().stream(), System.getenv().keySet().stream())
                .filter(name -> {
                    String dotted = name.toLowerCase(Locale.ROOT).replace('_', '.');
                    return dotted.startsWith("verbatim.sim.")
                            && !NAMES.contains(dotted)
                            && !dotted.equals("verbatim.sim.priority");
                })
                .sorted();
    }

    /** Reads any 64 bits, in decimal or after {@code 0x} or {@code #}. A leading zero does not make them octal. */
    private static long parseSeed(String text) {
        Matcher number = Pattern.compile("([-+]?)(?:(?:0x|#)(\\p{XDigit}+)|(\\d+))")
                .matcher(text.toLowerCase(Locale.ROOT).replaceAll("[_'\"]", ""));
        if (!number.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a whole number such as 42 or 0x2a");
        }
        BigInteger seed = number.group(2) != null
                ? new BigInteger(number.group(1) + number.group(2), 16)
                : new BigInteger(number.group());
        if (seed.bitLength() > (seed.signum() < 0 ? 63 : 64)) {
            throw new IllegalArgumentException("'" + text + "' is not within 64 bits");
        }
        return seed.longValue();
    }

    /** Reads a list of mixes and kinds. */
    private static Faults parseFaults(String text) {
        Enum<?>[] known = Stream.of(FaultMix.values(), Fault.values())
                .flatMap(Arrays::stream)
                .toArray(Enum<?>[]::new);
        Set<Fault> kinds = EnumSet.noneOf(Fault.class);
        for (String word : text.split("[,+]", -1)) {
            switch (oneOf(word, known)) {
                case FaultMix mix ->
                    mix.faults().random().stream()
                            .filter(kind -> !OF_WHOLE_HOSTS.contains(kind))
                            .forEach(kinds::add);
                case Fault kind when !OF_WHOLE_HOSTS.contains(kind) -> kinds.add(kind);
                case Enum<?> other -> throw new IllegalArgumentException(other + " needs a Simulation");
            }
        }
        return new Faults(kinds, List.of());
    }

    private static <E extends Enum<?>> E oneOf(String text, E[] values) {
        return Arrays.stream(values)
                .filter(value -> letters(value.name()).equals(letters(text)))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("'" + text.strip() + "' is none of "
                        + Arrays.toString(values).toLowerCase(Locale.ROOT)));
    }

    private static String letters(String text) {
        return text.toLowerCase(Locale.ROOT).replaceAll("[\\s_'\"-]", "");
    }
}
