package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.MessageSender;
import dev.verbatim.fastpath.SendResult;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.SourceKind;
import dev.verbatim.fastpath.rendezvous.Operation;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import net.openhft.chronicle.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** The user's sends and claims. */
abstract class SendCalls extends ChannelCalls implements MessageSender {
    SendCalls(ProgressEngine engine) {
        super(engine);
    }

    @Override
    public final long maxMessageBytes() {
        return agreed().link.maxMessageBytes();
    }

    @Override
    public final int maxClaimBytes() {
        return (int) Math.min(agreed().outbox.maxSmallBytes(), maxMessageBytes());
    }

    @Override
    public final void send(int tag, MemorySegment source, long offset, long length, Duration timeout) {
        Objects.checkFromIndexSize(offset, length, source.byteSize());
        sendWaiting(tag, SourceKind.SEGMENT, source, offset, length, timeout);
    }

    @Override
    public final void send(int tag, MemorySegment source) {
        send(tag, source, defaultTimeout);
    }

    @Override
    public final void send(int tag, byte[] source, Duration timeout) {
        sendWaiting(tag, SourceKind.ARRAY, source, 0, source.length, timeout);
    }

    @Override
    public final void send(int tag, byte[] source) {
        send(tag, source, defaultTimeout);
    }

    @Override
    public final void send(int tag, ByteBuffer source, Duration timeout) {
        sendWaiting(tag, SourceKind.BUFFER, source, source.position(), source.remaining(), timeout);
    }

    @Override
    public final void send(int tag, ByteBuffer source) {
        send(tag, source, defaultTimeout);
    }

    @Override
    public final void send(int tag, Bytes<?> source, Duration timeout) {
        sendWaiting(tag, SourceKind.BYTES, source, 0, source.readRemaining(), timeout);
    }

    @Override
    public final void send(int tag, Bytes<?> source) {
        send(tag, source, defaultTimeout);
    }

    @Override
    public final SendResult trySend(int tag, MemorySegment source, long offset, long length, long id) {
        Objects.checkFromIndexSize(offset, length, source.byteSize());
        return sendIfRoom(tag, SourceKind.SEGMENT, source, offset, length, id);
    }

    @Override
    public final SendResult trySend(int tag, byte[] source, long id) {
        return sendIfRoom(tag, SourceKind.ARRAY, source, 0, source.length, id);
    }

    @Override
    public final SendResult trySend(int tag, ByteBuffer source, long id) {
        return sendIfRoom(tag, SourceKind.BUFFER, source, source.position(), source.remaining(), id);
    }

    @Override
    public final SendResult trySend(int tag, Bytes<?> source, long id) {
        return sendIfRoom(tag, SourceKind.BYTES, source, 0, source.readRemaining(), id);
    }

    @Override
    public final @Nullable Claim tryClaim(int tag, int length) {
        try (var _ = engine.enter()) {
            Claim claim = claimIfRoom(tag, length);
            if (claim == null) {
                lifecycle().events().want(ChannelEvents.Room.PACKET);
            }
            return claim;
        }
    }

    @Override
    public final Claim claim(int tag, int length, Duration timeout) {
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
    public final boolean isFlushed() {
        engine.resources().guard().look();
        Session session = lifecycle().session();
        if (session != null && session.isFlushed()) {
            session.largeSends.giveBackSources();
        }
        return session == null || (lifecycle().isClosed() ? !session.lostWork() : session.isFlushed());
    }

    @Override
    public final void flush(Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkMayWait();
            long deadline = host.deadlineAfter(timeout);
            while (!isFlushed()) {
                if (lifecycle().isClosed()) {
                    throw lifecycle().unusable();
                }
                if (!engine.step(deadline) && !isFlushed()) {
                    throw timedOut(
                            "was not flushed in time; the peer is slow or is not polling",
                            lifecycle().describeStall());
                }
            }
        }
    }

    private void sendWaiting(int tag, SourceKind kind, Object source, long offset, long length, Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkMayWait();
            lookForCredit(length);
            // The clock is read only if there is a wait.
            long deadline = -1;
            while (true) {
                Session session = sessionFor(length);
                boolean small = session != null && length <= session.outbox.maxSmallBytes();
                if (session != null && small && offer(session, tag, kind, source, offset, (int) length)) {
                    return;
                }
                deadline = deadline < 0 ? host.deadlineAfter(timeout) : deadline;
                if (session != null && !small && session.largeSends.hasRoom(false)) {
                    Operation transfer = session.largeSends.start(tag, kind, source, offset, length, 0, false);
                    lifecycle().post();
                    await(transfer, deadline);
                    transfer.recycle();
                    return;
                }
                awaitRoom(deadline);
            }
        }
    }

    private SendResult sendIfRoom(int tag, SourceKind kind, Object source, long offset, long length, long id) {
        try (var _ = engine.enter()) {
            Session session = sessionFor(length);
            if (session == null || length <= session.outbox.maxSmallBytes()) {
                if (session != null && offer(session, tag, kind, source, offset, (int) length)) {
                    return SendResult.SENT;
                }
                lifecycle().events().want(ChannelEvents.Room.PACKET);
            } else if (session.largeSends.hasRoom(true)) {
                session.largeSends.start(tag, kind, source, offset, length, id, true);
                lifecycle().post();
                return SendResult.PENDING;
            } else {
                lifecycle().events().want(ChannelEvents.Room.LARGE_SEND);
            }
            return SendResult.BUSY;
        }
    }

    private boolean offer(Session session, int tag, SourceKind kind, Object source, long offset, int length) {
        boolean taken = session.outbox.offer(tag, kind, source, offset, length);
        if (!lifecycle().isWorking()) {
            throw lifecycle().unusable();
        }
        return taken;
    }

    private @Nullable Claim claimIfRoom(int tag, int length) {
        Session session = sessionFor(0);
        if (length < 0 || (session != null && length > maxClaimBytes())) {
            throw new IllegalArgumentException("a claim cannot have " + length + " bytes; it must fit a packet"
                    + (session == null ? "" : ", which takes " + maxClaimBytes()));
        }
        return session != null && session.outbox.hasRoom() ? session.claims.open(tag, length) : null;
    }

    /** A caller who only sends would otherwise not learn of credit until the backlog is full. */
    private void lookForCredit(long length) {
        Session session = sessionIfOpen();
        if (session != null
                && length <= session.outbox.maxSmallBytes()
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
        if (session != null && length > session.link.maxMessageBytes()) {
            throw new IllegalArgumentException("a message of " + length + " bytes is above the "
                    + session.link.maxMessageBytes() + " that the two ends agreed; raise "
                    + Setting.MAX_MESSAGE_BYTES + " on both");
        }
        return session;
    }

    private Session agreed() {
        Session session = lifecycle().session();
        if (session == null) {
            throw new IllegalStateException("the limits are agreed with the peer, which has not answered");
        }
        return session;
    }
}
