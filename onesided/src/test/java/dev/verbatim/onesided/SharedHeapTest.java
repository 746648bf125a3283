package dev.verbatim.onesided;

import static dev.verbatim.onesided.Cluster.DEFAULTS;
import static dev.verbatim.onesided.Cluster.PAGE;
import static dev.verbatim.onesided.Cluster.assertFails;
import static dev.verbatim.onesided.Cluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.VerbsException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SharedHeapTest {
    @AutoClose
    private final Cluster cluster = new Cluster().ranksPerHost(2);

    @TempDir
    Path folder;

    @Test
    void onlyRanksOfOneMachineShareAndNoFileIsLeft() {
        cluster.run(4, DEFAULTS.sharedDirectory(folder), (world, _) -> {
            SymmetricHeap heap = world.createHeap(PAGE + 1, Sharing.ON);
            for (int peer = 0; peer < 4; peer++) {
                assertThat(heap.isSharedWith(peer)).isEqualTo(peer / 2 == world.rank() / 2);
                heap.put(peer, world.rank(), bytes(1, 1 + world.rank()));
            }
            world.barrier();
            assertThat(folder).isEmptyDirectory();
            assertThat(heap.local().asSlice(0, 4).toArray(ValueLayout.JAVA_BYTE))
                    .containsExactly(1, 2, 3, 4);
        });
    }

    @Test
    void whereSharingCannotWorkOnFailsAndAutoGoesWithout() {
        cluster.run(2, DEFAULTS.sharedDirectory(folder.resolve("missing")), (world, _) -> {
            assertFails(
                    () -> world.createHeap(PAGE, Sharing.ON), VerbsException.Reason.NOT_SUPPORTED, "missing", "AUTO");
            assertThat(world.createHeap(PAGE, Sharing.AUTO).isSharedWith(1 - world.rank()))
                    .isFalse();
        });
    }

    @Test
    void aFileThatAPeerCannotSeeIsRemovedAllTheSame() throws IOException {
        List<Path> folders =
                List.of(Files.createDirectory(folder.resolve("a")), Files.createDirectory(folder.resolve("b")));
        cluster.runJobs(2, job -> {
            try (OneSided world = OneSided.open(job, DEFAULTS.sharedDirectory(folders.get(job.rank())))) {
                assertFails(
                        () -> world.createHeap(PAGE, Sharing.ON), VerbsException.Reason.NOT_SUPPORTED, "heap of rank");
            }
        });
        assertThat(folders).allSatisfy(each -> assertThat(each).isEmptyDirectory());
        cluster.sim.checkForLeaks();
    }

    @ParameterizedTest
    @EnumSource(names = {"OFF", "ON"})
    void aRankCanWaitForAFlagByWatchingItsOwnMemoryOrByGetting(Sharing sharing) {
        cluster.sim.waive(Hazard.READ_TARGET_CHANGED);
        cluster.run(2, DEFAULTS.sharedDirectory(folder), (world, _) -> {
            SymmetricHeap heap = world.createHeap(PAGE, sharing);
            if (world.rank() == 0) {
                world.host().sleep(Duration.ofMillis(1));
                heap.put(1, 0, bytes(1, 1));
                MemorySegment answer = bytes(1, 0);
                while (answer.get(ValueLayout.JAVA_BYTE, 0) == 0) {
                    heap.get(1, 1, answer);
                }
            } else {
                BooleanSupplier raised = () -> heap.local().get(ValueLayout.JAVA_BYTE, 0) == 1;
                assertThat(world.progressUntil(raised, Duration.ofMillis(10))).isTrue();
                heap.put(1, 1, bytes(1, 1));
            }
        });
    }

    @Test
    void aFullHeapAndAWrongFreeFailOnEveryRankAndChangeNothing() {
        cluster.run(2, DEFAULTS, (world, _) -> {
            SymmetricHeap heap = world.createHeap(300, Sharing.OFF);
            List<Long> blocks = List.of(heap.allocate(100), heap.allocate(90), heap.allocate(100, 4));
            assertThat(blocks).containsExactly(0L, 104L, 196L);
            assertFails(() -> heap.allocate(8), VerbsException.Reason.OUT_OF_RESOURCES, "no room for 8 bytes");
            assertThatThrownBy(() -> heap.free(8)).hasMessageContaining("no block at offset 8");
            assertThatThrownBy(() -> heap.allocate(1, 3)).hasMessageContaining("power of two");
            IntStream.of(0, 2, 1).forEach(block -> heap.free(blocks.get(block)));
            assertThatThrownBy(() -> heap.free(0)).hasMessageContaining("freed before");
            assertThat(heap.allocate(300)).isZero();
        });
    }
}
