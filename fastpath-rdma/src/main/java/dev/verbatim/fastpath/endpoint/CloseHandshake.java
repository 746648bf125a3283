package dev.verbatim.fastpath.endpoint;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.eager.Inbox;
import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.eager.Outbox;
import dev.verbatim.fastpath.wire.Wire;
import org.jspecify.annotations.Nullable;

/**
 * The exchange that ends a channel in order. Each side sends a close after its last packet. In a shutdown it then waits
 * for the other's close, and for both to be confirmed; a side that is leaving waits only for its own device.
 */
final class CloseHandshake {
    private final Link link;
    private final Inbox inbox;
    private final Outbox outbox;
    private @Nullable PeerClose peerClose;
    private boolean leaving;
    private int taken;
    private boolean closeSent;
    private boolean everSentClose;
    private boolean confirmationSent;
    private boolean confirmed;
    private boolean complete;

    private record PeerClose(int end, boolean leaving, int taken) {}

    CloseHandshake(Link link, Inbox inbox, Outbox outbox) {
        this.link = link;
        this.inbox = inbox;
        this.outbox = outbox;
    }

    void onClose(int end, boolean peerLeaves, int peerTook) {
        // A side that shuts down may give up waiting, and leave.
        Wire.require(
                peerClose == null || (!peerClose.leaving() && peerLeaves && end == peerClose.end()), "a second close");
        peerClose = new PeerClose(end, peerLeaves, peerTook);
    }

    void onConfirmed() {
        Wire.require(everSentClose && !confirmed, "a confirmation of no close");
        confirmed = true;
    }

    /** From now on, what arrives is thrown away. */
    void leave() {
        leaving = true;
        taken = inbox.nextToDeliver();
        closeSent = false;
    }

    boolean isLeaving() {
        return leaving;
    }

    /** Returns whether the peer needs nothing more from this side, not even credit. */
    boolean hasLeft() {
        return leaving && closeSent;
    }

    boolean peerHasClosed() {
        return peerClose != null;
    }

    /** Returns whether the user has had the peer's last message. */
    boolean isPeerExhausted() {
        return peerClose != null && inbox.nextToDeliver() == peerClose.end();
    }

    /**
     * Takes the next steps, and returns whether the connection may go.
     *
     * @param sent whether everything that the user gave has been posted or has completed
     * @param landed whether no large message is landing
     */
    boolean advance(boolean sent, boolean landed) {
        if (!closeSent && sent) {
            closeSent = true;
            everSentClose = true;
            link.control().close(outbox.nextSequence(), leaving, taken);
        }
        if (!confirmationSent && !leaving && hasAll(landed)) {
            confirmationSent = true;
            link.control().closeConfirmed();
        }
        link.postControls();
        complete = closeSent && (leaving || (confirmationSent && confirmed)) && link.settle();
        return complete;
    }

    /** Returns, once the rails are gone, whether both sides got all that they were owed. */
    boolean wasOrderly(boolean landed) {
        return complete || (hasAll(landed) && (confirmed || (peerLeft() && untakenPackets() == 0)));
    }

    /** Says in an indented line what a close that has been sent waits for; nothing before that. */
    String describeOutstanding() {
        if (!closeSent) {
            return "";
        }
        return leaving || (peerClose != null && confirmed)
                ? "\n  the last packets are on their way"
                : "\n  the peer has yet to take the last messages and end its own direction";
    }

    boolean peerLeft() {
        return peerClose != null && peerClose.leaving();
    }

    /** Returns how many packets the user of a peer that has left did not get. */
    int untakenPackets() {
        return outbox.nextSequence() - requireNonNull(peerClose).taken();
    }

    private boolean hasAll(boolean landed) {
        return landed && peerClose != null && inbox.hasAllBefore(peerClose.end());
    }
}
