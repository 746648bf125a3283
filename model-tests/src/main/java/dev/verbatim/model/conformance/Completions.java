package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.OutcomeChecker.NOTHING;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.CompletionStatus.WR_FLUSH_ERR;
import static dev.verbatim.verbs.Transport.UD;

import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.WorkFailedException;
import org.jspecify.annotations.Nullable;

/** A completion queue, polled one completion at a time, so that a case decides when each slot is freed. */
final class Completions {
    /** Stands for a field that the completion does not define. */
    static final int ABSENT = -1;

    final CompletionQueue queue;
    private final Rig rig;
    private final String label;
    private final Transport transport;
    private @Nullable Polled latest;

    /** A copy of a completion. */
    record Polled(
            long id,
            CompletionStatus status,
            int queuePairNumber,
            String opcode,
            long byteCount,
            int immediate,
            int invalidatedKey,
            int sourceNumber,
            boolean hasRouteHeader,
            String failure) {}

    Completions(Rig rig, String label, CompletionQueueSpec spec, Transport transport) {
        this.rig = rig;
        this.label = label;
        this.transport = transport;
        queue = rig.own(rig.device.createCompletionQueue(spec));
    }

    @Nullable
    Polled poll() {
        latest = null;
        queue.poll(1, completion -> latest = copy(completion));
        return latest;
    }

    /** Waits for the next completion, which must have this id and one of the statuses; else ends the case. */
    Polled take(long id, CompletionStatus... legal) {
        Polled next = rig.await(label + " " + id, this::poll);
        if (!judge(id, next, legal) || next == null) {
            throw new OutcomeChecker.Abandoned();
        }
        return next;
    }

    Polled success(long id) {
        return take(id, SUCCESS);
    }

    /** Does as {@link #take} does, but the case goes on. Returns the status, if a completion came. */
    @Nullable
    CompletionStatus expect(long id, CompletionStatus... legal) {
        Polled next = rig.await(label + " " + id, this::poll);
        judge(id, next, legal);
        return next == null ? null : next.status();
    }

    /** Expects the ids from first to last, in order. */
    void expectEach(long first, long last, CompletionStatus status) {
        for (long id = first; id <= last; id++) {
            expect(id, status);
        }
    }

    /** Expects successes, then perhaps this failure and flushes for the rest. Returns the number of successes. */
    int expectSuccessesUntil(CompletionStatus failure, int count) {
        for (int id = 1; id <= count; id++) {
            if (take(id, SUCCESS, failure).status() == failure) {
                expectEach(id + 1L, count, WR_FLUSH_ERR);
                return id - 1;
            }
        }
        return count;
    }

    /** Expects the queue to be empty now. */
    void expectNone() {
        Polled next = poll();
        rig.expect(label + " unexpected", next == null ? NOTHING : next.id() + " " + next.status(), NOTHING);
    }

    /** Waits for a completion, and hands its live view to the handler. */
    void inspect(CompletionHandler handler) {
        rig.eventually(label + "s polled", () -> queue.poll(1, handler), 1);
    }

    private boolean judge(long id, @Nullable Polled next, CompletionStatus... legal) {
        String observed = next == null ? NOTHING : next.status() + (next.id() == id ? "" : " for " + next.id());
        return rig.expect(label + " " + id, observed, (Object[]) legal);
    }

    private Polled copy(Completion done) {
        WorkFailedException failure = done.failure();
        if (failure != null) {
            return new Polled(
                    done.id(),
                    done.status(),
                    done.queuePairNumber(),
                    "",
                    ABSENT,
                    ABSENT,
                    ABSENT,
                    ABSENT,
                    false,
                    failure.getMessage());
        }
        boolean received = done.opcode().isReceive();
        boolean datagram = received && transport == UD;
        return new Polled(
                done.id(),
                done.status(),
                done.queuePairNumber(),
                done.opcode().name(),
                received || done.opcode().fetches() ? done.byteCount() : ABSENT,
                done.hasImmediate() ? done.immediate() : ABSENT,
                done.hasInvalidatedKey() ? done.invalidatedKey() : ABSENT,
                datagram ? done.sourceQueuePairNumber() : ABSENT,
                datagram && done.hasRouteHeader(),
                "");
    }
}
