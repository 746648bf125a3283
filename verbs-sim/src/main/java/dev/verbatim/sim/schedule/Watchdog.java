package dev.verbatim.sim.schedule;

import java.util.Arrays;
import java.util.List;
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
    private static final List<String> PLUMBING =
            List.of("java.", "jdk.", "dev.verbatim.sim.schedule.", "dev.verbatim.sim.machine.", "dev.verbatim.verbs.");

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
                    verdict = suspect.name + " has blocked outside the simulator" + callSite(suspect.thread)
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

    /** Returns where the program's own code stands in a waiting thread. */
    static String callSite(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .filter(frame -> PLUMBING.stream().noneMatch(frame.getClassName()::startsWith))
                .findFirst()
                .map(frame -> " at " + frame)
                .orElse("");
    }
}
