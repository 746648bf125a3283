package dev.verbatim.ibverbs.system;

import static dev.verbatim.ibverbs.abi.Libc.EAGAIN;
import static dev.verbatim.ibverbs.abi.Libc.F_GETFL;
import static dev.verbatim.ibverbs.abi.Libc.F_SETFL;
import static dev.verbatim.ibverbs.abi.Libc.O_NONBLOCK;
import static dev.verbatim.ibverbs.abi.Libc.POLLIN;

import dev.verbatim.ibverbs.abi.CFunction.Result;
import dev.verbatim.ibverbs.abi.Libc;
import dev.verbatim.ibverbs.abi.LibcStructs.Pollfd;
import dev.verbatim.ibverbs.abi.Readiness;

/** A descriptor from which a library reads events. The library owns and closes it. Thread-safe until released. */
public final class EventDescriptor {
    private final Scratch scratch = new Scratch();
    private final int number;
    private final long pollfd;

    /** Makes the descriptor non-blocking: two threads may both see one event, and the loser must not wait. */
    public EventDescriptor(int number) {
        String action = "make a descriptor non-blocking";
        int flags = Failures.count(action, Libc.FCNTL.call(number, F_GETFL, 0));
        Failures.check(action, Libc.FCNTL.call(number, F_SETFL, flags | O_NONBLOCK));
        this.number = number;
        this.pollfd = scratch.reserve(Pollfd.STRUCT.size());
        Pollfd.FD.set(pollfd, number);
        Pollfd.EVENTS.set(pollfd, POLLIN);
    }

    int number() {
        return number;
    }

    /** Returns true, without allocating, if there is certainly no event. */
    public boolean isQuiet() {
        return !Readiness.mayBeReady(pollfd);
    }

    /** Returns whether a read gave an event, and throws if it failed for another reason than that there was none. */
    public static boolean gaveEvent(Result read) {
        if (read.value() != 0 && read.error() != EAGAIN) {
            throw Failures.of("read an event", read.error());
        }
        return read.value() == 0;
    }

    /** Frees what this object holds. */
    public void release() {
        scratch.free();
    }
}
