package dev.verbatim.model.pool;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.pool.Call.expectThrows;
import static java.util.Objects.requireNonNull;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.vbuf.PoolCounters;
import dev.verbatim.vbuf.Rails;
import dev.verbatim.vbuf.Role;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.vbuf.VbufPool;
import dev.verbatim.vbuf.VbufPoolBuilder;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes one pool from its building to its closing, and holds it to its {@link PoolModel}. */
final class PoolHarness {
    private static final byte POISON = (byte) 0xDB;
    private static final int VBUFS_NAMED_AT_CLOSE = 8;

    /** A slot's memory, as a user who keeps its segment sees it, and what must be there. */
    private static final class Slot {
        final MemorySegment memory;
        final MemorySegment legal;
        boolean free;
        boolean writtenWhileFree;

        Slot(MemorySegment memory) {
            this.memory = memory;
            this.legal = MemorySegment.ofArray(new byte[(int) memory.byteSize()]);
        }
    }

    final VbufPool pool;

    private final Machine machine;
    private final PoolModel model;
    private final List<Loopback> hcas;
    private final boolean locks;
    private final List<Slot> slots = new ArrayList<>();
    private final Map<HeldVbuf, Integer> held = new LinkedHashMap<>();

    /** Of this pool and of those before it. */
    private final List<HeldVbuf> stale;

    private PoolHarness(Machine machine, PoolModel model, VbufPool pool, List<Loopback> hcas, List<HeldVbuf> stale) {
        this.machine = machine;
        this.model = model;
        this.pool = pool;
        this.hcas = hcas;
        this.stale = stale;
        this.locks = model.shape.threadSafe();
    }

    /** Returns null if building fails, as the model says that it must. */
    static @Nullable PoolHarness open(Machine machine, PoolShape shape, List<Loopback> hcas, List<HeldVbuf> stale) {
        PoolModel model = new PoolModel(machine, shape);
        VbufPoolBuilder builder = shape.builder(machine, machine.domainsOf(hcas));
        Call build = Call.of("building a pool", false, builder::build, call -> call.expectOutcome(model.build(call)));
        machine.run(build);
        return build.value instanceof VbufPool pool ? new PoolHarness(machine, model, pool, hcas, stale) : null;
    }

    void acquire(Generator generator) {
        machine.run(acquiring(generator));
    }

    /** Acquires enough to grow several times. */
    void acquireMany(Generator generator) {
        for (int left = generator.random().nextInt(12); left > 0; left--) {
            acquire(generator);
        }
    }

    void release(Generator generator) {
        withHeld(generator, one -> machine.run(releasing(one, generator)));
    }

    void withHeld(Generator generator, Consumer<HeldVbuf> use) {
        if (!held.isEmpty()) {
            use.accept(machine.anyOf(List.copyOf(held.keySet())));
        }
    }

    void lookUp(Generator generator) {
        machine.run(asking(generator));
    }

    /** Has several threads acquire, release, ask and begin a checkpoint at once. */
    void race(Generator generator) {
        if (!locks) {
            return;
        }
        List<HeldVbuf> mine = new ArrayList<>(held.keySet());
        List<Call> calls = new ArrayList<>();
        while (calls.size() < 8) {
            calls.add(
                    switch (generator.random().nextInt(8)) {
                        case 0, 1, 2 -> mine.isEmpty() ? acquiring(generator) : releasing(mine.removeLast(), generator);
                        case 3 ->
                            generator.oneIn(4)
                                    ? deregistering(generator.random().nextInt(hcas.size()))
                                    : asking(generator);
                        default -> acquiring(generator);
                    });
        }
        machine.race(calls);
    }

    /** Begins the checkpoint of one HCA or of all, or ends it on new protection domains. */
    void checkpoint(Generator generator) {
        int hca = generator.random().nextInt(hcas.size());
        boolean all = generator.oneIn(3);
        if (model.deregistered[hca] ? !generator.oneIn(8) : generator.oneIn(8)) {
            reregister(all ? 0 : hca, all ? hcas.size() : hca + 1, all);
        } else if (all) {
            machine.run(Call.ofVoid("deregistering from every HCA", locks, pool::deregister, call -> {
                call.expectOutcome(Call.ACCEPTED);
                Arrays.fill(model.deregistered, true);
            }));
        } else {
            machine.run(deregistering(hca));
        }
    }

    /** Uses a released vbuf, or writes through the segment of one. */
    void useStale(Generator generator) {
        List<Slot> free = slots.stream().filter(slot -> slot.free).toList();
        if (!free.isEmpty() && generator.oneIn(3)) {
            Slot slot = machine.anyOf(free);
            long last = slot.memory.byteSize() - 1;
            long offset = generator.pick(0L, last, generator.random().nextLong(last + 1));
            // Sometimes all of it, so that every byte still equals the next.
            long length = offset == 0 && generator.oneIn(2) ? last + 1 : 1;
            slot.memory.asSlice(offset, length).fill((byte) 1);
            slot.legal.asSlice(offset, length).fill((byte) 1);
            slot.writtenWhileFree = machine.setup.checksHazards();
        } else if (!stale.isEmpty()) {
            HeldVbuf one = machine.anyOf(stale);
            if (!isHeld(one.vbuf)) {
                one.expectReleased(generator);
            }
        }
    }

    /** Posts from a slot of a ring, which is the user's and not the pool's. */
    void useRingSlot(Generator generator) {
        HeldVbuf.withOwnMemory(machine, hcas, Machine.MOST_BYTES / 2, ring -> {
            int bytes = generator.pick(8, 100);
            long offset = generator.pick(0L, 64L, ring.length() - bytes);
            long id = generator.random().nextLong(1L << 40) << 8 | 0xFF;
            MemorySegment legal =
                    MemorySegment.ofArray(ring.segment().asSlice(offset, bytes).toArray(ValueLayout.JAVA_BYTE));
            Vbuf vbuf = pool.ringSlot(ring, offset, bytes, id);
            HeldVbuf slot = new HeldVbuf(
                    machine, vbuf, Role.RING_SLOT, 0, legal, hcas, model.shape.railsPerHca(), new boolean[hcas.size()]);
            expect("a ring slot's id, and its place", List.of(slot.id, vbuf.offset()), List.of(id, offset));
            slot.describe(generator);
            slot.post(generator);
            slot.check();
            expect("the pool finds a ring slot", pool.find(id) == vbuf, false);
            expectThrows("releasing a ring slot", IllegalArgumentException.class, vbuf::release);
            expectThrows("pooling a ring slot", IllegalArgumentException.class, () -> vbuf.role(Role.SEND));
            expectThrows(
                    "a slot beyond its ring",
                    IndexOutOfBoundsException.class,
                    () -> pool.ringSlot(ring, ring.length() - 1, 2, id));
        });
    }

    void misuse(Generator generator) {
        int rail = generator.pick(-1, rails());
        int hca = generator.pick(-1, hcas.size());
        ProtectionDomain domain = hcas.getFirst().domain;
        List<ProtectionDomain> tooMany = Collections.nCopies(hcas.size() + 1, domain);
        refuse("acquiring a ring slot", IllegalArgumentException.class, () -> pool.acquire(Role.RING_SLOT));
        refuse("acquiring on no rail", IndexOutOfBoundsException.class, () -> pool.acquire(Role.SEND, rail));
        refuse("deregistering no HCA", IndexOutOfBoundsException.class, () -> pool.deregister(hca));
        refuse("reregistering no HCA", IndexOutOfBoundsException.class, () -> pool.reregister(hca, domain));
        refuse("reregistering too many HCAs", IllegalArgumentException.class, () -> pool.reregister(tooMany));
        withHeld(generator, one -> {
            one.misuse(generator);
            try (VbufPool other = VbufPool.builder(machine.host, List.of(domain))
                    .initialVbufs(0)
                    .build()) {
                refuse("releasing to another pool", IllegalArgumentException.class, () -> other.release(one.vbuf));
                expect("another pool's counters", other.counters(), new PoolCounters(0, 0, 0, 0, 0, 0));
            }
        });
    }

    void check() {
        expect("the pool's counters", pool.counters(), model.counters());
        expect("the vbufs in use", model.counters().inUse(), held.size());
        for (Slot slot : slots) {
            expect("the first wrong byte of a slot", slot.memory.mismatch(slot.legal), -1L);
        }
    }

    /** Checks all that the pool and its vbufs tell. */
    void inspect() {
        expect("the pool's vbuf size", pool.vbufBytes(), (long) model.shape.vbufBytes());
        expect("the pool's rails", pool.rails(), new Rails(rails(), hcas.size()));
        held.keySet().forEach(HeldVbuf::check);
        stale.forEach(one -> expect("a stale id is found", pool.find(one.id) != null, false));
    }

    int openRegions() {
        return model.openRegions();
    }

    int openArenas() {
        return model.blocks();
    }

    /** Closes the pool, perhaps with vbufs out, and goes on to use it. */
    void close(Generator generator) {
        // Closing would report these as a hazard, and so fail the run.
        while (slots.stream().anyMatch(slot -> slot.writtenWhileFree)) {
            acquire(generator);
        }
        inspect();
        if (generator.oneIn(2)) {
            List.copyOf(held.keySet()).forEach(one -> machine.run(releasing(one, generator)));
        }
        List<HeldVbuf> out = List.copyOf(held.keySet());
        machine.run(Call.ofVoid("closing the pool", locks, pool::close, call -> {
            if (!call.expectOutcome(out.isEmpty() ? Call.ACCEPTED : IllegalStateException.class)) {
                boolean many = out.size() > VBUFS_NAMED_AT_CLOSE;
                call.expectMessage(" " + out.size() + " of its vbufs");
                call.expectMessage(many ? "..." : out.getLast().state());
                machine.reached.add(many ? PoolOutcome.CLOSED_WITH_MANY_VBUFS_OUT : PoolOutcome.CLOSED_WITH_VBUFS_OUT);
            }
        }));
        model.close();
        stale.addAll(out);
        held.clear();
        for (HeldVbuf one : out.subList(0, Math.min(out.size(), 2))) {
            one.expectReleased(generator);
            expect("a closed pool finds a vbuf", pool.find(one.id) != null, false);
        }
        refuse(
                "using a closed pool",
                IllegalStateException.class,
                generator.<Runnable>pick(
                        () -> pool.acquire(Role.SEND),
                        pool::deregister,
                        () -> pool.deregister(0),
                        () -> pool.reregister(0, hcas.getFirst().domain),
                        () -> pool.reregister(machine.domainsOf(hcas))));
        machine.run(
                Call.ofVoid("closing the pool again", locks, pool::close, call -> call.expectOutcome(Call.ACCEPTED)));
    }

    private Call acquiring(Generator generator) {
        Role role = HeldVbuf.pooledRole(generator);
        int rail = generator.random().nextInt(rails());
        return Call.of("acquiring", locks, () -> rail == 0 ? pool.acquire(role) : pool.acquire(role, rail), call -> {
            Object growth = model.growIfEmpty(call);
            int index = model.next().orElse(-1);
            if (index >= 0 && index < slots.size() && slots.get(index).writtenWhileFree) {
                call.expectOutcome(IllegalStateException.class);
                Slot slot = slots.get(index);
                MemorySegment poison =
                        MemorySegment.ofArray(new byte[model.shape.vbufBytes()]).fill(POISON);
                call.expectMessage("byte " + slot.legal.mismatch(poison) + " ");
                slot.legal.fill(POISON);
                slot.writtenWhileFree = false;
                machine.reached.add(PoolOutcome.STALE_WRITE_FOUND);
            } else if (call.expectOutcome(growth)) {
                model.acquire();
                expect("the pool is exhausted", call.value == null, index < 0);
                if (call.value instanceof Vbuf vbuf) {
                    adopt(vbuf, index, role, rail, generator);
                }
            }
        });
    }

    private void adopt(Vbuf vbuf, int index, Role role, int rail, Generator generator) {
        expect(
                "a vbuf's size and misalignment",
                List.of(vbuf.segment().byteSize(), vbuf.segment().address() % 64),
                List.of((long) model.shape.vbufBytes(), 0L));
        if (index == slots.size()) {
            slots.add(new Slot(vbuf.segment()));
        }
        Slot slot = slots.get(index);
        expect("the vbuf released last is handed out", vbuf.segment().address() == slot.memory.address(), true);
        expect("the first byte that the last user did not leave", slot.memory.mismatch(slot.legal), -1L);
        HeldVbuf one = new HeldVbuf(
                machine, vbuf, role, rail, slot.legal, hcas, model.shape.railsPerHca(), model.deregistered);
        one.checkRecord();
        for (HeldVbuf earlier : stale) {
            expect("an id is handed out again", earlier.id == one.id, false);
            expect(
                    "an object is reused despite hazard checks",
                    machine.setup.checksHazards() && earlier.vbuf == vbuf,
                    false);
        }
        slot.free = false;
        held.put(one, index);
        one.fill(generator);
    }

    private Call releasing(HeldVbuf one, Generator generator) {
        return Call.ofVoid(
                "releasing", locks, generator.oneIn(2) ? one.vbuf::release : () -> pool.release(one.vbuf), call -> {
                    call.expectOutcome(Call.ACCEPTED);
                    int index = requireNonNull(held.remove(one));
                    model.release(index);
                    stale.add(one);
                    slots.get(index).free = true;
                    if (machine.setup.checksHazards()) {
                        slots.get(index).legal.fill(POISON);
                    }
                });
    }

    private Call asking(Generator generator) {
        List<HeldVbuf> known = generator.oneIn(2) ? stale : List.copyOf(held.keySet());
        long id = known.isEmpty() || generator.oneIn(8)
                ? generator.pick(-1L, (long) Integer.MAX_VALUE)
                : machine.anyOf(known).id;
        long tagged = id | generator.random().nextLong() << Vbuf.ID_BITS;
        Supplier<@Nullable Vbuf> owner = () -> held.keySet().stream()
                .filter(one -> one.id == id)
                .map(one -> one.vbuf)
                .findFirst()
                .orElse(null);
        return generator.pick(
                Call.of("finding an id", locks, () -> pool.find(tagged), call -> call.expectValue(owner.get())),
                Call.of("getting an id", locks, () -> pool.get(tagged), call -> {
                    if (call.expectOutcome(owner.get() == null ? IllegalStateException.class : Call.ACCEPTED)) {
                        call.expectValue(owner.get());
                    }
                }),
                Call.of("the pool's counters", locks, pool::counters, call -> call.expectValue(model.counters())),
                Call.of(
                        "the growth failure",
                        locks,
                        () -> pool.growthFailure().map(VerbsException::reason).orElse(null),
                        call -> call.expectValue(model.growthFailure)));
    }

    private Call deregistering(int hca) {
        return Call.ofVoid("deregistering from HCA " + hca, locks, () -> pool.deregister(hca), call -> {
            call.expectOutcome(Call.ACCEPTED);
            model.deregistered[hca] = true;
        });
    }

    private void reregister(int from, int to, boolean all) {
        boolean legal = IntStream.range(from, to).allMatch(hca -> model.deregistered[hca]);
        for (int hca = from; legal && hca < to; hca++) {
            hcas.get(hca).close();
            hcas.set(hca, machine.openHca(hca));
        }
        List<ProtectionDomain> domains = machine.domainsOf(hcas);
        Runnable body = all ? () -> pool.reregister(domains) : () -> pool.reregister(from, domains.get(from));
        machine.run(Call.ofVoid("reregistering", locks, body, call -> {
            if (call.expectOutcome(legal ? call.nextAttempt() : IllegalStateException.class)) {
                Arrays.fill(model.deregistered, from, to, false);
            } else if (legal) {
                machine.reached.add(PoolOutcome.CHECKPOINT_UNDONE);
            }
        }));
        held.keySet().forEach(HeldVbuf::check);
    }

    private void refuse(String what, Class<? extends RuntimeException> type, Runnable misuse) {
        machine.run(Call.ofVoid(what, locks, misuse, call -> call.expectOutcome(type)));
    }

    private boolean isHeld(Vbuf vbuf) {
        return held.keySet().stream().anyMatch(one -> one.vbuf == vbuf);
    }

    private int rails() {
        return hcas.size() * model.shape.railsPerHca();
    }
}
