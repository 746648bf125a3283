package dev.verbatim.verbs.checked;

import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives one thread at a time the use of a queue: by a lock, or for free by confining the queue to its creator. */
final class Guard {
    private final Lifetime lifetime;
    private final @Nullable ReentrantLock lock;
    private final @Nullable Thread owner;

    Guard(Lifetime lifetime, boolean singleOwner) {
        this.lifetime = lifetime;
        this.lock = singleOwner ? null : new ReentrantLock();
        this.owner = singleOwner ? Thread.currentThread() : null;
    }

    /** Takes the queue, which must be open. */
    void enter() {
        enterEvenIfClosed();
        if (lifetime.isClosed()) {
            exit();
            throw new IllegalStateException(lifetime + " is closed");
        }
    }

    @SuppressWarnings("ReferenceEquality") // Threads have identity.
    void enterEvenIfClosed() {
        if (lock != null) {
            lock.lock();
        } else if (Thread.currentThread() != owner) {
            throw new WrongThreadException(lifetime + " has a single owner, which is another thread");
        }
    }

    void exit() {
        if (lock != null) {
            lock.unlock();
        }
    }

    <T extends @Nullable Object> T call(Supplier<T> call) {
        enter();
        try {
            return call.get();
        } finally {
            exit();
        }
    }

    void run(Runnable action) {
        enter();
        try {
            action.run();
        } finally {
            exit();
        }
    }

    /** Runs a step of closing, which any thread may take once a single owner has ended. */
    void tearDown(Runnable step) {
        if (hasLostOwner()) {
            step.run();
            return;
        }
        enterEvenIfClosed();
        try {
            step.run();
        } finally {
            exit();
        }
    }

    void close(Runnable release) {
        tearDown(() -> lifetime.close(release));
    }

    /** Throws unless the calling thread may {@linkplain #tearDown tear down}. */
    void ensureMayTearDown() {
        if (owner != null && !hasLostOwner()) {
            enterEvenIfClosed();
        }
    }

    private boolean hasLostOwner() {
        return owner != null && !owner.isAlive();
    }
}
