package dev.verbatim.verbs.inspect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.verbatim.verbs.Hazard;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class CallGuardTest {
    private final List<Hazard> raised = new ArrayList<>();
    private final CallGuard guard = new CallGuard(
            new Inspector() {
                @Override
                public void raise(Hazard hazard, String description) {
                    raised.add(hazard);
                }
            },
            "the thing");

    @Test
    void anotherThreadIsRefusedUntilTheOutermostCallHasEnded() {
        CallGuard.Call outer = guard.enter();
        try (CallGuard.Call nested = guard.enter()) {
            assertThat(nested.isOutermost()).isFalse();
        }

        assertThat(callFromAnotherThread())
                .isInstanceOf(IllegalStateException.class)
                .hasMessageStartingWith("two threads use the thing at once: 'other'")
                .hasMessageContaining("'" + Thread.currentThread().getName() + "'");
        assertThat(callFromAnotherThread()).as("a refusal changes nothing").isNotNull();
        guard.check();
        outer.close();

        assertThat(callFromAnotherThread()).isNull();
        guard.check();
        assertThat(raised).containsExactly(Hazard.OVERLAPPING_CALLS, Hazard.OVERLAPPING_CALLS);
    }

    private Throwable callFromAnotherThread() {
        return CompletableFuture.supplyAsync(
                        () -> catchThrowable(guard::check), Thread.ofVirtual().name("other")::start)
                .join();
    }
}
