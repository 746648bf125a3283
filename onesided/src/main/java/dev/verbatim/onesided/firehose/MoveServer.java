package dev.verbatim.onesided.firehose;

import static java.util.Objects.requireNonNull;

import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.control.Wire;
import dev.verbatim.onesided.device.PinAccount;
import dev.verbatim.onesided.device.Rights;
import dev.verbatim.onesided.device.Settings;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The target's side. It answers each move at once and never takes a firehose back, since every quota fits its budget. */
public final class MoveServer {
    private static final long BUDGET_WITHOUT_LIMIT_BYTES = 64L << 20;

    private record Budget(PinBudget pins, Shares shares) {}

    private final Settings settings;
    private final Peers peers;
    private final PinAccount account;
    private final Regions regions;
    private final Grants[] grants;
    private final Map<Long, MemorySegment> windows = new HashMap<>();
    private @Nullable Budget budget;
    private long served;

    /** The local eviction unpins what else the rank can spare. */
    public MoveServer(
            Settings settings,
            Peers peers,
            List<ProtectionDomain> domains,
            PinAccount account,
            Runnable localEviction) {
        this.settings = settings;
        this.peers = peers;
        this.account = account;
        this.regions = new Regions(domains, settings.regionBytes(), account, localEviction);
        this.grants = new Grants[peers.size()];
        Arrays.setAll(grants, _ -> new Grants(regions));
    }

    /** Starts to serve a window. The first one sets the budget aside. */
    public void open(long window, MemorySegment memory) {
        if (budget == null) {
            long left = settings.pinLimitBytes() == Settings.UNLIMITED
                    ? BUDGET_WITHOUT_LIMIT_BYTES
                    : account.total().availableBytes();
            Shares shares = Shares.of(
                    settings.firehoseBytes() == 0 ? left : settings.firehoseBytes(),
                    peers.size(),
                    settings.regionCharge());
            budget = new Budget(account.setAside(shares.budgetBytes(), "firehoses"), shares);
        }
        windows.put(window, memory);
    }

    /** Unpins all of a window. The last one gives the budget back. */
    public void close(long window) {
        windows.remove(window);
        for (Grants each : grants) {
            each.giveUpWindow(window);
        }
        regions.evictVictimsOf(window);
        if (windows.isEmpty() && budget != null) {
            account.takeBack(budget.pins());
            budget = null;
        }
    }

    public long quotaOf(int rank) {
        if (budget == null) {
            return 0;
        }
        return rank == peers.ownRank()
                ? budget.shares().ownBytes()
                : budget.shares().peerBytes();
    }

    /** Unpins the regions that no peer holds, for the sake of something that the system would not pin. */
    public void evictVictims() {
        regions.evictVictims();
    }

    Moved serve(int rank, Move move) {
        served++;
        move.givenUp().forEach(grants[rank]::giveUp);
        MemorySegment memory = windows.get(move.window());
        if (memory == null) {
            return new Moved.Refused(
                    move.id(), new VerbsException(VerbsException.Reason.NOT_FOUND, "the window has been freed"));
        }
        check(rank, move, memory);
        try {
            Region region = grant(move, memory);
            grants[rank].add(move.id(), region);
            return new Moved.Granted(move.id(), region.start, Rights.handleOf(region.memory));
        } catch (VerbsException refused) {
            return new Moved.Refused(move.id(), refused);
        } catch (IllegalStateException | WrongThreadException unusable) {
            return new Moved.Refused(
                    move.id(),
                    new VerbsException(VerbsException.Reason.BAD_MEMORY, "its memory is unusable: " + unusable));
        }
    }

    void forget(int rank) {
        grants[rank].giveUpAll();
    }

    public long served() {
        return served;
    }

    public long granted() {
        return Arrays.stream(grants).mapToLong(each -> each.regions().size()).sum();
    }

    public long pagesPinned() {
        return regions.pagesPinned();
    }

    public long pagesUnpinned() {
        return regions.pagesUnpinned();
    }

    /** Recounts references and charges. */
    public void audit() {
        Map<Region, Integer> holders = new LinkedHashMap<>();
        boolean sound = true;
        for (int rank = 0; rank < grants.length; rank++) {
            grants[rank].regions().forEach(region -> holders.merge(region, 1, Integer::sum));
            sound &= grants[rank].chargedBytes() <= quotaOf(rank);
        }
        long bytes = regions.victimBytes();
        for (Map.Entry<Region, Integer> held : holders.entrySet()) {
            sound &= held.getKey().references == held.getValue();
            bytes += held.getKey().memory.chargedBytes();
        }
        long booked = budget == null ? 0 : budget.pins().reservedBytes();
        if (!sound || bytes != booked) {
            throw new IllegalStateException("the regions of rank " + peers.ownRank() + " do not add up: they pin "
                    + bytes + " bytes, booked as " + booked + (sound ? "" : ", and a count or a quota is wrong"));
        }
    }

    private void check(int rank, Move move, MemorySegment memory) {
        long offset = move.offset();
        Wire.require(
                offset >= 0 && move.length() > 0 && move.length() <= memory.byteSize() - offset,
                "it asked for a range outside the window");
        Wire.require(
                offset % settings.regionBytes() + move.length() <= settings.regionBytes(),
                "it asked for more than a region");
        Wire.require(
                move.payload().remaining() <= (memory.isReadOnly() ? 0 : move.length()),
                "it sent bytes that it may not write");
        Wire.require(!grants[rank].has(move.id()), "it named two firehoses alike");
        // The peer may count in smaller pages than this host has.
        Wire.require(
                grants[rank].chargedBytes() + PinnedMemory.chargeToRegister(settings.regionBytes(), settings.hcas())
                        <= quotaOf(rank),
                "it went beyond its quota");
    }

    /** Pinning comes first, as it proves that the pages are there to be written. */
    private Region grant(Move move, MemorySegment memory) {
        Region region = regions.acquire(
                move.window(),
                memory,
                Pages.floor(move.offset()),
                Pages.ceiling(move.offset() + move.length(), memory.byteSize()),
                requireNonNull(budget).pins());
        try {
            if (move.payload().hasRemaining()) {
                memory.asSlice(move.offset()).copyFrom(MemorySegment.ofBuffer(move.payload()));
            }
            return region;
        } catch (RuntimeException unusable) {
            regions.release(region);
            throw unusable;
        }
    }
}
