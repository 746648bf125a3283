package dev.verbatim.vbuf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException.Reason;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fails each set-up call in turn. A region takes four: the arena, the allocator, and one registration for each HCA. */
class PoolFailureTest {
    private final MockMachine machine = new MockMachine(2, false);
    private final PinBudget budget = PinBudget.unlimited();
    private final VbufPoolBuilder builder = machine.pool()
            .initialVbufs(1)
            .growthVbufs(1)
            .allocator(machine.allocator())
            .budget(budget);

    @AfterEach
    void nothingIsLeft() {
        machine.assertNothingOpen();
        assertThat(budget.reservedBytes()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void aFailedFirstRegionThrows(int goodCalls) {
        machine.failAfter(goodCalls, Reason.PIN_LIMIT);
        assertThatThrownBy(builder::build).hasMessage("planted failure");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void aShortageWhileGrowingIsExhaustionAndIsRetriedAfterAPause(int goodCalls) {
        try (VbufPool pool = builder.build()) {
            Vbuf first = pool.acquire(Role.SEND);
            machine.failAfter(goodCalls, Reason.PIN_LIMIT);
            assertThat(pool.acquire(Role.SEND)).isNull();
            assertThat(pool.growthFailure().orElseThrow()).hasMessage("planted failure");
            assertHoldsOneRegion(pool);

            machine.nanoTime += 9_999_999;
            assertThat(pool.acquire(Role.SEND)).isNull();
            machine.nanoTime++;
            pool.acquire(Role.SEND).release();
            assertThat(pool.growthFailure()).isEmpty();
            assertThat(pool.counters().exhaustions()).isEqualTo(2);
            first.release();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void anyOtherFailureWhileGrowingThrows(int goodCalls) {
        try (VbufPool pool = builder.build()) {
            Vbuf first = pool.acquire(Role.SEND);
            machine.failAfter(goodCalls, Reason.DEVICE_FAILED);
            assertThatThrownBy(() -> pool.acquire(Role.SEND)).hasMessage("planted failure");
            assertHoldsOneRegion(pool);
            first.release();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void aFailedReregistrationOfTwoRegionsIsUndoneAndCanBeRepeated(int goodCalls) {
        try (VbufPool pool = builder.build()) {
            List<Vbuf> held = List.of(pool.acquire(Role.SEND, 0), pool.acquire(Role.SEND, 1));
            pool.deregister();
            List<ProtectionDomain> fresh = machine.newDomains(2);
            machine.failAfter(goodCalls, Reason.PIN_LIMIT);
            assertThatThrownBy(() -> pool.reregister(fresh)).hasMessage("planted failure");
            assertThat(machine.openRegions).isEmpty();

            pool.reregister(fresh);
            assertThat(held).extracting(vbuf -> vbuf.region().domain()).isEqualTo(fresh);
            held.forEach(Vbuf::release);
        }
    }

    private void assertHoldsOneRegion(VbufPool pool) {
        assertThat(pool.counters().allocated()).isOne();
        assertThat(pool.counters().regions()).isOne();
        assertThat(machine.openRegions).hasSize(2);
        assertThat(machine.openArenas()).isOne();
        assertThat(budget.reservedBytes()).isEqualTo(2 * 4096);
    }
}
