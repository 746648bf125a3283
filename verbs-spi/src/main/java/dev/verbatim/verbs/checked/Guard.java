package dev.verbatim.verbs.checked;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives one thread at a time the use of a queue: by a lock, or for free by confining the queue to its creator. */
class Guard extends SpinLock {
    private final Lifetime lifetime;
    private final @Nullable Thread owner;
    private final long ownerId;

    Guard(Lifetime lifetime, boolean singleOwner) {
        this.lifetime = lifetime;
        this.owner = singleOwner ? Thread.currentThread() : null;
        this.ownerId = owner == null ? NOBODY : owner.threadId();
    }

    /** Takes the queue, which must be open. */
    void enter() {
        enterEvenIfClosed();
        if (lifetime.isClosed()) {
            exit();
            throw new IllegalStateException(lifetime + " is closed");
        }
    }

    void enterEvenIfClosed() {
        long threadId = Thread.currentThread().threadId();
        if (threadId != ownerId) {
            if (ownerId != NOBODY) {
                throw new WrongThreadException(lifetime + " has a single owner, which is another thread");
            }
            lock(threadId);
        }
    }

    void exit() {
        if (ownerId == NOBODY) {
            unlock();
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
