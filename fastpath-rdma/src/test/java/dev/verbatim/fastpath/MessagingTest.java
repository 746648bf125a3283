package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Task;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.openhft.chronicle.bytes.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class MessagingTest {
    static Stream<DeviceProfile> profiles() {
        return Stream.of(
                DeviceProfile.strict(),
                DeviceProfile.infiniBand(),
                DeviceProfile.roceWithGidGaps(),
                DeviceProfile.outOfOrder());
    }

    @ParameterizedTest
    @MethodSource("profiles")
    void messagesAroundEveryBoundaryKeepTheirOrderAcrossPaths(DeviceProfile profile) {
        try (Rig rig = new Rig(profile)) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.RING_THRESHOLD, 0));
            rig.settle();
            int[] sizes = {0, 1, 7, 8, 100_000, 9, 4056, 4057, 3, 12_264, 12_265, 0, 104, 105};

            for (int tag = 0; tag < sizes.length; tag++) {
                rig.send(pair.out(), tag, sizes[tag]);
            }
            rig.runUntil(() ->
                    pair.server().received.size() == sizes.length && pair.out().isFlushed());

            pair.server().assertReceived(sizes);
            assertThat(pair.client().endpoint.counters().snapshot())
                    .containsEntry("messagesSent", 14L)
                    .containsEntry("ringMessages", 10L)
                    .containsEntry("sendMessages", 2L)
                    .containsEntry("getMessages", 2L);
        }
    }

    @ParameterizedTest
    @MethodSource("profiles")
    void blockingPingPongIsAFunctionOfItsSeed(DeviceProfile profile) {
        assertThat(pingPong(profile, 7)).isEqualTo(pingPong(profile, 7)).isNotEqualTo(pingPong(profile, 8));
    }

    private static long pingPong(DeviceProfile profile, long seed) {
        try (Simulation sim = Simulation.builder().seed(seed).profile(profile).build()) {
            sim.spawn("server", host -> {
                try (Endpoint endpoint = Endpoint.open(host, Rig.SMALL)) {
                    endpoint.listen(host.resolve("*:7471"));
                    Channel channel = endpoint.accept(Rig.TIMEOUT);
                    while (channel.state() != Channel.State.CLOSED) {
                        endpoint.poll(message -> channel.send(message.tag(), message.segment()), Rig.TIMEOUT);
                    }
                    assertThat(channel.failure()).isEmpty();
                    return channel.greeting();
                }
            });
            Task<Long> ringMessages = sim.spawn("client", host -> {
                host.sleep(Duration.ofMillis(1));
                try (Endpoint endpoint = Endpoint.open(host, Rig.SMALL)) {
                    Channel channel = endpoint.connect(host.resolve("server:7471"), Rig.TIMEOUT);
                    for (int tag = 0; tag < 60; tag++) {
                        byte[] ping = Rig.pattern(tag, tag % 20 == 19 ? 50_000 : tag);
                        channel.send(tag, ping);
                        try (RetainedMessage pong = channel.receive(Rig.TIMEOUT)) {
                            assertThat(pong.toByteArray()).isEqualTo(ping);
                        }
                    }
                    return channel.counters().get(Counter.RING_MESSAGES);
                }
            });
            sim.run();
            assertThat(ringMessages.get()).isGreaterThan(40);
            assertThat(sim.usage("client").openObjects()).isZero();
            assertThat(sim.usage("server").openObjects()).isZero();
            return sim.digest();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 13, 5000, 40_000})
    void everyKindOfSourceSendsItsRemainingBytes(int size) {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            Channel out = pair.out();
            ByteBuffer direct = ByteBuffer.allocateDirect(size + 3).position(3);
            ByteBuffer heap =
                    ByteBuffer.allocate(size + 3).order(ByteOrder.LITTLE_ENDIAN).position(3);
            Bytes<?> chronicle = Bytes.allocateElasticOnHeap()
                    .write(new byte[3])
                    .write(Rig.pattern(3, size))
                    .readSkip(3);

            var _ = out.trySend(0, Rig.pattern(0, size), 0);
            var _ = out.trySend(1, direct.put(3, Rig.pattern(1, size)), 1);
            var _ = out.trySend(2, heap.put(3, Rig.pattern(2, size)), 2);
            var _ = out.trySend(3, chronicle, 3);
            var _ = out.trySend(4, rig.nativeCopy(Rig.pattern(4, size)).asReadOnly(), 4);
            rig.runUntil(() -> pair.server().received.size() == 5 && out.isFlushed());

            pair.server().assertReceivedEach(5, size);
            assertThat(List.of(direct.position(), heap.position(), (int) chronicle.readPosition()))
                    .containsOnly(3);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 16})
    void claimsAreWrittenInPlaceCutShortOrAborted(int ringSlots) {
        try (Rig rig = new Rig(DeviceProfile.infiniBand())) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.RING_THRESHOLD, 0).with(Setting.RING_SLOTS, ringSlots));
            rig.settle();
            List<Long> read = new ArrayList<>();
            pair.server().reaction = message ->
                    read.addAll(List.of(message.length(), message.bytes().readLong()));

            Claim aborted = pair.out().tryClaim(1, 64).putLong(0, 1);
            assertThatThrownBy(() -> pair.out().trySend(1, new byte[1], 0)).hasMessageContaining("claim is open");
            assertThatThrownBy(() -> aborted.putInt(61, 0)).isInstanceOf(IndexOutOfBoundsException.class);
            aborted.abort();
            Claim claim = pair.out().tryClaim(2, 64);
            claim.bytes().writeLong(42).writeLong(43);
            claim.commit(8);
            rig.settle();

            assertThat(read).containsExactly(8L, 42L);
            assertThatThrownBy(() -> aborted.putLong(0, 1)).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(claim::commit).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(() -> pair.out().tryClaim(3, 12_265)).hasMessageContaining("12264");
        }
    }

    @Test
    void aMessageEndsWithItsHandlerUnlessRetainedAndThenOutlivesItsChannel() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.RING_THRESHOLD, 0));
            rig.settle();
            List<Message> stale = new ArrayList<>();
            pair.server().reaction = message -> {
                stale.add(message);
                pair.server().retained.add(message.retain());
            };
            rig.send(pair.out(), 0, 20);
            rig.settle();
            pair.in().abort();

            RetainedMessage kept = pair.server().retained.getFirst();
            assertThatThrownBy(stale.getFirst()::tag).hasMessageContaining("retain()");
            assertThat(kept.toByteArray()).isEqualTo(Rig.pattern(0, 20));
            assertThatThrownBy(() -> kept.getLong(13)).isInstanceOf(IndexOutOfBoundsException.class);
            kept.close();
            assertThatThrownBy(kept::length).isInstanceOf(IllegalStateException.class);
            assertThatThrownBy(kept::close).hasMessageContaining("twice");
        }
    }

    @Test
    void aHandlerThatThrowsLosesNoOtherMessageAndOneThatPollsIsRefused() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL);
            IntStream.range(0, 3).forEach(tag -> rig.send(pair.out(), tag, 8));
            pair.server().reaction = _ -> pair.server().endpoint.poll(pair.server());

            assertThatThrownBy(rig::settle).hasMessageContaining("a handler must not poll");
            pair.server().reaction = _ -> {};
            rig.settle();

            pair.server().assertReceivedEach(3, 8);
        }
    }

    @Test
    void theSmallerMaximumIsAgreedAndALongerSendIsRefusedAtOnce() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL, Rig.SMALL.with(Setting.MAX_MESSAGE_BYTES, 100L));

            assertThat(pair.out().maxMessageBytes()).isEqualTo(100);
            assertThatThrownBy(() -> pair.out().send(0, new byte[101]))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("verbatim.fastpath.message.max");
            assertThat(pair.out().trySend(0, new byte[100], 0)).isEqualTo(SendResult.SENT);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 50_000})
    void aSourceThatCannotBeReadFailsTheCallAndNotTheChannel(int size) {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL.with(Setting.INLINE_BYTES, 0));
            MemorySegment freed;
            try (Arena arena = Arena.ofConfined()) {
                freed = arena.allocate(size);
            }

            assertThatThrownBy(() -> pair.out().trySend(0, freed)).isInstanceOf(IllegalStateException.class);
            rig.send(pair.out(), 0, size);
            rig.settle();

            pair.server().assertReceived(size);
        }
    }
}
