package dev.verbatim.ibverbs.system;

import static dev.verbatim.ibverbs.abi.Libc.EFD_CLOEXEC;
import static dev.verbatim.ibverbs.abi.Libc.EFD_NONBLOCK;
import static dev.verbatim.ibverbs.abi.Libc.EPOLLIN;
import static dev.verbatim.ibverbs.abi.Libc.EPOLL_CLOEXEC;
import static dev.verbatim.ibverbs.abi.Libc.EPOLL_CTL_ADD;
import static dev.verbatim.ibverbs.abi.Libc.EPOLL_CTL_DEL;

import dev.verbatim.ibverbs.abi.Libc;
import dev.verbatim.ibverbs.abi.LibcStructs.EpollEvent;
import dev.verbatim.ibverbs.abi.Readiness;
import dev.verbatim.verbs.provider.EventSource;
import dev.verbatim.verbs.provider.HostRuntime;
import dev.verbatim.verbs.provider.SelectorDriver;
import java.lang.foreign.Arena;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Sleeps in {@code epoll_wait}, from which an eventfd wakes it for {@link #wakeup()} and for interrupts. */
public final class EpollSelector implements SelectorDriver {
    private static final int WAKEUP_TOKEN = -1;
    private static final long NANOS_PER_MILLI = 1_000_000;

    /** A native call pins a virtual thread to its carrier, so virtual threads have one of these sleep for them. */
    private static final Executor SLEEPERS = Executors.newCachedThreadPool(
            Thread.ofPlatform().name("verbatim-sleeper-", 0).daemon().factory());

    private final HostRuntime clock;
    private final int epoll;
    private final int eventfd;
    private final Scratch scratch = new Scratch();

    // An interrupting thread may call wakeup() after await() has returned, and so while the selector closes.
    private final Object closeLock = new Object();
    private boolean closed;

    private InterruptHook hook = new InterruptHook();

    private EpollSelector(HostRuntime clock, int epoll, int eventfd) {
        this.clock = clock;
        this.epoll = epoll;
        this.eventfd = eventfd;
    }

    /** Opens a selector whose deadlines are on the given clock. */
    public static EpollSelector open(HostRuntime clock) {
        int epoll = Failures.count("open a selector", Libc.EPOLL_CREATE1.call(EPOLL_CLOEXEC));
        int eventfd = -1;
        try {
            eventfd = Failures.count("open a selector", Libc.EVENTFD.call(0, EFD_CLOEXEC | EFD_NONBLOCK));
            EpollSelector selector = new EpollSelector(clock, epoll, eventfd);
            selector.control(EPOLL_CTL_ADD, eventfd, WAKEUP_TOKEN);
            return selector;
        } catch (RuntimeException failure) {
            if (eventfd >= 0) {
                Libc.CLOSE.call(eventfd);
            }
            Libc.CLOSE.call(epoll);
            throw failure;
        }
    }

    @Override
    public void add(EventSource source, int token) {
        control(EPOLL_CTL_ADD, ((Watchable) source).descriptor().number(), token);
    }

    @Override
    public void remove(EventSource source) {
        control(EPOLL_CTL_DEL, ((Watchable) source).descriptor().number(), 0);
    }

    @Override
    public int await(long deadlineNanos, int[] readyTokens) {
        int limit = Math.max(1, readyTokens.length);
        long stride = EpollEvent.STRUCT.size();
        long counter = scratch.reserve(Long.BYTES + limit * stride);
        long events = counter + Long.BYTES;

        int timeoutMillis = millisUntil(deadlineNanos, clock.nanoTime());
        int count =
                timeoutMillis == 0 ? Readiness.epollWait(epoll, events, limit, 0) : sleep(events, limit, timeoutMillis);

        int stored = 0;
        for (int index = 0; index < count; index++) {
            int token = EpollEvent.FD.get(events + index * stride);
            if (token != WAKEUP_TOKEN) {
                readyTokens[stored++] = token;
            } else {
                Readiness.clear(eventfd, counter);
            }
        }
        return stored;
    }

    @Override
    public void wakeup() {
        synchronized (closeLock) {
            if (!closed) {
                Readiness.signal(eventfd);
            }
        }
    }

    @Override
    public void close() {
        synchronized (closeLock) {
            closed = true;
        }
        Libc.CLOSE.call(eventfd);
        Libc.CLOSE.call(epoll);
        scratch.free();
    }

    /** Rounds up, so that a caller does not spin through the last millisecond. */
    static int millisUntil(long deadlineNanos, long nowNanos) {
        return deadlineNanos <= nowNanos
                ? 0
                : (int) Math.min(Integer.MAX_VALUE, Math.ceilDiv(deadlineNanos - nowNanos, NANOS_PER_MILLI));
    }

    private int sleep(long events, int limit, int timeoutMillis) {
        hook.enter();
        try {
            return Thread.currentThread().isVirtual()
                    ? CompletableFuture.supplyAsync(
                                    () -> Readiness.epollWait(epoll, events, limit, timeoutMillis), SLEEPERS)
                            .join()
                    : Readiness.epollWait(epoll, events, limit, timeoutMillis);
        } finally {
            if (!hook.leave()) {
                hook = new InterruptHook();
            }
        }
    }

    private void control(int operation, int descriptor, int token) {
        try (Arena arena = Arena.ofConfined()) {
            long event = EpollEvent.STRUCT.allocate(arena);
            EpollEvent.EVENTS.set(event, EPOLLIN);
            EpollEvent.FD.set(event, token);
            Failures.check("change what a selector watches", Libc.EPOLL_CTL.call(epoll, operation, descriptor, event));
        }
    }

    /** The JDK's public way to run code on an interrupt: it "closes" a channel that the thread is blocked on. */
    private final class InterruptHook extends AbstractInterruptibleChannel {
        void enter() {
            begin();
        }

        /** Returns false if an interrupt has used the hook up. The thread's flag stays set. */
        boolean leave() {
            try {
                end(true);
                return isOpen();
            } catch (AsynchronousCloseException interrupted) {
                return false;
            }
        }

        @Override
        protected void implCloseChannel() {
            wakeup();
        }
    }
}
