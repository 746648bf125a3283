package dev.verbatim.sim.schedule;

import dev.verbatim.verbs.inspect.CallSite;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices a simulated thread that blocks on something the simulator does not control, such as a JDK lock or queue. It
 * keeps the baton, so without this the test would hang. Real time decides only whether to give up.
 */
final class Watchdog {
    private static final int BLOCKED_TICKS = 5;
    // A thread that runs may be doing honest work, so it gets much longer.
    private static final int SPINNING_TICKS = 60;

    private final Duration tick;

    private volatile @Nullable String verdict;

    Watchdog(Duration tick) {
        this.tick = tick;
    }

    void await(Semaphore baton, Supplier<Runner> holder, LongSupplier progress) {
        boolean interrupted = false;
        long lastProgress = -1;
        int ticksBlocked = 0;
        int ticksStalled = 0;
        try {
            while (true) {
                try {
                    if (baton.tryAcquire(tick.toNanos(), TimeUnit.NANOSECONDS)) {
                        return;
                    }
                } catch (InterruptedException e) {
                    interrupted = true;
                    continue;
                }
                Runner suspect = holder.get();
                long now = progress.getAsLong();
                boolean blocked = now == lastProgress && suspect.thread.getState() != Thread.State.RUNNABLE;
                ticksBlocked = blocked ? ticksBlocked + 1 : 0;
                ticksStalled = now == lastProgress ? ticksStalled + 1 : 0;
                lastProgress = now;
                if (ticksStalled == SPINNING_TICKS) {
                    verdict = suspect.name + " spins without giving way" + CallSite.of(suspect.thread)
                            + "; call Host.idle in the loop";
                    ensureNotTripped();
                } else if (ticksBlocked == BLOCKED_TICKS) {
                    verdict = suspect.name + " has blocked outside the simulator" + CallSite.of(suspect.thread)
                            + "; take locks, sleeps and threads from its Host";
                    ensureNotTripped();
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    boolean hasTripped() {
        return verdict != null;
    }

    void ensureNotTripped() {
        String reason = verdict;
        if (reason != null) {
            throw new IllegalStateException(reason);
        }
    }
}
