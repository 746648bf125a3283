package dev.verbatim.model.pool;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.pool.Call.expectThrows;
import static java.util.Objects.requireNonNull;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.vbuf.Allocator;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds blocks of {@link PinnedMemory} to their model, from their creation to their closing. */
final class BlockHarness {
    private static final int MOST_BLOCKS = 3;

    private static final class Block {
        final PinnedMemory pinned;
        final MemorySegment legal;
        final Set<Access> rights;
        final long charge;
        final boolean allocated;
        final BitSet registered = new BitSet();

        Block(PinnedMemory pinned, MemorySegment legal, Set<Access> rights, long charge, boolean allocated) {
            this.pinned = pinned;
            this.legal = legal;
            this.rights = rights;
            this.charge = charge;
            this.allocated = allocated;
        }
    }

    private final Machine machine;
    private final List<Loopback> hcas;
    private final List<ProtectionDomain> domains;
    private final List<Block> blocks = new ArrayList<>();

    BlockHarness(Machine machine, List<Loopback> hcas) {
        this.machine = machine;
        this.hcas = hcas;
        this.domains = machine.domainsOf(hcas);
    }

    /** Allocates or registers a block, in the form that throws or in the one that returns null. */
    void create(Generator generator) {
        if (blocks.size() == MOST_BLOCKS) {
            close(machine.anyOf(blocks), generator);
        }
        int bytes = generator.pick(1, 2, PinBudget.PAGE_BYTES, PinBudget.PAGE_BYTES + 1, PinBudget.PAGE_BYTES + 2);
        Set<Access> rights = generator.oneIn(2) ? Access.setOf(Access.values()) : CacheHarness.rights(generator);
        boolean allocates = generator.oneIn(2);
        boolean tries = generator.oneIn(2);
        Allocator allocator = machine.allocator(generator.oneIn(2));
        PinBudget budget = machine.budget.real;
        MemorySegment own = Arena.ofAuto().allocate(bytes, Long.BYTES);
        Supplier<@Nullable Object> body = () -> {
            if (allocates) {
                return tries
                        ? PinnedMemory.tryAllocate(machine.host, domains, bytes, rights, allocator, budget)
                        : PinnedMemory.allocate(machine.host, domains, bytes, rights, allocator, budget);
            }
            return tries
                    ? PinnedMemory.tryRegister(domains, own, rights, budget)
                    : PinnedMemory.register(domains, own, rights, budget);
        };
        long charge = allocates ? Budget.toAllocate(bytes, hcas.size()) : Budget.toRegister(bytes, hcas.size());
        machine.run(Call.of("pinning " + bytes + " bytes", false, body, call -> {
            Object outcome = machine.budget.pin(charge, call);
            if (tries && Call.isShortage(outcome)) {
                call.expectValue(null);
            } else if (call.expectOutcome(outcome)) {
                Block block = new Block(
                        (PinnedMemory) requireNonNull(call.value),
                        MemorySegment.ofArray(new byte[bytes]),
                        rights,
                        charge,
                        allocates);
                block.registered.set(0, hcas.size());
                blocks.add(block);
                long address = block.pinned.segment().address();
                expect(
                        "a block is where it should be",
                        allocates ? address % PinBudget.PAGE_BYTES == 0 : address == own.address(),
                        true);
                check(block);
                block.pinned.segment().copyFrom(block.legal.copyFrom(View.noise(bytes, generator)));
            }
        }));
    }

    /** Sends a block, takes it through a part of a checkpoint, or closes it. */
    void use(Generator generator) {
        if (blocks.isEmpty()) {
            return;
        }
        Block block = machine.anyOf(blocks);
        int hca = generator.random().nextInt(hcas.size());
        if (generator.oneIn(4)) {
            close(block, generator);
            return;
        }
        if (generator.oneIn(3)) {
            block.pinned.deregister(hca);
            block.registered.clear(hca);
        } else if (block.registered.get(hca) && !generator.oneIn(4)) {
            MemoryRegion region = block.pinned.region(hca);
            hcas.get(hca)
                    .send(0, near -> near.postSend(0, region, 0, region.length(), SendFlags.SIGNALED), block.legal);
        } else {
            machine.run(Call.ofVoid(
                    "reregistering a block", false, () -> block.pinned.reregister(hca, domains.get(hca)), call -> {
                        if (call.expectOutcome(
                                block.registered.get(hca) ? IllegalStateException.class : call.nextAttempt())) {
                            block.registered.set(hca);
                        }
                    }));
        }
        check(block);
    }

    int openRegions() {
        return blocks.stream().mapToInt(block -> block.registered.cardinality()).sum();
    }

    int openArenas() {
        return (int) blocks.stream().filter(block -> block.allocated).count();
    }

    void close(Generator generator) {
        List.copyOf(blocks).forEach(block -> close(block, generator));
    }

    private void close(Block block, Generator generator) {
        if (block.rights.contains(Access.BIND_WINDOW) && generator.oneIn(2)) {
            closeUnderWindows(block, generator);
        }
        PinnedMemory pinned = block.pinned;
        MemorySegment memory = pinned.segment();
        pinned.close();
        blocks.remove(block);
        machine.budget.unpin(block.charge);
        expect("closing frees a block's memory", !memory.scope().isAlive(), block.allocated);
        pinned.close();
        pinned.deregister(0);
        expectThrows(
                "using a closed block",
                IllegalStateException.class,
                generator.pick(
                        pinned::segment,
                        pinned::remotes,
                        () -> pinned.region(0),
                        () -> pinned.reregister(0, hcas.getFirst().domain)));
    }

    /** A device can still reach the memory, so it must stay allocated and charged. */
    private void closeUnderWindows(Block block, Generator generator) {
        List<MemoryWindow> windows = new ArrayList<>();
        BitSet bound = new BitSet();
        for (int hca : block.registered.stream().toArray()) {
            MemoryWindow window = generator.oneIn(3) ? null : hcas.get(hca).bind(block.pinned.region(hca));
            if (window != null) {
                windows.add(window);
                bound.set(hca);
            }
        }
        if (!windows.isEmpty()) {
            machine.run(Call.ofVoid("closing a block under windows", false, block.pinned::close, call -> {
                call.expectOutcome(Reason.BUSY);
                expect(
                        "the further failures reported",
                        requireNonNull(call.thrown).getSuppressed().length,
                        windows.size() - 1);
            }));
            block.registered.and(bound);
            check(block);
            machine.budget.check();
            windows.forEach(MemoryWindow::close);
            machine.reached.add(PoolOutcome.BLOCK_CLOSED_UNDER_A_WINDOW);
        }
    }

    private void check(Block block) {
        PinnedMemory pinned = block.pinned;
        expect(
                "a block's length, HCAs and charge",
                List.of(pinned.length(), pinned.hcas(), pinned.chargedBytes()),
                List.of(block.legal.byteSize(), hcas.size(), block.charge));
        expect("the first wrong byte of a block", pinned.segment().mismatch(block.legal), -1L);
        List<RemoteRegion> remotes = new ArrayList<>();
        block.registered.stream().forEach(hca -> {
            MemoryRegion region = pinned.region(hca);
            expect(
                    "a block's domain and rights",
                    List.of(region.domain(), region.rights()),
                    List.of(hcas.get(hca).domain, block.rights));
            remotes.add(region.remote());
        });
        if (remotes.size() == hcas.size()) {
            expect("a block's remote regions", pinned.remotes(), remotes);
        } else {
            expectThrows("keys during a checkpoint", IllegalStateException.class, pinned::remotes);
        }
    }
}
