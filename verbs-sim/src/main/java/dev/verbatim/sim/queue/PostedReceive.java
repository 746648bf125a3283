package dev.verbatim.sim.queue;

import dev.verbatim.sim.memory.Loan;
import dev.verbatim.verbs.provider.WorkRequest;
import org.jspecify.annotations.Nullable;

/** A receive, with its buffers while hazard checks watch them. */
final class PostedReceive extends WorkRequest {
    @Nullable
    Loan loan;

    void takeOver(PostedReceive other) {
        copyBuffersFrom(other);
        loan = other.loan;
        other.loan = null;
    }

    void endLoan(boolean succeeded) {
        if (loan != null) {
            loan.end(succeeded);
            loan = null;
        }
    }
}
