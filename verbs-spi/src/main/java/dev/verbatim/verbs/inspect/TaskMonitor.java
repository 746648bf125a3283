package dev.verbatim.verbs.inspect;

import dev.verbatim.verbs.provider.HostRuntime;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/** Learns how a host's tasks end. The defaults are those of a real host; a simulation's runtime has its own. */
public interface TaskMonitor {
    /** That of a real host. */
    TaskMonitor LOGGING = new TaskMonitor() {};

    /** Returns the monitor of a host's runtime. */
    static TaskMonitor of(Inspector inspector) {
        return inspector instanceof TaskMonitor monitor ? monitor : LOGGING;
    }

    /** Creates the lock behind a join. A thread whose task is done must go on to its end, so nothing pauses at it. */
    default Lock newJoinLock(HostRuntime runtime) {
        return runtime.newLock();
    }

    /** Takes what the calling thread's task threw. Returns the action to run if the program takes the failure itself. */
    default Runnable onFailure(String task, Throwable thrown) {
        CountDownLatch taken = new CountDownLatch(1);
        if (!Endings.isInterrupt(thrown)) {
            // Not a daemon, so that the JVM does not exit before it has spoken.
            Thread.ofPlatform().name(task + " failed").daemon(false).start(() -> logUnless(taken, task, thrown));
        }
        return taken::countDown;
    }

    // A join that is under way or just ahead gets a moment to take the failure.
    private static void logUnless(CountDownLatch taken, String task, Throwable thrown) {
        try {
            if (taken.await(100, TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        System.getLogger("dev.verbatim.verbs")
                .log(System.Logger.Level.ERROR, "task " + task + " failed, and nobody has joined it", thrown);
    }

    /** Returns what stands for the result of an unfinished task if its host has crashed, and otherwise null. */
    default @Nullable Error whyAbandoned(String task) {
        return null;
    }
}
