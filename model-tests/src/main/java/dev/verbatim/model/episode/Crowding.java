package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectThrown;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.episode.EndpointActor.Attention;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Each pass of the near endpoint finds a new message. What else needs its attention must get it even so. */
record Crowding(Concern concern, int rounds) implements Script {
    enum Concern {
        DEADLINE_OF_A_WAIT,
        INTERRUPT,
        DEADLINE_OF_A_CONNECT,
        NEW_PEER,
        LOST_PEER,
        /** A second channel has one message, behind many of the first. */
        FAIRNESS
    }

    /** Longer than a fault holds a packet back. */
    private static final Duration ROUND = Duration.ofMillis(2);

    /** A busy endpoint looks for connection events once in 64 polls, and a set-up takes a few more. */
    private static final int MOST_ROUNDS = 90;

    private static final int ROUNDS_PER_LOSS = 70;

    static Crowding draw(Generator generator) {
        return new Crowding(generator.pick(Concern.values()), generator.pick(1, 5, 20));
    }

    @Override
    public void play(Stage stage) {
        stage.nearConfig =
                Stage.roomy(stage.nearConfig).with(Setting.WINDOW, 48).with(Setting.RING_SLOTS, 0);
        Line line = stage.connect();
        EndpointActor near = line.owner;
        EndpointActor far = stage.far();
        Line second = concern == Concern.LOST_PEER || concern == Concern.FAIRNESS ? stage.connect() : line;
        stage.settle();
        far.attend(Attention.NONE);
        Duration timeout = ROUND.multipliedBy(rounds);
        switch (concern) {
            case DEADLINE_OF_A_WAIT, INTERRUPT -> waitAmidWork(stage, line, timeout);
            case DEADLINE_OF_A_CONNECT -> {
                try (Listener deaf = far.host.listen(far.host.resolve(far.host.name() + ":0"))) {
                    long due = stage.clock.after(timeout);
                    Line doomed = near.startConnect(deaf.address(), timeout);
                    crowd(stage, line, () -> doomed.over);
                    doomed.expectVerdict(Set.of(Kind.TIMED_OUT));
                    stage.clock.expectBetween(
                            "the end of a connect",
                            due,
                            stage.clock.justAfter(due + ROUND.toNanos()),
                            doomed.overNanos);
                }
            }
            case NEW_PEER -> {
                Line caller = far.startConnect(near.address(), Clock.ENDLESS);
                crowd(stage, line, () -> caller.peer != null);
            }
            case LOST_PEER -> {
                second.peer().abort();
                crowd(stage, line, () -> second.over);
                second.expectVerdict(Set.of(Kind.DISCONNECTED));
            }
            case FAIRNESS -> {
                IntStream.range(0, 40).forEach(_ -> line.peer().trySend(0, MemoryKind.ARRAY));
                far.attend(Attention.POLLING);
                stage.settle();
                far.attend(Attention.NONE);
                second.peer().send(0, MemoryKind.ARRAY, null);
                stage.settle();
                for (int left = 20; left > 0; left -= rounds) {
                    near.endpoint.poll(rounds, near);
                }
                near.endpoint.poll(1, near);
                expect("what the second channel still waits for", second.in.undelivered(), 0);
            }
        }
        stage.drain(line);
    }

    private void crowd(Stage stage, Line line, BooleanSupplier done) {
        for (int round = 0; !done.getAsBoolean(); round++) {
            expect(concern + " is left waiting", round > MOST_ROUNDS + ROUNDS_PER_LOSS * stage.clock.losses(), false);
            feed(line);
            line.owner.endpoint.poll(line.owner);
        }
    }

    private void waitAmidWork(Stage stage, Line line, Duration timeout) {
        Endpoint endpoint = line.owner.endpoint;
        boolean interrupted = concern == Concern.INTERRUPT;
        AtomicInteger asked = new AtomicInteger();
        BooleanSupplier never = () -> {
            expect("a wait goes on", asked.incrementAndGet() > rounds + 2, false);
            feed(line);
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            return false;
        };
        new Call(stage.nearHost, concern, false, () -> {
                    if (interrupted) {
                        VerbsException end = expectThrown(
                                concern, VerbsException.class, () -> endpoint.progressUntil(never, Clock.AMPLE));
                        expect("why a wait ended", end.reason(), Reason.INTERRUPTED);
                        expect("the interrupt flag", Thread.interrupted(), true);
                    } else {
                        expect("a wait's result", endpoint.progressUntil(never, timeout), false);
                    }
                })
                .expectReturn();
    }

    private static void feed(Line line) {
        EndpointActor far = line.peer().owner;
        far.endpoint.poll(far);
        line.peer().trySend(1, MemoryKind.ARRAY);
        line.owner.host.sleep(ROUND);
    }
}
