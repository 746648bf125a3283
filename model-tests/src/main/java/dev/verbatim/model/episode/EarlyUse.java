package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectThrown;
import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.channel.Payload;
import dev.verbatim.model.episode.EndpointActor.Attention;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Channels are used before both ends know them to be open: by calls on one that is still connecting, or by peers that
 * connect, send and leave before their channels are accepted. Nothing is lost, and the events keep their order.
 */
@SuppressWarnings("CheckReturnValue") // Calls that must throw have no result.
record EarlyUse(Use use, int callers, Duration delay, boolean waitsToAccept) implements Script {
    enum Use {
        TRY_SEND,
        TRY_CLAIM,
        TRY_READ,
        SEND,
        LARGE_SEND,
        CLAIM,
        READ,
        RECEIVE,
        HASTY_PEERS
    }

    static EarlyUse draw(Generator generator) {
        return new EarlyUse(
                generator.oneIn(3) ? Use.HASTY_PEERS : generator.pick(Use.values()),
                generator.pick(1, 1, 1, 1, 3, 3, 18),
                Duration.ofNanos(generator.random().nextInt(generator.pick(100_000, 2_000_000))),
                generator.oneIn(2));
    }

    @Override
    public void play(Stage stage) {
        if (use == Use.HASTY_PEERS) {
            acceptLate(stage);
            return;
        }
        EndpointActor near = stage.near();
        EndpointActor far = stage.far();
        Line line = near.startConnect(far.address(), Clock.AMPLE);
        Channel channel = line.channel;
        expect("the state of a new channel", channel.state(), Channel.State.CONNECTING);
        expect("a new channel is flushed", channel.isFlushed(), true);
        expect("a new channel has a message", channel.tryReceive() != null, false);
        expectThrown("the limit of a new channel", IllegalStateException.class, channel::maxMessageBytes);
        expectThrown("a claim of less than nothing", IllegalArgumentException.class, () -> channel.tryClaim(0, -1));
        Call call = new Call(
                near.host,
                use,
                false,
                () -> make(line, requireNonNull(far.exposed).handle()));
        near.host.sleep(delay);
        far.attend(Attention.POLLING);
        if (use == Use.RECEIVE) {
            far.attend(Attention.NONE);
            Line other = far.given(far.endpoint.accept(Clock.AMPLE));
            other.send(4, MemoryKind.ARRAY, null);
            far.attend(Attention.POLLING);
        }
        call.expectReturn();
        stage.await("a channel to open", () -> line.announced && line.peer != null);
        stage.drain(line);
    }

    private void make(Line line, RemoteMemory remote) {
        Channel channel = line.channel;
        MemorySegment word = MemorySegment.ofArray(new byte[Long.BYTES]);
        switch (use) {
            case TRY_SEND -> expect("a send is taken too early", line.trySend(5, MemoryKind.ARRAY), false);
            case TRY_CLAIM -> expect("a claim is granted too early", channel.tryClaim(0, 5) != null, false);
            case TRY_READ -> expect("a read is taken too early", channel.tryRead(remote, 0, word, 0), false);
            case SEND -> line.send(5, MemoryKind.ARRAY, null);
            case LARGE_SEND -> line.send(5000, MemoryKind.NATIVE, null);
            case CLAIM -> {
                Payload payload = line.owner.newPayload(30);
                line.commit(channel.claim(payload.tag(), payload.length(), Clock.AMPLE), payload);
            }
            case READ -> {
                channel.read(remote, 0, word, Clock.AMPLE);
                expect(
                        "the bytes that a read has",
                        word.mismatch(MemorySegment.ofArray(EndpointActor.EXPOSED.bytes())),
                        8L);
            }
            case RECEIVE -> line.receive(Clock.AMPLE);
            case HASTY_PEERS -> throw new IllegalStateException("this is no call");
        }
        line.owedWritable |= use == Use.TRY_CLAIM || use == Use.TRY_READ;
    }

    /** With one rail a caller needs just the answer, and can be gone before the near side runs again. */
    private void acceptLate(Stage stage) {
        stage.nearConfig = Stage.roomy(stage.nearConfig)
                .with(Setting.WINDOW, 8)
                .with(Setting.SHARED_RECEIVES_INITIAL, 8 * callers + 48);
        stage.farConfig = stage.farConfig.with(Setting.DEVICES, List.of()).with(Setting.RAILS, 1);
        EndpointActor near = stage.near();
        EndpointActor far = stage.far();
        long before = near.count(Counter.CHANNELS);
        List<Line> lines = Stream.generate(() -> far.startConnect(near.address(), Clock.AMPLE))
                .limit(callers)
                .toList();
        far.attend(Attention.POLLING);
        near.host.sleep(delay);
        near.endpoint.progressUntil(() -> near.count(Counter.CHANNELS) == before + callers, Clock.AMPLE);
        far.attend(Attention.NONE);
        for (Line line : lines) {
            expect(line + " opens", far.endpoint.progressUntil(line.channel::isOpen, Clock.AMPLE), true);
            if (delay.toNanos() % 3 > 0) {
                line.send(6, MemoryKind.ARRAY, null);
            }
            line.close();
        }
        near.host.sleep(delay);
        for (int left = callers; waitsToAccept && left > 0; left--) {
            near.given(near.endpoint.accept(Clock.AMPLE));
        }
        stage.await("every caller to be accepted", () -> lines.stream().allMatch(line -> line.peer != null));
        lines.forEach(line -> stage.awaitEnd(line.peer(), Set.of(Kind.CLOSED)));
    }
}
