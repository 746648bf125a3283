package dev.verbatim.sim.transport;

import dev.verbatim.sim.time.Event;
import dev.verbatim.sim.time.Timeline;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.TimerCodes;

/** The two ways in which an RC requester waits and tries again, and how many tries each has left. */
final class RetryTimer extends Event {
    private final Timeline timeline;
    private final Attributes attributes;
    private final Runnable onTimeout;
    private final Runnable onRnrDelayOver;
    private int retriesUsed;
    private int rnrRetriesUsed;
    private long waitingSinceNanos;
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
            waitingSinceNanos = timeline.now();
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

    /** Returns how much of the time that it waits for progress, at one timeout a try, is gone. */
    long patienceUsedNanos(long timeoutNanos) {
        return retriesUsed * timeoutNanos + (isScheduled() && !inRnrDelay ? timeline.now() - waitingSinceNanos : 0);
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
