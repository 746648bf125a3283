package dev.verbatim.vbuf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.VerbsException.Reason;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PinnedMemoryTest {
    private static final Set<Access> RIGHTS = Access.setOf(Access.LOCAL_WRITE, Access.REMOTE_WRITE);

    private final MockMachine machine = new MockMachine(2, false);
    private final PinBudget budget = PinBudget.of(4 * 4096);

    @AfterEach
    void nothingIsLeft() {
        machine.assertNothingOpen();
        assertThat(budget.reservedBytes()).isZero();
    }

    @Test
    void isAlignedRegisteredEverywhereAndChargedInPagesForEachHca() {
        try (PinnedMemory memory = allocate(4097, Allocator.standard())) {
            assertThat(memory.segment().address() % 4096).isZero();
            assertThat(memory.length()).isEqualTo(4097);
            assertThat(memory.region(1).domain()).isSameAs(machine.domains.get(1));
            assertThat(memory.region(0).rights()).isEqualTo(RIGHTS);
            assertThat(budget.reservedBytes()).isEqualTo(4 * 4096);
            assertThat(PinnedMemory.tryAllocate(machine.host, machine.domains, 1, RIGHTS, Allocator.standard(), budget))
                    .isNull();
            assertThatThrownBy(() -> allocate(1, Allocator.standard()))
                    .hasMessageContaining("16384 of 16384 bytes reserved");
        }
    }

    @Test
    void zeroesWhatAnotherAllocatorReturns() {
        try (PinnedMemory memory =
                allocate(100, (arena, bytes) -> arena.allocate(bytes, 4096).fill((byte) 7))) {
            assertThat(memory.segment().toArray(ValueLayout.JAVA_BYTE)).containsOnly(0);
        }
    }

    static Stream<Allocator> brokenAllocators() {
        return Stream.of(
                (arena, bytes) -> arena.allocate(bytes - 1, 4096),
                (arena, bytes) -> arena.allocate(bytes + 8, 4096).asSlice(8),
                (arena, bytes) -> arena.allocate(bytes, 4096).asReadOnly(),
                (_, bytes) -> MemorySegment.ofArray(new byte[(int) bytes]));
    }

    @ParameterizedTest
    @MethodSource("brokenAllocators")
    void refusesAnAllocatorThatBreaksItsContract(Allocator allocator) {
        assertThatThrownBy(() -> allocate(100, allocator)).hasMessageContaining("the allocator must return");
    }

    @Test
    void anAllocatorWithoutMemoryIsAShortage() {
        Allocator empty = (_, _) -> {
            throw new IOException("no huge pages");
        };
        assertThatThrownBy(() -> allocate(1, empty)).hasMessageContaining("no huge pages");
        assertThat(PinnedMemory.tryAllocate(machine.host, machine.domains, 1, RIGHTS, empty, budget))
                .isNull();
    }

    @Test
    void leavesTheCallersMemoryAllocatedAndChargesTheMostPagesItCouldTouch() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment own = arena.allocate(2);
            PinnedMemory memory = PinnedMemory.register(machine.domains, own, RIGHTS, budget);
            assertThat(memory.chargedBytes()).isEqualTo(2 * 2 * 4096);
            memory.close();
            memory.close();
            assertThat(own.scope().isAlive()).isTrue();
            assertThatThrownBy(() -> memory.region(0)).hasMessageContaining("closed");
        }
    }

    @Test
    void tryRegisterHidesOnlyShortages() {
        MemorySegment own = Arena.ofAuto().allocate(8);
        machine.failAfter(1, Reason.PIN_LIMIT);
        assertThat(PinnedMemory.tryRegister(machine.domains, own, RIGHTS, budget))
                .isNull();
        machine.failAfter(1, Reason.BAD_MEMORY);
        assertThatThrownBy(() -> PinnedMemory.tryRegister(machine.domains, own, RIGHTS, budget))
                .hasMessage("planted failure");
    }

    @Test
    void staysAllocatedAndChargedWhileADeviceCanReachIt() {
        try (PinnedMemory memory = allocate(1, Allocator.standard())) {
            machine.regionsBusy = true;
            assertThatThrownBy(memory::close).hasMessage("a window is bound");
            assertThat(machine.openArenas()).isOne();
            assertThat(budget.reservedBytes()).isPositive();
            machine.regionsBusy = false;
        }
    }

    private PinnedMemory allocate(long bytes, Allocator allocator) {
        return PinnedMemory.allocate(machine.host, machine.domains, bytes, RIGHTS, allocator, budget);
    }
}
