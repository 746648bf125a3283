package dev.verbatim.verbs;

/**
 * One used slot of a port's GID table.
 *
 * @param index the slot; a table may have gaps
 * @param gid the identifier
 * @param type the protocol that packets from this slot use
 * @param interfaceName the network interface behind the slot, or empty
 */
public record GidEntry(int index, Gid gid, Type type, String interfaceName) {
    /** The wire protocol of a GID. */
    public enum Type {
        /** On an InfiniBand link. */
        INFINIBAND,
        /** Directly on Ethernet, so not routable. */
        ROCE_V1,
        /** In UDP, so routable. */
        ROCE_V2
    }

    @Override
    public String toString() {
        return index + ": " + gid + " (" + type + (interfaceName.isEmpty() ? "" : ", " + interfaceName) + ")";
    }
}
