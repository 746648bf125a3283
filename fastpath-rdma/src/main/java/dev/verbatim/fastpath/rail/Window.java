package dev.verbatim.fastpath.rail;

import dev.verbatim.verbs.MemoryWindow;

/**
 * A memory window that tells its key without allocating. {@link MemoryWindow#remote()} returns a new object, but keys
 * repeat after 256 binds, so each is asked for only once.
 */
public final class Window {
    private static final int BINDS_PER_CYCLE = 256;

    private final MemoryWindow window;
    private final int[] keys = new int[BINDS_PER_CYCLE];
    private long binds;
    private int key;

    Window(MemoryWindow window) {
        this.window = window;
    }

    public MemoryWindow handle() {
        return window;
    }

    /** Notes a bind that has just been posted. After one that failed, the window must be closed. */
    public void bound() {
        int turn = (int) (binds % BINDS_PER_CYCLE);
        if (binds++ < BINDS_PER_CYCLE) {
            keys[turn] = window.remote().key();
        }
        key = keys[turn];
    }

    /** Returns the key of the last bind. */
    public int key() {
        return key;
    }

    public void close() {
        window.close();
    }
}
