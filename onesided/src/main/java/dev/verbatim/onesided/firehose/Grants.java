package dev.verbatim.onesided.firehose;

import static java.util.Objects.requireNonNull;

import dev.verbatim.onesided.control.Wire;
import dev.verbatim.vbuf.PinnedMemory;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/** The target's record of one peer's firehoses. */
final class Grants {
    private final Regions regions;
    private final Map<Long, Region> byId = new LinkedHashMap<>();
    private long chargedBytes;

    Grants(Regions regions) {
        this.regions = regions;
    }

    long chargedBytes() {
        return chargedBytes;
    }

    Collection<Region> regions() {
        return byId.values();
    }

    boolean has(long id) {
        return byId.containsKey(id);
    }

    /** Takes over a reference. */
    void add(long id, Region region) {
        byId.put(id, region);
        chargedBytes += chargeOf(region);
    }

    void giveUp(long id) {
        Wire.require(has(id), "it gave up a firehose that it does not hold");
        Region region = requireNonNull(byId.remove(id));
        chargedBytes -= chargeOf(region);
        regions.release(region);
    }

    void giveUpAll(Predicate<Region> ended) {
        byId.entrySet().stream()
                .filter(grant -> ended.test(grant.getValue()))
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::giveUp);
    }

    private static long chargeOf(Region region) {
        return PinnedMemory.chargeToRegister(region.memory.length(), region.memory.hcas());
    }
}
