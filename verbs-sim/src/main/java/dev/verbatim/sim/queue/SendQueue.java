package dev.verbatim.sim.queue;

import dev.verbatim.sim.memory.Loan;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.provider.CompletionEntry;
import dev.verbatim.verbs.provider.SendRequest;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The requests of a queue pair that have not completed, and the count of slots that no poll has freed. */
public final class SendQueue implements Slots {
    private final Ring<SendWork> works;
    final SimCompletionQueue completions;
    private final int queuePairNumber;
    private final int depth;
    private long freedUpTo;
    private long signalledUpTo;

    public SendQueue(SimCompletionQueue completions, int queuePairNumber, QueuePairCapacity capacity) {
        this.works = new Ring<>(() -> new SendWork(capacity.inlineBytes()));
        this.completions = completions;
        this.queuePairNumber = queuePairNumber;
        this.depth = capacity.sendDepth();
    }

    /** Returns the index of the oldest request that has not completed. */
    public long head() {
        return works.head();
    }

    public long tail() {
        return works.tail();
    }

    public SendWork get(long index) {
        return works.get(index);
    }

    /** Returns false if the queue is full. */
    public boolean offer(SendRequest request) {
        SendWork work = vacancy();
        if (work != null) {
            work.copyFrom(request);
            commit(request.flags);
        }
        return work != null;
    }

    /** Returns the work to fill in and then {@link #commit}, or null if the queue is full. */
    public @Nullable SendWork vacancy() {
        return works.tail() - freedUpTo == depth ? null : works.vacancy();
    }

    public void commit(SendFlags flags) {
        assert works.tail() - freedUpTo < depth;
        works.commit();
        if (flags.has(SendFlags.SIGNALED)) {
            signalledUpTo = works.tail();
        }
    }

    public boolean endsUnsignalled() {
        return works.tail() > Math.max(signalledUpTo, freedUpTo);
    }

    public boolean willFreeSlots() {
        return signalledUpTo > freedUpTo;
    }

    /** Stops watching all buffers, which the device will not touch again. */
    public void endLoans() {
        for (long index = works.head(); index < works.tail(); index++) {
            works.get(index).endLoan(false);
        }
    }

    /** Notes that the peer serves none of its READs any more. */
    public void revokeReadTargets() {
        for (long index = works.head(); index < works.tail(); index++) {
            Loan loan = works.get(index).loan;
            if (loan != null) {
                loan.revokeTarget();
            }
        }
    }

    /** Starts again to watch the sources of a fenced request and of all that waited behind it. */
    public void watchSourcesFrom(SendWork fenced) {
        for (long index = works.tail() - 1; index >= works.head(); index--) {
            SendWork work = works.get(index);
            if (work.loan != null) {
                work.loan.watchSources();
            }
            if (work.equals(fenced)) {
                return;
            }
        }
    }

    public void completeOldest() {
        works.get(works.head()).endLoan(true);
        SendRequest request = works.remove().request;
        if (request.flags.has(SendFlags.SIGNALED)) {
            CompletionEntry entry = report(request, CompletionStatus.SUCCESS);
            entry.opcode = request.opcode;
            entry.byteCount = request.totalBytes();
        }
    }

    public void failOldest(CompletionStatus status, String explanation) {
        works.get(works.head()).endLoan(false);
        report(works.remove().request, status).detail = explanation;
        signalledUpTo = Math.max(signalledUpTo, works.head());
    }

    public void flush(String cause) {
        while (works.size() > 0) {
            failOldest(CompletionStatus.WR_FLUSH_ERR, cause);
        }
    }

    /** Returns the ids of the completions that nobody has polled, also those of receives that share their queue. */
    public LongStream unpolled() {
        return completions.unpolled(queuePairNumber);
    }

    /** Forgets all work and its completions. */
    public void clear() {
        completions.purge(queuePairNumber);
        endLoans();
        works.clear();
        freedUpTo = works.tail();
    }

    private CompletionEntry report(SendRequest request, CompletionStatus status) {
        return completions.add(this, works.head(), queuePairNumber, request.id, status, false);
    }

    @Override
    public void polled(long index) {
        assert freedUpTo < index && index <= works.head() : "completions are polled in order, and once";
        freedUpTo = index;
    }
}
