package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.memory.SimRegion;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.sim.time.Event;
import dev.verbatim.verbs.Access;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * An RC responder's answers, which leave in order. A READ's memory is read only as its packets leave, so a later
 * request that is not fenced can change it first.
 */
final class ResponseQueue extends Event {
    private static final long FETCH_NANOS = 200;
    private static final int FETCH_SPREAD_NANOS = 1024;
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private static final class Response {
        Packet.Kind kind = Packet.Kind.ACK;
        long psn;
        long address;
        long remainingBytes;
        int remoteKey;
        long result;
        long notBeforeNanos;

        /** The part of its next packet that a READ has fetched early, into {@link #early}. */
        int earlyStart;

        int earlyEnd;
        boolean begun;
        boolean repeated;

        @Nullable
        Refusal refusal;

        boolean holdsResource() {
            return !repeated && (kind == Packet.Kind.READ_RESPONSE || kind == Packet.Kind.ATOMIC_RESPONSE);
        }
    }

    private final SimQueuePair owner;
    private final Scheduler scheduler;
    private final ArrayDeque<Response> waiting = new ArrayDeque<>(0);
    private final ArrayDeque<Response> spare = new ArrayDeque<>(0);
    private byte[] early = {};
    private int fetchesPending;
    private long heldUntilNanos;

    ResponseQueue(SimQueuePair owner) {
        this.owner = owner;
        this.scheduler = owner.scheduler;
    }

    int fetchesPending() {
        return fetchesPending;
    }

    /** Keeps the answers that are added from now on until just after a time, at which their bytes land. */
    void holdUntil(long nanos) {
        heldUntilNanos = nanos == 0 ? heldUntilNanos : Math.max(heldUntilNanos, nanos + 1);
    }

    private boolean mayAnswerAtOnce() {
        return waiting.isEmpty() && heldUntilNanos <= scheduler.timeline.now();
    }

    void acknowledge(Packet.Kind kind, long psn) {
        Response last = waiting.peekLast();
        if (mayAnswerAtOnce()) {
            sendAcknowledgement(kind, psn);
        } else if (last != null
                && last.kind == Packet.Kind.ACK
                && kind == Packet.Kind.ACK
                && heldUntilNanos <= Math.max(last.notBeforeNanos, scheduler.timeline.now())) {
            last.psn = Math.max(last.psn, psn);
        } else {
            add(kind, psn, false);
        }
    }

    void refuse(Refusal refusal, long psn) {
        if (mayAnswerAtOnce()) {
            sendRefusal(refusal, psn);
        } else {
            add(refusal.nak(), psn, false).refusal = refusal;
        }
    }

    void read(long psn, Packet request, boolean repeated) {
        Response response = add(Packet.Kind.READ_RESPONSE, psn, repeated);
        response.address = request.address;
        response.remainingBytes = request.messageBytes;
        response.remoteKey = request.remoteKey;
    }

    void atomic(long psn, long result, boolean repeated) {
        add(Packet.Kind.ATOMIC_RESPONSE, psn, repeated).result = result;
    }

    private Response add(Packet.Kind kind, long psn, boolean repeated) {
        // The requester has gone back, and will ask again for all that follows.
        while (repeated && !waiting.isEmpty() && waiting.getLast().psn >= psn) {
            recycle(waiting.removeLast());
        }
        Response response = spare.isEmpty() ? new Response() : spare.removeLast();
        response.kind = kind;
        response.psn = psn;
        response.begun = false;
        response.notBeforeNanos = heldUntilNanos;
        response.earlyEnd = 0;
        response.repeated = repeated;
        response.refusal = null;
        fetchesPending += response.holdsResource() ? 1 : 0;
        waiting.add(response);
        if (!isScheduled()) {
            boolean fetches = kind == Packet.Kind.READ_RESPONSE || kind == Packet.Kind.ATOMIC_RESPONSE;
            scheduler.timeline.schedule(
                    this,
                    fetches
                            ? scheduler.soon(
                                    FETCH_NANOS + owner.packetFaults.strikeResponder(Fault.LATE_DMA),
                                    FETCH_SPREAD_NANOS)
                            : heldUntilNanos);
        }
        return response;
    }

    private void recycle(Response response) {
        fetchesPending -= response.holdsResource() ? 1 : 0;
        spare.add(response);
    }

    @Override
    protected void fire() {
        Response response = waiting.getFirst();
        if (response.notBeforeNanos <= scheduler.timeline.now()
                && (response.kind != Packet.Kind.READ_RESPONSE || sendReadPacket(response))) {
            recycle(waiting.removeFirst());
            finish(response);
        }
        if (!waiting.isEmpty()) {
            scheduler.timeline.schedule(
                    this, Math.max(owner.port().busyUntilNanos(), waiting.getFirst().notBeforeNanos));
        }
    }

    /** Returns whether the READ has ended, by its last packet or because its key no longer holds. */
    private boolean sendReadPacket(Response response) {
        int count = (int) Math.min(response.remainingBytes, owner.attributes.mtuBytes);
        Protection protection = owner.device.protection();
        SimRegion region = count == 0
                ? null
                : protection.checkRemote(response.remoteKey, response.address, count, Access.REMOTE_READ, owner.number);
        if (count > 0 && region == null) {
            response.refusal = Refusal.access(protection.refusal());
            return true;
        }
        if (region != null && response.earlyEnd == 0 && fetchesPartEarly(response, region, count)) {
            return false;
        }
        Packet packet = owner.newPacket(Packet.Kind.READ_RESPONSE, response.psn++);
        if (region != null) {
            region.read(response.address, packet.reserve(count), 0, count);
        }
        if (response.earlyEnd > 0) {
            System.arraycopy(early, 0, packet.payload(), response.earlyStart, response.earlyEnd - response.earlyStart);
            response.earlyEnd = 0;
        }
        response.address += count;
        response.remainingBytes -= count;
        packet.first = !response.begun;
        packet.last = response.remainingBytes == 0;
        response.begun = true;
        owner.send(packet);
        return response.remainingBytes == 0;
    }

    /** Is the opportunity for the cache lines of a packet to be read at two times. */
    private boolean fetchesPartEarly(Response response, SimRegion region, int count) {
        long nanos =
                Placer.crossesLine(response.address, count) ? owner.packetFaults.strikeResponder(Fault.TORN_READ) : 0;
        if (nanos == 0) {
            return false;
        }
        int cut = Placer.cutAt(Placer.CACHE_LINE_BYTES, response.address, count, nanos / 2);
        response.earlyStart = nanos % 2 == 0 ? 0 : cut;
        response.earlyEnd = nanos % 2 == 0 ? cut : count;
        early = early.length < count ? new byte[count] : early;
        region.read(response.address + response.earlyStart, early, 0, response.earlyEnd - response.earlyStart);
        response.notBeforeNanos = scheduler.timeline.after(nanos);
        return true;
    }

    private void finish(Response response) {
        Refusal refusal = response.refusal;
        if (refusal != null && response.repeated) {
            // The first answer may have arrived after all, and the key then revoked with every right.
            sendNak(refusal, response.psn);
        } else if (refusal != null) {
            sendRefusal(refusal, response.psn);
        } else if (response.kind == Packet.Kind.ATOMIC_RESPONSE) {
            Packet packet = owner.newPacket(response.kind, response.psn);
            WORD.set(packet.reserve(Long.BYTES), 0, response.result);
            packet.operand = response.result;
            owner.send(packet);
        } else if (response.kind != Packet.Kind.READ_RESPONSE) {
            sendAcknowledgement(response.kind, response.psn);
        }
    }

    private void sendAcknowledgement(Packet.Kind kind, long psn) {
        Packet packet = owner.newPacket(kind, psn);
        packet.extra = owner.attributes.rnrDelayCode;
        owner.send(packet);
    }

    private void sendNak(Refusal refusal, long psn) {
        Packet packet = owner.newPacket(refusal.nak(), psn);
        packet.explanation = refusal.explanation();
        owner.send(packet);
    }

    private void sendRefusal(Refusal refusal, long psn) {
        sendNak(refusal, psn);
        refusal.inflictOn(owner);
    }

    void stop() {
        scheduler.timeline.cancel(this);
        waiting.clear();
    }
}
