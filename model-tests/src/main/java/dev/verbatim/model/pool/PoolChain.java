package dev.verbatim.model.pool;

import static dev.verbatim.model.chain.Expectations.expect;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.verbs.Device;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Applies actions to a pool, a registration cache and blocks of pinned memory that share one budget, and to their models.
 * It throws an {@link AssertionError} as soon as a result, an exception, a counter, a byte, or the number of open regions
 * and arenas is not what the models say. That holds after damage too: only a transfer may then fail.
 */
public final class PoolChain implements AutoCloseable {
    private final Machine machine;
    private final List<Loopback> poolHcas;

    /** Apart from the pool's, which a checkpoint closes. */
    private final List<Loopback> otherHcas;

    private final BlockHarness blocks;
    private final List<HeldVbuf> staleVbufs = new ArrayList<>();
    private @Nullable PoolHarness pool;
    private @Nullable CacheHarness cache;
    private int poolsOpened;
    private int cachesOpened;

    /**
     * Sets up on devices of one host.
     *
     * @param injections the faults that have struck so far
     */
    public PoolChain(List<Device> devices, PoolSetup setup, Supplier<List<Injection>> injections) {
        machine = new Machine(devices, setup, injections);
        poolHcas = machine.openHcas();
        otherHcas = machine.openHcas();
        blocks = new BlockHarness(machine, otherHcas);
    }

    /** Takes one step, whose details are drawn from the seed. */
    public void apply(PoolAction action, long seed) {
        Generator generator = new Generator(new SplittableRandom(seed));
        machine.generator = generator;
        switch (action) {
            case ACQUIRE -> withPool(open -> open.acquire(generator));
            case ACQUIRE_MANY -> withPool(open -> open.acquireMany(generator));
            case RELEASE -> withPool(open -> open.release(generator));
            case LOOK_UP -> withPool(open -> open.lookUp(generator));
            case DESCRIBE -> withVbuf(HeldVbuf::describe);
            case SEND -> withVbuf(HeldVbuf::send);
            case POST -> withVbuf(HeldVbuf::post);
            case USE_VIEW -> withVbuf(HeldVbuf::useView);
            case USE_RING_SLOT -> withPool(open -> open.useRingSlot(generator));
            case USE_STALE_VBUF -> withPool(open -> open.useStale(generator));
            case MISUSE_POOL -> withPool(open -> open.misuse(generator));
            case CHECKPOINT -> withPool(open -> open.checkpoint(generator));
            case WAIT ->
                machine.nanoTime += generator.pick(1L, PoolModel.GROWTH_PAUSE_NANOS - 1, PoolModel.GROWTH_PAUSE_NANOS);
            case RACE_ON_POOL -> withPool(open -> open.race(generator));
            case CLOSE_POOL -> closePool();
            case REGISTER -> cache().acquire(generator);
            case UNREGISTER -> cache().release(generator);
            case CARRY -> cache().carry(generator);
            case MANAGE_CACHE -> cache().manage(generator);
            case REPLACE_MEMORY -> cache().replaceBlock(generator);
            case FLOOD_WITH_BAD_MEMORY -> cache().floodWithBadMemory(generator);
            case MISUSE_CACHE -> cache().misuse(generator);
            case RACE_ON_CACHE -> cache().race(generator);
            case CLOSE_CACHE -> closeCache();
            case PIN_BLOCK -> blocks.create(generator);
            case USE_BLOCK -> blocks.use(generator);
            case SHARE_BUDGET -> machine.budget.share(generator);
            case MISUSE_BUDGET -> machine.budget.misuse();
            case BAD_SETTING -> BadSettings.trySome(machine, machine.domainsOf(otherHcas), generator);
            case LEND_VIEW -> Lending.lend(machine, generator);
            case COPY_BYTES -> Lending.copy(machine, generator);
        }
        check();
    }

    /** Closes all that the library holds, and checks that nothing stays open or charged. */
    public void finish() {
        closePool();
        closeCache();
        blocks.close(machine.generator);
        machine.budget.giveBack();
        check();
        expect("the bytes reserved at the end", machine.budget.real.reservedBytes(), 0L);
    }

    /** Returns what the chain has brought about so far. */
    public Set<PoolOutcome> reached() {
        return Collections.unmodifiableSet(machine.reached);
    }

    private void withPool(Consumer<PoolHarness> use) {
        if (pool == null) {
            List<PoolShape> shapes = machine.setup.pools();
            pool = PoolHarness.open(machine, shapes.get(poolsOpened++ % shapes.size()), poolHcas, staleVbufs);
        }
        if (pool != null) {
            use.accept(pool);
        }
    }

    private void withVbuf(BiConsumer<HeldVbuf, Generator> use) {
        withPool(open -> open.withHeld(machine.generator, vbuf -> use.accept(vbuf, machine.generator)));
    }

    private CacheHarness cache() {
        if (cache == null) {
            List<CacheShape> shapes = machine.setup.caches();
            cache = new CacheHarness(machine, shapes.get(cachesOpened++ % shapes.size()), otherHcas);
        }
        return cache;
    }

    private void closePool() {
        if (pool != null) {
            pool.close(machine.generator);
            pool = null;
            if (!machine.setup.checksHazards()) {
                // The next pool may hand out the same ids.
                staleVbufs.clear();
            }
        }
    }

    private void closeCache() {
        if (cache != null) {
            cache.close(machine.generator);
            cache = null;
        }
    }

    private void check() {
        int regions = blocks.openRegions();
        int arenas = blocks.openArenas();
        if (pool != null) {
            pool.check();
            regions += pool.openRegions();
            arenas += pool.openArenas();
        }
        if (cache != null) {
            cache.check();
            regions += cache.openRegions();
        }
        machine.check(regions, arenas);
    }

    /** Closes what the chain itself has opened, but not the devices. Call {@link #finish} first. */
    @Override
    public void close() {
        poolHcas.forEach(Loopback::close);
        otherHcas.forEach(Loopback::close);
        machine.close();
    }
}
