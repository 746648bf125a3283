package dev.verbatim.sim.memory;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.provider.SendRequest;
import dev.verbatim.verbs.provider.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The buffers that one host's program has lent out. They are filed by where they really are, since two registrations may
 * cover the same memory. Real addresses decide only which buffers overlap, and that is the same in every run.
 */
public final class Loans {
    /** Memory that the program has given back to a library, or else only the regions that were registered with it. */
    public record Release(MemorySegment memory, boolean regionsOnly, Supplier<String> name, Object history) {}

    final byte[] scratch = new byte[4096];
    final CRC32C sum = new CRC32C();
    final String host;

    private final Scheduler scheduler;
    private final ResourceTracker resources;
    private final RangeIndex<Release> released = new RangeIndex<>();
    private final RangeIndex<LoanGroup> offHeap = new RangeIndex<>();
    private final IdentityHashMap<Object, RangeIndex<LoanGroup>> onHeap = new IdentityHashMap<>();

    private long lent;
    private int readTargets;

    /** The regions for which a check is waived. The waiver holds for operations on their memory too. */
    final RangeIndex<SimRegion> waivers = new RangeIndex<>();

    Loans(String host, Scheduler scheduler, ResourceTracker resources) {
        this.host = host;
        this.scheduler = scheduler;
        this.resources = resources;
    }

    /** Watches a request's buffers, leaving out those that the device is going to refuse anyway. */
    public static @Nullable Loan ofBuffers(Protection protection, WorkRequest request, Borrower.Request borrower) {
        boolean filled = borrower.opcode().fetches() || borrower.opcode().isReceive();
        Loan first = null;
        for (int buffer = request.bufferCount() - 1; buffer >= 0; buffer--) {
            SimRegion region = protection.checkBuffer(request, buffer, filled);
            if (region != null) {
                Dma memory = region.slice(request.address(buffer), request.length(buffer));
                Loan loan = protection
                        .host
                        .loans()
                        .lend(filled ? Loan.Kind.DESTINATION : Loan.Kind.SOURCE, borrower, memory, region);
                region.loans++;
                loan.next = first;
                first = loan;
            }
        }
        return first;
    }

    /** Puts the peer's memory that a READ is after at the head of the request's loans. */
    public static @Nullable Loan withReadTarget(
            @Nullable Loan others, Protection peer, int peerNumber, SendRequest read, Borrower borrower) {
        SimRegion region =
                peer.checkRemote(read.remoteKey, read.remoteAddress, read.totalBytes(), Access.REMOTE_READ, peerNumber);
        if (region == null) {
            return others;
        }
        Dma memory = region.slice(read.remoteAddress, read.totalBytes());
        Loan loan = peer.host.loans().lend(Loan.Kind.READ_TARGET, borrower, memory, region);
        loan.remoteKey = read.remoteKey;
        loan.next = others;
        return loan;
    }

    /** Watches all of the memory that an operation above verbs reads, or is going to fill. */
    public Loan ofOperation(MemorySegment memory, boolean filled, Borrower.Operation borrower) {
        Loan loan = lend(
                filled ? Loan.Kind.DESTINATION : Loan.Kind.SOURCE, borrower, new SegmentDma(scheduler, memory), null);
        loan.watch();
        return loan;
    }

    /** Reports every loan of released memory, present and future, until the result is run. */
    public Runnable forbid(Release release) {
        long start = release.memory.address();
        long length = release.memory.byteSize();
        for (LoanGroup group : offHeap.overlapping(start, length)) {
            group.loans().forEach(loan -> check(release, loan, " was released while it was lent to "));
        }
        RangeIndex.Range<Release> filed = released.add(start, length, release);
        return () -> released.remove(filed);
    }

    // A peer's READ is no doing of this program's.
    @SuppressWarnings({"ReferenceEquality", "MemorySegmentReferenceEquality"
    }) // Equal segments may have been registered apart.
    private void check(Release release, Loan loan, String what) {
        boolean concerned = !release.regionsOnly || (loan.region != null && loan.region.memory == release.memory);
        if (concerned
                && loan.kind != Loan.Kind.READ_TARGET
                && loan.memory.isAlive()
                && release.memory.scope().isAlive()) {
            raise(Hazard.USED_AFTER_RELEASE, loan, release.name.get() + what + loan.borrower + release.history);
        }
    }

    private Loan lend(Loan.Kind kind, Borrower borrower, Dma memory, @Nullable SimRegion region) {
        Loan loan = new Loan(this, lent++, kind, borrower, memory, region);
        readTargets += kind == Loan.Kind.READ_TARGET ? 1 : 0;
        Object array = memory.array();
        if (array == null) {
            for (Release release : released.overlapping(memory.realAddress(), memory.length())) {
                check(release, loan, " was used after its release by ");
            }
        }
        RangeIndex<LoanGroup> index = array == null ? offHeap : onHeap.computeIfAbsent(array, _ -> new RangeIndex<>());
        int queuePair = LoanGroup.UNORDERED;
        if (kind == Loan.Kind.DESTINATION && checks(Hazard.OVERLAPPING_DESTINATIONS, loan)) {
            queuePair = fillsInOrder(borrower);
            claim(loan, index);
        }
        LoanGroup.file(loan, index, queuePair);
        return loan;
    }

    private void claim(Loan destination, RangeIndex<LoanGroup> index) {
        boolean alone = true;
        for (LoanGroup group : index.overlapping(destination.memory.realAddress(), destination.memory.length())) {
            Loan earlier = group.first();
            // Memory that was freed under a loan may have been handed out again.
            if (earlier.kind == Loan.Kind.DESTINATION
                    && earlier.memory.isAlive()
                    && checks(Hazard.OVERLAPPING_DESTINATIONS, earlier)) {
                if (!areOrdered(earlier.borrower, destination.borrower)) {
                    raise(
                            Hazard.OVERLAPPING_DESTINATIONS,
                            destination,
                            "the buffer of " + destination.borrower + ", overlaps that of " + earlier.borrower
                                    + ", which is still in flight");
                    return;
                }
                alone = false;
            }
        }
        if (alone && checks(Hazard.DESTINATION_CHANGED, destination)) {
            destination.poison();
        }
    }

    // One queue pair's READs and atomics land in order, and often share a buffer for results that nobody wants.
    private static int fillsInOrder(Borrower borrower) {
        return borrower instanceof Borrower.Request request && request.opcode().fetches()
                ? request.queuePairNumber()
                : LoanGroup.UNORDERED;
    }

    private static boolean areOrdered(Borrower one, Borrower other) {
        return fillsInOrder(one) != LoanGroup.UNORDERED && fillsInOrder(one) == fillsInOrder(other);
    }

    /** Returns the loans of this host's requests that name a region, oldest first. */
    List<Loan> of(SimRegion region) {
        if (region.loans == 0) {
            return List.of();
        }
        List<Loan> found = offHeap.overlapping(region.realAddress(), region.length).stream()
                .flatMap(LoanGroup::loans)
                .filter(loan -> region.equals(loan.region) && loan.kind != Loan.Kind.READ_TARGET)
                .sorted(Comparator.comparingLong(loan -> loan.number))
                .toList();
        assert found.size() == region.loans : found.size() + " loans are filed, and " + region.loans + " counted";
        return found;
    }

    /** Tells the READs that come by a key that it opens its part of a region no longer. */
    void revoke(Grant grant, SimRegion region) {
        if (readTargets > 0) {
            Dma opened = region.slice(grant.address, grant.length);
            offHeap.overlapping(opened.realAddress(), opened.length()).stream()
                    .filter(group -> group.first().kind == Loan.Kind.READ_TARGET)
                    .flatMap(LoanGroup::loans)
                    .filter(loan -> loan.remoteKey == grant.remoteKey)
                    .forEach(Loan::revokeTarget);
        }
    }

    /** Tells the loans of a range that a device is about to write there. */
    void beforeDeviceWrite(long realAddress, int count) {
        if (!offHeap.isEmpty()) {
            for (LoanGroup group : offHeap.overlapping(realAddress, count)) {
                if (group.first().memory.isAlive()) {
                    group.deviceWrites++;
                    group.first().beforeDeviceWrite(realAddress);
                }
            }
        }
    }

    /** Names a borrower. A library may post long after the call that it serves, so that call is named too. */
    String name(Loan loan) {
        return operationUnder(loan, loan.kind)
                .map(operation -> operation.borrower + ", and of its " + loan.borrower)
                .orElseGet(loan.borrower::toString);
    }

    /** Returns the operation that has borrowed a request's memory, if there is one. */
    Optional<Loan> operationUnder(Loan request, Loan.Kind kind) {
        return offHeap
                .overlapping(request.memory.realAddress(), request.region == null ? 0 : request.memory.length())
                .stream()
                .map(LoanGroup::first)
                .filter(other -> other.region == null && other.kind == kind && other.memory.sharesScope(request.memory))
                .findFirst();
    }

    boolean checks(Hazard hazard, Loan loan) {
        if (loan.region != null) {
            return loan.region.checks(hazard);
        }
        return scheduler.hazardReporter.checks(hazard)
                && (loan.memory.array() != null
                        || waivers.overlapping(loan.memory.realAddress(), loan.memory.length()).stream()
                                .allMatch(region -> region.checks(hazard) || !region.isMemoryAlive()));
    }

    void raise(Hazard hazard, Loan loan, String description) {
        if (checks(hazard, loan)) {
            resources.raise(hazard, description);
        }
    }

    void end(Loan loan) {
        LoanGroup group = requireNonNull(loan.filed);
        group.remove(loan);
        Object array = loan.memory.array();
        if (array != null && group.index.isEmpty()) {
            onHeap.remove(array);
        }
        if (loan.kind == Loan.Kind.READ_TARGET) {
            readTargets--;
        } else if (loan.region != null) {
            loan.region.loans--;
        }
    }
}
