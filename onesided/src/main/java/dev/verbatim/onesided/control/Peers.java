package dev.verbatim.onesided.control;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.VerbsException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Which ranks can still be reached. A rank is its own peer too. A loss is for good. */
public final class Peers {
    private final int ownRank;
    private final @Nullable VerbsException[] losses;
    private final Deque<Integer> unsettled = new ArrayDeque<>();
    private final List<IntConsumer> listeners = new ArrayList<>();

    public Peers(int ownRank, int size) {
        this.ownRank = ownRank;
        this.losses = new VerbsException[size];
    }

    public int ownRank() {
        return ownRank;
    }

    public int size() {
        return losses.length;
    }

    /** Adds what must be done about a loss. Listeners run in the order in which they were added. */
    public void onLoss(IntConsumer listener) {
        listeners.add(listener);
    }

    /** Notes a loss, unless one is known. It may be called from a handler, as the listeners wait for {@link #settle}. */
    public void lose(int rank, VerbsException.Reason reason, String what, @Nullable Throwable cause) {
        if (losses[rank] == null) {
            String detail = cause == null ? "" : ": " + cause.getMessage();
            losses[rank] = new VerbsException(reason, "rank " + rank + " " + what + detail, cause);
            unsettled.add(rank);
        }
    }

    /** Notes that a peer has sent what the protocol forbids. */
    public void loseForViolation(int rank, RuntimeException violation) {
        lose(rank, VerbsException.Reason.INVALID, "broke the protocol", violation);
    }

    public boolean isLost(int rank) {
        return losses[rank] != null;
    }

    /** Returns why a lost rank was lost. */
    public VerbsException lossOf(int rank) {
        return requireNonNull(losses[rank]);
    }

    /** Returns an exception for a call that a lost rank has made impossible. */
    public VerbsException failure(String call, int rank) {
        return new VerbsException(
                lossOf(rank).reason(), call + ": " + lossOf(rank).getMessage(), lossOf(rank));
    }

    /** Runs the listeners for the new losses, and returns how many there were. */
    public int settle() {
        int settled = 0;
        for (; !unsettled.isEmpty(); settled++) {
            int rank = unsettled.remove();
            for (IntConsumer listener : listeners) {
                listener.accept(rank);
            }
        }
        return settled;
    }
}
