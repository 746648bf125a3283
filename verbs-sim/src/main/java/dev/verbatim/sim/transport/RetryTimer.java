package dev.verbatim.sim.transport;

import dev.verbatim.sim.time.Event;
import dev.verbatim.sim.time.Timeline;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.TimerCodes;

/** The two ways in which an RC requester waits and tries again, and how many tries each has left. */
final class RetryTimer extends Event {
    private static final int RETRIES_KEPT = 2;

    // 2 ms, which outlasts the longest injected delay. Code 0 lies below it too, and never retries.
    private static final int SHORTEST_PATIENT_CODE = 9;

    private final Timeline timeline;
    private final Attributes attributes;
    private final Runnable onTimeout;
    private final Runnable onRnrDelayOver;
    private int retriesUsed;
    private int rnrRetriesUsed;
    private boolean inRnrDelay;

    RetryTimer(Timeline timeline, Attributes attributes, Runnable onTimeout, Runnable onRnrDelayOver) {
        this.timeline = timeline;
        this.attributes = attributes;
        this.onTimeout = onTimeout;
        this.onRnrDelayOver = onRnrDelayOver;
    }

    /** Starts the wait for an acknowledgement, unless it is running. */
    void awaitAck() {
        if (!isScheduled()) {
            timeline.schedule(this, timeline.after(TimerCodes.ackTimeoutNanos(attributes.ackTimeoutCode)));
        }
    }

    void onProgress() {
        retriesUsed = 0;
        rnrRetriesUsed = 0;
        stop();
    }

    void stop() {
        inRnrDelay = false;
        timeline.cancel(this);
    }

    boolean spendRetry() {
        stop();
        return retriesUsed++ < attributes.retryCount;
    }

    /** Starts the delay that the responder asked for; returns false if the tries are spent. */
    boolean spendRnrRetry(int delayCode) {
        if (attributes.rnrRetryCount != PathSettings.RNR_RETRY_FOREVER
                && rnrRetriesUsed++ >= attributes.rnrRetryCount) {
            return false;
        }
        retriesUsed = 0;
        inRnrDelay = true;
        timeline.schedule(this, timeline.after(TimerCodes.rnrDelayNanos(delayCode)));
        return true;
    }

    /** Returns whether one more lost or late packet could end the connection, which a survivable fault must not. */
    boolean needsSparing() {
        return retriesUsed + RETRIES_KEPT >= attributes.retryCount || attributes.ackTimeoutCode < SHORTEST_PATIENT_CODE;
    }

    boolean isInRnrDelay() {
        return inRnrDelay;
    }

    @Override
    protected void fire() {
        if (inRnrDelay) {
            inRnrDelay = false;
            onRnrDelayOver.run();
        } else {
            onTimeout.run();
        }
    }
}
