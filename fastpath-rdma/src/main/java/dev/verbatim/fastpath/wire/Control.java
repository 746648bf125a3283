package dev.verbatim.fastpath.wire;

import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A flyweight over the body of a {@code CONTROL} packet: a byte for its type, then the type's fields. One method writes
 * each type. A transfer is named by the sequence number of its RTS.
 */
public final class Control extends Body {
    /** In the order of their codes, which start at 1. */
    public enum Type {
        RAIL_ADDRESSES,
        RAILS_READY,
        RING_OFFER,
        RING_ANSWER,
        RING_PARK,
        RING_PARKED,
        CTS,
        FIN,
        DONE,
        GRANT,
        KEEPALIVE,
        CLOSE,
        CLOSE_CONFIRMED
    }

    private static final Type[] TYPES = Type.values();
    private static final int FIRST_AT = 1;
    private static final int SECOND_AT = FIRST_AT + Integer.BYTES;
    private static final int IMMEDIATE_AT = SECOND_AT + Integer.BYTES;

    private final Regions regions = new Regions(this);

    public static Control fromBytes(byte[] body) {
        Control control = new Control();
        control.load(MemorySegment.ofArray(body), 0, body.length);
        return control;
    }

    public Type type() {
        int code = byteAt(0);
        if (code < 1 || code > TYPES.length) {
            throw new ProtocolViolation("a control packet of the unknown kind " + code);
        }
        return TYPES[code - 1];
    }

    /** The queue pairs of the rails after the first. */
    public Control railAddresses(List<QueuePairAddress> addresses) {
        begin(Type.RAIL_ADDRESSES).putByte(addresses.size());
        for (QueuePairAddress address : addresses) {
            for (byte each : address.toBytes()) {
                putByte(each);
            }
        }
        return this;
    }

    public List<QueuePairAddress> addresses() {
        try {
            return IntStream.range(0, railCountAt(FIRST_AT))
                    .map(rail -> has(FIRST_AT + 1 + (rail + 1) * QueuePairAddress.BYTES))
                    .mapToObj(end -> Arrays.copyOfRange(bytes, end - QueuePairAddress.BYTES, end))
                    .map(QueuePairAddress::fromBytes)
                    .toList();
        } catch (IllegalArgumentException e) {
            throw new ProtocolViolation("a packet that is cut short or has a field out of range", e);
        }
    }

    /** All rails are connected at the sender of this. */
    public Control railsReady() {
        return begin(Type.RAILS_READY);
    }

    /** A ring to write to, with its address and key for each rail. */
    public Control ringOffer(int slots, int slotBytes, boolean immediate, List<RemoteRegion> ring) {
        begin(Type.RING_OFFER, slots).putInt(slotBytes);
        putFlag(immediate);
        regions().set(ring);
        return this;
    }

    public int slots() {
        return intAt(FIRST_AT);
    }

    public int slotBytes() {
        return intAt(SECOND_AT);
    }

    public boolean immediate() {
        return flagAt(IMMEDIATE_AT);
    }

    /** Takes or refuses a ring. */
    public Control ringAnswer(boolean accepted) {
        begin(Type.RING_ANSWER).putFlag(accepted);
        return this;
    }

    public boolean accepted() {
        return flagAt(FIRST_AT);
    }

    /** The receiver would stop polling flags, and asks for immediate data on the next write. */
    public Control ringPark(int round) {
        return begin(Type.RING_PARK, round);
    }

    /** Promises that, and says how many slots were written without it. */
    public Control ringParked(int round, int written) {
        begin(Type.RING_PARKED, round).putInt(written);
        return this;
    }

    public int round() {
        return intAt(FIRST_AT);
    }

    public int written() {
        return intAt(SECOND_AT);
    }

    /** Clear to send. The caller goes on to say in {@link #regions()} where to write, for each rail to use. */
    public Control cts(int transfer) {
        return begin(Type.CTS, transfer);
    }

    public Control cts(int transfer, List<RemoteRegion> destination) {
        cts(transfer).regions().set(destination);
        return this;
    }

    /** Returns the regions of a CTS or of an offer of a ring. */
    public Regions regions() {
        return regions.at(type() == Type.CTS ? SECOND_AT : IMMEDIATE_AT + 1);
    }

    /** All writes of a transfer on this packet's rail are in place. */
    public Control fin(int transfer) {
        return begin(Type.FIN, transfer);
    }

    /** A transfer's source has been read. */
    public Control done(int transfer) {
        return begin(Type.DONE, transfer);
    }

    /** Asks for a transfer in fragments, up to an offset. */
    public Control grant(int transfer, long end) {
        begin(Type.GRANT, transfer).putLong(end);
        return this;
    }

    public int transfer() {
        return intAt(FIRST_AT);
    }

    public long grantedEnd() {
        return longAt(SECOND_AT);
    }

    /** Asks for any packet, as a sign of life. */
    public Control keepalive() {
        return begin(Type.KEEPALIVE);
    }

    /**
     * Ends a direction.
     *
     * @param end the sequence number after its last packet
     * @param leaving whether its sender will disconnect without waiting for the other direction
     * @param taken if so, the sequence number of the first packet that its user did not get
     */
    public Control close(int end, boolean leaving, int taken) {
        begin(Type.CLOSE, end).putFlag(leaving);
        putInt(taken);
        return this;
    }

    public int end() {
        return intAt(FIRST_AT);
    }

    public boolean leaving() {
        return flagAt(SECOND_AT);
    }

    public int taken() {
        return intAt(SECOND_AT + 1);
    }

    /** Everything before a close has arrived. */
    public Control closeConfirmed() {
        return begin(Type.CLOSE_CONFIRMED);
    }

    @Override
    public String toString() {
        return type() + " " + HexFormat.of().formatHex(bytes, FIRST_AT, size);
    }

    @Override
    int check() {
        return switch (type()) {
            case RAILS_READY, KEEPALIVE, CLOSE_CONFIRMED -> FIRST_AT;
            case RING_PARK, FIN, DONE -> SECOND_AT;
            case RING_PARKED -> SECOND_AT + Integer.BYTES;
            case GRANT -> SECOND_AT + Long.BYTES;
            case RING_ANSWER -> afterFlag(FIRST_AT);
            case CLOSE -> afterFlag(SECOND_AT) + Integer.BYTES;
            case RAIL_ADDRESSES -> FIRST_AT + 1 + addresses().size() * QueuePairAddress.BYTES;
            case RING_OFFER -> regions.at(afterFlag(IMMEDIATE_AT)).check();
            case CTS -> regions().check();
        };
    }

    private int afterFlag(int at) {
        flagAt(at);
        return at + 1;
    }

    @SuppressWarnings("EnumOrdinal") // The samples of the wire format hold the order.
    private Control begin(Type type) {
        size = 0;
        putByte(type.ordinal() + 1);
        return this;
    }

    private Control begin(Type type, int first) {
        begin(type).putInt(first);
        return this;
    }
}
