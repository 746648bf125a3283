package dev.verbatim.sim.schedule;

import java.util.Arrays;

/**
 * A simulated thread's end by an exception.
 *
 * @param killed whether the simulation was stopping it by force
 * @param interrupted whether its task, or the end of the run, had interrupted it
 * @param carried whether the exception was on its way out already when the run failed or began to stop
 */
public record Ending(
        String thread, String host, Kind kind, Throwable thrown, boolean killed, boolean interrupted, boolean carried) {
    /** How a thread was started. */
    public enum Kind {
        BODY,
        DAEMON,
        /** By {@code Host.spawn}, so that the program may yet take the failure. */
        TASK,
        /** By the host's executor. */
        COMMAND
    }

    static Ending of(HandOffThread simThread, Kind kind, Throwable thrown) {
        // What comes out of a close without having been thrown inside it was thrown before it.
        boolean carried = simThread.closing && !passesThroughClose(thrown.getStackTrace());
        String host = simThread.home == null ? "" : simThread.home.host;
        return new Ending(simThread.label(), host, kind, thrown, simThread.killed, simThread.interrupted, carried);
    }

    static boolean passesThroughClose(StackTraceElement[] stack) {
        return Arrays.stream(stack).anyMatch(frame -> frame.getMethodName().equals("close"));
    }
}
