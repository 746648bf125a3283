package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.episode.EndpointActor.Attention;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Several channels of one endpoint wait for a peer that stands still. Each ends at its own deadline, which may be the
 * same as another's, and the endpoint's calls wait for all at once and report all.
 */
record Deadlines(Way way, List<Duration> timeouts) implements Script {
    enum Way {
        CONNECTS,
        SHUTDOWNS,
        ENDPOINT_SHUTDOWN,
        ENDPOINT_CLOSE,
        /** The peer has started them, and stands still when the near side answers. */
        ANSWERED_SHUTDOWNS
    }

    static Deadlines draw(Generator generator) {
        Duration common = Clock.brief(generator);
        return new Deadlines(
                generator.pick(Way.values()),
                Stream.generate(() -> generator.oneIn(2) ? common : Clock.brief(generator))
                        .limit(generator.pick(2, 3))
                        .toList());
    }

    @Override
    public void play(Stage stage) {
        stage.nearConfig = Stage.roomy(stage.nearConfig);
        EndpointActor near = stage.near();
        EndpointActor far = stage.far();
        List<Line> lines = new ArrayList<>();
        while (way != Way.CONNECTS && lines.size() < timeouts.size()) {
            lines.add(stage.connect());
        }
        stage.settle();
        far.attend(Attention.NONE);
        switch (way) {
            case CONNECTS, SHUTDOWNS -> startEach(stage, lines);
            case ENDPOINT_SHUTDOWN -> {
                near.shutDown = true;
                Duration timeout = timeouts.getFirst().plus(Clock.AMPLE);
                endAll(stage, lines, timeout, () -> near.endpoint.shutdown(timeout));
            }
            case ENDPOINT_CLOSE -> {
                lines.forEach(line -> line.trySend(line.largeBytes(), MemoryKind.SHORT_LIVED));
                endAll(stage, lines, stage.setup.timeout(), near::close);
            }
            case ANSWERED_SHUTDOWNS -> {
                lines.forEach(line -> line.peer().channel.startShutdown(Clock.ENDLESS));
                // The near side must not answer before the peer has stopped.
                far.endpoint.progressUntil(() -> false, Clock.AMPLE);
                long due = stage.clock.after(stage.setup.timeout());
                stage.await("the deadlines", due, () -> lines.stream().allMatch(line -> line.over));
                for (Line line : lines) {
                    line.expectVerdict(Set.of(Kind.TIMED_OUT));
                    stage.clock.expectPromptly("the end of " + line, due, line.overNanos);
                }
            }
        }
    }

    private void startEach(Stage stage, List<Line> lines) {
        InetSocketAddress address = stage.far().address();
        long[] due = new long[timeouts.size()];
        for (int index = 0; index < due.length; index++) {
            due[index] = stage.clock.after(timeouts.get(index));
            if (way == Way.CONNECTS) {
                lines.add(stage.near().startConnect(address, timeouts.get(index)));
                stage.far().unseenFailures = -1;
            } else {
                lines.get(index).channel.startShutdown(timeouts.get(index));
            }
        }
        stage.await(
                "the deadlines",
                LongStream.of(due).max().orElseThrow(),
                () -> lines.stream().allMatch(line -> line.over));
        for (int index = 0; index < due.length; index++) {
            lines.get(index).expectVerdict(Set.of(Kind.TIMED_OUT));
            stage.clock.expectAt("the end of " + lines.get(index), due[index], lines.get(index).overNanos);
        }
    }

    private void endAll(Stage stage, List<Line> lines, Duration timeout, Runnable body) {
        Call call = new Call(stage.nearHost, way, false, body);
        ChannelException first = call.expectFailure(Set.of(Kind.TIMED_OUT));
        stage.clock.expectAt("the end of " + way, call.startNanos + timeout.toNanos(), call.endNanos);
        expect("the failures behind the first", first.getSuppressed().length, lines.size() - 1);
        lines.forEach(line -> line.expectVerdict(Set.of(Kind.TIMED_OUT)));
    }
}
