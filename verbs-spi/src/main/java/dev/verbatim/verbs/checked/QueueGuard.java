package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.provider.HostRuntime;
import dev.verbatim.verbs.provider.JdkRuntime;
import org.jspecify.annotations.Nullable;

/** The guard of a queue, with a way in for posts and polls. The queue's lifetime must be closed through it. */
final class QueueGuard extends Guard {
    /** Null on a real host, which has no turn to give. */
    private final @Nullable HostRuntime scheduler;

    // A single owner on a real host has nothing to lock either, so one comparison admits it until it closes.
    private long admittedId;

    QueueGuard(Lifetime lifetime, boolean singleOwner, HostRuntime runtime) {
        super(lifetime, singleOwner);
        this.scheduler = runtime instanceof JdkRuntime ? null : runtime;
        this.admittedId =
                singleOwner && scheduler == null ? Thread.currentThread().threadId() : NOBODY;
    }

    /** Passes a scheduling point and takes the queue, which must be open. The result goes to {@link #endWork}. */
    boolean beginWork() {
        if (Thread.currentThread().threadId() == admittedId) {
            return false;
        }
        if (scheduler != null) {
            scheduler.schedulingPoint();
        }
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
