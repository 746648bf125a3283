package dev.verbatim.fastpath.transport;

import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One queue pair to a peer. Every post needs {@link #hasRoom()}, and takes over the buffer that it is given. */
public final class Rail {
    /** In place of immediate data, for a plain write. */
    public static final int NO_IMMEDIATE = -1;

    final int number;
    final int serial;
    final RailOwner owner;
    final SendLog log;
    final @Nullable Receives ownReceives;

    @Nullable
    Rail nextInTable;

    /** Whether its channel is gone, and must hear no more of it. */
    boolean retired;

    /** Set by whichever thread finds the device's event. */
    volatile boolean lastReceiveReached;

    private final Adapter adapter;
    private final int index;
    private final QueuePair queuePair;
    private final int inlineBytes;
    private final Closer closer;
    private boolean stopped;
    private boolean flushRequested;
    private boolean cannotFlush;

    private @Nullable Runnable deferred;

    Rail(
            Adapter adapter,
            int index,
            int serial,
            QueuePair queuePair,
            SendLog log,
            @Nullable Receives ownReceives,
            RailOwner owner,
            Closer closer) {
        this.adapter = adapter;
        this.index = index;
        this.serial = serial;
        this.queuePair = queuePair;
        this.number = queuePair.number();
        this.inlineBytes = adapter.inlineBytes();
        this.log = log;
        this.ownReceives = ownReceives;
        this.owner = owner;
        this.closer = closer;
    }

    /** Returns its place among its channel's rails. */
    public int index() {
        return index;
    }

    /** Returns the HCA whose keys it uses. */
    public int hca() {
        return adapter.hca();
    }

    public Adapter adapter() {
        return adapter;
    }

    public QueuePair queuePair() {
        return queuePair;
    }

    public int inlineBytes() {
        return inlineBytes;
    }

    public boolean hasRoom() {
        return !stopped && deferred == null && log.hasRoom();
    }

    /** Makes room for packets that cost no window credit. A shared queue grows by itself, so it only must not be tiny. */
    public boolean provideReceives(int count) {
        if (ownReceives != null) {
            return ownReceives.grow(count);
        }
        adapter.ensureSharedReceives(count);
        return true;
    }

    /** Sends a buffer, which is awaited so that it returns to the pool. */
    public void send(Vbuf buffer, int length) {
        check(queuePair.postSend(id(null, 0, buffer), buffer.region(hca()), buffer.offset(), length, log.flags(true)));
    }

    /** Notes that the request just posted carries the user's messages. */
    public void markMessages() {
        log.markMessages();
    }

    /** Returns whether the peer's device failed to acknowledge some message. */
    public boolean hasMessageInDoubt() {
        return log.hasMessageInDoubt();
    }

    public void sendInline(MemorySegment packet, int length) {
        post(adapter.batch().send(id(null, 0, null)).inline(packet, 0, length), false);
    }

    /** Writes a ring slot. Its listener gets the slot once this or a later request has completed. */
    public void writeSlot(
            MemoryRegion mirror,
            long offset,
            int length,
            RemoteRegion ring,
            int immediate,
            boolean awaited,
            WorkListener listener,
            int slot) {
        long id = id(listener, slot, null);
        SendFlags flags = length <= inlineBytes ? log.flags(awaited).and(SendFlags.INLINE) : log.flags(awaited);
        check(
                immediate == NO_IMMEDIATE
                        ? queuePair.postWrite(id, mirror, offset, length, ring, offset, flags)
                        : queuePair.postWriteWithImmediate(id, mirror, offset, length, ring, offset, immediate, flags));
    }

    /** Starts any other request: build it in {@link #batch()} under the id returned, and {@link #post} it. */
    public long id(@Nullable WorkListener listener, long argument, @Nullable Vbuf buffer) {
        return WorkId.send(serial, log.add(listener, argument, buffer));
    }

    /** Returns an empty batch. */
    public SendBatch batch() {
        return adapter.batch();
    }

    /** Posts a request that is awaited. */
    public void post(SendBatch request) {
        post(request, true);
    }

    /** Returns whether every request has completed; if the last ones would not say, it sends an empty packet after them. */
    public boolean settle() {
        if (log.endsUnsignalled() && hasRoom()) {
            postMarker();
        }
        return log.isEmpty() && deferred == null;
    }

    /** Makes a post once all earlier requests have completed. Until then the rail has no room, so the wait ends. */
    public void postWhenIdle(Runnable post) {
        if (settle()) {
            post.run();
        } else {
            deferred = post;
        }
    }

    /** Makes the post of {@link #postWhenIdle}, if its time has come. */
    public void postDeferred() {
        Runnable post = deferred;
        if (post != null && !stopped && log.isEmpty()) {
            deferred = null;
            post.run();
        }
    }

    /** Moves the queue pair to ERR, after which it neither sends nor receives. */
    public void stop() {
        stopped = true;

        try {
            // ConnectX takes no marker on a queue pair that never reached RTS.
            cannotFlush =
                    queuePair.attributes().get(QueuePairAttribute.SEND_PSN).isEmpty();
            queuePair.modify(Transition.to(QueuePairState.ERR));
            if (ownReceives == null && !cannotFlush) {
                adapter.awaitLastReceiveEvent(this);
            }
        } catch (VerbsException refusal) {
            if (refusal.reason() != VerbsException.Reason.DEVICE_FAILED) {
                throw refusal;
            }
            cannotFlush = true;
        }
    }

    /** Returns, once stopped, whether the device has flushed the send queue, and so reported what it received before. */
    public boolean isFlushed() {
        if (cannotFlush) {
            return true;
        }
        // The two queues flush in no order, so the marker must follow the last receive taken from a shared queue.
        if (!flushRequested
                && log.hasRoom()
                && (ownReceives != null || lastReceiveReached || adapter.lacksLastReceiveEvent())) {
            flushRequested = true;
            postMarker();
        }
        return flushRequested && log.isEmpty();
    }

    /** Destroys the queue pair, and returns its buffers to the pool. */
    public void destroy() {
        stopped = true;
        if (!flushRequested || !log.isEmpty() || !lastReceiveReached) {
            adapter.suspectLostReceive();
        }
        closer.close();
    }

    /**
     * Gives up a stopped rail whose requests name none of the user's memory. On a shared queue it lives on until it has
     * flushed, since a receive that it was filling would otherwise never complete.
     */
    public void retire() {
        try {
            retired = ownReceives == null && !isFlushed();
        } finally {
            if (retired) {
                adapter.linger(this);
            } else {
                destroy();
            }
        }
    }

    /** Returns whether the failure is news. */
    boolean markFailed() {
        boolean wasRunning = !stopped;
        stopped = true;
        return wasRunning;
    }

    private void postMarker() {
        post(adapter.batch().send(id(null, 0, null)), true);
    }

    private void post(SendBatch request, boolean awaited) {
        check(queuePair.post(request.flags(log.flags(awaited))) == 1);
    }

    private static void check(boolean posted) {
        if (!posted) {
            throw new IllegalStateException("the send queue is full, although its rail counted a free entry");
        }
    }
}
