package dev.verbatim.model.onesided;

import static dev.verbatim.model.onesided.SequentialMemory.expect;
import static dev.verbatim.model.onesided.SequentialMemory.zeros;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.Mesh;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.OneSidedConfig;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Statistic;
import dev.verbatim.onesided.Window;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;

/**
 * A second rank that sends every message back, and so passes for a real one, until it spoils one of them. The real rank must
 * cut it off, with its own memory intact.
 */
public final class FakeRank {
    private static final int CONTRIBUTION = 0x101;
    private static final int MOVE = 0x102;
    private static final int MOVED = 0x103;
    private static final int PAGE = 4096;

    /** Where the fields lie in a move and in its answer. */
    private static final int OFFSET = 16;

    private static final int LENGTH = 24;
    private static final int START = 10;

    /** The text, the empty failure, and then the offer. */
    private static final int OFFER = 2 + "expose(ON_DEMAND)".length() + 2;

    /** What is done to a message. */
    public enum Lie {
        NEGATIVE_WINDOW(CONTRIBUTION, "cannot be reached"),
        HUGE_WINDOW(CONTRIBUTION, "cannot be reached"),
        NO_QUOTA(CONTRIBUTION, "cannot be reached"),
        OTHER_VERSION(MOVE, "not of version"),
        CUT_SHORT(MOVE, "cut short"),
        RUNS_AHEAD(MOVE, "ran ahead"),
        BEFORE_THE_WINDOW(MOVE, "outside the window"),
        PAST_THE_WINDOW(MOVE, "outside the window"),
        EMPTY_RANGE(MOVE, "outside the window"),
        TWO_REGIONS(MOVE, "more than a region"),
        WRITES_READ_ONLY(MOVE, "may not write"),
        SAME_NAME(MOVE, "alike"),
        BEYOND_QUOTA(MOVE, "beyond its quota"),
        OTHER_MOVE(MOVED, "was not made"),
        EARLIER_REGION(MOVED, "another region"),
        LATER_REGION(MOVED, "another region");

        private final int tag;
        private final String complaint;

        Lie(int tag, String complaint) {
            this.tag = tag;
            this.complaint = complaint;
        }
    }

    private final Channel channel;
    private final Lie lie;
    private byte[] contribution = new byte[0];

    private FakeRank(Channel channel, Lie lie) {
        this.channel = channel;
        this.lie = lie;
    }

    static void play(Job job, Lie lie, Duration timeout) {
        EndpointConfig small = EndpointConfig.defaults().with(Setting.RING_SLOTS, 0);
        Mesh mesh = Mesh.connect(job, small, timeout);
        FakeRank fakeRank = new FakeRank(mesh.channel(0), lie);
        long deadline = job.host().deadlineAfter(timeout.multipliedBy(4));
        try {
            while (fakeRank.channel.isOpen() && job.host().nanoTime() < deadline) {
                mesh.endpoint().poll(fakeRank::answer, timeout);
            }
        } catch (ChannelException cutOff) {
            // That is what it deserves; the real rank checks the reason.
        } finally {
            mesh.endpoint().abort();
        }
    }

    static void withstand(Job job, OneSidedConfig config, Lie lie) {
        try (Arena arena = job.host().openArena()) {
            MemorySegment memory = arena.allocate(4 * PAGE, PAGE);
            OneSided world = OneSided.open(job, config.firehoseBytes(16 * PAGE));
            Runnable calls = () -> {
                Window window =
                        world.expose(lie == Lie.WRITES_READ_ONLY ? memory.asReadOnly() : memory, Pinning.ON_DEMAND);
                window.get(1, PAGE, zeros(1));
            };
            Expect.failure(Reason.INVALID, calls, "rank 1 broke the protocol", lie.complaint);
            Expect.figure(world, Statistic.FIREHOSES_GRANTED, 0);
            Audit.run(world);
            Expect.failure(Reason.INVALID, world::close);
            expect("a window after a lie", zeros(memory.byteSize()), memory);
        }
    }

    private void answer(Message message) {
        byte[] bytes = message.toByteArray();
        int tag = message.tag();
        contribution = tag == CONTRIBUTION ? bytes : contribution;
        if (tag == lie.tag
                && (tag != CONTRIBUTION || new String(bytes, StandardCharsets.ISO_8859_1).contains("expose"))) {
            spoil(bytes);
        } else {
            channel.send(tag, bytes);
        }
    }

    private void spoil(byte[] bytes) {
        ByteBuffer message = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        switch (lie) {
            case NEGATIVE_WINDOW -> send(message.putLong(OFFER, -1));
            case HUGE_WINDOW -> send(message.putLong(OFFER, Long.MAX_VALUE));
            case NO_QUOTA -> send(message.putLong(OFFER + Long.BYTES + Integer.BYTES, PAGE));
            case OTHER_VERSION -> channel.send(MOVE + 0x100, bytes);
            case CUT_SHORT -> channel.send(MOVE, Arrays.copyOf(bytes, LENGTH));
            case RUNS_AHEAD -> {
                for (int call = 0; call < 3; call++) {
                    channel.send(CONTRIBUTION, contribution);
                }
            }
            case BEFORE_THE_WINDOW -> send(message.putLong(OFFSET, -PAGE));
            case PAST_THE_WINDOW -> send(message.putLong(OFFSET, 4 * PAGE));
            case EMPTY_RANGE -> send(message.putInt(LENGTH, 0));
            case TWO_REGIONS -> send(message.putInt(LENGTH, PAGE + 1));
            case WRITES_READ_ONLY -> channel.send(MOVE, Arrays.copyOf(bytes, bytes.length + 1));
            case SAME_NAME -> {
                send(message);
                send(message);
            }
            case BEYOND_QUOTA -> {
                for (long id = 1; id <= 8; id++) {
                    send(message.putLong(0, id));
                }
            }
            case OTHER_MOVE -> send(message.putLong(0, 2));
            case EARLIER_REGION -> send(message.putLong(START, 0));
            case LATER_REGION -> send(message.putLong(START, 2 * PAGE));
        }
    }

    private void send(ByteBuffer message) {
        channel.send(lie.tag, MemorySegment.ofBuffer(message));
    }
}
