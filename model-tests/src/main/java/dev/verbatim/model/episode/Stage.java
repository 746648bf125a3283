package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RingArrival;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.channel.Conservation;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.episode.EndpointActor.Attention;
import dev.verbatim.sim.HostUsage;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Placement;
import dev.verbatim.verbs.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The hosts and endpoints of one episode. The <i>near</i> endpoint is the one under test, and the script's thread drives it.
 * The <i>far</i> one is its peer, and has memory to spare, so that it can stand still without holding up its device.
 */
final class Stage {
    private static final int DEVICES = 2;
    private static final Duration FIRST_NAP = Duration.ofNanos(8_000);

    final Simulation sim;
    final EpisodeSetup setup;
    final Clock clock;
    final DeviceProfile profile;

    /** The settings that the endpoints will be opened with. */
    EndpointConfig nearConfig;

    EndpointConfig farConfig;

    final Host nearHost;
    final Host farHost;

    private final String name;
    private final EndpointConfig bystanderConfig;
    private final List<Host> hosts = new ArrayList<>();
    private final List<EndpointActor> actors = new ArrayList<>();
    private final Map<Long, Line> byGreeting = new HashMap<>();
    private @Nullable EndpointActor near;
    private @Nullable EndpointActor far;
    private @Nullable Line bystanding;
    private Runnable lastStep = () -> {};
    private int lastNumber;

    Stage(
            Simulation sim,
            DeviceProfile profile,
            EndpointConfig near,
            EndpointConfig far,
            EpisodeSetup setup,
            String name) {
        this.sim = sim;
        this.setup = setup;
        this.name = name;
        this.clock = new Clock(sim, profile);
        this.profile = setup.hardware().of(profile);
        nearHost = addHost("near");
        farHost = addHost("far");
        nearConfig = config(near, setup.nearProbes());
        farConfig = roomy(config(far, setup.farProbes()));
        bystanderConfig = farConfig.with(Setting.PEER_TIMEOUT, Duration.ZERO);
        if (setup.hardware() != EpisodeSetup.Hardware.COMPLETE) {
            nearConfig = roomy(nearConfig);
        }
    }

    /** Returns settings under which an endpoint lacks neither buffers nor receives. */
    static EndpointConfig roomy(EndpointConfig config) {
        return config.with(Setting.POOL_MAX, 0)
                .with(Setting.PIN_LIMIT, 0L)
                .with(Setting.POOL_GROWTH, 32)
                .with(Setting.SHARED_RECEIVES_INITIAL, 48)
                .with(Setting.SHARED_RECEIVES_MAX, 256);
    }

    /** Returns roomy settings that offer a ring at once, which is polled by flags where that is sound. */
    EndpointConfig withRing(EndpointConfig config, int slots) {
        return roomy(config)
                .with(Setting.RING_SLOTS, slots)
                .with(Setting.RING_THRESHOLD, 0)
                .with(Setting.RING_LIMIT, 64)
                .with(Setting.SEND_DEPTH, 512)
                .with(
                        Setting.RING_ARRIVAL,
                        profile.placement() == Placement.OUT_OF_ORDER ? RingArrival.AUTO : RingArrival.FLAGS);
    }

    Host addHost(String role) {
        return addHost(role, profile);
    }

    Host addHost(String role, DeviceProfile devices) {
        hosts.add(sim.addHost(role + name, devices, DEVICES));
        return hosts.getLast();
    }

    /** Returns the endpoint under test, which is opened if it is not. */
    EndpointActor near() {
        if (near == null) {
            near = addActor("near", Endpoint.open(nearHost, nearConfig));
            if (setup.bystander()) {
                Host host = addHost("bystander");
                EndpointActor actor = addActor("bystander", Endpoint.open(host, bystanderConfig));
                bystanding = connect(near, actor);
            }
        }
        return near;
    }

    /** Returns its peer, which is opened if it is not. */
    EndpointActor far() {
        if (far == null) {
            far = addActor("far", Endpoint.open(farHost, farConfig));
        }
        return far;
    }

    /** Returns the near end of the channel to the bystander, if there is one. */
    Optional<Line> bystanding() {
        return Optional.ofNullable(bystanding);
    }

    EndpointActor addActor(String role, Endpoint endpoint) {
        actors.add(new EndpointActor(this, role, endpoint));
        return actors.getLast();
    }

    /** Returns the near end of a new channel to the far endpoint, which is left polling. */
    Line connect() {
        Line line = setup.nearDials()
                ? connect(near(), far())
                : connect(far(), near()).peer();
        for (int left = setup.warmUp(); left > 0; left--) {
            exchange(line, left);
        }
        return line;
    }

    /** Sends a message each way, and sees everything delivered. The peer is left polling. */
    void exchange(Line line, int length) {
        EndpointActor other = line.peer().owner;
        other.attend(Attention.NONE);
        boolean answered = line.peer().trySend(length, MemoryKind.ARRAY);
        other.attend(Attention.POLLING);
        line.send(length, MemoryKind.NATIVE, Clock.AMPLE);
        drain(line);
        if (!answered) {
            exchange(line, length);
        }
    }

    /** Lets both ends poll until nothing is owed, and checks that the channel is still open. */
    void drain(Line line) {
        line.peer().owner.attend(Attention.POLLING);
        await("all to be delivered", () -> line.awaitsNothing() && line.peer().awaitsNothing());
        expectOpen(line);
        expectOpen(line.peer());
    }

    /** Lets an end poll until its last event, and checks why it ended. */
    Kind awaitEnd(Line line, Set<Kind> allowed) {
        if (!line.owner.equals(near) && !line.owner.closed) {
            line.owner.attend(Attention.POLLING);
        }
        await("the end of " + line, () -> line.over);
        return line.expectVerdict(allowed);
    }

    static void expectOpen(Line line) {
        if (!line.channel.isOpen()) {
            throw new AssertionError(
                    "a channel ended, which the model allows only for a cause: " + line.describe(),
                    line.failure().orElse(null));
        }
    }

    /** Polls the near endpoint until a condition holds, which it must promptly. */
    void await(String goal, BooleanSupplier condition) {
        await(goal, clock.now(), condition);
    }

    /** Does the same for a condition that is not due before a time. */
    void await(String goal, long dueNanos, BooleanSupplier condition) {
        Duration nap = FIRST_NAP;
        while (!condition.getAsBoolean()) {
            actors.forEach(EndpointActor::checkThread);
            if (clock.now() > dueNanos + Clock.PROMPT.toNanos() && clock.now() > clock.promptlyAfter(dueNanos)) {
                throw new AssertionError("a stall, where the model allows only " + goal + describeLines());
            }
            if (near == null || near.closed) {
                nearHost.sleep(nap);
            } else if (near.poll(nap) > 0) {
                continue;
            }
            nap = Collections.min(List.of(nap.multipliedBy(2), Clock.PROMPT));
        }
    }

    /** Makes progress on the near endpoint, delivering nothing, until nothing moves any more. */
    void settle() {
        long losses;
        do {
            losses = clock.losses();
            near().endpoint.progressUntil(() -> false, Clock.PROMPT);
        } while (clock.losses() > losses);
    }

    /** Readies an event on a quiet channel, and returns a call that polls and runs the body inside that event's handler. */
    Runnable insideHandler(Line line, Runnable body) {
        EndpointActor actor = line.owner;
        line.tryRead(Long.BYTES);
        settle();
        return () -> {
            int before = actor.events;
            actor.afterEvent = () -> {
                if (actor.events == before + 1) {
                    body.run();
                }
            };
            try {
                while (actor.events == before) {
                    actor.poll(Clock.ENDLESS);
                }
            } finally {
                actor.afterEvent = () -> {};
            }
        };
    }

    /** Sends until the peer, which must be making progress and no more, can take nothing and the backlog is full. */
    void fill(Line line) {
        int length = line.channel.maxClaimBytes();
        do {
            while (line.trySend(length, MemoryKind.ARRAY)
                    || line.owner.endpoint.progressUntil(
                            () -> line.count(Counter.BACKLOG) == 0, Duration.ofNanos(30_000))) {
                expect(line + " takes messages without end", line.out.undelivered() > 1000, false);
            }
            settle();
        } while (line.trySend(length, MemoryKind.ARRAY));
    }

    /** Ends the far host's process, with or without a word to its peers. */
    void bringDown(boolean silently) {
        far().attend(Attention.NONE);
        far().dead = true;
        far().lines.forEach(line -> line.quit = true);
        hosts.remove(farHost);
        if (silently) {
            sim.crash(farHost.name());
        } else {
            sim.kill(farHost.name());
        }
    }

    void partition() {
        sim.partition(nearHost.name(), farHost.name());
    }

    void heal() {
        sim.heal(nearHost.name(), farHost.name());
    }

    /** Ends a partition that the near end has not survived. The far one may never hear of it, so it is aborted. */
    void healAfterLoss(Line line) {
        far().attend(Attention.NONE);
        line.peer().abort();
        heal();
    }

    int nextNumber() {
        return ++lastNumber;
    }

    /** Makes the model of a channel's end, and joins it to that of the other end, which has the same greeting. */
    Line pair(EndpointActor owner, Channel channel) {
        Line other = byGreeting.remove(channel.greeting());
        if (other == null) {
            Line line = new Line(owner, channel, new Line.Flow(), new Line.Flow());
            byGreeting.put(channel.greeting(), line);
            return line;
        }
        Line line = new Line(owner, channel, other.in, other.out);
        line.peer = other;
        other.peer = line;
        return line;
    }

    /** Sets what is to be done when all endpoints are closed. */
    void afterwards(Runnable step) {
        lastStep = step;
    }

    /** Uses what must still work, ends it in order, and checks that nothing is left. */
    void finish() {
        actors.removeIf(actor -> actor.dead);
        for (EndpointActor actor : actors) {
            actor.onMessage = (_, _) -> {};
            actor.afterEvent = () -> {};
        }
        if (near != null && isUsable(near)) {
            bystanding().ifPresent(line -> exchange(line, line.largeBytes()));
        }
        endChannels();
        if (near != null && far != null && isUsable(near) && isUsable(far)) {
            Line again =
                    setup.nearDials() ? connect(near, far) : connect(far, near).peer();
            exchange(again, (int) Math.min(again.largeBytes(), again.channel.maxMessageBytes()));
            endChannels();
        }
        for (EndpointActor actor : actors) {
            actor.attend(Attention.NONE);
            actor.audit();
            actor.close();
        }
        lastStep.run();
        actors.forEach(actor -> actor.arena.close());
        for (Host host : hosts) {
            HostUsage usage = sim.usage(host.name());
            if (usage.openObjects() > 0) {
                sim.checkForLeaks();
            }
            expect("the bytes that stay pinned on " + host.name(), usage.pinnedBytes(), 0L);
        }
    }

    private static boolean isUsable(EndpointActor actor) {
        return !actor.closed && !actor.shutDown && !actor.broken && !actor.dead;
    }

    private void endChannels() {
        List<Line> open = near == null
                ? List.of()
                : near.lines.stream().filter(line -> line.channel.isOpen()).toList();
        open.forEach(line -> line.channel.startShutdown(Clock.AMPLE));
        List<EndpointActor> living =
                actors.stream().filter(actor -> !actor.closed).toList();
        living.stream().filter(actor -> !actor.equals(near)).forEach(actor -> actor.attend(Attention.POLLING));
        await(
                "every channel to end, and every buffer to come back",
                () -> living.stream()
                        .allMatch(actor -> actor.lines.stream().allMatch(line -> line.over)
                                && actor.count(Counter.CHANNELS) == 0
                                && (actor.broken || Conservation.hasAllBuffers(actor.endpoint))));
        for (Line line : open) {
            line.expectVerdict(Set.of(Kind.CLOSED));
            line.peer().expectVerdict(Set.of(Kind.CLOSED));
        }
    }

    /** Returns the dialler's end of a new channel between the near endpoint and another, which is left polling. */
    Line connect(EndpointActor dialler, EndpointActor listener) {
        EndpointActor other = dialler.equals(near) ? listener : dialler;
        other.attend(Attention.NONE);
        Line line = dialler.startConnect(listener.address(), Clock.AMPLE);
        other.attend(Attention.POLLING);
        await("a channel to open", () -> line.announced && line.peer != null);
        return line;
    }

    private EndpointConfig config(EndpointConfig drawn, Duration probes) {
        EndpointConfig config = setup.longRings() ? withRing(drawn, 128) : drawn;
        return config.with(Setting.MAX_MESSAGE_BYTES, 1L << 22)
                .with(Setting.TIMEOUT, setup.timeout())
                .with(Setting.PEER_TIMEOUT, probes);
    }

    private String describeLines() {
        return actors.stream()
                .map(actor -> "\n  " + actor + ": " + actor.endpoint.counters()
                        + actor.lines.stream()
                                .map(line -> "\n    " + line.describe())
                                .collect(Collectors.joining()))
                .collect(Collectors.joining());
    }
}
