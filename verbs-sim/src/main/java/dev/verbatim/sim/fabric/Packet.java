package dev.verbatim.sim.fabric;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.memory.SimRegion;
import dev.verbatim.sim.time.Event;
import dev.verbatim.verbs.Transport;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One packet, with the fields of all the transport headers. It is pooled, and is the event of its own arrival. */
public final class Packet extends Event {
    /** The operation, less its transport and its place in the message. */
    public enum Kind {
        SEND,
        WRITE,
        READ,
        COMPARE_SWAP,
        FETCH_ADD,
        READ_RESPONSE,
        ATOMIC_RESPONSE,
        ACK,
        NAK_NOT_READY,
        NAK_SEQUENCE,
        NAK_INVALID_REQUEST,
        NAK_ACCESS,
        NAK_OPERATION;

        public boolean isRequest() {
            return compareTo(READ_RESPONSE) < 0;
        }
    }

    private static final byte[] NO_BYTES = {};

    public Kind kind = Kind.ACK;
    public Transport transport = Transport.RC;
    public int sourceNumber;
    public int destinationNumber;
    public int psn;
    public boolean first;
    public boolean last;
    public boolean wantsAck;
    public boolean solicited;
    public boolean hasImmediate;
    public boolean invalidates;

    /** The immediate data, the key to invalidate, or the delay code of an RNR NAK. */
    public int extra;

    public long address;
    public int remoteKey;

    /** The length of the whole WRITE or READ. */
    public long messageBytes;

    /** An atomic's addend or expected value, and in its response the old value. */
    public long operand;

    public long swap;
    public int queueKey;
    public int senderMtuBytes;
    public int payloadBytes;

    public long sentNanos;

    /** Why a NAK was sent. No real packet says, but a simulation's reports can. */
    public @Nullable String explanation;

    @Nullable
    Route route;

    final int poolNumber;

    private final Fabric fabric;
    private byte[] payload = NO_BYTES;
    // Where the payload still lies, if it has not been read yet.
    private @Nullable SimRegion source;
    private long sourceAddress;

    Packet(Fabric fabric, int poolNumber) {
        this.poolNumber = poolNumber;
        this.fabric = fabric;
    }

    void reset(Kind newKind, int newPsn) {
        kind = newKind;
        psn = newPsn;
        first = true;
        last = true;
        wantsAck = false;
        solicited = false;
        hasImmediate = false;
        invalidates = false;
        payloadBytes = 0;
        explanation = null;
    }

    Packet copy() {
        Packet copy = new Packet(fabric, PacketPool.NOT_POOLED);
        copy.kind = kind;
        copy.transport = transport;
        copy.sourceNumber = sourceNumber;
        copy.destinationNumber = destinationNumber;
        copy.psn = psn;
        copy.first = first;
        copy.last = last;
        copy.wantsAck = wantsAck;
        copy.solicited = solicited;
        copy.hasImmediate = hasImmediate;
        copy.invalidates = invalidates;
        copy.extra = extra;
        copy.address = address;
        copy.remoteKey = remoteKey;
        copy.messageBytes = messageBytes;
        copy.operand = operand;
        copy.swap = swap;
        copy.queueKey = queueKey;
        copy.senderMtuBytes = senderMtuBytes;
        if (source == null) {
            copy.payload = Arrays.copyOf(payload, payloadBytes);
        } else {
            source.read(sourceAddress, copy.reserve(payloadBytes), 0, payloadBytes);
        }
        copy.payloadBytes = payloadBytes;
        copy.explanation = explanation;
        copy.route = route;
        copy.sentNanos = sentNanos;
        return copy;
    }

    /** Sets the payload's length, and returns the array to fill. */
    public byte[] reserve(int bytes) {
        if (payload.length < bytes) {
            payload = new byte[Integer.highestOneBit(2 * bytes - 1)];
        }
        payloadBytes = bytes;
        return payload;
    }

    /** Leaves the payload in the sender's memory until it is needed, which saves one of two copies. */
    public void referTo(SimRegion region, long from, int bytes) {
        source = region;
        sourceAddress = from;
        payloadBytes = bytes;
    }

    /** Returns whether the payload was left in memory that has been deregistered or freed since. */
    boolean hasLostSource() {
        return source != null && !source.isUsable();
    }

    void readSource() {
        if (source != null && source.isUsable()) {
            source.read(sourceAddress, reserve(payloadBytes), 0, payloadBytes);
            source = null;
        }
    }

    void forgetSource() {
        if (source != null) {
            source = null;
        }
    }

    /** Returns an array that starts with the payload. */
    public byte[] payload() {
        readSource();
        return payload;
    }

    public void writePayload(SimRegion target, long to) {
        if (source == null || !target.writeFrom(source, sourceAddress, to, payloadBytes)) {
            target.write(to, payload(), 0, payloadBytes);
        }
    }

    public Route route() {
        return requireNonNull(route);
    }

    @Override
    protected void fire() {
        fabric.deliver(this);
    }
}
