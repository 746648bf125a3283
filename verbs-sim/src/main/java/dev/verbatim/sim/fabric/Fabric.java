package dev.verbatim.sim.fabric;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.provider.QueuePairDriver;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One switch between all ports. Its figures give events a plausible order; they are not a model of any hardware. */
public final class Fabric {
    // Shares no factor with the number of LIDs, so stepping by it visits each once.
    private static final int LID_STRIDE = 7919;
    private static final long LATENCY_NANOS = 700;
    private static final int LATENCY_SPREAD_NANOS = 256;
    private static final int HEADER_BYTES = 64;
    private static final int BYTES_PER_NANO = 16;

    /** A sender, which knows what faults its packets can take. */
    public interface Faulty {
        /** Counts an opportunity. Returns 0 if it passes, or else for how many nanoseconds the fault lasts. */
        long strike(Fault fault, Packet packet);
    }

    private final Scheduler scheduler;
    private final double lossProbability;
    private final int firstLid;
    private final Map<Integer, Port> portsByLid = new HashMap<>();
    private final Map<Gid, Port> portsByGid = new HashMap<>();
    private final Map<InetAddress, Port> portsByAddress = new HashMap<>();
    private final PacketPool packets = new PacketPool(this);
    private int serial;
    private BiConsumer<Packet, Port> destructiveFaults = (_, _) -> {};

    public Fabric(Scheduler scheduler, double lossProbability) {
        this.scheduler = scheduler;
        this.lossProbability = lossProbability;
        this.firstLid = scheduler.random.nextInt(Addresses.MAX_SERIAL);
    }

    public Port attach(Node node, DevicePort name, DeviceProfile profile) {
        int lid = nextLid();
        Port port = new Port(node, name, serial, lid, profile);
        file(port, port);
        return port;
    }

    /** Gives a port another LID or other IP addresses. Paths to and from the old ones lead nowhere. */
    public void readdress(Port port) {
        int lid = nextLid();
        file(port, null);
        port.moved = !port.moved;
        port.addresses = Addresses.of(port, serial, lid, port.moved);
        file(port, port);
    }

    private int nextLid() {
        if (serial == Addresses.MAX_SERIAL) {
            throw new IllegalStateException(
                    "a simulation has at most " + serial + " ports and changes of address, one for each LID");
        }
        return 1 + (firstLid + ++serial * LID_STRIDE) % Addresses.MAX_SERIAL;
    }

    private void file(Port named, @Nullable Port port) {
        portsByLid.compute(named.lid(), (_, _) -> port);
        named.addresses.gids().stream()
                .filter(entry -> entry.type() == GidEntry.Type.INFINIBAND
                        || !entry.interfaceName().isEmpty())
                .forEach(entry -> portsByGid.compute(entry.gid(), (_, _) -> port));
        named.ipAddresses().forEach(address -> portsByAddress.compute(address, (_, _) -> port));
    }

    /** Adds what gets the chance to break things just before each packet arrives, while faults are armed. */
    public void beforeEachArrival(BiConsumer<Packet, Port> beforeArrival) {
        destructiveFaults = destructiveFaults.andThen(beforeArrival);
    }

    public @Nullable QueuePairDriver queuePairAt(Route route, int queuePairNumber) {
        Port destination = destinationOf(route);
        return destination == null || destination.receiver == null
                ? null
                : destination.receiver.queuePair(queuePairNumber);
    }

    public @Nullable Port portAt(InetAddress address) {
        return portsByAddress.get(address);
    }

    /** Returns a blank packet, to be given to {@link #send} or {@link #discard}. */
    public Packet newPacket(Packet.Kind kind, long psn) {
        Packet packet = packets.take();
        packet.reset(kind, Psn.wrap(psn));
        return packet;
    }

    public void discard(Packet packet) {
        packets.giveBack(packet);
    }

    /** Has the packets in flight take their payloads along, before a sender's memory goes back to its program. */
    public void readSources() {
        packets.readSources();
    }

    public void send(Packet packet, Route route, Faulty sender) {
        Port source = route.source;
        long now = scheduler.timeline.now();
        source.busyUntilNanos = Math.max(now, source.busyUntilNanos) + sendingNanos(packet.payloadBytes);
        packet.route = route;
        packet.sentNanos = now;
        if (!source.active
                || (lossProbability > 0 && scheduler.random.nextDouble() < lossProbability)
                || strike(Fault.PACKET_LOSS, packet, sender) > 0) {
            trace(packet, Transmission.LOST);
            discard(packet);
            return;
        }
        long flightNanos = source.busyUntilNanos - now + LATENCY_NANOS + strike(Fault.DELAY, packet, sender);
        route.lastArrivalNanos =
                Math.max(scheduler.soon(flightNanos, LATENCY_SPREAD_NANOS), route.lastArrivalNanos + 1);
        launch(packet, route.lastArrivalNanos + strike(Fault.REORDERING, packet, sender));
        long echoNanos = strike(Fault.DUPLICATION, packet, sender);
        if (echoNanos > 0) {
            launch(packet.copy(), route.lastArrivalNanos + echoNanos);
        }
    }

    public static long sendingNanos(int payloadBytes) {
        return ((long) HEADER_BYTES + payloadBytes) / BYTES_PER_NANO;
    }

    private long strike(Fault fault, Packet packet, Faulty sender) {
        return scheduler.faults.isArmed() ? sender.strike(fault, packet) : 0;
    }

    private void launch(Packet packet, long arrivalNanos) {
        trace(packet, arrivalNanos);
        scheduler.timeline.schedule(packet, arrivalNanos);
    }

    private void trace(Packet packet, long arrivalNanos) {
        if (scheduler.recorder.isOn()) {
            Port source = packet.route().source;
            Port destination = destinationOf(packet.route());
            long due = destination != null && source.reaches(destination) ? arrivalNanos : Transmission.LOST;
            scheduler.recorder.add(new Transmission(scheduler.timeline.now(), due, source, destination, packet.copy()));
        }
    }

    private @Nullable Port destinationOf(Route route) {
        if (route.resolvedAt != serial) {
            route.resolvedAt = serial;
            route.resolve(find(route));
        }
        return route.destination;
    }

    private @Nullable Port find(Route route) {
        AddressVector.GlobalRoute global = route.path.route();
        Port byGid = global == null ? null : portsByGid.get(global.destination());
        if (route.source.linkLayer == LinkLayer.ETHERNET) {
            return byGid;
        }
        Port byLid = route.path.lid() == 0 ? null : portsByLid.get(route.path.lid());
        return global == null || Objects.equals(byGid, byLid) ? byLid : null;
    }

    void deliver(Packet packet) {
        Route route = packet.route();
        Port destination = destinationOf(route);
        if (destination != null && scheduler.faults.isArmed()) {
            destructiveFaults.accept(packet, destination);
            destination = destinationOf(route);
        }
        if (destination != null
                && destination.receiver != null
                && route.source.reaches(destination)
                && !packet.hasLostSource()) {
            scheduler.digest.add(scheduler.timeline.now() ^ ((long) destination.id << 48));
            // Not the sequence number, which native programs draw from the time of day.
            scheduler.digest.add(((long) packet.destinationNumber << 40) ^ packet.payloadBytes);
            destination.receiver.receive(packet, destination.name.port());
        }
        discard(packet);
    }
}
