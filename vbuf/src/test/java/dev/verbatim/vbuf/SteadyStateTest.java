package dev.verbatim.vbuf;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.verbatim.vbuf.bytes.BytesSource;
import dev.verbatim.vbuf.bytes.BytesView;
import dev.verbatim.vbuf.cache.RegistrationCache;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.RemoteRegion;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Set;
import net.openhft.chronicle.bytes.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Counts the bytes that this thread allocates once everything has been used before. */
class SteadyStateTest {
    private static final int ROUNDS = 20_000;

    private final MockMachine machine = new MockMachine(2, false);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aVbufsWholeCycleAllocatesNothing(boolean threadSafe) {
        List<RemoteRegion> remotes = List.of(new RemoteRegion(0, 8, 1), new RemoteRegion(0, 8, 2));
        try (VbufPool pool = machine.pool().threadSafe(threadSafe).build()) {
            assertAllocatesNothing(() -> {
                Vbuf vbuf = pool.acquire(Role.SEND, 1).connection(this).remote(remotes, 0);
                vbuf.segment().set(ValueLayout.JAVA_LONG, 0, 1);
                vbuf.bytes().writeLong(2).writeDouble(3).readLong();
                pool.get(vbuf.id()).release();
            });
        }
    }

    @Test
    void repointingAViewAndCopyingFromBytesAllocateNothing() {
        BytesView view = new BytesView(false);
        MemorySegment ring = Arena.ofAuto().allocate(256);
        byte[] array = new byte[16];
        Bytes<?> heap = Bytes.allocateElasticOnHeap().write(array);
        Bytes<?> direct = Bytes.allocateDirect(16).write(array);
        assertAllocatesNothing(() -> {
            view.forWriting(ring, 64, 128)
                    .write(array)
                    .write(heap)
                    .append(12_345L)
                    .writeUtf8("text");
            view.forReading(ring, 64, view.contentBytes()).read(array);
            view.revoke();
            BytesSource.copy(direct, 0, ring, 0, 16);
        });
        direct.releaseLast();
    }

    @Test
    void aCacheHitAllocatesNothing() {
        MemorySegment memory = Arena.ofAuto().allocate(256);
        Set<Access> rights = Access.setOf(Access.LOCAL_WRITE);
        try (RegistrationCache cache =
                RegistrationCache.builder(machine.host, machine.domains).build()) {
            assertAllocatesNothing(() -> cache.acquire(memory, 8, 200, rights).release());
        }
    }

    /** Linking and compiling allocate a little now and then, so one clean batch is what counts. */
    private static void assertAllocatesNothing(Runnable round) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long bytes = -1;
        for (int batch = 0; batch < 20 && bytes != 0; batch++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int count = 0; count < ROUNDS; count++) {
                round.run();
            }
            bytes = threads.getCurrentThreadAllocatedBytes() - before;
        }
        assertThat(bytes).as("bytes in %d rounds", ROUNDS).isZero();
    }
}
