package dev.verbatim.fastpath.rendezvous;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.transport.RdmaTransfer;
import dev.verbatim.fastpath.wire.Regions;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.cache.Registration;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/** Reads or writes one message, an equal share on each rail. Objects are reused. */
final class Stripes {
    /** Enough to keep a rail busy, and few enough for other packets to get between. */
    private static final int PIECES_IN_FLIGHT = 2;

    private final List<Rail> rails;
    private final AccessKind kind;
    private final RdmaTransfer[] shares;
    private int railCount;

    Stripes(List<Rail> rails, AccessKind kind, EndpointConfig config) {
        this.rails = rails;
        this.kind = kind;
        this.shares = new RdmaTransfer[rails.size()];
        Arrays.setAll(shares, _ -> new RdmaTransfer(config.get(Setting.PIECE_BYTES), null));
    }

    /** Throws unless a peer's list of regions suits a message. */
    void check(Regions regions, long length) {
        Wire.require(
                !regions.isEmpty() && regions.count() <= rails.size() && regions.length() == length,
                "regions that do not match the rails or the message");
    }

    /** Begins a message, whose regions have passed {@link #check}. */
    void start(Regions remote, MemorySegment local, long offset, Registration registration) {
        assert isComplete();
        railCount = remote.count();
        long share = Math.ceilDiv(remote.length(), railCount);
        for (int index = 0; index < railCount; index++) {
            long start = Math.min(remote.length(), index * share);
            long bytes = Math.min(share, remote.length() - start);
            shares[index].begin(rails.get(index), kind, remote.address(index) + start, remote.key(index), bytes);
            shares[index].local(local, offset + start, registration.memory());
        }
    }

    int railCount() {
        return railCount;
    }

    /** Posts what the rails allow, and returns whether every piece has been posted. */
    boolean post() {
        boolean all = true;
        for (int index = 0; index < railCount; index++) {
            shares[index].post(PIECES_IN_FLIGHT - shares[index].piecesInFlight());
            all &= shares[index].isPosted();
        }
        return all;
    }

    boolean isComplete() {
        boolean all = true;
        for (int index = 0; index < railCount; index++) {
            all &= shares[index].isComplete();
        }
        return all;
    }

    void forget() {
        for (RdmaTransfer share : shares) {
            share.forget();
        }
    }
}
