package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.ChannelScheduler;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.wire.Body;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.vbuf.Role;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.verbs.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Posts one channel's packets by send/receive. Control packets cost no credit, and wait only for the device. */
public final class Link {
    /** Each control packet answers a request or a step of a transfer, so an honest peer never causes this many. */
    static final int MAX_WAITING_CONTROLS = 1 << 14;

    public final List<Rail> rails;
    public final Hello peer;

    /** The peer's address, for reports. */
    public final String peerName;

    public final Credits credits;
    public final CounterArray counters;
    public final Inspector inspector;

    /** Where to ask for the channel's next turn. */
    public final ChannelScheduler<?>.Entry turn;

    /** The longest packet that both ends' buffers hold. */
    public final int packetBytes;

    public final long maxMessageBytes;

    /** Whether the next message must follow a remote write on the first rail. */
    boolean behindWrite;

    private final MemorySegment staging;
    private final Deque<WaitingControl> controls = new ArrayDeque<>(0);
    private final Deque<WaitingControl> spareControls = new ArrayDeque<>(0);
    private @Nullable Vbuf opened;
    private @Nullable RuntimeException failure;
    private int lastRail;

    private static final class WaitingControl {
        final Control control = new Control();
        int rail;
    }

    /** Creates a link that builds its inline packets in {@code staging}, which others may share. */
    public Link(
            EndpointConfig config,
            List<? extends Rail> rails,
            Hello peer,
            String peerName,
            ChannelScheduler<?>.Entry turn,
            MemorySegment staging,
            CounterArray counters,
            Inspector inspector) {
        this.rails = List.copyOf(rails);
        this.peer = peer;
        this.peerName = peerName;
        this.turn = turn;
        this.staging = staging;
        this.counters = counters;
        this.inspector = inspector;
        this.credits = new Credits(rails.size(), config.get(Setting.WINDOW), peer.window());
        this.packetBytes = Math.min(config.get(Setting.BUFFER_BYTES), peer.packetBytes());
        this.maxMessageBytes = Math.min(config.get(Setting.MAX_MESSAGE_BYTES), peer.maxMessageBytes());
    }

    /** Names a message for traces and reports. */
    public static String describeMessage(int tag, long length) {
        return "tag " + tag + ", " + length + " bytes";
    }

    /**
     * Notes a remote write on the first rail. The next message is then sent there too, as only a completion on that device
     * shows that the peer's memory has the data. Later messages are delivered after that one.
     */
    public void noteWrite() {
        behindWrite = rails.size() > 1;
    }

    /** Returns the next rail in turn that has a credit and a free entry, if any has. */
    public @Nullable Rail railWithCredit() {
        for (int tried = 1; tried <= rails.size(); tried++) {
            int index = (lastRail + tried) % rails.size();
            if ((index == 0 || !behindWrite)
                    && credits.account(index).available() > 0
                    && rails.get(index).hasRoom()) {
                return rails.get(index);
            }
        }
        return null;
    }

    /** Returns where to write a packet, after its header; or null if that must wait, and the channel will get a turn. */
    public @Nullable MemorySegment open(Rail rail, int bytes) {
        assert opened == null;
        if (!rail.hasRoom()) {
            return null;
        }
        if (bytes <= rail.inlineBytes) {
            return staging;
        }
        opened = rail.hca.buffers.takeForSend(Role.SEND);
        if (opened == null) {
            turn.starve();
            return null;
        }
        return opened.segment();
    }

    /** Gives up the packet that was opened last, if it has not been posted. */
    public void drop() {
        if (opened != null) {
            rails.getFirst().hca.buffers.release(opened);
            opened = null;
        }
    }

    /** Posts the packet that was opened last. */
    public void post(Rail rail, MemorySegment packet, PacketType type, int sequence, int bytes) {
        if (type == PacketType.MESSAGES || type == PacketType.REQUEST) {
            credits.account(rail.index).spend();
            lastRail = rail.index;
            behindWrite &= lastRail != 0;
        }
        credits.stamp(packet, 0, type, sequence);
        Vbuf filled = opened;
        opened = null;
        if (filled == null) {
            rail.sendInline(staging, bytes);
        } else {
            rail.send(filled, bytes);
        }
        if (type == PacketType.MESSAGES || type == PacketType.FRAGMENT) {
            rail.log.markMessages();
        }
    }

    /** Queues a control packet, which the caller then writes, for the first rail, where such packets keep their order. */
    public Control control() {
        return control(0);
    }

    /** Queues a control packet, which the caller then writes, to follow what has been posted on a rail. */
    public Control control(int rail) {
        WaitingControl added = spareControls.isEmpty() ? new WaitingControl() : spareControls.pop();
        if (controls.size() == MAX_WAITING_CONTROLS) {
            // Timers queue these too, and what they threw would end the poll of every channel.
            fail(new ProtocolViolation("requests without taking the answers"));
        } else {
            added.rail = rail;
            controls.add(added);
            turn.schedule();
        }
        return added.control;
    }

    public boolean hasWaitingControls() {
        return !controls.isEmpty();
    }

    public void postControls() {
        for (WaitingControl next = controls.peek(); next != null; next = controls.peek()) {
            if (!tryPost(rails.get(next.rail), PacketType.CONTROL, 0, next.control)) {
                return;
            }
            spareControls.push(controls.remove());
        }
    }

    /** Returns the credits that are due and found no packet to ride on. */
    public void postCredits() {
        Rail rail = rails.getFirst();
        while (credits.isPacketDue()) {
            MemorySegment packet = open(rail, Header.BYTES);
            if (packet == null) {
                return;
            }
            post(rail, packet, PacketType.CREDIT, 0, Header.BYTES);
            counters.count(Counter.CREDIT_PACKETS);
        }
    }

    /** Returns whether everything that was posted has completed, and sees to it that it will. */
    public boolean settle() {
        boolean settled = controls.isEmpty();
        for (Rail rail : rails) {
            settled &= rail.settle();
        }
        return settled;
    }

    /** Takes what has ended the link without being thrown, if anything has. */
    public @Nullable RuntimeException takeFailure() {
        RuntimeException cause = failure;
        failure = null;
        return cause;
    }

    void fail(RuntimeException cause) {
        failure = failure == null ? cause : failure;
        turn.schedule();
    }

    boolean tryPost(Rail rail, PacketType type, int sequence, Body body) {
        MemorySegment packet = open(rail, body.packetBytes());
        if (packet != null) {
            body.write(packet);
            post(rail, packet, type, sequence, body.packetBytes());
        }
        return packet != null;
    }
}
