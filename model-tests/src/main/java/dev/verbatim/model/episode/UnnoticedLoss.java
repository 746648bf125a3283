package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.episode.EndpointActor.Attention;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A channel is lost while its user is not looking, and is then closed. The close throws if a message may be missing and
 * nothing has said so, and otherwise does not.
 *
 * @param whole whether the close is the endpoint's
 */
record UnnoticedLoss(Fate messages, Word word, boolean whole, int count) implements Script {
    /** What became of the last messages. */
    enum Fate {
        ACKNOWLEDGED,
        UNACKNOWLEDGED,
        IN_THE_BACKLOG,
        /** They were reads, and never ended. */
        UNFINISHED_ACCESSES
    }

    /** What the user hears before the close. */
    enum Word {
        /** It does not even make progress. */
        NONE_YET,
        NONE,
        EVENT,
        REFUSAL,
        ASKED_FOR
    }

    static UnnoticedLoss draw(Generator generator) {
        return new UnnoticedLoss(
                generator.pick(Fate.values()),
                generator.oneIn(3) ? Word.NONE : generator.pick(Word.values()),
                generator.oneIn(3),
                generator.pick(1, 1, 2, 5));
    }

    @Override
    public void play(Stage stage) {
        Line line = stage.connect();
        EndpointActor near = line.owner;
        if (messages == Fate.IN_THE_BACKLOG) {
            stage.far().attend(Attention.PROGRESSING);
            stage.fill(line);
        } else if (messages == Fate.ACKNOWLEDGED) {
            IntStream.range(0, count).forEach(length -> line.send(length, MemoryKind.ARRAY, Clock.AMPLE));
        }
        stage.settle();
        stage.far().attend(Attention.NONE);
        boolean cutOff = messages == Fate.UNACKNOWLEDGED || messages == Fate.UNFINISHED_ACCESSES;
        Kind cause = cutOff ? Kind.UNREACHABLE : Kind.DISCONNECTED;
        if (cutOff) {
            stage.partition();
            for (int length = 1; length <= count; length++) {
                if (messages == Fate.UNACKNOWLEDGED) {
                    line.trySend(length, MemoryKind.ARRAY);
                } else {
                    line.tryRead(length);
                }
            }
        } else {
            line.peer().abort();
        }
        if (word != Word.NONE_YET) {
            expect(line + " ends", near.endpoint.progressUntil(line::isClosed, Clock.AMPLE), true);
        }
        switch (word) {
            case NONE_YET, NONE -> {}
            case EVENT -> stage.awaitEnd(line, Set.of(cause));
            case REFUSAL -> line.expectRefusals(cause);
            case ASKED_FOR -> line.expectVerdict(Set.of(cause));
        }

        Call close = new Call(near.host, "a close", false, whole ? near::close : line::close);

        if (messages != Fate.ACKNOWLEDGED && (word == Word.NONE_YET || word == Word.NONE)) {
            close.expectFailure(Set.of(cause));
        } else {
            close.expectReturn();
        }
        line.close();
        if (cutOff) {
            stage.healAfterLoss(line);
        }
    }
}
