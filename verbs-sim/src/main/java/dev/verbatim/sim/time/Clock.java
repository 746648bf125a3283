package dev.verbatim.sim.time;

/** One host's reading of virtual time. Unless it is skewed, it is the timeline's own. */
public final class Clock {
    private final Timeline timeline;
    private long sinceNanos;
    private long readingThen;
    private double rate = 1;

    public Clock(Timeline timeline) {
        this.timeline = timeline;
    }

    public long now() {
        long elapsed = timeline.now() - sinceNanos;
        long passed = rate == 1 ? elapsed : (long) (elapsed * rate);
        return readingThen + Math.min(passed, Timeline.NEVER - readingThen);
    }

    /** Returns the reading after a delay, or {@link Timeline#NEVER} if that overflows. */
    public long after(long delayNanos) {
        long now = now();
        return now + Math.clamp(delayNanos, 0, Timeline.NEVER - now);
    }

    /** Returns the time on the timeline at which this clock shows a reading. */
    public long dueAt(long reading) {
        if (reading == Timeline.NEVER) {
            return Timeline.NEVER;
        }
        long now = now();
        long left = Math.max(reading, now) - now;
        return timeline.after(rate == 1 ? left : (long) Math.ceil(left / rate));
    }

    /** Puts the clock forward, and lets it run at a new rate from now on. */
    public void skew(long forwardNanos, double newRate) {
        readingThen = after(forwardNanos);
        sinceNanos = timeline.now();
        rate = newRate;
    }
}
