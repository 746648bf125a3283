package dev.verbatim.model.onesided;

import static dev.verbatim.model.onesided.Ranks.PAGE;
import static dev.verbatim.model.onesided.Ranks.SMALL;
import static dev.verbatim.model.onesided.Ranks.assertFails;
import static dev.verbatim.model.onesided.Ranks.pattern;
import static dev.verbatim.verbs.VerbsException.Reason.DISCONNECTED;
import static dev.verbatim.verbs.VerbsException.Reason.INVALID;
import static dev.verbatim.verbs.VerbsException.Reason.TIMED_OUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Sharing;
import dev.verbatim.onesided.SymmetricHeap;
import dev.verbatim.onesided.Window;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("neutral")
class FailureTest {
    private static final MemorySegment WORD = pattern(8, 0);

    @Test
    void aMistakenAccessIsRefusedAndHarmsNothing() {
        Ranks.run(2, SMALL, (world, arena) -> {
            Window window = world.allocate((world.rank() + 1L) * PAGE, Pinning.ON_DEMAND);
            Window constant = world.expose(arena.allocate(8, 8).copyFrom(WORD).asReadOnly(), Pinning.WHOLE);
            assertThatThrownBy(() -> window.put(0, PAGE - 7, WORD))
                    .isInstanceOf(IndexOutOfBoundsException.class)
                    .hasMessage(
                            "a put of 8 bytes at offset 4089 does not fit the 4096 bytes that rank 0 has in the window");
            assertThatThrownBy(() -> window.put(1, Long.MAX_VALUE, WORD)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> window.fetchAdd(1, -8, 1)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> window.put(1, 0, WORD, 1, 8)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> window.put(2, 0, WORD)).hasMessageContaining("ranks 0 to 1, not 2");
            assertThatThrownBy(() -> window.fetchAdd(1, 4, 1)).hasMessageContaining("multiple of 8");
            assertThatThrownBy(() -> window.get(1, 0, WORD.asReadOnly())).hasMessageContaining("read-only");
            assertThatThrownBy(() -> constant.put(1, 0, WORD)).hasMessageContaining("read-only memory of rank 1");
            assertThatThrownBy(() -> world.await(12345)).hasMessageContaining("not the handle");
            window.put(1, PAGE + 8L * world.rank(), WORD);
            MemorySegment read = pattern(8, 1);
            constant.get(1 - world.rank(), 0, read);
            assertThat(read.mismatch(WORD)).isEqualTo(-1);

            window.close();
            window.close();
            assertThatThrownBy(() -> window.put(1, 0, WORD))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("has been freed");
        });
    }

    @Test
    void mismatchedCollectiveCallsFailOnAllRanksWhichCanThenGoOn() {
        Ranks.run(2, SMALL, (world, _) -> {
            SymmetricHeap heap = world.createHeap(PAGE, Sharing.OFF);
            Pinning mine = world.rank() == 0 ? Pinning.WHOLE : Pinning.ON_DEMAND;
            assertFails(() -> heap.allocate(8L << world.rank()), INVALID, "allocate(8, 8)", "allocate(16, 8)");
            assertFails(world.rank() == 0 ? world::barrier : heap::close, INVALID, "barrier()", "close() of window");
            assertFails(() -> world.allocate(PAGE, mine), INVALID, "WHOLE", "ON_DEMAND");
            assertThatThrownBy(() -> world.allocate(world.rank() - 1, Pinning.WHOLE))
                    .hasMessageContaining("bytes, not -1");
            assertThat(heap.allocate(8)).isZero();
            heap.put(1 - world.rank(), 0, WORD);
        });
    }

    @Test
    void aDeadRankFailsAccessesCollectiveCallsAndTheLockThatItHeld() {
        Ranks.run(3, SMALL, (world, _) -> {
            Window window = world.allocate(PAGE, Pinning.ON_DEMAND);
            if (world.rank() == 2) {
                window.lock(0, 0);
            }
            world.barrier();
            if (world.rank() == 2) {
                world.host().sleep(Duration.ofMillis(100));
                world.abort();
                return;
            }
            assertFails(() -> window.lock(0, 0), DISCONNECTED, "lock at offset 0 of rank 0", "rank 2 is gone");
            assertFails(() -> window.put(2, 0, WORD), DISCONNECTED, "rank 2 is gone");
            window.put(1 - world.rank(), 8, WORD);
            assertFails(world::barrier, DISCONNECTED, "barrier() failed", "rank 2 is gone");
            assertThat(window.local().asSlice(8, 8).mismatch(WORD)).isEqualTo(-1);
            assertFails(world::close, DISCONNECTED, "rank 2 is gone");
        });
    }

    @Test
    void aLockThatStaysTakenTimesOutAndOnlyItsHolderCanReleaseIt() {
        Ranks.run(2, SMALL, (world, _) -> {
            Window window = world.allocate(PAGE, Pinning.WHOLE);
            if (world.rank() == 0) {
                window.lock(0, 0);
                window.put(0, 8, WORD);
            }
            world.barrier();
            if (world.rank() == 1) {
                assertFails(() -> window.lock(0, 0, Duration.ofMillis(50)), TIMED_OUT, "rank 0 holds it");
                assertThatThrownBy(() -> window.unlock(0, 0)).hasMessageEndingWith("rank 0 holds it");
                assertThatThrownBy(() -> window.unlock(1, 0)).hasMessageEndingWith("nobody holds it");
                assertThatThrownBy(() -> window.tryLock(0, 8)).hasMessageContaining("names no rank");
            }
            world.barrier();
            if (world.rank() == 0) {
                window.unlock(0, 0);
            } else {
                window.lock(0, 0);
            }
        });
    }
}
