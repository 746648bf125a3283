package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Fabric;
import dev.verbatim.sim.time.Event;
import dev.verbatim.verbs.TimerCodes;

/**
 * Keeps survivable faults from using up an RC queue pair's retries. A requester gives up after one timeout more than it
 * has retries without progress. Each strike is charged the most of that time that it can cost, and the charges lapse once
 * all that they touched has been acknowledged. A hold that does not fit is cut short; any other strike has to wait.
 */
final class RetryBudget {
    /** More than a packet and its answer take on a quiet fabric. */
    private static final long ROUND_TRIP_NANOS = 6_000;

    /** Stands for the timeout of a queue pair that has none, and leaves room to calculate. */
    private static final long LONGEST_TIMEOUT_NANOS = 1L << 50;

    /** Faults cost no more of a long timeout than this, all but the first, so that together they stay within their bound. */
    private static final long EARLY_RESEND_NANOS = 30_000_000;

    private final SimQueuePair owner;
    private final Event earlyResend = Event.of(this::resendIfStalled);
    private int retriesOwed;
    private long chargedNanos;
    private long landedNanos;
    private long lastPsnTouched = Long.MIN_VALUE;

    RetryBudget(SimQueuePair owner) {
        this.owner = owner;
    }

    boolean isInUse() {
        return owner.reliableRequester() != null;
    }

    /** Forgets the sequence numbers of an earlier connection. */
    void restart() {
        lastPsnTouched = Long.MIN_VALUE;
        retriesOwed = 0;
    }

    /** Returns whether the settings allow a fault at all that makes the requester go back, which may take a timeout. */
    boolean allowsRetry() {
        return owner.attributes.retryCount > 0
                && owner.attributes.ackTimeoutCode != 0
                && totalNanos() > retryNanos() + answerNanos();
    }

    /** Returns for how long a packet can still be held up, beside one retry if {@code retries}; not positive if it cannot. */
    long room(boolean retries) {
        ReliableRequester requester = owner.reliableRequester();
        if (requester == null) {
            return LONGEST_TIMEOUT_NANOS;
        }
        return totalNanos() - answerNanos() - spent(requester) - (retries ? retryNanos() : 0);
    }

    /** Charges a strike whose packet lands within {@code landsNanos}, after holding things up for {@code holdNanos}. */
    void charge(boolean retries, long holdNanos, long landsNanos) {
        ReliableRequester requester = owner.reliableRequester();
        chargedNanos = (requester == null ? chargedNanos : spent(requester)) + holdNanos + (retries ? retryNanos() : 0);
        retriesOwed += retries ? 1 : 0;
        // Holds add up, and what was sent behind a held packet is late too.
        landedNanos = Math.max(landedNanos, owner.scheduler.timeline.now()) + landsNanos + answerNanos();
        lastPsnTouched = requester == null ? Long.MIN_VALUE : requester.lastStartedPsn();
        if (retries && timeoutNanos() > 3 * EARLY_RESEND_NANOS) {
            owner.scheduler.timeline.schedule(earlyResend, owner.scheduler.timeline.after(EARLY_RESEND_NANOS));
        }
    }

    /** Returns whether a fault has paid for the next retry, so that an outage which follows still meets all of them. */
    boolean paysForRetry(ReliableRequester requester) {
        var _ = spent(requester);
        boolean pays = retriesOwed > 0;
        retriesOwed -= pays ? 1 : 0;
        return pays;
    }

    private void resendIfStalled() {
        ReliableRequester requester = owner.reliableRequester();
        if (requester != null && requester.isWaitingForAnswer() && !owner.scheduler.faults.allowsFullTimeout()) {
            requester.resendEarly();
        }
    }

    void stop() {
        owner.scheduler.timeline.cancel(earlyResend);
    }

    private long spent(ReliableRequester requester) {
        if (owner.scheduler.timeline.now() > landedNanos && requester.hasAcknowledged(lastPsnTouched)) {
            chargedNanos = 0;
            retriesOwed = 0;
        }
        return Math.max(chargedNanos, requester.patienceUsedNanos(timeoutNanos()));
    }

    // Where there are retries to spare, two are left for a peer that is slow to connect, or for plain packet loss.
    private long totalNanos() {
        int retries = owner.attributes.retryCount;
        return (1 + Math.max(Math.min(retries, 1), retries - 2)) * timeoutNanos();
    }

    private long timeoutNanos() {
        return Math.min(TimerCodes.ackTimeoutNanos(owner.attributes.ackTimeoutCode), LONGEST_TIMEOUT_NANOS);
    }

    // A retry is of use only once its answer has come, which may take more than one timeout.
    private long retryNanos() {
        return Math.ceilDiv(answerNanos(), timeoutNanos()) * timeoutNanos();
    }

    /** Returns how long the requester may wait for its next acknowledgement even without a fault. */
    private long answerNanos() {
        ReliableRequester requester = owner.reliableRequester();
        long packets = requester == null ? 0 : requester.packetsPerAnswer();
        long backlog = Math.max(0, owner.port().busyUntilNanos() - owner.scheduler.timeline.now());
        return ROUND_TRIP_NANOS + backlog + packets * Fabric.sendingNanos(owner.attributes.mtuBytes);
    }
}
