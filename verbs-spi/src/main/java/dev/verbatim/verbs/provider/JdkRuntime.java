package dev.verbatim.verbs.provider;

import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.random.RandomGenerator;

/** The runtime of a real machine: the JDK's clock, threads, locks and resolver. */
public final class JdkRuntime implements HostRuntime {
    // One origin for the JVM, so that deadlines mean the same on all its hosts.
    private static final long ORIGIN_NANOS = System.nanoTime();

    /** Creates a runtime. */
    public JdkRuntime() {}

    @Override
    public long nanoTime() {
        return System.nanoTime() - ORIGIN_NANOS;
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // The peer or a software device may need this very processor.
    public void idle(long deadlineNanos) {
        Thread.yield();
    }

    @Override
    public void wakeIdlers() {
        // Idling never sleeps here.
    }

    @Override
    public void sleep(long deadlineNanos) {
        LockSupport.parkNanos(deadlineNanos - nanoTime());
    }

    @Override
    public void schedulingPoint() {
        // The operating system schedules.
    }

    @Override
    public RandomGenerator random() {
        return () -> ThreadLocalRandom.current().nextLong();
    }

    @Override
    public Runnable startThread(String name, Runnable body) {
        return Thread.ofPlatform().name(name).start(body)::interrupt;
    }

    @Override
    public Lock newLock() {
        return new ReentrantLock();
    }

    @Override
    public InetAddress resolve(String name) {
        try {
            return InetAddress.getAllByName(name)[0];
        } catch (UnknownHostException e) {
            throw new VerbsException(VerbsException.Reason.NOT_FOUND, "the host name '" + name + "' is unknown", e);
        }
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // The caller closes it.
    public Arena openArena() {
        return Arena.ofShared();
    }

    @Override
    public boolean checksHazards() {
        return false;
    }
}
