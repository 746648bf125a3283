package dev.verbatim.fastpath.wire;

import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.RemoteRegion;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The body of a {@code CONTROL} packet. A transfer is named by the sequence number of its request. The kinds that recur
 * while a channel is open are not records, so that {@link ReusedControls} can refill them.
 */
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
    final class RingPark implements Control {
        int round;

        public RingPark(int round) {
            this.round = round;
        }

        public int round() {
            return round;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof RingPark that && round == that.round;
        }

        @Override
        public int hashCode() {
            return round;
        }
    }

    /** Promises that, and says how many slots were written without it. */
    final class RingParked implements Control {
        int round;
        int written;

        public RingParked(int round, int written) {
            this.round = round;
            this.written = written;
        }

        public int round() {
            return round;
        }

        public int written() {
            return written;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof RingParked that && round == that.round && written == that.written;
        }

        @Override
        public int hashCode() {
            return Objects.hash(round, written);
        }
    }

    /** Where to write a large message, for each rail to use. */
    final class Target implements Control {
        final Regions regions;
        int transfer;

        public Target(int transfer, List<RemoteRegion> regions) {
            this.transfer = transfer;
            this.regions = Regions.of(regions);
        }

        public int transfer() {
            return transfer;
        }

        public Regions regions() {
            return regions;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Target that && transfer == that.transfer && regions.equals(that.regions);
        }

        @Override
        public int hashCode() {
            return Objects.hash(transfer, regions);
        }
    }

    /** All writes of a transfer on this packet's rail are in place. */
    final class Finish implements Control {
        int transfer;

        public Finish(int transfer) {
            this.transfer = transfer;
        }

        public int transfer() {
            return transfer;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Finish that && transfer == that.transfer;
        }

        @Override
        public int hashCode() {
            return transfer;
        }
    }

    /** A transfer's source has been read. */
    final class Done implements Control {
        int transfer;

        public Done(int transfer) {
            this.transfer = transfer;
        }

        public int transfer() {
            return transfer;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Done that && transfer == that.transfer;
        }

        @Override
        public int hashCode() {
            return transfer;
        }
    }

    /** Asks for a transfer in fragments, up to an offset. */
    final class Grant implements Control {
        int transfer;
        long end;

        public Grant(int transfer, long end) {
            this.transfer = transfer;
            this.end = end;
        }

        public int transfer() {
            return transfer;
        }

        public long end() {
            return end;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Grant that && transfer == that.transfer && end == that.end;
        }

        @Override
        public int hashCode() {
            return Objects.hash(transfer, end);
        }
    }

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
        return Fields.encode(out -> ControlCodec.write(this, out));
    }

    static Control fromBytes(byte[] body) {
        return Fields.decode(Wire.wrap(body), new ReusedControls(), ControlCodec::read);
    }
}
