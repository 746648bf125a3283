package dev.verbatim.sim.memory;

import java.util.LinkedHashSet;
import java.util.SequencedSet;

/**
 * The loans of one range that are alike to every check, so that the first can stand for all. Thousands of requests may
 * share one source, or one word for the results of atomics.
 */
final class LoanGroup {
    /** Of loans that are in no order among themselves. */
    static final int UNORDERED = -1;

    /**
     * What its loans have in common.
     *
     * @param home their region or, for operations, their scope
     * @param queuePair the one that fills them in order, or {@link #UNORDERED}
     */
    record Key(RangeIndex<LoanGroup> index, long start, long length, Loan.Kind kind, Object home, int queuePair) {}

    final Key key;
    final RangeIndex.Range<LoanGroup> range;
    final SequencedSet<Loan> loans = new LinkedHashSet<>(2);
    long deviceWrites;

    LoanGroup(Key key) {
        this.key = key;
        this.range = key.index.add(key.start, key.length, this);
    }

    /** Returns the oldest, which alone can be poisoned. */
    Loan first() {
        return loans.getFirst();
    }
}
