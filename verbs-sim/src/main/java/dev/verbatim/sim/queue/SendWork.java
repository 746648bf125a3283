package dev.verbatim.sim.queue;

import dev.verbatim.sim.memory.Loan;
import dev.verbatim.sim.memory.SimRegion;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.inspect.CallSite;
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

    /** Where it was posted, if the run records lines. */
    public CallSite site = CallSite.UNKNOWN;

    /** When it was posted, if there are hazard checks or a trace. */
    public long postedNanos;

    private final int inlineBytes;

    SendWork(int inlineBytes) {
        this.inlineBytes = inlineBytes;
    }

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

    /** Becomes a request of one buffer. */
    public void setPlain(
            Opcode opcode,
            long id,
            SendFlags flags,
            SimRegion region,
            long offset,
            int length,
            long remoteAddress,
            int remoteKey) {
        begin(opcode, flags);
        request.id = id;
        request.setBuffer(region.address() + offset, length, region.localKey());
        request.hasImmediate = false;
        request.invalidates = false;
        request.remoteAddress = remoteAddress;
        request.remoteKey = remoteKey;
        if (flags.has(SendFlags.INLINE)) {
            region.readAsProgram(offset, reserveInline(length), length);
        }
    }

    void copyFrom(SendRequest posted) {
        begin(posted.opcode, posted.flags);
        request.copyBuffersFrom(posted);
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
            int length = (int) posted.totalBytes();
            System.arraycopy(posted.inlineData, 0, reserveInline(length), 0, length);
        }
    }

    // Storing a reference runs the collector's barrier, and these seldom change.
    @SuppressWarnings("ReferenceEquality") // Each combination of flags has one instance.
    private void begin(Opcode opcode, SendFlags flags) {
        if (hasFailed() || request.opcode != opcode || request.flags != flags) {
            status = CompletionStatus.SUCCESS;
            request.opcode = opcode;
            request.flags = flags;
        }
    }

    private byte[] reserveInline(int length) {
        if (request.inlineData.length < length) {
            request.inlineData = new byte[inlineBytes];
        }
        return request.inlineData;
    }

    public void fail(CompletionStatus failure, String why) {
        status = failure;
        explanation = why;
    }

    public boolean hasFailed() {
        return status != CompletionStatus.SUCCESS;
    }
}
