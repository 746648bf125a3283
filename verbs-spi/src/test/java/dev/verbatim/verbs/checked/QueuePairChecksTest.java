package dev.verbatim.verbs.checked;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.verify;

import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.FakeProvider;
import dev.verbatim.verbs.HostOptions;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.CompletionEntry;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import dev.verbatim.verbs.provider.QueuePairDriver;
import dev.verbatim.verbs.provider.RegionDriver;
import dev.verbatim.verbs.provider.SendRequest;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueuePairChecksTest {
    private final FakeProvider provider = new FakeProvider("fake", 0, false);
    private final Device device = provider.open(HostOptions.defaults()).openDevice();
    private final ProtectionDomain pd = device.createProtectionDomain();
    private final CompletionQueue cq = device.createCompletionQueue(8);
    private final MemoryRegion region = pd.register(Arena.ofAuto().allocate(64));
    private final QueuePair qp = pd.createQueuePair(QueuePairSpec.reliable(cq));
    private final QueuePairDriver driver = provider.last(QueuePairDriver.class);
    private final List<Long> posted = new ArrayList<>();

    private void connectTaking(int perPost) {
        qp.connect(qp.address());
        doAnswer(call -> {
                    SendRequest[] requests = call.getArgument(0);
                    int first = call.getArgument(1);
                    int taken = Math.min(perPost, call.<Integer>getArgument(2));
                    IntStream.range(first, first + taken).forEach(i -> posted.add(requests[i].id));
                    return taken;
                })
                .when(driver)
                .postSends(any(), anyInt(), anyInt());
    }

    @Test
    void connectingAgreesOnTheSmallerMtuAndReadDepth() {
        qp.connect(new QueuePairAddress(LinkLayer.ETHERNET, 0, FakeProvider.GID.gid(), 9, 77, Mtu.BYTES_512, 2));
        assertThat(provider.transitions)
                .extracting(Transition::target)
                .containsExactly(QueuePairState.INIT, QueuePairState.RTR, QueuePairState.RTS);
        assertThat(provider.transitions.get(1).mtu()).contains(Mtu.BYTES_512);
        assertThat(provider.transitions.get(1).get(QueuePairAttribute.READS_SERVED))
                .hasValue(2);
        assertThat(provider.transitions.get(2).get(QueuePairAttribute.READS_INITIATED))
                .hasValue(2);
    }

    @Test
    void aRefusedTransitionListsMissingAndSurplusAttributesAndNeverReachesTheDevice() {
        Transition wrong = Transition.to(QueuePairState.INIT)
                .with(QueuePairAttribute.PORT, 2)
                .with(QueuePairAttribute.SEND_PSN, 1);
        assertThatThrownBy(() -> qp.modify(wrong))
                .hasMessageContaining("missing attributes [PARTITION_INDEX, ACCESS] and surplus attributes [SEND_PSN]");
        assertThatThrownBy(() -> qp.modify(Transition.to(QueuePairState.RTS)))
                .hasMessageEndingWith("only to [RESET, INIT]");
        verify(driver, never()).modify(any());
    }

    @Test
    void aSoundRequestWithImmediateDataNeedsNoBuilder() {
        connectTaking(1);
        RegionDriver source = provider.last(RegionDriver.class);
        qp.postWriteWithImmediate(1, region, 8, 16, new RemoteRegion(1000, 20, 5), 4, 77, SendFlags.INLINE);
        qp.postSendWithImmediate(2, region, 0, 64, 78, SendFlags.SIGNALED);
        verify(driver).postPlainWithImmediate(Opcode.WRITE, 1, SendFlags.INLINE, source, 8, 16, 1004, 5, 77);
        verify(driver).postPlainWithImmediate(Opcode.SEND, 2, SendFlags.SIGNALED, source, 0, 64, 0, 0, 78);
        assertThat(posted).isEmpty();
    }

    @Test
    void anUnsoundRequestWithImmediateDataNeverReachesTheDriver() {
        connectTaking(1);
        RemoteRegion remote = new RemoteRegion(1000, 20, 5);
        SendFlags flags = SendFlags.SIGNALED;
        MemoryRegion foreign =
                device.createProtectionDomain().register(Arena.ofAuto().allocate(8));
        assertThatThrownBy(() -> qp.postWriteWithImmediate(1, region, 0, 17, remote, 4, 0, flags))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> qp.postWriteWithImmediate(1, region, 60, 5, remote, 0, 0, flags))
                .isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> qp.postSendWithImmediate(1, region, 0, 17, 0, SendFlags.INLINE))
                .hasMessageContaining("too much inline data");
        assertThatThrownBy(() -> qp.postSendWithImmediate(1, foreign, 0, 8, 0, flags))
                .hasMessageContaining("another protection domain");
        region.close();
        assertThatThrownBy(() -> qp.postSendWithImmediate(1, region, 0, 8, 0, flags))
                .hasMessageContaining("is closed");
        verify(driver, never())
                .postPlainWithImmediate(
                        any(), anyLong(), any(), any(), anyLong(), anyInt(), anyLong(), anyInt(), anyInt());
        assertThat(posted).isEmpty();
    }

    @Test
    void singleOwnerQueuesOnARealHostRefuseOtherThreadsAndUseAfterClosing() {
        CompletionQueue ownCq =
                device.createCompletionQueue(CompletionQueueSpec.ofDepth(8).singleOwner());
        QueuePair ownQp = pd.createQueuePair(QueuePairSpec.reliable(ownCq).singleOwner());
        Runnable post = () -> ownQp.postSend(1, region, 0, 8, SendFlags.SIGNALED);
        Runnable poll = () -> ownCq.poll(1, Completion::throwIfFailed);
        assertThatThrownBy(post::run).hasMessageContaining("connect it first");
        ownQp.connect(ownQp.address());
        assertThatThrownBy(CompletableFuture.runAsync(post, Thread.ofPlatform()::start)::join)
                .hasCauseInstanceOf(WrongThreadException.class);
        assertThatThrownBy(CompletableFuture.runAsync(poll, Thread.ofPlatform()::start)::join)
                .hasCauseInstanceOf(WrongThreadException.class);
        post.run();
        poll.run();

        ownQp.modify(Transition.to(QueuePairState.RESET));
        assertThatThrownBy(post::run).hasMessageContaining("connect it first");
        ownQp.close();
        ownCq.close();
        assertThatThrownBy(post::run).hasMessageContaining("is closed");
        assertThatThrownBy(poll::run).hasMessageContaining("is closed");
    }

    @Test
    void aPartlyPostedBatchGoesOnWithTheRestAndTakesNewRequests() {
        connectTaking(2);
        SendBatch batch = pd.newSendBatch(3).send(1).send(2).send(3);
        assertThat(qp.post(batch)).isEqualTo(2);
        batch.send(4).send(5);
        assertThatThrownBy(() -> batch.send(6)).hasMessageContaining("full");
        assertThat(qp.post(batch) + qp.post(batch) + qp.post(batch)).isEqualTo(3);
        assertThat(posted).containsExactly(1L, 2L, 3L, 4L, 5L);
    }

    @Test
    void aRequestWhoseBuildingThrowsIsDroppedWhole() {
        connectTaking(9);
        SendBatch batch = pd.newSendBatch(3).send(1).send(2).buffer(region, 0, 8);
        assertThatThrownBy(() -> batch.buffer(region, 60, 8)).isInstanceOf(IndexOutOfBoundsException.class);
        qp.post(batch);
        assertThat(posted).containsExactly(1L);
    }

    @Test
    void oneBadRequestKeepsTheWholeBatchBack() {
        connectTaking(9);
        SendBatch batch = pd.newSendBatch(2).send(1).send(2).inline(MemorySegment.ofArray(new byte[17]), 0, 17);
        assertThatThrownBy(() -> qp.post(batch)).hasMessageContaining("too much inline data");
        assertThat(posted).isEmpty();
    }

    private Deque<Long> completing(Long... ids) {
        Deque<Long> ready = new ArrayDeque<>(List.of(ids));
        doAnswer(call -> {
                    CompletionEntry[] entries = call.getArgument(0);
                    int count = Math.min(ready.size(), call.<Integer>getArgument(1));
                    IntStream.range(0, count).forEach(i -> entries[i].id = ready.remove());
                    return count;
                })
                .when(provider.last(CompletionQueueDriver.class))
                .poll(any(), anyInt());
        return ready;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 16})
    void aHandlerThatPollsAgainKeepsItsOwnCompletion(int limit) {
        List<Long> seen = new ArrayList<>();
        for (int round = 0; round < 2; round++) {
            completing(1L, 2L, 3L, 4L, 5L);
            pollWithinHandlers(limit, seen);
        }
        assertThat(seen).containsExactly(5L, 4L, 3L, 2L, 1L, 5L, 4L, 3L, 2L, 1L);
    }

    private void pollWithinHandlers(int limit, List<Long> seen) {
        cq.poll(limit, completion -> {
            pollWithinHandlers(limit, seen);
            seen.add(completion.id());
        });
    }

    @Test
    void aHandlerThatThrowsLosesNoLaterCompletion() {
        Deque<Long> ready = completing(1L, 2L, 3L);
        List<Completion> kept = new ArrayList<>();
        assertThatThrownBy(() -> cq.poll(8, completion -> {
                    kept.add(completion);
                    throw new ArithmeticException();
                }))
                .isInstanceOf(ArithmeticException.class);
        assertThatThrownBy(kept.getFirst()::id).hasMessageContaining("only inside its handler");
        ready.add(4L);
        List<Long> seen = new ArrayList<>();
        assertThat(cq.poll(8, completion -> seen.add(completion.id()))).isEqualTo(3);
        assertThat(seen).containsExactly(2L, 3L, 4L);
    }

    @Test
    void anotherThreadCannotChangeABatchWhileTheDriverReadsIt() throws InterruptedException {
        connectTaking(1);
        SendBatch batch = pd.newSendBatch(1).send(1);
        Thread meddler = Thread.ofPlatform().unstarted(() -> batch.rawBuffer(0, 8, 0));
        doAnswer(call -> {
                    meddler.start();
                    while (meddler.isAlive() && meddler.getState() != Thread.State.BLOCKED) {
                        Thread.onSpinWait();
                    }
                    assertThat(call.<SendRequest[]>getArgument(0)[0].bufferCount())
                            .isZero();
                    return 0;
                })
                .when(driver)
                .postSends(any(), anyInt(), anyInt());
        assertThat(qp.post(batch)).isZero();
        meddler.join();
    }

    @Test
    void closingAnOldConnectionLeavesItsReconnectedQueuePairAlone() {
        Connection old = qp.connect(device.host().resolve("192.0.2.1:1"), new byte[0], Duration.ofSeconds(5));
        qp.modify(Transition.to(QueuePairState.RESET));
        qp.connect(qp.address());
        old.close();
        assertThat(qp.state()).isEqualTo(QueuePairState.RTS);
    }

    @Test
    void aParentNamesItsOpenChildrenAndStaysUsable() {
        assertThatThrownBy(pd::close).hasMessageEndingWith("first close memory region of 64 bytes, RC queue pair 0");
        assertThat(pd.allocate(8).length()).isEqualTo(8);
    }

    @Test
    void anObjectWhoseReleaseIsRefusedStaysOpen() {
        doThrow(new VerbsException(VerbsException.Reason.BUSY, "bound"))
                .when(provider.last(RegionDriver.class))
                .close();
        assertThatThrownBy(region::close).hasMessage("bound");
        assertThat(region.length()).isEqualTo(64);
    }

    @ParameterizedTest
    @CsvSource({
        "' 192.0.2.1 : 80 ', 192.0.2.1, 80",
        "'[2001:db8::1]:1', 2001:db8::1, 1",
        "*:0, 0.0.0.0, 0",
        ":7, 0.0.0.0, 7"
    })
    void addressesAreReadInTheirOrdinarySpellings(String text, String address, int port) {
        assertThat(device.host().resolve(text)).isEqualTo(new InetSocketAddress(InetAddress.ofLiteral(address), port));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "server", "server:", "server:65536", "2001:db8::1:80", "300.0.0.1:80"})
    void malformedAddressesAreRefused(String text) {
        assertThatThrownBy(() -> device.host().resolve(text)).isInstanceOf(IllegalArgumentException.class);
    }
}
