package dev.verbatim.model.smoke;

import static dev.verbatim.verbs.SendFlags.FENCE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.SendFlags.UNSIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AddressHandle;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.ReceiveBatch;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.Transport;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each kind of work request, once, on whichever provider is selected. */
@Tag("neutral")
class TransferSmokeTest {
    private static final long WORD = 0x0102_0304_0506_0708L;

    @AutoClose
    private final Rig rig = new Rig();

    private final MemoryRegion local = rig.region();
    private final MemoryRegion remote = rig.region();
    private final QueuePairSpec spec = QueuePairSpec.reliable(rig.completions)
            .sendScatterEntries(2)
            .receiveScatterEntries(2)
            .inlineBytes(32);
    private final QueuePair requester = rig.queuePair(spec);
    private final QueuePair responder = rig.queuePair(spec);

    @BeforeEach
    void connect() {
        Rig.connect(requester, responder);
        local.segment().set(JAVA_LONG, 0, WORD);
    }

    @Test
    void aDeviceDescribesItselfAndItsQueues() {
        DeviceInfo info = rig.device.info();
        assertThat(rig.host.name()).isNotBlank();
        assertThat(rig.host.devices()).extracting(DeviceInfo::name).contains(info.name());
        assertThat(info.limits().regionBytes()).isPositive();
        assertThat(rig.device.port().isActive()).isTrue();
        assertThat(rig.device.port().gids())
                .extracting(GidEntry::gid)
                .contains(requester.address().gid());
        assertThat(rig.completions.depth()).isGreaterThanOrEqualTo(256);
        assertThat(requester.capacity().inlineBytes()).isGreaterThanOrEqualTo(32);
        assertThat(requester.state()).isEqualTo(QueuePairState.RTS);
        assertThat(requester.placesDataInOrder()).isEqualTo(responder.placesDataInOrder());
    }

    @Test
    void aSendIsGatheredAndScatteredWithItsImmediate() {
        local.segment().set(JAVA_LONG, 64, ~WORD);
        responder.post(
                rig.domain.newReceiveBatch(1).receive(1).buffer(remote, 128, 8).buffer(remote, 0, 64));
        requester.post(rig.domain
                .newSendBatch(1)
                .send(2)
                .buffer(local, 0, 8)
                .buffer(local, 64, 8)
                .immediate(0x11223344)
                .flags(SIGNALED));

        assertThat(rig.success(1)).isEqualTo(new Rig.Done(CompletionStatus.SUCCESS, Opcode.RECEIVE, 16, 0x11223344));
        assertThat(rig.success(2).opcode()).isEqualTo(Opcode.SEND);
        assertThat(remote.segment().get(JAVA_LONG, 128)).isEqualTo(WORD);
        assertThat(remote.segment().get(JAVA_LONG, 0)).isEqualTo(~WORD);
    }

    @Test
    void aBatchWritesInlineDataAndReadsItBack() {
        byte[] text = "thirteen byte".getBytes(US_ASCII);
        responder.postReceive(1);
        SendBatch batch = rig.domain.newSendBatch(3);
        batch.write(2, remote.remote(), 0).inline(MemorySegment.ofArray(text), 0, text.length);
        batch.write(3, remote.remote(), 16).buffer(local, 0, 8).immediate(7);
        batch.read(4, remote.remote(), 0).buffer(local, 256, 24).flags(SIGNALED.and(FENCE));

        assertThat(requester.post(batch)).isEqualTo(3);
        assertThat(rig.success(1)).isEqualTo(new Rig.Done(CompletionStatus.SUCCESS, Opcode.RECEIVE_WRITE, 8, 7));
        assertThat(rig.success(4).opcode()).isEqualTo(Opcode.READ);
        assertThat(local.segment().getString(256)).isEqualTo("thirteen byte");
        assertThat(local.segment().get(JAVA_LONG, 272)).isEqualTo(WORD);
    }

    @Test
    void atomicsReturnTheOldValue() {
        remote.segment().set(JAVA_LONG, 8, 40);
        requester.postFetchAdd(1, local, 0, remote.remote(), 8, 2, SIGNALED);
        requester.postCompareSwap(2, local, 8, remote.remote(), 8, 42, WORD, SIGNALED);

        assertThat(rig.success(1).opcode()).isEqualTo(Opcode.FETCH_ADD);
        assertThat(rig.success(2).opcode()).isEqualTo(Opcode.COMPARE_SWAP);
        assertThat(local.segment().asSlice(0, 16).toArray(JAVA_LONG)).containsExactly(40, 42);
        assertThat(remote.segment().get(JAVA_LONG, 8)).isEqualTo(WORD);
    }

    @Test
    void aWindowGrantsAccessUntilEitherSideInvalidatesIt() {
        MemoryWindow window = rig.own(rig.domain.createWindow());
        Set<Access> rights = Access.setOf(Access.REMOTE_WRITE);
        responder.post(rig.domain
                .newSendBatch(1)
                .bind(1, window, remote, 512, 64, rights)
                .flags(SIGNALED));
        assertThat(rig.success(1).opcode()).isEqualTo(Opcode.BIND_WINDOW);
        requester.postWrite(2, local, 0, 8, window.remote(), 0, SIGNALED);
        assertThat(rig.success(2).opcode()).isEqualTo(Opcode.WRITE);
        assertThat(remote.segment().get(JAVA_LONG, 512)).isEqualTo(WORD);

        responder.postReceive(3, remote, 0, 8);
        requester.post(rig.domain
                .newSendBatch(1)
                .send(4)
                .buffer(local, 0, 8)
                .invalidating(window.remote().key()));
        rig.success(3);

        // Soft-RoCE does not name the key in the completion, but only an invalidated window can be bound again.
        responder.post(rig.domain
                .newSendBatch(1)
                .bind(5, window, remote, 512, 64, rights)
                .flags(SIGNALED));
        rig.success(5);
        responder.post(
                rig.domain.newSendBatch(1).invalidate(6, window.remote().key()).flags(SIGNALED));
        assertThat(rig.success(6).opcode()).isEqualTo(Opcode.INVALIDATE);
        requester.postWrite(7, local, 0, 8, window.remote(), 0, SIGNALED);
        assertThat(rig.completion(7).status()).isEqualTo(CompletionStatus.REM_ACCESS_ERR);
        assertThat(requester.state()).isEqualTo(QueuePairState.ERR);
    }

    @Test
    void oneBatchCanBindAWindowTwice() {
        MemoryWindow window = rig.own(rig.domain.createWindow());
        Set<Access> rights = Access.setOf(Access.REMOTE_WRITE);
        responder.post(rig.domain.newSendBatch(1).bind(1, window, remote, 0, 8, rights));
        int key = window.remote().key();
        SendBatch batch = rig.domain.newSendBatch(4);
        batch.invalidate(2, key).bind(3, window, remote, 64, 8, rights);
        batch.invalidate(4, (key & ~0xFF) | ((key + 1) & 0xFF))
                .bind(5, window, remote, 128, 8, rights)
                .flags(SIGNALED);

        assertThat(responder.post(batch)).isEqualTo(4);
        rig.success(5);
        requester.postWrite(6, local, 0, 8, window.remote(), 0, SIGNALED);
        rig.success(6);
        assertThat(remote.segment().get(JAVA_LONG, 128)).isEqualTo(WORD);
    }

    @Test
    void aFullQueueTakesThePrefixOfABatch() {
        int depth = responder.capacity().receiveDepth();
        responder.postReceive(0);
        ReceiveBatch batch = rig.domain.newReceiveBatch(depth + 2);
        LongStream.rangeClosed(1, depth + 2).forEach(batch::receive);

        assertThat(responder.post(batch)).isEqualTo(depth - 1);
        assertThat(responder.postReceive(-1)).isFalse();
    }

    @Test
    void anUnreliableConnectionCarriesASend() {
        QueuePair sender = rig.queuePair(Transport.UC);
        QueuePair receiver = rig.queuePair(Transport.UC);
        Rig.connect(sender, receiver);
        receiver.postReceive(1, remote, 0, 8);
        sender.postSend(2, local, 0, 8, UNSIGNALED);

        assertThat(rig.success(1).byteCount()).isEqualTo(8);
        assertThat(remote.segment().get(JAVA_LONG, 0)).isEqualTo(WORD);
    }

    @Test
    void aDatagramCanBeAnsweredFromItsCompletion() {
        int queueKey = 0x1234;
        CompletionQueue arrivals = rig.own(rig.device.createCompletionQueue(4));
        QueuePair asker = rig.queuePair(Transport.UD);
        QueuePair answerer =
                rig.queuePair(QueuePairSpec.of(Transport.UD, rig.completions).receiveCompletions(arrivals));
        asker.activate(queueKey);
        answerer.activate(queueKey);
        asker.postReceive(1, local, 1024, 64);
        answerer.postReceive(2, remote, 0, 64);
        AddressHandle there = rig.own(rig.domain.createAddressHandle(answerer.address()));
        asker.postDatagram(3, local, 0, 8, there, answerer.number(), queueKey, SIGNALED);

        rig.until(() -> 0
                < arrivals.poll(1, arrival -> {
                    AddressHandle back = rig.own(rig.domain.createReplyHandle(arrival, remote.segment()));
                    answerer.postDatagram(
                            4,
                            remote,
                            QueuePair.DATAGRAM_HEADER_BYTES,
                            8,
                            back,
                            arrival.sourceQueuePairNumber(),
                            queueKey,
                            SIGNALED);
                }));

        rig.success(3);
        rig.success(4);
        assertThat(rig.success(1).byteCount()).isEqualTo(QueuePair.DATAGRAM_HEADER_BYTES + 8);
        assertThat(local.segment().get(JAVA_LONG, 1024 + QueuePair.DATAGRAM_HEADER_BYTES))
                .isEqualTo(WORD);
    }
}
