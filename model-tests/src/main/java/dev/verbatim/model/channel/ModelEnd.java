package dev.verbatim.model.channel;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.model.chain.End;
import dev.verbatim.model.chain.Expectations;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one end of a channel is owed and may see. The two ends of a link are the whole model of a channel. */
final class ModelEnd {
    /** How far the link has got towards its end. */
    static final class Fate {
        /** Something has happened that must end it. */
        boolean ending;

        /** Something has happened that may make it fail. */
        boolean mayFail;

        boolean isHealthy() {
            return !ending && !mayFail;
        }
    }

    final End end;
    final Fate fate;

    /** What the peer has sent and this end has not been given, oldest first. */
    final Deque<Payload> incoming = new ArrayDeque<>();

    /** The contents of the memory that this end exposes, once the peer's accesses have taken effect. */
    final ByteBuffer exposed = ByteBuffer.allocate(ChannelSetup.EXPOSED_BYTES).order(ByteOrder.nativeOrder());

    long sent;
    long received;
    boolean paused;
    boolean owedWritable;
    boolean revoked;
    boolean shutDown;

    /** Its user has aborted or closed it, and is given no more messages. */
    boolean quit;

    /** It has had its last event. */
    boolean over;

    /** It was told that all that it sent has reached the peer. */
    boolean assured;

    /** A send that failed on its way, which may yet arrive. */
    private @Nullable Payload doubtful;

    ModelEnd(End end, Fate fate) {
        this.end = end;
        this.fate = fate;
    }

    void sendTo(ModelEnd peer, Payload payload) {
        Expectations.expect(end + " takes a send after its user has ended it", shutDown || quit || over, false);
        sent++;
        peer.incoming.add(payload);
    }

    void mayReceive(Payload payload) {
        doubtful = payload;
    }

    /** Checks that the message is the next one, and so that each comes once and in order. */
    Payload deliver(int tag, long length) {
        Expectations.expect(end + " gets a message after its end", quit || over, false);
        Payload next = incoming.poll();
        if (next == null) {
            next = doubtful;
            doubtful = null;
        }
        Expectations.expectAmong(
                end + "'s message " + received,
                new Payload(tag, (int) length),
                next == null ? List.of() : List.of(next));
        received++;
        return requireNonNull(next);
    }

    /** Checks that a call had reason to say that the channel is closing or closed. */
    void refused(ChannelException refusal) {
        if (fate.isHealthy()) {
            throw new AssertionError(
                    end + " refused a call, which the model allows only on a channel that is ending", refusal);
        }
        fate.ending = true;
    }

    void closed(@Nullable ChannelException cause) {
        Expectations.expect(end + " is told twice of its end", over, false);
        over = true;
        if (cause != null && (!fate.mayFail || cause.kind() == ChannelException.Kind.PROTOCOL_VIOLATION)) {
            throw new AssertionError(end + " failed, which the model allows only for a cause", cause);
        }
        if (cause == null) {
            Expectations.expect(end + " ended though nobody had asked", fate.ending, true);
            Expectations.expect(
                    end + " ended in order; undelivered", quit ? List.of() : List.copyOf(incoming), List.of());
            assured = true;
        }
        fate.ending = true;
    }

    /** Checks, when both ends are over, that a peer which was assured of delivery was told the truth. */
    void expectAssuranceKept(ModelEnd peer) {
        if (peer.assured && !quit && !incoming.isEmpty()) {
            Expectations.expect(peer.end + " was assured of delivery; undelivered", List.copyOf(incoming), List.of());
        }
    }

    /** Applies the peer's access to the exposed memory, and returns the bytes that were there. */
    byte[] access(ChannelAction.Reach access, byte[] operand, long expected) {
        byte[] before = new byte[access.length()];
        exposed.get(access.offset(), before);
        switch (access.kind()) {
            case READ -> {}
            case WRITE -> exposed.put(access.offset(), operand);
            case FETCH_ADD -> exposed.putLong(access.offset(), word(before) + word(operand));
            case COMPARE_SWAP -> exposed.put(access.offset(), word(before) == expected ? operand : before);
        }
        return before;
    }

    static long word(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).getLong();
    }
}
