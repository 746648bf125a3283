package dev.verbatim.cli.traffic;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DevicePort;
import java.util.List;
import java.util.Optional;
import org.HdrHistogram.Histogram;

/**
 * A finished run, as one rank knows it.
 *
 * @param shares what each rank did, by rank
 * @param roundTripNanos the round trips that this rank timed, if any
 */
public record Findings(
        Plan plan,
        int rank,
        List<DevicePort> devices,
        int rails,
        List<Share> shares,
        Optional<Histogram> roundTripNanos) {
    static Findings of(
            Plan plan, int rank, Endpoint endpoint, int rails, List<Share> shares, Optional<Histogram> roundTripNanos) {
        List<DevicePort> devices =
                endpoint.group().devices().stream().map(Device::devicePort).toList();
        Findings findings = new Findings(plan, rank, devices, rails, shares, roundTripNanos);
        if (findings.messages() != findings.messagesDue()) {
            throw new Failure(
                    "verification failed: " + findings.messages() + " of " + findings.messagesDue() + " messages came");
        }
        return findings;
    }

    /** Returns the messages that all ranks verified. */
    public long messages() {
        return shares.stream().mapToLong(Share::verified).sum();
    }

    private long messagesDue() {
        long ranks = shares.size();
        return plan.count() * (plan.kind() == Plan.Kind.STREAM ? 1 : ranks * (ranks - 1));
    }

    /** Returns the messages of all ranks that took one of {@link Share#PATHS}. */
    public long sentBy(Counter path) {
        return shares.stream()
                .mapToLong(share -> share.sent().get(Share.PATHS.indexOf(path)))
                .sum();
    }

    /** Returns the time of the slowest rank. */
    public long elapsedNanos() {
        return shares.stream().mapToLong(Share::elapsedNanos).max().orElseThrow();
    }

    /** Returns a hash of all payloads, as they were received. */
    public long payloadHash() {
        return shares.stream().mapToLong(Share::hash).reduce(0, Payloads::fold);
    }
}
