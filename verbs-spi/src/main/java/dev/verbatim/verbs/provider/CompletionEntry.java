package dev.verbatim.verbs.provider;

import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Opcode;
import org.jspecify.annotations.Nullable;

/** A reused record that a driver fills with one completion. For a failure, only the first five fields count. */
public final class CompletionEntry {
    /** The request's id. */
    public long id;

    /** How it ended. */
    public CompletionStatus status = CompletionStatus.SUCCESS;

    /** The local queue pair. */
    public int queuePairNumber;

    /** The device's own code for a failure. */
    public int vendorError;

    /** More about a failure, if the provider knows. */
    public @Nullable String detail;

    /** What was done. */
    public Opcode opcode = Opcode.SEND;

    /** The bytes that arrived. */
    public long byteCount;

    /** Whether {@link #immediateOrKey} is immediate data. */
    public boolean hasImmediate;

    /** Whether {@link #immediateOrKey} is an invalidated key. */
    public boolean hasInvalidatedKey;

    /** The immediate data or the invalidated key, in host order. */
    public int immediateOrKey;

    /** Whether a datagram came with a route header. */
    public boolean hasRouteHeader;

    /** A datagram's sender. */
    public int sourceQueuePairNumber;

    /** The LID of a datagram's sender. */
    public int sourceLid;

    /** A datagram's service level. */
    public int serviceLevel;

    /** Creates a blank entry. */
    public CompletionEntry() {}

    /** Takes over all fields of another entry. */
    public void copyFrom(CompletionEntry other) {
        id = other.id;
        queuePairNumber = other.queuePairNumber;
        vendorError = other.vendorError;
        byteCount = other.byteCount;
        hasImmediate = other.hasImmediate;
        hasInvalidatedKey = other.hasInvalidatedKey;
        immediateOrKey = other.immediateOrKey;
        hasRouteHeader = other.hasRouteHeader;
        sourceQueuePairNumber = other.sourceQueuePairNumber;
        sourceLid = other.sourceLid;
        serviceLevel = other.serviceLevel;
        // Storing a reference runs the collector's barrier, and these seldom change.
        if (status != other.status || opcode != other.opcode || status != CompletionStatus.SUCCESS) {
            status = other.status;
            opcode = other.opcode;
            detail = other.detail;
        }
    }
}
