package dev.verbatim.examples.log;

import java.util.ArrayList;
import java.util.List;

/** What a replica must not forget in a crash. A service would keep this on disk. */
public final class Storage {
    record Entry(long term, long value) {}

    /** Starts with an entry that all replicas share, so that every other has one before it. */
    final List<Entry> log = new ArrayList<>(List.of(new Entry(0, 0)));

    /** One value, so that no crash falls between a term and its vote. */
    record Ballot(long term, int votedFor) {}

    Ballot ballot = new Ballot(0, -1);

    int lastIndex() {
        return log.size() - 1;
    }

    long termAt(int index) {
        return log.get(index).term();
    }
}
