package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.channel.Payload;
import dev.verbatim.model.episode.EndpointActor.Attention;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A channel is to end while something of the user's is open or running. The end waits for that, and then goes ahead by
 * itself. An end that need not wait leaves the user's memory alone from then on.
 */
record Holdup(Hold hold, End end, Duration time) implements Script {
    enum Hold {
        CLAIM_TO_COMMIT,
        CLAIM_TO_ABORT,
        ACCESSES,
        LARGE_RECEIVE
    }

    enum End {
        PEER_SHUTS_DOWN,
        SHUTDOWN,
        CLOSE,
        ABORT
    }

    private static final int READS = 24;
    private static final int LARGE_BYTES = 60_000;

    static Holdup draw(Generator generator) {
        Hold hold = generator.pick(Hold.values());
        End end = switch (hold) {
            case CLAIM_TO_COMMIT, CLAIM_TO_ABORT -> End.PEER_SHUTS_DOWN;
            case ACCESSES -> generator.pick(End.PEER_SHUTS_DOWN, End.SHUTDOWN, End.CLOSE);
            case LARGE_RECEIVE -> generator.pick(End.values());
        };
        return new Holdup(hold, end, Clock.brief(generator));
    }

    @Override
    public void play(Stage stage) {
        stage.nearConfig = Stage.roomy(stage.nearConfig).with(Setting.MAX_PENDING, READS);
        Line line = stage.connect();
        stage.settle();
        switch (hold) {
            case CLAIM_TO_COMMIT, CLAIM_TO_ABORT -> claim(stage, line);
            case ACCESSES -> {
                for (int left = READS; left > 0; left--) {
                    line.tryRead(EndpointActor.EXPOSED.length());
                }
                end(stage, line);
                expectOrderlyEnd(stage, line);
            }
            case LARGE_RECEIVE -> land(stage, line);
        }
    }

    private void claim(Stage stage, Line line) {
        Payload payload = line.owner.newPayload(20);
        try (Claim claim = line.channel.claim(payload.tag(), payload.length(), Clock.AMPLE)) {
            end(stage, line);
            stage.settle();
            line.owner.poll(time);
            Stage.expectOpen(line);
            if (hold == Hold.CLAIM_TO_COMMIT) {
                line.commit(claim, payload);
            }
        }
        expectOrderlyEnd(stage, line);
    }

    private void land(Stage stage, Line line) {
        EndpointActor near = line.owner;
        List<MemorySegment> chosen = new ArrayList<>();
        near.endpoint.setLanding((_, _, length) -> {
            chosen.add(near.arena.allocate(length));
            return chosen.getLast();
        });
        stage.far().attend(Attention.NONE);
        expect("an idle channel has room", line.peer().trySend(LARGE_BYTES, MemoryKind.NATIVE), true);
        stage.far().attend(Attention.POLLING);
        expect("a landing is asked", near.endpoint.progressUntil(() -> !chosen.isEmpty(), Clock.AMPLE), true);
        near.endpoint.setLanding((_, _, _) -> null);
        near.endpoint.progressUntil(() -> false, Duration.ofNanos(time.toNanos() % 10_000));
        end(stage, line);
        if (line.quit) {
            MemorySegment memory = chosen.getFirst().fill((byte) 0);
            stage.settle();
            expect(
                    "the first byte that landed after the end",
                    memory.mismatch(MemorySegment.ofArray(new byte[LARGE_BYTES])),
                    -1L);
            stage.awaitEnd(line.peer(), Set.of(Kind.CLOSED, Kind.DISCONNECTED, Kind.WORK_FAILED));
        } else {
            expectOrderlyEnd(stage, line);
        }
    }

    private void end(Stage stage, Line line) {
        switch (end) {
            case PEER_SHUTS_DOWN -> {
                stage.far().attend(Attention.NONE);
                line.peer().channel.startShutdown(Clock.ENDLESS);
                stage.far().attend(Attention.POLLING);
            }
            case SHUTDOWN -> line.channel.startShutdown(Clock.ENDLESS);
            case CLOSE -> line.close();
            case ABORT -> line.abort();
        }
    }

    private static void expectOrderlyEnd(Stage stage, Line line) {
        stage.awaitEnd(line, Set.of(Kind.CLOSED));
        stage.awaitEnd(line.peer(), Set.of(Kind.CLOSED));
    }
}
