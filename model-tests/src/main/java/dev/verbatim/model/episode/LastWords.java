package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.episode.EndpointActor.Attention;
import java.time.Duration;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * While the near side stands still, its peer uses up all its credit and goes. What has arrived is delivered before the
 * end, whatever the near side does first.
 *
 * @param slowly whether it then works between its polls
 * @param ringSlots of the near side, which may be more than a few passes take
 */
record LastWords(Exit exit, Comeback comeback, boolean slowly, int ringSlots) implements Script {
    enum Exit {
        CLOSES,
        ABORTS,
        IS_KILLED
    }

    enum Comeback {
        POLLS,
        RECEIVES,
        SENDS,
        SHUTS_DOWN
    }

    static LastWords draw(Generator generator) {
        return new LastWords(
                generator.pick(Exit.values()),
                generator.pick(Comeback.values()),
                !generator.oneIn(3),
                generator.pick(0, 3, 100, 100));
    }

    @Override
    public void play(Stage stage) {
        stage.nearConfig =
                stage.withRing(stage.nearConfig, ringSlots).with(Setting.SHARED_RECEIVES_INITIAL, ringSlots + 48);
        Line line = stage.connect();
        Line other = line.peer();
        stage.settle();
        stage.far().attend(Attention.NONE);
        long credits = other.count(other.count(Counter.RING_SLOTS) > 0 ? Counter.RING_CREDITS : Counter.WINDOW_CREDITS);
        for (int sent = 0; sent < credits; sent++) {
            other.send(sent % 24, MemoryKind.ARRAY, null);
        }
        if (exit == Exit.CLOSES) {
            other.close();
        } else {
            other.owner.endpoint.progressUntil(() -> false, Clock.AMPLE);
            expect(other + " is flushed within its credit", other.channel.isFlushed(), true);
            if (exit == Exit.ABORTS) {
                other.abort();
            } else {
                stage.bringDown(false);
            }
        }
        stage.nearHost.sleep(Clock.PROMPT);
        switch (comeback) {
            case POLLS -> {}
            case RECEIVES -> IntStream.range(0, line.in.undelivered()).forEach(_ -> line.receive(Clock.AMPLE));
            case SENDS -> line.trySend(1, MemoryKind.ARRAY);
            case SHUTS_DOWN -> line.channel.startShutdown(Clock.AMPLE);
        }
        for (int left = slowly ? 8 : 0; left > 0; left--) {
            line.owner.endpoint.poll(line.owner);
            stage.nearHost.sleep(Duration.ofMillis(2));
        }
        boolean orderly = exit == Exit.CLOSES && comeback != Comeback.SENDS;
        stage.awaitEnd(line, Set.of(orderly ? Kind.CLOSED : Kind.DISCONNECTED));
        expect("the messages that had arrived and were not delivered", line.in.undelivered(), 0);
    }
}
