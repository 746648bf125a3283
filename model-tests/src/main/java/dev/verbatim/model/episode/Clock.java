package dev.verbatim.model.episode;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import java.time.Duration;
import java.util.stream.Stream;

/** Judges when things happen in an episode. It allows for the faults that have struck, and otherwise for very little. */
final class Clock {
    /** Longer than all survivable faults can hold anything up, and shorter than any {@link EpisodeSetup#timeout()}. */
    static final Duration AMPLE = Duration.ofSeconds(4);

    /** The timeout of a call that something else must end. */
    static final Duration ENDLESS = Duration.ofMinutes(2);

    /** Covers any amount of work in an episode, and the retransmission of a packet. */
    static final Duration PROMPT = Duration.ofMillis(300);

    private static final long SLACK_NANOS = 500_000;
    /** An endpoint waits for an event that its device may lack. */
    private static final long LAST_RECEIVE_NANOS = 40_000_000;

    private static final long HOLD_NANOS = 1_100_000;
    private static final long RETRANSMISSION_NANOS = 140_000_000;

    private final Simulation sim;
    private final int earlierFaults;
    private final long slackNanos;

    Clock(Simulation sim, DeviceProfile profile) {
        this.slackNanos = SLACK_NANOS + (profile.has(Quirk.NO_LAST_RECEIVE_EVENT) ? LAST_RECEIVE_NANOS : 0);
        this.sim = sim;
        this.earlierFaults = sim.injections().size();
    }

    /** Draws a time from nothing to a second, of any order of magnitude. */
    static Duration brief(Generator generator) {
        return Duration.ofNanos(
                generator.oneIn(12)
                        ? 0
                        : generator.random().nextLong(1L << generator.random().nextInt(10, 31)));
    }

    long now() {
        return sim.nanoTime();
    }

    long after(Duration time) {
        return now() + time.toNanos();
    }

    /** Returns how many faults of the episode can have cost a retransmission. */
    long losses() {
        return faults().filter(fault -> fault == Fault.PACKET_LOSS || fault == Fault.REORDERING)
                .count();
    }

    /** Returns how many can have lost a packet or held it up. */
    long packetFaults() {
        return losses() + faults().filter(Fault.DELAY::equals).count();
    }

    /** Returns by when something that needs the network must have happened. */
    long promptlyAfter(long causeNanos) {
        return justAfter(causeNanos) + PROMPT.toNanos() + losses() * RETRANSMISSION_NANOS;
    }

    /** Returns by when something that needs only its own host must have happened. */
    long justAfter(long causeNanos) {
        return causeNanos + slackNanos + faults().count() * HOLD_NANOS;
    }

    void expectPromptly(Object what, long causeNanos, long nanos) {
        expectBetween(what, causeNanos, promptlyAfter(causeNanos), nanos);
    }

    /** Checks that something came neither early nor late. */
    void expectAt(Object what, long dueNanos, long nanos) {
        expectBetween(what, dueNanos, justAfter(dueNanos), nanos);
    }

    void expectBetween(Object what, long earliestNanos, long latestNanos, long nanos) {
        if (nanos < earliestNanos || nanos > latestNanos) {
            throw new AssertionError(what + " came " + (nanos < earliestNanos ? "early" : "late") + ": saw " + nanos
                    + " ns, the model allows " + earliestNanos + " to " + latestNanos);
        }
    }

    private Stream<Fault> faults() {
        return sim.injections().stream().skip(earlierFaults).map(Injection::fault);
    }
}
