package dev.verbatim.model.channel;

import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.eager.RingLayout;
import dev.verbatim.fastpath.eager.RingReceiver;
import dev.verbatim.fastpath.eager.RingSlot;
import dev.verbatim.fastpath.wire.Body;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.fastpath.wire.Records;
import dev.verbatim.fastpath.wire.Rts;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.model.chain.Expectations;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.RemoteRegion;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;

/**
 * The Jazzer target that {@code scripts/fuzz-wire} runs. An input's first byte picks a decoder for the rest, which must
 * either refuse it with its own exception or give a value that survives being encoded and decoded again.
 */
public final class WireFuzzTarget {
    private static final RingLayout RING = new RingLayout(2, 160);

    enum Decoder {
        HELLO,
        PACKET,
        RING_BY_FLAGS,
        RING_BY_IMMEDIATE,
        REMOTE_MEMORY,
        QUEUE_PAIR_ADDRESS;

        static Decoder of(byte[] input) {
            return values()[Byte.toUnsignedInt(input[0]) % values().length];
        }

        @SuppressWarnings("EnumOrdinal") // Inputs are made and read by one build.
        byte[] input(byte[] bytes) {
            return ByteBuffer.allocate(1 + bytes.length)
                    .put((byte) ordinal())
                    .put(bytes)
                    .array();
        }
    }

    private WireFuzzTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length > 0) {
            accepts(input);
        }
    }

    /** Writes the seed corpus into the directory that is named. */
    public static void main(String[] arguments) throws IOException {
        Path directory = Files.createDirectories(Path.of(arguments[0]));
        List<byte[]> corpus = corpus();
        for (int i = 0; i < corpus.size(); i++) {
            Files.write(directory.resolve("seed-" + i), corpus.get(i));
        }
    }

    static Forger forger() {
        QueuePairAddress address = new QueuePairAddress(
                LinkLayer.INFINIBAND, 3, Gid.fromBytes(new byte[Gid.BYTES]), 17, 5, Mtu.BYTES_1024, 4);
        return new Forger(new SplittableRandom(1), new RemoteRegion(0x1000, 4096, 9), address);
    }

    /** Returns well-formed inputs for every decoder. */
    static List<byte[]> corpus() {
        Forger forger = forger();
        List<byte[]> corpus = new ArrayList<>();
        Map<Control.Type, Control> controls = new LinkedHashMap<>();
        while (controls.size() < Control.Type.values().length) {
            Control control = forger.control(Wire.ORIGIN);
            controls.put(control.type(), control);
        }
        controls.values()
                .forEach(control ->
                        corpus.add(Decoder.PACKET.input(Forger.packet(PacketType.CONTROL, 0, control.toBytes()))));
        for (int variant = 0; variant < 3; variant++) {
            byte[] messages = Forger.packet(PacketType.MESSAGES, Wire.ORIGIN, forger.records());
            corpus.add(Decoder.HELLO.input(forger.hello()));
            corpus.add(Decoder.PACKET.input(messages));
            corpus.add(Decoder.PACKET.input(Forger.packet(
                    PacketType.REQUEST, Wire.ORIGIN, forger.request().toBytes())));
            corpus.add(Decoder.RING_BY_FLAGS.input(Forger.slot(messages)));
            corpus.add(Decoder.RING_BY_IMMEDIATE.input(Forger.slot(messages)));
        }
        corpus.add(Decoder.REMOTE_MEMORY.input(new RemoteMemory(
                        List.of(new RemoteRegion(64, 8, 1), new RemoteRegion(0, 8, 2)),
                        Access.setOf(Access.REMOTE_READ))
                .toBytes()));
        corpus.add(Decoder.QUEUE_PAIR_ADDRESS.input(
                controls.get(Control.Type.RAIL_ADDRESSES).addresses().getFirst().toBytes()));
        return corpus;
    }

    static boolean accepts(byte[] input) {
        byte[] bytes = Arrays.copyOfRange(input, 1, input.length);
        return switch (Decoder.of(input)) {
            case HELLO -> roundTrips(bytes, Hello::fromBytes, Hello::toBytes, ProtocolViolation.class);
            case PACKET -> acceptsPacket(MemorySegment.ofArray(bytes));
            case RING_BY_FLAGS -> acceptsSlot(bytes, true);
            case RING_BY_IMMEDIATE -> acceptsSlot(bytes, false);
            case REMOTE_MEMORY ->
                roundTrips(bytes, RemoteMemory::fromBytes, RemoteMemory::toBytes, IllegalArgumentException.class);
            case QUEUE_PAIR_ADDRESS ->
                roundTrips(
                        bytes, QueuePairAddress::fromBytes, QueuePairAddress::toBytes, IllegalArgumentException.class);
        };
    }

    private static boolean acceptsSlot(byte[] bytes, boolean byFlags) {
        MemorySegment memory = MemorySegment.ofArray(new long[(int) RING.bytes() / Long.BYTES]);
        MemorySegment.copy(bytes, 0, memory, ValueLayout.JAVA_BYTE, 0, Math.min(bytes.length, (int) RING.bytes()));
        RingReceiver ring = new RingReceiver(RING, memory, true);
        RingSlot slot;
        try {
            slot = byFlags ? ring.poll() : ring.arrive(0);
        } catch (ProtocolViolation refusal) {
            return false;
        }
        if (slot == null) {
            return false;
        }
        // Slicing the slot first catches a packet that reaches into the next.
        boolean accepted = acceptsPacket(memory.asSlice(0, RING.slotBytes() - RingLayout.FLAG_BYTES)
                .asSlice(RingLayout.FLAG_BYTES, slot.length));
        ring.release(slot);
        return accepted;
    }

    private static boolean acceptsPacket(MemorySegment packet) {
        Header header = new Header();
        try {
            header.read(packet, (int) packet.byteSize());
            byte[] body = packet.asSlice(Header.BYTES).toArray(ValueLayout.JAVA_BYTE);
            return switch (header.type()) {
                case MESSAGES -> endsWithARecord(packet);
                case REQUEST -> roundTrips(body, Rts::fromBytes, Rewritten::rts, ProtocolViolation.class);
                case CONTROL -> roundTrips(body, Control::fromBytes, Rewritten::control, ProtocolViolation.class);
                case CREDIT, FRAGMENT -> true;
            };
        } catch (ProtocolViolation refusal) {
            return false;
        }
    }

    private static boolean endsWithARecord(MemorySegment packet) {
        long at = Header.BYTES;
        do {
            at += Records.size(Records.length(Records.read(packet, at, packet.byteSize())));
        } while (at < packet.byteSize());
        Expectations.expect("the end of the last record", at, packet.byteSize());
        return true;
    }

    private static <T> boolean roundTrips(
            byte[] bytes,
            Function<byte[], T> decode,
            Function<T, byte[]> encode,
            Class<? extends RuntimeException> refusal) {
        T value;
        try {
            value = decode.apply(bytes);
        } catch (RuntimeException thrown) {
            if (refusal.isInstance(thrown)) {
                return false;
            }
            throw thrown;
        }
        try {
            byte[] again = encode.apply(value);
            // An empty list of regions may have come with any length, so only bodies that were written here are
            // compared.
            T written = value instanceof Body ? decode.apply(again) : value;
            Expectations.expect("a value encoded and decoded again", decode.apply(encode.apply(written)), written);
        } catch (RuntimeException thrown) {
            throw new AssertionError(value + " was decoded, but does not survive being encoded", thrown);
        }
        return true;
    }
}
