package dev.verbatim.model.onesided;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.LocalJob;
import dev.verbatim.onesided.OneSided;
import dev.verbatim.onesided.OneSidedConfig;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Verbs;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/** Runs a program on each of some ranks, as threads of whichever host {@code Verbs.open()} gives. */
final class Ranks {
    static final int PAGE = 4096;
    static final Duration PATIENCE = Duration.ofSeconds(60);

    /** Small, since Soft-RoCE is slow to pin. */
    static final OneSidedConfig SMALL = OneSidedConfig.defaults()
            .regionBytes(4 * PAGE)
            .firehoseBytes(64 * PAGE)
            .bounceBytes(8 * PAGE)
            .timeout(PATIENCE);

    private Ranks() {}

    /** The program also gets an arena that outlives the rank. */
    static void run(int size, OneSidedConfig config, BiConsumer<OneSided, Arena> program) {
        LocalJob job = LocalJob.ofSize(size);
        Queue<Throwable> failures = new ConcurrentLinkedQueue<>();
        try (Host host = Verbs.open()) {
            List<Task<Boolean>> threads = IntStream.range(0, size)
                    .mapToObj(rank -> host.spawn("rank" + rank, () -> {
                        try (Job joined = job.join(host, rank);
                                Arena arena = host.openArena()) {
                            runOne(OneSided.open(joined, config), arena, program, failures);
                        }
                        return true;
                    }))
                    .toList();
            threads.forEach(thread -> thread.join(PATIENCE.multipliedBy(4)));
        }
        if (!failures.isEmpty()) {
            throw new AssertionError(failures.peek());
        }
    }

    static MemorySegment pattern(int length, int salt) {
        byte[] bytes = new byte[length];
        new SplittableRandom(salt).nextBytes(bytes);
        return MemorySegment.ofArray(bytes);
    }

    static void assertFails(Runnable call, VerbsException.Reason reason, String... words) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        VerbsException.class,
                        thrown -> assertThat(thrown.reason())
                                .as(thrown.getMessage())
                                .isEqualTo(reason))
                .hasMessageContainingAll(words);
    }

    private static void runOne(
            OneSided world, Arena arena, BiConsumer<OneSided, Arena> program, Queue<Throwable> failures) {
        try {
            program.accept(world, arena);
            world.close();
        } catch (RuntimeException | AssertionError failure) {
            failures.add(failure);
            world.abort();
        }
    }
}
