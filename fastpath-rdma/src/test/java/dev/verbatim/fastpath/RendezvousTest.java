package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.sim.profile.DeviceProfile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RendezvousTest {
    private static final int SIZE = 200_001;

    @ParameterizedTest
    @CsvSource({
        "GET, true, getMessages",
        "GET, false, getMessages",
        "PUT, true, putMessages",
        "PUT, false, putMessages",
        "COPY, true, copyMessages"
    })
    void everyFormCrossesFourRailsOnTwoDevicesAndHoldsBackLaterMessages(
            RendezvousMode mode, boolean windows, String path) {
        try (Rig rig = new Rig(DeviceProfile.outOfOrder())) {
            Pair pair = rig.connect(Rig.SMALL
                    .with(Setting.DEVICES, Rig.TWO_DEVICES)
                    .with(Setting.RAILS, 4)
                    .with(Setting.PIECE_BYTES, 8192)
                    .with(Setting.RENDEZVOUS, mode)
                    .with(Setting.MEMORY_WINDOWS, windows));
            MemorySegment source = rig.nativeCopy(Rig.pattern(0, SIZE));

            assertThat(pair.out().trySend(0, source, 77)).isEqualTo(SendResult.PENDING);
            rig.send(pair.out(), 1, 8);
            rig.runUntil(() -> pair.client().events.contains("sent 77"));
            source.fill((byte) 0);
            rig.settle();

            pair.server().assertReceived(SIZE, 8);
            assertThat(pair.out().counters().snapshot()).containsEntry(path, 1L).containsEntry("rails", 4L);
        }
    }

    @Test
    void stripingOverTwoDevicesShortensATransferInVirtualTime() {
        assertThat(transferNanos(0)).isLessThan(transferNanos(1L << 30) * 3 / 4);
    }

    private static long transferNanos(long stripeBytes) {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(
                    Rig.SMALL.with(Setting.DEVICES, Rig.TWO_DEVICES).with(Setting.STRIPE_BYTES, stripeBytes));
            long start = rig.sim.nanoTime();
            rig.send(pair.out(), 0, 4 << 20);
            rig.runUntil(() -> !pair.server().received.isEmpty());
            return rig.sim.nanoTime() - start;
        }
    }

    @ParameterizedTest
    @CsvSource({"GET, false, 0", "PUT, false, 0", "GET, true, 1", "PUT, true, 1"})
    void theReceiverChoosesWhereAMessageLands(RendezvousMode mode, boolean onHeap, int copied) {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.RENDEZVOUS, mode));
            MemorySegment place = onHeap ? MemorySegment.ofArray(new byte[SIZE + 9]) : rig.arena.allocate(SIZE + 9);
            pair.server().endpoint.setLanding((_, tag, length) -> tag == 0 && length == SIZE ? place : null);

            rig.send(pair.out(), 0, SIZE);
            rig.send(pair.out(), 1, SIZE);
            rig.settle();

            pair.server().assertReceived(SIZE, SIZE);
            assertThat(place.toArray(ValueLayout.JAVA_BYTE)).isEqualTo(Arrays.copyOf(Rig.pattern(0, SIZE), SIZE + 9));
            assertThat(pair.client().count(Counter.COPY_MESSAGES)).isEqualTo(copied);
        }
    }

    @Test
    void aLandingThatIsTooShortFailsItsChannel() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            pair.server().endpoint.setLanding((_, _, length) -> rig.arena.allocate(length - 1));

            rig.send(pair.out(), 0, SIZE);
            rig.settle();

            assertThat(pair.in().failure().orElseThrow()).hasMessageContaining("at least as long");
            assertThat(pair.client().events).endsWith("failed 0", "closed DISCONNECTED");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"GET", "PUT"})
    void repeatedTransfersRegisterNothing(RendezvousMode mode) {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.RENDEZVOUS, mode));
            MemorySegment foreign = MemorySegment.ofBuffer(ByteBuffer.allocateDirect(SIZE));
            try (Pin pin = pair.client().endpoint.group().pin(foreign)) {
                List<MemorySegment> sources = List.of(rig.arena.allocate(SIZE), foreign);
                LongSupplier registrations = () -> {
                    for (MemorySegment source : sources) {
                        var _ = pair.out().trySend(0, source);
                        rig.settle();
                    }
                    return rig.sim.usage("client").registrations()
                            + rig.sim.usage("server").registrations();
                };

                long warm = registrations.getAsLong();
                assertThat(registrations.getAsLong()).isEqualTo(warm);
                assertThat(pair.server().received).hasSize(4);
            }
        }
    }

    @Test
    void aMessageBeyondTheBudgetOfPinnedBytesIsCopied() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.PIN_LIMIT, 640L << 10));

            rig.send(pair.out(), 0, SIZE);
            rig.settle();

            pair.server().assertReceived(SIZE);
            assertThat(pair.client().count(Counter.COPY_MESSAGES)).isOne();
            assertThat(rig.sim.usage("client").peakPinnedBytes()).isLessThanOrEqualTo(640 << 10);
        }
    }

    @Test
    void onlySoManyBytesLandAheadOfDelivery() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.LANDING_BYTES, 2L * SIZE));
            pair.in().pause();

            IntStream.range(0, 5).forEach(tag -> rig.send(pair.out(), tag, SIZE));
            rig.settle();
            assertThat(pair.client().events).containsExactly("connected", "sent 0", "sent 1");
            pair.in().resume();
            rig.settle();

            pair.server().assertReceivedEach(5, SIZE);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLargeSendThatTimesOutClosesTheChannelAndFreesItsSource(RendezvousMode mode) {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.RENDEZVOUS, mode).with(Setting.CACHE_BYTES, 0L));
            long pinned = pair.client().count(Counter.PINNED_BYTES);

            try (Arena arena = Arena.ofConfined()) {
                assertThatThrownBy(() -> pair.out().send(0, arena.allocate(SIZE), Duration.ofMillis(5)))
                        .isInstanceOfSatisfying(
                                ChannelException.class,
                                failure -> assertThat(failure.kind()).isEqualTo(ChannelException.Kind.TIMED_OUT));
            }
            rig.runUntil(() -> !pair.server().closed.isEmpty());

            assertThat(pair.client().count(Counter.PINNED_BYTES)).isEqualTo(pinned);
            assertThat(pair.server().received).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBufferIsSentFromItsPositionWhereverItLiesInItsMemory(RendezvousMode mode) {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.RENDEZVOUS, mode).with(Setting.RAILS, 2));
            ByteBuffer heap = ByteBuffer.allocate(SIZE + 100).slice(7, SIZE + 50);
            ByteBuffer direct = ByteBuffer.allocateDirect(SIZE + 100).slice(7, SIZE + 50);
            List<ByteBuffer> memories = List.of(heap, direct, heap, direct);
            List<ByteBuffer> sources = List.of(heap, direct, heap.asReadOnlyBuffer(), direct.asReadOnlyBuffer());

            for (int tag = 0; tag < 8; tag++) {
                memories.get(tag % 4).clear().put(3 * tag, Rig.pattern(tag, SIZE));
                var _ = pair.out()
                        .trySend(tag, sources.get(tag % 4).limit(3 * tag + SIZE).position(3 * tag), tag);
                rig.settle();
            }

            pair.server().assertReceivedEach(8, SIZE);
        }
    }
}
