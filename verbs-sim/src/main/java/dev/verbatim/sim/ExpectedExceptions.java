package dev.verbatim.sim;

import dev.verbatim.sim.schedule.Ending;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Endings;
import java.util.Arrays;
import java.util.concurrent.CancellationException;

/** Says which exceptions that end a thread are no failure of the program's. */
final class ExpectedExceptions {
    private ExpectedExceptions() {}

    /** Returns whether it is an interrupt that the program or the run's end asked for. */
    static boolean isWantedInterrupt(Ending ending) {
        // A body is expected to finish, so only an interrupt that was seen to be asked for lets it off.
        return (isHostsOwn(ending) || ending.interrupted()) && Endings.isInterrupt(ending.thrown());
    }

    /**
     * Returns whether a thread that has been told to stop may end so.
     *
     * @param closedSince whether anything on its host has been closed since then
     */
    static boolean coverStopping(Ending ending, boolean closedSince) {
        boolean mayThrowAnything = !isHostsOwn(ending) && !ending.carried();
        return Endings.withSuppressed(ending.thrown())
                .allMatch(each -> followsFromStopping(each, closedSince)
                        || (mayThrowAnything && !(each instanceof AssertionError)));
    }

    /** Returns whether it is an interrupt, or the library's word that a peer or an object has gone. */
    static boolean followsFromStopping(Throwable thrown, boolean closedSince) {
        return Endings.reasons(thrown)
                .anyMatch(cause -> Endings.saysInterrupted(cause)
                        || cause instanceof CancellationException
                        || ((cause instanceof VerbsException
                                        || (closedSince
                                                && cause instanceof IllegalStateException
                                                && !isRefusedClose(cause)))
                                && CallSite.isFromLibrary(cause)));
    }

    /** Returns whether the library complains that something was closed while a part of it was still in use. */
    static boolean isRefusedClose(Throwable thrown) {
        return thrown instanceof IllegalStateException
                && CallSite.isFromLibrary(thrown)
                && Arrays.stream(thrown.getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals("close")
                                && frame.getClassName().startsWith("dev.verbatim."));
    }

    private static boolean isHostsOwn(Ending ending) {
        return ending.kind() == Ending.Kind.TASK || ending.kind() == Ending.Kind.COMMAND;
    }
}
