package dev.verbatim.sim.memory;

import dev.verbatim.verbs.Hazard;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One buffer that the program has lent out, watched until its request or operation ends. A source is checksummed. The
 * start of a destination is poisoned, so that reading it early gives nonsense and writing it shows; it is restored before
 * it is filled, since a real device leaves alone the bytes that it does not fill. Another process's memory is never poisoned, as it may be unmapped or reused by then: its start is only compared.
 */
public final class Loan {
    private static final int POISONED_BYTES = 256;
    private static final byte POISON = (byte) 0xDB;
    private static final byte[] ALL_ZERO = new byte[POISONED_BYTES];
    private static final byte[] ALL_POISON = new byte[POISONED_BYTES];

    static {
        Arrays.fill(ALL_POISON, POISON);
    }

    enum Kind {
        SOURCE(Hazard.SOURCE_CHANGED),
        READ_TARGET(Hazard.READ_TARGET_CHANGED),
        DESTINATION(Hazard.DESTINATION_CHANGED);

        final Hazard ofChange;

        Kind(Hazard ofChange) {
            this.ofChange = ofChange;
        }
    }

    /** Counts up from one loan of its host to the next. */
    final long number;

    final Kind kind;
    final Borrower borrower;
    final Dma memory;

    /** The region that a request named; null for an operation. */
    final @Nullable SimRegion region;

    /** The key by which a peer's READ reaches it. */
    int remoteKey;

    /** The request's next buffer. */
    @Nullable
    Loan next;

    /** Null once it has ended. */
    @Nullable
    LoanGroup filed;

    /** Its neighbours in that group. */
    @Nullable
    Loan older;

    @Nullable
    Loan newer;

    /** Whether it lies in a shared queue whose last queue pair has been closed. */
    boolean outOfReach;

    private final Loans loans;
    private boolean watching;
    private long deviceWritesSeen;
    private boolean overwritten;
    private boolean revoked;
    private boolean changedBeforeRevoked;
    private long checksum;
    private byte @Nullable [] underPoison;

    Loan(Loans loans, long number, Kind kind, Borrower borrower, Dma memory, @Nullable SimRegion region) {
        this.loans = loans;
        this.number = number;
        this.kind = kind;
        this.borrower = borrower;
        this.memory = memory;
        this.region = region;
    }

    /** Starts to watch the sources, or starts again: behind a fence, a request may send what a READ has fetched. */
    public void watchSources() {
        for (Loan loan = this; loan != null; loan = loan.next) {
            boolean onlyProgramWrote = loan.watching && loan.kind == Kind.SOURCE && !loan.deviceWrote();
            if (!onlyProgramWrote && loan.kind != Kind.DESTINATION) {
                loan.watch();
            }
        }
    }

    void watch() {
        if (!revoked && loans.checks(kind.ofChange, this) && memory.isAlive() && (region == null || !region.closed)) {
            watching = true;
            deviceWritesSeen = deviceWrites();
            checksum = checksum();
        }
    }

    public void setOutOfReach(boolean value) {
        for (Loan loan = this; loan != null; loan = loan.next) {
            loan.outOfReach = value;
        }
    }

    /** Gives a READ's target back to its owner. An answer that has left can still complete, so earlier changes count. */
    public void revokeTarget() {
        if (kind == Kind.READ_TARGET) {
            changedBeforeRevoked |= watching && memory.isAlive() && hasChanged();
            watching = false;
            revoked = true;
        }
    }

    void poison() {
        int count = (int) Math.min(memory.length(), POISONED_BYTES);
        memory.copy(false, 0, loans.scratch, 0, count);
        // Most receives are posted on fresh memory, and never filled.
        boolean fresh = Arrays.equals(loans.scratch, 0, count, ALL_ZERO, 0, POISONED_BYTES);
        underPoison = fresh ? ALL_ZERO : Arrays.copyOf(loans.scratch, count);
        if (!isReadOnly()) {
            memory.copy(true, 0, ALL_POISON, 0, count);
        }
    }

    private boolean isReadOnly() {
        return memory instanceof ForeignDma;
    }

    /** Takes the poison off for a peer's WRITE, which is a mistake only if the device goes on to fill the buffer. */
    void beforeDeviceWrite(long realAddress) {
        if (underPoison != null && realAddress < memory.realAddress() + underPoison.length) {
            inspectOne(true);
            overwritten = true;
        }
    }

    /** Checks the buffers and takes the poison off, as the device comes to use them. */
    public void inspect() {
        for (Loan loan = this; loan != null; loan = loan.next) {
            loan.inspectOne(true);
            if (loan.overwritten) {
                loan.reportChange();
            }
        }
    }

    /** Ends the loans; with a last check if the request has succeeded. */
    public void end(boolean succeeded) {
        for (Loan loan = this; loan != null; loan = loan.next) {
            if (loan.filed != null) {
                loan.inspectOne(succeeded);
                loan.watching = false;
                loan.loans.end(loan);
            }
        }
    }

    private long deviceWrites() {
        return filed == null ? 0 : filed.deviceWrites;
    }

    private boolean deviceWrote() {
        return deviceWrites() != deviceWritesSeen;
    }

    private void inspectOne(boolean report) {
        if (changedBeforeRevoked && report) {
            reportChange();
        } else if (region != null && region.closed) {
            underPoison = null;
        } else if (!memory.isAlive()) {
            underPoison = null;
            if (report && kind != Kind.READ_TARGET) {
                loans.raise(Hazard.MEMORY_RELEASED, this, "the arena of a buffer was closed under " + loans.name(this));
            }
        } else {
            boolean changed = watching && report && hasChanged();
            changed |= !restore(report);
            if (changed && report) {
                reportChange();
            }
        }
    }

    // Bytes that were overwritten keep their new value, as they would without the poison.
    private boolean restore(boolean compare) {
        byte[] original = underPoison;
        if (original == null) {
            return true;
        }
        underPoison = null;
        if (isReadOnly() && !compare) {
            return true;
        }
        byte[] now = loans.scratch;
        memory.copy(false, 0, now, 0, original.length);
        if (isReadOnly()) {
            return Arrays.equals(now, 0, original.length, original, 0, original.length);
        }
        if (Arrays.equals(now, 0, original.length, ALL_POISON, 0, original.length)) {
            memory.copy(true, 0, original, 0, original.length);
            return true;
        }
        for (int i = 0; i < original.length; i++) {
            now[i] = now[i] == POISON ? original[i] : now[i];
        }
        memory.copy(true, 0, now, 0, original.length);
        return false;
    }

    // Peers may race a READ with their own WRITEs and atomics, so only a change that no device made counts.
    private boolean hasChanged() {
        return (kind == Kind.SOURCE || !deviceWrote()) && checksum != checksum();
    }

    private void reportChange() {
        // A peer's READ is one of the ways in which a library sends.
        Optional<Loan> send = kind == Kind.READ_TARGET ? loans.operationUnder(this, Kind.SOURCE) : Optional.empty();
        if (send.isPresent()) {
            send.get().reportChange();
            return;
        }
        String name = loans.name(this);
        String cure = region == null ? "it has completed" : "polling its completion";
        loans.raise(
                kind.ofChange,
                this,
                switch (kind) {
                    case SOURCE -> "the source of " + name + ", was changed in flight; reuse it only after " + cure;
                    case READ_TARGET ->
                        "the program on " + loans.host + " changed " + memory.length() + " bytes in flight under "
                                + name + "; reuse such memory only after the peer has said that it is done, or its"
                                + " key is revoked";
                    case DESTINATION ->
                        "the buffer of " + name + ", was changed in flight, before the device filled it; it belongs"
                                + " to the device until the completion, even after a timeout";
                });
    }

    private long checksum() {
        CRC32C sum = loans.sum;
        sum.reset();
        for (long done = 0; done < memory.length(); done += loans.scratch.length) {
            int count = (int) Math.min(loans.scratch.length, memory.length() - done);
            memory.copy(false, done, loans.scratch, 0, count);
            sum.update(loans.scratch, 0, count);
        }
        return sum.getValue();
    }
}
