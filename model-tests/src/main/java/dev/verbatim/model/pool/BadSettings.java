package dev.verbatim.model.pool;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.pool.Call.expectThrows;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.vbuf.Allocator;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.Rails;
import dev.verbatim.vbuf.VbufPool;
import dev.verbatim.vbuf.VbufPoolBuilder;
import dev.verbatim.vbuf.cache.CacheCounters;
import dev.verbatim.vbuf.cache.RegistrationCache;
import dev.verbatim.vbuf.cache.RegistrationCacheBuilder;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.ProtectionDomain;
import java.util.List;
import java.util.Set;

/** Settings and sizes just out of range, each of which must be refused before anything is set up. */
final class BadSettings {
    private static final long TOO_LARGE = (1L << 52) + 1;

    private BadSettings() {}

    static void trySome(Machine machine, List<ProtectionDomain> domains, Generator generator) {
        Host host = machine.host;
        PinBudget budget = machine.budget.real;
        int hcas = domains.size();
        VbufPoolBuilder pool = VbufPool.builder(host, domains);
        RegistrationCacheBuilder cache = RegistrationCache.builder(host, domains);
        try (RegistrationCache plain = cache.build()) {
            expect("a new cache's counters", plain.counters(), new CacheCounters(0, 0, 0, 0, 0, 0, 0, 0));
        }
        List<Runnable> mistakes = List.of(
                () -> VbufPool.builder(host, List.of()),
                () -> pool.vbufBytes(0),
                () -> pool.vbufBytes(TOO_LARGE),
                () -> pool.initialVbufs(-1),
                () -> pool.initialVbufs(VbufPool.MAX_VBUFS + 1),
                () -> pool.growthVbufs(0),
                () -> pool.maxVbufs(0),
                () -> pool.rails(0),
                () -> pool.initialVbufs(3).maxVbufs(2).build(),
                () -> pool.initialVbufs(0)
                        .vbufBytes(TOO_LARGE / 2 + 1)
                        .growthVbufs(2)
                        .build(),
                () -> pool.initialVbufs(0)
                        .budget(PinBudget.of(Budget.toAllocate(12 << 10, hcas) - 1))
                        .build(),
                () -> new Rails(3, 2),
                () -> new Rails(1, 0),
                () -> RegistrationCache.builder(host, List.of()),
                () -> cache.maxIdleBytes(-1),
                () -> cache.maxIdleRegions(-1),
                () -> PinnedMemory.chargeToAllocate(TOO_LARGE, hcas),
                () -> PinnedMemory.chargeToRegister(0, hcas),
                () -> PinnedMemory.allocate(host, domains, 0, Set.of(), Allocator.standard(), budget),
                () -> PinnedMemory.tryAllocate(host, List.of(), 1, Set.of(), Allocator.standard(), budget),
                () -> PinnedMemory.register(List.of(), machine.scratch, Set.of(), budget),
                () -> PinnedMemory.tryRegister(domains, machine.scratch.asSlice(0, 0), Set.of(), budget));
        int mistake = generator.random().nextInt(mistakes.size());
        expectThrows("bad setting " + mistake, IllegalArgumentException.class, mistakes.get(mistake));
    }
}
