package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectAmong;
import static dev.verbatim.model.chain.Expectations.expectThrown;

import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.episode.EndpointActor.Attention;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The near side ends a channel that has work in both directions, while its peer helps, only makes progress, or stands
 * still. The end is orderly if it can be, and otherwise comes at its deadline; and the peer is told which it was.
 *
 * @param settled whether all that can move has moved before, which decides what would otherwise be a race
 * @param whole whether the call is the endpoint's
 * @param earlier the timeout of a shutdown that has just been started, if any
 * @param claiming whether a claim is open
 * @param receivesRest whether the last messages are taken by {@code receive}, rather than by a handler
 */
record Ending(
        Way way,
        boolean whole,
        Duration timeout,
        @Nullable Duration earlier,
        Interrupt interrupt,
        Attention peer,
        Load out,
        Load in,
        boolean claiming,
        boolean settled,
        boolean receivesRest)
        implements Script {
    enum Way {
        SHUTDOWN,
        START_SHUTDOWN,
        CLOSE,
        ABORT
    }

    enum Interrupt {
        NONE,
        BEFORE,
        /** Halfway to the deadline, if the call is sure to wait so long. */
        DURING
    }

    private enum Outlook {
        ENDS,
        STUCK,
        EITHER
    }

    static Ending draw(Generator generator) {
        Way way = generator.pick(Way.SHUTDOWN, Way.SHUTDOWN, Way.START_SHUTDOWN, Way.CLOSE, Way.CLOSE, Way.ABORT);
        return new Ending(
                way,
                generator.oneIn(3),
                generator.oneIn(3) ? Clock.brief(generator) : Clock.AMPLE,
                generator.oneIn(4) ? generator.pick(Duration.ofSeconds(2), Clock.ENDLESS) : null,
                generator.oneIn(5) && way != Way.START_SHUTDOWN
                        ? generator.pick(Interrupt.BEFORE, Interrupt.DURING)
                        : Interrupt.NONE,
                generator.pick(Attention.POLLING, Attention.POLLING, Attention.PROGRESSING, Attention.NONE),
                Load.draw(generator),
                generator.oneIn(3) ? new Load(0, 0, 0, MemoryKind.ARRAY) : Load.draw(generator),
                generator.oneIn(5),
                !generator.oneIn(3),
                generator.oneIn(2));
    }

    @Override
    public void play(Stage stage) {
        if (interrupt != Interrupt.NONE) {
            // An interrupted abort may cost a shared receive.
            stage.nearConfig = Stage.roomy(stage.nearConfig);
        }
        if (peer == Attention.NONE) {
            // Packets that cost no credit take receives too, and a rail of its own has only four to spare.
            stage.farConfig = stage.farConfig
                    .with(Setting.SHARED_RECEIVES, true)
                    .with(Setting.SHARED_RECEIVES_INITIAL, stage.farConfig.get(Setting.RING_SLOTS) + 64);
        }
        Line line = stage.connect();
        EndpointActor far = stage.far();
        List<Arena> landings = landInOwnArenas(line.owner);
        far.attend(Attention.NONE);
        in.put(line.peer());
        far.attend(peer);
        out.put(line);
        Claim claim = claiming ? line.channel.tryClaim(0, 8) : null;
        line.owedWritable |= claiming && claim == null;
        if (settled) {
            stage.settle();
        }
        far.attend(Attention.NONE);
        boolean flushed = line.channel.isFlushed();
        boolean mayLackReceives =
                peer == Attention.NONE && !stage.profile.capabilities().contains(Capability.SHARED_RECEIVE_QUEUES);
        Outlook outlook = way == Way.CLOSE && mayLackReceives
                ? Outlook.EITHER
                : outlook(line, flushed, line.peer().channel.isFlushed());
        far.attend(peer);

        Kind verdict = end(stage, line, outlook);

        if (line.quit) {
            landings.forEach(Arena::close);
            landings.clear();
        }
        if (claim != null) {
            expectClaimEnded(claim, verdict);
        }
        while (receivesRest && verdict == Kind.CLOSED && !line.over && line.in.undelivered() > 0) {
            line.receive(Duration.ZERO);
        }
        if (!line.owner.closed) {
            stage.awaitEnd(line, Set.of(verdict));
            line.expectRefusals(verdict);
            line.close();
        }
        stage.awaitEnd(line.peer(), peerVerdicts(line, verdict, outlook));
        if (outlook == Outlook.STUCK && settled && peer != Attention.POLLING && !mayLackReceives) {
            expectDropped(line, flushed);
        }
        stage.bystanding().filter(_ -> whole).ifPresent(other -> expectBystanderEnded(stage, other));
        stage.afterwards(() -> landings.forEach(Arena::close));
    }

    /** Returns the arenas, which a user who has given the channel up may close at once. */
    private static List<Arena> landInOwnArenas(EndpointActor near) {
        List<Arena> arenas = new ArrayList<>();
        near.endpoint.setLanding((_, tag, length) -> {
            if (tag % 2 == 0) {
                return null;
            }
            arenas.add(near.host.openArena());
            return arenas.getLast().allocate(length);
        });
        return arenas;
    }

    private Outlook outlook(Line line, boolean flushed, boolean peerFlushed) {
        if (way == Way.CLOSE) {
            if (peer == Attention.POLLING) {
                return Outlook.ENDS;
            }
            return !settled ? Outlook.EITHER : flushed ? Outlook.ENDS : Outlook.STUCK;
        }
        if (way == Way.ABORT) {
            return Outlook.EITHER;
        }
        if (peer == Attention.NONE || (peer == Attention.PROGRESSING && line.out.undelivered() > 0)) {
            return Outlook.STUCK;
        }
        // A shutdown that waits delivers nothing, so the peer's messages must fit the window.
        if (way == Way.START_SHUTDOWN || peerFlushed) {
            return Outlook.ENDS;
        }
        return settled ? Outlook.STUCK : Outlook.EITHER;
    }

    private Kind end(Stage stage, Line line, Outlook outlook) {
        Clock clock = stage.clock;
        long deadline = Long.MAX_VALUE;
        if (earlier != null) {
            deadline = clock.after(earlier);
            line.channel.startShutdown(earlier);
            line.owner.endpoint.progress();
            line.expectRefusals(Kind.CLOSED);
        }
        Duration patience = way == Way.CLOSE ? stage.setup.timeout() : timeout;
        Call call = new Call(stage.nearHost, way, interrupt == Interrupt.BEFORE, () -> call(line));
        deadline = Math.min(deadline, call.startNanos + patience.toNanos());
        Duration half = Duration.ofNanos((deadline - call.startNanos) / 2);
        boolean cutShort =
                interrupt == Interrupt.DURING && outlook == Outlook.STUCK && half.compareTo(Clock.PROMPT) > 0;
        long interruptNanos = call.startNanos;
        if (cutShort) {
            call.expectWaitingAfter(half).interrupt();
            interruptNanos = clock.now();
        }
        VerbsException thrown = call.join();
        long endNanos = call.endNanos;
        if (way == Way.START_SHUTDOWN) {
            clock.expectAt("the return of startShutdown", call.startNanos, endNanos);
            stage.await("the end of " + line, outlook == Outlook.ENDS ? clock.now() : deadline, () -> line.over);
            endNanos = line.overNanos;
        }
        boolean hurried = deadline - call.startNanos < Clock.AMPLE.toNanos();
        Kind verdict = line.expectVerdict(verdicts(outlook, hurried, cutShort));
        switch (verdict) {
            case TIMED_OUT -> expectAt(stage, "the end of " + line, deadline, endNanos);
            case CLOSED -> clock.expectPromptly("the end of " + line, call.startNanos, endNanos);
            default -> expectAt(stage, "the abort of " + line, interruptNanos, endNanos);
        }
        expectReported(stage, line, verdict, thrown);
        return verdict;
    }

    private void expectAt(Stage stage, String what, long dueNanos, long nanos) {
        if (whole && stage.setup.bystander() && (way == Way.SHUTDOWN || way == Way.CLOSE)) {
            // The call also waits for the other channel.
            stage.clock.expectPromptly(what, dueNanos, nanos);
        } else {
            stage.clock.expectAt(what, dueNanos, nanos);
        }
    }

    private void call(Line line) {
        EndpointActor near = line.owner;
        near.shutDown = whole;
        Runnable call = switch (way) {
            case SHUTDOWN -> whole ? () -> near.endpoint.shutdown(timeout) : () -> line.channel.shutdown(timeout);
            case START_SHUTDOWN ->
                whole ? () -> near.endpoint.startShutdown(timeout) : () -> line.channel.startShutdown(timeout);
            case CLOSE -> whole ? near::close : line::close;
            case ABORT -> whole ? near::abort : line::abort;
        };
        call.run();
    }

    private Set<Kind> verdicts(Outlook outlook, boolean hurried, boolean cutShort) {
        if (way == Way.ABORT) {
            return Set.of(Kind.ABORTED);
        }
        if (cutShort) {
            return Set.of(Kind.INTERRUPTED);
        }
        Set<Kind> allowed = EnumSet.noneOf(Kind.class);
        if (outlook != Outlook.STUCK) {
            allowed.add(Kind.CLOSED);
        }
        if (hurried || (outlook != Outlook.ENDS && interrupt != Interrupt.BEFORE)) {
            allowed.add(Kind.TIMED_OUT);
        }
        if (interrupt == Interrupt.BEFORE) {
            allowed.add(Kind.INTERRUPTED);
        }
        return allowed;
    }

    /** A shutdown throws unless it was orderly, and a close if it has lost something or run out of time. */
    private void expectReported(Stage stage, Line line, Kind verdict, @Nullable VerbsException thrown) {
        List<Throwable> all = thrown == null
                ? List.of()
                : Stream.concat(Stream.of(thrown), Stream.of(thrown.getSuppressed()))
                        .toList();
        String far = line.channel.remoteAddress().getHostString() + ":";
        List<Kind> reported = all.stream()
                .filter(each -> !stage.setup.bystander()
                        || String.valueOf(each.getMessage()).contains(far))
                .map(each -> ((ChannelException) each).kind())
                .toList();
        boolean lost = verdict == Kind.TIMED_OUT || line.count(Counter.DROPPED_MESSAGES) > 0;
        List<List<Kind>> allowed;
        if (verdict == Kind.CLOSED || way == Way.ABORT || way == Way.START_SHUTDOWN) {
            allowed = List.of(List.of());
        } else {
            allowed = way == Way.SHUTDOWN || lost ? List.of(List.of(verdict)) : List.of(List.of(), List.of(verdict));
        }
        expectAmong("what " + way + " threw", reported, allowed);
    }

    /** An abort leaves the claim with its user, and any other end takes it away. */
    private void expectClaimEnded(Claim claim, Kind verdict) {
        if (way != Way.ABORT || earlier != null) {
            expectThrown("a commit after the end has begun", IllegalStateException.class, claim::commit);
        } else if (!whole) {
            claim.putLong(0, 1);
            expect(
                    "why a commit fails",
                    expectThrown("a commit", ChannelException.class, claim::commit)
                            .kind(),
                    verdict);
        }
        if (way != Way.ABORT || !whole) {
            claim.close();
        }
    }

    private Set<Kind> peerVerdicts(Line line, Kind verdict, Outlook outlook) {
        Set<Kind> either = Set.of(Kind.CLOSED, Kind.DISCONNECTED);
        if (way == Way.ABORT || outlook == Outlook.STUCK || (way == Way.CLOSE && line.in.undelivered() > 0)) {
            return Set.of(Kind.DISCONNECTED);
        }
        if (verdict != Kind.CLOSED) {
            return either;
        }
        boolean peerMayBeReading = in.reads() > 0 && (!settled || peer == Attention.NONE);
        return way == Way.CLOSE && peerMayBeReading ? either : Set.of(Kind.CLOSED);
    }

    private void expectDropped(Line line, boolean flushed) {
        long dropped = line.count(Counter.DROPPED_MESSAGES);
        expect(line + " has dropped messages", dropped > 0, !flushed);
        if (out.large() == 0 || flushed) {
            expect("the messages that " + line + "'s peer lacks", (long) line.out.undelivered(), dropped);
        }
        String failure = line.channel.failure().orElseThrow().getMessage();
        expect("'" + failure + "' says how much", failure.contains(dropped + " messages had not left"), !flushed);
    }

    private void expectBystanderEnded(Stage stage, Line other) {
        Set<Kind> allowed = EnumSet.of(way == Way.ABORT ? Kind.ABORTED : Kind.CLOSED);
        if (way != Way.ABORT && way != Way.CLOSE && timeout.compareTo(Clock.AMPLE) < 0) {
            allowed.add(Kind.TIMED_OUT);
        }
        if (way != Way.ABORT && interrupt != Interrupt.NONE) {
            allowed.add(Kind.INTERRUPTED);
        }
        stage.awaitEnd(other, allowed);
    }
}
