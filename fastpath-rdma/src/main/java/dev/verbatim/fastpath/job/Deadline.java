package dev.verbatim.fastpath.job;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;

/** One timeout, shared by all the waits of a call. */
record Deadline(Host host, long nanos, Duration timeout) {
    static Deadline after(Host host, Duration timeout) {
        return new Deadline(host, host.deadlineAfter(timeout), timeout);
    }

    Duration remaining() {
        return Duration.ofNanos(Math.max(0, nanos - host.nanoTime()));
    }

    VerbsException missed(String what, String cure) {
        return new VerbsException(
                VerbsException.Reason.TIMED_OUT, what + " within " + timeout.toMillis() + " ms; " + cure);
    }
}
