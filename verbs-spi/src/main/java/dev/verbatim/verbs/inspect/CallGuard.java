package dev.verbatim.verbs.inspect;

import dev.verbatim.verbs.Hazard;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a call on an object of one owner while another thread is inside one. Calls may nest, and the owner may change
 * between them.
 *
 * {@snippet :
 * boolean outermost = guard.enter();
 * try {
 *     return work();
 * } finally {
 *     guard.exit(outermost);
 * }
 * }
 *
 * <p>It is no lock: its fields are plain, so on a real host two calls that begin at the same instant may both pass.
 */
public final class CallGuard {
    private final Inspector inspector;
    private final String object;
    /** Written only at a handover, since storing a reference costs a barrier of the collector's. */
    private @Nullable Thread owner;

    private boolean inCall;

    /** Guards an object, named as in "the endpoint". */
    public CallGuard(Inspector inspector, String object) {
        this.inspector = inspector;
        this.object = object;
    }

    /**
     * Begins a call, and returns whether it is the thread's outermost.
     *
     * @throws IllegalStateException if another thread is inside one, after raising {@link Hazard#OVERLAPPING_CALLS}
     */
    @SuppressWarnings("ReferenceEquality") // A subclass of Thread may override equals.
    public boolean enter() {
        Thread caller = Thread.currentThread();
        Thread last = owner;
        if (last != caller) {
            if (inCall && last != null) {
                throw overlap(caller, last);
            }
            owner = caller;
        }
        boolean outermost = !inCall;
        inCall = true;
        return outermost;
    }

    /** Ends a call, however it ended, with what {@link #enter} returned. */
    public void exit(boolean outermost) {
        if (outermost) {
            inCall = false;
        }
    }

    /** Stands for a whole call that neither waits nor runs the program's code. It throws as {@link #enter} does. */
    public void check() {
        exit(enter());
    }

    private IllegalStateException overlap(Thread caller, Thread inside) {
        String description = "two threads use " + object + " at once: " + describe(caller) + " called it while "
                + describe(inside) + " was inside a call; give it one owner, or hand it over only between calls";
        inspector.raise(Hazard.OVERLAPPING_CALLS, description);
        return new IllegalStateException(description);
    }

    private static String describe(Thread thread) {
        return (thread.getName().isEmpty() ? "an unnamed thread" : "'" + thread.getName() + "'") + CallSite.of(thread);
    }
}
