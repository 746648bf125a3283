package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.wire.Wire;

/** A receiver's side of one window. */
public final class CreditLedger {
    private final int capacity;
    private int arrived = Wire.ORIGIN;
    private int released = Wire.ORIGIN;
    private int reported = Wire.ORIGIN;

    public CreditLedger(int capacity) {
        this.capacity = capacity;
    }

    public void arrive() {
        Wire.require(!senderIsOut(), "a packet that it had no credit for");
        arrived++;
    }

    public void release() {
        assert held() > 0;
        released++;
    }

    /** Returns the cumulative count of arrivals. */
    public int arrived() {
        return arrived;
    }

    public int held() {
        return arrived - released;
    }

    public int owed() {
        return released - reported;
    }

    /** Returns whether the sender has used all the credit that it was told of. */
    public boolean senderIsOut() {
        return arrived - reported == capacity;
    }

    /**
     * Returns whether what is owed deserves a packet of its own. Half alone is not enough of a rule: while the user
     * retains the other half, it is never exceeded.
     */
    public boolean isDue() {
        return owed() > capacity / 2 || (owed() > 0 && senderIsOut());
    }

    /** Returns the count for a packet that is about to be posted. */
    public int report() {
        reported = released;
        return reported;
    }
}
