package dev.verbatim.sim.queue;

import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.memory.SimRegion;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.provider.CompletionEntry;
import dev.verbatim.verbs.provider.WorkRequest;
import java.util.stream.LongStream;

/** A queue pair's receiving side: it claims one receive at a time from a pool, fills it and completes it. */
public final class Receiver {
    private final ReceivePool pool;
    private final boolean ownsPool;
    private final SimCompletionQueue completions;
    private final int queuePairNumber;
    private final PostedReceive claimed = new PostedReceive();
    private final SmallMessage small = new SmallMessage();
    private boolean hasClaim;

    public Receiver(ReceivePool pool, boolean ownsPool, SimCompletionQueue completions, int queuePairNumber) {
        this.pool = pool;
        this.ownsPool = ownsPool;
        this.completions = completions;
        this.queuePairNumber = queuePairNumber;
    }

    public boolean isShared() {
        return !ownsPool;
    }

    public int post(WorkRequest[] requests, int first, int count, boolean live) {
        return pool.post(requests, first, count, queuePairNumber, live);
    }

    /** Stops watching the buffers that only this queue pair could have filled. */
    public void endLoans() {
        claimed.endLoan(false);
        if (ownsPool) {
            pool.endLoans();
        }
    }

    /** Returns whether there is a receive to fill. One that a dropped message had claimed is used again. */
    public boolean claim() {
        hasClaim = hasClaim || pool.takeInto(claimed);
        return hasClaim;
    }

    public long capacityBytes() {
        return claimed.totalBytes();
    }

    /** Returns false if a buffer fails its checks, for the reason in {@link #refusal()}. */
    public boolean fill(long offset, byte[] bytes, int count, Protection.Sink sink) {
        if (claimed.loan != null) {
            claimed.loan.inspect();
        }
        return pool.protection.transfer(claimed, offset, bytes, count, sink);
    }

    /** Fills the receive with a whole SEND of RC or UC, as {@link #fill} does. */
    public boolean fillWhole(byte[] bytes, int count, Protection.Sink sink) {
        boolean atPoll = pool.protection.profile.has(Quirk.FILLS_SMALL_RECEIVES_AT_POLL);
        boolean fits = count > 0 && count <= SmallMessage.MAX_BYTES && claimed.length(0) >= count;
        SimRegion region = fits
                        && (atPoll
                                || pool.protection
                                        .host
                                        .scheduler()
                                        .hazardReporter
                                        .isOn())
                ? pool.protection.checkBuffer(claimed, 0, true)
                : null;
        if (region != null) {
            small.set(region, claimed.address(0), bytes, atPoll ? count : 0);
        }
        return fill(0, bytes, region != null && atPoll ? 0 : count, sink);
    }

    public String refusal() {
        return "receive " + claimed.id + ": " + pool.protection.refusal();
    }

    public CompletionEntry complete(Opcode opcode, long byteCount, boolean solicited) {
        CompletionEntry entry = report(CompletionStatus.SUCCESS, solicited);
        if (small.isSet()) {
            completions.attach(small);
        }
        small.forget();
        entry.opcode = opcode;
        entry.byteCount = byteCount;
        return entry;
    }

    public void fail(CompletionStatus status, String explanation) {
        small.forget();
        report(status, false).detail = explanation;
    }

    /** Flushes the claimed receive and the queue pair's own. A shared queue keeps its receives for the others. */
    public void flush(String cause) {
        while (hasClaim || (ownsPool && claim())) {
            fail(CompletionStatus.WR_FLUSH_ERR, cause);
        }
    }

    /** Returns how many receives of its own wait for a message. */
    public int posted() {
        return (hasClaim ? 1 : 0) + (ownsPool ? pool.size() : 0);
    }

    /** Returns the ids of the completions that nobody has polled, unless the send queue reports to the same queue. */
    public LongStream unpolledBeside(SendQueue sends) {
        return completions.equals(sends.completions) ? LongStream.empty() : completions.unpolled(queuePairNumber);
    }

    /** Forgets the receives and their completions. */
    public void clear() {
        endLoans();
        completions.purge(queuePairNumber);
        if (hasClaim) {
            hasClaim = false;
            pool.polled(0);
        }
        if (ownsPool) {
            pool.clear();
        }
    }

    private CompletionEntry report(CompletionStatus status, boolean solicited) {
        hasClaim = false;
        claimed.endLoan(status == CompletionStatus.SUCCESS);
        return completions.add(pool, 0, queuePairNumber, claimed.id, status, solicited);
    }
}
