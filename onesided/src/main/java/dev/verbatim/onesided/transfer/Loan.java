package dev.verbatim.onesided.transfer;

import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * One operation's local memory, under hazard checks. It is watched in blocks, so that the part which the library or a
 * device is writing can be left out while the rest stays watched.
 */
final class Loan {
    private static final int BLOCK_SHIFT = 14;

    final long handle;
    final AccessKind kind;
    final int rank;
    final MemorySegment memory;

    private final Inspector inspector;
    private final String operation;
    private final CallSite site;
    private final Inspector.Watch[] watches;

    /** For each block, the reasons not to watch it. */
    private final int[] writers;

    /** The whole memory starts out open. */
    Loan(Inspector inspector, Operation borrower) {
        this.inspector = inspector;
        handle = borrower.handle;
        kind = borrower.kind;
        rank = borrower.target().rank();
        memory = borrower.local.asSlice(borrower.localOffset, borrower.length);
        operation = borrower.toString();
        site = borrower.site;
        watches = new Inspector.Watch[blockOf(borrower.length - 1) + 1];
        writers = new int[watches.length];
        Arrays.fill(watches, Inspector.Watch.NONE);
        Arrays.fill(writers, 1);
    }

    /** Checks a range, and lets it be written. */
    void open(long position, long length) {
        for (int block = blockOf(position); block <= blockOf(position + length - 1); block++) {
            writers[block]++;
            watches[block].end(memory.scope().isAlive());
        }
    }

    /** Undoes an {@link #open}. */
    void watch(long position, long length) {
        CallSite here = inspector.callSite();
        // A report goes on to name the present line, which may be that of a later call.
        Supplier<String> name =
                () -> here.toString().equals(site.toString()) ? operation : this + ", carried on by a call";
        for (int block = blockOf(position); block <= blockOf(position + length - 1); block++) {
            if (--writers[block] == 0 && memory.scope().isAlive() && memory.isAccessibleBy(Thread.currentThread())) {
                long start = (long) block << BLOCK_SHIFT;
                MemorySegment part = memory.asSlice(start, Math.min(1L << BLOCK_SHIFT, memory.byteSize() - start));
                watches[block] =
                        kind.fetches() ? inspector.watchDestination(part, name) : inspector.watchSource(part, name);
            }
        }
    }

    /** Ends the loan, with a last check unless the program learns that the operation has failed. */
    void end(boolean check) {
        boolean alive = memory.scope().isAlive();
        if (check && !alive) {
            inspector.raise(
                    Hazard.MEMORY_RELEASED,
                    "the local memory of " + this + " was freed before a call had completed that operation");
        }
        for (Inspector.Watch watch : watches) {
            watch.end(check && alive);
        }
    }

    private static int blockOf(long position) {
        return (int) (position >> BLOCK_SHIFT);
    }

    @Override
    public String toString() {
        return operation + Operation.started(site);
    }
}
