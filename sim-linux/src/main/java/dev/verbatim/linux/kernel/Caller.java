package dev.verbatim.linux.kernel;

import static java.util.Objects.requireNonNull;

import dev.verbatim.linux.file.Command;
import dev.verbatim.linux.process.Task;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A thread that gives devices commands, and the one that it waits in. */
final class Caller {
    /** An empty poll is answered after this long, since the program may have more to look at. */
    private static final long PARK_NANOS = 100_000;

    final Job job;
    final Task thread;

    /** Null while the thread runs. */
    @Nullable
    Command command;

    /** When it was last served, in turns. */
    long servedAt;

    Wait waits = Wait.NOT;

    /** Whether a signal for its process was waiting at the last look. */
    boolean sawSignal;

    /** The queues that it has found empty since anything last happened. */
    private final Set<Object> emptyQueues = new HashSet<>();

    /** The queue, if it polled no other when it last had to wait. */
    private @Nullable Object onlyQueue;

    private long arrivalsSeen;
    private long parkedAtNanos;

    enum Wait {
        NOT,
        /** Its poll would only find nothing again, so it sleeps rather than taking a processor. */
        PARKED,
        BLOCKED,
        PAUSED
    }

    Caller(Job job, Task thread) {
        this.job = job;
        this.thread = thread;
    }

    boolean isReady() {
        return command != null
                && switch (waits) {
                    case NOT -> true;
                    case PARKED -> job.host.door.arrivals() != arrivalsSeen;
                    case BLOCKED -> command.file.hasEvent();
                    case PAUSED -> false;
                };
    }

    /** Parks a poll if the thread has been round all its queues in vain, and returns whether it did. */
    boolean parks(Object queue) {
        if (arrivalsSeen != job.host.door.arrivals()) {
            arrivalsSeen = job.host.door.arrivals();
            emptyQueues.clear();
        }
        boolean again = !emptyQueues.add(queue);
        if (again) {
            onlyQueue = emptyQueues.size() == 1 ? queue : null;
        } else if (emptyQueues.size() > 1) {
            onlyQueue = null;
        }
        if (!again && !queue.equals(onlyQueue)) {
            return false;
        }
        waits = Wait.PARKED;
        parkedAtNanos = System.nanoTime();
        return true;
    }

    long parkLeftNanos(long now) {
        return waits == Wait.PARKED ? Math.max(0, parkedAtNanos + PARK_NANOS - now) : Long.MAX_VALUE;
    }

    void forgetEmptyQueues() {
        emptyQueues.clear();
    }

    void answer(long result) {
        requireNonNull(command).call.answer(result);
        goOn();
    }

    /** Leaves to the kernel a write that was not to a device after all. */
    void pass() {
        requireNonNull(command).call.pass();
        goOn();
    }

    private void goOn() {
        command = null;
        waits = Wait.NOT;

        sawSignal = false;
    }
}
