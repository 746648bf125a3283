package dev.verbatim.model.channel;

import dev.verbatim.fastpath.eager.RingLayout;
import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.Records;
import dev.verbatim.fastpath.wire.Rts;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.model.chain.Generator;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Makes the bytes of the wire format, with fields that are plausible or extreme, and damages them. */
final class Forger {
    private static final long[] EXTREMES = {
        0,
        1,
        -1,
        7,
        8,
        64,
        255,
        256,
        4096,
        Integer.MAX_VALUE,
        Integer.MIN_VALUE,
        Wire.ORIGIN,
        1L << 32,
        Long.MAX_VALUE,
        Long.MIN_VALUE
    };

    private final RandomGenerator random;
    private final Generator generator;
    private final RemoteRegion memory;
    private final QueuePairAddress address;

    /** The memory and the address are the forger's own, for the packets that name some. */
    Forger(RandomGenerator random, RemoteRegion memory, QueuePairAddress address) {
        this.random = random;
        this.generator = new Generator(random);
        this.memory = memory;
        this.address = address;
    }

    byte[] hello() {
        return new Hello(
                        generator.pick(1, 1, 1, 2),
                        0,
                        generator.pick(1, 8, 64),
                        generator.pick(256, 1024),
                        generator.pick(0, 112),
                        1 << 20,
                        0)
                .toBytes();
    }

    Control control(int transfer) {
        return switch (random.nextInt(18)) {
            case 0 -> new Control().railAddresses(List.of(address));
            case 1 -> new Control().railsReady();
            case 2, 3, 4 -> new Control().ringOffer(mostly(4), mostly(128), generator.oneIn(2), regions(512));
            case 5 -> new Control().ringAnswer(generator.oneIn(2));
            case 6 -> new Control().ringPark(mostly(1));
            case 7 -> new Control().ringParked(mostly(1), mostly(Wire.ORIGIN));
            case 8, 9 -> new Control().cts(mostly(transfer), regions(RoguePeer.LARGE_BYTES));
            case 10 -> new Control().fin(mostly(transfer));
            case 11 -> new Control().done(mostly(transfer));
            case 12, 13 -> new Control().grant(mostly(transfer), mostly(RoguePeer.LARGE_BYTES));
            case 14 -> new Control().close(mostly(transfer), generator.oneIn(2), mostly(Wire.ORIGIN));
            case 15 -> new Control().closeConfirmed();
            default -> new Control().keepalive();
        };
    }

    Rts request() {
        int length = random.nextInt(1, 4096);
        return Rts.of(random.nextInt(), length, generator.oneIn(2), generator.oneIn(2) ? regions(length) : List.of());
    }

    byte[] records() {
        int[] lengths = random.ints(random.nextInt(1, 3), 0, 40).toArray();
        byte[] body = noise(IntStream.of(lengths).map(Records::size).sum());
        int at = 0;
        for (int length : lengths) {
            Records.frame(MemorySegment.ofArray(body), at, random.nextInt(), length);
            at += Records.size(length);
        }
        return body;
    }

    byte[] fragment() {
        byte[] body = noise(random.nextInt(Long.BYTES, 200));
        MemorySegment.ofArray(body).set(Wire.LONG, 0, mostly(0));
        return body;
    }

    static byte[] packet(PacketType type, int sequence, byte[] body) {
        byte[] packet = new byte[Header.BYTES + body.length];
        Header.write(MemorySegment.ofArray(packet), 0, type, sequence, false, Wire.ORIGIN, 0, Wire.ORIGIN);
        System.arraycopy(body, 0, packet, Header.BYTES, body.length);
        return packet;
    }

    /** Puts a packet between the flags of a ring slot. */
    static byte[] slot(byte[] packet) {
        long flag = 0x474E_4952L << Integer.SIZE | packet.length;
        return ByteBuffer.allocate(RingLayout.framedBytes(packet.length))
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(flag)
                .put(packet)
                .putLong(flag)
                .array();
    }

    byte[] noise(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    byte[] damage(byte[] intact) {
        if (intact.length < Long.BYTES || generator.oneIn(6)) {
            return generator.oneIn(3)
                    ? noise(random.nextInt(64))
                    : Arrays.copyOf(intact, random.nextInt(intact.length + 9));
        }
        byte[] bytes = intact.clone();
        MemorySegment segment = MemorySegment.ofArray(bytes);
        int at = random.nextInt(bytes.length - Long.BYTES + 1);
        // Most fields are aligned, but those of a control packet follow a single byte.
        at = generator.oneIn(2) ? at : at & -Integer.BYTES;
        switch (random.nextInt(4)) {
            case 0 -> bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
            case 1 -> segment.set(Wire.INT, at, segment.get(Wire.INT, at) + generator.pick(-8, -1, 1, 8));
            case 2 -> segment.set(Wire.INT, at, (int) extreme());
            default -> segment.set(Wire.LONG, at, extreme());
        }
        return bytes;
    }

    private List<RemoteRegion> regions(int length) {
        return Collections.nCopies(generator.pick(1, 1, 1, 1, 1, 0, 2), memory.slice(0, length));
    }

    private int mostly(int plausible) {
        return generator.oneIn(8) ? (int) extreme() : plausible;
    }

    private long extreme() {
        return EXTREMES[random.nextInt(EXTREMES.length)];
    }
}
