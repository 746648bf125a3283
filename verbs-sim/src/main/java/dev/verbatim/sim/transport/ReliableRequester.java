package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fabric.Psn;
import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.queue.SendWork;
import dev.verbatim.sim.trace.RarePath;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.provider.SendRequest;

/**
 * Sends for RC, going back to the oldest unacknowledged packet after a loss.
 *
 * <p>Over the queue, {@code head <= cursor <= started <= tail}; over the sequence numbers, which are counted without
 * wrapping, {@code unacked <= cursorPsn <= startedPsn}.
 */
final class ReliableRequester extends Requester {
    // Keeps the retry timer fed during a long message.
    private static final int PACKETS_PER_ACK = 32;

    private static final long STALL_NANOS = 5_000_000;

    private final RetryTimer timer;
    private final long originPsn;
    private long cursor;
    private long started;
    private long unacked;
    private long cursorPsn;
    private long startedPsn;
    private long highestSentPsn;
    private int fetchesInFlight;
    private boolean wentBack;
    private boolean stopped;

    ReliableRequester(SimQueuePair owner, int firstPsn) {
        super(owner);
        this.timer = new RetryTimer(scheduler.timeline, attributes, this::timeOut, this::continueWhenLinkIsFree);
        this.cursor = queue.head();
        this.started = cursor;
        this.originPsn = firstPsn;
        this.unacked = firstPsn;
        this.cursorPsn = firstPsn;
        this.startedPsn = firstPsn;
        this.highestSentPsn = firstPsn - 1L;
    }

    @Override
    boolean isQuiet() {
        return queue.head() == started;
    }

    long lastStartedPsn() {
        return startedPsn - 1;
    }

    boolean hasAcknowledged(long psn) {
        return unacked > psn;
    }

    boolean isOldest(int psn) {
        return Psn.distance(unacked, psn) == 0;
    }

    /** Returns the most packets that it may have to send before one of them is answered. */
    long packetsPerAnswer() {
        return Math.min(startedPsn - unacked, PACKETS_PER_ACK);
    }

    long patienceUsedNanos(long timeoutNanos) {
        return timer.patienceUsedNanos(timeoutNanos);
    }

    String whyNoProgress() {
        return timer.isInRnrDelay()
                ? " (the peer has no receive posted)"
                : wentBack ? " (the peer does not answer)" : "";
    }

    @Override
    void stop() {
        super.stop();
        timer.stop();
        owner.retryBudget.stop();
        stopped = true;
    }

    @Override
    protected void fire() {
        if (cursor == queue.tail() || timer.isInRnrDelay()) {
            return;
        }
        SendWork work = queue.get(cursor);
        if (cursor == started) {
            if (!mayStart(work.request)) {
                return;
            }
            start(work, startedPsn);
            started++;
            startedPsn = work.endPsn;
            fetchesInFlight += work.request.opcode.fetches() ? 1 : 0;
        }
        if (!work.hasFailed() && cursorPsn < work.endPsn) {
            transmit(work);
        }
        if (!work.hasFailed() && cursorPsn == work.endPsn) {
            cursor++;
        }
        if (work.hasFailed() || work.firstPsn == work.endPsn) {
            acknowledge(unacked);
        }
        if (!stopped && !work.hasFailed() && cursor < queue.tail()) {
            continueWhenLinkIsFree();
        }
    }

    private boolean mayStart(SendRequest request) {
        if (!owner.mayStartRequests() || startedPsn - unacked > Psn.WINDOW / 2) {
            return false;
        }
        return fetchesInFlight == 0
                || !(request.flags.has(SendFlags.FENCE)
                        || (request.opcode.fetches() && fetchesInFlight >= attributes.readsInitiated));
    }

    private void transmit(SendWork work) {
        boolean fetches = work.request.opcode.fetches();
        Packet packet = fetches ? fetchPacket(work) : dataPacket(work, cursorPsn);
        if (packet != null) {

            // Counted from the first, or a program that draws its PSN at random would never replay.
            packet.wantsAck = packet.last || (cursorPsn - originPsn) % PACKETS_PER_ACK == 0;
            cursorPsn = fetches ? work.endPsn : cursorPsn + 1;
            highestSentPsn = Math.max(highestSentPsn, cursorPsn - 1);
            owner.send(packet);
            timer.awaitAck();
        }
    }

    private Packet fetchPacket(SendWork work) {
        SendRequest request = work.request;
        Packet.Kind kind = switch (request.opcode) {
            case FETCH_ADD -> Packet.Kind.FETCH_ADD;
            case COMPARE_SWAP -> Packet.Kind.COMPARE_SWAP;
            default -> Packet.Kind.READ;
        };
        long received = (cursorPsn - work.firstPsn) * attributes.mtuBytes;
        Packet packet = owner.newPacket(kind, cursorPsn);
        packet.address = request.remoteAddress + received;
        packet.messageBytes = request.totalBytes() - received;
        packet.remoteKey = request.remoteKey;
        packet.operand = request.compareOrAdd;
        packet.swap = request.swap;
        return packet;
    }

    void onResponse(Packet packet) {
        long psn = unacked + Psn.distance(unacked, packet.psn);
        if (psn < unacked || psn > highestSentPsn) {
            return;
        }
        long before = unacked;
        boolean inSequence = acknowledge(packet.kind == Packet.Kind.ACK ? psn + 1 : psn);
        if (stopped) {
            return;
        }
        if (inSequence) {
            react(packet);
        } else if (!wentBack) {
            scheduler.recorder.reached(RarePath.LOST_READ_RESPONSE);
            retry();
        }
        if (!stopped && unacked > before) {
            if (unacked < cursorPsn) {
                timer.awaitAck();
            }
            if (cursor < queue.tail()) {
                continueWhenLinkIsFree();
            }
        }
    }

    private void react(Packet packet) {
        switch (packet.kind) {
            case READ_RESPONSE, ATOMIC_RESPONSE -> takeAnswer(packet);
            case NAK_SEQUENCE -> {
                scheduler.recorder.reached(RarePath.SEQUENCE_ERROR);
                // A second NAK for the same packet is stale, and must not cost another retry.
                if (!wentBack) {
                    retry();
                }
            }
            case NAK_NOT_READY -> waitForReceiver(packet.extra);
            case NAK_INVALID_REQUEST -> refused(CompletionStatus.REM_INV_REQ_ERR, packet);
            case NAK_ACCESS -> refused(CompletionStatus.REM_ACCESS_ERR, packet);
            case NAK_OPERATION -> refused(CompletionStatus.REM_OP_ERR, packet);
            default -> {}
        }
    }

    /**
     * Completes the requests whose packets all lie before {@code upTo}. Returns false if that would pass over a READ or
     * atomic that still lacks part of its answer.
     */
    private boolean acknowledge(long upTo) {
        while (queue.head() < started) {
            SendWork oldest = queue.get(queue.head());
            if (oldest.hasFailed()) {
                owner.failOldestRequest(oldest.status, oldest.explanation);
                return true;
            }
            boolean fetches = oldest.request.opcode.fetches();
            if (!fetches) {
                advanceTo(Math.min(upTo, oldest.endPsn));
            }
            if (unacked < oldest.endPsn) {
                return upTo <= unacked;
            }
            fetchesInFlight -= fetches ? 1 : 0;
            queue.completeOldest();
            cursor = Math.max(cursor, queue.head());
        }
        owner.drained();
        return true;
    }

    private void advanceTo(long psn) {
        if (psn > unacked) {
            unacked = psn;
            cursorPsn = Math.max(cursorPsn, psn);
            wentBack = false;
            timer.onProgress();
        }
    }

    private void takeAnswer(Packet packet) {
        SendWork work = queue.get(queue.head());
        SendRequest request = work.request;
        long offset = (unacked - work.firstPsn) * attributes.mtuBytes;
        if (offset == 0) {
            work.inspectBuffers();
        }
        boolean expected =
                packet.kind == Packet.Kind.READ_RESPONSE ? request.opcode == Opcode.READ : request.opcode.isAtomic();
        if (!expected || packet.payloadBytes != Math.min(attributes.mtuBytes, request.totalBytes() - offset)) {
            owner.failOldestRequest(CompletionStatus.BAD_RESP_ERR, "the peer's response does not match the request");
        } else if (!protection.transfer(
                request,
                offset,
                packet.payload(),
                packet.payloadBytes,
                request.opcode == Opcode.READ ? owner.fetched.of(packet) : Protection.Sink.DIRECT)) {
            owner.failOldestRequest(CompletionStatus.LOC_PROT_ERR, protection.refusal());
        } else {
            advanceTo(unacked + 1);
            acknowledge(unacked);
        }
    }

    private void refused(CompletionStatus status, Packet nak) {
        owner.failOldestRequest(status, "the peer at " + owner.route() + " refused it: " + nak.explanation);
    }

    private void waitForReceiver(int delayCode) {
        scheduler.recorder.reached(RarePath.RECEIVER_NOT_READY);
        if (timer.isInRnrDelay()) {
            return;
        }
        if (timer.spendRnrRetry(delayCode)) {
            goBack();
        } else {
            owner.failOldestRequest(CompletionStatus.RNR_RETRY_EXC_ERR, CompletionStatus.RNR_RETRY_EXC_ERR.meaning());
        }
    }

    private void timeOut() {
        scheduler.recorder.reached(RarePath.ACKNOWLEDGEMENT_TIMEOUT);
        retry();
    }

    private void retry() {
        timer.stop();
        if (owner.retryBudget.paysForRetry(this) || timer.spendRetry()) {
            goBack();
            continueWhenLinkIsFree();
        } else if (hasLostSource(queue.get(queue.head()).request)) {
            owner.failOldestRequest(CompletionStatus.LOC_PROT_ERR, protection.refusal());
        } else {
            owner.failOldestRequest(
                    CompletionStatus.RETRY_EXC_ERR,
                    "no answer came from queue pair " + attributes.peerNumber + " at " + owner.route()
                            + owner.whyUnanswered());
        }
    }

    /** Sends again ahead of the timeout, as adaptive retransmission does. That costs no retry. */
    void resendEarly() {
        goBack();
        continueWhenLinkIsFree();
    }

    /** Returns whether the timeout has been running for longer than any answer takes. */
    boolean isWaitingForAnswer() {
        return !timer.isInRnrDelay() && timer.patienceUsedNanos(0) > STALL_NANOS;
    }

    private void goBack() {
        cursor = queue.head();
        cursorPsn = unacked;
        wentBack = true;
    }
}
