package dev.verbatim.onesided.device;

import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.verbs.VerbsException;
import java.util.ArrayList;
import java.util.List;

/**
 * Everything that a rank pins, under one limit. What is pinned for good is charged directly. Local pins and firehoses
 * come and go, so each has a budget set aside, and neither can take what the other was promised.
 */
public final class PinAccount {
    private final int pageBytes;
    private final PinBudget total;
    private final List<PinBudget> setAside = new ArrayList<>();
    private long peakBytes;

    public PinAccount(long limitBytes, int pageBytes) {
        this.pageBytes = pageBytes;
        total = PinBudget.of(limitBytes, pageBytes);
    }

    /** Returns the budget for memory that stays pinned. */
    public PinBudget total() {
        return total;
    }

    /** Throws with the cure unless the bytes are there for a purpose. */
    public void require(long bytes, String purpose) {
        if (bytes > total.availableBytes()) {
            throw new VerbsException(
                    VerbsException.Reason.PIN_LIMIT,
                    "cannot pin " + bytes + " bytes for " + purpose + ": " + total.availableBytes()
                            + " are left of the pin limit of " + total.limitBytes() + "; raise the limit");
        }
    }

    /** Charges for memory that is pinned elsewhere. */
    public void charge(long bytes, String purpose) {
        require(bytes, purpose);
        total.tryReserve(bytes);
    }

    public PinBudget setAside(long bytes, String purpose) {
        charge(bytes, purpose);
        setAside.add(PinBudget.of(bytes, pageBytes));
        return setAside.getLast();
    }

    public void takeBack(PinBudget unused) {
        setAside.remove(unused);
        total.release(unused.limitBytes());
    }

    public long pinnedBytes() {
        long bytes = total.reservedBytes();
        for (int index = 0; index < setAside.size(); index++) {
            bytes -= setAside.get(index).availableBytes();
        }
        return bytes;
    }

    /** Must follow each pin. */
    public void notePeak() {
        peakBytes = Math.max(peakBytes, pinnedBytes());
    }

    public long peakBytes() {
        notePeak();
        return peakBytes;
    }
}
