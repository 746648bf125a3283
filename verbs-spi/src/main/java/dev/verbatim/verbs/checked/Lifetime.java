package dev.verbatim.verbs.checked;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an object's driver from being used after or during its release, and a parent from being released before its
 * children.
 */
final class Lifetime {
    private static final int CHILDREN_NAMED = 8;

    private final List<Lifetime> parents = new ArrayList<>(1);
    private final Object closing = new Object();
    private volatile String label;
    private volatile boolean closed;
    private @Nullable Set<Lifetime> children;
    private int users;

    @SuppressWarnings("UnusedVariable") // It is there for the collector.
    private @Nullable Object retained;

    Lifetime(String label) {
        this.label = label;
    }

    /** Creates this object's driver while holding its parents open, and lets go of them if that fails. */
    <D> D create(Supplier<D> factory, @Nullable Lifetime... dependsOn) {
        try {
            for (Lifetime parent : dependsOn) {
                if (parent != null) {
                    parent.adopt(this);
                    parents.add(parent);
                }
            }
            return factory.get();
        } catch (RuntimeException | Error e) {
            leaveParents();
            throw e;
        }
    }

    /** Keeps an object from the collector for as long as this one's parents hold it, which is until it is closed. */
    void retain(Object object) {
        retained = object;
    }

    void relabel(String newLabel) {
        label = newLabel;
    }

    boolean isClosed() {
        return closed;
    }

    void ensureOpen() {
        if (closed) {
            throw new IllegalStateException(label + " is closed");
        }
    }

    /** Holds off closing until {@link #exit()}. Nothing in between may wait. */
    synchronized void enter() {
        ensureOpen();
        users++;
    }

    synchronized void exit() {
        if (--users == 0 && closed) {
            notifyAll();
        }
    }

    <T extends @Nullable Object> T use(Supplier<T> call) {
        enter();
        try {
            return call.get();
        } finally {
            exit();
        }
    }

    /** Runs the release once, when no call is using the driver. If it throws, the object stays open. */
    void close(Runnable release) {
        synchronized (closing) {
            if (!markClosed()) {
                return;
            }
            try {
                release.run();
            } catch (RuntimeException | Error e) {
                closed = false;
                throw e;
            }
            leaveParents();
        }
    }

    private synchronized boolean markClosed() {
        if (closed) {
            return false;
        }
        if (children != null && !children.isEmpty()) {
            throw new IllegalStateException(
                    "cannot close " + label + " while it is in use; first close " + name(children));
        }
        closed = true;
        boolean interrupted = false;
        while (users > 0) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return true;
    }

    private static String name(Set<Lifetime> open) {
        String first =
                open.stream().limit(CHILDREN_NAMED).map(Lifetime::toString).collect(Collectors.joining(", "));
        return open.size() > CHILDREN_NAMED ? first + " and " + (open.size() - CHILDREN_NAMED) + " more" : first;
    }

    private synchronized void adopt(Lifetime child) {
        ensureOpen();
        if (children == null) {
            children = new LinkedHashSet<>();
        }
        children.add(child);
    }

    private synchronized void disown(Lifetime child) {
        requireNonNull(children).remove(child);
    }

    private void leaveParents() {
        parents.forEach(parent -> parent.disown(this));
        parents.clear();
    }

    @Override
    public String toString() {
        return label;
    }
}
