package dev.verbatim.fastpath.rendezvous;

import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.link.Link;
import dev.verbatim.fastpath.rail.Rail;
import dev.verbatim.fastpath.rail.WorkListener;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads or writes one message, an equal share on each rail, in pieces. */
final class Stripes implements WorkListener {
    /** Enough to keep a rail busy, and few enough for other packets to get between. */
    private static final int PIECES_IN_FLIGHT = 2;

    private final List<Rail> rails;
    private final List<RemoteRegion> remote;
    private final Registration local;
    private final long localOffset;
    private final boolean reading;
    private final long length;
    private final long share;
    private final int pieceBytes;
    private final long[] next;
    private final int[] inFlight;

    Stripes(Link link, List<RemoteRegion> remote, Registration local, MemorySegment memory, boolean reading) {
        this.rails = link.rails();
        this.remote = remote;
        this.local = local;
        this.localOffset = local.offsetOf(memory, 0);
        this.reading = reading;
        this.length = memory.byteSize();
        this.share = Math.ceilDiv(length, remote.size());
        this.pieceBytes = link.resources().config().get(Setting.PIECE_BYTES);
        this.next = new long[remote.size()];
        this.inFlight = new int[remote.size()];
        Arrays.setAll(next, this::startOf);
    }

    /** Throws unless a peer's list of regions suits a message. */
    static void check(Link link, List<RemoteRegion> regions, long length) {
        ProtocolViolation.require(
                !regions.isEmpty()
                        && regions.size() <= link.rails().size()
                        && regions.getFirst().length() == length,
                "regions that do not match the rails or the message");
    }

    int railCount() {
        return remote.size();
    }

    /** Posts what the rails allow, and returns whether every piece has been posted. */
    boolean post() {
        boolean all = true;
        for (int index = 0; index < next.length; index++) {
            Rail rail = rails.get(index);
            long end = startOf(index + 1);
            while (next[index] < end && inFlight[index] < PIECES_IN_FLIGHT && rail.hasRoom()) {
                long offset = next[index];
                long bytes = Math.min(pieceBytes, end - offset);
                long id = rail.id(this, index, null);
                SendBatch request = reading
                        ? rail.batch().read(id, remote.get(index), offset)
                        : rail.batch().write(id, remote.get(index), offset);
                rail.post(request.buffer(local.region(rail.hca()), localOffset + offset, bytes));
                next[index] += bytes;
                inFlight[index]++;
            }
            all &= next[index] == end;
        }
        return all;
    }

    boolean isComplete() {
        for (int index = 0; index < next.length; index++) {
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
        return Math.min(length, rail * share);
    }
}
