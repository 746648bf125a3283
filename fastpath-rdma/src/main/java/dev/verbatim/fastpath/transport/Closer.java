package dev.verbatim.fastpath.transport;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;

/** Closes things in the reverse of the order in which they were opened. One failure stops none of the rest. */
public final class Closer {
    private final Deque<Runnable> steps = new ArrayDeque<>();

    public void add(Runnable step) {
        steps.push(step);
    }

    /** Returns what was opened, after noting how to close it. */
    public <T> T add(T opened, Consumer<T> close) {
        steps.push(() -> close.accept(opened));
        return opened;
    }

    /** Runs steps in the order given, and then throws the first failure. */
    public static void runAll(List<Runnable> steps) {
        Closer closer = new Closer();
        closer.steps.addAll(steps);
        closer.close();
    }

    /** Closes everything, and then throws the first failure. */
    public void close() {
        while (!steps.isEmpty()) {
            try {
                steps.pop().run();
            } catch (Throwable failure) {
                closeAfter(failure);
                throw failure;
            }
        }
    }

    /** Undoes a set-up that has failed, and adds any further failures to the one that the caller will throw. */
    public void closeAfter(Throwable failure) {
        while (!steps.isEmpty()) {
            try {
                steps.pop().run();
            } catch (Throwable another) {
                if (!another.equals(failure)) {
                    failure.addSuppressed(another);
                }
            }
        }
    }
}
