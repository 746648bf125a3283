package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectThrown;
import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.channel.Payload;
import dev.verbatim.model.episode.EndpointActor.Attention;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A handler does more than look: it throws, or uses its endpoint and its channel. No event is lost or repeated, and the
 * message in hand stays whole.
 *
 * @param period how many events pass between two deeds
 * @param limit of the polls
 * @param peerEnds whether the peer starts a shutdown right behind its messages
 */
record Handling(Deed deed, int period, int limit, Load in, Load out, boolean peerEnds) implements Script {
    enum Deed {
        THROWS,
        THROWS_AN_ERROR,
        POLLS_OR_CLOSES_ITS_ENDPOINT,
        WAITS_AND_ANSWERS,
        CLAIMS_AND_ANSWERS_LATER,
        RECEIVES,
        PAUSES,
        ABORTS,
        CLOSES
    }

    private static final class Tantrum extends Error {
        private static final long serialVersionUID = 1;
    }

    /** What one run has seen. */
    private static final class Notes {
        final Deque<Throwable> thrown = new ArrayDeque<>();
        final Deque<Runnable> afterPoll = new ArrayDeque<>();

        @Nullable
        Message stale;
    }

    static Handling draw(Generator generator) {
        return new Handling(
                generator.pick(Deed.values()),
                generator.pick(1, 1, 2, 3),
                generator.pick(0, 1, 2, 64),
                new Load(generator.pick(1, 2, 6, 20), generator.pick(0, 0, 2), 0, MemoryKind.NATIVE),
                Load.draw(generator),
                generator.oneIn(2));
    }

    @Override
    public void play(Stage stage) {
        Line line = stage.connect();
        EndpointActor near = line.owner;
        stage.far().attend(Attention.NONE);
        in.put(line.peer());
        if (peerEnds) {
            line.peer().channel.startShutdown(Clock.ENDLESS);
        }
        stage.far().attend(Attention.POLLING);
        out.put(line);
        if (period > 1) {
            stage.settle();
        }
        Notes notes = new Notes();
        near.onMessage = (_, message) -> {
            notes.stale = message;
            if (near.events % period == 0) {
                Payload inHand = line.in.payloads.get(line.in.delivered - 1);
                commit(stage, line, notes);
                inHand.expectIn("a handler", message);
            }
        };
        near.afterEvent = () -> throwIfDue(near, notes);
        BooleanSupplier done = () -> (peerEnds || line.quit) ? line.over : line.awaitsNothing();
        long since = stage.clock.now();
        while (!done.getAsBoolean()) {
            int events = near.events;
            poll(stage, near, notes);
            since = near.events > events ? stage.clock.now() : since;
            stage.clock.expectPromptly("the next event of " + line, since, stage.clock.now());
        }
        near.afterEvent = () -> {};
        expectThrown("a message after its handler", IllegalStateException.class, requireNonNull(notes.stale)::tag);
        if (line.quit) {
            stage.awaitEnd(line.peer(), Set.of(Kind.CLOSED, Kind.DISCONNECTED));
        } else if (peerEnds) {
            line.expectVerdict(Set.of(Kind.CLOSED));
            stage.awaitEnd(line.peer(), Set.of(Kind.CLOSED));
        } else {
            stage.drain(line);
        }
    }

    private void throwIfDue(EndpointActor near, Notes notes) {
        if (near.events % period == 0 && deed == Deed.THROWS) {
            VerbsException own = new ChannelException(Kind.DISCONNECTED, "the handler's own", null);
            notes.thrown.add(own);
            throw own;
        }
        if (near.events % period == 0 && deed == Deed.THROWS_AN_ERROR) {
            Tantrum own = new Tantrum();
            notes.thrown.add(own);
            throw own;
        }
    }

    private void poll(Stage stage, EndpointActor near, Notes notes) {
        try {
            int events = near.events;
            near.endpoint.poll(limit, near);
            expect("a poll keeps its limit", near.events - events <= limit, true);
            if (near.events == events) {
                near.poll(Duration.ofMillis(10));
            }
        } catch (ChannelException | Tantrum thrown) {
            if (!thrown.equals(notes.thrown.poll())) {
                throw thrown;
            }
        }
        expect("what a handler threw and its poll did not", List.copyOf(notes.thrown), List.of());
        while (!notes.afterPoll.isEmpty()) {
            stage.settle();
            notes.afterPoll.remove().run();
        }
    }

    private void commit(Stage stage, Line line, Notes notes) {
        EndpointActor near = line.owner;
        switch (deed) {
            case THROWS, THROWS_AN_ERROR -> {}
            case POLLS_OR_CLOSES_ITS_ENDPOINT -> {
                List<Runnable> calls = List.of(
                        () -> near.endpoint.poll(near),
                        () -> near.endpoint.poll(near, Duration.ZERO),
                        near.endpoint::close,
                        near.endpoint::abort);
                expectThrown(
                        "a call from a handler", IllegalStateException.class, calls.get(near.events % calls.size()));
            }
            // The peer's last message may be answered too, however long that takes.
            case WAITS_AND_ANSWERS -> {
                int events = near.events;
                near.endpoint.progressUntil(() -> false, Duration.ofNanos(200_000));
                line.send(near.events % 3 == 0 ? line.largeBytes() : 12, MemoryKind.NATIVE, null);
                expect("the events that a wait delivers", near.events - events, 0);
            }
            case CLAIMS_AND_ANSWERS_LATER -> {
                if (line.in.undelivered() == 0) {
                    Payload answer = near.newPayload(12);
                    Claim claim = line.channel.claim(answer.tag(), answer.length(), Clock.AMPLE);
                    notes.afterPoll.add(() -> line.commit(claim, answer));
                }
            }
            case RECEIVES -> {
                // The message in hand may have the last credit, so the next need not come.
                try (RetainedMessage next = line.in.undelivered() > 0 ? line.channel.tryReceive() : null) {
                    if (next != null) {
                        line.take(next);
                    }
                }
            }
            case PAUSES -> {
                line.pause(true);
                notes.afterPoll.add(() -> {
                    near.poll(Duration.ZERO);
                    line.pause(false);
                });
            }
            case ABORTS -> line.abort();
            case CLOSES -> {
                long start = stage.clock.now();
                line.close();
                stage.clock.expectPromptly("the end of a close", start, stage.clock.now());
            }
        }
    }
}
