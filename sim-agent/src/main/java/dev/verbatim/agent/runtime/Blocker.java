package dev.verbatim.agent.runtime;

import dev.verbatim.agent.hooks.Internals;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/** What a thread is parked on, in words. */
record Blocker(@Nullable Object object, World world) {
    /** Returns whether it is one of the JDK's locks, which a thread waits for only while another is inside. */
    static boolean isLock(Object blocker) {
        String type = blocker.getClass().getName();
        return type.startsWith("java.util.concurrent.locks.Reentrant") || blocker instanceof StampedLock;
    }

    /** Returns whether a {@code ReentrantLock} has no owner, and has a thread first in line. */
    static boolean isFreeFor(AbstractOwnableSynchronizer lock, Thread thread) {
        return lock instanceof AbstractQueuedSynchronizer queue
                && lock.getClass().getName().contains("ReentrantLock")
                && thread.equals(queue.getFirstQueuedThread());
    }

    static @Nullable ProgramThread holder(@Nullable Object blocker, World world) {
        Thread owner = blocker instanceof AbstractOwnableSynchronizer lock ? Internals.ownerOf(lock) : null;
        return owner == null ? null : world.find(owner);
    }

    static String heldBy(@Nullable ProgramThread holder) {
        return holder == null
                ? ""
                : " that " + holder.door.name() + " holds" + (holder.door.isFrozen() ? ", whose host has crashed" : "");
    }

    @Override
    public String toString() {
        if (object == null) {
            return "an unpark";
        }
        Class<?> type = object.getClass().getNestHost();
        return (object instanceof Condition ? "a condition, as of a queue" : "a " + type.getSimpleName())
                + heldBy(holder(object, world));
    }
}
