package dev.verbatim.model.channel;

import dev.verbatim.model.chain.End;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.chain.Mix;
import dev.verbatim.model.chain.Side;
import dev.verbatim.model.channel.ChannelAction.AccessKind;
import dev.verbatim.model.channel.Size.Anchor;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/** Draws actions, in a mix that fills every queue and still keeps most channels alive. */
public final class ChannelActions {
    /** What a few actions that belong together are about. */
    public enum Scene {
        SEND(4),
        SEND_AND_RUN(3),
        DELIVERY(6),
        BLOCKING_SEND(1),
        CLAIM(3),
        RECEIVE(1),
        RELEASE(3),
        PAUSE(1),
        ACCESS(2),
        POLL(2),
        AUDIT(2),
        DRAIN(2),
        RUN(1),
        ENDING(1);

        private final int weight;

        Scene(int weight) {
            this.weight = weight;
        }
    }

    /** The mix that has every scene. */
    public static final Mix<Scene> USUAL = Mix.of(Scene.values(), scene -> scene.weight);

    private final RandomGenerator random;
    private final Generator generator;

    private ChannelActions(RandomGenerator random) {
        this.random = random;
        this.generator = new Generator(random);
    }

    /** Draws a few actions that belong together. */
    public static List<ChannelAction> draw(RandomGenerator random) {
        return draw(random, USUAL);
    }

    /** Draws them in another mix. */
    public static List<ChannelAction> draw(RandomGenerator random, Mix<Scene> mix) {
        return new ChannelActions(random).scene(mix);
    }

    private List<ChannelAction> scene(Mix<Scene> mix) {
        End end = End.draw(random);
        return switch (mix.pick(random)) {
            case SEND -> List.of(trySend(end));
            case SEND_AND_RUN -> List.of(trySend(end), run());
            case DELIVERY -> List.of(trySend(end), run(), poll(end.side().other()));
            case BLOCKING_SEND -> List.of(new ChannelAction.Send(end, size(), generator.pick(MemoryKind.values())));
            case CLAIM ->
                List.of(new ChannelAction.Claim(
                        end, smallSize(), generator.pick(0, 0, 3), generator.pick(100, 100, 50, 0, -1, -1)));
            case RECEIVE -> List.of(trySend(end.peer()), run(), new ChannelAction.Receive(end));
            case RELEASE ->
                List.of(
                        new ChannelAction.Release(end, random.nextInt(16)),
                        new ChannelAction.Release(end, random.nextInt(16)));
            case PAUSE -> List.of(new ChannelAction.Pause(end, !generator.oneIn(3)));
            case ACCESS -> List.of(reach(end), reach(end), reach(end));
            case POLL -> List.of(run(), poll(end.side()));
            case AUDIT -> List.of(new ChannelAction.Audit(end));
            case DRAIN -> List.of(new ChannelAction.Drain(end));
            case RUN -> List.of(run());
            case ENDING -> ending(end);
        };
    }

    private List<ChannelAction> ending(End end) {
        List<ChannelAction> actions = new ArrayList<>();
        for (int left = generator.pick(1, 1, 2); left > 0; left--) {
            End at = generator.pick(end, end.peer());
            actions.add(trySend(generator.pick(end, end.peer())));
            actions.add(generator.pick(
                    new ChannelAction.Shutdown(at),
                    new ChannelAction.Close(at),
                    new ChannelAction.Abort(at),
                    new ChannelAction.Revoke(at)));
            actions.add(generator.pick(reach(at.peer()), trySend(generator.pick(end, end.peer())), run()));
        }
        if (!generator.oneIn(4)) {
            actions.add(new ChannelAction.Drain(end));
        }
        return List.copyOf(actions);
    }

    private ChannelAction trySend(End end) {
        boolean burst = generator.oneIn(2);
        return new ChannelAction.TrySend(
                end,
                burst ? smallSize() : size(),
                generator.pick(MemoryKind.values()),
                burst ? random.nextInt(2, 12) : generator.pick(1, 1, 3));
    }

    private ChannelAction reach(End end) {
        AccessKind kind = generator.pick(AccessKind.values());
        boolean atomic = kind == AccessKind.FETCH_ADD || kind == AccessKind.COMPARE_SWAP;
        // Near the start, so that accesses overlap.
        int offset = atomic ? Long.BYTES * random.nextInt(4) : random.nextInt(32);
        int length =
                atomic ? Long.BYTES : random.nextInt(1, generator.pick(64, ChannelSetup.EXPOSED_BYTES - offset + 1));
        return new ChannelAction.Reach(
                end, kind, offset, length, generator.pick(MemoryKind.NATIVE, MemoryKind.SHORT_LIVED, MemoryKind.HEAP));
    }

    private ChannelAction poll(Side side) {
        return new ChannelAction.Poll(
                side, generator.pick(1, 3, 64), generator.pick(0, -1, random.nextInt(256)), generator.oneIn(5));
    }

    private ChannelAction run() {
        List<Side> both = List.of(Side.A, Side.B);
        return new ChannelAction.Run(
                generator.pick(both, both, both, List.of(Side.A), List.of(Side.B), List.<Side>of()),
                generator.pick(1, 2, 5, 12));
    }

    private Size smallSize() {
        return switch (random.nextInt(8)) {
            case 0 -> new Size(Anchor.ZERO, 0);
            case 1 -> new Size(Anchor.SLOT, random.nextInt(-9, 2));
            case 2 -> new Size(Anchor.PACKET, random.nextInt(-9, 2));
            case 3, 4 -> new Size(Anchor.ZERO, random.nextInt(200));
            default -> new Size(Anchor.ZERO, random.nextInt(25));
        };
    }

    private Size size() {
        return switch (random.nextInt(12)) {
            case 0 -> new Size(Anchor.MESSAGE, random.nextInt(-1, 2));
            case 1, 2 -> new Size(Anchor.PACKET, 1);
            case 3, 4, 5, 6, 7 -> new Size(Anchor.PACKET, random.nextInt(6000));
            default -> smallSize();
        };
    }
}
