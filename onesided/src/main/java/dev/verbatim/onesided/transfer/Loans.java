package dev.verbatim.onesided.transfer;

import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.TreeMap;

/**
 * The hazard checks on local memory. A loan lasts until a call tells the program that its operation is complete, however
 * early it really was, since on another path or another day it would not have been.
 */
final class Loans {
    /** A destination, and the number of loans on it. Atomics may share one, for results that nobody wants. */
    private static final class Claim {
        final Loan first;
        int loans = 1;

        Claim(Loan first) {
            this.first = first;
        }
    }

    private final Inspector inspector;
    private final int maxPending;
    private final SequencedMap<Long, Loan> ended = new LinkedHashMap<>();

    /** The claims within each array or arena, by address. They never overlap. */
    private final IdentityHashMap<Object, TreeMap<Long, Claim>> claims = new IdentityHashMap<>();

    private final Map<Long, Claim> claimOfHandle = new HashMap<>();
    private int running;

    Loans(Inspector inspector, int maxPending) {
        this.inspector = inspector;
        this.maxPending = maxPending;
    }

    Loan begin(Operation operation) {
        // A start that finds room tells the program that no more than this can be pending.
        if (running + ended.size() == maxPending) {
            giveBack(ended.firstEntry().getKey());
        }
        Loan loan = new Loan(inspector, operation);
        running++;
        if (!loan.kind.fetches() || claim(loan)) {
            loan.watch(0, operation.length);
        }
        return loan;
    }

    void operationEnded(Loan loan, boolean succeeded) {
        running--;
        if (succeeded) {
            ended.put(loan.handle, loan);
        } else {
            end(loan, false);
        }
    }

    /** Ends the loan of an operation that is over, if it has one still. */
    void giveBack(long handle) {
        Loan loan = ended.remove(handle);
        if (loan != null) {
            end(loan, true);
        }
    }

    /** Ends the loans of the operations that are over on a rank, or on {@link Transfers#ALL}. */
    void giveBackAll(int rank, boolean check) {
        ended.values().removeIf(loan -> {
            boolean covered = rank == Transfers.ALL || rank == loan.rank;
            if (covered) {
                end(loan, check);
            }
            return covered;
        });
    }

    /** Returns whether the loan has its destination to itself. */
    private boolean claim(Loan loan) {
        long address = loan.memory.address();
        TreeMap<Long, Claim> near = claims.computeIfAbsent(homeOf(loan.memory), _ -> new TreeMap<>());
        Map.Entry<Long, Claim> below = near.lowerEntry(address + loan.memory.byteSize());
        if (below == null || below.getKey() + below.getValue().first.memory.byteSize() <= address) {
            Claim claim = new Claim(loan);
            near.put(address, claim);
            claimOfHandle.put(loan.handle, claim);
            return true;
        }
        Claim taken = below.getValue();
        taken.loans++;
        claimOfHandle.put(loan.handle, taken);
        if (!loan.kind.isAtomic() || !taken.first.kind.isAtomic() || below.getKey() != address) {
            inspector.raise(
                    Hazard.OVERLAPPING_DESTINATIONS,
                    "the destination of " + loan + " overlaps that of " + taken.first
                            + ", which no call has completed yet");
        }
        taken.first.open(0, taken.first.memory.byteSize());
        return false;
    }

    private void end(Loan loan, boolean check) {
        loan.end(check);
        Claim claim = claimOfHandle.remove(loan.handle);
        if (claim != null && --claim.loans == 0) {
            claims.computeIfPresent(homeOf(loan.memory), (_, near) -> {
                near.remove(claim.first.memory.address());
                return near.isEmpty() ? null : near;
            });
        }
    }

    private static Object homeOf(MemorySegment memory) {
        return memory.heapBase().orElse(memory.scope());
    }
}
