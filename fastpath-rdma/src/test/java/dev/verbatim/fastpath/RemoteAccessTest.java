package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.verbs.Access;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RemoteAccessTest {
    private static final Access[] ALL = {Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC};

    @ParameterizedTest
    @CsvSource({"0, false", "13, false", "100000, false", "100000, true"})
    void bytesOfAnySizeAndKindGoThereAndBack(int size, boolean onHeap) {
        try (Rig rig = new Rig()) {
            // The channel comes in on the server's second device, whose keys differ from the first's.
            Pair pair = rig.connect(
                    Rig.SMALL.with(Setting.PIECE_BYTES, 30_000),
                    Rig.SMALL.with(Setting.DEVICES, Rig.TWO_DEVICES.reversed()));
            ExposedMemory exposed = pair.server().endpoint.expose(rig.arena.allocate(size + 5, 8), ALL);
            RemoteMemory remote = RemoteMemory.fromBytes(exposed.handle().toBytes());
            byte[] bytes = Rig.pattern(1, size);
            MemorySegment back = onHeap ? MemorySegment.ofArray(new byte[size]) : rig.arena.allocate(size);

            pair.out()
                    .write(
                            remote,
                            5,
                            onHeap
                                    ? MemorySegment.ofArray(bytes)
                                    : rig.nativeCopy(bytes).asReadOnly(),
                            Rig.TIMEOUT);
            pair.out().read(remote, 5, back, Rig.TIMEOUT);

            assertThat(exposed.segment().asSlice(5).toArray(ValueLayout.JAVA_BYTE))
                    .isEqualTo(bytes);
            assertThat(back.toArray(ValueLayout.JAVA_BYTE)).isEqualTo(bytes);
        }
    }

    @Test
    void accessesTakeEffectInOrderAndPushBackWhenTooManyArePending() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.MAX_PENDING, 4));
            RemoteMemory remote = pair.server()
                    .endpoint
                    .expose(rig.arena.allocate(1 << 16, 8), ALL)
                    .handle();
            MemorySegment snapshot = rig.arena.allocate(1 << 16, 8);
            int last = (1 << 16) - 8;
            Channel out = pair.out();

            assertThat(out.tryFetchAdd(remote, last, 5, 1)
                            && out.tryRead(remote, 0, snapshot, 2)
                            && out.tryWrite(remote, last, MemorySegment.ofArray(new long[] {9}), 3)
                            && out.tryCompareSwap(remote, last, 9, 11, 4))
                    .isTrue();
            assertThat(out.tryFetchAdd(remote, last, 1, 5)).isFalse();
            rig.settle();

            assertThat(snapshot.get(ValueLayout.JAVA_LONG, last)).isEqualTo(5);
            assertThat(pair.client().events)
                    .containsSubsequence("accessed 1 = 0", "accessed 2 = 0", "accessed 3 = 0", "accessed 4 = 9")
                    .containsOnlyOnce("writable");
            assertThat(out.compareSwap(remote, last, 0, 1, Rig.TIMEOUT)).isEqualTo(11);
            assertThat(out.fetchAdd(remote, last, 1, Rig.TIMEOUT)).isEqualTo(11);
        }
    }

    @Test
    void mistakesAreRefusedLocallyAndARevokedHandleFailsTheChannel() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            Endpoint server = pair.server().endpoint;
            ExposedMemory exposed = server.expose(rig.arena.allocate(64, 8), Access.REMOTE_READ, Access.REMOTE_ATOMIC);
            RemoteMemory remote = exposed.handle();
            MemorySegment local = rig.arena.allocate(8);

            assertThatThrownBy(() -> pair.out().tryWrite(remote, 0, local, 0))
                    .hasMessageContaining("needs REMOTE_WRITE");
            assertThatThrownBy(() -> pair.out().tryRead(remote, 57, local, 0))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> pair.out().tryRead(remote, 0, local.asReadOnly(), 0))
                    .hasMessageContaining("read-only");
            assertThatThrownBy(() -> pair.out().tryFetchAdd(remote, 4, 1, 0)).hasMessageContaining("aligned");
            assertThatThrownBy(() -> server.expose(local, Access.LOCAL_WRITE)).hasMessageContaining("REMOTE_READ");
            assertThatThrownBy(() -> RemoteMemory.fromBytes(new byte[24])).hasMessageContaining("not version 1");
            pair.out().read(remote, 56, local, Rig.TIMEOUT);

            exposed.close();
            assertThatThrownBy(() -> pair.out().read(remote, 0, local, Rig.TIMEOUT))
                    .isInstanceOf(ChannelException.class)
                    .hasMessageContaining("REM_ACCESS_ERR");
        }
    }
}
