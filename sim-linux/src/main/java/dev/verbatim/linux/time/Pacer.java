package dev.verbatim.linux.time;

import dev.verbatim.linux.process.Task;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.door.Door;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Moves virtual time. The device is lazy: what is about to happen does so only once a program waits for it, so that a
 * buffer that is reused too early is caught in flight. A timer that is further off costs as much real time, so programs
 * keep their sleeps and their own time-outs.
 */
public final class Pacer {
    private static final long NEAR_NANOS = 50_000;

    /** For how long after a post the device waits for its thread to poll or sleep; and for a series of posts. */
    private static final long HOLD_NANOS = 200_000;

    private static final long LONGEST_HOLD_NANOS = 1_000_000;
    private static final long LOOK_NANOS = 30_000;

    /** Programs are heard again after this many events. */
    private static final int BATCH = 512;

    /** One poll in this many moves nothing, since no program may count on its first poll. */
    private static final int POLLS_PER_MISS = 8;

    private final Simulation simulation;
    private final Door door;
    private final boolean lockstep;
    private final RandomGenerator misses;

    private long lookedAtNanos = System.nanoTime();

    /** The real time that has passed, and that virtual time has yet to follow. */
    private long creditNanos;

    private @Nullable Task poster;
    private long heldSinceNanos;
    private long postedAtNanos;

    /** Any host's door will do. In lockstep, real time decides only when a far timer fires, and never what happens first. */
    public Pacer(Simulation simulation, Door door, boolean lockstep) {
        this.simulation = simulation;
        this.door = door;
        this.lockstep = lockstep;
        this.misses = new SplittableRandom(simulation.seed());
    }

    public void onPost(Task thread) {
        if (!lockstep) {
            postedAtNanos = System.nanoTime();
            heldSinceNanos = poster == null ? postedAtNanos : heldSinceNanos;
            poster = thread;
        }
    }

    /** Notes that a thread waits for the device. */
    public void onWait(Task thread) {
        poster = thread.equals(poster) ? null : poster;
    }

    public boolean hasNearEvent() {
        return gap() <= NEAR_NANOS;
    }

    /** Returns how long the next {@link #advance} can wait. */
    public long patienceNanos() {
        return poster != null ? LOOK_NANOS : hasNearEvent() ? 0 : gap();
    }

    /** Forgets the real time that has passed. */
    public void restart() {
        lookedAtNanos = System.nanoTime();
        creditNanos = 0;
    }

    /** Fires near events for a thread that polls, until it has found something. */
    public void pollUntil(Task thread, BooleanSupplier found) {
        if (found.getAsBoolean()) {
            return;
        }
        onWait(thread);
        if (poster == null && hasNearEvent() && misses.nextInt(POLLS_PER_MISS) != 0) {
            // The threads of Java hosts may run now.
            door.setCallSite(null);
            int fired = 0;
            do {
                fire();
            } while (!found.getAsBoolean() && ++fired < BATCH && hasNearEvent());
        }
    }

    /** Fires the near events for a thread that asks, other than by a poll, what the device has done by now. */
    public void catchUp(Task thread) {
        onWait(thread);
        door.setCallSite(null);
        for (int fired = 0; fired < BATCH && hasNearEvent(); fired++) {
            fire();
        }
    }

    /**
     * Fires what is due while no program asks for it, up to the first arrival.
     *
     * @param farToo whether timers may fire whose real time has passed
     * @return how long nothing more will be due, which is 0 if something was
     */
    public long advance(boolean farToo, LongSupplier arrivals) {
        long now = System.nanoTime();
        creditNanos += now - lookedAtNanos;
        lookedAtNanos = now;
        if (isHeld(now)) {
            creditNanos = Math.min(creditNanos, HOLD_NANOS);
            return LOOK_NANOS;
        }
        long before = arrivals.getAsLong();
        int fired = 0;
        while (gap() <= (farToo ? Math.max(NEAR_NANOS, creditNanos) : NEAR_NANOS)) {
            boolean far = gap() > NEAR_NANOS;
            fire();
            if (++fired == BATCH || arrivals.getAsLong() != before || (far && lockstep)) {
                creditNanos = Math.min(creditNanos, LONGEST_HOLD_NANOS);
                return 0;
            }
        }
        if (!lockstep) {
            door.skipTo(simulation.nanoTime() + creditNanos);
            creditNanos = 0;
        }
        return fired > 0 ? 0 : Math.max(1, gap() - creditNanos);
    }

    private boolean isHeld(long now) {
        if (poster != null
                && (now - postedAtNanos >= HOLD_NANOS
                        || now - heldSinceNanos >= LONGEST_HOLD_NANOS
                        || (now - postedAtNanos >= LOOK_NANOS && poster.isAsleep()))) {
            poster = null;
        }
        return poster != null;
    }

    private void fire() {
        creditNanos = Math.max(0, creditNanos - gap());
        simulation.step();
    }

    private long gap() {
        return door.nextEventNanos() - simulation.nanoTime();
    }
}
