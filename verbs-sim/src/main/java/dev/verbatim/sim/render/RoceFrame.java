package dev.verbatim.sim.render;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fabric.Port;
import dev.verbatim.sim.fabric.Transmission;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Transport;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32;

/** Encodes a packet as RoCE v2 over IPv4, whatever link it was simulated on. */
final class RoceFrame {
    private static final int IP = 14;
    private static final int UDP = IP + 20;
    private static final int BTH = UDP + 8;
    private static final int EXTENSIONS = BTH + 12;
    private static final int LONGEST_EXTENSIONS_BYTES = 28;
    private static final int ICRC_BYTES = 4;

    private static final int IP_LENGTH = IP + 2;
    private static final int IP_CHECKSUM = IP + 10;
    private static final int UDP_LENGTH = UDP + 4;

    /** What a switch may rewrite, and the ICRC therefore reads as ones: class, hop limit, checksums, congestion. */
    private static final int[] VARIANT_BYTES = {IP + 1, IP + 8, IP_CHECKSUM, IP_CHECKSUM + 1, UDP + 6, UDP + 7, BTH + 4
    };

    private static final short LOCAL_MAC_PREFIX = 0x0200;
    private static final short ETHER_TYPE_IPV4 = 0x0800;
    private static final byte VERSION_4_WITHOUT_OPTIONS = 0x45;
    private static final short DO_NOT_FRAGMENT = 0x4000;
    private static final int DEFAULT_HOP_LIMIT = 64;
    private static final byte PROTOCOL_UDP = 17;
    private static final int FIRST_DYNAMIC_PORT = 0xC000;
    private static final short ROCE_PORT = 4791;
    private static final short DEFAULT_PARTITION = (short) 0xFFFF;
    private static final int ACK_WITHOUT_CREDITS = 0x1F;

    private RoceFrame() {}

    static byte[] encode(Transmission sent) {
        Packet packet = sent.packet();
        // An atomic's old value travels in a header.
        int payloadBytes = packet.kind == Packet.Kind.ATOMIC_RESPONSE ? 0 : packet.payloadBytes;
        int padBytes = -payloadBytes & 3;
        ByteBuffer frame =
                ByteBuffer.allocate(EXTENSIONS + LONGEST_EXTENSIONS_BYTES + payloadBytes + padBytes + ICRC_BYTES);
        putNetworkHeaders(frame, sent);
        frame.put((byte) opcode(packet))
                .put((byte) ((packet.solicited ? 0x80 : 0) | padBytes << 4))
                .putShort(DEFAULT_PARTITION)
                .putInt(packet.destinationNumber)
                .putInt((packet.wantsAck ? 1 << 31 : 0) | packet.psn);
        putExtensions(frame, packet);
        frame.put(packet.payload(), 0, payloadBytes).put(new byte[padBytes]);

        int length = frame.position() + ICRC_BYTES;
        frame.putShort(IP_LENGTH, (short) (length - IP)).putShort(UDP_LENGTH, (short) (length - UDP));
        frame.putShort(IP_CHECKSUM, headerChecksum(frame));
        frame.putInt(Integer.reverseBytes(invariantCrc(frame)));
        return Arrays.copyOf(frame.array(), length);
    }

    /** Leaves the lengths and checksums at zero. */
    private static void putNetworkHeaders(ByteBuffer frame, Transmission sent) {
        Port destination = sent.destination();
        byte[] to =
                destination == null ? new byte[4] : destination.firstAddress().getAddress();
        byte[] from = sent.source().firstAddress().getAddress();
        AddressVector.GlobalRoute route = sent.packet().route().path.route();
        frame.putShort(LOCAL_MAC_PREFIX)
                .put(to)
                .putShort(LOCAL_MAC_PREFIX)
                .put(from)
                .putShort(ETHER_TYPE_IPV4);
        frame.put(VERSION_4_WITHOUT_OPTIONS)
                .put((byte) (route == null ? 0 : route.trafficClass()))
                .putInt(0)
                .putShort(DO_NOT_FRAGMENT)
                .put((byte) (route == null ? DEFAULT_HOP_LIMIT : route.hopLimit()))
                .put(PROTOCOL_UDP)
                .putShort((short) 0)
                .put(from)
                .put(to);
        frame.putShort((short) (FIRST_DYNAMIC_PORT | sent.packet().sourceNumber))
                .putShort(ROCE_PORT)
                .putInt(0);
    }

    private static int opcode(Packet packet) {
        int transport = switch (packet.transport) {
            case RC -> 0x00;
            case UC -> 0x20;
            case UD -> 0x60;
        };
        return transport
                | switch (packet.kind) {
                    case SEND -> packet.invalidates ? (packet.first ? 0x17 : 0x16) : placeInRequest(packet);
                    case WRITE -> 0x06 + placeInRequest(packet);
                    case READ -> 0x0C;
                    case READ_RESPONSE -> packet.last ? (packet.first ? 0x10 : 0x0F) : (packet.first ? 0x0D : 0x0E);
                    case ACK, NAK_NOT_READY, NAK_SEQUENCE, NAK_INVALID_REQUEST, NAK_ACCESS, NAK_OPERATION -> 0x11;
                    case ATOMIC_RESPONSE -> 0x12;
                    case COMPARE_SWAP -> 0x13;
                    case FETCH_ADD -> 0x14;
                };
    }

    /** SEND and WRITE both count: first, middle, last, last with immediate, only, only with immediate. */
    private static int placeInRequest(Packet packet) {
        if (!packet.last) {
            return packet.first ? 0 : 1;
        }
        return (packet.first ? 4 : 2) + (packet.hasImmediate ? 1 : 0);
    }

    private static void putExtensions(ByteBuffer frame, Packet packet) {
        if (packet.transport == Transport.UD) {
            frame.putInt(packet.queueKey).putInt(packet.sourceNumber);
        }
        switch (packet.kind) {
            case SEND -> {}
            case WRITE, READ -> {
                if (packet.first) {
                    putTarget(frame, packet).putInt((int) packet.messageBytes);
                }
            }
            case COMPARE_SWAP -> putTarget(frame, packet).putLong(packet.swap).putLong(packet.operand);
            case FETCH_ADD -> putTarget(frame, packet).putLong(packet.operand).putLong(0);
            case READ_RESPONSE -> {
                if (packet.first || packet.last) {
                    putSyndrome(frame, ACK_WITHOUT_CREDITS);
                }
            }
            case ATOMIC_RESPONSE -> putSyndrome(frame, ACK_WITHOUT_CREDITS).putLong(packet.operand);
            case ACK -> putSyndrome(frame, ACK_WITHOUT_CREDITS);
            case NAK_NOT_READY -> putSyndrome(frame, 0x20 | packet.extra);
            case NAK_SEQUENCE -> putSyndrome(frame, 0x60);
            case NAK_INVALID_REQUEST -> putSyndrome(frame, 0x61);
            case NAK_ACCESS -> putSyndrome(frame, 0x62);
            case NAK_OPERATION -> putSyndrome(frame, 0x63);
        }
        if (packet.hasImmediate || packet.invalidates) {
            frame.putInt(packet.extra);
        }
    }

    private static ByteBuffer putTarget(ByteBuffer frame, Packet packet) {
        return frame.putLong(packet.address).putInt(packet.remoteKey);
    }

    /** The simulator keeps no message sequence number, so the rest of the AETH is zero. */
    private static ByteBuffer putSyndrome(ByteBuffer frame, int syndrome) {
        return frame.putInt(syndrome << 24);
    }

    private static short headerChecksum(ByteBuffer frame) {
        int sum = 0;
        for (int at = IP; at < UDP; at += 2) {
            sum += frame.getChar(at);
            sum = (sum & 0xFFFF) + (sum >>> 16);
        }
        return (short) ~sum;
    }

    private static int invariantCrc(ByteBuffer frame) {
        byte[] masked = new byte[frame.position()];
        frame.get(0, masked);
        for (int at : VARIANT_BYTES) {
            masked[at] = -1;
        }
        // Ones stand in for InfiniBand's local route header.
        int start = IP - 8;
        Arrays.fill(masked, start, IP, (byte) -1);
        CRC32 crc = new CRC32();
        crc.update(masked, start, masked.length - start);
        return (int) crc.getValue();
    }
}
