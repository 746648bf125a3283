package dev.verbatim.model.channel;

import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.Records;
import dev.verbatim.fastpath.wire.Rts;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.verbs.RemoteRegion;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The ways to break one rule of the wire format and no other. Each must cost the channel, as a protocol violation. */
@SuppressWarnings("ImmutableEnumChecker") // No deed has state.
public enum Breach {
    FOREIGN_GREETING(0, 0),
    LATER_VERSION(4, 2),
    NO_RAILS(6, 0),
    NINE_RAILS(6, 9),
    NINTH_DEVICE(7, 8),
    NEGATIVE_DEVICE(7, -1),
    NO_WINDOW(8, 0),
    HUGE_WINDOW(10, 2),
    NO_PACKET_LENGTH(13, 0),
    UNALIGNED_PACKET_LENGTH(12, 4),
    NEGATIVE_RING_PACKET_LENGTH(19, -1),
    NEGATIVE_MESSAGE_LENGTH(27, -1),

    SHORT_HEADER(rogue -> rogue.send(Arrays.copyOf(credit(), Header.BYTES - 1))),
    TYPE_ZERO(rogue -> rogue.send(with(credit(), 0, 0))),
    TYPE_SIX(rogue -> rogue.send(with(credit(), 0, 6))),
    UNKNOWN_FLAG(rogue -> rogue.send(with(credit(), 1, 2))),
    CREDIT_FOR_NO_RAIL(rogue -> rogue.send(with(credit(), 2, 1))),
    OTHER_VERSION(rogue -> rogue.send(with(credit(), 3, 2))),
    CREDIT_FOR_NOTHING(rogue -> rogue.send(with(credit(), 12, Wire.ORIGIN + 1))),
    CREDIT_WITH_A_BODY(rogue -> rogue.send(Arrays.copyOf(credit(), Header.BYTES + 1))),

    REPEATED_SEQUENCE(rogue -> IntStream.of(1, 1).forEach(ahead -> rogue.send(message(ahead)))),
    PAST_SEQUENCE(rogue -> rogue.send(message(-1))),
    DISTANT_SEQUENCE(rogue -> rogue.send(message(1000))),
    BEYOND_THE_WINDOW(
            rogue -> IntStream.rangeClosed(1, RogueHarness.WINDOW + 1).forEach(ahead -> rogue.send(message(ahead)))),
    NO_MESSAGE(rogue -> rogue.send(Arrays.copyOf(message(0), Header.BYTES))),
    HALF_A_SECOND_MESSAGE(rogue -> rogue.send(Arrays.copyOf(message(0), Header.BYTES + 12))),
    MESSAGE_BEYOND_ITS_PACKET(rogue -> rogue.send(with(message(0), Header.BYTES, 1))),
    NEGATIVE_LENGTH(rogue -> rogue.send(with(message(0), Header.BYTES + 3, -1))),

    EMPTY_REQUEST(rogue -> rogue.send(with(request(8, false, List.of()), Header.BYTES + 4, 0))),
    OVERLONG_REQUEST(rogue -> rogue.send(request(RogueHarness.MAX_MESSAGE_BYTES + 1, false, List.of()))),
    FLAG_OF_TWO(rogue -> rogue.send(with(request(8, false, List.of()), Header.BYTES + 12, 2))),
    NINE_REGIONS(rogue -> rogue.send(with(request(8, false, List.of()), Header.BYTES + 13, 9))),
    NEGATIVE_REGIONS(rogue -> rogue.send(with(request(8, false, List.of()), Header.BYTES + 13, -1))),
    SOURCE_OF_ANOTHER_LENGTH(rogue -> rogue.send(with(request(8, false, rogue.regions(1, 8)), Header.BYTES + 4, 9))),
    NEGATIVE_REGION(rogue -> rogue.send(with(request(8, false, rogue.regions(1, 8)), Header.BYTES + 21, -1))),
    SOURCE_ON_TWO_RAILS(rogue -> rogue.send(request(8, false, rogue.regions(2, 8)))),

    FRAGMENT_OF_NOTHING(rogue -> rogue.send(fragment(0, 8))),
    EMPTY_FRAGMENT(Prelude.COPYING, rogue -> rogue.send(fragment(0, 0))),
    MISPLACED_FRAGMENT(Prelude.COPYING, rogue -> rogue.send(fragment(8, 8))),
    FRAGMENT_BEYOND_ITS_GRANT(Prelude.COPYING, rogue -> rogue.send(fragment(0, 101))),
    FINISH_OF_A_COPY(Prelude.COPYING, rogue -> rogue.tell(new Control().fin(Wire.ORIGIN))),
    FINISH_OF_ANOTHER(Prelude.COPYING, rogue -> rogue.tell(new Control().fin(Wire.ORIGIN + 1))),

    DONE_OF_ANOTHER(Prelude.ANNOUNCED, rogue -> rogue.tell(new Control().done(Wire.ORIGIN + 1))),
    DONE_TWICE(
            Prelude.ANNOUNCED, rogue -> rogue.tell(new Control().done(Wire.ORIGIN), new Control().done(Wire.ORIGIN))),
    SHORT_TARGET(Prelude.ANNOUNCED, rogue -> rogue.tell(new Control().cts(Wire.ORIGIN, rogue.regions(1, 8)))),
    NO_TARGET(Prelude.ANNOUNCED, rogue -> rogue.tell(new Control().cts(Wire.ORIGIN, List.of()))),
    TARGET_AFTER_A_GRANT(
            Prelude.ANNOUNCED,
            rogue -> rogue.tell(
                    new Control().grant(Wire.ORIGIN, 8),
                    new Control().cts(Wire.ORIGIN, rogue.regions(1, RoguePeer.LARGE_BYTES)))),
    GRANT_REPEATED(
            Prelude.ANNOUNCED,
            rogue -> rogue.tell(new Control().grant(Wire.ORIGIN, 8), new Control().grant(Wire.ORIGIN, 8))),
    GRANT_BEYOND_ITS_MESSAGE(
            Prelude.ANNOUNCED, rogue -> rogue.tell(new Control().grant(Wire.ORIGIN, RoguePeer.LARGE_BYTES + 1))),

    UNKNOWN_CONTROL(rogue -> rogue.send(control(new byte[] {14}))),
    CONTROL_CUT_SHORT(rogue -> rogue.send(control(new byte[] {5, 0}))),
    BYTES_LEFT_OVER(rogue -> rogue.send(control(new byte[] {11, 0}))),
    HUGE_CONTROL(rogue -> rogue.send(control(with(new byte[300], 0, 11)))),
    ADDRESSES_FOR_ONE_RAIL(rogue -> rogue.tell(new Control().railAddresses(List.of(rogue.queuePair.address())))),
    NO_ADDRESSES(rogue -> rogue.tell(new Control().railAddresses(List.of()))),
    RAILS_READY_UNASKED(rogue -> rogue.tell(new Control().railsReady())),
    SECOND_RING(rogue -> rogue.tell(ring(rogue, 2, 64, 1, 128), ring(rogue, 2, 64, 1, 128))),
    RING_WITHOUT_SLOTS(rogue -> rogue.tell(ring(rogue, 0, 64, 1, 0))),
    RING_OF_TINY_SLOTS(rogue -> rogue.tell(ring(rogue, 2, 56, 1, 112))),
    RING_OF_UNALIGNED_SLOTS(rogue -> rogue.tell(ring(rogue, 2, 68, 1, 136))),
    RING_ON_TWO_RAILS(rogue -> rogue.tell(ring(rogue, 2, 64, 2, 128))),
    RING_BEYOND_ITS_REGION(rogue -> rogue.tell(ring(rogue, 2, 64, 1, 64))),
    SECOND_RING_ANSWER(Prelude.RING, rogue -> rogue.tell(new Control().ringAnswer(true))),
    CONFIRMATION_OF_NOTHING(rogue -> rogue.tell(new Control().closeConfirmed())),
    SECOND_CLOSE(rogue -> rogue.tell(close(0, false), close(0, false))),
    LEAVING_TWICE(rogue -> rogue.tell(close(0, true), close(0, true))),
    LEAVING_AT_ANOTHER_END(rogue -> rogue.tell(close(0, false), close(1, true))),

    RING_FLAG_OF_NOTHING(Prelude.RING, rogue -> rogue.writeSlot(0, with(Forger.slot(message(0)), 0, 0))),
    UNALIGNED_RING_FLAG(Prelude.RING, rogue -> rogue.writeSlot(0, with(Forger.slot(message(0)), 0, 20))),
    RING_FLAG_BEYOND_ITS_SLOT(Prelude.RING, rogue -> rogue.writeSlot(0, with(Forger.slot(message(0)), 1, 1))),
    CREDIT_IN_A_RING(Prelude.RING, rogue -> rogue.writeSlot(0, Forger.slot(credit()))),
    // With flags the tail flag is what is wrong, and with immediate data the slot.
    SLOT_BEYOND_THE_RING(Prelude.RING, rogue -> rogue.writeSlot(4, with(Forger.slot(message(0)), 32, 8))),
    SLOT_BEFORE_THE_RING(Prelude.RING, rogue -> rogue.writeSlot(-2, with(Forger.slot(message(0)), 32, 8)));

    /** What has happened on the channel before. */
    enum Prelude {
        GREETING,
        NOTHING,
        /** The victim has offered a ring, and the rogue has taken it. */
        RING,
        /** The victim has granted the fragments of a message of 100 bytes. */
        COPYING,
        /** The victim has announced a large message. */
        ANNOUNCED
    }

    final Prelude prelude;
    final UnaryOperator<byte[]> greeting;
    final Consumer<RoguePeer> deed;

    Breach(int offset, int value) {
        this(Prelude.GREETING, hello -> with(hello, offset, value), _ -> {});
    }

    Breach(Consumer<RoguePeer> deed) {
        this(Prelude.NOTHING, deed);
    }

    Breach(Prelude prelude, Consumer<RoguePeer> deed) {
        this(prelude, UnaryOperator.identity(), deed);
    }

    Breach(Prelude prelude, UnaryOperator<byte[]> greeting, Consumer<RoguePeer> deed) {
        this.prelude = prelude;
        this.greeting = greeting;
        this.deed = deed;
    }

    /** Returns a packet with one empty message, so far ahead of the first. */
    static byte[] message(int ahead) {
        return Forger.packet(PacketType.MESSAGES, Wire.ORIGIN + ahead, new byte[Records.HEADER_BYTES]);
    }

    static byte[] request(long length, boolean writable, List<RemoteRegion> source) {
        return Forger.packet(
                PacketType.REQUEST,
                Wire.ORIGIN,
                Rts.of(0, length, writable, source).toBytes());
    }

    private static byte[] with(byte[] bytes, int offset, int value) {
        bytes[offset] = (byte) value;
        return bytes;
    }

    private static byte[] credit() {
        return Forger.packet(PacketType.CREDIT, 0, new byte[0]);
    }

    private static byte[] control(byte[] body) {
        return Forger.packet(PacketType.CONTROL, 0, body);
    }

    private static byte[] fragment(int offset, int length) {
        return Forger.packet(PacketType.FRAGMENT, Wire.ORIGIN, with(new byte[Long.BYTES + length], 0, offset));
    }

    private static Control ring(RoguePeer rogue, int slots, int slotBytes, int rails, int bytes) {
        return new Control().ringOffer(slots, slotBytes, true, rogue.regions(rails, bytes));
    }

    private static Control close(int ahead, boolean leaving) {
        return new Control().close(Wire.ORIGIN + ahead, leaving, Wire.ORIGIN);
    }
}
