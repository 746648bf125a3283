package dev.verbatim.cli.run;

import dev.verbatim.sim.Trace;
import dev.verbatim.sim.fault.Injection;
import java.util.List;
import java.util.OptionalInt;

/**
 * How one run went.
 *
 * @param status for the shell
 * @param failure what went wrong first, or nothing
 * @param signature the same for two runs that fail in the same way
 * @param digest up to the first failure
 * @param untested which of the faults that were asked for never struck, and why
 */
public record RunResult(
        RunPlan plan,
        int status,
        String failure,
        String signature,
        long digest,
        List<Injection> injections,
        List<Ending> endings,
        List<String> warnings,
        List<String> untested,
        Trace trace) {
    /** As {@code timeout} has it. */
    public static final int TIMED_OUT = 124;

    /** One command's end; one that was stopped has no status. */
    public record Ending(String host, List<String> command, OptionalInt status, long calls, List<String> errors) {}

    public boolean failed() {
        return status != 0;
    }
}
