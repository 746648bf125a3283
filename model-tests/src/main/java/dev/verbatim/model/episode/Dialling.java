package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectThrown;

import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.episode.EndpointActor.Attention;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.VerbsException.Reason;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * A connect meets an obstacle. It fails with the right kind at the right time, once, and leaves nothing behind.
 *
 * @param blocking whether it is {@code connect}, or else {@code startConnect}
 */
record Dialling(Obstacle obstacle, boolean blocking, Duration timeout) implements Script {
    enum Obstacle {
        NONE,
        NOBODY_LISTENS,
        NO_ROUTE,
        PARTITION,
        PEER_STANDS_STILL,
        PEER_IS_FULL,
        PEER_HAS_TOO_MANY_UNACCEPTED,
        PEER_HAS_NO_BUFFERS,
        PEER_LACKS_THE_DEVICE,
        PEER_SHUTS_DOWN,
        OWN_LIMIT,
        /** The caller is interrupted, or ends a channel that has not opened. */
        CHANGE_OF_MIND,
        /** The roles are swapped: the near side accepts a peer that stands still after its request. */
        CALLER_STANDS_STILL
    }

    static Dialling draw(Generator generator) {
        return new Dialling(generator.pick(Obstacle.values()), generator.oneIn(2), Clock.brief(generator));
    }

    @Override
    public void play(Stage stage) {
        switch (obstacle) {
            case NONE -> connectInTime(stage);
            case NOBODY_LISTENS ->
                fail(stage, stage.farHost.resolve(stage.farHost.name() + ":9"), Clock.AMPLE, Kind.REJECTED);
            case NO_ROUTE -> findNoRoute(stage);
            case PARTITION -> {
                InetSocketAddress address = stage.far().address();
                stage.partition();
                fail(
                        stage,
                        address,
                        timeout.toNanos() % 2 == 0 ? timeout : Clock.ENDLESS,
                        timeout.toNanos() % 2 == 0 ? Kind.TIMED_OUT : Kind.UNREACHABLE);
                stage.heal();
                stage.far().unseenFailures = -1;
            }
            case PEER_STANDS_STILL -> {
                fail(stage, stage.far().address(), timeout, Kind.TIMED_OUT);
                stage.far().unseenFailures = -1;
            }
            case PEER_IS_FULL, PEER_HAS_TOO_MANY_UNACCEPTED -> findPeerFull(stage);
            case PEER_HAS_NO_BUFFERS -> findPeerWithoutBuffers(stage);
            case PEER_LACKS_THE_DEVICE -> {
                stage.farConfig = stage.farConfig.with(Setting.DEVICES, List.of(DevicePort.parse("sim1")));
                int port = stage.far()
                        .endpoint
                        .listen(stage.farHost.resolve("*:0"))
                        .getPort();
                expectRefusal(
                        stage, stage.farHost.resolve(stage.farHost.name() + ":" + port), "the route goes through");
                stage.far().attend(Attention.NONE);
                stage.far().close();
            }
            case PEER_SHUTS_DOWN -> {
                EndpointActor far = stage.far();
                InetSocketAddress address = far.address();
                far.endpoint.startShutdown(Clock.AMPLE);
                far.shutDown = true;
                expectThrown(
                        "listening after a shutdown", IllegalStateException.class, () -> far.endpoint.listen(address));
                fail(stage, address, Clock.AMPLE, Kind.REJECTED);
            }
            case OWN_LIMIT -> {
                stage.nearConfig = stage.nearConfig.with(Setting.MAX_CHANNELS, stage.setup.bystander() ? 2 : 1);
                stage.connect();
                stage.far().attend(Attention.NONE);
                InetSocketAddress address = stage.far().address();
                new Call(stage.nearHost, "a connect beyond the limit", false, () -> dial(stage, address, Clock.AMPLE))
                        .expectFailure(Reason.OUT_OF_RESOURCES);
            }
            case CHANGE_OF_MIND -> changeMind(stage);
            case CALLER_STANDS_STILL -> outwaitCaller(stage);
        }
    }

    private Line dial(Stage stage, InetSocketAddress address, Duration patience) {
        EndpointActor near = stage.near();
        return blocking
                ? near.given(near.endpoint.connect(address, stage.nextNumber(), patience))
                : near.startConnect(address, patience);
    }

    /** The deadlines of connecting and of accepting must not outlive the set-up. */
    private void connectInTime(Stage stage) {
        InetSocketAddress address = stage.far().address();
        stage.far().attend(Attention.POLLING);
        stage.near();
        long start = stage.clock.now();
        Line line = dial(stage, address, Clock.AMPLE);
        stage.await("a channel to open", start, () -> line.announced && line.peer != null);
        expect("the peer's address", line.channel.remoteAddress(), address);
        stage.near().endpoint.progressUntil(() -> false, stage.setup.timeout().plusSeconds(1));
        stage.exchange(line, 3);
        expect("CHANNELS_OPENED", stage.far().count(Counter.CHANNELS_OPENED), 1L);
    }

    private ChannelException fail(Stage stage, InetSocketAddress address, Duration patience, Kind kind) {
        EndpointActor near = stage.near();
        // With several devices the route is found first, and its wait counts against the timeout.
        int known = near.lines.size();
        Call call = new Call(near.host, "a connect", false, () -> dial(stage, address, patience));
        long dueNanos = call.startNanos
                + (kind == Kind.TIMED_OUT ? patience : kind == Kind.UNREACHABLE ? Clock.AMPLE : Duration.ZERO)
                        .toNanos();
        ChannelException failure;
        long endNanos;
        if (blocking) {
            failure = call.expectFailure(Set.of(kind));
            endNanos = call.endNanos;
            near.unseenFailures++;
        } else {
            call.expectReturn();
            Line line = near.lines.get(known);
            stage.await("the end of " + line, dueNanos, () -> line.over);
            line.expectVerdict(Set.of(kind));
            line.expectRefusals(kind);
            expect(line + " has opened", line.announced, false);
            failure = line.channel.failure().orElseThrow();
            endNanos = line.overNanos;
        }
        if (kind == Kind.TIMED_OUT) {
            stage.clock.expectAt("the end of a connect", dueNanos, endNanos);
        } else {
            stage.clock.expectBetween(kind, call.startNanos, stage.clock.promptlyAfter(dueNanos), endNanos);
        }
        String peer = address.getHostString() + ":" + address.getPort();
        expect(
                "'" + failure.getMessage() + "' names the peer",
                failure.getMessage().contains(peer),
                true);
        return failure;
    }

    private void expectRefusal(Stage stage, InetSocketAddress address, String reason) {
        EndpointActor far = stage.far();
        far.attend(obstacle == Obstacle.PEER_HAS_TOO_MANY_UNACCEPTED ? Attention.PROGRESSING : Attention.POLLING);
        String message = fail(stage, address, Clock.AMPLE, Kind.REJECTED).getMessage();
        expect("'" + message + "' has the peer's reason", message.contains(reason), true);
        expect("REQUESTS_REJECTED", far.count(Counter.REQUESTS_REJECTED), 1L);
    }

    private void findNoRoute(Stage stage) {
        InetSocketAddress nowhere = stage.nearHost.resolve("198.51.100.9:7471");
        if (stage.near().endpoint.group().devices().size() == 1) {
            fail(stage, nowhere, Clock.AMPLE, Kind.UNREACHABLE);
        } else {
            new Call(stage.nearHost, "a connect", false, () -> dial(stage, nowhere, Clock.AMPLE))
                    .expectFailure(Reason.UNREACHABLE);
        }
    }

    private void findPeerFull(Stage stage) {
        stage.nearConfig = Stage.roomy(stage.nearConfig);
        stage.farConfig = stage.farConfig.with(Setting.MAX_CHANNELS, 1);
        InetSocketAddress address = stage.far().address();
        stage.far().attend(Attention.PROGRESSING);
        Line first = stage.near().startConnect(address, Clock.AMPLE);
        stage.await("a channel to open", () -> first.announced);
        if (obstacle == Obstacle.PEER_HAS_TOO_MANY_UNACCEPTED) {
            // It is closed at the peer too, but still waits there for a user.
            first.close();
            stage.settle();
        }
        expectRefusal(stage, address, Setting.MAX_CHANNELS.name());
        stage.far().attend(Attention.POLLING);
        stage.await("the first channel to be accepted", () -> first.peer != null);
    }

    private void findPeerWithoutBuffers(Stage stage) {
        stage.nearConfig = Stage.roomy(stage.nearConfig);
        int devices = stage.farConfig.get(Setting.DEVICES).size();
        stage.nearConfig = stage.nearConfig.with(Setting.RAILS, 2);
        stage.farConfig = stage.farConfig
                .with(Setting.SHARED_RECEIVES, false)
                .with(Setting.RAILS, devices)
                .with(Setting.POOL_MAX, 2 + devices * (stage.farConfig.get(Setting.WINDOW) + 4) + 3);
        InetSocketAddress address = stage.far().address();
        stage.far().attend(Attention.POLLING);
        Line first = stage.near().startConnect(address, Clock.AMPLE);
        stage.await("a channel to open", () -> first.announced && first.peer != null);
        expectRefusal(stage, address, Setting.POOL_MAX.name());
        stage.exchange(first, 5);
    }

    private void changeMind(Stage stage) {
        EndpointActor near = stage.near();
        InetSocketAddress address = stage.far().address();
        stage.far().unseenFailures = -1;
        if (blocking) {
            Call call = new Call(near.host, "a connect", false, () -> dial(stage, address, Clock.ENDLESS));
            call.expectWaitingAfter(timeout.plus(Clock.PROMPT)).interrupt();
            long now = stage.clock.now();
            call.expectFailure(Reason.INTERRUPTED);
            stage.clock.expectAt("the end of an interrupted connect", now, call.endNanos);
            near.unseenFailures++;
            return;
        }
        Line line = dial(stage, address, Clock.ENDLESS);
        near.endpoint.progressUntil(() -> false, timeout);
        switch ((int) (timeout.toNanos() % 4)) {
            case 0 -> line.abort();
            case 1 -> line.close();
            case 2 -> line.channel.startShutdown(Clock.AMPLE);
            default ->
                new Call(near.host, "a shutdown", false, () -> line.channel.shutdown(Clock.AMPLE))
                        .expectFailure(Set.of(Kind.ABORTED));
        }
        line.expectVerdict(Set.of(Kind.ABORTED));
        stage.awaitEnd(line, Set.of(Kind.ABORTED));
    }

    private void outwaitCaller(Stage stage) {
        EndpointActor near = stage.near();
        long before = near.count(Counter.CHANNELS);
        Line caller = stage.far().startConnect(near.address(), Clock.ENDLESS);
        stage.far().endpoint.progress();
        long start = stage.clock.now();
        stage.await("the request to be answered", () -> near.count(Counter.CHANNELS) > before);
        long answered = stage.clock.now();
        near.endpoint.progressUntil(() -> near.count(Counter.CHANNELS) == before, Clock.ENDLESS);
        long patience = stage.setup.timeout().toNanos();
        stage.clock.expectBetween(
                "the end of an accept",
                start + patience,
                stage.clock.justAfter(answered + patience),
                stage.clock.now());
        near.unseenFailures++;
        stage.awaitEnd(caller, Set.of(Kind.REJECTED, Kind.DISCONNECTED));
    }
}
