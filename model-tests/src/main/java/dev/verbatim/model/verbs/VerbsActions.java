package dev.verbatim.model.verbs;

import static dev.verbatim.verbs.Access.BIND_WINDOW;
import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.Access.REMOTE_ATOMIC;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;

import dev.verbatim.model.chain.End;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.chain.Mix;
import dev.verbatim.model.chain.Side;
import dev.verbatim.model.verbs.Request.Trait;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transport;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Draws actions, in a mix that fails in every way and still gets work done. */
public final class VerbsActions {
    /** The kinds of scene, each with its usual weight. */
    public enum Scene {
        CREATE(3),
        DESTROY(1),
        MOVE(1),
        RESTART(1),
        REGISTER(2),
        DEREGISTER(1),
        WINDOW(3),
        INVALIDATE(1),
        TRAFFIC(19),
        /** Only for a device that tells all keys apart. */
        FORGERY(5);

        private final int weight;

        Scene(int weight) {
            this.weight = weight;
        }

        /** Returns how common it usually is, beside the others. */
        public int weight() {
            return weight;
        }
    }

    private static final Mix<Scene> FOR_ANY_DEVICE =
            Mix.of(Scene.values(), scene -> scene == Scene.FORGERY ? 0 : scene.weight);
    private static final Opcode[] OPCODES = {
        Opcode.SEND,
        Opcode.SEND,
        Opcode.SEND,
        Opcode.WRITE,
        Opcode.WRITE,
        Opcode.WRITE,
        Opcode.READ,
        Opcode.READ,
        Opcode.FETCH_ADD,
        Opcode.COMPARE_SWAP
    };
    private static final Transport[] TRANSPORTS = {Transport.RC, Transport.RC, Transport.UC, Transport.UD};
    private static final List<QueuePairState> STEPS = List.of(
            QueuePairState.RESET, QueuePairState.INIT, QueuePairState.RTR, QueuePairState.RTS, QueuePairState.ERR);
    private static final int HALF = Buffer.REGION_BYTES / 2;

    private final RandomGenerator random;
    private final Generator generator;
    private int forgeryRarity = 80;

    private VerbsActions(RandomGenerator random) {
        this.random = random;
        this.generator = new Generator(random);
    }

    /** Draws a few actions that belong together, such as receives and the requests that use them, for any device. */
    public static List<VerbsAction> draw(RandomGenerator random) {
        End end = End.draw(random);
        int slot = random.nextInt(Buffer.SLOTS);
        return List.copyOf(new VerbsActions(random).scene(FOR_ANY_DEVICE.pick(random), end, slot));
    }

    /** Draws a scene of one kind. */
    public static List<VerbsAction> draw(Scene scene, RandomGenerator random) {
        return List.copyOf(new VerbsActions(random).scene(scene, End.draw(random), random.nextInt(Buffer.SLOTS)));
    }

    private List<? extends VerbsAction> scene(Scene scene, End end, int slot) {
        return switch (scene) {
            case CREATE ->
                List.of(new VerbsAction.Create(
                        end.link(),
                        generator.pick(TRANSPORTS),
                        generator.oneIn(3),
                        rights(8, REMOTE_WRITE, REMOTE_READ, REMOTE_ATOMIC)));
            case DESTROY ->
                generator.oneIn(2)
                        ? List.of(new VerbsAction.Destroy(end), sends(end.peer(), false))
                        : List.of(receives(end));
            case MOVE -> List.of(new VerbsAction.Move(end, STEPS.get(random.nextInt(STEPS.size()))));
            case RESTART -> restart(end);
            case REGISTER ->
                List.of(new VerbsAction.Register(end.side(), slot, rights(4, Access.values()), generator.oneIn(10)));
            case DEREGISTER ->
                generator.oneIn(2) ? List.of(new VerbsAction.Deregister(end.side(), slot)) : List.of(sends(end, false));
            case WINDOW -> window(end, slot);
            case INVALIDATE -> List.of(new VerbsAction.Invalidate(end.side()), sends(end.peer(), true));
            case TRAFFIC -> traffic(end, false);
            case FORGERY -> forgery(end, slot);
        };
    }

    /** Traffic full of wrong keys, often just after a registration or a binding has made one stale. */
    private List<VerbsAction> forgery(End end, int slot) {
        List<VerbsAction> actions = new ArrayList<>();
        for (Side side : Side.values()) {
            actions.add(new VerbsAction.Forge(side, generator.pick(Forgery.values())));
            actions.add(new VerbsAction.Register(side, slot, Access.setOf(Access.values()), false));
        }
        forgeryRarity = 4;
        if (generator.oneIn(2)) {
            actions.addAll(traffic(end, false));
        } else {
            actions.add(new VerbsAction.Connect(end.link()));
            actions.add(new VerbsAction.Bind(
                    end, new Buffer(slot, 0, Buffer.REGION_BYTES, false), rights(8, REMOTE_WRITE, REMOTE_READ)));
            actions.add(
                    generator.oneIn(3)
                            ? new VerbsAction.InvalidateForged(end.side())
                            : new VerbsAction.Invalidate(end.side()));
            actions.addAll(window(end, slot));
        }
        return actions;
    }

    private List<VerbsAction> restart(End end) {
        List<VerbsAction> actions = new ArrayList<>();
        STEPS.subList(0, random.nextInt(1, 5)).forEach(state -> actions.add(new VerbsAction.Move(end, state)));
        actions.add(receives(end));
        actions.add(sends(generator.oneIn(2) ? end : end.peer(), false));
        return actions;
    }

    private List<VerbsAction> window(End end, int slot) {
        int offset = generator.oneIn(2) ? 0 : 8 * random.nextInt(32);
        Buffer range = new Buffer(slot, offset, random.nextInt(HALF, Buffer.REGION_BYTES - offset + 1), false);
        List<VerbsAction> actions = new ArrayList<>();
        actions.add(new VerbsAction.Connect(end.link()));
        if (generator.oneIn(5)) {
            actions.add(new VerbsAction.Register(end.side(), slot, rights(2, LOCAL_WRITE, BIND_WINDOW), false));
        }
        actions.add(new VerbsAction.Bind(end, range, rights(8, REMOTE_WRITE, REMOTE_READ, REMOTE_ATOMIC)));
        if (generator.oneIn(3)) {
            actions.add(generator.pick(
                    new VerbsAction.Invalidate(end.side()), new VerbsAction.Deregister(end.side(), slot)));
        }
        actions.addAll(traffic(end.peer(), true));
        return actions;
    }

    private List<VerbsAction> traffic(End end, boolean windowed) {
        List<VerbsAction> actions = new ArrayList<>();
        if (!generator.oneIn(12)) {
            actions.add(new VerbsAction.Connect(end.link()));
        }
        if (!generator.oneIn(8)) {
            actions.add(receives(end.peer()));
        }
        do {
            actions.add(sends(end, windowed));
        } while (generator.oneIn(4));
        actions.add(new VerbsAction.Poll(random.nextInt(1, 9)));
        return actions;
    }

    private VerbsAction receives(End end) {
        List<List<Buffer>> receives = new ArrayList<>();
        for (int left = random.nextInt(2, 6); left > 0; left--) {
            receives.add(buffers(generator.oneIn(12) ? length() : Buffer.REGION_BYTES - random.nextInt(HALF)));
        }
        return new VerbsAction.PostReceives(end, receives);
    }

    private VerbsAction sends(End end, boolean windowed) {
        List<Request> requests = new ArrayList<>();
        for (int left = random.nextInt(1, generator.oneIn(8) ? 11 : 5); left > 0; left--) {
            requests.add(request(windowed));
        }
        return new VerbsAction.PostSends(end, requests, !generator.oneIn(3), !generator.oneIn(12));
    }

    private Request request(boolean windowed) {
        Opcode opcode = generator.pick(OPCODES);
        int length = opcode.isAtomic() ? Long.BYTES : length();
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        for (Trait trait : Trait.values()) {
            int rarity = switch (trait) {
                case SIGNALED, MATCHING -> 2;
                case IMMEDIATE, INVALIDATING -> 3;
                case FENCE, WRONG_QUEUE_KEY -> 10;
                case INLINE -> length <= DeviceQueuePair.INLINE_BYTES ? 3 : 100;
                case THROUGH_WINDOW -> windowed ? 1 : 40;
            };
            if (generator.oneIn(rarity)) {
                traits.add(trait);
            }
        }
        if (opcode.isAtomic()) {
            return new Request(opcode, List.of(word()), word(), traits, random.nextLong());
        }
        return new Request(opcode, buffers(length), buffer(length, 0, Buffer.REGION_BYTES), traits, random.nextLong());
    }

    private int length() {
        return switch (random.nextInt(10)) {
            case 0 -> 0;
            case 1, 2 -> DeviceQueuePair.PATH_MTU.bytes() * random.nextInt(1, 5) + random.nextInt(-1, 2);
            case 3, 4, 5 -> random.nextInt(1, HALF + 128);
            default -> random.nextInt(1, DeviceQueuePair.INLINE_BYTES + 1);
        };
    }

    private List<Buffer> buffers(int length) {
        if (length < 2 || !generator.oneIn(3)) {
            return length == 0 ? List.of() : List.of(buffer(length, 0, Buffer.REGION_BYTES));
        }
        int first = random.nextInt(Math.max(1, length - HALF), Math.min(HALF, length - 1) + 1);
        return List.of(buffer(first, 0, HALF), buffer(length - first, HALF, Buffer.REGION_BYTES));
    }

    private Buffer buffer(int length, int from, int to) {
        int offset = switch (random.nextInt(80)) {
            case 0 -> Buffer.REGION_BYTES - length + 1;
            case 1, 2, 3, 4 -> to - length;
            case 5, 6, 7, 8, 9, 10, 11, 12 -> from;
            default -> random.nextInt(from, to - length + 1);
        };
        return new Buffer(random.nextInt(Buffer.SLOTS), offset, length, generator.oneIn(forgeryRarity));
    }

    // Few words, so that atomics meet each other.
    private Buffer word() {
        int offset = generator.oneIn(80) ? Buffer.REGION_BYTES : 256 * random.nextInt(8);
        return new Buffer(random.nextInt(Buffer.SLOTS), offset, Long.BYTES, generator.oneIn(forgeryRarity));
    }

    private Set<Access> rights(int rarityOfLack, Access... candidates) {
        return Access.setOf(Stream.of(candidates)
                .filter(_ -> !generator.oneIn(rarityOfLack))
                .toList());
    }
}
