package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.provider.HostRuntime;
import dev.verbatim.verbs.provider.JdkRuntime;

/** The guard of a queue, with a way in for posts and polls. The queue's lifetime must be closed through it. */
final class QueueGuard extends Guard {
    private final HostRuntime runtime;

    // A single owner on a real host has nothing to lock and no turn to give, so one comparison admits it until it
    // closes.
    private long admittedId;

    QueueGuard(Lifetime lifetime, boolean singleOwner, HostRuntime runtime) {
        super(lifetime, singleOwner);
        this.runtime = runtime;
        this.admittedId = singleOwner && runtime instanceof JdkRuntime
                ? Thread.currentThread().threadId()
                : NOBODY;
    }

    /** Passes a scheduling point and takes the queue, which must be open. The result goes to {@link #endWork}. */
    boolean beginWork() {
        if (Thread.currentThread().threadId() == admittedId) {
            return false;
        }
        runtime.schedulingPoint();
        enter();
        return true;
    }

    void endWork(boolean entered) {
        if (entered) {
            exit();
        }
    }

    @Override
    void close(Runnable release) {
        super.close(() -> {
            admittedId = NOBODY;
            release.run();
        });
    }
}
