package dev.verbatim.model.safety;

import static dev.verbatim.verbs.Access.LOCAL_WRITE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.QueuePair;
import java.lang.foreign.Arena;
import java.lang.ref.WeakReference;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Memory of every kind of arena works, whichever thread polls and whatever the collector does. */
@Tag("neutral")
class ArenaTest {
    private static final long WORD = 0x1122_3344_5566_7788L;

    private final Loopback loop = new Loopback();
    private final QueuePair qp = loop.queuePair(RC);

    @AfterEach
    void close() {
        loop.close();
    }

    @Test
    void confinedMemoryIsReadAndWrittenWhileAnotherThreadPolls() {
        try (Arena arena = Arena.ofConfined();
                MemoryRegion region = loop.domain.register(arena.allocate(16, 8), LOCAL_WRITE)) {
            postRoundTrip(region);
            onAnotherThread(() -> loop.complete(2));

            assertThat(region.segment().get(JAVA_LONG, 8)).isEqualTo(WORD);
        }
    }

    @Test
    void sharedMemoryIsPostedByAnotherThread() {
        try (Arena arena = Arena.ofShared();
                MemoryRegion region = loop.domain.register(arena.allocate(16, 8), LOCAL_WRITE)) {
            onAnotherThread(() -> postRoundTrip(region));
            loop.complete(2);

            assertThat(region.segment().get(JAVA_LONG, 8)).isEqualTo(WORD);
        }
    }

    @Test
    void automaticMemoryLivesAsLongAsItIsRegisteredEvenIfTheRegionIsForgotten() {
        WeakReference<MemoryRegion> forgotten = postReceiveAndForgetItsRegion();
        System.gc();
        loop.region.segment().set(JAVA_LONG, 0, WORD);
        qp.postSend(2, loop.region, 0, 8, SIGNALED);
        loop.complete(2);

        try (MemoryRegion region = forgotten.get()) {
            assertThat(region).isNotNull();
            assertThat(region.segment().get(JAVA_LONG, 0)).isEqualTo(WORD);
        }
    }

    @Test
    void aRegionWhoseMemoryWasFreedRefusesPostsAndStillCloses() {
        MemoryRegion region;
        try (Arena arena = Arena.ofConfined()) {
            region = loop.domain.register(arena.allocate(16, 8), LOCAL_WRITE);
        }

        assertThatThrownBy(() -> qp.postRead(1, region, 0, 8, loop.remote, 0, SIGNALED))
                .isExactlyInstanceOf(IllegalStateException.class);
        region.close();
    }

    private WeakReference<MemoryRegion> postReceiveAndForgetItsRegion() {
        MemoryRegion region = loop.domain.register(Arena.ofAuto().allocate(8, 8), LOCAL_WRITE);
        qp.postReceive(1, region, 0, 8);
        return new WeakReference<>(region);
    }

    private void postRoundTrip(MemoryRegion region) {
        region.segment().set(JAVA_LONG, 0, WORD);
        qp.postWrite(1, region, 0, 8, loop.remote, 0, SIGNALED);
        qp.postRead(2, region, 8, 8, loop.remote, 0, SIGNALED);
    }

    private void onAnotherThread(Runnable work) {
        loop.host.spawn("other", Executors.callable(work)).join(Loopback.PATIENCE);
    }
}
