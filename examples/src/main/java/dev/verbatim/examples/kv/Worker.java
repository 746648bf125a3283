package dev.verbatim.examples.kv;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointGroup;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Message;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.SendResult;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Task;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One of the server's threads, with the endpoint that it owns. */
final class Worker implements EventHandler, AutoCloseable {
    private static final byte[] EMPTY = {};

    private final Table table;
    private final byte[] handle;
    private final Endpoint endpoint;
    private final Task<@Nullable Void> thread;
    private volatile boolean running = true;

    Worker(EndpointGroup group, Table table, RemoteMemory handle) {
        this.table = table;
        this.handle = handle.toBytes();
        this.endpoint = group.newEndpoint();
        this.thread = group.host().spawn("worker", this::run);
    }

    /** Any thread may call this. */
    void adopt(ConnectionRequest request) {
        endpoint.adopt(request);
    }

    private @Nullable Void run() {
        try {
            while (running) {
                endpoint.poll(this, Duration.ofMinutes(1));
            }
        } finally {
            endpoint.abort();
        }
        return null;
    }

    @Override
    public void onAccepted(Channel channel) {
        answer(channel, Tags.TABLE, handle);
    }

    @Override
    public void onMessage(Message message) {
        long valueBytes = message.length() - Long.BYTES;
        if (message.tag() != Tags.PUT || valueBytes < 0 || valueBytes > Entry.MAX_VALUE_BYTES) {
            message.channel().abort();
            return;
        }
        boolean stored = table.put(message.getLong(0), message.segment().asSlice(Long.BYTES));
        answer(message.channel(), stored ? Tags.STORED : Tags.FULL, EMPTY);
    }

    /** Never waits, so no client can hold up the others. One that leaves its answers unread is dropped. */
    private static void answer(Channel channel, int tag, byte[] body) {
        try {
            if (channel.trySend(tag, body, 0) == SendResult.BUSY) {
                channel.abort();
            }
        } catch (ChannelException clientHasGone) {
            channel.abort();
        }
    }

    @Override
    public void close() {
        running = false;
        endpoint.wakeup();
        // The group must outlive the endpoint, so this waits even on an interrupted thread.
        boolean interrupted = Thread.interrupted();
        try {
            thread.join(Duration.ofMinutes(1));
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
