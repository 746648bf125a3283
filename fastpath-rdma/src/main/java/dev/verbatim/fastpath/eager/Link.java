package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.fastpath.wire.ReusedControls;
import dev.verbatim.fastpath.wire.Rts;
import dev.verbatim.verbs.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Posts one channel's packets by send/receive. Control packets cost no credit, and wait only for the device. */
public final class Link {
    /** Each control packet answers a request or a step of a transfer, so an honest peer never causes this many. */
    static final int MAX_WAITING_CONTROLS = 1 << 14;

    private final Resources resources;
    private final List<Rail> rails;
    private final Hello peer;
    private final CounterArray counters;
    private final LinkOwner owner;
    private final Credits credits;
    private final Inspector inspector;
    private final int packetBytes;
    private final long maxMessageBytes;
    private final ControlQueue controls = new ControlQueue();
    private int lastRail;
    private boolean behindWrite;

    public Link(Resources resources, List<Rail> rails, Hello peer, CounterArray counters, LinkOwner owner) {
        EndpointConfig config = resources.config();
        this.resources = resources;
        this.rails = List.copyOf(rails);
        this.peer = peer;
        this.counters = counters;
        this.owner = owner;
        this.inspector = resources.inspector();
        this.credits = new Credits(rails.size(), config.get(Setting.WINDOW), peer.window());
        this.packetBytes = Math.min(config.get(Setting.BUFFER_BYTES), peer.packetBytes());
        this.maxMessageBytes = Math.min(config.get(Setting.MAX_MESSAGE_BYTES), peer.maxMessageBytes());
    }

    public Resources resources() {
        return resources;
    }

    public List<Rail> rails() {
        return rails;
    }

    public Hello peer() {
        return peer;
    }

    public CounterArray counters() {
        return counters;
    }

    public LinkOwner owner() {
        return owner;
    }

    public Credits credits() {
        return credits;
    }

    public Inspector inspector() {
        return inspector;
    }

    /** Names a message for traces and reports. */
    public static String describeMessage(int tag, long length) {
        return "tag " + tag + ", " + length + " bytes";
    }

    /** Returns the longest packet that both ends' buffers hold. */
    public int packetBytes() {
        return packetBytes;
    }

    public long maxMessageBytes() {
        return maxMessageBytes;
    }

    /**
     * Notes a remote write on the first rail. The next message is then sent there too, as only a completion on that device shows
     * that the peer's memory has the data. Later messages are delivered after that one.
     */
    public void noteWrite() {
        behindWrite = rails.size() > 1;
    }

    boolean isBehindWrite() {
        return behindWrite;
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

    /** Returns where to write a packet, after its header; or null if that must wait, and the owner will get a turn. */
    public @Nullable MemorySegment open(Rail rail, int bytes) {
        if (!rail.hasRoom()) {
            return null;
        }
        MemorySegment packet = resources.writer().open(rail, bytes);
        if (packet == null) {
            owner.starve();
        }
        return packet;
    }

    /** Posts the packet that was opened last. */
    public void post(Rail rail, MemorySegment packet, PacketType type, int sequence, int bytes) {
        if (type == PacketType.MESSAGES || type == PacketType.REQUEST) {
            credits.account(rail.index()).spend();
            lastRail = rail.index();
            behindWrite &= lastRail != 0;
        }
        credits.stamp(packet, 0, type, sequence);
        resources.writer().post(rail, bytes);
        if (type == PacketType.MESSAGES || type == PacketType.FRAGMENT) {
            rail.markMessages();
        }
    }

    /** Posts the request for a large message, or returns false as {@link #open} returns null. */
    public boolean tryPost(Rail rail, int sequence, Rts request) {
        int length = resources.bodies().write(request);
        return tryPost(rail, PacketType.REQUEST, sequence, resources.bodies().written(), length);
    }

    /** Returns objects to pass to {@link #control}, which keeps none of them. */
    public ReusedControls reused() {
        return resources.reusedControls();
    }

    /** Queues a control packet for the first rail, where such packets keep their order. */
    public void control(Control control) {
        control(rails.getFirst(), control);
    }

    /** Queues a control packet to follow what has been posted on a rail. */
    public void control(Rail rail, Control control) {
        if (controls.size() == MAX_WAITING_CONTROLS) {
            // Timers queue these too, and what they threw would end the poll of every channel.
            owner.failed(new ProtocolViolation("requests without taking the answers"));
            return;
        }
        int length = resources.bodies().write(control);
        controls.add(rail, resources.bodies().written(), length);
        owner.schedule();
    }

    public boolean hasWaitingControls() {
        return !controls.isEmpty();
    }

    public void postControls() {
        for (ControlQueue.Waiting next = controls.first(); next != null; next = controls.first()) {
            if (!tryPost(next.rail, PacketType.CONTROL, 0, next.body, next.length)) {
                return;
            }
            controls.removeFirst();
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

    /** Gives the owner a turn if a release has made credit due. */
    public void released() {
        if (credits.isPacketDue()) {
            owner.schedule();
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

    private boolean tryPost(Rail rail, PacketType type, int sequence, byte[] body, int length) {
        MemorySegment packet = open(rail, Header.BYTES + length);
        if (packet == null) {
            return false;
        }
        MemorySegment.copy(body, 0, packet, ValueLayout.JAVA_BYTE, Header.BYTES, length);
        post(rail, packet, type, sequence, Header.BYTES + length);
        return true;
    }
}
