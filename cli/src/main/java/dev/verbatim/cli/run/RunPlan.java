package dev.verbatim.cli.run;

import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Hazard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** All that decides one run of the commands. */
public record RunPlan(
        List<List<String>> commands,
        long seed,
        FaultChoice faults,
        DeviceProfile profile,
        int devices,
        Hazards hazards,
        Set<Hazard> waived,
        Duration timeout,
        boolean lockstep,
        StartRule start) {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);
    public static final String SEPARATOR = ":::";

    private static final Pattern PLAIN_WORD = Pattern.compile("[\\w@%+=:,./-]+");

    /** What a hazard does to a run. */
    public enum Hazards {
        WARN,
        FAIL,
        OFF
    }

    public RunPlan with(long otherSeed, FaultChoice otherFaults) {
        return new RunPlan(
                commands, otherSeed, otherFaults, profile, devices, hazards, waived, timeout, lockstep, start);
    }

    /** Returns the line for a shell that runs it again; in lockstep, to the given digest. */
    public String commandLine(long digest) {
        List<String> words = new ArrayList<>(List.of(System.getProperty("launcher.path", "verbatim"), "run"));
        words.addAll(List.of("--seed", Long.toString(seed), "--profile", profile.name(), "--faults", faults.text()));
        words.addAll(List.of("--hazards", hazards.name().toLowerCase(Locale.ROOT)));
        waived.forEach(hazard -> words.addAll(List.of("--waive", hazard.name())));
        if (devices != 1) {
            words.addAll(List.of("--devices", Integer.toString(devices)));
        }
        if (!timeout.equals(DEFAULT_TIMEOUT)) {
            words.addAll(List.of("--timeout", Math.max(1, timeout.toMillis()) + "ms"));
        }
        if (!start.equals(StartRule.IDLE)) {
            words.addAll(List.of("--wait-for", start.text()));
        }
        if (lockstep) {
            words.addAll(List.of("--lockstep", "--digest", HexFormat.of().toHexDigits(digest)));
        }
        for (int index = 0; index < commands.size(); index++) {
            words.add(index == 0 ? "--" : SEPARATOR);
            words.addAll(commands.get(index));
        }
        return words.stream().map(RunPlan::quoted).collect(Collectors.joining(" "));
    }

    private static String quoted(String word) {
        return PLAIN_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
    }
}
