package dev.verbatim.sim.queue;

import dev.verbatim.sim.memory.Loan;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.provider.SendRequest;
import org.jspecify.annotations.Nullable;

/** A request in a send queue, with how far the device has got with it. */
public final class SendWork {
    public final SendRequest request = new SendRequest();

    /** The sequence number of its first packet, counted without wrapping. */
    public long firstPsn;

    /** The sequence number after its last packet. */
    public long endPsn;

    /** A local failure, which is reported when all earlier requests have completed. */
    public CompletionStatus status = CompletionStatus.SUCCESS;

    public String explanation = "";

    /** Its buffers, while hazard checks watch them. */
    public @Nullable Loan loan;

    public void inspectBuffers() {
        if (loan != null) {
            loan.inspect();
        }
    }

    void endLoan(boolean succeeded) {
        if (loan != null) {
            loan.end(succeeded);
            loan = null;
        }
    }

    void copyFrom(SendRequest posted) {
        status = CompletionStatus.SUCCESS;
        request.copyBuffersFrom(posted);
        request.opcode = posted.opcode;
        request.flags = posted.flags;
        request.hasImmediate = posted.hasImmediate;
        request.immediate = posted.immediate;
        request.invalidates = posted.invalidates;
        request.remoteAddress = posted.remoteAddress;
        request.remoteKey = posted.remoteKey;
        request.compareOrAdd = posted.compareOrAdd;
        request.swap = posted.swap;
        request.destination = posted.destination;
        request.destinationNumber = posted.destinationNumber;
        request.queueKey = posted.queueKey;
        if (posted.opcode == Opcode.BIND_WINDOW) {
            request.window = posted.window;
            request.boundRegion = posted.boundRegion;
            request.boundLength = posted.boundLength;
            request.boundRights = posted.boundRights;
        }
        if (posted.flags.has(SendFlags.INLINE)) {
            if (request.inlineData.length < posted.totalBytes()) {
                request.inlineData = new byte[posted.inlineData.length];
            }
            System.arraycopy(posted.inlineData, 0, request.inlineData, 0, (int) posted.totalBytes());
        }
    }

    public void fail(CompletionStatus failure, String why) {
        status = failure;
        explanation = why;
    }

    public boolean hasFailed() {
        return status != CompletionStatus.SUCCESS;
    }
}
