package dev.verbatim.onesided.rank;

import dev.verbatim.onesided.heap.HeapFiles;
import dev.verbatim.verbs.VerbsException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;

/** Makes the window of a symmetric heap, and maps the parts of the ranks on this machine. */
public final class HeapSetup {
    private final Rank rank;
    private final long bytes;
    private final boolean insists;
    private final List<Integer> neighbours;
    private final HeapFiles files;

    /**
     * Prepares a heap.
     *
     * @param shares whether to try mapping
     * @param insists whether to fail if that does not work
     */
    public HeapSetup(Rank rank, long bytes, boolean shares, boolean insists) {
        this.rank = rank;
        this.bytes = bytes;
        this.insists = insists;
        this.files = new HeapFiles(rank.settings.sharedDirectory());
        this.neighbours = IntStream.range(0, rank.peers.size())
                .filter(peer -> shares && peer != rank.peers.ownRank() && rank.isOnThisMachine(peer))
                .boxed()
                .toList();
    }

    public WindowState create(String call) {
        return WindowState.create(rank, state -> {
            try {
                List<Offer> offers = state.publish(call, () -> allocate(state), files::own);
                rank.collectives.agree(call, () -> mapNeighbours(state, offers));
            } finally {
                files.deleteOwn();
            }
        });
    }

    private void allocate(WindowState state) {
        if (bytes < 1) {
            throw new IllegalArgumentException("a heap needs at least 1 byte, not " + bytes);
        }
        state.allocatePinned(bytes, neighbours.isEmpty() ? rank.settings.allocator() : this::allocateShared);
    }

    private MemorySegment allocateShared(Arena arena, long wholePages) throws IOException {
        try {
            files.deleteOwn(); // An attempt whose memory could not be pinned may have left one.
            return files.create(rank.host.random().nextLong(), wholePages, arena);
        } catch (IOException failure) {
            if (insists) {
                throw cannotShare("this rank's heap", failure);
            }
            return rank.settings.allocator().allocate(arena, wholePages);
        }
    }

    private void mapNeighbours(WindowState state, List<Offer> offers) {
        if (neighbours.isEmpty()) {
            return;
        }
        Arena arena = state.openArena();
        for (int peer : neighbours) {
            try {
                state.map(
                        peer,
                        files.map(offers.get(peer).file(), offers.get(peer).bytes(), arena));
            } catch (IOException failure) {
                if (insists) {
                    throw cannotShare("the heap of rank " + peer, failure);
                }
            }
        }
    }

    private static VerbsException cannotShare(String heap, IOException cause) {
        return new VerbsException(
                VerbsException.Reason.NOT_SUPPORTED,
                "cannot share " + heap + ": " + cause + "; choose a directory with room that all ranks of the machine"
                        + " can use, or set sharing to AUTO or OFF",
                cause);
    }
}
