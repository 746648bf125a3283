package dev.verbatim.sim.memory;

import dev.verbatim.verbs.Hazard;
import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * One buffer that a request has lent to the device, watched until the request ends. A source is checksummed. The start
 * of a destination is poisoned, so that reading it early gives nonsense and writing it shows; it is restored before the
 * device writes, since a real device leaves alone the bytes that it does not fill.
 */
public final class Loan {
    static final int POISONED_BYTES = 256;

    private static final byte POISON = (byte) 0xDB;

    enum Kind {
        SOURCE,
        READ_TARGET,
        DESTINATION
    }

    final Kind kind;
    final Borrower borrower;
    final SimRegion region;
    final long address;
    final long length;

    /** The request's next buffer. */
    @Nullable
    Loan next;

    private final Loans loans;
    private boolean watching;
    private boolean overwritten;
    private long checksum;
    private long deviceWrites;
    private byte @Nullable [] underPoison;

    Loan(Loans loans, Kind kind, Borrower borrower, SimRegion region, long address, long length) {
        this.loans = loans;
        this.kind = kind;
        this.borrower = borrower;
        this.region = region;
        this.address = address;
        this.length = length;
    }

    /** Starts to watch the sources, or starts again: behind a fence, a request may send what a READ has fetched. */
    public void watchSources() {
        for (Loan loan = this; loan != null; loan = loan.next) {
            boolean onlyProgramWrote =
                    loan.watching && loan.kind == Kind.SOURCE && loan.deviceWrites == loan.region.deviceWrites();
            if (!onlyProgramWrote
                    && loan.kind != Kind.DESTINATION
                    && loan.region.checks(loan.changeHazard())
                    && loan.region.isUsable()) {
                loan.watching = true;
                loan.checksum = loan.checksum();
                loan.deviceWrites = loan.region.deviceWrites();
            }
        }
    }

    void poison() {
        underPoison = new byte[(int) Math.min(length, POISONED_BYTES)];
        region.read(address, underPoison, 0, underPoison.length);
        Arrays.fill(loans.scratch, 0, underPoison.length, POISON);
        region.writeUnseen(address, loans.scratch, underPoison.length);
    }

    boolean overlaps(Loan other) {
        return address < other.address + other.length && other.address < address + length;
    }

    /** Takes the poison off for a peer's WRITE, which is a mistake only if the device goes on to fill the buffer. */
    void makeWayFor(long writeAddress) {
        if (underPoison != null && writeAddress < address + underPoison.length) {
            inspectOne(true);
            overwritten = true;
        }
    }

    /** Checks the buffers and takes the poison off, as the device comes to use them. */
    public void inspect() {
        for (Loan loan = this; loan != null; loan = loan.next) {
            loan.inspectOne(true);
            if (loan.overwritten) {
                loan.reportChangedDestination();
            }
        }
    }

    /** Ends the loans; with a last check if the request has succeeded. */
    public void end(boolean succeeded) {
        for (Loan loan = this; loan != null; loan = loan.next) {
            loan.inspectOne(succeeded);
            loan.watching = false;
            loan.loans.end(loan);
        }
    }

    private void inspectOne(boolean report) {
        byte[] original = underPoison;
        underPoison = null;
        if (region.closed) {
            return;
        }
        if (!region.isMemoryAlive()) {
            if (report && kind != Kind.READ_TARGET) {
                region.raise(Hazard.MEMORY_RELEASED, "the arena of a buffer was closed under " + borrower);
            }
        } else if (original != null) {
            if (!restore(original) && report) {
                reportChangedDestination();
            }
        } else if (watching && report && hasChanged()) {
            region.raise(changeHazard(), describeChange());
        }
    }

    private void reportChangedDestination() {
        region.raise(
                Hazard.DESTINATION_CHANGED,
                "the buffer of " + borrower + ", was changed in flight, before the"
                        + " device filled it; it belongs to the device until the completion, even after a timeout");
    }

    // Bytes that were overwritten keep their new value, as they would without the poison.
    private boolean restore(byte[] original) {
        byte[] now = loans.scratch;
        region.read(address, now, 0, original.length);
        boolean intact = true;
        for (int i = 0; i < original.length; i++) {
            intact &= now[i] == POISON;
            now[i] = now[i] == POISON ? original[i] : now[i];
        }
        region.writeUnseen(address, now, original.length);
        return intact;
    }

    // Peers may race a READ with their own WRITEs and atomics, so only a change that no device made counts.
    private boolean hasChanged() {
        return (kind == Kind.SOURCE || deviceWrites == region.deviceWrites()) && checksum != checksum();
    }

    private Hazard changeHazard() {
        return kind == Kind.SOURCE ? Hazard.SOURCE_CHANGED : Hazard.READ_TARGET_CHANGED;
    }

    private String describeChange() {
        return kind == Kind.SOURCE
                ? "the source of " + borrower + ", was changed in flight; reuse it only after polling its completion"
                : "the program on " + region.domain.host.name() + " changed " + length + " bytes in flight under "
                        + borrower
                        + "; reuse such memory only after the peer has said that it is done, or its key is revoked";
    }

    private long checksum() {
        CRC32C sum = loans.sum;
        sum.reset();
        for (long done = 0; done < length; done += loans.scratch.length) {
            int count = (int) Math.min(loans.scratch.length, length - done);
            region.read(address + done, loans.scratch, 0, count);
            sum.update(loans.scratch, 0, count);
        }
        return sum.getValue();
    }
}
