package dev.verbatim.sim.fabric;

import dev.verbatim.sim.trace.TraceEvent;
import org.jspecify.annotations.Nullable;

/**
 * A packet as it left its port, for traces.
 *
 * @param nanos when it was sent
 * @param arrivalNanos when it is due, or {@link #LOST}
 * @param source the port that sent it
 * @param destination the port that it is for, if any has its address
 * @param packet a copy that nothing changes
 */
public record Transmission(
        long nanos,
        long arrivalNanos,
        Port source,
        @Nullable Port destination,
        Packet packet) implements TraceEvent {
    public static final long LOST = -1;

    @Override
    public String host() {
        return source.node.name;
    }

    @Override
    public int weightBytes() {
        return packet.payloadBytes;
    }

    /** Returns the operation and its place in the message, such as "WRITE first". */
    public String operation() {
        return packet.kind
                + (packet.first == packet.last ? (packet.first ? "" : " middle") : packet.first ? " first" : " last");
    }

    @Override
    public String describe() {
        long bytes = packet.kind == Packet.Kind.READ ? packet.messageBytes : packet.payloadBytes;
        return packet.transport + " " + operation() + ", QP " + packet.sourceNumber + " to QP "
                + packet.destinationNumber
                + " of " + (destination == null ? "no port" : destination) + ", PSN " + packet.psn
                + (bytes > 0 ? ", " + bytes + " bytes" : "")
                + (packet.hasImmediate ? ", immediate " + packet.extra : "")
                + (packet.explanation == null ? "" : ": " + packet.explanation)
                + (arrivalNanos == LOST ? " (lost)" : "");
    }
}
