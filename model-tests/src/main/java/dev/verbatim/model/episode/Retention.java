package dev.verbatim.model.episode;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectThrown;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;
import dev.verbatim.model.channel.Payload;
import dev.verbatim.model.episode.EndpointActor.Attention;
import dev.verbatim.verbs.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The near side keeps messages until its peer can send no more, and other threads release them. That alone must get the
 * peer going, however soundly the owner sleeps. A message stays whole until it is released or its endpoint is closed.
 *
 * @param delay between the owner's going to sleep and the release
 * @param threads how many share the releasing
 */
record Retention(Sequel sequel, Owner owner, boolean byHandler, boolean large, Duration delay, int threads)
        implements Script {
    enum Sequel {
        RELEASE,
        RELEASE_AFTER_THE_CHANNEL,
        RELEASE_AS_THE_ENDPOINT_CLOSES,
        RELEASE_AFTER_THE_ENDPOINT
    }

    /** Where the owner is at a plain release. */
    enum Owner {
        POLLING,
        RECEIVING,
        RECEIVING_IN_A_HANDLER,
        BETWEEN_CALLS
    }

    private record Kept(RetainedMessage message, Payload payload) {
        void release() {
            payload.expectIn("a second thread", message);
            message.close();
        }
    }

    static Retention draw(Generator generator) {
        return new Retention(
                generator.oneIn(2) ? Sequel.RELEASE : generator.pick(Sequel.values()),
                generator.oneIn(4) ? Owner.RECEIVING_IN_A_HANDLER : generator.pick(Owner.values()),
                generator.oneIn(2),
                generator.oneIn(4),
                Clock.brief(generator),
                generator.pick(1, 1, 2));
    }

    @Override
    public void play(Stage stage) {
        if (sequel == Sequel.RELEASE && owner == Owner.RECEIVING_IN_A_HANDLER) {
            stage.nearConfig = Stage.roomy(stage.nearConfig);
        }
        Line line = stage.connect();
        EndpointActor near = line.owner;
        List<Kept> kept = hoard(stage, line);
        switch (sequel) {
            case RELEASE -> {
                if (owner == Owner.BETWEEN_CALLS) {
                    release(near.host, kept, Kept::release);
                }
                Call waiting = new Call(near.host, "a wait for the next message", false, nextMessage(stage, line));
                long now = waiting.startNanos;
                if (owner != Owner.BETWEEN_CALLS) {
                    waiting.expectWaitingAfter(delay);
                    now = stage.clock.now();
                    release(near.host, kept, Kept::release);
                }
                waiting.expectReturn();
                stage.clock.expectPromptly("a message after a release", now, waiting.endNanos);
                stage.drain(line);
            }
            case RELEASE_AFTER_THE_CHANNEL -> {
                line.abort();
                stage.awaitEnd(line.peer(), Set.of(Kind.DISCONNECTED));
                release(near.host, kept, Kept::release);
            }
            case RELEASE_AS_THE_ENDPOINT_CLOSES -> {
                Call close = new Call(near.host, "a close", false, near::close);
                near.host.sleep(Duration.ofNanos(delay.toNanos() % 20_000));
                release(near.host, kept, each -> each.message().close());
                close.expectReturn();
            }
            case RELEASE_AFTER_THE_ENDPOINT -> {
                near.close();
                expectThrown(
                        "a message after its endpoint",
                        IllegalStateException.class,
                        kept.getLast().message()::tag);
                release(near.host, kept, each -> each.message().close());
            }
        }
        RetainedMessage released = kept.getFirst().message();
        expectThrown("a second release", IllegalStateException.class, released::close);
        expectThrown("a message after its release", IllegalStateException.class, released::length);
    }

    private Runnable nextMessage(Stage stage, Line line) {
        Runnable receive = () -> line.receive(Clock.ENDLESS);
        return switch (owner) {
            case POLLING -> () -> expect("a poll has an event", line.owner.poll(Clock.ENDLESS) > 0, true);
            case RECEIVING, BETWEEN_CALLS -> receive;
            case RECEIVING_IN_A_HANDLER -> stage.insideHandler(line, receive);
        };
    }

    /** Leaves the peer with messages that it cannot send, and polling. */
    private List<Kept> hoard(Stage stage, Line line) {
        List<Kept> kept = new ArrayList<>();
        EndpointActor near = line.owner;
        near.onMessage =
                (_, message) -> kept.add(new Kept(message.retain(), line.in.payloads.get(line.in.delivered - 1)));
        line.pause(!byHandler);
        do {
            stage.far().attend(Attention.NONE);
            for (int left = 4; left > 0; left--) {
                line.peer()
                        .trySend(
                                large && left == 2 ? line.largeBytes() : line.channel.maxClaimBytes(), MemoryKind.HEAP);
            }
            stage.far().attend(Attention.POLLING);
            takeAll(stage, line, kept, false);
            if (line.in.undelivered() > 0) {
                takeAll(stage, line, kept, true);
            }
            expect("retention holds the peer back", kept.size() < 1000, true);
        } while (line.in.undelivered() == 0);
        near.onMessage = (_, _) -> {};
        line.pause(false);
        return kept;
    }

    private void takeAll(Stage stage, Line line, List<Kept> kept, boolean patiently) {
        int before;
        do {
            before = kept.size();
            if (patiently) {
                stage.settle();
            }
            line.owner.poll(Duration.ofNanos(50_000));
            for (RetainedMessage first; !byHandler && (first = line.channel.tryReceive()) != null; first.close()) {
                // Retained twice, so that the first release must free nothing.
                kept.add(new Kept(first.retain(), line.take(first)));
            }
        } while (kept.size() > before && line.in.undelivered() > 0);
    }

    private void release(Host host, List<Kept> kept, Consumer<Kept> how) {
        IntStream.range(0, threads)
                .mapToObj(first -> host.spawn("releaser", () -> {
                    for (int index = kept.size() - 1 - first; index >= 0; index -= threads) {
                        how.accept(kept.get(index));
                        host.yieldPoint();
                    }
                    return true;
                }))
                .toList()
                .forEach(thread -> thread.join(Clock.AMPLE));
    }
}
