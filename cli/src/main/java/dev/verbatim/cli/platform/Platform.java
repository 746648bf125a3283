package dev.verbatim.cli.platform;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Report;
import dev.verbatim.verbs.Host;
import java.util.List;
import java.util.OptionalLong;

/** A provider on which a program runs. The program sees only a {@link Host}, and so is the same on all. */
public sealed interface Platform permits SimulatedPlatform, RealPlatform {
    /** One of several programs that run side by side. */
    @FunctionalInterface
    interface Program<T> {
        T run(Host host, int index);
    }

    /**
     * What the programs returned, by index.
     *
     * @param trace the digest of the simulation, if there was one
     * @param peakPinnedBytes the most that any simulated host had pinned, by its devices' own count
     */
    record Outcome<T>(List<T> results, OptionalLong trace, OptionalLong peakPinnedBytes) {}

    /**
     * Runs copies of a program side by side, until all have ended.
     *
     * @throws Failure with the first cause, if any failed
     */
    <T> Outcome<T> run(int copies, Program<T> program);

    /** Returns whether its clock is virtual. */
    boolean isSimulated();

    /** Adds the provider's name and settings to a report. */
    void describe(Report report);
}
