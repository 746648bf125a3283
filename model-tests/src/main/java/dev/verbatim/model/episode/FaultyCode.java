package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectThrown;

import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.channel.Payload;
import dev.verbatim.model.episode.EndpointActor.Attention;
import dev.verbatim.vbuf.Allocator;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import net.openhft.chronicle.bytes.Bytes;

/**
 * The user's code fails while the library is calling it. That costs one channel at most, which names the cause.
 *
 * @param after how many calls go well first
 */
record FaultyCode(Culprit culprit, Failure failure, int after, boolean smallBefore) implements Script {
    enum Culprit {
        LANDING,
        ALLOCATOR,
        SOURCE
    }

    enum Failure {
        EXCEPTION,
        /** One that the library could take for its own. */
        LIBRARY_EXCEPTION,
        ERROR,
        NO_MEMORY,
        /** Memory that is too short; from an allocator, none. */
        BAD_RESULT,
        READ_ONLY_RESULT,
        REENTRY
    }

    private static final class Tantrum extends Error {
        private static final long serialVersionUID = 1;
    }

    static FaultyCode draw(Generator generator) {
        return new FaultyCode(
                generator.pick(Culprit.LANDING, Culprit.LANDING, Culprit.ALLOCATOR, Culprit.SOURCE),
                generator.pick(Failure.values()),
                generator.pick(0, 1, 2),
                generator.oneIn(2));
    }

    @Override
    public void play(Stage stage) {
        switch (culprit) {
            case LANDING -> land(stage);
            case ALLOCATOR -> allocate(stage);
            case SOURCE -> send(stage);
        }
    }

    private Throwable newFailure() {
        return switch (failure) {
            case ERROR -> new Tantrum();
            case NO_MEMORY -> new OutOfMemoryError("the user's own");
            case LIBRARY_EXCEPTION -> new VerbsException(Reason.WORK_FAILED, "the user's own");
            default -> new IllegalStateException("the user's own");
        };
    }

    private static MemorySegment raise(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        throw (RuntimeException) thrown;
    }

    private void land(Stage stage) {
        Line line = stage.connect();
        EndpointActor near = line.owner;
        Throwable own = newFailure();
        List<Payload> asked = new ArrayList<>();
        List<MemorySegment> chosen = new ArrayList<>();
        near.endpoint.setLanding((channel, tag, length) -> {
            asked.add(new Payload(tag, (int) length));
            if (asked.size() <= after) {
                chosen.add(near.arena.allocate(length));
                return chosen.getLast();
            }
            return switch (failure) {
                case BAD_RESULT -> near.arena.allocate(length - 1);
                case READ_ONLY_RESULT -> near.arena.allocate(length).asReadOnly();
                case REENTRY -> {
                    near.endpoint.progress();
                    yield null;
                }
                default -> raise(own);
            };
        });
        for (int sent = 0; sent <= after; sent++) {
            stage.drain(line);
            stage.far().attend(Attention.NONE);
            if (smallBefore) {
                line.peer().send(3, MemoryKind.ARRAY, null);
            }
            while (!line.peer().trySend(line.largeBytes(), MemoryKind.NATIVE)) {
                stage.drain(line);
                stage.far().attend(Attention.NONE);
            }
            stage.far().attend(Attention.POLLING);
        }
        stage.awaitEnd(line, Set.of(Kind.LOCAL_FAILURE));
        near.endpoint.setLanding((_, _, _) -> null);
        List<Payload> large = line.in.payloads.stream()
                .filter(each -> each.length() > line.channel.maxClaimBytes())
                .toList();
        expect("what the landing was asked", asked, large);
        expect("the messages that a failed landing costs", line.in.undelivered(), 1);
        for (int index = 0; index < after; index++) {
            MemorySegment bytes = MemorySegment.ofArray(large.get(index).bytes());
            expect(
                    "the first wrong byte where a message landed",
                    chosen.get(index).mismatch(bytes),
                    -1L);
        }
        if (failure.compareTo(Failure.BAD_RESULT) < 0) {
            expect("the cause", line.channel.failure().orElseThrow().getCause(), own);
        }
        stage.awaitEnd(line.peer(), Set.of(Kind.DISCONNECTED));
    }

    /** The first block is the pool's, without which the endpoint cannot open. It can do without any other. */
    @SuppressWarnings("NullAway") // An allocator may break its contract.
    private void allocate(Stage stage) {
        AtomicInteger calls = new AtomicInteger();
        EndpointConfig sound = stage.nearConfig;
        stage.nearConfig = Stage.roomy(sound)
                .with(Setting.RING_SLOTS, 4)
                .with(Setting.POOL_INITIAL, 200)
                .allocator((arena, bytes) -> {
                    if (calls.getAndIncrement() < after) {
                        // Memory that is not the standard allocator's may hold anything.
                        return Allocator.standard().allocate(arena, bytes).fill((byte) 'R');
                    }
                    return switch (failure) {
                        case BAD_RESULT -> null;
                        case READ_ONLY_RESULT, REENTRY -> throw new IOException("the user's own");
                        default -> raise(newFailure());
                    };
                });
        if (after == 0) {
            expectThrown("opening without memory", VerbsException.class, stage::near);
            expect(
                    "what a failed open leaves open",
                    stage.sim.usage(stage.nearHost.name()).openObjects(),
                    0);
            stage.nearConfig = sound;
        }
        Line line = stage.connect();
        for (int left = 6; left > 0; left--) {
            stage.exchange(line, left);
        }
        if (after == 1) {
            expect("the rings of an endpoint without memory", line.owner.count(Counter.RINGS), 0L);
        }
    }

    /** The source is read in fragments during later passes, by when it has begun to throw. */
    private void send(Stage stage) {
        stage.nearConfig = Stage.roomy(stage.nearConfig);
        Line line = stage.connect();
        EndpointActor near = line.owner;
        Throwable own = failure == Failure.ERROR ? new Tantrum() : new IllegalStateException("the user's own");
        Payload payload = near.newPayload(line.largeBytes());
        Bytes<?> real = Bytes.wrapForRead(payload.bytes());
        Bytes<?> source = (Bytes<?>) Proxy.newProxyInstance(
                Bytes.class.getClassLoader(),
                new Class<?>[] {Bytes.class},
                (_, method, arguments) -> !line.isClosed() && line.count(Counter.MESSAGES_SENT) > line.out.accepted
                        ? raise(own)
                        : method.invoke(real, arguments));
        Throwable thrown = null;
        try {
            line.offer(payload, () -> line.channel.send(payload.tag(), source, Clock.AMPLE));
        } catch (ChannelException | Tantrum failed) {
            thrown = failed;
        }
        expect("the cause of a failed send", thrown instanceof ChannelException ? thrown.getCause() : thrown, own);
        expect("an error leaves the call", thrown instanceof Tantrum, own instanceof Tantrum);
        line.expectVerdict(Set.of(Kind.LOCAL_FAILURE));
        stage.awaitEnd(line.peer(), Set.of(Kind.DISCONNECTED));
        // The next packet takes over the buffer that the source was to fill.
        stage.exchange(stage.connect(), 200);
    }
}
