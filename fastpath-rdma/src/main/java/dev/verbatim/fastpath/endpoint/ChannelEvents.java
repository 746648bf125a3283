package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.eager.MessagePool;
import dev.verbatim.fastpath.eager.MessageView;
import dev.verbatim.fastpath.rendezvous.Operation;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.fastpath.wire.Rts;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** What one channel has to tell its user, in order: that it is open, outcomes, messages, room, and that it is closed. */
final class ChannelEvents {
    /** The kinds of room that a caller can have been refused. */
    enum Room {
        PACKET,
        LARGE_SEND,
        ACCESS
    }

    /** Whether it is in its roster's queue for delivery. */
    boolean queued;

    private final Lifecycle lifecycle;
    private final ChannelTable channels;
    private final RdmaChannel channel;
    private final MessagePool messages;
    private final boolean accepted;
    private boolean announced;
    private boolean paused;
    private boolean delivering;
    private boolean silenced;
    private boolean endKnown;
    private boolean wantsPacket;
    private boolean wantsLargeSend;
    private boolean wantsAccess;

    ChannelEvents(
            Lifecycle lifecycle, ChannelTable channels, RdmaChannel channel, MessagePool messages, boolean accepted) {
        this.lifecycle = lifecycle;
        this.channels = channels;
        this.channel = channel;
        this.messages = messages;
        this.accepted = accepted;
    }

    RdmaChannel channel() {
        return channel;
    }

    boolean isAccepted() {
        return accepted;
    }

    /** Returns whether a handler has one of its messages, and may yet answer it. */
    boolean isDelivering() {
        return delivering;
    }

    @Nullable
    MemorySegment chooseLanding(Rts request) {
        try {
            return silenced ? null : channels.landing().choose(channel, request.tag(), request.length());
        } catch (Throwable thrown) {
            throw new LandingFailure(thrown);
        }
    }

    void opened() {
        if (accepted) {
            channels.offerAccepted(this);
        }
        signal();
    }

    void closed() {
        channels.closed(this);
        if (silenced || (accepted && !lifecycle.hasOpened())) {
            silence();
        }
        signal();
    }

    /** Notes that the user has the channel, so that no event need introduce it. */
    void markAnnounced() {
        announced = true;
    }

    /** Notes that the user has been told that the channel is ending. */
    void markEndKnown() {
        endKnown = true;
    }

    boolean isEndKnown() {
        return endKnown;
    }

    boolean isSilenced() {
        return silenced;
    }

    /** Drops what was not delivered, and reports nothing from now on. */
    void silence() {
        silenced = true;
        channels.forget(this);
        if (lifecycle.isClosed()) {
            discardMessages();
        }
    }

    void discardMessages() {
        Session session = lifecycle.session();
        if (session != null) {
            session.inbox.discardDeliverable();
        }
    }

    boolean isPaused() {
        return paused;
    }

    void setPaused(boolean value) {
        paused = value;
        signal();
    }

    void want(Room room) {
        switch (room) {
            case PACKET -> wantsPacket = true;
            case LARGE_SEND -> wantsLargeSend = true;
            case ACCESS -> wantsAccess = true;
        }
    }

    /** Queues the channel for delivery if it has an event. */
    void signal() {
        if (!queued && hasEvent()) {
            channels.offerReady(this);
        }
    }

    /** Takes the next message past the handlers, or returns null. */
    @Nullable
    RetainedMessage take() {
        Session session = lifecycle.session();
        if (silenced || session == null || !lifecycle.hasOpened()) {
            return null;
        }
        if (!session.inbox.hasMessage()) {
            session.largeReceives.askForNext();
            return null;
        }
        try {
            return messages.retainNext(session.inbox, channel);
        } catch (ProtocolViolation violation) {
            lifecycle.reject(violation);
            return null;
        } finally {
            afterMessage();
            signal();
        }
    }

    /** Delivers one event, and returns whether there was one. */
    boolean deliverOne(EventHandler handler) {
        if (!hasEvent()) {
            return false;
        }
        Session session = lifecycle.session();
        if (!announced && lifecycle.hasOpened()) {
            announce(handler);
        } else if (session != null && !session.outcomes.isEmpty()) {
            report(session.outcomes.take(), handler);
        } else if (session != null && isWritable(session)) {
            wantsPacket = false;
            wantsLargeSend = false;
            wantsAccess = false;
            handler.onWritable(channel);
        } else if (session != null && lifecycle.hasOpened() && session.inbox.hasMessage()) {
            return deliverMessage(session, handler) || deliverOne(handler);
        } else {
            silence();
            handler.onClosed(channel, lifecycle.failure());
        }
        return true;
    }

    private boolean hasEvent() {
        Session session = lifecycle.session();
        if (silenced || session == null || !lifecycle.hasOpened()) {
            return !silenced && lifecycle.isClosed();
        }
        return (session.inbox.hasMessage() ? !paused : lifecycle.isClosed())
                || !announced
                || !session.outcomes.isEmpty()
                || isWritable(session);
    }

    private boolean isWritable(Session session) {
        return ((wantsPacket && session.outbox.hasRoom())
                        || (wantsLargeSend && session.largeSends.hasRoom(true))
                        || (wantsAccess && session.accesses.hasRoom(true)))
                && lifecycle.state() == Channel.State.OPEN;
    }

    private void announce(EventHandler handler) {
        announced = true;
        if (accepted) {
            channels.withdrawAccepted(this);
            handler.onAccepted(channel);
        } else {
            handler.onConnected(channel);
        }
    }

    private void report(Operation operation, EventHandler handler) {
        try {
            if (operation.succeeded()) {
                operation.report(handler, channel);
            } else {
                handler.onOperationFailed(channel, operation.id(), lifecycle.unusable());
            }
        } finally {
            operation.recycle();
        }
    }

    private boolean deliverMessage(Session session, EventHandler handler) {
        MessageView view = messages.forHandler();
        try {
            session.inbox.next(channel, view);
        } catch (ProtocolViolation violation) {
            lifecycle.reject(violation);
            return false;
        }
        delivering = true;
        try {
            handler.onMessage(view);
        } finally {
            delivering = false;
            view.release();
            afterMessage();
        }
        return true;
    }

    private void afterMessage() {
        if (lifecycle.isEnding()) {
            lifecycle.schedule();
        }
    }
}
