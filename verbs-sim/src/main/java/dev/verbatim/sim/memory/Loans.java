package dev.verbatim.sim.memory;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.provider.SendRequest;
import dev.verbatim.verbs.provider.WorkRequest;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The buffers of one host that requests have lent to its devices. */
public final class Loans {
    final byte[] scratch = new byte[Ledger.PAGE_BYTES];
    final CRC32C sum = new CRC32C();

    // Destinations in here never overlap, so a newcomer need only be compared with the last one that starts before its
    // end.
    private final TreeMap<Long, Loan> destinations = new TreeMap<>();

    // Destinations that may share bytes with an earlier one, and so are neither in that map nor poisoned.
    private final Set<Loan> sharers = new LinkedHashSet<>();

    Loans() {}

    /** Watches a request's buffers, leaving out those that the device is going to refuse anyway. */
    public static @Nullable Loan ofBuffers(Protection protection, WorkRequest request, Borrower borrower) {
        boolean filled = borrower.opcode().fetches() || borrower.opcode().isReceive();
        Loan first = null;
        for (int buffer = request.bufferCount() - 1; buffer >= 0; buffer--) {
            long address = request.address(buffer);
            SimRegion region = protection.checkLocal(request.localKey(buffer), address, request.length(buffer), filled);
            if (region != null) {
                Loans loans = protection.host.loans();
                Loan loan = new Loan(
                        loans,
                        filled ? Loan.Kind.DESTINATION : Loan.Kind.SOURCE,
                        borrower,
                        region,
                        address,
                        request.length(buffer));
                region.loans.add(loan);
                if (filled) {
                    loans.addDestination(loan);
                }
                loan.next = first;
                first = loan;
            }
        }
        return first;
    }

    /** Adds the peer's memory that a READ is after to the request's loans. */
    public static @Nullable Loan withReadTarget(
            @Nullable Loan others, Protection peer, int peerNumber, SendRequest read, Borrower borrower) {
        SimRegion region =
                peer.checkRemote(read.remoteKey, read.remoteAddress, read.totalBytes(), Access.REMOTE_READ, peerNumber);
        if (region == null) {
            return others;
        }
        Loan loan = new Loan(
                peer.host.loans(), Loan.Kind.READ_TARGET, borrower, region, read.remoteAddress, read.totalBytes());
        loan.next = others;
        return loan;
    }

    private void addDestination(Loan loan) {
        if (!loan.region.checks(Hazard.OVERLAPPING_DESTINATIONS)) {
            return;
        }
        Loan earlier = overlapping(loan);
        if (earlier == null) {
            destinations.put(loan.address, loan);
            if (loan.region.checks(Hazard.DESTINATION_CHANGED)) {
                loan.poison();
            }
        } else if (areOrdered(earlier.borrower, loan.borrower)) {
            sharers.add(loan);
        } else {
            loan.region.raise(
                    Hazard.OVERLAPPING_DESTINATIONS,
                    "the buffer of " + loan.borrower + ", overlaps that of " + earlier.borrower
                            + ", which is still in flight");
        }
    }

    private @Nullable Loan overlapping(Loan loan) {
        Map.Entry<Long, Loan> below = destinations.lowerEntry(loan.address + loan.length);
        if (below != null && below.getValue().overlaps(loan)) {
            return below.getValue();
        }
        return sharers.isEmpty()
                ? null
                : sharers.stream().filter(loan::overlaps).findFirst().orElse(null);
    }

    /** Keeps the poison of waiting destinations from mixing with what a device is about to write. */
    void beforeDeviceWrite(long address, int count) {
        if (count == 0 || destinations.isEmpty()) {
            return;
        }
        Map.Entry<Long, Loan> entry = destinations.lowerEntry(address + count);
        while (entry != null && entry.getKey() + entry.getValue().length > address) {
            entry.getValue().makeWayFor(address);
            entry = destinations.lowerEntry(entry.getKey());
        }
    }

    // One queue pair's READs and atomics land in order, and often share a buffer for results that nobody wants.
    private static boolean areOrdered(Borrower earlier, Borrower later) {
        return earlier.opcode().fetches()
                && later.opcode().fetches()
                && earlier.queuePairNumber() == later.queuePairNumber();
    }

    void end(Loan loan) {
        loan.region.loans.remove(loan);
        if (loan.kind == Loan.Kind.DESTINATION) {
            destinations.remove(loan.address, loan);
            sharers.remove(loan);
        }
    }
}
