package dev.verbatim.sim.hardware;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SharedReceiveQueue;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The profiles of real adapters have the sizes and quirks that docs/adapters.md gives. */
class AdaptersTest {
    private final Simulation sim = Simulation.create(1);

    @AfterEach
    void closeSimulation() {
        sim.close();
    }

    private Side on(String profile) {
        return on(DeviceProfile.named(profile));
    }

    private Side on(DeviceProfile profile) {
        return new Side(sim.addHost(profile.name(), profile));
    }

    private static VerbsException.Reason refusal(Runnable call) {
        return assertThrows(VerbsException.class, call::run).reason();
    }

    @ParameterizedTest
    @CsvSource({
        "connectx-ib, 64, 0, 64, 60",
        "connectx-ib, 64, 64, 102, 124",
        "connectx-roce, 64, 128, 85, 188",
        "connectx-roce, 8192, 0, 8192, 60",
        "e810, 8, 0, 127, 0",
        "e810, 64, 64, 191, 64",
        "broadcom, 64, 96, 64, 96",
        "omnipath, 64, 200, 64, 0",
        "portable, 64, 96, 64, 0"
    })
    void sizesAreRoundedAsTheDriverDoes(String profile, int depth, int inline, int grantedDepth, int grantedInline) {
        Side side = on(profile);

        QueuePairCapacity granted =
                side.create(side.spec().sendDepth(depth).inlineBytes(inline)).capacity();

        assertThat(List.of(granted.sendDepth(), granted.inlineBytes())).containsExactly(grantedDepth, grantedInline);
    }

    @ParameterizedTest
    @CsvSource({"connectx-ib, 5462, 128", "connectx-ib, 1, 829", "e810, 1, 102", "broadcom, 1, 97", "portable, 1, 97"})
    void whatDoesNotFitIsRefused(String profile, int depth, int inline) {
        Side side = on(profile);

        assertThat(refusal(() -> side.create(side.spec().sendDepth(depth).inlineBytes(inline))))
                .isEqualTo(VerbsException.Reason.INVALID);
    }

    @Test
    void portableHasNothingThatOneOfThemLacks() {
        DeviceProfile portable = DeviceProfile.named("portable");
        for (DeviceProfile adapter : DeviceProfile.adapters()) {
            assertThat(adapter.capabilities()).containsAll(portable.capabilities());
            assertThat(portable.maxInlineBytes()).isLessThanOrEqualTo(adapter.maxInlineBytes());
            assertThat(portable.maxMessageBytes()).isLessThanOrEqualTo(adapter.maxMessageBytes());
            assertThat(portable.limits())
                    .usingRecursiveComparison()
                    .withEqualsForType((own, other) -> own <= other, Integer.class)
                    .withEqualsForType((own, other) -> own <= other, Long.class)
                    .isEqualTo(adapter.limits());
        }
    }

    @Test
    void theyAreAskedForByNameOrAsAGroup() {
        Fuzzer fuzzer = Fuzzer.of("group", _ -> {});

        assertThat(LongStream.range(0, 12)
                        .mapToObj(seed -> fuzzer.scenario(seed).profileName())
                        .distinct())
                .hasSize(4);
        assertThat(LongStream.range(0, 7)
                        .mapToObj(seed -> fuzzer.profiles("Adapters", "RoCE routed")
                                .scenario(seed)
                                .profileName()))
                .containsExactly(
                        "connectx-ib", "connectx-roce", "e810", "broadcom", "omnipath", "portable", "roce-routed");
    }

    @Test
    void queuesCountAgainstThePinLimit() {
        Side side = on(DeviceProfile.named("connectx-roce").pinLimitBytes(3 << 20));
        long before = sim.usage("connectx-roce").pinnedBytes();

        CompletionQueue queue = side.device.createCompletionQueue(20_608);
        SharedReceiveQueue shared = side.domain.createSharedReceiveQueue(4096, 1);

        assertThat(List.of(queue.depth(), shared.depth())).containsExactly(32_767, 8191);
        assertThat(sim.usage("connectx-roce").pinnedBytes() - before).isEqualTo((2 << 20) + (512 << 10));
        assertThatThrownBy(() -> side.device.createCompletionQueue(8191))
                .hasMessageContainingAll("for a completion queue", "RLIMIT_MEMLOCK");
        queue.close();
        shared.close();
        assertThat(sim.usage("connectx-roce").pinnedBytes()).isEqualTo(before);
    }

    @Test
    void aSmallReceiveLandsAtThePoll() {
        Side side = on("connectx-ib");
        Side peer = on("infiniband");
        QueuePair[] pair = peer.link(side);
        peer.memory.set(JAVA_LONG, 0, 7);
        pair[1].postReceive(1, side.region, 0, 64);
        pair[0].postSend(1, peer.region, 0, 32, SIGNALED);
        peer.await(1);

        assertThat(side.memory.get(JAVA_LONG, 0)).isZero();
        side.await(1);
        assertThat(side.memory.get(JAVA_LONG, 0)).isEqualTo(7);
    }

    @Test
    void aDeadDeviceFlushesNothingAnswersNothingAndCloses() throws Exception {
        Side side = on("broadcom");
        QueuePair queuePair = side.link(side)[0];
        queuePair.postReceive(1);

        sim.failDevice("broadcom", "sim0");
        queuePair.postSend(2, side.region, 0, 8, SIGNALED);
        sim.advance(Duration.ofMinutes(1));

        assertThat(side.events()).containsExactly(AsyncEvent.Kind.DEVICE_FATAL);
        assertThat(side.queue.poll(1, _ -> {})).isZero();
        assertThat(refusal(queuePair::state)).isEqualTo(VerbsException.Reason.DEVICE_FAILED);
        side.close();
        sim.checkForLeaks();
    }

    @Test
    void anOverrunIsOnlyAnEvent() {
        sim.waive(Hazard.COMPLETION_OVERRUN);
        Side side = on("e810");
        CompletionQueue small = side.device.createCompletionQueue(1);
        QueuePair queuePair = Side.join(side.create(QueuePairSpec.reliable(small)), side.create(side.spec()))[0];
        queuePair.postWrite(1, side.region, 0, 0, side.region.remote(), 0, SIGNALED);
        queuePair.postWrite(2, side.region, 0, 0, side.region.remote(), 0, SIGNALED);
        sim.advance(Duration.ofSeconds(1));

        assertThat(small.poll(2, _ -> {})).isZero();
        assertThat(side.events()).containsExactly(AsyncEvent.Kind.CQ_ERR);
    }

    @Test
    void someHaveNoUc() {
        assertThat(DeviceProfile.adapters().stream()
                        .filter(profile -> !on(profile).device.supports(Transport.UC))
                        .map(DeviceProfile::name))
                .containsExactly("e810", "broadcom", "portable");
    }

    @Test
    void anE810QueuePairIsUsedOnce() {
        Side side = on("e810");
        QueuePair queuePair = side.link(side)[0];

        queuePair.modify(Transition.to(QueuePairState.RESET));

        assertThat(queuePair.state()).isEqualTo(QueuePairState.ERR);
        assertThatThrownBy(queuePair::initialize).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void connectXTakesNoSendsOnAQueuePairThatNeverReachedRts() {
        Side side = on("connectx-roce");
        QueuePair queuePair = side.create(side.spec());
        queuePair.initialize();
        queuePair.modify(Transition.to(QueuePairState.ERR));

        assertThatThrownBy(() -> queuePair.postSend(1, side.region, 0, 8, SIGNALED))
                .hasMessageContaining("failed before it reached RTS");
    }

    @Test
    void aWindowHasALargestSize() {
        Side side = on(DeviceProfile.named("connectx-ib").maxWindowBytes(4096));
        QueuePair queuePair = side.link(side)[0];
        MemoryWindow window = side.domain.createWindow();
        SendBatch batch = side.domain.newSendBatch(1);
        Set<Access> read = Access.setOf(Access.REMOTE_READ);

        assertThat(refusal(() -> queuePair.post(batch.bind(1, window, side.region, 0, 4097, read))))
                .isEqualTo(VerbsException.Reason.NOT_SUPPORTED);
        queuePair.post(batch.clear().bind(1, window, side.region, 0, 4096, read).flags(SIGNALED));
        side.await(1);
    }

    @Test
    void largePagesCountWhole() {
        Side side = on(DeviceProfile.strict().pageBytes(1 << 16));

        assertThat(side.host.pageBytes()).isEqualTo(1 << 16);
        assertThat(sim.usage("strict").pinnedBytes()).isEqualTo(1 << 16);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFileThatIsWrittenBackCannotBeRegisteredForWriting() throws IOException {
        // The usual temporary folder may itself be a tmpfs.
        Path folder = Files.createDirectories(Path.of("target"));
        Side side = on(DeviceProfile.strict().with(Quirk.REFUSES_FILE_MAPPINGS));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment onDisk = map(folder, FileChannel.MapMode.READ_WRITE, arena);

            assertThat(refusal(() -> side.domain.register(onDisk, Access.LOCAL_WRITE)))
                    .isEqualTo(VerbsException.Reason.BAD_MEMORY);
            side.domain.register(onDisk, Access.REMOTE_READ).close();
            side.domain
                    .register(map(folder, FileChannel.MapMode.PRIVATE, arena), Access.LOCAL_WRITE)
                    .close();
            side.domain
                    .register(map(Path.of("/dev/shm"), FileChannel.MapMode.READ_WRITE, arena), Access.LOCAL_WRITE)
                    .close();
            on("infiniband").domain.register(onDisk, Access.LOCAL_WRITE).close();
        }
    }

    private static MemorySegment map(Path folder, FileChannel.MapMode mode, Arena arena) throws IOException {
        try (FileChannel file = FileChannel.open(
                Files.createTempFile(folder, "verbatim", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            return file.map(mode, 0, 4096, arena);
        }
    }

    @Test
    void faultsStayWithinTheirBoundEvenWithALongTimeout() {
        PathSettings path = PathSettings.defaults().outlasting(Duration.ofSeconds(3));
        long[] longest = {0};
        Fuzzer fuzzer = Fuzzer.of("bound", run -> {
            try (Side a = new Side(run.addHost("a"));
                    Side b = new Side(run.addHost("b"))) {
                QueuePair queuePair = Side.join(
                        a.create(a.spec().path(path)), b.create(b.spec().path(path)))[0];
                IntStream.range(0, 100).forEach(_ -> a.write(queuePair, b));
                longest[0] = Math.max(longest[0], run.nanoTime());
            }
        });

        assertThat(fuzzer.onWarning(_ -> {}).search(1, 200).map(Outcome::report))
                .isEmpty();
        assertThat(Duration.ofNanos(longest[0])).isBetween(Duration.ofMillis(537), Duration.ofSeconds(3));
    }
}
