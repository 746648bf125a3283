package dev.verbatim.model.verbs;

import static dev.verbatim.verbs.QueuePairAttribute.ACK_TIMEOUT_CODE;
import static dev.verbatim.verbs.QueuePairAttribute.PARTITION_INDEX;
import static dev.verbatim.verbs.QueuePairAttribute.PEER_NUMBER;
import static dev.verbatim.verbs.QueuePairAttribute.PORT;
import static dev.verbatim.verbs.QueuePairAttribute.QUEUE_KEY;
import static dev.verbatim.verbs.QueuePairAttribute.READS_INITIATED;
import static dev.verbatim.verbs.QueuePairAttribute.READS_SERVED;
import static dev.verbatim.verbs.QueuePairAttribute.RECEIVE_PSN;
import static dev.verbatim.verbs.QueuePairAttribute.RETRY_COUNT;
import static dev.verbatim.verbs.QueuePairAttribute.RNR_DELAY_CODE;
import static dev.verbatim.verbs.QueuePairAttribute.RNR_RETRY_COUNT;
import static dev.verbatim.verbs.QueuePairAttribute.SEND_PSN;

import dev.verbatim.model.chain.Expectations;
import dev.verbatim.model.verbs.Request.Trait;
import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.ReceiveBatch;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Transport;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The real counterpart of a {@link ModelQueuePair}, with a completion queue for each of its queues. */
final class DeviceQueuePair implements QueuePairProbe, AutoCloseable {
    /** Small, so that small messages have several packets. */
    static final Mtu PATH_MTU = Mtu.BYTES_256;

    static final int DEPTH = 7;
    static final int SCATTER_ENTRIES = 2;
    static final int INLINE_BYTES = 64;
    static final int MOST_IN_FLIGHT = 60;

    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final int DATAGRAM_KEY = 0x0123_4567;
    private static final int READ_DEPTH = 2;
    // 4 ms and 4 s. A short timeout also expires by accident, and Soft-RoCE cannot retransmit every request.
    private static final int SHORT_TIMEOUT_CODE = 10;
    private static final int LONG_TIMEOUT_CODE = 20;
    private static final int PSN_MASK = 0xFF_FFFF;
    // The first connection wraps around within its first few messages.
    private static final int FIRST_PSN = PSN_MASK - 5;

    final QueuePair queuePair;
    final QueuePairAddress address;

    private final DeviceSide side;
    private final VerbsAction.Create spec;
    private final CompletionQueue sendCompletions;
    private final CompletionQueue receiveCompletions;
    private final Deque<Report> received = new ArrayDeque<>();
    private @Nullable AddressHandle destination;

    DeviceQueuePair(DeviceSide side, VerbsAction.Create spec) {
        this.side = side;
        this.spec = spec;
        sendCompletions = side.device.createCompletionQueue(MOST_IN_FLIGHT);
        receiveCompletions = side.device.createCompletionQueue(MOST_IN_FLIGHT);
        QueuePairSpec plain = QueuePairSpec.of(spec.transport(), sendCompletions)
                .receiveCompletions(receiveCompletions)
                .sendDepth(DEPTH)
                .receiveDepth(DEPTH)
                .sendScatterEntries(SCATTER_ENTRIES)
                .receiveScatterEntries(SCATTER_ENTRIES)
                .inlineBytes(INLINE_BYTES);
        queuePair = side.domain.createQueuePair(
                spec.sharedReceives() ? plain.sharedReceiveQueue(side.sharedQueue()) : plain);
        address = queuePair.address();
    }

    /** Tries a step, with the attributes that {@code ibv_modify_qp(3)} requires when it is a step forward. */
    void move(ModelQueuePair model, QueuePairState target, DeviceQueuePair peer, int peerSequence, boolean impatient) {
        Transition step = Transition.to(target);
        Transport transport = spec.transport();
        if (target == QueuePairState.INIT) {
            step = step.with(PORT, side.device.devicePort().port()).with(PARTITION_INDEX, 0);
            step = transport == Transport.UD ? step.with(QUEUE_KEY, DATAGRAM_KEY) : step.access(spec.remoteAccess());
        } else if (target == QueuePairState.RTR && transport != Transport.UD) {
            step = step.path(pathTo(peer))
                    .mtu(PATH_MTU)
                    .with(PEER_NUMBER, peer.address.number())
                    .with(RECEIVE_PSN, (FIRST_PSN + peerSequence) & PSN_MASK);
            step = transport == Transport.RC
                    ? step.with(READS_SERVED, READ_DEPTH).with(RNR_DELAY_CODE, 1)
                    : step;
        } else if (target == QueuePairState.RTS && model.state == QueuePairState.RTR) {
            step = step.with(SEND_PSN, (FIRST_PSN + model.firstSequence) & PSN_MASK);
            if (transport == Transport.RC) {
                step = step.with(READS_INITIATED, READ_DEPTH)
                        .with(ACK_TIMEOUT_CODE, impatient ? SHORT_TIMEOUT_CODE : LONG_TIMEOUT_CODE)
                        .with(RETRY_COUNT, 6)
                        .with(RNR_RETRY_COUNT, 1);
            }
        }
        queuePair.modify(step);
    }

    private AddressVector pathTo(DeviceQueuePair peer) {
        return AddressVector.between(side.port, peer.address, PathSettings.defaults());
    }

    int receiveDepth() {
        return spec.sharedReceives()
                ? side.sharedQueue().depth()
                : queuePair.capacity().receiveDepth();
    }

    int postReceives(List<ModelSide.Receive> receives) {
        ReceiveBatch batch = side.receives.clear();
        for (ModelSide.Receive receive : receives) {
            batch.receive(receive.id());
            receive.buffers()
                    .forEach(buffer -> batch.rawBuffer(side.address(buffer), buffer.length(), side.localKey(buffer)));
        }
        return spec.sharedReceives() ? side.sharedQueue().post(batch) : queuePair.post(batch);
    }

    int postSends(List<Work> works, DeviceQueuePair peer) {
        SendBatch batch = side.sends.clear();
        works.forEach(work -> add(batch, work, peer));
        return queuePair.post(batch);
    }

    private void add(SendBatch batch, Work work, DeviceQueuePair peer) {
        Request request = work.request();
        RemoteRegion remote = peer.side.remote(request.target(), request.is(Trait.THROUGH_WINDOW));
        switch (request.opcode()) {
            case SEND -> batch.send(work.id());
            case WRITE -> batch.write(work.id(), remote, 0);
            case READ -> batch.read(work.id(), remote, 0);
            case FETCH_ADD -> batch.fetchAdd(work.id(), remote, 0, request.operand());
            case COMPARE_SWAP -> batch.compareSwap(work.id(), remote, 0, work.expected(), request.operand());
            default -> throw new IllegalArgumentException("a Request cannot be a " + request.opcode());
        }
        if (request.is(Trait.INLINE)) {
            byte[] data = request.inlineData();
            batch.inline(MemorySegment.ofArray(data), 0, data.length);
        } else {
            request.buffers()
                    .forEach(buffer -> batch.rawBuffer(side.address(buffer), buffer.length(), side.localKey(buffer)));
        }
        if (request.is(Trait.IMMEDIATE)) {
            batch.immediate((int) request.operand());
        }
        if (request.is(Trait.INVALIDATING)) {
            batch.invalidating(peer.side.windowKey());
        }
        if (spec.transport() == Transport.UD && request.opcode() == Opcode.SEND) {
            if (destination == null) {
                destination = side.domain.createAddressHandle(pathTo(peer));
            }
            batch.to(destination, peer.address.number(), DATAGRAM_KEY + (request.is(Trait.WRONG_QUEUE_KEY) ? 1 : 0));
        }
        batch.flags(request.is(Trait.SIGNALED) ? SendFlags.SIGNALED : SendFlags.UNSIGNALED);
        if (request.is(Trait.FENCE)) {
            batch.flags(SendFlags.FENCE);
        }
    }

    /** Polls until the request has completed or patience has run out, and returns all that came. */
    List<Report> awaitSend(long id, int limit) {
        List<Report> reports = new ArrayList<>();
        await(() -> {
            // Idling between two completions that are both there would use up the patience.
            while (poll(sendCompletions, limit, reports) > 0) {
                if (reports.getLast().id() == id) {
                    return true;
                }
            }
            return false;
        });
        return reports;
    }

    @Override
    public @Nullable Report awaitReceive() {
        await(this::hasReceive);
        return received.poll();
    }

    @Override
    public boolean hasReceive() {
        return !received.isEmpty() || poll(receiveCompletions, 1, received) > 0;
    }

    @Override
    public QueuePairState state() {
        return queuePair.state();
    }

    /** Checks that it is in the model's state, and has no completion that the model has not accounted for. */
    void expectSettled(ModelQueuePair model) {
        // A device may report a failure just before it changes the state.
        await(() -> model.state != QueuePairState.ERR || state() == QueuePairState.ERR);
        Expectations.expect(model.end + "'s state", state(), model.state);
        List<Report> surplus = new ArrayList<>(received);
        poll(sendCompletions, MOST_IN_FLIGHT, surplus);
        poll(receiveCompletions, MOST_IN_FLIGHT, surplus);
        Expectations.expect(model.end + "'s surplus completions", surplus, List.of());
    }

    private int poll(CompletionQueue queue, int limit, Collection<Report> reports) {
        int before = reports.size();
        int count = queue.poll(limit, completion -> {
            Expectations.expect("a completion's queue pair", completion.queuePairNumber(), address.number());
            reports.add(Report.of(completion));
        });
        Expectations.expect("the count of a poll", count, Math.min(limit, reports.size() - before));
        return count;
    }

    private void await(BooleanSupplier condition) {
        Host host = side.device.host();
        long deadline = host.deadlineAfter(PATIENCE);
        boolean patient = true;
        while (!condition.getAsBoolean() && patient) {
            patient = host.tryIdle(deadline);
        }
    }

    @Override
    public void close() {
        queuePair.close();
        if (destination != null) {
            destination.close();
        }
        sendCompletions.close();
        receiveCompletions.close();
    }
}
