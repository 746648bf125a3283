package dev.verbatim.vbuf.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.vbuf.MockMachine;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RegistrationCacheTest {
    private static final Set<Access> READ = Access.setOf();
    private static final Set<Access> WRITE = Access.setOf(Access.LOCAL_WRITE);
    private static final Set<Access> REMOTE = Access.setOf(Access.REMOTE_READ);

    /** What a range of a few bytes costs on two HCAs. */
    private static final long CHARGE = 2 * 2 * 4096;

    private final MockMachine machine = new MockMachine(2, true);
    private final PinBudget budget = PinBudget.of(3 * CHARGE);
    private final RegistrationCacheBuilder builder =
            RegistrationCache.builder(machine.host, machine.domains).budget(budget);
    private final RegistrationCache cache = builder.build();
    private final MemorySegment memory = Arena.ofAuto().allocate(2 * MockMachine.MAX_REGION_BYTES);
    private final MemorySegment small = memory.asSlice(0, 100);

    @AfterEach
    void nothingIsLeft() {
        cache.close();
        machine.assertNothingOpen();
        assertThat(budget.reservedBytes()).isZero();
    }

    @Test
    void aHitNeedsTheWholeRangeAndTheRights() {
        assertThat(hits(memory.asSlice(10, 50), READ)).isFalse();
        assertThat(hits(memory.asSlice(20, 40), READ)).isTrue();
        assertThat(hits(memory.asSlice(20, 41), READ)).isFalse();
        assertThat(hits(memory.asSlice(20, 40), WRITE)).isFalse();
    }

    @Test
    void aMissLooksAt64OpenArenas() {
        try (RegistrationCache many =
                RegistrationCache.builder(machine.host, machine.domains).build()) {
            List<Arena> arenas = pinInArenas(many, 10 * 64);
            IntStream.range(0, 5 * 64).forEach(index -> arenas.get(2 * index).close());
            assertThat(many.pin(small, READ)).isTrue();
            assertThat(many.counters().regions()).isBetween(8 * 64, 10 * 64 - 1);
            many.sweep();
            assertThat(many.counters().regions()).isEqualTo(5 * 64 + 1);
            arenas.stream().filter(arena -> arena.scope().isAlive()).forEach(Arena::close);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 70, 140, 199})
    void aMissLooksAtAllArenasBeforeItGivesUp(int closed) {
        try (RegistrationCache many = builder.budget(PinBudget.of(200 * CHARGE)).build()) {
            List<Arena> arenas = new ArrayList<>(pinInArenas(many, 200));
            arenas.remove(closed).close();
            assertThat(many.pin(small, READ)).isTrue();
            arenas.forEach(Arena::close);
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // The tests close them.
    private static List<Arena> pinInArenas(RegistrationCache cache, int count) {
        List<Arena> arenas = Stream.generate(Arena::ofConfined).limit(count).toList();
        arenas.forEach(arena -> assertThat(cache.pin(arena.allocate(8), READ)).isTrue());
        return arenas;
    }

    @Test
    void translatesOffsetsIntoTheRegion() {
        cache.acquire(memory, 10, 50, READ).release();
        Registration part = cache.acquire(memory.asSlice(30, 5), READ);
        assertThat(part.offsetOf(memory.asSlice(30, 5), 2)).isEqualTo(22);
        assertThatThrownBy(() -> part.offsetOf(memory, 9)).isInstanceOf(IndexOutOfBoundsException.class);
        part.release();
    }

    @Test
    @SuppressWarnings("restricted") // The one way to be sure of the same address twice.
    void aNewAllocationAtAFreedAddressMissesAndTheOldEntryGoes() {
        for (int round = 0; round < 2; round++) {
            try (Arena arena = Arena.ofConfined()) {
                assertThat(hits(small.reinterpret(arena, null), READ)).isFalse();
                assertThat(machine.openRegions).hasSize(2);
            }
        }
        cache.sweep();
        assertThat(machine.openRegions).isEmpty();
    }

    @Test
    @SuppressWarnings("MustBeClosedChecker") // Closing it is a step of the test.
    void aClosedOrForeignArenaIsRefusedEvenIfItsEntryIsCached() {
        Arena arena = Arena.ofConfined();
        MemorySegment confined = arena.allocate(8);
        Registration held = cache.acquire(confined, READ);
        assertThatThrownBy(CompletableFuture.runAsync(() -> cache.acquire(confined, READ))::join)
                .hasCauseInstanceOf(WrongThreadException.class);
        arena.close();
        assertThatThrownBy(() -> cache.acquire(confined, READ)).hasMessageContaining("arena is closed");
        held.release();
        assertThat(machine.openRegions).isEmpty();
    }

    static Stream<Supplier<MemorySegment>> untrackedMemory() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(64);
        MemorySegment global = Arena.global().allocate(64);
        return Stream.of(() -> MemorySegment.ofBuffer(buffer), () -> global);
    }

    @ParameterizedTest
    @MethodSource("untrackedMemory")
    void memoryWhoseScopeTellsNothingIsKeptOnlyWhilePinned(Supplier<MemorySegment> untracked) {
        assertThat(hits(untracked.get(), READ)).isFalse();
        assertThat(machine.openRegions).isEmpty();
        assertThat(cache.pin(untracked.get(), WRITE)).isTrue();
        assertThat(hits(untracked.get().asSlice(8), READ)).isTrue();
        assertThat(cache.evictIdle()).isZero();

        Registration held = cache.acquire(untracked.get(), READ);
        cache.invalidate(untracked.get().asSlice(63));
        assertThat(hits(untracked.get(), READ)).isFalse();
        assertThat(machine.openRegions).containsExactly(held.region(0), held.region(1));
        held.release();
        assertThat(machine.openRegions).isEmpty();
    }

    @Test
    void remoteRightsCoverExactlyTheRangeAndEndWithTheRelease() {
        Registration whole = cache.acquire(small, REMOTE);
        Registration part = cache.acquire(small, 10, 5, REMOTE);
        assertThat(part.region(0).length()).isEqualTo(5);
        whole.release();
        part.release();
        assertThat(machine.openRegions).isEmpty();
        assertThatThrownBy(() -> cache.pin(small, REMOTE)).hasMessageContaining("cachesRemoteRights");
    }

    @Test
    void remoteRightsAreKeptForTrustedPeers() {
        try (RegistrationCache trusting = builder.cachesRemoteRights(true).build()) {
            trusting.acquire(small, REMOTE).release();
            trusting.acquire(small, 10, 5, REMOTE).release();
            assertThat(trusting.counters()).isEqualTo(new CacheCounters(1, 1, 0, 0, 1, CHARGE, 1, CHARGE));
        }
    }

    @Test
    void whatCannotBeRegisteredIsRefusedWithoutAskingTheDevice() {
        cache.acquire(small, WRITE).release();
        assertThat(cache.acquire(small.asReadOnly(), WRITE)).isNull();
        assertThat(cache.acquire(MemorySegment.ofArray(new byte[8]), READ)).isNull();
        assertThat(cache.acquire(small, 0, 0, READ)).isNull();
        assertThat(cache.acquire(memory, READ)).isNull();
        assertThat(machine.registerCalls).isEqualTo(2);
    }

    @Test
    void badMemoryIsRememberedUntilInvalidatedAndSpoilsNoNeighbour() {
        machine.failAfter(0, Reason.BAD_MEMORY);
        assertThat(cache.acquire(small, WRITE)).isNull();
        assertThat(cache.acquire(small, WRITE)).isNull();
        assertThat(machine.registerCalls).isOne();
        assertThat(hits(small, READ)).isFalse();
        assertThat(hits(small.asSlice(50), WRITE)).isFalse();
        cache.invalidate(small);
        assertThat(hits(small, WRITE)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whenTheBudgetOrTheDeviceIsFullTheOldestIdleEntryLeaves(boolean device) {
        machine.regionLimit = device ? 7 : 100;
        try (RegistrationCache limited =
                builder.budget(device ? PinBudget.unlimited() : budget).build()) {
            for (int offset : new int[] {0, 10, 20, 0, 30}) {
                limited.acquire(memory, offset, 10, READ).release();
            }
            assertThat(machine.openRegions)
                    .extracting(region -> region.segment().address() - memory.address())
                    .containsExactly(0L, 0L, 20L, 20L, 30L, 30L);
        }
    }

    @Test
    void nothingIsEvictedForARequestThatCouldNotFitAnyway() {
        cache.acquire(small, READ).release();
        assertThat(cache.acquire(memory, 0, 100_000, READ)).isNull();
        assertThat(cache.evictIdle()).isEqualTo(CHARGE);
    }

    @Test
    void anEntryTooLargeToKeepDoesNotPushOutTheOthers() {
        try (RegistrationCache limited = builder.maxIdleBytes(CHARGE).build()) {
            limited.acquire(small, READ).release();
            limited.acquire(memory, 200, 5000, READ).release();
            assertThat(machine.openRegions).extracting(MemoryRegion::length).containsExactly(100L, 100L);
        }
    }

    @Test
    void aFailureOnTheSecondHcaUndoesTheFirst() {
        machine.failAfter(1, Reason.DEVICE_FAILED);
        assertThatThrownBy(() -> cache.acquire(small, READ)).hasMessage("planted failure");
        assertThat(machine.openRegions).isEmpty();
    }

    @Test
    void aDoubleReleaseCannotTakeAnotherHoldersReference() {
        Registration first = cache.acquire(small, READ);
        Registration second = cache.acquire(small, READ);
        first.release();
        assertThatThrownBy(first::release).hasMessageContaining("has been released");
        assertThatThrownBy(() -> first.region(0)).hasMessageContaining("has been released");
        assertThatThrownBy(cache::close).hasMessageContaining("1 of its registrations in use");
        assertThatThrownBy(second::release).hasMessageContaining("closed");
        assertThatThrownBy(() -> cache.acquire(small, READ)).hasMessageContaining("closed");
    }

    @Test
    void inconsistentRightsAreRefusedEvenWhereTheyWouldHitOrFindNoRoom() {
        Set<Access> inconsistent = Access.setOf(Access.REMOTE_WRITE);
        try (RegistrationCache trusting = builder.cachesRemoteRights(true).build()) {
            trusting.acquire(small, Access.setOf(Access.values())).release();

            assertThatThrownBy(() -> trusting.acquire(small, inconsistent))
                    .isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> trusting.acquire(memory.asSlice(0, 4 * CHARGE), inconsistent))
                    .isInstanceOf(IllegalArgumentException.class);
        }
    }

    @Test
    void threadsCanShareACache() {
        try (RegistrationCache shared = builder.threadSafe(true).build()) {
            IntStream.range(0, 50_000)
                    .parallel()
                    .forEach(round ->
                            shared.acquire(memory, round % 3 * 10L, 10, READ).release());
            assertThat(shared.counters()).isEqualTo(new CacheCounters(49_997, 3, 0, 0, 3, 3 * CHARGE, 3, 3 * CHARGE));
        }
    }

    private boolean hits(MemorySegment segment, Set<Access> rights) {
        int before = machine.registerCalls;
        cache.acquire(segment, rights).release();
        return machine.registerCalls == before;
    }
}
