package dev.verbatim.sim.hardware;

import static dev.verbatim.verbs.SendFlags.INLINE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.SendFlags.UNSIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Placement;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.Ordering;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.RemoteRegion;
import java.time.Duration;
import java.util.EnumSet;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each freedom that a device has with memory fails a program that denies it, and passes one that allows for it. */
class MemoryOrderTest {
    private static final int ROUNDS = 12;
    private static final int DATA = 4096;

    private interface Story {
        void run(Simulation sim, Side a, Side b, Side secondOfA, Side secondOfB);
    }

    private static Fuzzer fuzzer(UnaryOperator<DeviceProfile> change, Ordering ordering, Story story) {
        return Fuzzer.of("order", sim -> {
            DeviceProfile profile = change.apply(DeviceProfile.builtIn().get((int) (sim.seed() % 4)));
            Host one = sim.addHost("a", profile, 2);
            Host other = sim.addHost("b", profile, 2);
            try (Side secondOfA = new Side(one, "sim1", Ordering.STRICT);
                    Side secondOfB = new Side(other, "sim1", Ordering.STRICT);
                    Side a = new Side(one);
                    Side b = new Side(other, "sim0", ordering)) {
                story.run(sim, a, b, secondOfA, secondOfB);
                sim.run();
            }
        });
    }

    private static Fuzzer fuzzer(Story story) {
        return fuzzer(profile -> profile, Ordering.STRICT, story);
    }

    private static void passes(Fuzzer fuzzer) {
        assertThat(fuzzer.onWarning(_ -> {}).search(1, 80).map(Outcome::report)).isEmpty();
    }

    private static void fails(Fuzzer fuzzer, Fault... least) {
        Outcome found = fuzzer.search(1, 400).orElseThrow();

        assertThat(found.summary()).contains("out of step");
        assertThat(found.injections().stream().map(Injection::fault).distinct()).containsExactly(least);
    }

    private static void require(boolean holds) {
        assertThat(holds).withFailMessage("out of step").isTrue();
    }

    enum Proof {
        NONE,
        EMPTY_READ,
        READ,
        ATOMIC,
        SEND_ON_ANOTHER_QUEUE_PAIR
    }

    @ParameterizedTest
    @EnumSource
    void aCompletedWriteIsVisibleOnlyOnceSomethingHasShownSo(Proof proof) {
        Fuzzer fuzzer = fuzzer((_, a, b, _, _) -> {
            QueuePair data = a.link(b)[0];
            QueuePair[] other = a.link(b);
            RemoteRegion remote = b.region.remote();
            for (long round = 1; round <= ROUNDS; round++) {
                a.memory.set(JAVA_LONG, DATA, round);
                data.postWrite(1, a.region, DATA, 8, remote, DATA, SIGNALED);
                a.await(1);
                switch (proof) {
                    case NONE -> {}
                    case EMPTY_READ, READ ->
                        data.postRead(2, a.region, 0, proof == Proof.READ ? 1 : 0, remote, 0, SIGNALED);
                    case ATOMIC -> data.postFetchAdd(2, a.region, 0, remote, 0, 1, SIGNALED);
                    case SEND_ON_ANOTHER_QUEUE_PAIR -> {
                        other[1].postReceive(2);
                        other[0].postSend(2, a.region, 0, 0, SIGNALED);
                        b.await(1);
                    }
                }
                a.await(proof == Proof.NONE ? 0 : 1);
                require(b.memory.get(JAVA_LONG, DATA) == round);
            }
        });

        if (proof == Proof.NONE || proof == Proof.EMPTY_READ) {
            fails(fuzzer, Fault.LATE_VISIBILITY);
        } else {
            passes(fuzzer);
        }
    }

    @Test
    void aCompletionOnAnotherDeviceShowsNothing() {
        fails(
                fuzzer((_, a, b, teller, told) -> {
                    QueuePair data = a.link(b)[0];
                    QueuePair[] control = teller.link(told);
                    for (long round = 1; round <= ROUNDS; round++) {
                        a.memory.set(JAVA_LONG, 0, round);
                        a.write(data, b);
                        control[1].postReceive(2);
                        control[0].postSend(2, teller.region, 0, 0, UNSIGNALED);
                        told.await(1);
                        require(b.memory.get(JAVA_LONG, 0) == round);
                    }
                }),
                Fault.LATE_VISIBILITY);
    }

    @Test
    void allHasLandedWhenTheRunReturns() {
        passes(fuzzer((sim, a, b, _, _) -> {
                    QueuePair data = a.link(b)[0];
                    a.memory.set(JAVA_LONG, 0, 7);
                    a.start(sim, () -> a.write(data, b));
                    sim.run();
                    require(b.memory.get(JAVA_LONG, 0) == 7);
                })
                .faults(Faults.none().and(Fault.LATE_VISIBILITY, 1)));
    }

    private static Story counter(int offset, int rowBytes) {
        return (sim, a, b, _, _) -> {
            QueuePair data = a.link(b)[0];
            long from = rowBytes == 8 ? offset : 3;
            a.start(sim, () -> {
                for (long round = 1; round <= ROUNDS; round++) {
                    a.memory.set(JAVA_LONG_UNALIGNED, offset, round * 0x0101_0101_0101_0101L);
                    data.postWrite(1, a.region, from, rowBytes, b.region.remote(), from, SIGNALED);
                    a.await(1);
                }
            });
            b.start(
                    sim,
                    () -> b.until(() -> {
                        long seen = b.memory.get(JAVA_LONG_UNALIGNED, offset);
                        require(seen % 0x0101_0101_0101_0101L == 0);
                        return (seen & 0xFF) == ROUNDS;
                    }));
        };
    }

    @ParameterizedTest
    @ValueSource(ints = {8, 128})
    void onlyAWordWithinACacheLineIsWrittenWhole(int rowBytes) {
        fails(
                fuzzer(profile -> profile.placement(Placement.IN_ORDER), Ordering.STRICT, counter(60, rowBytes)),
                Fault.TORN_PLACEMENT);
        fails(fuzzer(_ -> DeviceProfile.outOfOrder(), Ordering.STRICT, counter(60, rowBytes)));
        passes(fuzzer(counter(64, rowBytes)));
    }

    private static Story dataThenFlag(boolean flagByAtomic) {
        return (sim, a, b, _, _) -> {
            QueuePair data = a.link(b)[0];
            RemoteRegion remote = b.region.remote();
            a.start(sim, () -> {
                for (long round = 1; round <= ROUNDS; round++) {
                    a.memory.set(JAVA_LONG, DATA, round);
                    data.postWrite(1, a.region, DATA, 8, remote, DATA + 8 * round, INLINE);
                    if (flagByAtomic) {
                        data.postFetchAdd(2, a.region, 0, remote, 0, 1, SIGNALED);
                    } else {
                        data.postWrite(2, a.region, DATA, 8, remote, 0, SIGNALED);
                    }
                    a.await(1);
                }
            });
            b.start(
                    sim,
                    () -> b.until(() -> {
                        long flag = b.memory.get(JAVA_LONG, 0);
                        require(b.memory.get(JAVA_LONG, DATA + 8 * flag) == flag);
                        return flag == ROUNDS;
                    }));
        };
    }

    @Test
    void whereOrderingIsRelaxedAFlagOvertakesItsDataButAnAtomicDoesNot() {
        UnaryOperator<DeviceProfile> ordered = profile -> profile.placement(Placement.IN_ORDER);

        fails(fuzzer(_ -> DeviceProfile.outOfOrder(), Ordering.STRICT, dataThenFlag(false)));
        fails(fuzzer(ordered, Ordering.RELAXED, dataThenFlag(false)));
        passes(fuzzer(ordered, Ordering.STRICT, dataThenFlag(false)));
        passes(fuzzer(profile -> profile, Ordering.RELAXED, dataThenFlag(true)));
    }

    @ParameterizedTest
    @EnumSource(
            value = Opcode.class,
            names = {"WRITE", "SEND", "READ"})
    void noWordOfABufferVouchesForTheOthersBeforeTheCompletion(Opcode opcode) {
        IntFunction<Story> polling = word -> (sim, a, b, _, _) -> {
            QueuePair[] pair = a.link(b);
            a.memory.fill((byte) 7);
            if (opcode == Opcode.READ) {
                pair[1].postRead(1, b.region, 0, 1024, a.region.remote(), 0, SIGNALED);
            } else if (opcode == Opcode.SEND) {
                pair[1].postReceive(1, b.region, 0, 1024);
                pair[0].postSend(1, a.region, 0, 1024, UNSIGNALED);
            } else {
                pair[1].postReceive(1);
                pair[0].postWriteWithImmediate(1, a.region, 0, 1024, b.region.remote(), 0, 1, UNSIGNALED);
            }
            b.start(sim, () -> {
                b.until(() -> word < 0 || b.memory.get(JAVA_BYTE, word) == 7);
                b.await(word < 0 ? 1 : 0);
                require(b.memory.asSlice(0, 1024).mismatch(a.memory.asSlice(0, 1024)) < 0);
                b.await(word < 0 ? 0 : 1);
            });
        };
        UnaryOperator<DeviceProfile> ordered = profile -> profile.placement(Placement.IN_ORDER);

        fails(fuzzer(ordered, Ordering.STRICT, polling.apply(0)), Fault.TORN_PLACEMENT);
        fails(fuzzer(_ -> DeviceProfile.outOfOrder(), Ordering.STRICT, polling.apply(1023)));
        passes(fuzzer(ordered, Ordering.STRICT, polling.apply(1023)));
        passes(fuzzer(polling.apply(-1)));
    }

    @Test
    void onlyInARelaxedRegionMayTheEarlierOfTwoWritesWin() {
        Story twice = (sim, a, b, _, _) -> {
            QueuePair data = a.link(b)[0];
            for (long round = 1; round <= ROUNDS; round++) {
                a.memory.set(JAVA_LONG, 0, round);
                data.postWrite(1, a.region, 0, 8, b.region.remote(), 0, SIGNALED.and(INLINE));
            }
            a.await(ROUNDS);
            sim.run();
            require(b.memory.get(JAVA_LONG, 0) == ROUNDS);
        };

        fails(fuzzer(profile -> profile, Ordering.RELAXED, twice));
        passes(fuzzer(twice));
    }

    enum Rival {
        SAME_DEVICE,
        OTHER_DEVICE,
        PROCESSOR
    }

    @ParameterizedTest
    @EnumSource
    void anAtomicIsAtomicAsFarAsTheCapabilitySays(Rival rival) {
        Story adding = (sim, a, b, secondOfA, secondOfB) -> {
            Side other = rival == Rival.PROCESSOR ? b : secondOfA;
            QueuePair first = a.link(b)[0];
            QueuePair second = secondOfA.link(rival == Rival.OTHER_DEVICE ? secondOfB : b)[0];
            RemoteRegion word = (rival == Rival.OTHER_DEVICE ? b.alsoThrough(secondOfB) : b.region).remote();
            a.start(
                    sim,
                    () -> IntStream.range(0, ROUNDS).forEach(_ -> {
                        first.postFetchAdd(1, a.region, 0, b.region.remote(), 0, 1, SIGNALED);
                        a.await(1);
                    }));
            other.start(
                    sim,
                    () -> IntStream.range(0, ROUNDS).forEach(_ -> {
                        if (rival == Rival.PROCESSOR) {
                            b.host.sleep(Duration.ofNanos(3000));
                            b.memory.set(JAVA_LONG, 0, b.memory.get(JAVA_LONG, 0) + 1);
                        } else {
                            second.postFetchAdd(1, other.region, 0, word, 0, 1, SIGNALED);
                            other.await(1);
                        }
                    }));
            sim.run();
            require(b.memory.get(JAVA_LONG, 0) == 2 * ROUNDS);
        };

        if (rival == Rival.SAME_DEVICE) {
            passes(fuzzer(adding));
        } else {
            fails(fuzzer(adding), Fault.SPLIT_ATOMIC);
            passes(fuzzer(profile -> profile.capabilities(EnumSet.allOf(Capability.class)), Ordering.STRICT, adding));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {56, 64})
    void aReadIsASnapshotOnlyWithinACacheLine(int second) {
        Fuzzer fuzzer = fuzzer((sim, a, b, _, _) -> {
            QueuePair data = a.link(b)[0];
            b.region.waive(Hazard.READ_TARGET_CHANGED);
            b.start(
                    sim,
                    () -> IntStream.range(0, 5 * ROUNDS).forEach(version -> {
                        b.host.sleep(Duration.ofNanos(1000));
                        b.memory.set(JAVA_LONG, 0, version);
                        b.memory.set(JAVA_LONG, second, version);
                    }));
            a.start(
                    sim,
                    () -> IntStream.range(0, ROUNDS).forEach(_ -> {
                        data.postRead(1, a.region, 0, 128, b.region.remote(), 0, SIGNALED);
                        a.await(1);
                        require(a.memory.get(JAVA_LONG, 0) == a.memory.get(JAVA_LONG, second));
                    }));
        });

        if (second == 64) {
            fails(fuzzer, Fault.TORN_READ);
        } else {
            passes(fuzzer);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {32, 33})
    void theBufferOfASmallReceiveIsInUseUntilItsCompletionIsPolled(int bytes) {
        Fuzzer fuzzer = fuzzer((sim, a, b, _, _) -> {
            QueuePair[] pair = a.link(b);
            try (MemoryRegion buffer = b.domain.allocate(64, Access.LOCAL_WRITE)) {
                pair[1].postReceive(5, buffer, 0, 64);
                pair[0].postSend(1, a.region, 0, bytes, SIGNALED);
                a.await(1);
            }
            b.await(1);
        });

        if (bytes == 32) {
            assertThat(fuzzer.search(1, 1).orElseThrow().summary())
                    .contains("MEMORY_RELEASED on b", "RECEIVE 5", "before its completion was polled");
        } else {
            passes(fuzzer);
        }
    }
}
