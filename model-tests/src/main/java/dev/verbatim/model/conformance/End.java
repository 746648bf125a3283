package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.COMPARE_SWAP;
import static dev.verbatim.model.conformance.Operation.FETCH_ADD;
import static dev.verbatim.model.conformance.Operation.READ;
import static dev.verbatim.model.conformance.Operation.SEND;
import static dev.verbatim.model.conformance.Operation.SEND_IMM;
import static dev.verbatim.model.conformance.Operation.WRITE;
import static dev.verbatim.model.conformance.Operation.WRITE_IMM;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.UD;
import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.ReceiveQueue;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair with its memory and completion queues. By convention requests count from 1 and receives from 101, and
 * data moves between the starts of the two ends' memory.
 */
final class End {
    static final int DEPTH = 8;
    static final int COMPLETION_DEPTH = 256;
    static final int PAGE_BYTES = 4096;
    static final int MEMORY_BYTES = 2 * PAGE_BYTES;
    static final int DATAGRAM_KEY = 0x1234_5678;
    static final int IMMEDIATE = 0x8122_3344;

    enum Side {
        A,
        B
    }

    final QueuePair qp;
    final MemoryRegion region;
    final Contents memory;
    final Completions sends;
    final Completions receives;
    final SendBatch batch;
    private final Rig rig;
    private final Side side;
    private final ReceiveQueue receiveQueue;
    private @Nullable End peer;
    private @Nullable AddressHandle peerHandle;

    End(Rig rig, Side side, Transport transport, CompletionQueueSpec completions, UnaryOperator<QueuePairSpec> change) {
        this.rig = rig;
        this.side = side;
        ProtectionDomain domain = rig.domain();
        region = rig.own(domain.allocate(MEMORY_BYTES, rig.usualRights()));
        memory = new Contents(rig, side, region.segment());
        sends = new Completions(rig, side + "'s request", completions, transport);
        receives = new Completions(rig, side + "'s receive", completions, transport);
        QueuePairSpec spec = change.apply(QueuePairSpec.of(transport, sends.queue)
                .receiveCompletions(receives.queue)
                .sendDepth(DEPTH)
                .receiveDepth(DEPTH)
                .sendScatterEntries(2)
                .receiveScatterEntries(2)
                .path(Setup.PATH_SETTINGS));
        qp = rig.own(domain.createQueuePair(spec));
        receiveQueue = spec.sharedReceiveQueue().isPresent()
                ? spec.sharedReceiveQueue().get()
                : qp;
        batch = domain.newSendBatch(COMPLETION_DEPTH);
    }

    /** Returns a key near a real one that no device is likely to have handed out. */
    static int madeUpKey(int realKey) {
        return realKey ^ 0x5A_5A5A;
    }

    void pairWith(End other) {
        peer = other;
        other.peer = this;
    }

    End peer() {
        return requireNonNull(peer);
    }

    /** Goes to RTS in the usual way. */
    void connect() {
        if (qp.transport() == UD) {
            qp.activate(DATAGRAM_KEY);
        } else {
            qp.connect(peer().qp.address());
        }
    }

    /** Returns the single steps towards the peer. */
    Steps steps() {
        return new Steps(rig.device.port(), qp, peer().qp.address());
    }

    void moveTo(QueuePairState state) {
        qp.modify(Transition.to(state));
    }

    /** Goes through RESET to INIT, and ends the case if the queue pair cannot be used again. */
    void restart() {
        moveTo(QueuePairState.RESET);
        rig.insist("the state after a reset", qp.state(), QueuePairState.RESET);
        rig.insist(
                "the step to INIT after a reset",
                Rig.outcomeOf(() -> steps().climbTo(QueuePairState.INIT)),
                OutcomeChecker.ACCEPTED);
    }

    void requireInlineData() {
        rig.require(qp.capacity().inlineBytes() > 0, "inline data");
    }

    AddressHandle peerHandle() {
        if (peerHandle == null) {
            peerHandle = rig.own(rig.domain().createAddressHandle(peer().qp.address()));
        }
        return peerHandle;
    }

    /** Returns where a message starts in a receive's buffer. */
    int headerBytes() {
        return qp.transport() == UD ? QueuePair.DATAGRAM_HEADER_BYTES : 0;
    }

    /** Returns the peer's memory under a key that opens nothing. */
    RemoteRegion peerWithBadKey() {
        MemoryRegion target = peer().region;
        return new RemoteRegion(target.address(), target.length(), madeUpKey(target.remoteKey()));
    }

    /** Starts a request with no buffer and no flag. */
    SendBatch start(long id, Operation operation) {
        return start(id, operation, peer().region.remote());
    }

    SendBatch start(long id, Operation operation, RemoteRegion target) {
        if (operation.isAtomic()) {
            rig.require(Capability.ATOMICS);
        }
        SendBatch request = switch (operation) {
            case SEND, SEND_IMM -> batch.send(id);
            case WRITE, WRITE_IMM -> batch.write(id, target, 0);
            case READ -> batch.read(id, target, 0);
            case FETCH_ADD -> batch.fetchAdd(id, target, 0, 1);
            case COMPARE_SWAP -> batch.compareSwap(id, target, 0, peer().memory.word(0), 0);
        };
        if (qp.transport() == UD && !operation.namesRemoteMemory()) {
            request.to(peerHandle(), peer().qp.number(), DATAGRAM_KEY);
        }
        return operation.hasImmediate() ? request.immediate(IMMEDIATE) : request;
    }

    /** Adds a complete, signalled request to the batch. */
    SendBatch add(long id, Operation operation) {
        return add(id, operation, operation.bytes());
    }

    SendBatch add(long id, Operation operation, int bytes) {
        return start(id, operation).buffer(region, 0, bytes).flags(SIGNALED);
    }

    SendBatch add(long id, Operation operation, RemoteRegion target) {
        return start(id, operation, target).buffer(region, 0, operation.bytes()).flags(SIGNALED);
    }

    /** Adds a signalled request whose local key opens nothing. */
    SendBatch addWithBadLocalKey(long id, Operation operation, RemoteRegion target) {
        return start(id, operation, target)
                .rawBuffer(region.address(), operation.bytes(), madeUpKey(region.localKey()))
                .flags(SIGNALED);
    }

    /** Posts all the requests, which must fit. */
    void post(SendBatch requests) {
        try {
            postAll(requests);
        } catch (VerbsException refusal) {
            if (refusal.reason() != VerbsException.Reason.INVALID) {
                throw refusal;
            }
            rig.insist("the post", refusal.reason(), OutcomeChecker.ACCEPTED);
        }
    }

    private void postAll(SendBatch requests) {
        int count = requests.size();
        rig.expect("requests taken", qp.post(requests), count);
    }

    void post(long id, Operation operation) {
        post(add(id, operation));
    }

    /** Posts the requests if they are taken, and returns the call's {@linkplain Rig#outcomeOf outcome}. */
    String tryPost(SendBatch requests) {
        String outcome = Rig.outcomeOf(() -> postAll(requests));
        requests.clear();
        return outcome;
    }

    /** Posts all its memory as a receive. */
    void receive(long id) {
        receive(id, 0, MEMORY_BYTES);
    }

    void receive(long id, long offset, long length) {
        rig.expect("receive taken", receiveQueue.postReceive(id, region, offset, length), true);
    }

    /** Posts receive 101 if the operation needs one. */
    void prepareFor(Operation operation) {
        if (operation.usesReceive()) {
            receive(101);
        }
    }

    /** Expects a SEND to the peer to complete on both ends. */
    void expectDelivers(long id) {
        peer().receive(100 + id);
        post(id, SEND);
        sends.success(id);
        rig.expect("bytes received", peer().receives.success(100 + id).byteCount(), headerBytes() + SEND.bytes());
    }

    /** Expects its memory to have changed only by the peer's first bytes, arriving as a message at offset 0. */
    void expectMessage(int bytes) {
        memory.undefined(0, headerBytes())
                .gained(headerBytes(), peer().memory.original(0, bytes))
                .expect();
    }

    boolean expectState(QueuePairState state) {
        return rig.eventually(side + "'s state", qp::state, state);
    }
}
