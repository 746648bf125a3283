package dev.verbatim.onesided;

import static dev.verbatim.onesided.Cluster.DEFAULTS;
import static dev.verbatim.onesided.Cluster.PAGE;
import static dev.verbatim.onesided.Cluster.assertFails;
import static dev.verbatim.onesided.Cluster.bytes;
import static dev.verbatim.onesided.Statistic.BOUNCED_BYTES;
import static dev.verbatim.onesided.Statistic.MOVES;
import static dev.verbatim.onesided.Statistic.PAGES_PINNED;
import static dev.verbatim.onesided.Statistic.PAGES_UNPINNED;
import static dev.verbatim.onesided.Statistic.PINNED_BYTES;
import static dev.verbatim.onesided.Statistic.POSTED_BYTES;
import static dev.verbatim.verbs.VerbsException.Reason.PIN_LIMIT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.DevicePort;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PinningTest {
    private static final int MIB = 1 << 20;

    /** Rank 0 may hold two regions of one page on rank 1, which has room for one victim or more beside them. */
    private static final OneSidedConfig TWO_FIREHOSES =
            DEFAULTS.regionBytes(PAGE).firehoseBytes(10 * PAGE);

    @AutoClose
    private final Cluster cluster = new Cluster();

    private void fromRankZero(OneSidedConfig config, BiConsumer<OneSided, Window> program) {
        cluster.run(2, config, (world, _) -> {
            Window window = world.allocate(4 * MIB, Pinning.ON_DEMAND);
            if (world.rank() == 0) {
                program.accept(world, window);
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"sim0", "sim0,sim1"})
    void noRankPinsMoreThanItsLimitByTheDevicesOwnCount(String devices) {
        OneSidedConfig config = DEFAULTS.pinLimitBytes(8 * MIB)
                .devices(Pattern.compile(",")
                        .splitAsStream(devices)
                        .map(DevicePort::parse)
                        .toList());
        cluster.profile(DeviceProfile.infiniBand()).run(2, config, (world, arena) -> {
            Window window = world.allocate(256 * MIB, Pinning.ON_DEMAND);
            MemorySegment source = arena.allocate(4 * MIB);
            for (int each = 0; each < 60; each++) {
                window.startPut(1 - world.rank(), each * 4L * MIB + 7, source, each * 60_000L, 200_000);
            }
            world.barrier();
            assertThat(world.statistic(PAGES_UNPINNED)).isPositive();
            assertThat(cluster.usage(world.rank()).peakPinnedBytes())
                    .isBetween(6L * MIB, world.statistic(Statistic.PEAK_PINNED_BYTES))
                    .isLessThanOrEqualTo(8L * MIB);
        });
    }

    @Test
    void aHitRegistersNothingAndNeedsNothingOfTheTarget() {
        cluster.run(2, DEFAULTS.timeout(Duration.ofSeconds(5)), (world, _) -> {
            Window window = world.allocate(MIB, Pinning.ON_DEMAND);
            window.put(1, 0, bytes(3 * PAGE, 1));
            world.barrier();
            if (world.rank() == 1) {
                world.host().sleep(Duration.ofSeconds(1));
                return;
            }
            long registrations =
                    cluster.usage(0).registrations() + cluster.usage(1).registrations();
            long start = world.host().nanoTime();
            window.put(1, 10, bytes(2 * PAGE, 2));
            assertThat(window.fetchAdd(1, 16, 1)).isEqualTo(0x0202_0202_0202_0202L);
            assertThat(world.host().nanoTime() - start).isLessThan(1_000_000);
            assertThat(cluster.usage(0).registrations() + cluster.usage(1).registrations())
                    .isEqualTo(registrations);
        });
    }

    @Test
    void theFirstBytesOfAPutRideInItsOwnMoveOnly() {
        fromRankZero(DEFAULTS, (world, window) -> {
            window.startPut(1, 0, bytes(4000, 1));
            window.startPut(1, 0, bytes(100, 2));
            MemorySegment back = bytes(4000, 0);
            window.get(1, 0, back);
            assertThat(back.mismatch(bytes(4000, 1).copyFrom(bytes(100, 2)))).isEqualTo(-1);
            assertThat(world.statistic(MOVES)).isOne();
            assertThat(world.statistic(Statistic.MISSES)).isEqualTo(3);
            assertThat(world.statistic(POSTED_BYTES)).isEqualTo(4000 - 3072 + 100 + 4000);
            assertThat(world.statistic(Statistic.WAITED_NANOS)).isPositive();
        });
    }

    @Test
    void neighboursAreMergedIntoOneRegion() {
        fromRankZero(DEFAULTS, (world, window) -> {
            IntStream.of(0, 2, 1).forEach(page -> window.put(1, (long) page * PAGE, bytes(8, 1)));
            window.put(1, 0, bytes(3 * PAGE, 2));
            assertThat(world.statistic(MOVES)).isEqualTo(3);
            assertThat(world.statistic(Statistic.HITS)).isOne();
        });
    }

    @Test
    void theOldestIdleFirehoseIsGivenUpAndItsRegionStaysPinnedAsAVictim() {
        fromRankZero(TWO_FIREHOSES, (world, window) -> {
            IntConsumer touch = page -> window.put(1, (long) page * PAGE, bytes(8, 1));
            IntStream.of(0, 1, 0, 2, 0).forEach(touch);
            assertThat(world.statistic(MOVES)).isEqualTo(3);
            long registrations = cluster.usage(1).registrations();
            touch.accept(1);
            assertThat(world.statistic(MOVES)).isEqualTo(4);
            assertThat(cluster.usage(1).registrations()).isEqualTo(registrations);
        });
    }

    @Test
    void aPinThatTheSystemRefusesFailsThatOperationAlone() {
        cluster.profile(DeviceProfile.strict().pinLimitBytes(40 * PAGE));
        fromRankZero(DEFAULTS.bounceBytes(PAGE), (world, window) -> {
            long refused = window.startPut(1, 0, bytes(32 * PAGE, 1));
            long granted = window.startPut(1, MIB, bytes(PAGE, 2));
            world.await(granted);
            assertFails(() -> world.await(refused), PIN_LIMIT, "a put of 131072 bytes", "rank 1 cannot pin bytes 0 to");
            world.awaitAll();
            assertThat(window.fetchAdd(1, 0, 0))
                    .as("what the refused move carried")
                    .isZero();
        });
    }

    @Test
    void aPinThatTheSystemRefusesEvictsVictimsFirst() {
        cluster.profile(DeviceProfile.strict().pinLimitBytes(19 * PAGE));
        fromRankZero(TWO_FIREHOSES.bounceBytes(PAGE), (world, window) -> {
            IntStream.range(0, 10).forEach(page -> window.put(1, (long) page * PAGE, bytes(8, 1)));
            assertThat(cluster.usage(1).peakPinnedBytes()).isEqualTo(19L * PAGE);
        });
    }

    @Test
    void aBudgetThatGivesARankNoFirehoseIsRefusedAndPinsNothing() {
        cluster.run(3, DEFAULTS.firehoseBytes(300_000), (world, _) -> {
            long before = world.statistic(PINNED_BYTES);
            assertFails(() -> world.allocate(MIB, Pinning.ON_DEMAND), PIN_LIMIT, "each of 3 ranks one region");
            assertThat(world.statistic(PINNED_BYTES)).isEqualTo(before);
        });
    }

    @Test
    void freeingTheLastFirehoseWindowGivesItsBudgetBack() {
        cluster.run(2, DEFAULTS.pinLimitBytes(4 * MIB), (world, _) -> {
            try (Window window = world.allocate(MIB, Pinning.ON_DEMAND)) {
                window.startPut(1 - world.rank(), 0, bytes(MIB, 1));
                assertFails(() -> world.allocate(MIB, Pinning.WHOLE), PIN_LIMIT, "wholly pinned window");
            }
            assertThat(world.statistic(PAGES_UNPINNED))
                    .isEqualTo(world.statistic(PAGES_PINNED))
                    .isPositive();
            assertThat(world.allocate(2 * MIB, Pinning.WHOLE).byteSize(0)).isEqualTo(2L * MIB);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "pinned, 0, 0, 0",
        "window, 0, 0, 0",
        "arena, 1048576, 0, 1",
        "arena, 0, 200000, 0",
        "arena, 8192, 200000, 0"
    })
    void localMemoryIsCopiedOnlyIfItNeitherIsNorCanBeRegistered(
            String kind, long budget, long bounced, long registered) {
        cluster.run(2, DEFAULTS.localPinBytes(budget), (world, arena) -> {
            Window window = world.allocate(MIB, Pinning.WHOLE);
            MemorySegment source = kind.equals("window") ? window.local().asSlice(MIB / 2) : arena.allocate(100_000);
            if (kind.equals("pinned")) {
                world.pin(source);
            }
            long before = cluster.usage(world.rank()).registrations();
            window.put(1 - world.rank(), 0, source, 0, 100_000);
            window.put(1 - world.rank(), 0, source, 0, 100_000);
            assertThat(world.statistic(BOUNCED_BYTES)).isEqualTo(bounced);
            assertThat(cluster.usage(world.rank()).registrations() - before).isEqualTo(registered);
        });
    }

    @Test
    void eachPinAndUnpinIsAFlightRecorderEvent(@TempDir Path folder) throws IOException {
        try (Recording recording = new Recording()) {
            recording.enable("dev.verbatim.FirehosePin");
            recording.start();
            fromRankZero(DEFAULTS, (_, window) -> window.put(1, 5000, bytes(8, 1)));
            recording.dump(folder.resolve("pins.jfr"));
        }
        assertThat(RecordingFile.readAllEvents(folder.resolve("pins.jfr")))
                .filteredOn(event -> event.hasField("pinned"))
                .map(event ->
                        event.getBoolean("pinned") + " " + event.getLong("offset") + " " + event.getLong("length"))
                .containsExactlyInAnyOrder("true 4096 4096", "false 4096 4096");
    }
}
