package dev.verbatim.onesided;

import dev.verbatim.fastpath.Pin;
import dev.verbatim.fastpath.job.Job;
import dev.verbatim.onesided.firehose.FirehoseTable;
import dev.verbatim.onesided.rank.HeapSetup;
import dev.verbatim.onesided.rank.Rank;
import dev.verbatim.onesided.rank.WindowState;
import dev.verbatim.onesided.transfer.Transfers;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * One rank's access to the memory of all ranks of a {@link Job}. It has one owner thread at a time, and so have its
 * windows: a call throws {@code IllegalStateException} if it finds another thread inside one.
 *
 * {@snippet :
 * try (OneSided world = OneSided.open(job, OneSidedConfig.defaults());
 *         Window window = world.allocate(1 << 20, Pinning.WHOLE)) {
 *     window.put((world.rank() + 1) % world.size(), 0, greeting);
 *     world.barrier(); // window.local() now holds the previous rank's greeting
 * }
 * }
 *
 * <p><b>Progress.</b> There is no background thread. Operations move on, and the requests of peers to pin memory are
 * served, within any call that waits and within {@link #progress()}.
 *
 * <p><b>Collective calls</b> must be made by all ranks in the same order. One that fails on a rank fails on all: that rank
 * gets its own exception, and the others a {@link VerbsException} that quotes it. Further reasons are {@code INVALID} if
 * the calls do not match, after which the ranks can go on; and {@code TIMED_OUT} or {@code INTERRUPTED}, after which this
 * rank is out of step and its collective calls throw {@code IllegalStateException}.
 *
 * <p><b>Lost ranks.</b> A rank that has died or closed is lost for good, with the reason {@code DISCONNECTED}. So is one
 * on which a request fails ({@code WORK_FAILED}), and one whose operations a wait gives up on ({@code TIMED_OUT} or {@code
 * INTERRUPTED}). Operations on it and all collective calls then throw a {@code VerbsException} with that reason. The other
 * ranks can still be reached.
 *
 * <p>Once this is closed, the methods that act throw {@code IllegalStateException}.
 */
public final class OneSided implements AutoCloseable {
    private static final long USUAL_HEAP_BYTES = 256L << 20;

    private final Rank self;

    private OneSided(Rank self) {
        this.self = self;
    }

    /**
     * Connects this rank to all others. This is collective. The job is not used afterwards, and stays the caller's to close.
     *
     * @throws VerbsException if a device cannot be opened or a rank reached; {@code PIN_LIMIT} if the limit is too low for
     *     the rank's own buffers. Nothing is left open.
     */
    public static OneSided open(Job job, OneSidedConfig config) {
        return new OneSided(Rank.open(job, config.resolveFor(job.host().pageBytes())));
    }

    /** Returns the host. */
    public Host host() {
        return self.host;
    }

    /** Returns this rank's number. */
    public int rank() {
        return self.peers.ownRank();
    }

    /** Returns the number of ranks. */
    public int size() {
        return self.peers.size();
    }

    /**
     * Makes a window of new, zeroed, page-aligned memory. This is collective. The ranks may give different sizes, and 0.
     *
     * @throws IllegalArgumentException if the size is negative
     * @throws VerbsException {@code OUT_OF_RESOURCES}; {@code PIN_LIMIT} if it cannot be pinned whole, or if the firehose
     *     budget would not give each rank a region
     */
    public Window allocate(long bytes, Pinning pinning) {
        return window("allocate(" + pinning.name() + ")", state -> {
            switch (pinning) {
                case WHOLE -> state.allocatePinned(bytes, self.settings.allocator());
                case ON_DEMAND -> state.allocateUnpinned(bytes);
            }
        });
    }

    /**
     * Makes a window of the caller's memory, which must outlive it. This is collective. Read-only memory serves gets only.
     *
     * @throws IllegalArgumentException unless the memory is native, alive and aligned to 8 bytes
     * @throws VerbsException {@code PIN_LIMIT} as {@link #allocate} does; {@code BAD_MEMORY} if it is to be pinned whole and
     *     is not mapped
     */
    public Window expose(MemorySegment memory, Pinning pinning) {
        return window("expose(" + pinning.name() + ")", state -> state.adopt(memory, pinning == Pinning.ON_DEMAND));
    }

    /** Makes a symmetric heap of 256 MiB that is shared where it can be. */
    public SymmetricHeap createHeap() {
        return createHeap(USUAL_HEAP_BYTES, Sharing.AUTO);
    }

    /**
     * Makes a symmetric heap, which is pinned whole. This is collective, with the same arguments on all ranks.
     *
     * @throws IllegalArgumentException unless the size is positive
     * @throws VerbsException {@code NOT_SUPPORTED} if sharing is {@code ON} and does not work; and as {@link #allocate} does
     */
    public SymmetricHeap createHeap(long bytes, Sharing sharing) {
        try (var _ = self.guard.enter()) {
            HeapSetup setup = new HeapSetup(self, bytes, sharing != Sharing.OFF, sharing == Sharing.ON);
            return new SymmetricHeap(self, setup.create("createHeap(" + bytes + ", " + sharing.name() + ")"));
        }
    }

    /**
     * Keeps local memory registered, so that transfers from and to it neither copy nor register. Peers get no access to it.
     * Close the result on the owner thread, before freeing the memory; that waits for all pending operations.
     *
     * @throws IllegalArgumentException if the memory is empty or on the heap
     * @throws VerbsException {@code PIN_LIMIT} or {@code BAD_MEMORY}
     */
    public Pin pin(MemorySegment memory) {
        try (var _ = self.guard.enter()) {
            self.checkOpen();
            return self.pin(memory)::run;
        }
    }

    /**
     * Makes progress once, and returns whether an operation has ended.
     *
     * @throws IllegalArgumentException if no operation was given this handle
     * @throws VerbsException if it has failed and no call has thrown that yet
     * @throws IllegalStateException likewise, if it failed because its local memory was freed
     */
    public boolean test(long handle) {
        try (var _ = self.guard.enter()) {
            self.checkOpen();
            return self.waits.test(handle);
        }
    }

    /** Waits until an operation has ended. It throws as {@link #test} does. */
    public void await(long handle) {
        try (var _ = self.guard.enter()) {
            self.checkOpen();
            self.waits.await(handle);
        }
    }

    /**
     * Waits until all of this rank's operations on one rank have ended. It is not collective, and it completes them
     * rather than only ordering them. Of their failures that no call has thrown, it throws the first with the others
     * suppressed.
     *
     * @throws IllegalArgumentException if there is no such rank
     */
    public void fence(int rank) {
        try (var _ = self.guard.enter()) {
            self.checkOpen();
            self.waits.fence(self.checkRank(rank));
        }
    }

    /** Does as {@link #fence} does, for every rank. */
    public void awaitAll() {
        try (var _ = self.guard.enter()) {
            self.checkOpen();
            self.waits.fence(Transfers.ALL);
        }
    }

    /** Waits until every rank has called this, and all that any had started is complete. This is collective. */
    public void barrier() {
        try (var _ = self.guard.enter()) {
            self.checkOpen();
            self.barrier("barrier()");
        }
    }

    /** Makes progress once without waiting, and returns how much was done. At 0 the caller may idle. */
    public int progress() {
        try (var _ = self.guard.enter()) {
            self.checkOpen();
            return self.progress.pass();
        }
    }

    /**
     * Makes progress until a condition holds, such as a word of a local window having been set by a peer. A put raises no
     * event, so this polls and never sleeps.
     *
     * @return false if the timeout passed first
     * @throws VerbsException {@code INTERRUPTED}
     */
    public boolean progressUntil(BooleanSupplier condition, Duration timeout) {
        try (var _ = self.guard.enter()) {
            self.checkOpen();
            long deadline = self.host.deadlineAfter(timeout);
            boolean holds = condition.getAsBoolean();
            for (boolean inTime = true; inTime && !holds; holds = condition.getAsBoolean()) {
                inTime = self.progress.spin(deadline);
                VarHandle.acquireFence();
            }
            VarHandle.acquireFence();
            return holds;
        }
    }

    /** Returns one figure. This works after closing too. */
    public long statistic(Statistic which) {
        return switch (which) {
            case HITS -> self.firehoses.sum(FirehoseTable::hits);
            case MISSES -> self.firehoses.sum(FirehoseTable::misses);
            case MOVES -> self.firehoses.sum(FirehoseTable::moves);
            case MOVES_SERVED -> self.firehoses.server().served();
            case PAGES_PINNED -> self.firehoses.server().pagesPinned();
            case PAGES_UNPINNED -> self.firehoses.server().pagesUnpinned();
            case WAITED_NANOS -> self.progress.waitedNanos();
            case FIREHOSES_HELD -> self.firehoses.sum(FirehoseTable::held);
            case FIREHOSES_GRANTED -> self.firehoses.server().granted();
            case POSTED_BYTES -> self.transfers.postedBytes();
            case BOUNCED_BYTES -> self.transfers.bouncedBytes();
            case PENDING_OPERATIONS -> pendingOperations();
            case PINNED_BYTES -> self.isClosed() ? 0 : self.account.pinnedBytes();
            case PEAK_PINNED_BYTES -> self.account.peakBytes();
        };
    }

    /**
     * Recounts every reference, quota and budget from scratch. It is slow. The reference model in
     * model-tests finds it by name.
     *
     * @throws IllegalStateException if they do not add up, which is a bug in this library
     */
    void audit() {
        self.checkOpen();
        self.transfers.audit();
        self.firehoses.server().audit();
    }

    /** Frees everything at once, without the other ranks, which lose this one. Pending operations are dropped. */
    public void abort() {
        try (var _ = self.guard.enter()) {
            self.abort();
        }
    }

    /**
     * Does as {@link #barrier()} does, unless this rank is out of step, and then frees everything, open windows included,
     * even if that throws. This is collective. Closing twice is harmless.
     */
    @Override
    public void close() {
        try (var _ = self.guard.enter()) {
            self.close();
        }
    }

    @Override
    public String toString() {
        return "one-sided memory of rank " + rank() + " of " + size();
    }

    private int pendingOperations() {
        int pending = self.transfers.running();
        if (pending == 0) {
            self.transfers.giveBack(Transfers.ALL);
        }
        return pending;
    }

    private Window window(String call, Consumer<WindowState> contribute) {
        try (var _ = self.guard.enter()) {
            return new Window(
                    self, WindowState.create(self, state -> state.publish(call, () -> contribute.accept(state))));
        }
    }
}
