package dev.verbatim.sim;

import dev.verbatim.sim.schedule.Ending;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Endings;
import java.util.concurrent.CancellationException;

/** Says which exceptions that end a thread are no failure of the program's. */
final class Excuses {
    private Excuses() {}

    /** Returns whether an ending is no failure; {@code stopping} if the run's end has told all threads to stop. */
    static boolean cover(Ending ending, boolean stopping) {
        Throwable thrown = ending.thrown();
        // A body is expected to finish, so only an interrupt that was seen to be asked for lets it off.
        boolean ownThread = ending.kind() == Ending.Kind.TASK || ending.kind() == Ending.Kind.COMMAND;
        if ((ownThread || ending.interrupted()) && Endings.isInterrupt(thrown)) {
            return true;
        }
        if (!stopping) {
            return false;
        }
        boolean mayThrowAnything = !ownThread && !ending.carried();
        return Endings.withSuppressed(thrown)
                .allMatch(each -> followsFromStopping(each) || (mayThrowAnything && !(each instanceof AssertionError)));
    }

    /** Returns whether it is an interrupt, or the library's word that a peer or an object has gone. */
    static boolean followsFromStopping(Throwable thrown) {
        return Endings.chain(thrown)
                .anyMatch(cause -> Endings.saysInterrupted(cause)
                        || cause instanceof CancellationException
                        || (!(thrown instanceof AssertionError)
                                && (cause instanceof VerbsException || cause instanceof IllegalStateException)
                                && CallSite.isFromLibrary(cause)));
    }
}
