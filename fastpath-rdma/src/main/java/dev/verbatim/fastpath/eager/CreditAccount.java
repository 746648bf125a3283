package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.wire.Wire;

/** A sender's side of one window. Counts are cumulative and wrap, so a credit that is late or repeated does no harm. */
public final class CreditAccount {
    public final int capacity;

    private int spent = Wire.ORIGIN;
    private int returned = Wire.ORIGIN;

    public CreditAccount(int capacity) {
        this.capacity = capacity;
    }

    public int available() {
        return capacity - outstanding();
    }

    public int outstanding() {
        return spent - returned;
    }

    /** Returns the cumulative count of packets sent. */
    public int spent() {
        return spent;
    }

    /** Returns the highest cumulative count that the peer has reported. */
    public int returned() {
        return returned;
    }

    public void spend() {
        assert available() > 0;
        spent++;
    }

    /** Takes a count from the peer. */
    public void apply(int count) {
        int gained = count - returned;
        if (gained > 0) {
            Wire.require(gained <= outstanding(), "credit for packets that were never sent");
            returned = count;
        }
    }
}
