package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.ChannelAction.AccessKind;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.episode.EndpointActor.Attention;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A call waits in stages. The peer lets the first take a good part of the timeout, and never ends the last. The call still
 * has one deadline.
 *
 * @param percent of the timeout that the first stage takes
 */
record Instalments(Wait call, int percent, MemoryKind source, AccessKind access) implements Script {
    enum Wait {
        ROOM_THEN_TRANSFER,
        OPENING_THEN_TRANSFER,
        OPENING_THEN_MESSAGE,
        OPENING_THEN_ACCESS,
        ANSWER_THEN_RAILS,
        /** This and the rest wait for a backlog, and then for a transfer. */
        FLUSH,
        SHUTDOWN,
        CLOSE,
        ENDPOINT_SHUTDOWN,
        ENDPOINT_CLOSE
    }

    private static final Duration TIMEOUT = Clock.AMPLE.multipliedBy(2);

    /** The timeout if the peer crashes, which is well within the retries of the default path. */
    private static final Duration SHORT_TIMEOUT = Duration.ofMillis(60);

    static Instalments draw(Generator generator) {
        return new Instalments(
                generator.oneIn(4) ? Wait.ROOM_THEN_TRANSFER : generator.pick(Wait.values()),
                generator.random().nextInt(20, 50),
                generator.pick(MemoryKind.values()),
                generator.pick(AccessKind.values()));
    }

    @Override
    public void play(Stage stage) {
        stage.nearConfig = Stage.roomy(stage.nearConfig).with(Setting.TIMEOUT, TIMEOUT);
        if (call == Wait.OPENING_THEN_ACCESS || call == Wait.ANSWER_THEN_RAILS) {
            crashAfterAnswering(stage);
        } else {
            stopAtLanding(stage);
        }
    }

    private void stopAtLanding(Stage stage) {
        Line line = prepare(stage);
        EndpointActor far = stage.far();
        AtomicBoolean over = new AtomicBoolean();
        far.endpoint.setLanding((_, _, _) -> {
            while (!over.get()) {
                far.host.sleep(Clock.PROMPT.dividedBy(3));
            }
            return null;
        });
        Call waiting = new Call(stage.nearHost, call, false, () -> make(line));
        waiting.expectWaitingAfter(share(TIMEOUT));
        far.attend(Attention.POLLING);
        waiting.expectFailure(Reason.TIMED_OUT);
        over.set(true);
        long due = waiting.startNanos + TIMEOUT.toNanos();
        if (call == Wait.ENDPOINT_CLOSE) {
            // It goes on to free everything.
            stage.clock.expectPromptly("the end of " + call, due, waiting.endNanos);
        } else {
            stage.clock.expectAt("the end of " + call, due, waiting.endNanos);
        }
        if (call == Wait.FLUSH || call == Wait.OPENING_THEN_MESSAGE) {
            stage.drain(line);
        } else {
            stage.awaitEnd(line, Set.of(Kind.TIMED_OUT));
            if (call == Wait.OPENING_THEN_TRANSFER) {
                // The peer was held up in its landing before it had heard of the channel.
                stage.settle();
            }
            stage.awaitEnd(line.peer(), Set.of(Kind.DISCONNECTED));
        }
    }

    /** Leaves the peer standing still. */
    private Line prepare(Stage stage) {
        if (call == Wait.OPENING_THEN_TRANSFER || call == Wait.OPENING_THEN_MESSAGE) {
            return stage.near().startConnect(stage.far().address(), Clock.ENDLESS);
        }
        if (call == Wait.ROOM_THEN_TRANSFER) {
            Line line = stage.connect();
            stage.far().attend(Attention.PROGRESSING);
            stage.fill(line);
            stage.far().attend(Attention.NONE);
            return line;
        }
        stage.nearConfig = stage.nearConfig.with(Setting.BACKLOG, 16);
        Line line = stage.connect();
        stage.settle();
        stage.far().attend(Attention.NONE);
        while (line.count(Counter.BACKLOG) < 8) {
            expect("a backlog has room", line.trySend(line.channel.maxClaimBytes(), source), true);
        }
        expect("a backlog has room", line.trySend(line.largeBytes(), source), true);
        return line;
    }

    private void make(Line line) {
        EndpointActor near = line.owner;
        switch (call) {
            case ROOM_THEN_TRANSFER, OPENING_THEN_TRANSFER ->
                line.send(near.endpoint.config().get(Setting.BUFFER_BYTES) + 700, source, TIMEOUT);
            case OPENING_THEN_MESSAGE -> line.receive(TIMEOUT);
            case FLUSH -> line.channel.flush(TIMEOUT);
            case SHUTDOWN -> line.channel.shutdown(TIMEOUT);
            case CLOSE -> line.close();
            case ENDPOINT_SHUTDOWN -> {
                near.shutDown = true;
                near.endpoint.shutdown(TIMEOUT);
            }
            case ENDPOINT_CLOSE -> near.close();
            case OPENING_THEN_ACCESS, ANSWER_THEN_RAILS -> throw new IllegalStateException("nothing lands");
        }
    }

    /** Only a crash stops the peer's device. It may come too late, and then the call succeeds. */
    private void crashAfterAnswering(Stage stage) {
        EndpointActor near = stage.near();
        EndpointActor far = stage.far();
        InetSocketAddress address = far.address();
        near.unseenFailures = -1;
        Call waiting;
        if (call == Wait.ANSWER_THEN_RAILS) {
            waiting = new Call(
                    near.host,
                    call,
                    false,
                    () -> near.given(near.endpoint.connect(address, stage.nextNumber(), SHORT_TIMEOUT)));
            near.host.sleep(share(SHORT_TIMEOUT));
            far.endpoint.progressUntil(() -> far.count(Counter.CHANNELS) > 0, SHORT_TIMEOUT);
            near.host.sleep(Duration.ofMillis(1));
        } else {
            boolean atomics = stage.profile.capabilities().contains(Capability.ATOMICS);
            RemoteMemory remote = far.endpoint
                    .expose(
                            far.arena.allocate(Long.BYTES, Long.BYTES),
                            Access.REMOTE_READ,
                            Access.REMOTE_WRITE,
                            atomics ? Access.REMOTE_ATOMIC : Access.REMOTE_READ)
                    .handle();
            Channel channel = near.startConnect(address, Clock.ENDLESS).channel;
            waiting = new Call(near.host, call, false, () -> reach(channel, remote, atomics));
            near.host.sleep(share(SHORT_TIMEOUT));
            for (int left = 2000; left > 0 && channel.state() == Channel.State.CONNECTING; left--) {
                far.endpoint.progress();
                near.host.sleep(Duration.ofNanos(500));
            }
        }
        stage.bringDown(true);
        if (waiting.join() != null) {
            waiting.expectFailure(Reason.TIMED_OUT);
            stage.clock.expectAt("the end of " + call, waiting.startNanos + SHORT_TIMEOUT.toNanos(), waiting.endNanos);
        }
        near.lines.stream()
                .filter(line -> !line.equals(stage.bystanding().orElse(null)))
                .forEach(Line::abort);
    }

    private void reach(Channel channel, RemoteMemory remote, boolean atomics) {
        MemorySegment word = MemorySegment.ofArray(new long[1]);
        switch (atomics ? access : AccessKind.READ) {
            case READ -> channel.read(remote, 0, word, SHORT_TIMEOUT);
            case WRITE -> channel.write(remote, 0, word, SHORT_TIMEOUT);
            case FETCH_ADD -> expect(access, channel.fetchAdd(remote, 0, 1, SHORT_TIMEOUT), 0L);
            case COMPARE_SWAP -> expect(access, channel.compareSwap(remote, 0, 0, 1, SHORT_TIMEOUT), 0L);
        }
    }

    private Duration share(Duration timeout) {
        return timeout.multipliedBy(percent).dividedBy(100);
    }
}
