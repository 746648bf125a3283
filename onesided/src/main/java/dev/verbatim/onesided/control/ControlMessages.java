package dev.verbatim.onesided.control;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.job.Mesh;
import dev.verbatim.onesided.device.Settings;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.verbs.VerbsException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sends short messages to any rank, this one included, without ever waiting, and hands on those that arrive. */
public final class ControlMessages implements EventHandler {
    private static final int PACKET_BYTES = 4096;
    private static final int WINDOW = 4;

    /** Receives, their reserve, a window of sends and the backlog. */
    private static final int PACKETS_PER_PEER = 4 * WINDOW;

    /** More than a peer that keeps to the protocol can leave unread. */
    private static final int MAX_UNSENT = 64;

    /** Takes the messages of one topic. It throws {@code IllegalArgumentException} for one that the protocol forbids. */
    @FunctionalInterface
    public interface Reader {
        void read(int rank, ByteBuffer message);
    }

    private static final class Outgoing {
        final int tag;
        final byte[] bytes;

        Outgoing(int tag, byte[] bytes) {
            this.tag = tag;
            this.bytes = bytes;
        }
    }

    private final Mesh mesh;
    private final Peers peers;
    private final Map<Topic, Reader> readers = new EnumMap<>(Topic.class);
    private final List<Deque<Outgoing>> unsent = new ArrayList<>();
    private final Deque<Outgoing> toSelf = new ArrayDeque<>();

    public ControlMessages(Mesh mesh, Peers peers) {
        this.mesh = mesh;
        this.peers = peers;
        for (int rank = 0; rank < peers.size(); rank++) {
            unsent.add(new ArrayDeque<>(0));
        }
        peers.onLoss(this::hangUp);
    }

    /**
     * Returns the settings of the mesh. Its pool is fixed and it has no rings, so that what it pins is known. It sends no
     * probes of its own, as a rank may compute for as long as it likes.
     */
    public static EndpointConfig config(Settings settings, int ranks) {
        return EndpointConfig.defaults()
                .path(settings.path())
                .with(Setting.DEVICES, settings.ports().stream().limit(1).toList())
                .with(Setting.MAX_CHANNELS, ranks)
                .with(Setting.RING_SLOTS, 0)
                .with(Setting.SHARED_RECEIVES, false)
                .with(Setting.WINDOW, WINDOW)
                .with(Setting.BACKLOG, 1)
                .with(Setting.BUFFER_BYTES, PACKET_BYTES)
                .with(Setting.MAX_MESSAGE_BYTES, (long) PACKET_BYTES)
                .with(Setting.POOL_INITIAL, packets(ranks))
                .with(Setting.POOL_MAX, packets(ranks))
                .with(Setting.PIN_LIMIT, pinnedBytes(settings, ranks))
                .with(Setting.PEER_TIMEOUT, Duration.ZERO)
                .with(Setting.TIMEOUT, settings.timeout());
    }

    /** Returns what the mesh pins. */
    public static long pinnedBytes(Settings settings, int ranks) {
        return PinBudget.of(0, settings.pageBytes()).chargeToAllocate((long) packets(ranks) * PACKET_BYTES, 1);
    }

    private static int packets(int ranks) {
        return PACKETS_PER_PEER * Math.max(1, ranks - 1);
    }

    public void subscribe(Topic topic, Reader reader) {
        readers.put(topic, reader);
    }

    /** Sends a message, or drops it if the rank is lost. */
    public void send(int rank, Topic topic, byte[] message) {
        Outgoing outgoing = new Outgoing(topic.tag, message);
        if (rank == peers.ownRank()) {
            toSelf.add(outgoing);
        } else if (unsent.get(rank).size() == MAX_UNSENT) {
            peers.lose(rank, VerbsException.Reason.INVALID, "keeps asking without reading the answers", null);
        } else if (!peers.isLost(rank)) {
            unsent.get(rank).add(outgoing);
            push(rank);
        }
    }

    /**
     * Makes a rank's death show, which on a quiet channel it would not. The rank need not answer.
     *
     * @return false if earlier messages are held up, so that none can leave
     */
    public boolean probe(int rank) {
        boolean flushed = isFlushed(rank);
        if (flushed && rank != peers.ownRank()) {
            send(rank, Topic.PROBE, new byte[0]);
        }
        return flushed;
    }

    /** Returns whether all that was sent to a rank will arrive without further polls here, or never will. */
    public boolean isFlushed(int rank) {
        return rank == peers.ownRank()
                || peers.isLost(rank)
                || (unsent.get(rank).isEmpty() && mesh.channel(rank).isFlushed());
    }

    public int poll() {
        int work = toSelf.size();
        for (int left = work; left > 0; left--) {
            Outgoing outgoing = toSelf.remove();
            deliver(peers.ownRank(), outgoing.tag, outgoing.bytes);
        }
        return work + mesh.endpoint().poll(this);
    }

    /** Sleeps until something has been delivered. */
    public void sleep(Duration longest) {
        if (toSelf.isEmpty()) {
            mesh.endpoint().poll(this, longest);
        }
    }

    @Override
    public void onMessage(Message message) {
        deliver(mesh.rankOf(message.channel()), message.tag(), message.toByteArray());
    }

    @Override
    public void onWritable(Channel channel) {
        push(mesh.rankOf(channel));
    }

    @Override
    public void onClosed(Channel channel, @Nullable ChannelException cause) {
        peers.lose(mesh.rankOf(channel), VerbsException.Reason.DISCONNECTED, "is gone", cause);
    }

    private void deliver(int rank, int tag, byte[] message) {
        if (peers.isLost(rank)) {
            return;
        }
        try {
            Reader reader = readers.get(Topic.withTag(tag));
            if (reader != null) {
                reader.read(rank, Wire.reader(message));
            }
        } catch (BufferUnderflowException cut) {
            peers.loseForViolation(rank, new IllegalArgumentException("its message is cut short", cut));
        } catch (IllegalArgumentException violation) {
            peers.loseForViolation(rank, violation);
        }
    }

    private void push(int rank) {
        Deque<Outgoing> waiting = unsent.get(rank);
        try {
            while (!waiting.isEmpty()
                    && mesh.channel(rank)
                            .trySend(waiting.element().tag, waiting.element().bytes, 0)
                            .accepted()) {
                waiting.remove();
            }
        } catch (ChannelException ended) {
            // The loss is noted by onClosed, which comes after the peer's last messages.
            waiting.clear();
        }
    }

    private void hangUp(int rank) {
        unsent.get(rank).clear();
        if (rank != peers.ownRank()) {
            mesh.channel(rank).abort();
        }
    }
}
