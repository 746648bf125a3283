package dev.verbatim.onesided.firehose;

import dev.verbatim.onesided.control.ControlMessages;
import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.control.Topic;
import dev.verbatim.onesided.device.Settings;
import java.util.Arrays;
import java.util.function.ToLongFunction;

/** Both sides of the protocol, joined to the messages. */
public final class Firehoses {
    private final MoveServer server;
    private final FirehoseTable[] tables;

    public Firehoses(Settings settings, Peers peers, ControlMessages messages, MoveServer server) {
        this.server = server;
        this.tables = new FirehoseTable[peers.size()];
        Arrays.setAll(tables, rank -> new FirehoseTable(rank, settings, move -> messages.send(rank, Topic.MOVE, move)));
        messages.subscribe(
                Topic.MOVE,
                (rank, message) -> messages.send(
                        rank,
                        Topic.MOVED,
                        server.serve(rank, Move.read(message)).toBytes()));
        messages.subscribe(Topic.MOVED, (rank, message) -> tables[rank].answered(Moved.read(message)));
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
