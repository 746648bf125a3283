package dev.verbatim.vbuf;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.verify;

import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.openhft.chronicle.bytes.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VbufTest {
    private static final List<RemoteRegion> REMOTES =
            List.of(new RemoteRegion(0x1000, 64, 10), new RemoteRegion(0x2000, 64, 11));

    private final MockMachine machine = new MockMachine(2, true);
    private final VbufPool pool = machine.pool().rails(4).build();
    private final QueuePair queuePair = mock(QueuePair.class);
    private final Vbuf vbuf = pool.acquire(Role.SEND, 2);

    @AfterEach
    void close() {
        if (vbuf.isAcquired()) {
            vbuf.release();
        }
        pool.close();
    }

    @ParameterizedTest
    @CsvSource({"0,0", "1,0", "2,1", "3,1"})
    void theRailSelectsBothKeys(int rail, int hca) {
        vbuf.role(Role.ONE_SIDED_PUT)
                .rail(rail)
                .contentBytes(5)
                .remote(REMOTES, 8)
                .post(queuePair, SIGNALED);
        verify(queuePair).postWrite(vbuf.id(), machine.openRegions.get(hca), 0, 5, REMOTES.get(hca), 8, SIGNALED);
    }

    @Test
    void aCollectiveIsSentUntilItHasARemoteRange() {
        vbuf.role(Role.COLLECTIVE).contentBytes(3).post(queuePair, SIGNALED);
        verify(queuePair).postSend(vbuf.id(), vbuf.region(1), 0, 3, SIGNALED);
        vbuf.remote(REMOTES, 0).post(queuePair, SIGNALED);
        verify(queuePair).postWrite(vbuf.id(), vbuf.region(1), 0, 3, REMOTES.get(1), 0, SIGNALED);
    }

    @Test
    void aRingSlotPostsFromItsRingAndIsNotPooled() {
        try (PinnedMemory ring = PinnedMemory.allocate(
                machine.host, machine.domains, 64, Set.of(), Allocator.standard(), PinBudget.unlimited())) {
            Vbuf slot = pool.ringSlot(ring, 32, 32, 77).contentBytes(9).remote(REMOTES, 32);
            slot.post(queuePair, SIGNALED);
            verify(queuePair).postWrite(77, ring.region(0), 32, 9, REMOTES.get(0), 32, SIGNALED);
            assertThatThrownBy(slot::release).hasMessageContaining("not acquired from this pool");
            assertThatThrownBy(() -> slot.role(Role.SEND)).hasMessageContaining("not pooled");
            assertThatThrownBy(() -> pool.acquire(Role.RING_SLOT)).hasMessageContaining("not pooled");
        }
    }

    @Test
    void aControlRecordThatCannotBePostedIsRefused() {
        assertThatThrownBy(() -> vbuf.contentBytes(65)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> vbuf.contentBytes(-1)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> vbuf.rail(4)).hasMessageContaining("no rail 4");
        assertThatThrownBy(() -> vbuf.remote(REMOTES.subList(0, 1), 0)).hasMessageContaining("2 HCAs");
        assertThatThrownBy(() -> vbuf.postReceive(queuePair)).hasMessageContaining("not for receiving");
        assertThatThrownBy(() -> vbuf.role(Role.RECEIVE).post(queuePair, SIGNALED))
                .hasMessageContaining("use postReceive");
        assertThatThrownBy(() -> vbuf.role(Role.RENDEZVOUS_GET).post(queuePair, SIGNALED))
                .hasMessageContaining("no remote range");
    }

    @Test
    void aReusedVbufRemembersNothingOfItsLastUse() {
        try (VbufPool reusing = new MockMachine(2, false).pool().build()) {
            Vbuf first = reusing.acquire(Role.ONE_SIDED_PUT)
                    .connection("c")
                    .request("r")
                    .remote(REMOTES, 0);
            first.bytes().writeInt(1);
            first.release();
            Vbuf again = reusing.acquire(Role.ONE_SIDED_PUT);
            assertThat(again).isSameAs(first);
            assertThat(again.connection()).isNull();
            assertThat(again.request()).isNull();
            assertThat(again.bytes().readRemaining()).isZero();
            assertThatThrownBy(() -> again.post(queuePair, SIGNALED)).hasMessageContaining("no remote range");
            again.release();
        }
    }

    @Test
    void lookUpIgnoresTheCallersTagBits() {
        assertThat(pool.get(vbuf.id() | 0xABL << Vbuf.ID_BITS)).isSameAs(vbuf);
        assertThat(pool.find(-1)).isNull();
        assertThatThrownBy(() -> pool.get(2)).hasMessageContaining("no acquired vbuf has the id 0x2");
    }

    @Test
    void theContentFollowsTheViewAndSettingItEndsTheView() {
        Bytes<?> bytes = vbuf.bytes().writeLong(1).writeInt(2);
        assertThat(vbuf.bytes().readLong()).isOne();
        assertThat(vbuf.contentBytes()).isEqualTo(12);
        vbuf.contentBytes(8);
        assertThatThrownBy(bytes::readInt).isInstanceOf(IllegalStateException.class);
        assertThat(vbuf.bytes().readRemaining()).isEqualTo(8);
    }

    @Test
    void dumpsTheControlRecordAndTheContent() {
        vbuf.bytes().append8bit("verbatim on RDMA\n!");
        assertThat(vbuf.hexDump()).isEqualTo("""
                vbuf 0 (SEND, rail 2, 18 of 64 bytes)
                00000000  76 65 72 62 61 74 69 6d 20 6f 6e 20 52 44 4d 41  |verbatim on RDMA|
                00000010  0a 21                                            |.!|
                """);
    }

    @Test
    void everyUseAfterReleaseThrowsEvenOnceTheSlotHasANewHolder() {
        Bytes<?> bytes = vbuf.bytes();
        vbuf.release();
        Vbuf next = pool.acquire(Role.SEND);
        next.bytes().writeLong(1);
        assertThatThrownBy(() -> bytes.readLong(0)).isInstanceOf(IllegalStateException.class);
        for (Method method : Vbuf.class.getDeclaredMethods()) {
            if (Modifier.isPublic(method.getModifiers())
                    && !Set.of("isAcquired", "toString").contains(method.getName())) {
                Object[] zeroes = Stream.of(method.getParameterTypes())
                        .map(type -> Array.get(Array.newInstance(type, 1), 0))
                        .toArray();
                assertThatThrownBy(() -> method.invoke(vbuf, zeroes), method.toString())
                        .hasCauseInstanceOf(IllegalStateException.class);
            }
        }
        next.release();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 63})
    void aKeptSegmentReadsPoisonAndAWriteToItIsFound(int offset) {
        MemorySegment kept = vbuf.segment();
        vbuf.release();
        assertThat(kept.toArray(ValueLayout.JAVA_BYTE)).containsOnly(Poison.VALUE);
        kept.set(ValueLayout.JAVA_BYTE, offset, (byte) 1);
        assertThatThrownBy(() -> pool.acquire(Role.SEND))
                .hasMessageContaining("byte " + offset + " of vbuf 0 was written after");
        pool.acquire(Role.SEND).release();
    }
}
