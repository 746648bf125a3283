package dev.verbatim.onesided.firehose;

import static java.util.Objects.requireNonNull;

import dev.verbatim.onesided.device.PinAccount;
import dev.verbatim.onesided.device.Rights;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The regions that a target has pinned. In each block, those that new firehoses can get neither overlap nor touch. One
 * without references is a victim: it stays pinned until the budget needs its room, the oldest going first.
 */
final class Regions {
    private final List<ProtectionDomain> domains;
    private final int regionBytes;
    private final PinAccount account;
    private final Runnable localEviction;
    private final Map<Region.Block, List<Region>> current = new HashMap<>();
    private final ByWindow<Region> currentByWindow = new ByWindow<>();
    private final Set<Region> victims = new LinkedHashSet<>();
    private long pagesPinned;
    private long pagesUnpinned;

    /** The local eviction unpins what else the rank can spare. */
    Regions(List<ProtectionDomain> domains, int regionBytes, PinAccount account, Runnable localEviction) {
        this.domains = domains;
        this.regionBytes = regionBytes;
        this.account = account;
        this.localEviction = localEviction;
    }

    /**
     * Takes a reference to a region that contains a range of pages in one block.
     *
     * @throws VerbsException if it cannot be pinned
     */
    Region acquire(long window, MemorySegment memory, long start, long end, PinBudget budget) {
        Region.Block block = new Region.Block(window, start / regionBytes);
        List<Region> neighbours = current.getOrDefault(block, List.of()).stream()
                .filter(region -> region.start <= end && region.end >= start)
                .toList();
        for (Region region : neighbours) {
            if (region.start <= start && region.end >= end) {
                victims.remove(region);
                region.references++;
                return region;
            }
        }
        long from = neighbours.stream().mapToLong(region -> region.start).reduce(start, Math::min);
        long to = neighbours.stream().mapToLong(region -> region.end).reduce(end, Math::max);
        neighbours.forEach(this::supersede);
        PinEvent event = new PinEvent();
        event.begin();
        Region region = new Region(block, from, pin(memory.asSlice(from, to - from), budget));
        event.finish(region, true);
        pagesPinned += Pages.in(to - from);
        account.notePeak();
        current.computeIfAbsent(block, _ -> new ArrayList<>(1)).add(region);
        currentByWindow.add(window, region);
        region.references++;
        return region;
    }

    void release(Region region) {
        if (--region.references > 0) {
            return;
        }
        if (region.superseded) {
            unpin(region);
        } else {
            victims.add(region);
        }
    }

    void evictVictims() {
        List.copyOf(victims).forEach(this::supersede);
    }

    void evictVictimsOf(long window) {
        currentByWindow.of(window).stream().filter(victims::contains).forEach(this::supersede);
    }

    long victimBytes() {
        return victims.stream()
                .mapToLong(region -> region.memory.chargedBytes())
                .sum();
    }

    long pagesPinned() {
        return pagesPinned;
    }

    long pagesUnpinned() {
        return pagesUnpinned;
    }

    private PinnedMemory pin(MemorySegment pages, PinBudget budget) {
        Set<Access> rights = Rights.forWindow(pages, domains);
        PinnedMemory pinned = PinnedMemory.tryRegister(domains, pages, rights, budget);
        while (pinned == null && !victims.isEmpty()) {
            supersede(victims.iterator().next());
            pinned = PinnedMemory.tryRegister(domains, pages, rights, budget);
        }
        if (pinned != null) {
            return pinned;
        }
        localEviction.run();
        return PinnedMemory.register(domains, pages, rights, budget);
    }

    private void supersede(Region region) {
        region.superseded = true;
        currentByWindow.remove(region.block.window(), region);
        List<Region> others = requireNonNull(current.get(region.block));
        others.remove(region);
        if (others.isEmpty()) {
            current.remove(region.block);
        }
        if (victims.remove(region)) {
            unpin(region);
        }
    }

    private void unpin(Region region) {
        PinEvent event = new PinEvent();
        event.begin();
        region.memory.close();
        event.finish(region, false);
        pagesUnpinned += Pages.in(region.end - region.start);
    }
}
