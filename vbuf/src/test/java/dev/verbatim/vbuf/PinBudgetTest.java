package dev.verbatim.vbuf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PinBudgetTest {
    @Test
    void reservesAllOrNothingAndRemembersThePeak() {
        PinBudget budget = PinBudget.of(100);
        assertThat(budget.tryReserve(60)).isTrue();
        assertThat(budget.tryReserve(41)).isFalse();
        assertThat(budget.tryReserve(Long.MAX_VALUE)).isFalse();
        assertThat(budget.tryReserve(40)).isTrue();
        budget.release(70);
        assertThat(budget.reservedBytes()).isEqualTo(30);
        assertThat(budget.availableBytes()).isEqualTo(70);
        assertThat(budget.peakBytes()).isEqualTo(100);
    }

    @Test
    void refusesNegativeAmountsAndReleasesOfMoreThanIsReserved() {
        PinBudget budget = PinBudget.unlimited();
        assertThatThrownBy(() -> PinBudget.of(-1)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> budget.tryReserve(-1)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> budget.release(-1)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> budget.release(1)).hasMessageContaining("only 0 are reserved");
    }

    @Test
    void racingThreadsGetExactlyTheLimit() {
        PinBudget budget = PinBudget.of(100_000);
        long granted = IntStream.range(0, 400_000)
                .parallel()
                .filter(_ -> budget.tryReserve(1))
                .count();
        assertThat(granted).isEqualTo(100_000);
    }
}
