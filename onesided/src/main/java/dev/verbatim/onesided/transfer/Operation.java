package dev.verbatim.onesided.transfer;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.verbs.inspect.CallSite;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One call's work. Objects are reused. */
final class Operation {
    /** Names it until its end has been reported; 0 while the object is free. */
    long handle;

    AccessKind kind = AccessKind.WRITE;
    long offset;
    long length;
    MemorySegment local = MemorySegment.NULL;
    long localOffset;
    long operand;
    long replacement;

    /** How many bytes have been cut into pieces. */
    long cutBytes;

    /** Its unfinished pieces, and one more while it is being cut. */
    int unfinished;

    /** Whether the local memory has been looked for among what is registered. */
    boolean located;

    /** The registered memory that contains the local range, or null to copy. */
    @Nullable
    PinnedMemory pinned;

    /** The cache's reference, if that is where {@link #pinned} came from. */
    @Nullable
    Registration registration;

    @Nullable
    RuntimeException failure;

    /** Where the program started it, if the run records that. */
    CallSite site = CallSite.UNKNOWN;

    /** Null without hazard checks. */
    @Nullable
    Loan loan;

    private @Nullable Target target;

    void begin(AccessKind newKind, Target newTarget, long remoteOffset, long bytes) {
        kind = newKind;
        target = newTarget;
        offset = remoteOffset;
        length = bytes;
        cutBytes = 0;
        unfinished = 1;
        located = false;
        failure = null;
    }

    Target target() {
        return requireNonNull(target);
    }

    /** Returns the memory to copy to or from, if the device is not needed. */
    @Nullable
    MemorySegment mapped() {
        return kind.isAtomic() ? null : target().mapped();
    }

    /** Tells the hazard checks that the library or a device is about to write some of its local memory. */
    void beforeWrite(long position, long bytes) {
        if (loan != null) {
            loan.open(position, bytes);
        }
    }

    void afterWrite(long position, long bytes) {
        if (loan != null) {
            loan.watch(position, bytes);
        }
    }

    static String name(AccessKind kind) {
        return switch (kind) {
            case WRITE -> "a put";
            case READ -> "a get";
            case FETCH_ADD -> "a fetch-add";
            case COMPARE_SWAP -> "a compare-and-swap";
        };
    }

    /** Returns the words that follow an operation's name to say where it was started, or nothing. */
    static String started(CallSite site) {
        String place = site.toString();
        return place.isEmpty() ? "" : " (started" + place + ")";
    }

    void fail(RuntimeException cause) {
        if (failure == null) {
            failure = cause;
        }
    }

    @Override
    public String toString() {
        return name(kind) + " of " + length + " bytes at offset " + offset + " of rank " + target().rank();
    }
}
