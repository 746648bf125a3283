package dev.verbatim.model.pool;

import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PoolCounters;
import dev.verbatim.vbuf.Role;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.vbuf.VbufPool;
import dev.verbatim.verbs.Device;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Runs each step on a real pool and on its {@link PoolModel}, and throws {@code AssertionError} where they differ. Any
 * numbers make a valid step: they are reduced to the choices there are.
 */
public final class PoolHarness implements AutoCloseable {
    private record Held(Vbuf vbuf, int slot, MemorySegment content) {}

    private final Device device;
    private final PoolShape shape;
    private final PoolModel model;
    private final PinBudget budget = PinBudget.unlimited();
    private final List<Loopback> hcas = new ArrayList<>();
    private final VbufPool pool;
    private final List<Held> held = new ArrayList<>();
    private final List<Long> staleIds = new ArrayList<>();

    /** Where each slot's memory is, noted when it is first handed out. */
    private final List<Long> addresses = new ArrayList<>();

    /** Builds a pool whose HCAs are separate protection domains of one device, each with keys of its own. */
    public PoolHarness(Device device, PoolShape shape) {
        this.device = device;
        this.shape = shape;
        this.model = new PoolModel(shape);
        for (int hca = 0; hca < shape.hcas(); hca++) {
            hcas.add(new Loopback(device, shape.vbufBytes()));
        }
        pool = VbufPool.builder(
                        device.host(), hcas.stream().map(Loopback::domain).toList())
                .vbufBytes(shape.vbufBytes())
                .initialVbufs(shape.initialVbufs())
                .growthVbufs(shape.growthVbufs())
                .maxVbufs(shape.maxVbufs())
                .rails(shape.rails())
                .threadSafe(shape.threadSafe())
                .budget(budget)
                .build();
    }

    /** Acquires a vbuf on some rail, and fills some of it. */
    public void acquire(int pick) {
        OptionalInt expected = model.acquire();
        Vbuf vbuf = pool.acquire(Role.SEND, Math.floorMod(pick, shape.rails()));
        expect("exhaustion", expected.isEmpty(), vbuf == null);
        if (vbuf == null) {
            return;
        }
        int slot = expected.orElseThrow();
        if (!addresses.contains(vbuf.segment().address())) {
            addresses.add(vbuf.segment().address());
        }
        expect("the slot handed out", slot, addresses.indexOf(vbuf.segment().address()));
        SplittableRandom random = new SplittableRandom(pick + model.counters().gets());
        byte[] content = new byte[random.nextBoolean() ? shape.vbufBytes() : random.nextInt(shape.vbufBytes())];
        random.nextBytes(content);
        vbuf.contentBytes(content.length).segment().copyFrom(MemorySegment.ofArray(content));
        held.add(new Held(vbuf, slot, MemorySegment.ofArray(content)));
    }

    /** Releases one of the vbufs held, and then tries to release it again. */
    public void release(int pick) {
        if (!held.isEmpty()) {
            Held one = held.remove(Math.floorMod(pick, held.size()));
            staleIds.add(one.vbuf.id());
            one.vbuf.release();
            model.release(one.slot);
            expectRefusal("a second release", one.vbuf::release);
        }
    }

    /** Sends one of the vbufs held through the device, unless its HCA is in a checkpoint. */
    public void send(int pick) {
        if (held.isEmpty()) {
            return;
        }
        Held one = held.get(Math.floorMod(pick, held.size()));
        int hca = model.hcaOf(one.vbuf.rail());
        if (model.isRegistered(hca)) {
            byte[] arrived = hcas.get(hca).carry(one.vbuf, id -> expect("the completed vbuf", one.vbuf, pool.get(id)));
            expect("the first wrong byte received", -1L, one.content.mismatch(MemorySegment.ofArray(arrived)));
        } else {
            expectRefusal("a key during a checkpoint", one.vbuf::region);
        }
    }

    /** Begins an HCA's checkpoint, or ends it on a new protection domain. */
    public void checkpoint(int pick) {
        int hca = Math.floorMod(pick, shape.hcas());
        if (model.isRegistered(hca)) {
            pool.deregister(hca);
        } else {
            // The old domain refuses to close if a region is left in it.
            hcas.get(hca).close();
            hcas.set(hca, new Loopback(device, shape.vbufBytes()));
            pool.reregister(hca, hcas.get(hca).domain());
        }
        model.setRegistered(hca, !model.isRegistered(hca));
    }

    /** Checks what must hold after every step. */
    public void check() {
        expect("the counters", model.counters(), pool.counters());
        expect("the vbufs in use", held.size(), pool.counters().inUse());
        for (Held one : held) {
            expect("the vbuf with an id", one.vbuf, pool.find(one.vbuf.id()));
            MemorySegment content = one.vbuf.segment().asSlice(0, one.vbuf.contentBytes());
            expect("the first changed byte", -1L, content.mismatch(one.content));
        }
        staleIds.forEach(id -> expect("the vbuf with a stale id", null, pool.find(id)));
    }

    /** Returns the pool's counters. */
    public PoolCounters counters() {
        return pool.counters();
    }

    /** Releases and closes everything, and checks that nothing stays pinned. */
    @Override
    public void close() {
        held.forEach(one -> one.vbuf.release());
        held.clear();
        pool.close();
        hcas.forEach(Loopback::close);
        expect("the bytes reserved after closing", 0L, budget.reservedBytes());
    }

    private void expect(String what, @Nullable Object expected, @Nullable Object actual) {
        if (!Objects.equals(expected, actual)) {
            throw new AssertionError(what + ": expected " + expected + " but found " + actual + ", with " + shape);
        }
    }

    private void expectRefusal(String what, Runnable misuse) {
        try {
            misuse.run();
        } catch (IllegalStateException expected) {
            return;
        }
        throw new AssertionError(what + " was not refused, with " + shape);
    }
}
