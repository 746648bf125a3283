package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.memory.SimRegion;
import dev.verbatim.sim.profile.Placement;
import dev.verbatim.sim.queue.Receiver;
import dev.verbatim.sim.time.Event;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.provider.CompletionEntry;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Puts the packets of one SEND or WRITE after another into memory, for RC and UC alike. */
final class InboundMessage {
    private static final long LATE_NANOS = 300;
    private static final int LATE_SPREAD_NANOS = 2048;

    /** Learns how a message ended, which for late bytes is after its last packet was taken. */
    interface Listener {
        void onMessageEnd(@Nullable Refusal refusal);
    }

    private final SimQueuePair owner;
    private final Receiver receiver;
    private final Protection protection;
    private final Listener listener;
    private final LateBytes lateBytes = new LateBytes();
    private final Event lateEnd = Event.of(this::end);

    private Packet.@Nullable Kind kind;
    private long lateNanos;
    private long offset;
    private long address;
    private long messageBytes;
    private int remoteKey;
    private boolean solicited;
    private boolean hasImmediate;
    private boolean invalidates;
    private int extra;

    InboundMessage(SimQueuePair owner, Listener listener) {
        this.owner = owner;
        this.receiver = owner.receiver;
        this.protection = owner.device.protection();
        this.listener = listener;
    }

    boolean isInProgress() {
        return kind != null;
    }

    /** Ends a message that waits only for its late bytes, since nothing may overtake it. */
    void settle() {
        if (lateEnd.isScheduled()) {
            owner.scheduler.timeline.cancel(lateEnd);
            end();
        }
    }

    void abandon() {
        kind = null;
        owner.scheduler.timeline.cancel(lateEnd);
        lateBytes.drop();
    }

    /** Places a packet. After a last packet that is not refused, the caller calls {@link #finish()}. */
    @Nullable
    Refusal place(Packet packet) {
        int mtuBytes = owner.attributes.mtuBytes;
        if (packet.first ? kind != null : kind != packet.kind) {
            return Refusal.invalid("the packets of its messages are out of step");
        }
        if (packet.payloadBytes > mtuBytes || (!packet.last && packet.payloadBytes != mtuBytes)) {
            return Refusal.mtuMismatch(packet, owner.attributes);
        }
        if ((packet.kind == Packet.Kind.SEND || packet.hasImmediate) && !receiver.claim()) {
            return Refusal.NOT_READY;
        }
        if (packet.first) {
            offset = 0;
            address = packet.address;
            messageBytes = packet.messageBytes;
            remoteKey = packet.remoteKey;
        }
        Refusal refusal = packet.kind == Packet.Kind.SEND ? placeSend(packet) : placeWrite(packet);
        if (refusal == null) {
            kind = packet.kind;
            offset += packet.payloadBytes;
            solicited = packet.solicited;
            hasImmediate = packet.hasImmediate;
            invalidates = packet.invalidates;
            extra = packet.extra;
        }
        return refusal;
    }

    private @Nullable Refusal placeSend(Packet packet) {
        if (offset + packet.payloadBytes > receiver.capacityBytes()) {
            return Refusal.tooShort(messageBytes, receiver);
        }
        if (!receiver.fill(offset, packet.payload(), packet.payloadBytes)) {
            return Refusal.badBuffer(receiver);
        }
        if (packet.invalidates && !protection.invalidate(packet.extra, owner.number)) {
            return new Refusal(Packet.Kind.NAK_ACCESS, CompletionStatus.LOC_ACCESS_ERR, protection.refusal());
        }
        return null;
    }

    private @Nullable Refusal placeWrite(Packet packet) {
        if (!owner.attributes.allows(Access.REMOTE_WRITE)) {
            return Refusal.lacking(Access.REMOTE_WRITE);
        }
        if (messageBytes == 0) {
            return null;
        }
        SimRegion region = protection.checkRemote(remoteKey, address, messageBytes, Access.REMOTE_WRITE, owner.number);
        if (region == null) {
            return refuseWrite(packet.hasImmediate);
        }
        if (lateBytes.isHolding() || packet.payloadBytes <= Long.BYTES || !placeInParts(packet, region)) {
            packet.writePayload(region, address + offset);
        }
        return null;
    }

    private boolean placeInParts(Packet packet, SimRegion region) {
        RandomGenerator random = owner.scheduler.random;
        if (owner.device.placement() == Placement.OUT_OF_ORDER && (packet.last || random.nextBoolean())) {
            lateNanos = LATE_NANOS;
            lateBytes.placeWithGap(packet, region, address + offset, random);
        } else if (packet.last) {
            lateNanos = owner.packetFaults.strikeResponder(Fault.TORN_PLACEMENT);
            if (lateNanos > 0) {
                lateBytes.placeTorn(packet, region, address + offset, lateNanos);
            }
        }
        return lateBytes.isHolding();
    }

    private Refusal refuseWrite(boolean usesReceive) {
        return new Refusal(
                Packet.Kind.NAK_ACCESS, usesReceive ? CompletionStatus.LOC_ACCESS_ERR : null, protection.refusal());
    }

    void finish() {
        if (lateBytes.isHolding()) {
            owner.scheduler.timeline.schedule(lateEnd, owner.scheduler.soon(lateNanos, LATE_SPREAD_NANOS));
        } else {
            end();
        }
    }

    private void end() {
        boolean send = kind == Packet.Kind.SEND;
        kind = null;
        if (!lateBytes.place(protection, remoteKey, owner.number)) {
            listener.onMessageEnd(refuseWrite(hasImmediate));
            return;
        }
        if (send || hasImmediate) {
            CompletionEntry entry = receiver.complete(send ? Opcode.RECEIVE : Opcode.RECEIVE_WRITE, offset, solicited);
            entry.hasImmediate = hasImmediate;
            entry.hasInvalidatedKey = invalidates;
            entry.immediateOrKey = extra;
        }
        listener.onMessageEnd(null);
    }
}
