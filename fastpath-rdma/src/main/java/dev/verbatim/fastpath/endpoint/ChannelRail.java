package dev.verbatim.fastpath.endpoint;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.transport.Receives;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.VerbsException;
import org.jspecify.annotations.Nullable;

/** A rail of a channel: it also receives, tells the channel what has completed, and is flushed before it goes. */
final class ChannelRail extends Rail {
    final Adapter adapter;
    final int number;
    final int serial;
    final Lifecycle owner;

    /** Its own, or those of the shared queue. */
    final Receives receives;

    @Nullable
    ChannelRail nextInTable;

    /** Whether its channel is gone, and must hear no more of it. */
    boolean retired;

    /** Set by whichever thread finds the device's event. */
    volatile boolean lastReceiveReached;

    private final Closer closer;
    private boolean flushRequested;
    private boolean cannotFlush;

    /** Creates a rail that the closer destroys, with all else that it holds. */
    ChannelRail(Adapter adapter, int index, int serial, QueuePairSpec spec, Lifecycle owner, Closer closer) {
        super(adapter.hca, index, serial, spec);
        this.adapter = adapter;
        this.number = queuePair.number();
        this.serial = serial;
        this.owner = owner;
        this.closer = closer;
        closer.add(this, Rail::abandon);
        this.receives = adapter.receivesOf(queuePair, serial, closer);
        closer.add(queuePair, QueuePair::close);
    }

    /** Takes a completion of its own, or one of the shared queue. It runs inside a poll, so it destroys nothing. */
    void onCompletion(Completion completion, long id) {
        try {
            if (isReceive(id)) {
                onReceive(completion, (int) id);
            } else if (retired) {
                retire(id, false);
            } else {
                retire(id, succeeded(completion));
                owner.channel.onSendsRetired();
            }
        } catch (RuntimeException thrown) {
            owner.failed(thrown);
        } catch (Error fatal) {
            owner.failed(fatal);
            throw fatal;
        }
    }

    /** Moves the queue pair to ERR, after which it neither sends nor receives. */
    void stop() {
        stopped = true;
        try {
            // ConnectX takes no marker on a queue pair that never reached RTS.
            cannotFlush =
                    queuePair.attributes().get(QueuePairAttribute.SEND_PSN).isEmpty();
            queuePair.modify(Transition.to(QueuePairState.ERR));
            if (receives.isShared() && !cannotFlush) {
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
    boolean isFlushed() {
        assert stopped;
        if (cannotFlush) {
            return true;
        }
        // The two queues flush in no order, so the marker must follow the last receive taken from a shared queue.
        if (!flushRequested
                && log.hasRoom()
                && (!receives.isShared() || lastReceiveReached || adapter.lacksLastReceiveEvent())) {
            flushRequested = true;
            postMarker();
        }
        return flushRequested && log.isEmpty();
    }

    /** Destroys the queue pair, and returns its buffers to the pool. */
    void destroy() {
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
    void destroyWhenFlushed() {
        try {
            retired = receives.isShared() && !isFlushed();
        } finally {
            if (retired) {
                adapter.linger(this);
            } else {
                destroy();
            }
        }
    }

    private void onReceive(Completion completion, int slot) {
        if (!succeeded(completion)) {
            return;
        }
        try {
            if (completion.opcode() == Opcode.RECEIVE_WRITE) {
                owner.written(completion.immediate());
            } else if (completion.byteCount() > 0) {
                owner.received(this, slot, (int) completion.byteCount());
            }
        } catch (RuntimeException thrown) {
            owner.failed(thrown);
        }
        if (!receives.isShared()) {
            receives.post(slot);
        }
    }

    /** Reports the first failure, and a refusal that the peer's disconnect has overtaken. Flushes say nothing new. */
    private boolean succeeded(Completion completion) {
        if (completion.succeeded()) {
            return true;
        }
        boolean isNews = !stopped || completion.status() == CompletionStatus.REM_ACCESS_ERR;
        stopped = true;
        if (isNews) {
            owner.failed(requireNonNull(completion.failure()));
        }
        return false;
    }
}
