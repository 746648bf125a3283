package dev.verbatim.model.channel;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.wire.Control;
import dev.verbatim.fastpath.wire.Header;
import dev.verbatim.fastpath.wire.PacketType;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.model.chain.Generator;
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
import java.util.Collections;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A peer on the raw SPI that follows the protocol just far enough to break it in depth. */
final class RoguePeer implements AutoCloseable {
    /** The length of the large messages that its victim sends. */
    static final int LARGE_BYTES = 3000;

    private static final int RECEIVES = 16;
    private static final int BUFFER_BYTES = 1024;
    private static final int SEND_BUFFERS = 40;

    final QueuePair queuePair;
    final Forger forger;

    @Nullable
    Connection connection;

    int ringWrites;

    /** Whether the victim has announced a large message, and granted the fragments of one. */
    boolean requested;

    boolean granted;

    private final RandomGenerator random;
    private final Generator generator;
    private final ProtectionDomain domain;
    private final CompletionQueue completions;
    private final MemoryRegion buffers;
    private final MemoryRegion offered;
    private final Header header = new Header();
    private @Nullable Control ring;
    private int sequence = Wire.ORIGIN;
    private int transfer = Wire.ORIGIN;

    private int sends;
    private int unfinishedSends;

    RoguePeer(Device device, RandomGenerator random) {
        this.random = random;
        generator = new Generator(random);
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
        if (ring != null && generator.oneIn(2)) {
            writeToRing(ring);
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
                generator.oneIn(2)
                        ? Forger.packet(PacketType.CREDIT, 0, new byte[0])
                        : Forger.packet(PacketType.FRAGMENT, transfer, forger.fragment());
            default -> encode(forger.control(transfer));
        };
        send(sometimesDamaged(packet));
    }

    void send(byte[] packet) {
        int buffer = stage(packet);
        queuePair.postSend(buffer, buffers, (long) buffer * BUFFER_BYTES, packet.length, SendFlags.SIGNALED);
    }

    void tell(Control... controls) {
        Stream.of(controls).map(RoguePeer::encode).forEach(this::send);
    }

    /** Names the start of the memory that it offers, once for each of some rails. */
    List<RemoteRegion> regions(int rails, int length) {
        return Collections.nCopies(rails, offered.remote().slice(0, length));
    }

    boolean hasRing() {
        return ring != null;
    }

    /** Fills the ring's first slot. If the ring wants immediate data, that names any slot. */
    void writeSlot(int named, byte[] bytes) {
        SendBatch write = write(0, bytes);
        queuePair.post(requireNonNull(ring).immediate() ? write.immediate(named) : write);
    }

    /** Returns all that the victim has given it, by any way. */
    List<byte[]> loot() {
        return Stream.of(buffers.segment().asSlice(0, RECEIVES * BUFFER_BYTES), offered.segment())
                .map(memory -> memory.toArray(ValueLayout.JAVA_BYTE))
                .toList();
    }

    private static byte[] encode(Control control) {
        return Forger.packet(PacketType.CONTROL, 0, control.toBytes());
    }

    private void writeToRing(Control ring) {
        int slot = ringWrites++ % ring.slots();
        byte[] bytes = sometimesDamaged(
                Forger.slot(sometimesDamaged(Forger.packet(PacketType.MESSAGES, sequence++, forger.records()))));
        long offset = (long) slot * ring.slotBytes();
        if (generator.oneIn(8)) {
            // Over whatever is there, even a message that the victim has yet to read.
            offset = random.nextLong(ring.regions().length());
        }
        SendBatch write = write(offset, bytes);
        queuePair.post(
                ring.immediate() != generator.oneIn(12)
                        ? write.immediate(generator.oneIn(12) ? random.nextInt(-1, 9) : slot)
                        : write);
    }

    private SendBatch write(long offset, byte[] bytes) {
        RemoteRegion target = requireNonNull(ring).regions().toList().getFirst();
        int buffer = stage(bytes);
        return domain.newSendBatch(1)
                .rawWrite(buffer, target.address() + offset, target.key())
                .buffer(buffers, (long) buffer * BUFFER_BYTES, bytes.length)
                .flags(SendFlags.SIGNALED);
    }

    private byte[] sometimesDamaged(byte[] bytes) {
        return generator.oneIn(6) ? forger.damage(bytes) : bytes;
    }

    private int stage(byte[] bytes) {
        int buffer = RECEIVES + sends++ % SEND_BUFFERS;
        MemorySegment.copy(
                bytes, 0, buffers.segment(), ValueLayout.JAVA_BYTE, (long) buffer * BUFFER_BYTES, bytes.length);
        unfinishedSends++;
        return buffer;
    }

    private void learn(MemorySegment packet) {
        header.read(packet, (int) packet.byteSize());
        if (header.type() == PacketType.REQUEST) {
            transfer = header.sequence();
            requested = true;
        } else if (header.type() == PacketType.CONTROL) {
            Control control = Control.fromBytes(packet.asSlice(Header.BYTES).toArray(ValueLayout.JAVA_BYTE));
            granted |= control.type() == Control.Type.GRANT;
            if (control.type() == Control.Type.RING_OFFER) {
                ring = control;
                tell(new Control().ringAnswer(true));
            }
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
