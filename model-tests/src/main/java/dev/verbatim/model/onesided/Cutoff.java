package dev.verbatim.model.onesided;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.time.Duration;

/**
 * The end of a wait that cannot succeed: its timeout, or an interrupt from another thread.
 *
 * @param after how long the wait lasts
 */
record Cutoff(Reason reason, Duration after) {
    /** Above all the pauses of threads in a run, and below the interval at which a rank probes. */
    static final Duration PAUSES = Duration.ofMillis(300);

    /** What survivable faults can hold a run up by. */
    private static final Duration RETRIES = Duration.ofSeconds(3);

    /** Takes the interrupt, if there is one and it comes well before the timeout. */
    static Cutoff of(Duration timeout, int interruptMicros) {
        Duration delay = Duration.ofNanos(1000L * interruptMicros);
        return interruptMicros > 0 && delay.plus(PAUSES).compareTo(timeout) < 0
                ? new Cutoff(Reason.INTERRUPTED, delay)
                : new Cutoff(Reason.TIMED_OUT, timeout);
    }

    /** Returns how late a call may be that must first hear from a peer's device. */
    static Duration slackOnTheWire(Stage stage) {
        return mayHaveLostPackets(stage) ? RETRIES : PAUSES;
    }

    static boolean mayHaveLostPackets(Stage stage) {
        return stage.hasStruck(fault -> fault == Fault.PACKET_LOSS
                || fault == Fault.REORDERING
                || fault == Fault.DUPLICATION
                || !fault.isSurvivable());
    }

    boolean interrupts() {
        return reason == Reason.INTERRUPTED;
    }

    /** Makes a call that must fail in this way, neither early nor late. A timeout's message must have the words. */
    VerbsException expect(Member member, Runnable call, String... words) {
        long start = member.host.nanoTime();
        VerbsException failure = await(member, call, words);
        checkTime(member.host.nanoTime() - start, PAUSES);
        return failure;
    }

    /** Does as {@link #expect} does, but leaves the time to the caller. */
    VerbsException await(Member member, Runnable call, String... words) {
        if (!interrupts()) {
            return Expect.failure(reason, call, words);
        }
        Task<VerbsException> waiter = member.host.spawn("waiter" + member.rank, () -> {
            VerbsException failure = Expect.failure(reason, call);
            Expect.that(Thread.interrupted(), "the interrupt flag was cleared");
            return failure;
        });
        member.host.sleep(after);
        waiter.interrupt();
        return waiter.join(Duration.ofMinutes(1));
    }

    void checkTime(long elapsedNanos, Duration slack) {
        Expect.within(
                "the length in nanoseconds of a wait that ended " + reason,
                elapsedNanos,
                after.toNanos(),
                after.plus(slack).toNanos());
    }
}
