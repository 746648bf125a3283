package dev.verbatim.fastpath.eager;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Decides which large messages may take the endpoint's own memory. A message counts from then until it is delivered.
 *
 * <p>Those that fit the limit go at once, or the shortest first. One more may go beyond it, whatever its length, and
 * they take turns at that, so none waits for ever. If that one is whole and the user asks for another instead, the other
 * goes beyond it too: waiting would be a deadlock.
 */
public final class LandingLimit {

    private enum State {
        NONE,
        WAITING,
        WITHIN,
        BEYOND,
        WHOLE_BEYOND
    }

    /** One message's standing. Objects are reused. */
    public static final class Share {
        private State state = State.NONE;
        private long bytes;
        private long serial;
        private int sequence;
        private @Nullable Inbox inbox;

        public boolean isWaiting() {
            return state == State.WAITING;
        }

        /** Returns, of a message that is not yet whole, whether it has the endpoint's memory. */
        public boolean isHeld() {
            return state == State.WITHIN || state == State.BEYOND;
        }

        public boolean isBeyond() {
            return state == State.BEYOND;
        }
    }

    private final long limitBytes;
    private final NavigableSet<Share> waiting = new TreeSet<>(
            Comparator.<Share>comparingLong(share -> share.bytes).thenComparingLong(share -> share.serial));

    /** Those of the waiting that may go beyond the limit, oldest first. */
    private final NavigableSet<Share> ready = new TreeSet<>(Comparator.comparingLong(share -> share.serial));

    private long withinBytes;
    private int beyond;
    private boolean landingBeyond;
    private long serials;

    LandingLimit(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** Admits a message if it fits, and otherwise has it wait. */
    public void request(Packet packet, Inbox inbox) {
        Share share = packet.share;
        assert share.state == State.NONE;
        share.bytes = LandingArea.blockBytes(packet.request().length());
        if (fits(share)) {
            share.state = State.WITHIN;
            withinBytes += share.bytes;
        } else {
            share.state = State.WAITING;
            share.serial = serials++;
            share.sequence = packet.sequence;
            share.inbox = inbox;
            waiting.add(share);
        }
    }

    /** Says whether a waiting message would move if it had memory. Only then may it go beyond the limit. */
    public void setReady(Share share, boolean isReady) {
        assert share.isWaiting();
        if (isReady) {
            ready.add(share);
            admitWaiting();
        } else {
            ready.remove(share);
        }
    }

    /** Notes that a message is whole. */
    public void landed(Share share) {
        if (share.state == State.BEYOND) {
            share.state = State.WHOLE_BEYOND;
            landingBeyond = false;
        }
    }

    /** Notes that the user wants a waiting message before all others, and returns whether that has admitted it. */
    public boolean askFor(Share share) {
        boolean admits = !landingBeyond && ready.contains(share);
        if (admits) {
            admitBeyond(share);
        }
        return admits;
    }

    /** Notes that a poll has delivered all that it can, and returns whether that has admitted a message. */
    public boolean askForAny() {
        if (beyond > 0 && !landingBeyond && !ready.isEmpty()) {
            for (Share share : ready) {
                Inbox inbox = requireNonNull(share.inbox);
                if (!inbox.paused && share.sequence == inbox.nextToDeliver()) {
                    return askFor(share);
                }
            }
        }
        return false;
    }

    /** Stops counting a message, in whatever state it is. */
    public void leave(Share share) {
        switch (share.state) {
            case NONE -> {}
            case WAITING -> stopWaiting(share);
            case WITHIN -> withinBytes -= share.bytes;
            case BEYOND, WHOLE_BEYOND -> beyond--;
        }
        landingBeyond &= share.state != State.BEYOND;
        share.state = State.NONE;
        admitWaiting();
    }

    /** Returns whether a message waits for nothing but memory. */
    public boolean isContended() {
        return !ready.isEmpty();
    }

    /** Returns how many messages wait. */
    public int waitingCount() {
        return waiting.size();
    }

    /** Returns how much the limit leaves for idle blocks, of which one may stand in for the message beyond it. */
    long spareBytes(long blockBytes) {
        return limitBytes - withinBytes + (beyond == 0 ? blockBytes : 0);
    }

    private boolean fits(Share share) {
        return share.bytes <= limitBytes - withinBytes;
    }

    private void admitWaiting() {
        while (!waiting.isEmpty() && fits(waiting.first())) {
            withinBytes += waiting.first().bytes;
            admit(waiting.first(), State.WITHIN);
        }
        if (beyond == 0 && !ready.isEmpty()) {
            admitBeyond(ready.first());
        }
    }

    private void admitBeyond(Share share) {
        beyond++;
        landingBeyond = true;
        admit(share, State.BEYOND);
    }

    private void admit(Share share, State state) {
        requireNonNull(share.inbox).link.turn.schedule();
        stopWaiting(share);
        share.state = state;
    }

    private void stopWaiting(Share share) {
        waiting.remove(share);
        ready.remove(share);
        share.inbox = null;
    }
}
