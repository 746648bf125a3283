package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.RendezvousMode;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.episode.EndpointActor.Attention;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * One peer has more large messages for the near endpoint than its landing limit holds. They do not arrive, or are not
 * taken. The endpoint keeps to its limit, another peer's messages come through, and in the end nothing is lost.
 *
 * @param excess by how much the messages are longer than a packet
 */
record Hoarding(Manner manner, int limit, int channels, int excess, RendezvousMode mode) implements Script {
    enum Manner {
        /** It announces them, and stands still. */
        SILENT,
        /** It stands still a little later, perhaps with a message beyond the limit. */
        HALFWAY,
        PAUSED,
        /** The user receives on the other channel only. */
        PASSED_OVER
    }

    private static final Duration PEER_TIMEOUT = Duration.ofSeconds(20);
    private static final int MESSAGES = 3;

    static Hoarding draw(Generator generator) {
        return new Hoarding(
                generator.pick(Manner.values()),
                generator.pick(1, 8192, 40_000),
                generator.pick(1, 2, 3),
                generator.pick(1, 700, 15_000),
                generator.pick(RendezvousMode.values()));
    }

    @Override
    public void play(Stage stage) {
        stage.nearConfig = Stage.roomy(stage.nearConfig)
                .with(Setting.LANDING_LIMIT, (long) limit)
                .with(Setting.PEER_TIMEOUT, manner == Manner.HALFWAY ? PEER_TIMEOUT : Duration.ZERO);
        stage.farConfig = stage.farConfig.with(Setting.PEER_TIMEOUT, Duration.ZERO);
        Line honest = stage.connect();
        EndpointActor near = honest.owner;
        EndpointActor hoarder = stage.addActor(
                "hoarder", Endpoint.open(stage.addHost("hoarder"), stage.farConfig.with(Setting.RENDEZVOUS, mode)));
        List<Line> hoards = IntStream.range(
                        0, stage.setup.hardware() == EpisodeSetup.Hardware.SHORT_QUEUES ? 1 : channels)
                .mapToObj(_ -> stage.connect(hoarder, near).peer())
                .toList();
        stage.settle();

        int length = honest.channel.maxClaimBytes() + excess;
        long block = Long.highestOneBit(2L * length - 1);
        long bound = Math.max(near.count(Counter.LANDING_BYTES), limit + block);
        hoard(stage, hoarder, hoards, length);
        expectWithin(near, bound);

        boolean passesOver = manner == Manner.PAUSED || manner == Manner.PASSED_OVER;
        near.afterEvent = () -> expectWithin(near, bound + (passesOver ? block : 0));
        getThrough(stage, honest, length);
        near.afterEvent = () -> {};

        hoarder.attend(Attention.POLLING);
        for (Line line : hoards) {
            line.pause(false);
            if (manner == Manner.HALFWAY && !line.channel.isOpen()) {
                stage.awaitEnd(line, Set.of(Kind.TIMED_OUT, Kind.PEER_SILENT));
            }
        }
        hoards.stream().filter(line -> !line.over).forEach(stage::drain);
        stage.drain(honest);
    }

    private void hoard(Stage stage, EndpointActor hoarder, List<Line> hoards, int length) {
        hoarder.attend(Attention.NONE);
        for (Line line : hoards) {
            line.pause(manner == Manner.PAUSED);
            for (int left = MESSAGES; left > 0; left--) {
                line.peer().trySend(length, MemoryKind.NATIVE);
            }
        }
        if (manner == Manner.PAUSED || manner == Manner.PASSED_OVER) {
            hoarder.attend(Attention.POLLING);
        }
        stage.settle();
        if (manner == Manner.HALFWAY) {
            hoarder.endpoint.progress();
            stage.settle();
        }
    }

    private void getThrough(Stage stage, Line honest, int length) {
        for (int left = MESSAGES; left > 0; left--) {
            stage.far().attend(Attention.NONE);
            honest.peer().trySend(length, MemoryKind.NATIVE);
            stage.far().attend(Attention.POLLING);
            if (manner != Manner.PASSED_OVER) {
                long due = stage.clock.after(manner == Manner.HALFWAY ? PEER_TIMEOUT.minusSeconds(4) : Duration.ZERO);
                stage.await("the other peer's message", due, () -> honest.in.undelivered() == 0);
            } else if (honest.in.undelivered() > 0) {
                honest.receive(Clock.AMPLE);
            }
        }
    }

    private static void expectWithin(EndpointActor actor, long bound) {
        long bytes = actor.count(Counter.LANDING_BYTES);
        expect(bytes + " bytes of landing memory are within " + bound, bytes <= bound, true);
    }
}
