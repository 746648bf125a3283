package dev.verbatim.verbs;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;

/**
 * All that a peer needs to connect to a queue pair. Send its {@linkplain #toBytes() byte form} by any means.
 *
 * @param linkLayer the port's link layer
 * @param lid the port's LID; 0 on Ethernet
 * @param gid the selected GID
 * @param number the queue pair's number
 * @param firstPsn the sequence number of the first packet that it will send
 * @param mtu the largest MTU that it accepts
 * @param readDepth the most READs and atomics that it starts or serves at once
 * @param needsGlobalRoute see {@link PortInfo#needsGlobalRoute()}
 */
public record QueuePairAddress(
        LinkLayer linkLayer,
        int lid,
        Gid gid,
        int number,
        int firstPsn,
        Mtu mtu,
        int readDepth,
        boolean needsGlobalRoute) {
    /** The length of the byte form. */
    public static final int BYTES = 31;

    private static final int LINK_BY_LID = 0;
    private static final int LINK_ETHERNET = 1;
    private static final int LINK_BY_LID_AND_GID = 2;

    /** Checks each field's range. */
    public QueuePairAddress {
        requireNonNull(linkLayer, "linkLayer");
        requireNonNull(gid, "gid");
        requireNonNull(mtu, "mtu");
        Ranges.within("the LID", lid, 0, 0xFFFF);
        Ranges.within("the queue pair number", number, 0, Ranges.MAX_24_BITS);
        Ranges.within("the first PSN", firstPsn, 0, Ranges.MAX_24_BITS);
        Ranges.within("the read depth", readDepth, 0, 255);
        needsGlobalRoute |= linkLayer == LinkLayer.ETHERNET;
    }

    /** Creates the address of a port that needs a global route only if it is on Ethernet. */
    public QueuePairAddress(LinkLayer linkLayer, int lid, Gid gid, int number, int firstPsn, Mtu mtu, int readDepth) {
        this(linkLayer, lid, gid, number, firstPsn, mtu, readDepth, false);
    }

    /** Returns the versioned byte form. */
    public byte[] toBytes() {
        int link =
                linkLayer == LinkLayer.ETHERNET ? LINK_ETHERNET : needsGlobalRoute ? LINK_BY_LID_AND_GID : LINK_BY_LID;
        return ByteForm.writer(BYTES)
                .put((byte) link)
                .putShort((short) lid)
                .put(gid.toBytes())
                .putInt(number)
                .putInt(firstPsn)
                .putShort((short) mtu.bytes())
                .put((byte) readDepth)
                .array();
    }

    /**
     * Reads the byte form.
     *
     * @throws IllegalArgumentException if its length, its version or a field is wrong
     */
    public static QueuePairAddress fromBytes(byte[] bytes) {
        ByteBuffer in = ByteForm.reader("a queue pair address", bytes, BYTES);
        int link = Ranges.within("the link layer", in.get(), LINK_BY_LID, LINK_BY_LID_AND_GID);
        int lid = Short.toUnsignedInt(in.getShort());
        byte[] gid = new byte[Gid.BYTES];
        in.get(gid);
        return new QueuePairAddress(
                link == LINK_ETHERNET ? LinkLayer.ETHERNET : LinkLayer.INFINIBAND,
                lid,
                Gid.fromBytes(gid),
                in.getInt(),
                in.getInt(),
                Mtu.ofBytes(in.getShort()),
                Byte.toUnsignedInt(in.get()),
                link != LINK_BY_LID);
    }
}
