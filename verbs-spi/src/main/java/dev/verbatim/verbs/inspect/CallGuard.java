package dev.verbatim.verbs.inspect;

import dev.verbatim.verbs.Hazard;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a call on an object of one owner while another thread is inside one. Calls may nest, and the owner may change
 * between them.
 *
 * {@snippet :
 * try (var _ = guard.enter()) {
 *     return work();
 * }
 * }
 *
 * <p>It is no lock: its fields are plain, so on a real host two calls that begin at the same instant may both pass.
 */
public final class CallGuard {
    /** A call that is under way. The objects are reused. */
    public final class Call implements AutoCloseable {
        private final boolean outermost;

        private Call(boolean outermost) {
            this.outermost = outermost;
        }

        /** Returns false if the thread was inside a call already. */
        public boolean isOutermost() {
            return outermost;
        }

        @Override
        public void close() {
            if (outermost) {
                inCall = false;
            }
        }
    }

    private final Call outer = new Call(true);
    private final Call nested = new Call(false);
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
     * Begins a call.
     *
     * @throws IllegalStateException if another thread is inside one, after raising {@link Hazard#OVERLAPPING_CALLS}
     */
    @SuppressWarnings("ReferenceEquality") // A subclass of Thread may override equals.
    public Call enter() {
        Thread caller = Thread.currentThread();
        Thread last = owner;
        if (last != caller) {
            if (inCall && last != null && !hasCrashed()) {
                throw overlap(caller, last);
            }
            owner = caller;
            inCall = false;
        }
        Call call = inCall ? nested : outer;
        inCall = true;
        return call;
    }

    /** Stands for a whole call that neither waits nor runs the program's code. It throws as {@link #enter} does. */
    public void check() {
        enter().close();
    }

    /**
     * Stands for a call that only looks. It is refused to simulated threads alone: a test may look from its own thread
     * while they stand still, and on a real host a stale answer does less harm than an exception.
     */
    public void look() {
        if (inspector.runsCallingThread()) {
            check();
        }
    }

    /** A simulated crash leaves a thread inside its call for good, and a test may still look at the object or close it. */
    private boolean hasCrashed() {
        return TaskMonitor.of(inspector).whyAbandoned(object) != null;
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
