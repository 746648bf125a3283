package dev.verbatim.sim.queue;

import dev.verbatim.sim.memory.Borrower;
import dev.verbatim.sim.memory.Loan;
import dev.verbatim.sim.memory.Loans;
import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.sim.trace.RarePath;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.provider.WorkRequest;

/** Posted receives that no message has claimed yet: a queue pair's own, or a shared queue's. */
public final class ReceivePool implements Slots {
    private final Ring<PostedReceive> receives = new Ring<>(PostedReceive::new);
    private final int depth;
    private final Runnable onLimit;
    private int slotsInUse;
    private int limit;
    private int users;

    /** The protection domain by which the buffers are checked. */
    public final Protection protection;

    public ReceivePool(Protection protection, int depth, Runnable onLimit) {
        this.protection = protection;
        this.depth = depth;
        this.onLimit = onLimit;
    }

    /** Posts on behalf of a queue pair, or of {@link Borrower.Request#SHARED_QUEUE}; {@code live} if messages may still come. */
    public int post(WorkRequest[] requests, int first, int count, int queuePairNumber, boolean live) {
        int taken = Math.min(count, depth - slotsInUse);
        Scheduler scheduler = protection.host.scheduler();
        CallSite site = live && scheduler.hazardReporter.isOn() ? scheduler.recorder.callSite() : null;
        for (int i = 0; i < taken; i++) {
            PostedReceive receive = receives.add();
            receive.copyBuffersFrom(requests[first + i]);
            if (site != null) {
                Borrower.Request borrower =
                        new Borrower.Request(protection.host.name(), queuePairNumber, Opcode.RECEIVE, receive.id, site);
                receive.loan = Loans.ofBuffers(protection, receive, borrower);
            }
        }
        slotsInUse += taken;
        return taken;
    }

    /** Counts a queue pair that takes from it, or one less. Once the last has gone, no device can reach the buffers. */
    public void attach(int change) {
        boolean wasUnused = users == 0;
        users += change;
        for (long index = receives.head(); (wasUnused || users == 0) && index < receives.tail(); index++) {
            Loan loan = receives.get(index).loan;
            if (loan != null) {
                loan.setOutOfReach(users == 0);
            }
        }
    }

    /** Stops watching all buffers, which the device will not touch again. */
    public void endLoans() {
        for (long index = receives.head(); index < receives.tail(); index++) {
            receives.get(index).endLoan(false);
        }
    }

    boolean takeInto(PostedReceive claimed) {
        if (receives.size() == 0) {
            return false;
        }
        claimed.takeOver(receives.remove());
        if (receives.size() < limit) {
            limit = 0;
            protection.host.scheduler().recorder.reached(RarePath.SHARED_QUEUE_LIMIT);
            onLimit.run();
        }
        return true;
    }

    int size() {
        return receives.size();
    }

    public int limit() {
        return limit;
    }

    public void armLimit(int remaining) {
        limit = remaining;
    }

    void clear() {
        slotsInUse -= receives.size();
        receives.clear();
    }

    @Override
    public void polled(long index) {
        assert slotsInUse > receives.size() : "a receive's slot is freed twice";
        slotsInUse--;
    }
}
