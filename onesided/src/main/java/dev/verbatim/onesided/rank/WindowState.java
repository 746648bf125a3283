package dev.verbatim.onesided.rank;

import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.onesided.collective.MismatchException;
import dev.verbatim.onesided.device.Rights;
import dev.verbatim.onesided.heap.FreedBlocks;
import dev.verbatim.onesided.heap.HeapFiles;
import dev.verbatim.onesided.transfer.Target;
import dev.verbatim.onesided.transfer.Transfers;
import dev.verbatim.vbuf.Allocator;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Inspector;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One window on one rank: the memory that it contributes, and the way to every rank's part. */
public final class WindowState {
    static final long MAX_BYTES = 1L << 52;

    private final Rank rank;
    private final long id;
    private final Closer holding = new Closer();
    private final Target[] targets;
    private MemorySegment memory = MemorySegment.NULL;
    private @Nullable PinnedMemory pinned;
    private boolean onDemand;
    private @Nullable FreedBlocks freedBlocks;

    /** Null until it is freed. */
    private @Nullable CallSite freedAt;

    private WindowState(Rank rank) {
        this.rank = rank;
        this.id = rank.collectives.completed();
        this.targets = new Target[rank.peers.size()];
    }

    /** Makes a window with all ranks. If the steps throw, nothing is left of it. */
    public static WindowState create(Rank rank, Consumer<WindowState> steps) {
        rank.checkOpen();
        WindowState state = new WindowState(rank);
        try {
            steps.accept(state);
        } catch (RuntimeException | Error failure) {
            state.holding.closeAfter(failure);
            throw failure;
        }
        rank.hold(state.holding);
        return state;
    }

    /** Contributes new memory, all of it pinned. */
    public void allocatePinned(long bytes, Allocator allocator) {
        if (checkSize(bytes) > 0) {
            rank.account.require(
                    rank.account.total().chargeToAllocate(bytes, rank.domains.size()), "a wholly pinned window");
            Set<Access> rights = Rights.forWritableWindow(rank.domains);
            keep(() -> PinnedMemory.allocate(rank.host, rank.domains, bytes, rights, allocator, rank.account.total()));
        }
    }

    /** Contributes new memory, to be pinned on demand. */
    public void allocateUnpinned(long bytes) {
        Arena arena = holding.add(rank.host.openArena(), Arena::close);
        Allocator allocator = rank.settings.allocator();
        long pages = Math.max(1, Math.ceilDiv(checkSize(bytes), PinBudget.PAGE_BYTES));
        MemorySegment block;
        try {
            block = allocator.allocate(arena, pages * PinBudget.PAGE_BYTES).asSlice(0, bytes);
        } catch (IOException | OutOfMemoryError failure) {
            throw new VerbsException(
                    VerbsException.Reason.OUT_OF_RESOURCES,
                    "cannot allocate a window of " + bytes + " bytes: " + failure,
                    failure);
        }
        adopt(allocator.equals(Allocator.standard()) ? block : block.fill((byte) 0), true);
    }

    /** Contributes the user's memory. */
    public void adopt(MemorySegment given, boolean pinnedOnDemand) {
        if (!given.isNative() || !given.scope().isAlive() || given.address() % Long.BYTES != 0) {
            throw new IllegalArgumentException("a window needs live native memory that is aligned to 8 bytes");
        }
        memory = given;
        onDemand = pinnedOnDemand;
        holding.add(() -> rank.local.invalidate(given));
        if (onDemand) {
            rank.firehoses.server().open(id, given);
            holding.add(() -> rank.firehoses.close(id));
        } else if (given.byteSize() > 0) {
            rank.account.require(
                    rank.account.total().chargeToRegister(given.byteSize(), rank.domains.size()),
                    "a wholly pinned window");
            Set<Access> rights = Rights.forWindow(given, rank.domains);
            keep(() -> PinnedMemory.register(rank.domains, given, rights, rank.account.total()));
        }
    }

    /** Has each rank make its contribution, and learns of the others'. */
    public void publish(String call, Runnable contribute) {
        publish(call, contribute, () -> HeapFiles.NONE);
    }

    /** Returns its number, which is the same on all ranks. */
    public long id() {
        return id;
    }

    public MemorySegment memory() {
        checkOpen();
        return memory;
    }

    public Target target(int peer) {
        checkOpen();
        return targets[rank.checkRank(peer)];
    }

    /** Returns the way to a rank's part, for an access to a range of it. */
    public Target target(int peer, long offset, long length) {
        Target target = target(peer);
        if (freedBlocks != null) {
            freedBlocks.checkAccess(offset, length);
        }
        return target;
    }

    /** Returns the record of a heap's freed blocks, which accesses are then checked against. */
    public FreedBlocks watchBlocks() {
        freedBlocks = holding.add(
                new FreedBlocks(Inspector.of(rank.host), memory), blocks -> blocks.reclaim(0, memory.byteSize()));
        return freedBlocks;
    }

    /** Frees the window with all ranks. It stays only if they made another call. */
    public void free() {
        if (freedAt != null || rank.isClosed()) {
            return;
        }
        String call = "close() of window " + id;
        Closer ending = new Closer();
        // The second meeting keeps a rank from spending quota that another has yet to release.
        ending.add(() -> meetIfInStep(call));
        ending.add(() -> {
            freedAt = Inspector.of(rank.host).callSite();
            rank.waits.drain(Transfers.ALL);
            rank.release(holding);
        });
        try {
            meetIfInStep(call);
        } catch (MismatchException mismatch) {
            throw mismatch;
        } catch (RuntimeException failure) {
            ending.closeAfter(failure);
            throw failure;
        }
        ending.close();
    }

    List<Offer> publish(String call, Runnable contribute, LongSupplier file) {
        List<Offer> offers = rank.collectives.exchange(
                call,
                contribute,
                (peer, out) -> offerTo(peer, file.getAsLong()).write(out),
                (_, in) -> Offer.read(in, rank.settings));
        for (int peer = 0; peer < targets.length; peer++) {
            Offer offer = offers.get(peer);
            RemoteMemory keys = offer.keys();
            targets[peer] = new Target(
                    peer,
                    id,
                    offer.bytes(),
                    offer.writable(),
                    offer.hasAtomics() && rank.hasAtomics,
                    keys == null ? null : keys.regions(),
                    peer == rank.peers.ownRank() ? memory : null);
            if (onDemand) {
                rank.firehoses.to(peer).quota(offer.quotaBytes());
            }
        }
        return offers;
    }

    /** Opens an arena that ends with the window. */
    Arena openArena() {
        return holding.add(rank.host.openArena(), Arena::close);
    }

    void map(int peer, MemorySegment theirs) {
        targets[peer] = targets[peer].mappedAt(theirs);
    }

    private Offer offerTo(int peer, long file) {
        return new Offer(
                memory.byteSize(),
                !memory.isReadOnly(),
                rank.hasAtomics,
                onDemand ? rank.firehoses.server().quotaOf(peer) : 0,
                file,
                pinned == null ? null : Rights.handleOf(pinned));
    }

    private void keep(Supplier<PinnedMemory> pin) {
        pinned = rank.keepPinned(pin, holding);
        memory = pinned.segment();
    }

    private void meetIfInStep(String call) {
        if (rank.collectives.isInStep()) {
            rank.barrier(call);
        }
    }

    public void checkOpen() {
        if (freedAt != null) {
            throw new IllegalStateException("window " + id + " has been freed" + freedAt);
        }
        rank.checkOpen();
    }

    private static long checkSize(long bytes) {
        if (bytes < 0 || bytes > MAX_BYTES) {
            throw new IllegalArgumentException("a window must have from 0 to " + MAX_BYTES + " bytes, not " + bytes);
        }
        return bytes;
    }
}
