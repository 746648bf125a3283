package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectThrown;
import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.channel.Payload;
import dev.verbatim.model.episode.EndpointActor.Attention;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A call waits for a peer that does not help, and then something happens. The call ends for that reason and at that time,
 * and the channel is either as it was or closed with the right cause.
 *
 * @param delay before the event; for a deadline, the timeout, or null for that of the settings
 * @param peerProgresses whether the peer makes progress meanwhile, if the call waits even so
 * @param idle how long the channel has been idle before, which sets the phase of its probes
 * @param predecessor whether an older channel has ended in the meantime
 */
record Stall(
        Wait call,
        Event event,
        @Nullable Duration delay,
        boolean peerProgresses,
        MemoryKind source,
        Duration idle,
        boolean predecessor)
        implements Script {
    enum Wait {
        RECEIVE,
        SEND,
        CLAIM,
        FLUSH,
        ROOM_FOR_LARGE_SEND,
        TRANSFER,
        SHUTDOWN,
        CLOSE;

        /** Returns whether giving it up costs the channel. */
        boolean isFinal() {
            return this == TRANSFER || this == SHUTDOWN || this == CLOSE;
        }
    }

    enum Event {
        DEADLINE,
        INTERRUPT_BEFORE,
        INTERRUPT,
        RELIEF,
        PEER_SHUTS_DOWN,
        PEER_CLOSES,
        PEER_ABORTS,
        PEER_IS_KILLED,
        PEER_CRASHES,
        PARTITION,
        PEER_HANGS,
        DEVICES_FAIL
    }

    /** The time that the default path gives a peer's device to answer, with room to spare. */
    private static final Duration RETRIES = Duration.ofSeconds(1);

    static Stall draw(Generator generator) {
        Event event = generator.oneIn(5) ? Event.DEADLINE : generator.pick(Event.values());
        return new Stall(
                generator.pick(Wait.values()),
                event,
                event == Event.DEADLINE && generator.oneIn(3) ? null : Clock.brief(generator),
                generator.oneIn(2),
                generator.pick(MemoryKind.values()),
                Duration.ofMillis(generator.oneIn(2) ? 0 : generator.random().nextInt(10_000)),
                generator.oneIn(4));
    }

    @Override
    public void play(Stage stage) {
        Line line = prepare(stage);
        Duration timeout = event != Event.DEADLINE ? Clock.ENDLESS : delay != null ? delay : stage.setup.timeout();
        long stillSince = stage.clock.now();
        stage.far().attend(isPeerStill() ? Attention.NONE : Attention.PROGRESSING);
        Call waiting = new Call(stage.nearHost, call, event == Event.INTERRUPT_BEFORE, () -> make(line, timeout));
        if (event != Event.DEADLINE && event != Event.INTERRUPT_BEFORE) {
            waiting.expectWaitingAfter(requireNonNull(delay));
        }
        long now = stage.clock.now();
        switch (event) {
            case DEADLINE -> {
                Duration patience = call == Wait.CLOSE ? stage.setup.timeout() : timeout;
                giveUp(stage, line, waiting, Kind.TIMED_OUT, waiting.startNanos + patience.toNanos());
            }
            case INTERRUPT_BEFORE -> giveUp(stage, line, waiting, Kind.INTERRUPTED, waiting.startNanos);
            case INTERRUPT -> {
                waiting.interrupt();
                giveUp(stage, line, waiting, Kind.INTERRUPTED, now);
            }
            case RELIEF -> relieve(stage, line, waiting);
            case PEER_SHUTS_DOWN, PEER_CLOSES -> endByPeer(stage, line, waiting);
            case PEER_ABORTS, PEER_IS_KILLED -> disconnect(stage, line, waiting);
            case PEER_CRASHES, PARTITION -> cutOff(stage, line, waiting);
            case PEER_HANGS -> hang(stage, line, waiting, isPeerStill() ? stillSince : now);
            case DEVICES_FAIL -> failDevices(stage, line, waiting);
        }
    }

    private boolean isPeerStill() {
        return call == Wait.TRANSFER || !peerProgresses;
    }

    private Line prepare(Stage stage) {
        if (event != Event.DEADLINE) {
            stage.nearConfig = stage.nearConfig.with(Setting.TIMEOUT, Clock.ENDLESS);
        }
        if (event == Event.INTERRUPT || event == Event.INTERRUPT_BEFORE) {
            // An interrupted abort may cost a shared receive.
            stage.nearConfig = Stage.roomy(stage.nearConfig);
        }
        boolean silent = event == Event.PEER_CRASHES || event == Event.PARTITION || event == Event.PEER_HANGS;
        if (silent && stage.setup.nearProbes().isZero()) {
            stage.nearConfig = stage.nearConfig.with(Setting.PEER_TIMEOUT, Duration.ofSeconds(16));
        }
        // A peer's close needs receives here, also after the call has ended and nobody posts them again.
        if (predecessor || event == Event.PEER_CLOSES) {
            stage.nearConfig = Stage.roomy(stage.nearConfig);
        }
        Line older = predecessor ? stage.connect() : null;
        Line line = stage.connect();
        if (older != null) {
            older.close();
            stage.awaitEnd(older.peer(), Set.of(Kind.CLOSED));
        }
        stage.far().attend(Attention.PROGRESSING);
        if (call != Wait.RECEIVE && call != Wait.TRANSFER) {
            stage.fill(line);
        }
        line.owner.endpoint.progressUntil(() -> false, idle);
        stage.settle();
        return line;
    }

    private void make(Line line, Duration timeout) {
        Channel channel = line.channel;
        Duration given = delay == null ? null : timeout;
        switch (call) {
            case RECEIVE -> line.receive(timeout);
            case SEND -> line.send(channel.maxClaimBytes(), source, given);
            case CLAIM -> {
                Payload payload = line.owner.newPayload(20);
                line.commit(channel.claim(payload.tag(), payload.length(), timeout), payload);
            }
            case FLUSH -> {
                channel.flush(timeout);
                expect(line + " is flushed after a flush", channel.isFlushed(), true);
            }
            case ROOM_FOR_LARGE_SEND, TRANSFER -> line.send(line.largeBytes(), source, given);
            case SHUTDOWN -> channel.shutdown(timeout);
            case CLOSE -> line.close();
        }
    }

    private void giveUp(Stage stage, Line line, Call waiting, Kind why, long dueNanos) {
        VerbsException thrown = waiting.expectFailure(why == Kind.TIMED_OUT ? Reason.TIMED_OUT : Reason.INTERRUPTED);
        stage.clock.expectAt("the end of " + call, dueNanos, waiting.endNanos);
        if (call.isFinal() && !(call == Wait.TRANSFER && event == Event.INTERRUPT_BEFORE)) {
            line.expectVerdict(Set.of(why));
            conclude(stage, line, why);
            stage.awaitEnd(line.peer(), Set.of(Kind.DISCONNECTED));
        } else {
            expect("a wait that leaves its channel open blames it", thrown instanceof ChannelException, false);
            stage.drain(line);
            stage.exchange(line, 9);
        }
    }

    private void relieve(Stage stage, Line line, Call waiting) {
        long now = stage.clock.now();
        if (call == Wait.RECEIVE) {
            stage.far().attend(Attention.NONE);
            line.peer().trySend(source == MemoryKind.NATIVE ? line.largeBytes() : 10, source);
        }
        stage.far().attend(Attention.POLLING);
        waiting.expectReturn();
        stage.clock.expectPromptly("the end of " + call, now, waiting.endNanos);
        if (call == Wait.SHUTDOWN || call == Wait.CLOSE) {
            conclude(stage, line, Kind.CLOSED);
            stage.awaitEnd(line.peer(), Set.of(Kind.CLOSED));
        } else {
            stage.drain(line);
        }
    }

    private void endByPeer(Stage stage, Line line, Call waiting) {
        long now = stage.clock.now();
        stage.far().attend(Attention.NONE);
        if (event == Event.PEER_CLOSES) {
            line.peer().close();
        } else {
            line.peer().channel.startShutdown(Clock.AMPLE);
        }
        stage.far().attend(Attention.POLLING);
        Kind verdict = event == Event.PEER_CLOSES && call != Wait.RECEIVE ? Kind.DISCONNECTED : Kind.CLOSED;
        // A peer that leaves throws messages away, which makes room; and no more is taken once its end is known.
        if (call == Wait.RECEIVE || (call == Wait.SHUTDOWN && verdict != Kind.CLOSED)) {
            waiting.expectFailure(Set.of(verdict));
        } else if (verdict == Kind.CLOSED && (call.isFinal() || call == Wait.FLUSH)) {
            waiting.expectReturn();
        } else if (waiting.join() != null) {
            waiting.expectFailure(EnumSet.of(Kind.CLOSED, verdict));
        }
        stage.clock.expectPromptly("the end of " + call, now, waiting.endNanos);
        Set<Kind> allowed = call == Wait.CLOSE ? EnumSet.of(verdict, Kind.CLOSED) : Set.of(verdict);
        conclude(stage, line, stage.awaitEnd(line, allowed));
        stage.awaitEnd(line.peer(), call == Wait.CLOSE && event == Event.PEER_CLOSES ? allowed : Set.of(Kind.CLOSED));
    }

    private void disconnect(Stage stage, Line line, Call waiting) {
        long now = stage.clock.now();
        if (event == Event.PEER_IS_KILLED) {
            stage.bringDown(false);
        } else {
            stage.far().attend(Attention.NONE);
            line.peer().abort();
        }
        waiting.expectFailure(Set.of(Kind.DISCONNECTED));
        stage.clock.expectPromptly("word of the peer's end", now, waiting.endNanos);
        conclude(stage, line, Kind.DISCONNECTED);
    }

    private void cutOff(Stage stage, Line line, Call waiting) {
        long now = stage.clock.now();
        if (event == Event.PARTITION) {
            stage.partition();
        } else {
            stage.bringDown(true);
        }
        // The peer's device may have taken a probe that its code never saw, and then there is nothing left to time out.
        Kind kind = waiting.expectFailure(Set.of(Kind.UNREACHABLE, Kind.PEER_SILENT))
                .kind();
        long probes = line.owner.setting(Setting.PEER_TIMEOUT).toNanos();
        long latest = now + (kind == Kind.UNREACHABLE ? probes / 4 + RETRIES.toNanos() : probes * 5 / 4);
        stage.clock.expectBetween(kind, now, stage.clock.promptlyAfter(latest), waiting.endNanos);
        expect(
                "a peer that answered until it was cut off is silent",
                kind == Kind.PEER_SILENT && !isPeerStill(),
                false);
        conclude(stage, line, kind);
        if (event == Event.PARTITION) {
            stage.healAfterLoss(line);
        }
    }

    private void hang(Stage stage, Line line, Call waiting, long stillNanos) {
        stage.far().attend(Attention.NONE);
        long now = stage.clock.now();
        waiting.expectFailure(Set.of(Kind.PEER_SILENT));
        long probes = line.owner.setting(Setting.PEER_TIMEOUT).toNanos();
        // A probe may have been on its way when the peer stopped, and so may the peer's last packet.
        long inFlight = stage.clock.promptlyAfter(0);
        stage.clock.expectBetween(
                Kind.PEER_SILENT,
                stillNanos + probes - inFlight,
                (isPeerStill() ? waiting.startNanos : now) + probes * 5 / 4 + inFlight,
                waiting.endNanos);
        conclude(stage, line, Kind.PEER_SILENT);
        stage.awaitEnd(line.peer(), Set.of(Kind.DISCONNECTED));
    }

    private void failDevices(Stage stage, Line line, Call waiting) {
        long now = stage.clock.now();
        EndpointActor near = line.owner;
        near.broken = true;
        stage.nearHost.devices().forEach(device -> stage.sim.failDevice(stage.nearHost.name(), device.name()));
        Set<Kind> local = Set.of(Kind.LOCAL_FAILURE, Kind.WORK_FAILED);
        Kind kind;
        if (call == Wait.TRANSFER && !(waiting.join() instanceof ChannelException)) {
            // A thread that was held up finds the device dead as it registers its source, before the channel knows.
            waiting.expectFailure(Reason.DEVICE_FAILED);
            kind = stage.awaitEnd(line, local);
        } else {
            kind = waiting.expectFailure(local).kind();
        }
        stage.clock.expectPromptly("word of a failed device", now, waiting.endNanos);
        conclude(stage, line, kind);
        stage.bystanding().ifPresent(other -> stage.awaitEnd(other, local));
        stage.awaitEnd(line.peer(), Set.of(Kind.DISCONNECTED, Kind.UNREACHABLE));
        stage.far().attend(Attention.NONE);
        InetSocketAddress address = stage.far().address();
        expectThrown(
                "a connect on a failed device", VerbsException.class, () -> near.startConnect(address, Clock.AMPLE));
    }

    /** The channel has ended, and its user knows; so it keeps saying why, and a close has nothing to add. */
    private static void conclude(Stage stage, Line line, Kind verdict) {
        stage.awaitEnd(line, Set.of(verdict));
        line.expectRefusals(verdict);
        line.close();
    }
}
