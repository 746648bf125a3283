package dev.verbatim.model.channel;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.End;
import dev.verbatim.model.chain.Expectations;
import dev.verbatim.model.chain.Side;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Applies actions to the channels between two endpoints, and throws an {@link AssertionError} when they do what the
 * model does not allow: deliver a message twice, out of order, changed or not at all; lose a credit or a buffer; leave
 * an operation unanswered; fail without a cause; or stall. For one thread.
 */
public final class ChannelChain implements AutoCloseable {
    private static final Duration SHORT_WAIT = Duration.ofMillis(2);
    // Longer than any chain, however slow its receivers.
    private static final Duration SHUTDOWN_TIMEOUT = Duration.ofHours(1);
    private static final int TAGS_A_SIDE = 1_000_000;

    private final EndpointUser a;
    private final EndpointUser b;
    private final Pump pump;
    private final InetSocketAddress address;

    /** A's end of each link. */
    private final List<ChannelUser> links = new ArrayList<>();

    /** Both ends of every channel that the chain has had. */
    private final List<ChannelUser> users = new ArrayList<>();

    /** Opens an endpoint on each host, which may be the same, and connects them. Each host needs two devices. */
    public ChannelChain(Host hostA, Host hostB, ChannelSetup setup) {
        this(
                Endpoint.open(hostA, setup.a().config(hostA)),
                Endpoint.open(hostB, setup.b().config(hostB)),
                setup.links());
    }

    ChannelChain(Endpoint endpointA, Endpoint endpointB, int linkCount) {
        a = new EndpointUser(endpointA, 0);
        b = new EndpointUser(endpointB, TAGS_A_SIDE);
        pump = new Pump(List.of(a, b));
        try (Device device = endpointB.host().openDevice()) {
            address = endpointB.listen(
                    new InetSocketAddress(device.port().addresses().getFirst(), 0));
        }
        while (links.size() < linkCount) {
            links.add(connect(links.size()));
        }
    }

    /** Takes one step. */
    public void apply(ChannelAction action) {
        switch (action) {
            case ChannelAction.Poll poll -> side(poll.side()).poll(poll);
            case ChannelAction.Run(List<Side> sides, int passes) ->
                pump.run(sides.stream().map(this::side).toList(), passes);
            case ChannelAction.AtEnd atEnd -> apply(user(atEnd.end()), atEnd);
        }
        for (ChannelUser user : links) {
            if (user.model.fate.isHealthy()) {
                expectSound(user);
                expectSound(user.peer());
            }
        }
        Conservation.expectWithinLimits(a.endpoint);
        Conservation.expectWithinLimits(b.endpoint);
    }

    /** Delivers all that is on its way, ends every channel in order, and checks that every buffer has come back. */
    public void finish() {
        for (ChannelUser user : links) {
            drain(user);
            if (!user.model.over) {
                shutDown(user);
                drain(user);
            }
        }
        awaitBuffers();
        Conservation.expectAllReturned(a.endpoint);
        Conservation.expectAllReturned(b.endpoint);
    }

    /** Returns what the chain has brought about so far. */
    public Set<ChannelOutcome> reached() {
        Set<ChannelOutcome> both = EnumSet.copyOf(a.reached);
        both.addAll(b.reached);
        return both;
    }

    private void apply(ChannelUser user, ChannelAction.AtEnd action) {
        switch (action) {
            case ChannelAction.TrySend send ->
                IntStream.range(0, send.times()).forEach(_ -> user.trySend(send.size(), send.source()));
            case ChannelAction.Send send -> send(user, send);
            case ChannelAction.Claim claim -> user.claim(claim, () -> pump.run(List.of(a, b), claim.passes()));
            case ChannelAction.Receive _ -> user.receive();
            case ChannelAction.Release release -> user.release(release.index());
            case ChannelAction.Pause pause -> user.pause(pause.paused());
            case ChannelAction.Reach access -> user.reach(access);
            case ChannelAction.Revoke _ -> user.revoke();
            case ChannelAction.Shutdown _ -> shutDown(user);
            case ChannelAction.Close _ -> close(user);
            case ChannelAction.Abort _ -> abort(user);
            case ChannelAction.Audit _ -> audit(user);
            case ChannelAction.Drain _ -> {
                drain(user);
                if (user.model.over) {
                    reopen(user.model.end.link());
                }
            }
        }
    }

    private ChannelUser connect(int link) {
        a.endpoint.startConnect(address, link, Pump.PATIENCE);
        pump.pollUntil(() -> !a.opened.isEmpty() && !b.opened.isEmpty(), () -> "link " + link + " to open");
        ModelEnd.Fate fate = new ModelEnd.Fate();
        ChannelUser near = new ChannelUser(a, new ModelEnd(new End(Side.A, link), fate), a.opened.remove());
        ChannelUser far = new ChannelUser(b, new ModelEnd(new End(Side.B, link), fate), b.opened.remove());
        Expectations.expect("the greeting", far.channel.greeting(), (long) link);
        near.meet(far);
        users.add(near);
        users.add(far);
        return near;
    }

    /** Releases all messages, and waits for the buffers of sends, whose completions may be late. */
    private void awaitBuffers() {
        users.forEach(ChannelUser::releaseAll);
        pump.progressUntil(
                () -> Conservation.hasAllBuffers(a.endpoint) && Conservation.hasAllBuffers(b.endpoint),
                () -> "every buffer to come back: " + a.endpoint.counters().snapshot() + " and "
                        + b.endpoint.counters().snapshot());
    }

    private void reopen(int link) {
        // A bounded pool may refuse a new channel while other channels, or their messages, have its buffers.
        if (Stream.of(a, b)
                .map(side -> side.endpoint.config())
                .anyMatch(config -> config.get(Setting.POOL_MAX) > 0 || config.get(Setting.PIN_LIMIT) > 0)) {
            links.forEach(this::drain);
            awaitBuffers();
        }
        links.set(link, connect(link));
        a.reach(ChannelOutcome.REOPENED);
    }

    private void send(ChannelUser user, ChannelAction.Send send) {
        EndpointUser receiver = side(user.peer());
        // Under a limit, another channel's undelivered message may hold the memory that this one needs.
        boolean crowded = receiver.endpoint.config().get(Setting.LANDING_LIMIT) > 0
                && links.stream().anyMatch(link -> (side(link).equals(receiver) ? link : link.peer()).isBehind());
        boolean mustSucceed = user.model.fate.isHealthy() && !user.peer().isBehind() && !crowded;
        Duration timeout = mustSucceed ? Pump.PATIENCE : SHORT_WAIT;
        Pump.beside(receiver, false, () -> user.send(send.size(), send.source(), timeout, mustSucceed));
    }

    private static void shutDown(ChannelUser user) {
        user.model.shutDown = true;
        user.model.fate.ending = true;
        user.channel.startShutdown(SHUTDOWN_TIMEOUT);
    }

    private static void abort(ChannelUser user) {
        quit(user);
        user.channel.abort();
        Expectations.expect(user.model.end + "'s state after an abort", user.channel.state(), Channel.State.CLOSED);
    }

    private void close(ChannelUser user) {
        boolean mustSucceed = !user.model.fate.mayFail;
        quit(user);
        user.peer().catchUp();
        Pump.beside(side(user.peer()), true, () -> {
            try {
                user.channel.close();
                user.model.assured |= mustSucceed;
            } catch (ChannelException failure) {
                if (mustSucceed) {
                    throw new AssertionError(
                            user.model.end + "'s close failed, which the model allows only for a cause", failure);
                }
            }
        });
        Expectations.expect(user.model.end + "'s state after a close", user.channel.state(), Channel.State.CLOSED);
        user.model.over = true;
        user.forgetPending();
    }

    private static void quit(ChannelUser user) {
        user.model.quit = true;
        user.model.fate.ending = true;
        user.model.fate.mayFail = true;
    }

    private void audit(ChannelUser user) {
        if (user.model.fate.isHealthy()) {
            pump.progressUntil(() -> creditsAddUp(user), () -> "credits that add up" + describe(user));
            a.noteIf(user.count(Counter.RING_HELD) > 0, ChannelOutcome.AUDITED_WITH_HELD_SLOTS);
            a.noteIf(user.count(Counter.WINDOW_HELD) > 0, ChannelOutcome.AUDITED_WITH_HELD_WINDOW);
        }
    }

    private void drain(ChannelUser user) {
        ChannelUser peer = user.peer();
        user.catchUp();
        peer.catchUp();
        pump.pollUntil(
                () -> (user.model.over && peer.model.over)
                        || (!user.model.fate.ending && isAtRest(user) && isAtRest(peer)),
                () -> "all to be delivered" + describe(user));
        for (ChannelUser each : List.of(user, peer)) {
            each.expectExposedContents(a.endpoint.host());
            if (each.model.over) {
                each.model.expectAssuranceKept(each.peer().model);
                each.unexpose();
                a.noteIf(
                        each.model.assured && each.model.quit && each.model.sent > 0,
                        ChannelOutcome.CLOSED_WITH_ALL_DELIVERED);
            }
        }
        a.noteIf(
                user.model.sent > 0
                        && users.stream()
                                .anyMatch(other -> other.channel.isOpen()
                                        && other.count(Counter.BACKLOG) > 0
                                        && other.peer().model.paused),
                ChannelOutcome.PASSED_A_STUCK_CHANNEL);
    }

    private static boolean isAtRest(ChannelUser user) {
        return user.channel.isOpen()
                && user.peer().channel.isOpen()
                && user.awaitsNothing()
                && Conservation.holdsNothing(user)
                && creditsAddUp(user);
    }

    private static boolean creditsAddUp(ChannelUser user) {
        return Conservation.inFlight(user, user.peer()) + Conservation.inFlight(user.peer(), user) == 0;
    }

    private void expectSound(ChannelUser user) {
        if (!user.channel.isOpen()) {
            // Each end knows only its own cause, and only once it has closed.
            pump.progressUntil(
                    () -> Stream.of(user, user.peer()).allMatch(end -> end.channel.state() == Channel.State.CLOSED),
                    () -> "an open channel" + describe(user));
            throw new AssertionError(
                    "a channel ended, which the model allows only for a cause" + describe(user),
                    user.channel.failure().orElse(null));
        }
        Conservation.inFlight(user, user.peer());
        Conservation.expectCounted(user);
        a.notePaths(user);
    }

    private static String describe(ChannelUser user) {
        return "\n  " + user + "\n  " + user.peer();
    }

    private EndpointUser side(Side side) {
        return side == Side.A ? a : b;
    }

    private EndpointUser side(ChannelUser user) {
        return side(user.model.end.side());
    }

    private ChannelUser user(End end) {
        ChannelUser near = links.get(end.link() % links.size());
        return end.side() == Side.A ? near : near.peer();
    }

    /** Aborts both endpoints and frees the chain's memory. */
    @Override
    public void close() {
        a.endpoint.abort();
        b.endpoint.abort();
        users.forEach(ChannelUser::forgetPending);
        a.arena.close();
        b.arena.close();
    }
}
