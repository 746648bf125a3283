package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.memory.SimRegion;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.sim.queue.SendQueue;
import dev.verbatim.sim.queue.SendWork;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.sim.time.Event;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.provider.SendRequest;
import org.jspecify.annotations.Nullable;

/** What all requesters share: one event that sends a packet each time it fires, and the cutting of work into packets. */
abstract sealed class Requester extends Event permits ReliableRequester, UnreliableRequester {
    private static final long DOORBELL_NANOS = 100;
    private static final int DOORBELL_SPREAD_NANOS = 512;

    final SimQueuePair owner;
    final SendQueue queue;
    final Attributes attributes;
    final Scheduler scheduler;
    final Protection protection;

    private boolean hasLeftPayloads;

    Requester(SimQueuePair owner) {
        this.owner = owner;
        this.queue = owner.sendQueue;
        this.attributes = owner.attributes;
        this.scheduler = owner.scheduler;
        this.protection = owner.device.protection();
    }

    /** Returns whether no request has started and not yet completed. */
    abstract boolean isQuiet();

    void stop() {
        scheduler.timeline.cancel(this);
        if (hasLeftPayloads) {
            owner.fabric.readSources();
        }
    }

    /** The device looks at the queue a while after the post, so a source that changes too early is caught out. */
    final void ringDoorbell() {
        if (!isScheduled() && queue.head() < queue.tail()) {
            long lateNanos = scheduler.faults.strike(Fault.LATE_DMA, owner.hostName());
            scheduler.timeline.schedule(this, scheduler.soon(DOORBELL_NANOS + lateNanos, DOORBELL_SPREAD_NANOS));
        }
    }

    final void continueWhenLinkIsFree() {
        scheduler.timeline.scheduleBy(this, owner.port().busyUntilNanos());
    }

    /** Makes the local checks, runs a bind or invalidation, and gives the work its sequence numbers. */
    final void start(SendWork work, long firstPsn) {
        SendRequest request = work.request;
        work.firstPsn = firstPsn;
        work.endPsn = firstPsn;
        if (request.flags.has(SendFlags.FENCE)) {
            owner.landFetched();
        }
        if (request.flags.has(SendFlags.FENCE) && scheduler.hazardReporter.isOn()) {
            queue.watchSourcesFrom(work);
        }
        if (request.opcode == Opcode.BIND_WINDOW || request.opcode == Opcode.INVALIDATE) {
            boolean done = request.opcode == Opcode.BIND_WINDOW
                    ? protection.bind(request, owner.number, owner.windows)
                    : protection.invalidate(request.remoteKey, owner.number);
            if (!done) {
                work.fail(CompletionStatus.MW_BIND_ERR, protection.refusal());
            }
            return;
        }
        long mostBytes = owner.transport != Transport.UD
                ? protection.profile.maxMessageBytes()
                : protection.profile.has(Quirk.SENDS_DATAGRAMS_ABOVE_MTU)
                        ? Mtu.BYTES_4096.bytes()
                        : owner.port().mtu.bytes();
        if (request.totalBytes() > mostBytes) {
            work.fail(
                    CompletionStatus.LOC_LEN_ERR,
                    request.totalBytes() + " bytes are more than the limit of " + mostBytes);
        } else if (request.opcode.isAtomic() && request.totalBytes() != Long.BYTES) {
            work.fail(CompletionStatus.LOC_LEN_ERR, "an atomic's buffer has 8 bytes, not " + request.totalBytes());
        } else if (request.opcode.fetches() && attributes.readsInitiated == 0) {
            work.fail(CompletionStatus.LOC_QP_OP_ERR, "the queue pair was connected with a read depth of 0");
        } else if (readsBuffersInPieces(request) && !protection.checkBuffers(request, false)) {
            work.fail(CompletionStatus.LOC_PROT_ERR, protection.refusal());
        } else {
            work.endPsn += owner.transport == Transport.UD ? 1 : attributes.packetsFor(request.totalBytes());
        }
    }

    // A single buffer is checked whole as its first packet is filled.
    private static boolean readsBuffersInPieces(SendRequest request) {
        return request.bufferCount() > 1 && !request.opcode.fetches() && !request.flags.has(SendFlags.INLINE);
    }

    /** Returns one packet of a SEND or WRITE, or marks the work as failed and returns null. */
    final @Nullable Packet dataPacket(SendWork work, long psn) {
        SendRequest request = work.request;
        long offset = (psn - work.firstPsn) * attributes.mtuBytes;
        Packet packet = owner.newPacket(request.opcode == Opcode.SEND ? Packet.Kind.SEND : Packet.Kind.WRITE, psn);
        packet.first = psn == work.firstPsn;
        packet.last = psn + 1 == work.endPsn;
        packet.address = request.remoteAddress;
        packet.remoteKey = request.remoteKey;
        packet.messageBytes = request.totalBytes();
        if (packet.last) {
            work.inspectBuffers();
            packet.solicited = request.flags.has(SendFlags.SOLICITED);
            packet.hasImmediate = request.hasImmediate;
            packet.invalidates = request.invalidates;
            packet.extra = request.invalidates ? request.remoteKey : request.immediate;
        }
        int count = packet.last ? (int) (request.totalBytes() - offset) : attributes.mtuBytes;
        if (!load(packet, request, offset, count)) {
            owner.fabric.discard(packet);
            work.fail(CompletionStatus.LOC_PROT_ERR, protection.refusal());
            return null;
        }
        return packet;
    }

    private boolean load(Packet packet, SendRequest request, long offset, int count) {
        if (request.flags.has(SendFlags.INLINE)) {
            System.arraycopy(request.inlineData, (int) offset, packet.reserve(count), 0, count);
            return true;
        }
        if (packet.last || !mayReadOnArrival(request)) {
            return protection.transfer(request, offset, packet.reserve(count), count, null);
        }
        SimRegion source = protection.checkBuffer(request, 0, false);
        if (source != null && source.isForeign()) {
            // Its process may have gone by the time that the packet arrives.
            source.read(request.address(0) + offset, packet.reserve(count), 0, count);
        } else if (source != null) {
            packet.referTo(source, request.address(0) + offset, count);
            hasLeftPayloads = true;
        }
        return source != null;
    }

    /** Returns whether packets of the request may have been dropped for want of their source, and not by the fabric. */
    final boolean hasLostSource(SendRequest request) {
        return !request.flags.has(SendFlags.INLINE)
                && request.totalBytes() > attributes.mtuBytes
                && mayReadOnArrival(request)
                && protection.checkBuffer(request, 0, false) == null;
    }

    // On RC the source is the device's until the peer has placed it all, so no correct program can tell.
    private boolean mayReadOnArrival(SendRequest request) {
        return owner.transport == Transport.RC
                && request.opcode == Opcode.WRITE
                && request.bufferCount() == 1
                && !scheduler.isConcurrent();
    }
}
