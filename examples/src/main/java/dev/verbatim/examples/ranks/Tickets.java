package dev.verbatim.examples.ranks;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.OneSidedConfig;
import dev.verbatim.onesided.Pinning;
import dev.verbatim.onesided.Sharing;
import dev.verbatim.onesided.SymmetricHeap;
import dev.verbatim.onesided.Window;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Verbs;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Ranks draw tickets from a counter on the first, and write them into a table on the last. */
public class Tickets {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final long ROW_BYTES = 16 << 20;

    /** Returns the table's rows on the last rank, and nothing on the others. */
    static List<Long> draw(Job job) {
        int last = job.size() - 1;
        long rows = job.rank() == last ? job.size() : 0;
        try (job;
                OneSided world = OneSided.open(job, OneSidedConfig.defaults().pinLimitBytes(4 << 20));
                SymmetricHeap heap = world.createHeap(64 << 10, Sharing.AUTO);
                Window table = world.allocate(rows * ROW_BYTES, Pinning.ON_DEMAND)) {
            long counter = heap.allocate(Long.BYTES); // The same offset on every rank.
            long lock = heap.allocate(Long.BYTES);

            long ticket = heap.fetchAdd(0, counter, 1);
            heap.lock(0, lock);
            table.startPut(last, ticket * ROW_BYTES, MemorySegment.ofArray(new long[] {100 + ticket}));
            heap.unlock(0, lock); // It completes the put first.

            world.barrier();
            return LongStream.range(0, rows)
                    .mapToObj(row -> table.local().get(JAVA_LONG, row * ROW_BYTES))
                    .toList();
        }
    }

    /** Is one rank under a launcher, and otherwise runs three as threads. */
    public static void main(String... args) {
        try (Host host = Verbs.open()) {
            if (Job.isLaunched()) {
                draw(Job.fromLauncher(host, TIMEOUT)).forEach(IO::println);
                return;
            }
            LocalJob ranks = LocalJob.ofSize(3);
            List<Task<List<Long>>> tasks = IntStream.range(0, ranks.size())
                    .mapToObj(rank -> host.spawn("rank" + rank, () -> draw(ranks.join(host, rank))))
                    .toList();
            tasks.forEach(task -> task.join(TIMEOUT).forEach(IO::println));
        }
    }
}
