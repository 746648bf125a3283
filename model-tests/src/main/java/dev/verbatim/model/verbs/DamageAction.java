package dev.verbatim.model.verbs;

import dev.verbatim.model.chain.End;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.chain.Side;
import dev.verbatim.verbs.Opcode;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** One step of a {@link DamageChain}. Any action may follow any other. */
public sealed interface DamageAction {
    /** The kinds of action, each with its usual weight. */
    enum Kind {
        POST(200),
        WAIT(60),
        SETTLE(30),
        RECONNECT(40),
        BREAK_QUEUE_PAIR(8),
        MOVE_TO_ERROR(5),
        CLOSE_QUEUE_PAIR(5),
        PARTITION(6),
        PORT_DOWN(6),
        FAIL_DEVICE(1);

        private final int weight;

        Kind(int weight) {
            this.weight = weight;
        }

        /** Returns how common it usually is, beside the others. */
        public int weight() {
            return weight;
        }
    }

    /** A request that is right, with buffers that no other has. A SEND or a WRITE may carry immediate data. */
    record Transfer(Opcode opcode, int length, boolean immediate, boolean signaled) {}

    /** Posts requests, and the receives that they need, and does not wait for them. */
    record Post(End end, List<Transfer> transfers) implements DamageAction {}

    /** Sleeps until a device has an event, or for so long. */
    record Wait(Side side, long nanos) implements DamageAction {}

    /** Polls until all that must complete has done so. */
    record Settle() implements DamageAction {}

    /** Takes a link through RESET once it is quiet, or else replaces its queue pairs whatever is in flight. */
    record Reconnect(int link, boolean throughReset) implements DamageAction {}

    /** Does one of the other kinds of harm, which lasts so long if it is an outage. */
    record Harm(Kind kind, End end, long nanos) implements DamageAction {}

    /** Draws an action of a kind. */
    static DamageAction draw(Kind kind, RandomGenerator random) {
        Generator generator = new Generator(random);
        End end = End.draw(random);
        return switch (kind) {
            case POST ->
                new Post(
                        end,
                        Stream.generate(() -> transfer(generator))
                                .limit(random.nextInt(1, 6))
                                .toList());
            case WAIT -> new Wait(end.side(), 1L << random.nextInt(8, 24));
            case SETTLE -> new Settle();
            case RECONNECT -> new Reconnect(end.link(), generator.oneIn(2));
            default -> new Harm(kind, end, 1L << random.nextInt(16, 32));
        };
    }

    private static Transfer transfer(Generator generator) {
        Opcode opcode = generator.pick(
                Opcode.SEND,
                Opcode.SEND,
                Opcode.WRITE,
                Opcode.WRITE,
                Opcode.READ,
                Opcode.READ,
                Opcode.FETCH_ADD,
                Opcode.COMPARE_SWAP);
        int length = opcode.isAtomic() ? Long.BYTES : generator.pick(0, 1, 100, 256, 257, 1000);
        return new Transfer(opcode, length, !opcode.fetches() && generator.oneIn(3), generator.oneIn(2));
    }
}
