package dev.verbatim.fastpath.transport;

import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Selector;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/** How other threads reach an endpoint's owner: with a task, with a wake-up, or just to end its wait. */
public final class Mailbox {
    private static final int TASKS_PER_PASS = 64;

    private final Host host;
    private final Selector selector;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean woken = new AtomicBoolean();
    private volatile boolean sleeping;
    private volatile boolean closed;

    public Mailbox(Host host, Selector selector) {
        this.host = host;
        this.selector = selector;
    }

    /** Has the owner run a task, or returns false if it never will. */
    public boolean post(Runnable task) {
        tasks.add(task);
        if (closed) {
            return !tasks.remove(task);
        }
        alert();
        return true;
    }

    /** Makes the owner look at something that its passes check. It says that it will sleep before its last look. */
    public void alert() {
        if (!closed) {
            if (sleeping) {
                selector.wakeup();
            }
            host.wakeIdlers();
        }
    }

    /** Ends the owner's current or next wait, and leaves a mark for {@link #takeWakeup}. */
    public void wakeup() {
        woken.set(true);
        if (!closed) {
            selector.wakeup();
            host.wakeIdlers();
        }
    }

    public boolean takeWakeup() {
        return woken.get() && woken.getAndSet(false);
    }

    /** Runs the tasks that are left, and takes no more. */
    public void close() {
        closed = true;
        while (!tasks.isEmpty()) {
            runTasks();
        }
    }

    public void setSleeping(boolean value) {
        sleeping = value;
    }

    public int runTasks() {
        int count = 0;
        for (; count < TASKS_PER_PASS; count++) {
            Runnable task = tasks.poll();
            if (task == null) {
                break;
            }
            task.run();
        }
        return count;
    }
}
