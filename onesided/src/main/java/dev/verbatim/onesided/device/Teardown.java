package dev.verbatim.onesided.device;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/** Steps that undo a set-up, last first. A step that fails stops none of the others. */
public final class Teardown {
    private final Deque<Runnable> steps = new ArrayDeque<>();

    public void add(Runnable step) {
        steps.push(step);
    }

    public <T> T add(T opened, Consumer<T> close) {
        add(() -> close.accept(opened));
        return opened;
    }

    public void run() {
        while (!steps.isEmpty()) {
            try {
                steps.pop().run();
            } catch (RuntimeException failure) {
                runAfter(failure);
                throw failure;
            }
        }
    }

    /** Runs the steps on the way out of a failure, which their own failures must not hide. */
    public void runAfter(Throwable failure) {
        try {
            run();
        } catch (RuntimeException another) {
            if (!another.equals(failure)) {
                failure.addSuppressed(another);
            }
        }
    }
}
