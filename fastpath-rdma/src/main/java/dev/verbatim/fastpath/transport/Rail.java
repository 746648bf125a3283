package dev.verbatim.fastpath.transport;

import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One queue pair to a peer, and its send queue. Every post needs {@link #hasRoom()}, and takes over the buffer that it is
 * given. The id of a work request is the rail's serial number, whether it is a receive, and an index.
 */
public class Rail {
    /** In place of immediate data, for a plain write. */
    public static final int NO_IMMEDIATE = -1;

    /** A device checks no key for a WRITE of no bytes. */
    public static final RemoteRegion NOWHERE = new RemoteRegion(0, 0, 0);

    static final long RECEIVE = 1L << Integer.SIZE;
    static final int SERIAL_SHIFT = Integer.SIZE + 1;

    /** Its place among the rails to its peer. */
    public final int index;

    public final Hca hca;
    public final QueuePair queuePair;
    public final int inlineBytes;

    public final SendLog log;

    /** Whether it takes no more posts. */
    protected boolean stopped;

    /** The reads and atomics that a store must wait for. */
    int fetchesInFlight;

    private final long serialBits;
    private @Nullable Runnable deferred;

    /** Creates the queue pair, which the caller must close, and then {@link #abandon()} the rail. */
    public Rail(Hca hca, int index, int serial, QueuePairSpec spec) {
        this.hca = hca;
        this.index = index;
        this.serialBits = (long) serial << SERIAL_SHIFT;
        this.log = new SendLog(spec.capacity().sendDepth(), hca.buffers);
        this.queuePair = hca.createQueuePair(spec);
        this.inlineBytes = hca.inlineBytes;
    }

    public static int serialOf(long id) {
        return (int) (id >>> SERIAL_SHIFT);
    }

    public static boolean isReceive(long id) {
        return (id & RECEIVE) != 0;
    }

    public final boolean hasRoom() {
        return !stopped && deferred == null && log.hasRoom();
    }

    /** Writes a ring slot. If there is a listener, the write is awaited and it gets the slot. */
    public final void writeSlot(
            MemoryRegion mirror,
            long offset,
            int length,
            RemoteRegion ring,
            long ringOffset,
            int immediate,
            @Nullable WorkListener listener,
            int slot) {
        long id = id(listener, slot, null);
        SendFlags flags = log.flags(listener != null);
        flags = length <= inlineBytes ? flags.and(SendFlags.INLINE) : flags;
        check(
                immediate == NO_IMMEDIATE
                        ? queuePair.postWrite(id, mirror, offset, length, ring, ringOffset, flags)
                        : queuePair.postWriteWithImmediate(
                                id, mirror, offset, length, ring, ringOffset, immediate, flags));
        log.markMessages();
    }

    /** Sends a buffer, which is awaited so that it returns to the pool. */
    public final void send(Vbuf buffer, int length) {
        long id = id(null, 0, buffer);
        check(queuePair.postSend(id, buffer.region(hca.index), buffer.offset(), length, log.flags(true)));
    }

    public final void sendInline(MemorySegment packet, int length) {
        post(batch().send(id(null, 0, null)).inline(packet, 0, length), false);
    }

    /** Starts any other request: build it in {@link #batch()} under the id returned, and {@link #post} it. */
    public final long id(@Nullable WorkListener listener, long argument, @Nullable Vbuf buffer) {
        return serialBits | Integer.toUnsignedLong(log.add(listener, argument, buffer));
    }

    /** Returns the id of the next request, for one that is logged only once it has been posted. */
    final long nextId() {
        return serialBits | Integer.toUnsignedLong(log.count());
    }

    /** Returns an empty batch. */
    public final SendBatch batch() {
        return hca.batch.clear();
    }

    /** Posts a request that is awaited. */
    public final void post(SendBatch request) {
        post(request, true);
    }

    /** Takes the completion of a request, which retires all before it too. */
    public final void retire(long id, boolean succeeded) {
        log.retireThrough((int) id, succeeded);
    }

    /** Gives up the requests of a queue pair that has been destroyed, and returns their buffers to the pool. */
    public final void abandon() {
        stopped = true;
        log.abandon();
    }

    /** Returns whether every request has completed; if the last ones would not say, it sends an empty packet after them. */
    public final boolean settle() {
        if (log.endsUnsignalled() && hasRoom()) {
            postMarker();
        }
        return log.isEmpty() && deferred == null;
    }

    /** Makes a post once all earlier requests have completed. Until then the rail has no room, so the wait ends. */
    public final void postWhenIdle(Runnable post) {
        assert deferred == null;
        if (settle()) {
            post.run();
        } else {
            deferred = post;
        }
    }

    /** Makes the post of {@link #postWhenIdle}, if its time has come. */
    public final void postDeferred() {
        Runnable post = deferred;
        if (post != null && !stopped && log.isEmpty()) {
            deferred = null;
            post.run();
        }
    }

    protected final void postMarker() {
        post(batch().send(id(null, 0, null)), true);
    }

    protected static void check(boolean posted) {
        if (!posted) {
            throw new VerbsException(VerbsException.Reason.DEVICE_FAILED, "a send queue was full before its time");
        }
    }

    private void post(SendBatch request, boolean awaited) {
        check(queuePair.post(request.flags(log.flags(awaited))) == 1);
    }
}
