package dev.verbatim.fastpath.endpoint;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.Counters;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Landing;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.RetainedMessage;
import dev.verbatim.fastpath.SendResult;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.GatherList;
import dev.verbatim.fastpath.eager.MessagePool;
import dev.verbatim.fastpath.eager.MessageView;
import dev.verbatim.fastpath.eager.RingSender;
import dev.verbatim.fastpath.eager.RingSlot;
import dev.verbatim.fastpath.eager.SourceKind;
import dev.verbatim.fastpath.rendezvous.AccessRequest;
import dev.verbatim.fastpath.rendezvous.Operation;
import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import net.openhft.chronicle.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * A channel: the user's calls on it, and the events that it owes them. The common send and the common receive come first.
 * Its stage is the {@link Lifecycle}'s, which holds the {@link Session} from when the peer has answered.
 */
public final class RdmaChannel implements Channel {

    // The kinds of room that a caller can have been refused.
    private static final int PACKET = 1;
    private static final int LARGE_SEND = 2;
    private static final int ACCESS = 4;

    final Lifecycle lifecycle;
    final boolean accepted;

    /** Whether it is in its table's queue for delivery. */
    boolean queued;

    /** Whether the user has the channel, so that no event need introduce it. */
    boolean announced;

    /** Whether it was accepted by a call that gave it to the user, who is then owed word of a failure too. */
    boolean handedOut;

    /** Whether a handler has one of its messages, and may yet answer it. */
    boolean delivering;

    /** Whether it reports nothing any more. */
    boolean silenced;

    private final ChannelTable table;
    private final ProgressEngine engine;
    private final MessagePool messages;
    private final Host host;
    private final Duration defaultTimeout;
    private final InetSocketAddress remoteAddress;
    private final long greeting;
    /**
     * The session, while the channel is open and only small messages are under way. It decides the common case: then no
     * other part has anything to do or to report, and none is asked.
     */
    private @Nullable Session steady;

    /** Whether a handler has a message whose packet holds more, so that its replies are likely to come in a row too. */
    private boolean amidPacket;

    private @Nullable Object attachment;

    private int wantedRoom;

    RdmaChannel(
            ChannelTable table,
            ProgressEngine engine,
            SessionFactory sessions,
            Devices devices,
            InetSocketAddress remote,
            long greeting,
            boolean accepted) {
        this.table = table;
        this.engine = engine;
        this.messages = engine.messages;
        this.host = devices.host;
        this.defaultTimeout = devices.config.get(Setting.TIMEOUT);
        this.remoteAddress = remote;
        this.greeting = greeting;
        this.accepted = accepted;
        this.lifecycle = new Lifecycle(this, engine, sessions, devices, remote);
    }

    // ---- The common case: a small message on the ring

    /** The common send. It returns false, having done nothing, in any other case. */
    private boolean sendOnRing(int tag, SourceKind kind, Object source, long offset, long length) {
        Session session = steady;
        RingSender ring = session == null || amidPacket ? null : session.outbox.ringWithRoom(length);
        if (session == null || ring == null) {
            return false;
        }
        assert isStillSteady(session);
        kind.copy(source, offset, ring.mirror, ring.beginMessage((int) length), (int) length);
        if (!session.outbox.commitSlot(ring, tag, (int) length)) {
            lifecycle.review();
            throw lifecycle.unusable();
        }
        return true;
    }

    /**
     * The common receive. A slot's message goes straight to the handler if nothing comes before it. Otherwise, or with no
     * handler, its packet goes into the inbox. Either way its bytes stay in the slot until the view is released.
     */
    void receiveOnRing(RingSlot slot, @Nullable EventHandler handler) {
        Session session = steady != null ? steady : requireNonNull(lifecycle.session);
        MessageView view = handler != null && steady != null && table.mayDeliverAtOnce() ? messages.forHandler() : null;
        try {
            Header header = session.readHeader(slot.memory(), slot.length);
            Wire.require(header.type() == PacketType.MESSAGES, "a ring packet that holds no messages");
            if (view == null || !session.inbox.tryLend(view, header.sequence(), slot)) {
                session.inbox.addInRing(header.sequence(), slot);
                if (steady == null) {
                    session.heard(PacketType.MESSAGES);
                } else {
                    table.offerReady(this);
                }
                return;
            }
        } catch (ProtocolViolation violation) {
            session.inbox.releaseSlot(slot);
            session.incomingRing.fail(violation);
            return;
        }
        assert isStillSteady(session);
        table.allowance--;
        handle(view, requireNonNull(handler));
    }

    /** Releasing the view earns the peer a credit, unless the handler has retained the message. */
    private void handle(MessageView view, EventHandler handler) {
        delivering = true;
        try {
            handler.onMessage(view);
        } finally {
            delivering = false;
            amidPacket = false;
            view.release();
            if (steady == null) {
                lifecycle.resumeEnding();
            }
        }
    }

    /** Notes that entries of a send queue are free again, which something may have been waiting for. */
    void onSendsRetired() {
        assert steady == null || isStillSteady(steady);
        if (steady == null) {
            lifecycle.turn.schedule();
        }
    }

    void setSteady(@Nullable Session session) {
        steady = announced && wantedRoom == 0 ? session : null;
    }

    /** Whatever has unsettled the session since its last review must have asked for a turn. */
    private boolean isStillSteady(Session session) {
        return lifecycle.state() == State.OPEN
                && wantedRoom == 0
                && (session.isSteady() || lifecycle.turn.isScheduled());
    }

    // ---- Sending

    @Override
    public void send(int tag, MemorySegment source, long offset, long length, Duration timeout) {
        Wire.checkRange(offset, length, source.byteSize());
        send(tag, SourceKind.SEGMENT, source, offset, length, timeout);
    }

    @Override
    public void send(int tag, MemorySegment source) {
        send(tag, source, 0, source.byteSize(), defaultTimeout);
    }

    @Override
    public void send(int tag, byte[] source, Duration timeout) {
        send(tag, SourceKind.ARRAY, source, 0, source.length, timeout);
    }

    @Override
    public void send(int tag, byte[] source) {
        send(tag, source, defaultTimeout);
    }

    @Override
    public void send(int tag, ByteBuffer source, Duration timeout) {
        send(tag, SourceKind.BUFFER, source, source.position(), source.remaining(), timeout);
    }

    @Override
    public void send(int tag, ByteBuffer source) {
        send(tag, source, defaultTimeout);
    }

    @Override
    public void send(int tag, Bytes<?> source, Duration timeout) {
        send(tag, SourceKind.BYTES, source, 0, source.readRemaining(), timeout);
    }

    @Override
    public void send(int tag, Bytes<?> source) {
        send(tag, source, defaultTimeout);
    }

    @Override
    public SendResult trySend(int tag, MemorySegment source, long offset, long length, long id) {
        Wire.checkRange(offset, length, source.byteSize());
        return trySend(tag, SourceKind.SEGMENT, source, offset, length, id);
    }

    @Override
    public SendResult trySend(int tag, byte[] source, long id) {
        return trySend(tag, SourceKind.ARRAY, source, 0, source.length, id);
    }

    @Override
    public SendResult trySend(int tag, ByteBuffer source, long id) {
        return trySend(tag, SourceKind.BUFFER, source, source.position(), source.remaining(), id);
    }

    @Override
    public SendResult trySend(int tag, Bytes<?> source, long id) {
        return trySend(tag, SourceKind.BYTES, source, 0, source.readRemaining(), id);
    }

    @Override
    public void sendGathered(int tag, List<MemorySegment> parts, Duration timeout) {
        GatherList list = new GatherList(parts);
        send(tag, SourceKind.GATHER_LIST, list, 0, list.length(), timeout);
    }

    @Override
    public SendResult trySendGathered(int tag, List<MemorySegment> parts, long id) {
        GatherList list = new GatherList(parts);
        return trySend(tag, SourceKind.GATHER_LIST, list, 0, list.length(), id);
    }

    @Override
    public @Nullable Claim tryClaim(int tag, int length) {
        try (var _ = engine.enter()) {
            Claim claim = claimIfRoom(tag, length);
            wantedRoom |= claim == null ? PACKET : 0;
            return claim;
        }
    }

    @Override
    public Claim claim(int tag, int length, Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkMayWait();
            lookForCredit(length);
            Claim claim = claimIfRoom(tag, length);
            for (long deadline = claim == null ? host.deadlineAfter(timeout) : 0; claim == null; ) {
                awaitRoom(deadline);
                claim = claimIfRoom(tag, length);
            }
            return claim;
        }
    }

    @Override
    public long maxMessageBytes() {
        return agreed().link.maxMessageBytes;
    }

    @Override
    public int maxClaimBytes() {
        return (int) Math.min(agreed().outbox.maxSmallBytes, maxMessageBytes());
    }

    @Override
    public boolean isFlushed() {
        engine.look();
        Session session = lifecycle.session;
        if (session != null && session.isFlushed()) {
            session.largeSends.giveBackSources();
        }
        return session == null || (lifecycle.isClosed() ? !session.lostWork() : session.isFlushed());
    }

    @Override
    public void flush(Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkMayWait();
            long deadline = host.deadlineAfter(timeout);
            while (!isFlushed()) {
                if (lifecycle.isClosed()) {
                    throw lifecycle.unusable();
                }
                if (!engine.step(deadline) && !isFlushed()) {
                    throw timedOut(
                            "was not flushed in time; the peer is slow or is not polling", lifecycle.describeStall());
                }
            }
        }
    }

    private void send(int tag, SourceKind kind, Object source, long offset, long length, Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkMayWait();
            if (!sendOnRing(tag, kind, source, offset, length)) {
                sendWaiting(tag, kind, source, offset, length, timeout);
            }
        }
    }

    private SendResult trySend(int tag, SourceKind kind, Object source, long offset, long length, long id) {
        try (var _ = engine.enter()) {
            engine.checkUsable();
            boolean sent = sendOnRing(tag, kind, source, offset, length);
            return sent ? SendResult.SENT : sendIfRoom(tag, kind, source, offset, length, id);
        }
    }

    private void sendWaiting(int tag, SourceKind kind, Object source, long offset, long length, Duration timeout) {
        lookForCredit(length);
        // The clock is read only if there is a wait.
        long deadline = -1;
        while (true) {
            Session session = sessionFor(length);
            boolean small = session != null && length <= session.outbox.maxSmallBytes;
            if (session != null && small && offer(session, tag, kind, source, offset, (int) length)) {
                return;
            }
            deadline = deadline < 0 ? host.deadlineAfter(timeout) : deadline;
            if (session != null && !small && session.largeSends.hasRoom(false)) {
                Operation transfer = session.largeSends.start(tag, kind, source, offset, length, 0, false);
                await(transfer, deadline);
                transfer.recycle();
                return;
            }
            awaitRoom(deadline);
        }
    }

    private SendResult sendIfRoom(int tag, SourceKind kind, Object source, long offset, long length, long id) {
        Session session = sessionFor(length);
        if (session == null || length <= session.outbox.maxSmallBytes) {
            if (session != null && offer(session, tag, kind, source, offset, (int) length)) {
                return SendResult.SENT;
            }
            wantedRoom |= PACKET;
        } else if (session.largeSends.hasRoom(true)) {
            session.largeSends.start(tag, kind, source, offset, length, id, true);
            lifecycle.post();
            return SendResult.PENDING;
        } else {
            wantedRoom |= LARGE_SEND;
        }
        return SendResult.BUSY;
    }

    private boolean offer(Session session, int tag, SourceKind kind, Object source, long offset, int length) {
        boolean taken = session.outbox.offer(tag, kind, source, offset, length, amidPacket);
        lifecycle.review();
        lifecycle.checkWorking();
        return taken;
    }

    private @Nullable Claim claimIfRoom(int tag, int length) {
        Session session = sessionFor(0);
        if (length < 0 || (session != null && length > maxClaimBytes())) {
            throw new IllegalArgumentException("a claim cannot have " + length + " bytes; it must fit a packet"
                    + (session == null ? "" : ", which takes " + maxClaimBytes()));
        }
        return session != null && session.outbox.backlog.hasRoom() ? session.claims.open(tag, length) : null;
    }

    /** A caller who only sends would otherwise not learn of credit until the backlog is full. */
    private void lookForCredit(long length) {
        Session session = sessionIfOpen();
        if (session != null
                && !amidPacket
                && length <= session.outbox.maxSmallBytes
                && !session.outbox.isClearFor((int) length)
                && !session.closeHandshake.peerHasClosed()) {
            engine.nudge();
        }
    }

    private @Nullable Session sessionFor(long length) {
        Session session = sessionIfOpen();
        if (session != null && session.claims.isOpen()) {
            throw new IllegalStateException(
                    "a claim is open on this channel; commit or abort it first" + session.claims.describeOpen());
        }
        if (session != null && length > session.link.maxMessageBytes) {
            throw new IllegalArgumentException("a message of " + length + " bytes is above the "
                    + session.link.maxMessageBytes + " that the two ends agreed; raise " + Setting.MAX_MESSAGE_BYTES
                    + " on both");
        }
        return session;
    }

    private Session agreed() {
        Session session = lifecycle.session;
        if (session == null) {
            throw new IllegalStateException("the limits are agreed with the peer, which has not answered");
        }
        return session;
    }

    // ---- Remote access

    @Override
    public void read(RemoteMemory remote, long offset, MemorySegment destination, Duration timeout) {
        access(AccessKind.READ, remote, offset, destination, 0, 0, timeout);
    }

    @Override
    public void write(RemoteMemory remote, long offset, MemorySegment source, Duration timeout) {
        access(AccessKind.WRITE, remote, offset, source, 0, 0, timeout);
    }

    @Override
    public long fetchAdd(RemoteMemory remote, long offset, long addend, Duration timeout) {
        return access(AccessKind.FETCH_ADD, remote, offset, MemorySegment.NULL, addend, 0, timeout);
    }

    @Override
    public long compareSwap(RemoteMemory remote, long offset, long expected, long replacement, Duration timeout) {
        return access(AccessKind.COMPARE_SWAP, remote, offset, MemorySegment.NULL, expected, replacement, timeout);
    }

    @Override
    public boolean tryRead(RemoteMemory remote, long offset, MemorySegment destination, long id) {
        return tryAccess(AccessKind.READ, remote, offset, destination, 0, 0, id);
    }

    @Override
    public boolean tryWrite(RemoteMemory remote, long offset, MemorySegment source, long id) {
        return tryAccess(AccessKind.WRITE, remote, offset, source, 0, 0, id);
    }

    @Override
    public boolean tryFetchAdd(RemoteMemory remote, long offset, long addend, long id) {
        return tryAccess(AccessKind.FETCH_ADD, remote, offset, MemorySegment.NULL, addend, 0, id);
    }

    @Override
    public boolean tryCompareSwap(RemoteMemory remote, long offset, long expected, long replacement, long id) {
        return tryAccess(AccessKind.COMPARE_SWAP, remote, offset, MemorySegment.NULL, expected, replacement, id);
    }

    private long access(
            AccessKind kind,
            RemoteMemory remote,
            long offset,
            MemorySegment local,
            long first,
            long second,
            Duration timeout) {
        try (var _ = engine.enter()) {
            long deadline = host.deadlineAfter(timeout);
            engine.checkMayWait();
            Session session = sessionIfOpen();
            while (session == null || !session.accesses.hasRoom(false)) {
                awaitRoom(deadline);
                session = sessionIfOpen();
            }
            AccessRequest request = session.accesses.start(kind, remote, offset, local, first, second, 0, false);
            await(request, deadline);
            session.accesses.giveBackEnded();
            request.recycle();
            return request.fetched();
        }
    }

    private boolean tryAccess(
            AccessKind kind, RemoteMemory remote, long offset, MemorySegment local, long first, long second, long id) {
        try (var _ = engine.enter()) {
            Session session = sessionIfOpen();
            if (session == null || !session.accesses.hasRoom(true)) {
                wantedRoom |= ACCESS;
                return false;
            }
            session.accesses.start(kind, remote, offset, local, first, second, id, true);
            lifecycle.post();
            return true;
        }
    }

    // ---- Waiting

    /** Returns the session of an open channel, null while it connects, and throws once it is ending. */
    private @Nullable Session sessionIfOpen() {
        engine.checkUsable();
        return switch (lifecycle.state()) {
            case CONNECTING -> null;
            case OPEN -> lifecycle.session;
            case CLOSING, CLOSED -> throw lifecycle.unusable();
        };
    }

    /** Takes one step of a wait for room, after which nothing has been started. */
    private void awaitRoom(long deadlineNanos) {
        if (!engine.step(deadlineNanos)) {
            throw timedOut(
                    "had no room in time, so nothing was sent; the peer is slow or is not polling",
                    lifecycle.describeStall());
        }
    }

    /** Posts an operation and waits for it. The user's memory must be free on return, so giving up closes the channel. */
    private void await(Operation operation, long deadlineNanos) {
        lifecycle.post();
        try {
            while (!operation.isDone()) {
                if (!engine.step(deadlineNanos) && !operation.isDone()) {
                    lifecycle.abort(lifecycle.missed(
                            Kind.TIMED_OUT, "was aborted, since a transfer did not finish in time: " + operation));
                    // The abort may find the operation complete, but the caller must learn that the channel is gone.
                    throw lifecycle.unusable();
                }
            }
        } catch (Throwable thrown) {
            lifecycle.abort(CloseReason.ofWait(thrown));
            throw thrown;
        }
        if (!operation.succeeded()) {
            throw lifecycle.unusable();
        }
    }

    private VerbsException timedOut(String what, String outstanding) {
        return new VerbsException(
                VerbsException.Reason.TIMED_OUT, "the channel to " + lifecycle.peerName + " " + what + outstanding);
    }

    // ---- Receiving without a handler

    @Override
    public RetainedMessage receive(Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkMayWait();
            // Credit for the messages that were closed since the last call must not wait until this inbox is empty.
            engine.followUp();
            RetainedMessage message = take();
            for (long deadline = message == null ? host.deadlineAfter(timeout) : 0; message == null; ) {
                boolean inTime = engine.step(deadline);
                message = take();
                if (message == null && !inTime) {
                    throw timedOut("brought no message within " + timeout, lifecycle.describeOutstanding());
                }
            }
            return message;
        }
    }

    @Override
    public @Nullable RetainedMessage tryReceive() {
        try (var _ = engine.enter()) {
            engine.checkUsable();
            engine.followUp();
            RetainedMessage message = take();
            if (message != null) {
                return message;
            }
            engine.progress();
            return take();
        }
    }

    /** Takes the next message past the handlers; returns null if there is none yet, and throws if none will come. */
    private @Nullable RetainedMessage take() {
        Session session = lifecycle.sessionIfOpened();
        if (!silenced && session != null && !session.inbox.hasMessage()) {
            session.largeReceives.askForNext();
        } else if (!silenced && session != null) {
            try {
                return messages.retainNext(session.inbox);
            } catch (ProtocolViolation violation) {
                lifecycle.reject(violation);
            } finally {
                lifecycle.resumeEnding();
                signal();
            }
        }
        if (lifecycle.isClosed()) {
            throw lifecycle.unusable();
        }
        return null;
    }

    // ---- Events, in this order: that it is open, outcomes, room, messages, and that it is closed

    @Override
    public void pause() {
        setPaused(true);
    }

    @Override
    public void resume() {
        setPaused(false);
    }

    /** Queues the channel for delivery if it has an event. */
    void signal() {
        if (hasEvent()) {
            table.offerReady(this);
        }
    }

    /** Delivers up to {@code limit} events, and returns how many. If it has more, it goes back in the queue. */
    int deliver(int limit, EventHandler handler) {
        int delivered = 0;
        try {
            while (hasEvent()) {
                if (delivered == limit) {
                    table.offerReady(this);
                    break;
                }
                boolean done = steady != null ? deliverMessage(steady, handler) : deliverAny(handler);
                delivered += done ? 1 : 0;
            }
        } catch (Throwable thrown) {
            signal();
            throw thrown;
        }
        return delivered;
    }

    /** Returns false if the event was a message that turned out to be malformed. */
    private boolean deliverAny(EventHandler handler) {
        Session session = lifecycle.sessionIfOpened();
        if (session != null && !announced) {
            announce(handler);
        } else if (session != null && !session.outcomes.isEmpty()) {
            report(session.outcomes.take(), handler);
        } else if (session != null && isWritable(session)) {
            wantedRoom = 0;
            handler.onWritable(this);
        } else if (session != null && session.inbox.hasMessage()) {
            return deliverMessage(session, handler);
        } else {
            silence();
            handler.onClosed(this, lifecycle.failure());
        }
        return true;
    }

    void onOpened() {
        if (accepted && !handedOut) {
            table.unaccepted.add(this);
        }
        signal();
    }

    void onClosed() {
        table.closed(this);
        if (silenced || (accepted && !handedOut && lifecycle.sessionIfOpened() == null)) {
            silence();
        }
        signal();
    }

    /** Returns what chooses the memory for its large messages. */
    Landing landing() {
        return silenced ? ChannelTable.NO_LANDING : table.landing;
    }

    /** Drops what was not delivered, and reports nothing from now on. */
    void silence() {
        silenced = true;
        table.forget(this);
        if (lifecycle.isClosed()) {
            discardMessages();
        }
    }

    private boolean deliverMessage(Session session, EventHandler handler) {
        MessageView view = messages.forHandler();
        try {
            amidPacket = session.inbox.next(view) && session.outbox.coalesces;
        } catch (ProtocolViolation violation) {
            lifecycle.reject(violation);
            return false;
        }
        handle(view, handler);
        return true;
    }

    private boolean hasEvent() {
        if (steady != null) {
            return steady.inbox.hasMessage() && !steady.inbox.paused;
        }
        Session session = lifecycle.sessionIfOpened();
        if (silenced || session == null) {
            return !silenced && lifecycle.isClosed();
        }
        return (session.inbox.hasMessage() ? !session.inbox.paused : lifecycle.isClosed())
                || !announced
                || !session.outcomes.isEmpty()
                || isWritable(session);
    }

    private boolean isWritable(Session session) {
        return (((wantedRoom & PACKET) != 0 && session.outbox.backlog.hasRoom())
                        || ((wantedRoom & LARGE_SEND) != 0 && session.largeSends.hasRoom(true))
                        || ((wantedRoom & ACCESS) != 0 && session.accesses.hasRoom(true)))
                && lifecycle.state() == State.OPEN;
    }

    private void announce(EventHandler handler) {
        announced = true;
        if (accepted) {
            table.unaccepted.remove(this);
            handler.onAccepted(this);
        } else {
            handler.onConnected(this);
        }
    }

    private void report(Operation operation, EventHandler handler) {
        try {
            if (operation.succeeded()) {
                operation.report(handler, this);
            } else {
                handler.onOperationFailed(this, operation.id(), lifecycle.unusable());
            }
        } finally {
            operation.recycle();
        }
    }

    private void setPaused(boolean value) {
        try (var _ = engine.enter()) {
            lifecycle.setPaused(value);
            signal();
        }
    }

    private void discardMessages() {
        if (lifecycle.session != null) {
            lifecycle.session.inbox.discardDeliverable();
        }
    }

    // ---- Opening and closing

    @Override
    public void startShutdown(Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkUsable();
            lifecycle.startClosing(timeout, false);
        }
    }

    @Override
    public void shutdown(Duration timeout) {
        try (var _ = engine.enter()) {
            startShutdown(timeout);
            awaitShutdown();
        }
    }

    @Override
    public void abort() {
        try (var _ = engine.enter()) {
            if (!lifecycle.isClosed()) {
                engine.checkUsable();
                lifecycle.abort(new CloseReason(Kind.ABORTED, "was aborted"));
            }
            discardMessages();
            signal();
        }
    }

    @Override
    public void close() {
        try (var _ = engine.enter()) {
            if (startLeaving()) {
                awaitLeft();
            }
        }
    }

    /** Waits until the channel has opened, in place of the event. */
    void awaitOpen() {
        announced = true;
        try {
            while (lifecycle.sessionIfOpened() == null && !lifecycle.isClosed()) {
                engine.step(Long.MAX_VALUE);
            }
        } catch (Throwable problem) {
            lifecycle.abort(CloseReason.ofWait(problem));
            silence();
            throw problem;
        }
        if (lifecycle.sessionIfOpened() == null) {
            silence();
            throw lifecycle.unusable();
        }
    }

    /** Waits for the end of a shutdown that has begun, and throws unless it was orderly. */
    void awaitShutdown() {
        awaitClosed();
        if (lifecycle.failure() != null) {
            throw lifecycle.unusable();
        }
    }

    /** Begins what {@link #close()} does, and returns whether there is anything to wait for or to report. */
    boolean startLeaving() {
        if (!lifecycle.isClosed()) {
            engine.checkUsable();
        }
        lifecycle.startClosing(defaultTimeout, true);
        ChannelException failure = lifecycle.failure();
        boolean failedUnseen = failure != null && failure.kind() != Kind.ABORTED && !silenced && !lifecycle.endKnown;
        silence();
        return !lifecycle.isClosed() || failedUnseen;
    }

    /** Finishes what {@link #close()} does. */
    void awaitLeft() {
        awaitClosed();
        ChannelException failure = lifecycle.failure();
        Session session = lifecycle.session;
        if (failure == null || session == null) {
            return;
        }
        boolean doubtIsNews = session.hasMessageInDoubt() && !lifecycle.endKnown;
        if (session.lostWork() || failure.kind() == Kind.TIMED_OUT || doubtIsNews) {
            throw lifecycle.unusable();
        }
    }

    /** A closing channel has a deadline of its own, which ends this wait. */
    private void awaitClosed() {
        try {
            if (!lifecycle.isClosed()) {
                // Even an interrupted thread gets to tell the peer.
                engine.progress();
            }
            while (!lifecycle.isClosed()) {
                engine.step(Long.MAX_VALUE);
            }
        } catch (RuntimeException problem) {
            lifecycle.abort(CloseReason.ofWait(problem));
        } catch (Throwable fatal) {
            lifecycle.abort(CloseReason.of(fatal));
            throw fatal;
        }
    }

    // ---- Properties

    @Override
    public Endpoint endpoint() {
        return table.endpoint;
    }

    @Override
    public InetSocketAddress localAddress() {
        return lifecycle.localAddress();
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return remoteAddress;
    }

    @Override
    public long greeting() {
        return greeting;
    }

    @Override
    public State state() {
        return lifecycle.state();
    }

    @Override
    public Optional<ChannelException> failure() {
        engine.look();
        lifecycle.endKnown |= lifecycle.isClosed();
        return Optional.ofNullable(lifecycle.failure());
    }

    @Override
    public void attach(@Nullable Object value) {
        try (var _ = engine.enter()) {
            attachment = value;
        }
    }

    @Override
    public @Nullable Object attachment() {
        return attachment;
    }

    @Override
    public Counters counters() {
        return lifecycle.counters;
    }

    /** Returns the path of its first rail. It must have opened. */
    public PathSettings path() {
        try (var _ = engine.enter()) {
            return lifecycle.path();
        }
    }

    @Override
    public String toString() {
        return "channel to " + lifecycle.peerName + " (" + state() + ")";
    }
}
