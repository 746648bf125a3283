package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.QueuePairState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Takes a channel's connection and rails apart, in the order that devices need. One failure stops no later step. */
final class Teardown {
    /** A working device needs microseconds to flush, and an abort must not hang on a dead one. */
    private static final Duration PATIENCE = Duration.ofMillis(100);

    private final Host host;

    private final ProgressEngine engine;
    private final List<ChannelRail> rails;
    private boolean stopped;
    private boolean disconnectOwed;
    private boolean disconnectSent;

    /** Creates the teardown of rails whose list may still grow. */
    Teardown(Host host, ProgressEngine engine, List<ChannelRail> rails) {
        this.host = host;
        this.engine = engine;
        this.rails = rails;
    }

    /** Says whether a peer is there that no connection manager would tell of the end. */
    void setDisconnectOwed(boolean owed) {
        disconnectOwed = owed;
    }

    /** Undoes a start that has failed, and adds any further failures to the one that the caller will throw. */
    void undoStart(@Nullable Connection connection, Throwable failure) {
        Closer undo = new Closer();
        rails.forEach(rail -> undo.add(rail, ChannelRail::destroy));
        if (connection != null) {
            undo.add(connection, Connection::close);
        }
        undo.closeAfter(failure);
    }

    /** Disconnects and stops the rails, unless it has. */
    void stop(@Nullable Connection connection) {
        if (!stopped) {
            stopped = true;
            List<Runnable> steps = new ArrayList<>();
            if (connection != null) {
                steps.add(() -> engine.selector.remove(connection));
                steps.add(connection::close);
            } else {
                steps.add(() -> awaitUninterruptibly(this::advanceDisconnect));
            }
            rails.forEach(rail -> steps.add(rail::stop));
            Closer.runAll(steps);
        }
    }

    /**
     * Returns whether the device has reported all that the stopped rails sent and received. Destroying a queue pair may
     * remove its unpolled completions, and a receive of a shared queue whose completion is lost is never posted again.
     */
    boolean isFlushed() {
        boolean flushed = true;
        for (ChannelRail rail : rails) {
            flushed &= rail.isFlushed();
        }
        return flushed;
    }

    /**
     * Gives up the rails, and ends the session if there is one.
     *
     * @param takeLastPackets runs once nothing more can arrive, and before the session ends
     */
    void finish(@Nullable Connection connection, @Nullable Session session, Runnable takeLastPackets) {
        List<Runnable> steps = new ArrayList<>(List.of(() -> stop(connection), engine::drainCompletions));
        // Only destroying a queue pair is sure to get the device off the user's memory at once.
        boolean urgent = session == null || session.usesUserMemory();
        if (session != null && session.closeHandshake.isLeaving()) {
            // Only the flush shows which messages the peer's device acknowledged, and a close must say so.
            steps.add(() -> awaitUninterruptibly(this::isFlushed));
        } else if (urgent) {
            steps.add(() -> await(this::isFlushed));
        }
        if (session != null) {
            steps.add(session::closeWindows);
        }
        rails.forEach(rail -> steps.add(urgent ? rail::destroy : rail::destroyWhenFlushed));
        if (session != null) {
            steps.add(takeLastPackets);
            steps.add(session::end);
        }
        Closer.runAll(steps);
    }

    /**
     * Tells the peer over the first rail, and returns whether there is nothing left to wait for. A stopped queue pair answers
     * nothing, so a peer that is not told waits out all the retries of its next packet.
     */
    private boolean advanceDisconnect() {
        Rail first = rails.getFirst();
        if (!disconnectOwed || (!disconnectSent && first.queuePair.state() != QueuePairState.RTS)) {
            return true;
        }
        if (!disconnectSent && first.hasRoom()) {
            disconnectSent = true;
            first.post(first.batch()
                    .write(first.id(null, 0, null), Rail.NOWHERE, 0)
                    .immediate(Wire.DISCONNECT));
        }
        return disconnectSent && first.settle();
    }

    /** Does as {@link #await} does, also on a thread that is interrupted already, whose flag it keeps. */
    private void awaitUninterruptibly(BooleanSupplier done) {
        boolean interrupted = Thread.interrupted();
        try {
            await(done);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Routes completions until the rails have done their part, unless that takes long or the thread is interrupted. */
    private void await(BooleanSupplier done) {
        long deadline = host.deadlineAfter(PATIENCE);
        if (done.getAsBoolean()) {
            return;
        }
        do {
            rails.forEach(rail -> rail.adapter.routeEvents());
            engine.drainCompletions();
        } while (!done.getAsBoolean() && !Thread.currentThread().isInterrupted() && host.tryIdle(deadline));
    }
}
