package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fabric.Psn;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.memory.SimRegion;
import dev.verbatim.sim.trace.RarePath;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Receives for RC: it takes packets strictly in sequence, and never carries one out twice. */
final class ReliableResponder implements Responder {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private final SimQueuePair owner;
    private final Attributes attributes;
    private final Protection protection;
    private final InboundMessage message;
    private final ResponseQueue responses;
    private final byte[] word = new byte[Long.BYTES];

    // The last atomics and their results, since one that is sent again must be answered but not run again.
    private long[] atomicPsns = {};
    private long[] atomicResults = {};
    private int nextAtomic;

    private long expectedPsn;
    private boolean awaitingResend;
    private boolean refusing;

    ReliableResponder(SimQueuePair owner, int firstPsn) {
        this.owner = owner;
        this.attributes = owner.attributes;
        this.protection = owner.device.protection();
        this.message = new InboundMessage(owner);
        this.responses = new ResponseQueue(owner);
        this.expectedPsn = firstPsn;
    }

    @Override
    public void onRequest(Packet packet) {

        if (refusing) {
            return;
        }
        int ahead = Psn.distance(expectedPsn, packet.psn);
        if (ahead < 0) {
            answerAgain(packet, expectedPsn + ahead);
        } else if (ahead == 0) {
            awaitingResend = false;
            Refusal refusal = execute(packet);
            if (refusal != null) {
                refuse(refusal, expectedPsn);
            }
        } else if (!awaitingResend) {
            awaitingResend = true;
            responses.acknowledge(Packet.Kind.NAK_SEQUENCE, expectedPsn);
        }
    }

    private @Nullable Refusal execute(Packet packet) {
        if (packet.kind != Packet.Kind.SEND && packet.kind != Packet.Kind.WRITE) {
            return fetch(packet);
        }
        Refusal refusal = message.place(packet);
        if (refusal == null) {
            expectedPsn++;
            responses.holdUntil(message.placedAtNanos());
            if (packet.last) {
                message.finish();
            }
            if (packet.wantsAck) {
                responses.acknowledge(Packet.Kind.ACK, expectedPsn - 1);
            }
        }
        return refusal;
    }

    private @Nullable Refusal fetch(Packet packet) {
        Access right = packet.kind == Packet.Kind.READ ? Access.REMOTE_READ : Access.REMOTE_ATOMIC;
        if (message.isInProgress()) {
            return Refusal.invalid("the packets of its messages are out of step");
        }
        if (!attributes.allows(right)) {
            return Refusal.lacking(right);
        }
        if (responses.fetchesPending() >= attributes.readsServed) {
            return Refusal.invalid("it serves only " + attributes.readsServed + " READs and atomics at a time");
        }
        return packet.kind == Packet.Kind.READ ? read(packet) : atomic(packet);
    }

    private @Nullable Refusal read(Packet packet) {
        if (packet.senderMtuBytes != attributes.mtuBytes
                && packet.messageBytes > Math.min(packet.senderMtuBytes, attributes.mtuBytes)) {
            return Refusal.mtuMismatch(packet, attributes);
        }
        if (packet.messageBytes > 0 && check(packet, Access.REMOTE_READ) == null) {
            return Refusal.access(protection.refusal());
        }
        // A READ of no bytes never reaches memory, and so pushes nothing ahead of it.
        if (packet.messageBytes > 0) {
            protection.writes.land();
        }
        responses.read(expectedPsn, packet, false);
        expectedPsn += attributes.packetsFor(packet.messageBytes);
        return null;
    }

    private @Nullable Refusal atomic(Packet packet) {
        if (packet.address % Long.BYTES != 0) {
            return Refusal.invalid("the target of an atomic must be aligned to 8 bytes");
        }
        SimRegion region = check(packet, Access.REMOTE_ATOMIC);
        if (region == null) {
            return Refusal.access(protection.refusal());
        }
        protection.writes.land();
        region.read(packet.address, word, 0, Long.BYTES);
        long old = (long) WORD.get(word, 0);
        if (packet.kind == Packet.Kind.FETCH_ADD || old == packet.operand) {
            WORD.set(word, 0, packet.kind == Packet.Kind.FETCH_ADD ? old + packet.operand : packet.swap);
            store(region, packet.address);
        }
        remember(old);
        responses.atomic(expectedPsn++, old, false);
        return null;
    }

    private void store(SimRegion region, long address) {
        boolean global = protection.profile.capabilities().contains(Capability.GLOBAL_ATOMICS);
        long lateNanos = global ? 0 : owner.packetFaults.strikeResponder(Fault.SPLIT_ATOMIC);
        if (lateNanos == 0) {
            region.write(address, word, 0, Long.BYTES);
        } else {
            protection.writes.postResult(region, address, word, lateNanos);
            responses.holdUntil(owner.scheduler.timeline.after(lateNanos));
        }
    }

    private @Nullable SimRegion check(Packet packet, Access right) {
        return protection.checkRemote(packet.remoteKey, packet.address, packet.messageBytes, right, owner.number);
    }

    private void remember(long result) {
        if (atomicPsns.length != attributes.readsServed) {
            atomicPsns = new long[attributes.readsServed];
            atomicResults = new long[attributes.readsServed];
            Arrays.fill(atomicPsns, Long.MIN_VALUE);
        }
        nextAtomic = (nextAtomic + 1) % atomicPsns.length;
        atomicPsns[nextAtomic] = expectedPsn;
        atomicResults[nextAtomic] = result;
    }

    private void answerAgain(Packet packet, long psn) {
        switch (packet.kind) {
            case READ -> {
                if (attributes.allows(Access.REMOTE_READ)) {
                    owner.scheduler.recorder.reached(RarePath.REPEATED_READ);
                    responses.read(psn, packet, true);
                }
            }
            case FETCH_ADD, COMPARE_SWAP -> {
                for (int i = 0; i < atomicPsns.length; i++) {
                    if (atomicPsns[i] == psn) {
                        owner.scheduler.recorder.reached(RarePath.REPEATED_ATOMIC);
                        responses.atomic(psn, atomicResults[i], true);
                    }
                }
            }
            default -> {
                if (packet.wantsAck) {
                    responses.acknowledge(Packet.Kind.ACK, psn);
                }
            }
        }
    }

    private void refuse(Refusal refusal, long psn) {
        if (refusal.nak() == Packet.Kind.NAK_NOT_READY) {
            awaitingResend = true;
            responses.acknowledge(Packet.Kind.NAK_NOT_READY, psn);
        } else {
            owner.scheduler.recorder.reached(RarePath.REFUSED_REQUEST);
            refusing = true;
            responses.refuse(refusal, psn);
        }
    }

    @Override
    public void stop() {
        message.abandon();
        responses.stop();
    }
}
