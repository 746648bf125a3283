package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.verbs.Host;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * The wait between stopping rails and destroying them. Destroying a queue pair may remove its unpolled completions, and a
 * receive of a shared queue whose completion is lost is never posted again.
 */
final class Flush {
    /** A working device needs microseconds, and an abort must not hang on a dead one. */
    private static final Duration PATIENCE = Duration.ofMillis(100);

    private Flush() {}

    /** Returns whether the device has reported all that the stopped rails sent and received. */
    static boolean isDone(List<Rail> rails) {
        boolean flushed = true;
        for (Rail rail : rails) {
            flushed &= rail.isFlushed();
        }
        return flushed;
    }

    /** Does as {@link #await} does, also on a thread that is interrupted already, whose flag it keeps. */
    static void awaitUninterruptibly(ProgressEngine engine, List<Rail> rails, BooleanSupplier done) {
        boolean interrupted = Thread.interrupted();
        try {
            await(engine, rails, done);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Routes completions until the rails have done their part, unless that takes long or the thread is interrupted. */
    static void await(ProgressEngine engine, List<Rail> rails, BooleanSupplier done) {
        Host host = engine.resources().host();
        long deadline = host.deadlineAfter(PATIENCE);
        if (done.getAsBoolean()) {
            return;
        }
        do {
            rails.forEach(rail ->
                    engine.resources().devices().routeEvents(rail.adapter().device()));
            engine.drainCompletions();
        } while (!done.getAsBoolean() && !Thread.currentThread().isInterrupted() && host.tryIdle(deadline));
    }
}
