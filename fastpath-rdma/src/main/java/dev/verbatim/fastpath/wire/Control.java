package dev.verbatim.fastpath.wire;

import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.RemoteRegion;
import java.nio.ByteBuffer;
import java.util.List;

/** The body of a {@code CONTROL} packet. A transfer is named by the sequence number of its request. */
public sealed interface Control {
    /** The queue pairs of the rails after the first. */
    record RailAddresses(List<QueuePairAddress> addresses) implements Control {}

    /** All rails are connected at the sender of this. */
    record RailsReady() implements Control {}

    /** A ring to write to, with its address and key for each rail. */
    record RingOffer(int slots, int slotBytes, boolean immediate, List<RemoteRegion> regions) implements Control {}

    /** Takes or refuses a ring. */
    record RingAnswer(boolean accepted) implements Control {}

    /** The receiver would stop polling flags, and asks for immediate data on the next write. */
    record RingPark(int round) implements Control {}

    /** Promises that, and says how many slots were written without it. */
    record RingParked(int round, int written) implements Control {}

    /** Where to write a large message, for each rail to use. */
    record Target(int transfer, List<RemoteRegion> regions) implements Control {}

    /** All writes of a transfer on this packet's rail are in place. */
    record Finish(int transfer) implements Control {}

    /** A transfer's source has been read. */
    record Done(int transfer) implements Control {}

    /** Asks for a transfer in fragments, up to an offset. */
    record Grant(int transfer, long end) implements Control {}

    /** Asks for any packet, as a sign of life. */
    record Probe() implements Control {}

    /**
     * Ends a direction.
     *
     * @param end the sequence number after its last packet
     * @param leaving whether its sender will disconnect without waiting for the other direction
     * @param taken if so, the sequence number of the first packet that its user did not get
     */
    record Close(int end, boolean leaving, int taken) implements Control {}

    /** Everything before a {@link Close} has arrived. */
    record CloseConfirmed() implements Control {}

    default byte[] toBytes() {
        return Fields.encode(this::write);
    }

    static Control fromBytes(byte[] body) {
        return Fields.decode(body, Control::read);
    }

    private void write(ByteBuffer out) {
        switch (this) {
            case RailAddresses rails -> Fields.putAddresses(out.put((byte) 1), rails.addresses());
            case RailsReady _ -> out.put((byte) 2);
            case RingOffer offer -> {
                Fields.putFlag(out.put((byte) 3).putInt(offer.slots()).putInt(offer.slotBytes()), offer.immediate());
                Fields.putRegions(out, offer.regions());
            }
            case RingAnswer answer -> Fields.putFlag(out.put((byte) 4), answer.accepted());
            case RingPark park -> out.put((byte) 5).putInt(park.round());
            case RingParked parked -> out.put((byte) 6).putInt(parked.round()).putInt(parked.written());
            case Target target -> Fields.putRegions(out.put((byte) 7).putInt(target.transfer()), target.regions());
            case Finish finish -> out.put((byte) 8).putInt(finish.transfer());
            case Done done -> out.put((byte) 9).putInt(done.transfer());
            case Grant grant -> out.put((byte) 10).putInt(grant.transfer()).putLong(grant.end());
            case Probe _ -> out.put((byte) 11);
            case Close close -> {
                Fields.putFlag(out.put((byte) 12).putInt(close.end()), close.leaving());
                out.putInt(close.taken());
            }
            case CloseConfirmed _ -> out.put((byte) 13);
        }
    }

    private static Control read(ByteBuffer in) {
        int code = in.get();
        return switch (code) {
            case 1 -> new RailAddresses(Fields.addresses(in));
            case 2 -> new RailsReady();
            case 3 -> new RingOffer(in.getInt(), in.getInt(), Fields.flag(in), Fields.regions(in));
            case 4 -> new RingAnswer(Fields.flag(in));
            case 5 -> new RingPark(in.getInt());
            case 6 -> new RingParked(in.getInt(), in.getInt());
            case 7 -> new Target(in.getInt(), Fields.regions(in));
            case 8 -> new Finish(in.getInt());
            case 9 -> new Done(in.getInt());
            case 10 -> new Grant(in.getInt(), in.getLong());
            case 11 -> new Probe();
            case 12 -> new Close(in.getInt(), Fields.flag(in), in.getInt());
            case 13 -> new CloseConfirmed();
            default -> throw new ProtocolViolation("a control packet of the unknown kind " + code);
        };
    }
}
