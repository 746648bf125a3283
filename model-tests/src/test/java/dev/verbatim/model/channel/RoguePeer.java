package dev.verbatim.model.channel;

import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.model.chain.Dice;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A peer on the raw SPI that follows the protocol just far enough to break it in depth. */
final class RoguePeer implements AutoCloseable {
    /** The length of the large messages that its victim sends. */
    static final int LARGE_BYTES = 3000;

    private static final int RECEIVES = 16;
    private static final int BUFFER_BYTES = 1024;
    private static final int SEND_BUFFERS = 40;

    final QueuePair queuePair;
    final Forger forger;
    Connection connection;
    int ringWrites;

    private final RandomGenerator random;
    private final Dice dice;
    private final ProtectionDomain domain;
    private final CompletionQueue completions;
    private final MemoryRegion buffers;
    private final MemoryRegion offered;
    private final Header header = new Header();
    private Control.RingOffer ring;
    private int sequence = Wire.ORIGIN;
    private int transfer = Wire.ORIGIN;
    private int sends;
    private int unfinishedSends;

    RoguePeer(Device device, RandomGenerator random) {
        this.random = random;
        dice = new Dice(random);
        domain = device.createProtectionDomain();
        completions = device.createCompletionQueue(RECEIVES + SEND_BUFFERS);
        buffers = domain.allocate((RECEIVES + SEND_BUFFERS) * BUFFER_BYTES, Access.LOCAL_WRITE);
        offered = domain.allocate(4096, Access.LOCAL_WRITE, Access.REMOTE_READ, Access.REMOTE_WRITE);
        queuePair = domain.createQueuePair(
                QueuePairSpec.reliable(completions).sendDepth(SEND_BUFFERS).receiveDepth(RECEIVES));
        queuePair.initialize();
        IntStream.range(0, RECEIVES).forEach(this::postReceive);
        forger = new Forger(random, offered.remote(), queuePair.address());
    }

    /** Takes what the victim has sent, and returns whether all its own posts have ended. */
    boolean poll() {
        if (connection != null) {
            connection.poll();
        }
        completions.poll(RECEIVES + SEND_BUFFERS, completion -> {
            if (completion.id() >= RECEIVES) {
                unfinishedSends--;
            } else if (completion.succeeded()) {
                // An empty packet only asks its own device for a completion.
                if (completion.opcode() == Opcode.RECEIVE && completion.byteCount() > 0) {
                    learn(buffers.segment().asSlice(completion.id() * BUFFER_BYTES, completion.byteCount()));
                }
                postReceive((int) completion.id());
            }
        });
        return unfinishedSends == 0;
    }

    /** Sends one packet, or writes to the victim's ring. */
    void misbehave() {
        if (ring != null && dice.oneIn(2)) {
            writeToRing();
            return;
        }
        byte[] packet = switch (random.nextInt(10)) {
            case 0, 1, 2, 3 -> Forger.packet(PacketType.MESSAGES, sequence++, forger.records());
            case 4, 5 -> {
                transfer = sequence++;
                yield Forger.packet(
                        PacketType.REQUEST, transfer, forger.request().toBytes());
            }
            case 6 ->
                dice.oneIn(2)
                        ? Forger.packet(PacketType.CREDIT, 0, new byte[0])
                        : Forger.packet(PacketType.FRAGMENT, transfer, forger.fragment());
            default ->
                Forger.packet(PacketType.CONTROL, 0, forger.control(transfer).toBytes());
        };
        send(sometimesDamaged(packet));
    }

    void send(byte[] packet) {
        int buffer = stage(packet);
        queuePair.postSend(buffer, buffers, (long) buffer * BUFFER_BYTES, packet.length, SendFlags.SIGNALED);
    }

    /** Returns all that the victim has given it, by any way. */
    List<byte[]> loot() {
        return Stream.of(buffers.segment().asSlice(0, RECEIVES * BUFFER_BYTES), offered.segment())
                .map(memory -> memory.toArray(ValueLayout.JAVA_BYTE))
                .toList();
    }

    private void writeToRing() {
        RemoteRegion target = ring.regions().getFirst();
        int slot = ringWrites++ % ring.slots();
        byte[] bytes = sometimesDamaged(
                Forger.slot(sometimesDamaged(Forger.packet(PacketType.MESSAGES, sequence++, forger.records()))));
        long offset = (long) slot * ring.slotBytes();
        if (dice.oneIn(8)) {
            // Over whatever is there, even a message that the victim has yet to read.
            offset = random.nextLong(target.length());
        }
        int buffer = stage(bytes);
        SendBatch write = domain.newSendBatch(1)
                .rawWrite(buffer, target.address() + offset, target.key())
                .buffer(buffers, (long) buffer * BUFFER_BYTES, bytes.length)
                .flags(SendFlags.SIGNALED);
        queuePair.post(
                ring.immediate() != dice.oneIn(12)
                        ? write.immediate(dice.oneIn(12) ? random.nextInt(-1, 9) : slot)
                        : write);
    }

    private byte[] sometimesDamaged(byte[] bytes) {
        return dice.oneIn(6) ? forger.damage(bytes) : bytes;
    }

    private int stage(byte[] bytes) {
        int buffer = RECEIVES + sends++ % SEND_BUFFERS;
        MemorySegment.copy(
                bytes, 0, buffers.segment(), ValueLayout.JAVA_BYTE, (long) buffer * BUFFER_BYTES, bytes.length);
        unfinishedSends++;
        return buffer;
    }

    private void learn(MemorySegment packet) {
        header.read(packet, 0, (int) packet.byteSize());
        if (header.type() == PacketType.REQUEST) {
            transfer = header.sequence();
        } else if (header.type() == PacketType.CONTROL
                && Control.fromBytes(packet.asSlice(Header.BYTES).toArray(ValueLayout.JAVA_BYTE))
                        instanceof Control.RingOffer offer) {
            ring = offer;
            send(Forger.packet(PacketType.CONTROL, 0, new Control.RingAnswer(true).toBytes()));
        }
    }

    private void postReceive(int buffer) {
        queuePair.postReceive(buffer, buffers, (long) buffer * BUFFER_BYTES, BUFFER_BYTES);
    }

    @Override
    public void close() {
        if (connection != null) {
            connection.close();
        }
        queuePair.close();
        offered.close();
        buffers.close();
        completions.close();
        domain.close();
    }
}
