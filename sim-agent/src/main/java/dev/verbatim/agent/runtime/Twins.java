package dev.verbatim.agent.runtime;

import dev.verbatim.agent.hooks.Hooks;
import dev.verbatim.agent.hooks.Internals;
import dev.verbatim.verbs.provider.HostRuntime;
import java.util.IdentityHashMap;
import java.util.Timer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Gives each host its own copy of a pool or a timer that it has not made itself, as a process of its own would have. So one in
 * a static field starts afresh in each run, and its threads outside the simulation are left alone.
 */
final class Twins {
    private final IdentityHashMap<HostRuntime, IdentityHashMap<Object, Object>> byHost = new IdentityHashMap<>();

    void own(ProgramThread thread, Object pool) {
        poolsOf(thread).put(pool, pool);
    }

    private IdentityHashMap<Object, Object> poolsOf(ProgramThread thread) {
        return byHost.computeIfAbsent(thread.door.host(), _ -> new IdentityHashMap<>());
    }

    Object of(ProgramThread thread, Object pool) {
        Object twin;
        thread.unhooked++;
        try {
            twin = poolsOf(thread).get(pool);
            if (twin != null) {
                return twin;
            }
            twin = switch (pool) {
                case ThreadPoolExecutor executor -> copy(executor);
                case ForkJoinPool forkJoin -> copy(forkJoin);
                default -> null;
            };
        } finally {
            thread.unhooked--;
        }
        // These start a thread or read the clock at once.
        twin = twin != null
                ? twin
                : pool instanceof Timer ? new Timer("Timer", true) : Internals.construct(pool.getClass());
        own(thread, twin);
        poolsOf(thread).put(pool, twin);
        return twin;
    }

    private static Object copy(ForkJoinPool pool) {
        if (pool.equals(ForkJoinPool.commonPool())) {
            return Internals.newCommonPool(Hooks.PROCESSORS - 1);
        }
        return pool.isShutdown() || carriesVirtualThreads(pool.getFactory())
                ? pool
                : Internals.graft(
                        pool,
                        new ForkJoinPool(
                                pool.getParallelism(),
                                pool.getFactory(),
                                pool.getUncaughtExceptionHandler(),
                                pool.getAsyncMode()));
    }

    private static boolean carriesVirtualThreads(Object factory) {
        return factory.getClass().getName().startsWith("java.lang.VirtualThread");
    }

    private static Object copy(ThreadPoolExecutor pool) {
        if (pool.isShutdown() || carriesVirtualThreads(pool.getThreadFactory())) {
            return pool;
        }
        ThreadPoolExecutor fresh;
        if (pool instanceof ScheduledThreadPoolExecutor scheduled) {
            ScheduledThreadPoolExecutor copy = new ScheduledThreadPoolExecutor(pool.getCorePoolSize());
            copy.setRemoveOnCancelPolicy(scheduled.getRemoveOnCancelPolicy());
            copy.setExecuteExistingDelayedTasksAfterShutdownPolicy(
                    scheduled.getExecuteExistingDelayedTasksAfterShutdownPolicy());
            copy.setContinueExistingPeriodicTasksAfterShutdownPolicy(
                    scheduled.getContinueExistingPeriodicTasksAfterShutdownPolicy());
            fresh = copy;
        } else {
            fresh = new ThreadPoolExecutor(
                    pool.getCorePoolSize(), pool.getMaximumPoolSize(), 0, TimeUnit.SECONDS, emptyCopy(pool.getQueue()));
        }
        fresh.setKeepAliveTime(pool.getKeepAliveTime(TimeUnit.NANOSECONDS), TimeUnit.NANOSECONDS);
        fresh.allowCoreThreadTimeOut(pool.allowsCoreThreadTimeOut());
        fresh.setThreadFactory(pool.getThreadFactory());
        fresh.setRejectedExecutionHandler(pool.getRejectedExecutionHandler());
        return Internals.graft(pool, fresh);
    }

    /** A queue of the program's own class is shared. */
    private static BlockingQueue<Runnable> emptyCopy(BlockingQueue<Runnable> queue) {
        int capacity = (int) Math.min((long) queue.remainingCapacity() + queue.size(), Integer.MAX_VALUE);
        return switch (queue) {
            case Object _ when queue.getClass().getClassLoader() != null -> queue;
            case SynchronousQueue<Runnable> _ -> new SynchronousQueue<>();
            case PriorityBlockingQueue<Runnable> ordered -> new PriorityBlockingQueue<>(1, ordered.comparator());
            default -> new LinkedBlockingQueue<>(capacity);
        };
    }
}
