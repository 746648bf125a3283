package dev.verbatim.ibverbs.abi;

import java.lang.invoke.MethodHandle;

/** The system calls that look for events and sleep. An idle loop makes them, so none allocates. */
public final class Readiness {
    private static final MethodHandle POLL = bind(Libc.POLL);
    private static final MethodHandle EPOLL_WAIT = bind(Libc.EPOLL_WAIT);
    private static final MethodHandle EVENTFD_READ = bind(Libc.EVENTFD_READ);
    private static final MethodHandle EVENTFD_WRITE = bind(Libc.EVENTFD_WRITE);

    private Readiness() {}

    /** Returns false if the descriptor of the given {@code struct pollfd} certainly has nothing to report. */
    public static boolean mayBeReady(long pollfd) {
        try {
            return (int) POLL.invokeExact(pollfd, 1L, 0) != 0;
        } catch (Throwable failure) {
            throw CFunction.unexpected(failure);
        }
    }

    /** Returns the number of events stored. With valid arguments only a signal makes it fail, which counts as none. */
    public static int epollWait(int epoll, long events, int limit, int timeoutMillis) {
        try {
            return Math.max(0, (int) EPOLL_WAIT.invokeExact(epoll, events, limit, timeoutMillis));
        } catch (Throwable failure) {
            throw CFunction.unexpected(failure);
        }
    }

    /** Makes a non-blocking eventfd readable. That fails only if it is readable already. */
    public static void signal(int eventfd) {
        try {
            int _ = (int) EVENTFD_WRITE.invokeExact(eventfd, 1L);
        } catch (Throwable failure) {
            throw CFunction.unexpected(failure);
        }
    }

    /** Resets a non-blocking eventfd, overwriting the eight bytes at {@code scratch}. */
    public static void clear(int eventfd, long scratch) {
        try {
            int _ = (int) EVENTFD_READ.invokeExact(eventfd, scratch);
        } catch (Throwable failure) {
            throw CFunction.unexpected(failure);
        }
    }

    private static MethodHandle bind(CFunction function) {
        return function.link().bindTo(function.address());
    }
}
