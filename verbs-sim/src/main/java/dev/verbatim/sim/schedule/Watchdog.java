package dev.verbatim.sim.schedule;

import dev.verbatim.sim.trace.CallSite;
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
    private static final int PATIENCE_SECONDS = 5;

    private volatile @Nullable String verdict;

    void await(Semaphore baton, Supplier<Runner> holder, LongSupplier progress) {
        boolean interrupted = false;
        long lastProgress = -1;
        int secondsBlocked = 0;
        try {
            while (true) {
                try {
                    if (baton.tryAcquire(1, TimeUnit.SECONDS)) {
                        return;
                    }
                } catch (InterruptedException e) {
                    interrupted = true;
                    continue;
                }
                Runner suspect = holder.get();
                long now = progress.getAsLong();
                boolean blocked = now == lastProgress && suspect.thread.getState() != Thread.State.RUNNABLE;
                secondsBlocked = blocked ? secondsBlocked + 1 : 0;
                lastProgress = now;
                if (secondsBlocked == PATIENCE_SECONDS) {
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
