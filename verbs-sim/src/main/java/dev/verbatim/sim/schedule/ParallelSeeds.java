package dev.verbatim.sim.schedule;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.PrimitiveIterator;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs seeds on several threads. Results are taken in the order of their seeds, and whatever ran beyond the last one taken
 * is dropped, so the number of threads changes no result.
 */
public final class ParallelSeeds {
    /** Enough to keep the other threads busy while one has a slow seed. */
    private static final int SEEDS_AHEAD_PER_THREAD = 32;

    /** A run that is no longer wanted may finish undisturbed, unless it takes longer. */
    private static final long SURPLUS_MILLIS = 1000;

    private ParallelSeeds() {}

    /**
     * Runs seeds until they end or {@code goOn} says no, and returns when no run is left. The calling thread passes each
     * result to {@code goOn}, or throws what the run threw. If it is interrupted, so are the runs; the seed that it was
     * waiting for is then the last, and its flag stays set.
     */
    public static <T> void run(
            LongStream seeds, int threads, Thread.Builder builder, LongFunction<T> run, Predicate<T> goOn) {
        PrimitiveIterator.OfLong waiting = seeds.iterator();
        Deque<FutureTask<T>> started = new ArrayDeque<>();
        try (ExecutorService workers = Executors.newFixedThreadPool(threads, builder.factory())) {
            try {
                do {
                    while (waiting.hasNext() && started.size() < (long) threads * SEEDS_AHEAD_PER_THREAD) {
                        long seed = waiting.nextLong();
                        started.add(new FutureTask<>(() -> run.apply(seed)));
                        workers.execute(started.getLast());
                    }
                } while (!started.isEmpty() && goOn.test(await(started.remove(), workers)) && !workers.isShutdown());
            } finally {
                started.forEach(surplus -> surplus.cancel(false));
                stop(workers);
            }
        }
    }

    private static <T> T await(FutureTask<T> task, ExecutorService workers) {
        try {
            return task.get();
        } catch (ExecutionException failed) {
            throw unchecked(failed.getCause());
        } catch (InterruptedException interrupt) {
            workers.shutdownNow();
            workers.close();
            Thread.currentThread().interrupt();
            // In case no worker had come to it.
            task.run();
            return await(task, workers);
        }
    }

    private static RuntimeException unchecked(@Nullable Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException exception ? exception : new IllegalStateException(thrown);
    }

    private static void stop(ExecutorService workers) {
        workers.shutdown();
        try {
            if (workers.awaitTermination(SURPLUS_MILLIS, TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
        workers.shutdownNow();
    }
}
