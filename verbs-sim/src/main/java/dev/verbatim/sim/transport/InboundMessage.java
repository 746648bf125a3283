package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.memory.SimRegion;
import dev.verbatim.sim.queue.Receiver;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.provider.CompletionEntry;
import org.jspecify.annotations.Nullable;

/** Puts the packets of one SEND or WRITE after another into memory, for RC and UC alike. */
final class InboundMessage {
    private final SimQueuePair owner;
    private final Receiver receiver;
    private final Protection protection;
    private final Placer placer;
    private Packet.@Nullable Kind kind;

    private long offset;
    private long address;
    private long messageBytes;
    private int remoteKey;
    private boolean solicited;
    private boolean hasImmediate;
    private boolean invalidates;
    private int extra;

    InboundMessage(SimQueuePair owner) {
        this.owner = owner;
        this.receiver = owner.receiver;
        this.protection = owner.device.protection();
        this.placer = new Placer(owner);
    }

    boolean isInProgress() {
        return kind != null;
    }

    /** Returns the time before which what it has taken must not be acknowledged. */
    long placedAtNanos() {
        return placer.placedAtNanos();
    }

    void abandon() {
        kind = null;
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
        boolean whole = packet.first && packet.last;
        if (!(whole
                ? receiver.fillWhole(packet.payload(), packet.payloadBytes, placer.of(packet))
                : receiver.fill(offset, packet.payload(), packet.payloadBytes, placer.of(packet)))) {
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
            return new Refusal(
                    Packet.Kind.NAK_ACCESS,
                    packet.hasImmediate ? CompletionStatus.LOC_ACCESS_ERR : null,
                    protection.refusal());
        }
        placer.placeWrite(packet, region, address + offset);
        return null;
    }

    void finish() {
        boolean send = kind == Packet.Kind.SEND;
        kind = null;
        if (send || hasImmediate) {
            CompletionEntry entry = receiver.complete(send ? Opcode.RECEIVE : Opcode.RECEIVE_WRITE, offset, solicited);
            entry.hasImmediate = hasImmediate;
            entry.hasInvalidatedKey = invalidates;
            entry.immediateOrKey = extra;
        }
    }
}
