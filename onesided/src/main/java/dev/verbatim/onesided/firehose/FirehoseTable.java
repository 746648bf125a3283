package dev.verbatim.onesided.firehose;

import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.onesided.control.Wire;
import dev.verbatim.onesided.device.Settings;
import dev.verbatim.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The origin's side: its firehoses to one peer, within the quota that the peer has granted. The peer may merge the pages
 * asked for with their neighbours, so a move reserves the quota of a whole region until it is answered.
 */
public final class FirehoseTable {
    /** The most bytes of a put that ride in a move. */
    public static final int PAYLOAD_BYTES = 3072;

    static final int MAX_PENDING_MOVES = 8;

    private final int rank;
    private final Settings settings;
    private final Consumer<byte[]> sender;
    private final FirehoseIndex index;
    private final ByWindow<Firehose> byWindow = new ByWindow<>();
    private final IdleFirehoses idle = new IdleFirehoses();
    private final Deque<Firehose> pending = new ArrayDeque<>(0);
    private long quotaBytes;
    private long chargedBytes;
    private long hits;
    private long misses;
    private long moves;

    FirehoseTable(int rank, Settings settings, Consumer<byte[]> sender) {
        this.rank = rank;
        this.settings = settings;
        this.sender = sender;
        this.index = new FirehoseIndex(settings.regionBytes());
    }

    public void quota(long bytes) {
        quotaBytes = bytes;
    }

    /** Takes a reference to the firehose that covers a byte, if there is one. It may still be pending. */
    public @Nullable Firehose acquire(long window, long offset) {
        Firehose firehose = index.covering(window, offset);
        if (firehose == null) {
            return null;
        }
        if (firehose.references++ == 0) {
            idle.remove(firehose);
        }
        if (firehose.isPending()) {
            misses++;
        } else {
            hits++;
        }
        return firehose;
    }

    /** Gives up a reference, which must be kept for as long as the firehose is pending. */
    public void release(Firehose firehose) {
        if (--firehose.references == 0 && firehose.keys != null) {
            idle.addNewest(firehose);
        }
    }

    /** Returns false if a move must wait for answers, or for firehoses to fall idle. */
    public boolean canMove() {
        return pending.size() < MAX_PENDING_MOVES
                && quotaBytes - chargedBytes + idle.chargeBytes() >= settings.regionCharge();
    }

    /**
     * Returns where the uncovered start of a range within one block ends. A move must not reach further: operations in
     * flight may be using what lies beyond, and its payload would overtake them.
     */
    public long uncoveredEnd(long window, long start, long end) {
        return index.startingIn(window, start, end).stream()
                .mapToLong(Firehose::start)
                .reduce(end, Math::min);
    }

    /** Asks for an uncovered range, once {@link #canMove}, and returns the pending firehose with one reference. */
    public Firehose move(long window, long windowBytes, long start, long end, ByteBuffer payload) {
        List<Long> givenUp = new ArrayList<>();
        while (quotaBytes - chargedBytes < settings.regionCharge()) {
            Firehose oldest = idle.oldest();
            idle.remove(oldest);
            forget(oldest);
            givenUp.add(oldest.id);
        }
        misses++;
        Firehose firehose = new Firehose(++moves, window, Pages.floor(start), Pages.ceiling(end, windowBytes));
        firehose.references = 1;
        remember(firehose, settings.regionCharge());
        pending.add(firehose);
        sender.accept(new Move(firehose.id, window, start, (int) (end - start), givenUp, payload).toBytes());
        return firehose;
    }

    void answered(Moved answer) {
        Wire.require(!pending.isEmpty() && pending.element().id == answer.id(), "it answered a move that was not made");
        Firehose firehose = pending.element();
        switch (answer) {
            case Moved.Granted granted -> accept(firehose, granted.start(), granted.region());
            case Moved.Refused refused -> {
                forget(firehose);
                firehose.refusal = new VerbsException(
                        refused.cause().reason(),
                        "rank " + rank + " cannot pin bytes " + firehose.start + " to " + firehose.end
                                + " of its window: " + refused.cause().getMessage());
            }
        }
        pending.remove();
    }

    /** Forgets the firehoses to a window that is being freed, and which nothing uses any more. */
    void forgetWindow(long window) {
        byWindow.of(window).forEach(this::drop);
    }

    /** Forgets all, once the peer is lost and the operations on it have ended. */
    void forgetAll() {
        index.all().forEach(this::drop);
        pending.clear();
    }

    public long hits() {
        return hits;
    }

    public long misses() {
        return misses;
    }

    public long moves() {
        return moves;
    }

    public int held() {
        return index.size();
    }

    /** Recounts, given one entry for each reference that operations hold. */
    public void audit(List<Firehose> referenced) {
        List<Firehose> all = index.all();
        long charges = all.stream().mapToLong(each -> each.chargeBytes).sum();
        long unused = all.stream().filter(each -> each.references == 0).count();
        boolean sound = charges == chargedBytes
                && charges <= quotaBytes
                && unused == idle.count()
                && all.stream().allMatch(each -> each.references == Collections.frequency(referenced, each))
                && referenced.stream().allMatch(each -> each.refusal != null || all.contains(each));
        if (!sound) {
            throw new IllegalStateException("the firehoses to rank " + rank + " do not add up: " + all.size()
                    + " hold " + charges + " bytes, booked as " + chargedBytes + " of " + quotaBytes + "; " + unused
                    + " are unused and " + idle.count() + " idle; operations hold " + referenced.size()
                    + " references");
        }
    }

    private void accept(Firehose firehose, long start, RemoteMemory region) {
        long blockStart = firehose.start & -settings.regionBytes();
        Wire.require(
                region.regions().size() == settings.hcas()
                        && start >= blockStart
                        && start <= firehose.start
                        && start == Pages.floor(start)
                        && region.length() >= firehose.end - start
                        && region.length() <= blockStart + settings.regionBytes() - start,
                "it granted another region than was asked for");
        forget(firehose);
        firehose.start = start;
        firehose.end = start + region.length();
        firehose.keys = region.regions();
        for (Firehose merged : index.startingIn(firehose.window, start, firehose.end)) {
            if (merged.references == 0 && merged.end <= firehose.end) {
                idle.makeOldest(merged);
            }
        }
        remember(firehose, settings.charge(region.length()));
    }

    private void remember(Firehose firehose, long charge) {
        firehose.chargeBytes = charge;
        chargedBytes += charge;
        index.add(firehose);
        byWindow.add(firehose.window, firehose);
    }

    private void drop(Firehose firehose) {
        if (firehose.keys != null) {
            idle.remove(firehose);
        }
        forget(firehose);
    }

    private void forget(Firehose firehose) {
        index.remove(firehose);
        byWindow.remove(firehose.window, firehose);
        chargedBytes -= firehose.chargeBytes;
    }
}
