package dev.verbatim.model.conformance;

import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.function.ToIntFunction;

/** The ways in which a key can fail to cover a buffer. Local and remote keys obey the same rule. */
enum KeyFault {
    MADE_UP("%s_bad_%s"),
    STALE("%s_stale_%s"),
    OTHER_DOMAIN("%s_other_pd/%s"),
    PAST_THE_END("%s_over_by_one/%s"),
    BEFORE_THE_START("%s_before_start/%s");

    private final String scenario;

    KeyFault(String scenario) {
        this.scenario = scenario;
    }

    String scenario(String key, Object use) {
        return scenario.formatted(key, use);
    }

    /**
     * Returns a range that starts an end's memory, or lies just beside that start, with a key that has this fault.
     *
     * @param key picks the local or the remote key
     */
    RemoteRegion range(Rig rig, End owner, int bytes, ToIntFunction<MemoryRegion> key) {
        MemorySegment memory = owner.region.segment();
        ProtectionDomain domain = this == OTHER_DOMAIN ? rig.otherDomain() : rig.domain();
        // The range stays aligned for atomics, and inside pinned pages: it is the region that falls one byte short.
        MemoryRegion region = rig.own(domain.register(
                switch (this) {
                    case PAST_THE_END -> memory.asSlice(0, bytes - 1L);
                    case BEFORE_THE_START -> memory.asSlice(1);
                    case MADE_UP, STALE, OTHER_DOMAIN -> memory;
                },
                rig.usualRights()));
        int realKey = key.applyAsInt(region);
        RemoteRegion range = new RemoteRegion(
                region.address() - (this == BEFORE_THE_START ? 1 : 0),
                bytes,
                this == MADE_UP ? End.madeUpKey(realKey) : realKey);
        if (this == STALE) {
            region.close();
        }
        return range;
    }
}
