package dev.verbatim.sim.memory;

import static java.util.Objects.requireNonNull;

import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The loans of one range that are alike to every check, so that the first can stand for all. Thousands of requests may
 * share one source, or one word for the results of atomics. The links are in the loans, oldest first.
 */
final class LoanGroup {
    /** Of loans that are in no order among themselves. */
    static final int UNORDERED = -1;

    final RangeIndex<LoanGroup> index;
    long deviceWrites;

    /** The queue pair that fills them in order, or {@link #UNORDERED}. */
    private final int queuePair;

    private final RangeIndex.Range<LoanGroup> range;
    private @Nullable Loan first;
    private @Nullable Loan last;

    private LoanGroup(RangeIndex<LoanGroup> index, Dma memory, int queuePair) {
        this.index = index;
        this.queuePair = queuePair;
        this.range = index.add(memory.realAddress(), memory.length(), this);
    }

    /** Adds a loan to the group of its like, or to a new one. */
    static void file(Loan loan, RangeIndex<LoanGroup> index, int queuePair) {
        LoanGroup found = index.find(
                loan.memory.realAddress(),
                loan.memory.length(),
                group -> group.queuePair == queuePair && areAlike(group.first(), loan));
        (found != null ? found : new LoanGroup(index, loan.memory, queuePair)).append(loan);
    }

    private static boolean areAlike(Loan one, Loan other) {
        return one.kind == other.kind
                && Objects.equals(one.region, other.region)
                && one.memory.sharesScope(other.memory);
    }

    private void append(Loan loan) {
        loan.filed = this;
        loan.older = last;
        if (last == null) {
            first = loan;
        } else {
            last.newer = loan;
        }
        last = loan;
    }

    /** Removes a loan. With the last, the group leaves its index. */
    void remove(Loan loan) {
        assert equals(loan.filed) : loan.borrower;
        if (loan.older == null) {
            first = loan.newer;
        } else {
            loan.older.newer = loan.newer;
        }
        if (loan.newer == null) {
            last = loan.older;
        } else {
            loan.newer.older = loan.older;
        }
        loan.filed = null;
        loan.older = null;
        loan.newer = null;
        if (first == null) {
            index.remove(range);
        }
    }

    /** Returns the oldest, which alone can be poisoned. */
    Loan first() {
        return requireNonNull(first);
    }

    Stream<Loan> loans() {
        return Stream.iterate(first(), Objects::nonNull, loan -> loan.newer);
    }
}
