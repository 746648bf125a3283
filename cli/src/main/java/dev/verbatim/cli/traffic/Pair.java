package dev.verbatim.cli.traffic;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.cli.report.Units;
import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.HdrHistogram.Histogram;

/**
 * One side of a run between two ranks. Rank 0 proposes the plan, and rank 1 agrees or says why not. After the payloads,
 * whose tags are their numbers, they tell each other what they did.
 *
 * @param arena memory for sources, which must outlive the endpoint
 */
public record Pair(Channel channel, Arena arena) {
    private static final int PROPOSAL = -1;
    private static final int CONSENT = -2;
    private static final int REFUSAL = -3;
    private static final int RESULT = -4;
    private static final int MAX_CONTROL_BYTES = 1024;

    /** Plays rank 0. */
    public Findings lead(Plan plan) {
        if (plan.size() > channel.maxMessageBytes()) {
            throw new Failure("the peer takes messages of at most " + channel.maxMessageBytes()
                    + " bytes; start it with --set message.max=" + plan.size());
        }
        channel.send(PROPOSAL, plan.toBytes());
        await(CONSENT);
        Payloads payloads = new Payloads(plan, 0);
        Meter meter = new Meter(channel.endpoint());
        Optional<Histogram> roundTrips = Optional.empty();
        if (plan.kind() == Plan.Kind.PINGPONG) {
            roundTrips = Optional.of(new PingPong(this, plan, payloads).ping());
        } else {
            new StreamSender(this, plan, payloads).run();
        }
        Share own = meter.finish(payloads);
        Share other = Share.of(await(RESULT));
        Findings findings = findings(plan, 0, List.of(own, other), roundTrips);
        channel.send(RESULT, own.toBytes());
        return findings;
    }

    /**
     * Plays rank 1.
     *
     * @param wanted turns the peer's plan into the one that this side insists on
     */
    public Findings follow(UnaryOperator<Plan> wanted) {
        int rails = rails();
        Plan plan = Plan.of(await(PROPOSAL));
        if (!wanted.apply(plan).equals(plan) || plan.size() > channel.maxMessageBytes()) {
            String reason = "rank 0 runs '" + plan + "' but rank 1 runs '" + wanted.apply(plan)
                    + "'; give both the same command and flags";
            channel.send(REFUSAL, reason.getBytes(StandardCharsets.UTF_8));
            channel.close();
            throw new Failure(reason);
        }
        channel.send(CONSENT, new byte[0]);
        channel.flush(timeout());
        Payloads payloads = new Payloads(plan, 1);
        Meter meter = new Meter(channel.endpoint());
        if (plan.kind() == Plan.Kind.PINGPONG) {
            new PingPong(this, plan, payloads).pong();
        } else {
            new StreamReceiver(this, plan, payloads).run();
        }
        Share own = meter.finish(payloads);
        channel.send(RESULT, own.toBytes());
        return Findings.of(plan, 1, channel.endpoint(), rails, List.of(Share.of(await(RESULT)), own), Optional.empty());
    }

    Duration timeout() {
        return channel.endpoint().config().get(Setting.TIMEOUT);
    }

    /** Polls until a condition holds, and gives up if the peer does nothing for a whole timeout. */
    void pollUntil(BooleanSupplier condition, EventHandler handler) {
        Host host = channel.endpoint().host();
        long deadline = host.deadlineAfter(timeout());
        while (!condition.getAsBoolean()) {
            // A closed channel may have messages left, but none are worth waiting for.
            boolean closed = channel.state() == Channel.State.CLOSED;
            Duration wait = Duration.ofNanos(closed ? 0 : Math.max(0, deadline - host.nanoTime()));
            if (channel.endpoint().poll(handler, wait) > 0) {
                deadline = host.deadlineAfter(timeout());
            } else if (closed) {
                throw channel.failure()
                        .orElseGet(() -> new ChannelException(
                                ChannelException.Kind.DISCONNECTED, "the peer left in the middle of the run", null));
            } else if (host.nanoTime() >= deadline) {
                throw new VerbsException(
                        VerbsException.Reason.TIMED_OUT,
                        "the peer has done nothing for "
                                + Units.nanos((double) timeout().toNanos())
                                + "; if it is only slow, add --set timeout=TIME");
            }
        }
    }

    private Findings findings(Plan plan, int rank, List<Share> shares, Optional<Histogram> roundTrips) {
        return Findings.of(plan, rank, channel.endpoint(), rails(), shares, roundTrips);
    }

    private int rails() {
        return Math.toIntExact(channel.counters().get(Counter.RAILS));
    }

    private byte[] await(int tag) {
        try (RetainedMessage message = channel.receive(timeout())) {
            if (message.length() > MAX_CONTROL_BYTES || (message.tag() != tag && message.tag() != REFUSAL)) {
                throw new Failure("the peer sent " + message.length() + " bytes with the tag " + message.tag()
                        + " out of turn; it is another program, or another release of this one");
            }
            if (message.tag() == REFUSAL) {
                // The peer's text must not steer the terminal.
                throw new Failure(
                        new String(message.toByteArray(), StandardCharsets.UTF_8).replaceAll("\\P{Print}", "?"));
            }
            return message.toByteArray();
        }
    }
}
