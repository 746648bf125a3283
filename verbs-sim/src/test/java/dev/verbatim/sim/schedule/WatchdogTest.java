package dev.verbatim.sim.schedule;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class WatchdogTest {
    @Test
    void aThreadThatSpinsWithoutProgressIsReported() {
        AtomicBoolean stop = new AtomicBoolean();
        HandOffThread spinner = new HandOffThread("spinner", null, _ -> {});
        spinner.javaThread = Thread.ofPlatform().start(() -> {
            while (!stop.get()) {
                Thread.onSpinWait();
            }
        });
        try {
            assertThatThrownBy(() -> new Watchdog(Duration.ofMillis(2)).await(new Semaphore(0), () -> spinner, () -> 0))
                    .hasMessageContainingAll("spinner spins", "Host.idle");
        } finally {
            stop.set(true);
        }
    }
}
