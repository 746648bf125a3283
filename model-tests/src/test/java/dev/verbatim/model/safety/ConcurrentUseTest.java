package dev.verbatim.model.safety;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.ReceiveQueue;
import dev.verbatim.verbs.SharedReceiveQueue;
import dev.verbatim.verbs.Task;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Posts and polls are safe from several threads at once. */
@Tag("neutral")
class ConcurrentUseTest {
    private static final int THREADS = 4;
    private static final int EACH = 100;
    private static final int TOTAL = THREADS * EACH;

    private final Loopback loop = new Loopback();
    private final AtomicIntegerArray completionsById = new AtomicIntegerArray(2 * TOTAL);
    private final AtomicInteger completed = new AtomicInteger();
    private final long deadline = loop.host.deadlineAfter(Loopback.PATIENCE);

    @AfterEach
    void close() {
        loop.close();
    }

    @Test
    void everyAtomicRunsOnceAndCompletesOnce() {
        QueuePair qp = loop.queuePair(RC);

        inThreads(TOTAL, id -> retry(() -> qp.postFetchAdd(id, loop.region, 8 + 8L * id, loop.remote, 0, 1, SIGNALED)));

        assertThat(loop.region.segment().asSlice(8, 8L * TOTAL).toArray(JAVA_LONG))
                .containsExactlyInAnyOrder(LongStream.range(0, TOTAL).toArray());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void everySendFindsOneReceive(boolean sharedQueue) {
        QueuePairSpec spec = QueuePairSpec.reliable(loop.completions);
        SharedReceiveQueue shared = loop.own(loop.domain.createSharedReceiveQueue(Loopback.DEPTH, 1));
        QueuePair qp = loop.queuePair(sharedQueue ? spec.sharedReceiveQueue(shared) : spec);
        ReceiveQueue receives = sharedQueue ? shared : qp;
        for (int id = 0; id < TOTAL; id++) {
            loop.region.segment().setAtIndex(ValueLayout.JAVA_INT, id, id);
        }

        inThreads(2 * TOTAL, id -> {
            retry(() -> receives.postReceive(TOTAL + (long) id, loop.region, 4L * (TOTAL + id), 4));
            retry(() -> qp.postSend(id, loop.region, 4L * id, 4, SIGNALED));
        });

        assertThat(loop.region.segment().asSlice(4L * TOTAL, 4L * TOTAL).toArray(ValueLayout.JAVA_INT))
                .containsExactlyInAnyOrder(IntStream.range(0, TOTAL).toArray());
    }

    /** Shares the ids out among threads that all post and all poll, and expects each completion exactly once. */
    private void inThreads(int completions, IntConsumer post) {
        List<Task<Object>> tasks = IntStream.range(0, THREADS)
                .mapToObj(thread -> loop.host.spawn("poster", Executors.callable(() -> {
                    IntStream.range(thread * EACH, (thread + 1) * EACH).forEach(post);
                    retry(() -> completed.get() >= completions);
                })))
                .toList();
        tasks.forEach(task -> task.join(Loopback.PATIENCE));
        assertThat(IntStream.range(0, completions).map(completionsById::get)).containsOnly(1);
    }

    private void retry(BooleanSupplier attempt) {
        while (!attempt.getAsBoolean()) {
            if (loop.completions.poll(3, this::count) > 0) {
                loop.host.wakeIdlers();
            } else {
                loop.host.idle(deadline);
            }
        }
    }

    private void count(Completion completion) {
        completion.throwIfFailed();
        completionsById.incrementAndGet((int) completion.id());
        completed.incrementAndGet();
    }
}
