package dev.verbatim.onesided.firehose;

import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.control.Postbox;
import dev.verbatim.onesided.control.Topic;
import dev.verbatim.onesided.device.Settings;
import java.util.Arrays;
import java.util.function.ToLongFunction;

/** Both sides of the protocol, joined to the postbox. */
public final class Firehoses {
    private final MoveServer server;
    private final FirehoseTable[] tables;

    public Firehoses(Settings settings, Peers peers, Postbox postbox, MoveServer server) {
        this.server = server;
        this.tables = new FirehoseTable[peers.size()];
        Arrays.setAll(tables, rank -> new FirehoseTable(rank, settings, move -> postbox.send(rank, Topic.MOVE, move)));
        postbox.subscribe(
                Topic.MOVE,
                (rank, message) -> postbox.send(
                        rank,
                        Topic.MOVED,
                        server.serve(rank, Move.read(message)).toBytes()));
        postbox.subscribe(Topic.MOVED, (rank, message) -> tables[rank].answered(Moved.read(message)));
    }

    public MoveServer server() {
        return server;
    }

    public FirehoseTable to(int rank) {
        return tables[rank];
    }

    public long sum(ToLongFunction<FirehoseTable> figure) {
        return Arrays.stream(tables).mapToLong(figure).sum();
    }

    /** Ends all firehoses on a window, in both directions and without a message: every rank does the same. */
    public void close(long window) {
        for (FirehoseTable table : tables) {
            table.forgetWindow(window);
        }
        server.close(window);
    }

    /** Ends all firehoses to and from a lost rank, whose rails must have been destroyed. */
    public void forget(int rank) {
        tables[rank].forgetAll();
        server.forget(rank);
    }
}
