package dev.verbatim.verbs.checked;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Inspector;
import dev.verbatim.verbs.inspect.TaskMonitor;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A thread whose end is awaited with the host's own lock, so that joining is a scheduling point in a simulation. */
final class HostTask<T extends @Nullable Object> implements Task<T> {
    private final String name;
    private final Inspector inspector;
    private final TaskMonitor monitor;
    private final Lock lock;
    private final Condition ended;
    private final Runnable interrupter;
    private volatile @Nullable Supplier<T> outcome;
    private volatile @Nullable Thread thread;

    HostTask(OpenHost host, String name, Callable<T> body) {
        this.name = name;
        this.inspector = host.inspector();
        this.monitor = TaskMonitor.of(inspector);
        this.lock = monitor.newJoinLock(host.runtime);
        this.ended = lock.newCondition();
        this.interrupter = host.runtime.startThread(name, () -> run(body));
    }

    private void run(Callable<T> body) {
        thread = Thread.currentThread();
        try {
            T result = body.call();
            outcome = () -> result;
        } catch (Throwable thrown) {
            Runnable onTaken = monitor.onFailure(name, thrown);
            outcome = () -> {
                onTaken.run();
                return rethrow(thrown);
            };
        }
        lock.lock();
        try {
            ended.signalAll();
        } finally {
            lock.unlock();
        }
    }

    private T rethrow(Throwable thrown) {
        switch (thrown) {
            case RuntimeException unchecked -> throw unchecked;
            case Error error -> throw error;
            default -> throw new java.util.concurrent.CompletionException(this + " failed", thrown);
        }
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean isDone() {
        return outcome != null || monitor.whyAbandoned(name) != null;
    }

    @Override
    public T get() {
        Supplier<T> finished = outcome;
        if (finished == null) {
            Error abandoned = monitor.whyAbandoned(name);
            if (abandoned != null) {
                throw abandoned;
            }
            throw new IllegalStateException(this + " has not finished; join it first");
        }
        return finished.get();
    }

    @Override
    public T join(Duration timeout) {
        lock.lock();
        try {
            long leftNanos = TimeUnit.NANOSECONDS.convert(timeout);
            while (!isDone()) {
                if (leftNanos <= 0) {
                    throw new VerbsException(
                            VerbsException.Reason.TIMED_OUT,
                            this + " did not finish within " + timeout + describeProgress());
                }
                leftNanos = ended.awaitNanos(leftNanos);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new VerbsException(VerbsException.Reason.INTERRUPTED, "interrupted while waiting for " + this, e);
        } finally {
            lock.unlock();
        }
        if (outcome != null) {
            awaitThreadEnd();
        }
        return get();
    }

    private String describeProgress() {
        Thread running = thread;
        String place = running == null ? "" : CallSite.of(running);
        return (place.isEmpty() ? "" : "; it is" + place) + inspector.outstanding();
    }

    // The thread has only its last few steps to go, and until then its single-owner queues cannot be closed.
    private void awaitThreadEnd() {
        Thread finishing = requireNonNull(thread);
        while (finishing.isAlive() && !finishing.equals(Thread.currentThread())) {
            LockSupport.parkNanos(1);
        }
    }

    @Override
    public void interrupt() {
        interrupter.run();
    }

    @Override
    public String toString() {
        return "task " + name;
    }
}
