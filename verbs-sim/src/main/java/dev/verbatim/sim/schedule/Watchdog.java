package dev.verbatim.sim.schedule;

import dev.verbatim.sim.door.Agent;
import dev.verbatim.verbs.inspect.CallSite;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Notices a simulated thread that blocks on something the simulator does not control, such as a JDK lock or queue. It
 * keeps the turn, so without this the test would hang. It also notices when the test's thread is interrupted. Real time decides only whether to give up.
 */
final class Watchdog {
    private static final int BLOCKED_TICKS = 5;
    // A thread that runs may be doing honest work, so it gets much longer.
    private static final int SPINNING_TICKS = 60;

    // A JVM that uses less than this part of a core is idle.
    private static final int IDLE_SHARE = 25;
    private static final Duration CPU_CLOCK_STEP = Duration.ofMillis(10);

    private static final int INTERRUPTED_TICKS = 2;

    // A test may set the flag only to try a call, so an interrupt counts once the simulation has gone on for a while.
    private static final Duration GRACE = Duration.ofMillis(50);
    private static final int GRACE_EVENTS = 256;

    private final Duration tick;

    private volatile @Nullable String verdict;
    private volatile boolean impatient;
    private int eventsInterrupted;

    Watchdog(Duration tick) {
        this.tick = tick;
    }

    /** Ends a complaint about the use of the JDK's threads or locks. */
    static String advise(String withoutAgent) {
        return Agent.INSTALLED == null
                ? "; " + withoutAgent + ", or run with -javaagent:verbatim-sim-agent.jar, which simulates the JDK's"
                : "; the agent cannot follow it in a static initializer, or in a class that it leaves alone, such as the JDK's streams";
    }

    void await(Semaphore turn, Supplier<HandOffThread> holder, LongSupplier progress) {
        boolean interrupted = false;
        long lastProgress = -1;
        Duration lastCpu = Duration.ZERO;
        int ticksBlocked = 0;
        int ticksStalled = 0;
        try {
            while (true) {
                boolean inGrace = interrupted && !impatient;
                try {
                    if (turn.tryAcquire((inGrace ? GRACE : tick).toNanos(), TimeUnit.NANOSECONDS)) {
                        return;
                    }
                } catch (InterruptedException e) {
                    interrupted = true;
                    continue;
                }
                impatient = interrupted;
                HandOffThread suspect = holder.get();
                long now = progress.getAsLong();
                // To the JVM, a thread that waits in native code is running.
                boolean running = suspect.javaThread.getState() == Thread.State.RUNNABLE;
                Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElse(lastCpu.plus(tick));
                boolean blocked = now == lastProgress
                        && (!running
                                || cpu.minus(lastCpu).plus(CPU_CLOCK_STEP).compareTo(tick.dividedBy(IDLE_SHARE)) < 0);
                lastCpu = cpu;
                ticksBlocked = blocked ? ticksBlocked + 1 : 0;
                ticksStalled = now == lastProgress ? ticksStalled + 1 : 0;
                lastProgress = now;
                if (interrupted && ticksStalled >= INTERRUPTED_TICKS) {
                    verdict =
                            "interrupted while " + suspect.name + " did not give way" + CallSite.of(suspect.javaThread);
                    ensureNotTripped();
                } else if (ticksStalled == SPINNING_TICKS) {
                    verdict = suspect.name + " spins without giving way" + CallSite.of(suspect.javaThread)
                            + advise("call Host.idle in the loop");
                    ensureNotTripped();
                } else if (ticksBlocked == BLOCKED_TICKS) {
                    verdict = suspect.label() + " has blocked outside the simulator" + CallSite.of(suspect.javaThread)
                            + (running
                                    ? ", in native code; make that call before the simulation, or give the test a stand-in for it"
                                    : advise("take locks, sleeps and threads from its Host"));
                    ensureNotTripped();
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Returns whether the waiting thread has been interrupted, and wants the turn back. */
    boolean isImpatient() {
        return impatient;
    }

    /** Is for the thread that would otherwise wait here, when it fires an event itself. */
    void noteEventOutside() {
        eventsInterrupted = Thread.currentThread().isInterrupted() ? Math.min(eventsInterrupted + 1, GRACE_EVENTS) : 0;
        if (eventsInterrupted == 0 ? impatient : eventsInterrupted == GRACE_EVENTS) {
            impatient = eventsInterrupted > 0;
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
