package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectThrown;
import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EndpointGroup;
import dev.verbatim.fastpath.ExposedMemory;
import dev.verbatim.fastpath.Pin;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.episode.EndpointActor.Attention;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.Task;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The far host serves from a group, with a thread for each endpoint. One thread hands requests to the others, and yet
 * another pins and exposes memory meanwhile. Then a request is handed to an endpoint that cannot take it.
 */
record Service(int workers, int clients, Refusal refusal, Duration delay) implements Script {
    enum Refusal {
        CLOSED,
        /** It closes with the request unanswered, or just as the request comes. */
        CLOSING,
        SHUTTING_DOWN,
        TOO_FAR_BEHIND
    }

    private static final int PINNED_BYTES = 8192;

    static Service draw(Generator generator) {
        return new Service(
                generator.pick(1, 2, 2, 3),
                generator.pick(1, 2, 4),
                generator.pick(Refusal.values()),
                Duration.ofNanos(generator.random().nextInt(generator.pick(300, 3000, 1_000_000))));
    }

    @Override
    public void play(Stage stage) {
        stage.nearConfig = Stage.roomy(stage.nearConfig);
        Host host = stage.farHost;
        EndpointGroup group = EndpointGroup.open(host, stage.farConfig.with(Setting.MAX_CHANNELS, clients));
        List<EndpointActor> rankThreads = IntStream.range(0, workers)
                .mapToObj(worker -> stage.addActor("worker " + worker, group.newEndpoint()))
                .toList();
        try (Listener listener = host.listen(host.resolve(host.name() + ":0"))) {
            rankThreads.forEach(worker -> worker.attend(Attention.POLLING));
            List<Line> lines = new ArrayList<>();
            while (lines.size() < clients) {
                Line line = stage.near().startConnect(listener.address(), Clock.AMPLE);
                rankThreads.get(lines.size() % workers).endpoint.adopt(request(stage, listener));
                stage.await("an adopted channel to open", () -> line.announced && line.peer != null);
                lines.add(line);
            }
            share(stage, group, lines);
            expectThrown("closing a group before its endpoints", IllegalStateException.class, group::close);
            refuse(stage, stage.addActor("spare", group.newEndpoint()), listener);
        }
        stage.afterwards(() -> {
            group.close();
            group.close();
            expectThrown("an endpoint of a closed group", IllegalStateException.class, group::newEndpoint);
            expectThrown("a pin in a closed group", IllegalStateException.class, () -> group.pin(MemorySegment.NULL));
            requireNonNull(rankThreads.getFirst().exposed).close();
        });
    }

    private static ConnectionRequest request(Stage stage, Listener listener) {
        stage.near().endpoint.progress();
        return requireNonNull(listener.await(stage.clock.after(Clock.AMPLE)), "no request came");
    }

    /** What one endpoint exposes is open on the channels of all. */
    private void share(Stage stage, EndpointGroup group, List<Line> lines) {
        EndpointActor first = lines.getFirst().peer().owner;
        MemorySegment memory = first.arena.allocate(PINNED_BYTES, 4096);
        Task<Boolean> tinkerer = stage.farHost.spawn("tinkerer", () -> {
            for (int round = 0; round < 3; round++) {
                try (Pin _ = group.pin(round == 1 ? memory.asReadOnly() : memory);
                        ExposedMemory _ = group.expose(memory.asSlice(0, 64), Access.REMOTE_READ)) {
                    stage.farHost.sleep(delay);
                }
            }
            return true;
        });
        MemorySegment words = first.arena.allocate((long) Long.BYTES * clients, Long.BYTES);
        ExposedMemory exposed = group.expose(words, Access.REMOTE_WRITE);
        exposed.waive(Hazard.READ_TARGET_CHANGED);
        for (int client = 0; client < clients; client++) {
            Line line = lines.get(client);
            stage.exchange(line, line.largeBytes());
            MemorySegment word = MemorySegment.ofArray(new long[] {client + 1});
            line.channel.write(exposed.handle(), (long) Long.BYTES * client, word, Clock.AMPLE);
            stage.exchange(line, 7);
            expect("a word that a client wrote", words.getAtIndex(ValueLayout.JAVA_LONG, client), client + 1L);
        }
        exposed.close();
        exposed.waive(Hazard.READ_TARGET_CHANGED);
        tinkerer.join(Clock.AMPLE);
        stage.settle();
        EndpointActor last = lines.getLast().peer().owner;
        long before = last.count(Counter.PINNED_BYTES);
        Pin pin = group.pin(memory);
        long added = last.count(Counter.PINNED_BYTES) - before;
        expect(
                "a pin counts on each device",
                added >= (long) PINNED_BYTES * group.devices().size(),
                true);
        pin.close();
        Pin next = group.pin(memory);
        pin.close();
        expect("a second close ends another pin", last.count(Counter.PINNED_BYTES) == before, false);
        next.close();
        expect("PINNED_BYTES after a pin", last.count(Counter.PINNED_BYTES), before);
    }

    private void refuse(Stage stage, EndpointActor spare, Listener listener) {
        EndpointActor near = stage.near();
        List<Line> waiting = new ArrayList<>();
        while (refusal == Refusal.TOO_FAR_BEHIND && waiting.size() < clients) {
            waiting.add(near.startConnect(listener.address(), Clock.ENDLESS));
            spare.endpoint.adopt(request(stage, listener));
        }
        Line line = near.startConnect(listener.address(), Clock.ENDLESS);
        ConnectionRequest request = request(stage, listener);
        Task<Boolean> porter = stage.farHost.spawn("porter", () -> {
            stage.farHost.sleep(refusal == Refusal.CLOSING ? delay : Clock.PROMPT);
            spare.endpoint.adopt(request);
            return true;
        });
        switch (refusal) {
            case CLOSED, CLOSING -> {
                stage.farHost.sleep(Duration.ofNanos(1000));
                spare.close();
            }
            case SHUTTING_DOWN -> {
                spare.endpoint.startShutdown(Clock.AMPLE);
                spare.attend(Attention.POLLING);
            }
            case TOO_FAR_BEHIND -> {}
        }
        porter.join(Clock.AMPLE);
        stage.awaitEnd(line, Set.of(Kind.REJECTED));
        if (refusal == Refusal.TOO_FAR_BEHIND) {
            spare.attend(Attention.POLLING);
            stage.await(
                    "the requests that waited",
                    () -> waiting.stream().allMatch(each -> each.announced && each.peer != null));
            for (Line each : waiting) {
                each.channel.startShutdown(Clock.AMPLE);
                stage.awaitEnd(each.peer(), Set.of(Kind.CLOSED));
            }
            // Requests that were answered or refused no longer count.
            for (int left = clients; left > 0; left--) {
                Line again = near.startConnect(listener.address(), Clock.AMPLE);
                spare.endpoint.adopt(request(stage, listener));
                stage.await("an adopted channel to open", () -> again.announced && again.peer != null);
            }
        }
    }
}
