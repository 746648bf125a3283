package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.FENCE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transition;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ReliabilityProperties {
    private static final int OPERATIONS = 24;
    private static final int SLOT = 2560;
    private static final int COUNTER = End.BYTES - Long.BYTES;

    @Property(tries = 400)
    void everyOperationTakesEffectOnceAndInOrderDespiteLoss(
            @ForAll long seed, @ForAll @IntRange(max = 3) int profile, @ForAll @IntRange(max = 8) int lossPercent) {
        try (Simulation sim = Simulation.builder()
                .seed(seed)
                .profile(DeviceProfile.builtIn().get(profile).mtu(Mtu.BYTES_256))
                .packetLoss(lossPercent / 100.0)
                .faults(lossPercent % 2 == 0 ? Faults.none() : Faults.hostile())
                .build()) {
            PathSettings path = PathSettings.defaults().retryCount(7).readDepth(2);
            End a = new End(sim.addHost("a"), path);
            End b = new End(sim.addHost("b"), path);
            a.connectTo(b);
            SplittableRandom random = new SplittableRandom(seed);
            byte[] expectedA = fill(a, random);
            byte[] expectedB = fill(b, random);
            List<Long> lateReceives = new ArrayList<>();
            long added = 0;
            for (int id = 0; id < OPERATIONS; id++) {
                int at = id * SLOT;
                int length = random.nextInt(SLOT);
                switch (random.nextInt(4)) {
                    case 0 -> {
                        a.qp.postWrite(id, a.region, at, length, b.region.remote(), at, SIGNALED);
                        System.arraycopy(expectedA, at, expectedB, at, length);
                    }
                    case 1 -> {
                        a.qp.postSend(id, a.region, at, length, SIGNALED);
                        lateReceives.add((long) id);
                        System.arraycopy(expectedA, at, expectedB, at, length);
                    }
                    case 2 -> {
                        a.qp.postRead(id, a.region, at, length, b.region.remote(), at, SIGNALED);
                        System.arraycopy(expectedB, at, expectedA, at, length);
                    }
                    default -> {
                        a.qp.postFetchAdd(id, a.region, at, b.region.remote(), COUNTER, 1, SIGNALED);
                        MemorySegment.ofArray(expectedA).set(ValueLayout.JAVA_LONG_UNALIGNED, at, added++);
                    }
                }
            }
            MemorySegment.ofArray(expectedB).set(ValueLayout.JAVA_LONG_UNALIGNED, COUNTER, added);
            sim.advance(Duration.ofMillis(2));
            lateReceives.forEach(id -> b.qp.postReceive(id, b.region, id * SLOT, SLOT));
            sim.advance(Duration.ofSeconds(30));

            assertThat(completedIds(a))
                    .isEqualTo(LongStream.range(0, OPERATIONS).boxed().toList());
            assertThat(completedIds(b)).isEqualTo(lateReceives);
            assertThat(Arrays.mismatch(a.memory.toArray(JAVA_BYTE), expectedA)).isEqualTo(-1);
            assertThat(Arrays.mismatch(b.memory.toArray(JAVA_BYTE), expectedB)).isEqualTo(-1);
        }
    }

    @Property(tries = 50)
    void sequenceNumbersWrapInMidMessage(@ForAll long seed, @ForAll @IntRange(min = 1, max = 60) int beforeWrap) {
        try (Simulation sim = Simulation.builder().seed(seed).packetLoss(0.03).build()) {
            End a = new End(sim.addHost("a"));
            End b = new End(sim.addHost("b"));
            int psn = (1 << 24) - beforeWrap;
            QueuePairAddress real = a.qp.address();
            b.qp.connect(new QueuePairAddress(real.linkLayer(), 0, real.gid(), real.number(), psn, real.mtu(), 1));
            a.qp.initialize();
            a.qp.modify(Transition.to(QueuePairState.RTR)
                    .path(AddressVector.between(a.device.port(), b.qp.address(), PathSettings.defaults()))
                    .mtu(real.mtu())
                    .with(QueuePairAttribute.PEER_NUMBER, b.qp.number())
                    .with(QueuePairAttribute.RECEIVE_PSN, 0)
                    .with(QueuePairAttribute.READS_SERVED, 1)
                    .with(QueuePairAttribute.RNR_DELAY_CODE, 1));
            a.qp.modify(Transition.to(QueuePairState.RTS)
                    .with(QueuePairAttribute.SEND_PSN, psn)
                    .with(QueuePairAttribute.READS_INITIATED, 1)
                    .with(QueuePairAttribute.ACK_TIMEOUT_CODE, 8)
                    .with(QueuePairAttribute.RETRY_COUNT, 7)
                    .with(QueuePairAttribute.RNR_RETRY_COUNT, 7));
            fill(a, new SplittableRandom(seed));
            int half = End.BYTES / 2;
            a.qp.postWrite(1, a.region, 0, half, b.region.remote(), 0, SIGNALED);
            a.qp.postRead(2, a.region, half, half, b.region.remote(), 0, SIGNALED);
            a.awaitSuccess();
            a.awaitSuccess();
            assertThat(a.memory.asSlice(half).mismatch(a.memory.asSlice(0, half)))
                    .isEqualTo(-1);
        }
    }

    @Property(tries = 50)
    void aWriteOvertakesAnEarlierReadUnlessFenced(@ForAll long seed) {
        assertThat(valueReadBeforeWriting(seed, SIGNALED.and(FENCE))).isZero();
        assertThat(LongStream.range(0, 20).anyMatch(more -> valueReadBeforeWriting(seed + more, SIGNALED) == 7))
                .isTrue();
    }

    private static long valueReadBeforeWriting(long seed, SendFlags flags) {
        try (Simulation sim = Simulation.create(seed)) {
            End a = new End(sim.addHost("a"));
            End b = new End(sim.addHost("b"));
            a.connectTo(b);
            a.memory.set(JAVA_LONG, 8, 7);
            a.qp.postRead(1, a.region, 0, 8, b.region.remote(), 0, SIGNALED);
            a.qp.postWrite(2, a.region, 8, 8, b.region.remote(), 0, flags);
            a.awaitSuccess();
            return a.memory.get(JAVA_LONG, 0);
        }
    }

    private static byte[] fill(End end, SplittableRandom random) {
        byte[] bytes = new byte[End.BYTES];
        random.nextBytes(bytes);
        Arrays.fill(bytes, COUNTER, End.BYTES, (byte) 0);
        end.memory.copyFrom(MemorySegment.ofArray(bytes));
        return bytes;
    }

    private static List<Long> completedIds(End end) {
        List<Long> ids = new ArrayList<>();
        end.cq.poll(100, completion -> {
            completion.throwIfFailed();
            ids.add(completion.id());
        });
        return ids;
    }
}
