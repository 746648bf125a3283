package dev.verbatim.onesided.firehose;

import static java.util.Objects.requireNonNull;

import dev.verbatim.onesided.control.Wire;
import dev.verbatim.vbuf.PinnedMemory;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The target's record of one peer's firehoses. */
final class Grants {
    private final Regions regions;
    private final Map<Long, Region> byId = new LinkedHashMap<>();
    private final ByWindow<Long> ids = new ByWindow<>();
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
        ids.add(region.block.window(), id);
        chargedBytes += chargeOf(region);
    }

    void giveUp(long id) {
        Wire.require(has(id), "it gave up a firehose that it does not hold");
        Region region = requireNonNull(byId.remove(id));
        ids.remove(region.block.window(), id);
        chargedBytes -= chargeOf(region);
        regions.release(region);
    }

    void giveUpWindow(long window) {
        ids.of(window).forEach(this::giveUp);
    }

    void giveUpAll() {
        List.copyOf(byId.keySet()).forEach(this::giveUp);
    }

    private static long chargeOf(Region region) {
        return PinnedMemory.chargeToRegister(region.memory.length(), region.memory.hcas());
    }
}
