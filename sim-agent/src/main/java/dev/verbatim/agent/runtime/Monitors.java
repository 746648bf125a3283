package dev.verbatim.agent.runtime;

import dev.verbatim.sim.door.SimulatedThread;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.Hashtable;
import java.util.List;
import java.util.Vector;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The monitors of one simulation. A thread takes the simulated one, and then the JVM's too, which keeps out the threads of
 * other tests. A thread that waits or has crashed cannot let the JVM's go, so the next one locks a stand-in instead.
 * <p>The JDK's maps enter monitors, so nothing here may use one.
 */
@SuppressWarnings("ReferenceEquality") // Monitors have identity.
final class Monitors {
    /** How many contenders race for a free monitor. Waking all at each exit would take quadratic time. */
    private static final int RACERS = 16;

    private final List<Monitor> inUse = new ArrayList<>();
    private final List<Hold> guestHolds = new ArrayList<>();
    private long choices;

    static final class Monitor implements Supplier<@Nullable ProgramThread> {
        final Object object;
        final List<ProgramThread> contenders = new ArrayList<>(0);
        final List<ProgramThread> waiters = new ArrayList<>(0);

        @Nullable
        ProgramThread owner;

        int entries;

        /** Holds and waits that keep it in use. */
        int users;

        /** The thread that holds the JVM's monitor, and how often. */
        @Nullable
        ProgramThread realOwner;

        int realEntries;

        Monitor(Object object) {
            this.object = object;
        }

        @Override
        public @Nullable ProgramThread get() {
            return owner;
        }

        String name() {
            return "the monitor of "
                    + (object instanceof Class<?> type
                            ? type
                            : "a " + object.getClass().getName());
        }

        @Override
        public String toString() {
            return name() + Blocker.heldBy(owner);
        }
    }

    /** One entry, and what the JVM locks for it. */
    static final class Hold {
        final Monitor monitor;
        final Object locked;

        Hold(Monitor monitor, Object locked) {
            this.monitor = monitor;
            this.locked = locked;
        }

        /** These have synchronized methods that were loaded before the agent, and cannot be changed. */
        boolean isTakenByTheJdk() {
            Object object = monitor.object;
            return object instanceof Vector
                    || object instanceof Hashtable
                    || object instanceof StringBuffer
                    || object instanceof Throwable
                    || (object instanceof Closeable && object.getClass().getClassLoader() == null);
        }
    }

    Monitors(long seed) {
        this.choices = seed;
    }

    private @Nullable Monitor find(Object object) {
        for (int index = inUse.size() - 1; index >= 0; index--) {
            if (inUse.get(index).object == object) {
                return inUse.get(index);
            }
        }
        return null;
    }

    private Monitor use(Object object) {
        Monitor monitor = find(object);
        if (monitor == null) {
            monitor = new Monitor(object);
            inUse.add(monitor);
        }
        monitor.users++;
        return monitor;
    }

    private void stopUsing(Monitor monitor) {
        if (--monitor.users == 0) {
            inUse.remove(inUse.lastIndexOf(monitor));
        }
    }

    Object enter(ProgramThread self, Object object) {
        Monitor monitor = use(object);
        take(self, monitor, 1);
        // The JVM locks a Thread as it ends, and must never wait for that.
        boolean real = (monitor.realOwner == null || monitor.realOwner == self) && !(object instanceof Thread);
        if (real) {
            monitor.realOwner = self;
            monitor.realEntries++;
        }
        Hold hold = new Hold(monitor, real ? object : new Object());
        self.holds.add(hold);
        return hold.locked;
    }

    private void take(ProgramThread self, Monitor monitor, int entries) {
        while (monitor.owner != null && monitor.owner != self && !monitor.owner.door.isFrozen()) {
            monitor.contenders.add(self);
            try {
                self.block(Long.MAX_VALUE, Thread.State.BLOCKED, monitor, monitor);
            } finally {
                monitor.contenders.remove(self);
            }
        }
        monitor.entries = entries + (monitor.owner == self ? monitor.entries : 0);
        monitor.owner = self;
    }

    Object exit(ProgramThread self, Object object) {
        Hold hold = removeLast(self.holds, object);
        if (hold == null) {
            return object;
        }
        Monitor monitor = hold.monitor;
        if (hold.locked == monitor.object && --monitor.realEntries == 0) {
            monitor.realOwner = null;
        }
        // A thread that has been killed unwinds through monitors that it has lost.
        if (monitor.owner == self && --monitor.entries == 0) {
            release(monitor);
        }
        stopUsing(monitor);
        return hold.locked;
    }

    private static @Nullable Hold removeLast(List<Hold> holds, Object object) {
        for (int index = holds.size() - 1; index >= 0; index--) {
            if (holds.get(index).locked == object || holds.get(index).monitor.object == object) {
                return holds.remove(index);
            }
        }
        return null;
    }

    private static void release(Monitor monitor) {
        monitor.owner = null;
        for (int index = 0, woken = 0; index < monitor.contenders.size() && woken < RACERS; index++) {
            SimulatedThread contender = monitor.contenders.get(index).door;
            woken += contender.isFrozen() ? 0 : 1;
            contender.wake();
        }
    }

    void await(ProgramThread self, Object object, long deadlineNanos) throws InterruptedException {
        Monitor monitor = find(object);
        if (monitor == null || monitor.owner != self) {
            if (Thread.holdsLock(object)) {
                self.refuse(
                        "a wait on a monitor that was entered in a class that the agent leaves alone; include that class");
            }
            throw new IllegalMonitorStateException("current thread is not owner");
        }
        self.throwIfInterrupted();
        int entries = monitor.entries;
        release(monitor);
        boolean notified = awaitSignal(self, monitor, deadlineNanos, "a notify on " + monitor.name(), null);
        take(self, monitor, entries);
        self.dieIfKilled();
        if (!notified) {
            self.throwIfInterrupted();
        }
    }

    private static boolean awaitSignal(
            ProgramThread self, Monitor monitor, long deadlineNanos, String what, @Nullable ProgramThread blocker) {
        monitor.waiters.add(self);
        try {
            while (monitor.waiters.contains(self)
                    && self.nanoTime() < deadlineNanos
                    && !self.door.isKilled()
                    && !self.door.javaThread().isInterrupted()) {
                self.block(deadlineNanos, Thread.State.WAITING, what, () -> blocker);
            }
            return !monitor.waiters.contains(self);
        } finally {
            monitor.waiters.remove(self);
        }
    }

    /** A notify may wake any waiter, so the seed picks one. */
    void signal(Object object, boolean all) {
        Monitor monitor = find(object);
        boolean more = monitor != null;
        while (more && monitor != null && !monitor.waiters.isEmpty()) {
            int index = all ? monitor.waiters.size() - 1 : Math.floorMod(World.mix(++choices), monitor.waiters.size());
            SimulatedThread waiter = monitor.waiters.remove(index).door;
            waiter.wake();
            more = all || waiter.isFrozen();
        }
    }

    /** Waits for a thread's end. As in the JDK, that lets go of the monitor of a platform thread. */
    void join(ProgramThread self, ProgramThread other, long deadlineNanos) throws InterruptedException {
        Thread thread = other.door.javaThread();
        Monitor monitor = use(thread);
        int entries = monitor.owner == self && !thread.isVirtual() ? monitor.entries : 0;
        if (entries > 0) {
            release(monitor);
        }
        try {
            while (other.isAlive() && self.nanoTime() < deadlineNanos) {
                self.throwIfInterrupted();
                var _ = awaitSignal(self, monitor, deadlineNanos, "the end of " + other.door.name(), other);
            }
        } finally {
            if (entries > 0) {
                take(self, monitor, entries);
            }
            stopUsing(monitor);
        }
    }

    /** A guest cannot wait, so it passes a monitor that a simulated thread holds. */
    Object enterAsGuest(Object object) {
        Monitor monitor = find(object);
        if (monitor == null || monitor.realOwner == null || Thread.holdsLock(object)) {
            return object;
        }
        guestHolds.add(new Hold(monitor, new Object()));
        return guestHolds.getLast().locked;
    }

    Object exitAsGuest(Object object) {
        Hold hold = removeLast(guestHolds, object);
        return hold == null ? object : hold.locked;
    }

    boolean holds(Object object, @Nullable ProgramThread self) {
        for (Hold hold : guestHolds) {
            if (hold.monitor.object == object) {
                return true;
            }
        }
        Monitor monitor = find(object);
        return self != null && monitor != null && monitor.owner == self;
    }
}
