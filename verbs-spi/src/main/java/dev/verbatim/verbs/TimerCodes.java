package dev.verbatim.verbs;

import java.time.Duration;

/** Converts between durations and the five-bit codes in which verbs states its two timers. */
public final class TimerCodes {
    private static final int LAST_CODE = 31;
    private static final long ACK_UNIT_NANOS = 4096;
    private static final long RNR_UNIT_NANOS = 10_000;

    private TimerCodes() {}

    /** Returns the acknowledgement timeout of a code: 4.096 µs × 2<sup>code</sup>, or {@code Long.MAX_VALUE} for 0. */
    public static long ackTimeoutNanos(int code) {
        return checked(code) == 0 ? Long.MAX_VALUE : ACK_UNIT_NANOS << code;
    }

    /** Returns the RNR delay of a code: 0.01, 0.02, 0.03, 0.04, 0.06, 0.08 ms and so on; 655.36 ms for 0. */
    public static long rnrDelayNanos(int code) {
        int step = checked(code) == 0 ? LAST_CODE + 1 : code;
        if (step == 1) {
            return RNR_UNIT_NANOS;
        }
        long even = RNR_UNIT_NANOS << (step / 2);
        return step % 2 == 0 ? even : even * 3 / 2;
    }

    static int ackTimeoutCode(Duration timeout) {
        for (int code = 1; code <= LAST_CODE; code++) {
            if (covers(ackTimeoutNanos(code), timeout)) {
                return code;
            }
        }
        throw new IllegalArgumentException("an acknowledgement timeout is from 0 to 8796 s, not " + timeout);
    }

    static int rnrDelayCode(Duration delay) {
        for (int step = 1; step <= LAST_CODE + 1; step++) {
            if (covers(rnrDelayNanos(step & LAST_CODE), delay)) {
                return step & LAST_CODE;
            }
        }
        throw new IllegalArgumentException("an RNR delay is from 0 to 655 ms, not " + delay);
    }

    private static boolean covers(long nanos, Duration wanted) {
        return !wanted.isNegative() && Duration.ofNanos(nanos).compareTo(wanted) >= 0;
    }

    private static int checked(int code) {
        return Ranges.within("a timer code", code, 0, LAST_CODE);
    }
}
