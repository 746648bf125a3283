package dev.verbatim.model.channel;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;

/**
 * A message's length, as a distance from a limit at which the channel changes its ways.
 *
 * @param anchor the limit
 * @param offset what is added to it; a negative sum counts as 0
 */
public record Size(Anchor anchor, int offset) {
    /** A limit that depends on the settings. */
    public enum Anchor {
        ZERO,
        /** The longest message in a slot of the peer's ring. */
        SLOT,
        /** The longest message in one packet. */
        PACKET,
        /** The longest message of all. */
        MESSAGE
    }

    private static final int SLOT_OVERHEAD_BYTES = 40;

    int bytes(Channel channel, EndpointConfig peer) {
        long limit = switch (anchor) {
            case ZERO -> 0;
            case SLOT -> peer.get(Setting.RING_SLOT_BYTES) - SLOT_OVERHEAD_BYTES;
            case PACKET -> channel.maxClaimBytes();
            case MESSAGE -> channel.maxMessageBytes();
        };
        return Math.toIntExact(Math.max(0, limit + offset));
    }

    @Override
    public String toString() {
        return anchor == Anchor.ZERO ? Integer.toString(offset) : anchor + (offset < 0 ? "" : "+") + offset;
    }
}
