package dev.verbatim.fastpath.channel;

import dev.verbatim.fastpath.device.Closer;
import dev.verbatim.fastpath.progress.Engine;
import dev.verbatim.fastpath.rail.Rail;
import dev.verbatim.verbs.Connection;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a channel's connection and rails apart, in the order that devices need. One failure stops no later step. */
final class Teardown {
    private final Engine engine;
    private final List<Rail> rails;
    private boolean stopped;

    /** Creates the teardown of rails whose list may still grow. */
    Teardown(Engine engine, List<Rail> rails) {
        this.engine = engine;
        this.rails = rails;
    }

    /** Undoes a start that has failed, and adds any further failures to the one that the caller will throw. */
    void undoStart(@Nullable Connection connection, Throwable failure) {
        Closer undo = new Closer();
        rails.forEach(rail -> undo.add(rail, Rail::destroy));
        if (connection != null) {
            undo.add(connection, Connection::close);
        }
        undo.closeAfter(failure);
    }

    /** Disconnects and stops the rails, unless it has. */
    void stop(Connection connection) {
        if (!stopped) {
            stopped = true;
            List<Runnable> steps = new ArrayList<>();
            steps.add(() -> engine.selector().remove(connection));
            steps.add(connection::close);
            rails.forEach(rail -> steps.add(rail::stop));
            Closer.runAll(steps);
        }
    }

    /**
     * Gives up the rails, and ends the session if there is one.
     *
     * @param takeLastPackets runs once nothing more can arrive, and before the session ends
     */
    void finish(Connection connection, @Nullable Session session, Runnable takeLastPackets) {
        List<Runnable> steps = new ArrayList<>(List.of(() -> stop(connection), engine::drainCompletions));
        // Only destroying a queue pair is sure to get the device off the user's memory at once.
        boolean urgent = session == null || session.usesUserMemory();
        if (session != null && session.farewell.isLeaving()) {
            // Only the flush shows which messages the peer's device acknowledged, and a close must say so.
            steps.add(() -> Flush.awaitUninterruptibly(engine, rails));
        } else if (urgent) {
            steps.add(() -> Flush.await(engine, rails));
        }
        if (session != null) {
            steps.add(session::closeWindows);
        }
        rails.forEach(rail -> steps.add(urgent ? rail::destroy : rail::retire));
        if (session != null) {
            steps.add(takeLastPackets);
            steps.add(session::end);
        }
        Closer.runAll(steps);
    }
}
