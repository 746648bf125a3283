package dev.verbatim.fastpath.endpoint;

import java.util.ArrayList;
import java.util.List;

/** An endpoint's incoming rings: how many there may be, and which of them have flags to poll. */
final class PolledRings {
    private final int limit;
    private final List<IncomingRing> watched = new ArrayList<>();
    private int count;

    PolledRings(int limit) {
        this.limit = limit;
    }

    /** Takes the packets that have arrived, and returns how many. */
    int poll() {
        int packets = 0;
        // Backwards, since a ring may leave the list during its poll.
        for (int index = watched.size() - 1; index >= 0; index--) {
            packets += watched.get(index).poll();
        }
        return packets;
    }

    /** Starts to park every ring that is polled. */
    void park() {
        for (int index = 0; index < watched.size(); index++) {
            watched.get(index).askToPark();
        }
    }

    /** Returns whether every next write will raise a completion. */
    boolean areParked() {
        return watched.isEmpty();
    }

    /** Returns the number of rings, offered ones included. */
    int count() {
        return count;
    }

    boolean hasRoom() {
        return count < limit;
    }

    void join() {
        count++;
    }

    void leave() {
        count--;
    }

    void watch(IncomingRing ring) {
        watched.add(ring);
    }

    void unwatch(IncomingRing ring) {
        watched.remove(ring);
    }
}
