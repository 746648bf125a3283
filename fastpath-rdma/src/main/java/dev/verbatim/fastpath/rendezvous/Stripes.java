package dev.verbatim.fastpath.rendezvous;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.transport.WorkListener;
import dev.verbatim.fastpath.wire.Regions;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.verbs.SendBatch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads or writes one message, an equal share on each rail, in pieces. Objects are reused. */
final class Stripes implements WorkListener {
    /** Enough to keep a rail busy, and few enough for other packets to get between. */
    private static final int PIECES_IN_FLIGHT = 2;

    private final List<Rail> rails;
    private final boolean reading;
    private final int pieceBytes;
    private final Regions remote = new Regions();
    private final long[] next;
    private final int[] inFlight;
    private @Nullable Registration local;
    private long localOffset;
    private long share;

    Stripes(Link link, boolean reading) {
        this.rails = link.rails();
        this.reading = reading;
        this.pieceBytes = link.resources().config().get(Setting.PIECE_BYTES);
        this.next = new long[rails.size()];
        this.inFlight = new int[rails.size()];
    }

    /** Begins a message, whose regions have passed {@link #check}. The last one must be complete. */
    void start(Regions regions, Registration registration, long offsetInRegion) {
        remote.copyFrom(regions);
        local = registration;
        localOffset = offsetInRegion;
        share = Math.ceilDiv(remote.length(), remote.count());
        for (int index = 0; index < remote.count(); index++) {
            next[index] = startOf(index);
        }
    }

    /** Lets go of the registration, which would keep the user's memory reachable. */
    void forget() {
        local = null;
    }

    /** Throws unless a peer's list of regions suits a message. */
    static void check(Link link, Regions regions, long length) {
        Wire.require(
                !regions.isEmpty() && regions.count() <= link.rails().size() && regions.length() == length,
                "regions that do not match the rails or the message");
    }

    int railCount() {
        return remote.count();
    }

    /** Posts what the rails allow, and returns whether every piece has been posted. */
    boolean post() {
        boolean all = true;
        for (int index = 0; index < remote.count(); index++) {
            Rail rail = rails.get(index);
            long end = startOf(index + 1);
            while (next[index] < end && inFlight[index] < PIECES_IN_FLIGHT && rail.hasRoom()) {
                long offset = next[index];
                long bytes = Math.min(pieceBytes, end - offset);
                long id = rail.id(this, index, null);
                long address = remote.address(index) + offset;
                SendBatch request = reading
                        ? rail.batch().rawRead(id, address, remote.key(index))
                        : rail.batch().rawWrite(id, address, remote.key(index));
                rail.post(request.buffer(requireNonNull(local).region(rail.hca()), localOffset + offset, bytes));
                next[index] += bytes;
                inFlight[index]++;
            }
            all &= next[index] == end;
        }
        return all;
    }

    boolean isComplete() {
        for (int index = 0; index < remote.count(); index++) {
            if (inFlight[index] > 0 || next[index] < startOf(index + 1)) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void completed(long rail, @Nullable Vbuf buffer) {
        inFlight[(int) rail]--;
    }

    private long startOf(int rail) {
        return Math.min(remote.length(), rail * share);
    }
}
