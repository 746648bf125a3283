package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.provider.CompletionEntry;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Optional;

/** Works out the way back to a datagram's sender from the 40 bytes in front of its payload. */
final class ReplyPath {
    private static final int IPV4_HEADER = 20;
    private static final int IPV4_WITHOUT_OPTIONS = 0x45;
    private static final int MAX_HOPS = 255;

    private ReplyPath() {}

    static AddressVector of(CompletionEntry datagram, MemorySegment buffer, PortInfo port) {
        AddressVector.GlobalRoute route = datagram.hasRouteHeader
                ? reverse(buffer.asSlice(0, QueuePair.DATAGRAM_HEADER_BYTES).toArray(ValueLayout.JAVA_BYTE), port)
                : null;
        return new AddressVector(port.number(), datagram.sourceLid, datagram.serviceLevel, route);
    }

    // RoCE v2 over IPv4 puts its header in the last 20 bytes and leaves the first 20 undefined, so the version nibble
    // cannot tell the two forms apart. The form that is addressed to one of our GIDs is the right one.
    private static AddressVector.GlobalRoute reverse(byte[] header, PortInfo port) {
        ByteBuffer fields = ByteBuffer.wrap(header);
        Optional<GidEntry> local = find(port, Gid.fromBytes(Arrays.copyOfRange(header, 24, 40)));
        if (local.isPresent()) {
            Gid sender = Gid.fromBytes(Arrays.copyOfRange(header, 8, 24));
            int first = fields.getInt(0);
            return new AddressVector.GlobalRoute(
                    sender, local.get().index(), MAX_HOPS, (first >>> 20) & 0xFF, first & 0xF_FFFF);
        }
        local = find(port, ipv4(fields.getInt(IPV4_HEADER + 16)));
        if (local.isEmpty() || header[IPV4_HEADER] != IPV4_WITHOUT_OPTIONS) {
            throw new IllegalArgumentException("the buffer does not start with a route header addressed to this port");
        }
        Gid sender = ipv4(fields.getInt(IPV4_HEADER + 12));
        return new AddressVector.GlobalRoute(
                sender, local.get().index(), MAX_HOPS, Byte.toUnsignedInt(header[IPV4_HEADER + 1]), 0);
    }

    private static Gid ipv4(int address) {
        return new Gid(0, 0xFFFFL << 32 | Integer.toUnsignedLong(address));
    }

    private static Optional<GidEntry> find(PortInfo port, Gid gid) {
        return port.gids().stream().filter(entry -> entry.gid().equals(gid)).max(Comparator.comparing(GidEntry::type));
    }
}
