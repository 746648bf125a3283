package dev.verbatim.sim.hca;

import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.sim.profile.Rounding;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;

/** What a device grants of the sizes that are asked for, and how much memory its queues then take. */
record QueueSizes(String device, DeviceProfile profile) {
    private static final int COMPLETION_BYTES = 64;
    private static final int SEGMENT_BYTES = 16;
    private static final int BLOCK_BYTES = 64;

    private static final int CONNECTX_MAX_BLOCKS = 1 << 15;
    private static final int E810_UNIT_BYTES = 32;
    private static final int E810_RESERVED_UNITS = 258;

    record Granted(QueuePairCapacity capacity, long bytes) {}

    Granted queuePair(Transport transport, QueuePairCapacity asked) {
        if (asked.inlineBytes() > profile.maxInlineBytes()) {
            throw new VerbsException(
                    VerbsException.Reason.INVALID,
                    device + " takes at most " + profile.maxInlineBytes() + " inline bytes, not " + asked.inlineBytes()
                            + "; lower QueuePairSpec.inlineBytes");
        }
        return switch (profile.rounding()) {
            case EXACT -> granted(asked, asked.sendDepth(), asked.inlineBytes(), 2L * BLOCK_BYTES * asked.sendDepth());
            case CONNECTX -> onConnectX(transport, asked);
            case E810 -> onE810(asked);
        };
    }

    private Granted onConnectX(Transport transport, QueuePairCapacity asked) {
        // An RC or UC request has room for a window's bind.
        int overhead = transport == Transport.UD ? BLOCK_BYTES : 3 * BLOCK_BYTES;
        int data = Math.max(
                SEGMENT_BYTES * asked.sendScatterEntries(),
                asked.inlineBytes() == 0 ? 0 : asked.inlineBytes() + Integer.BYTES);
        int request = Math.ceilDiv(overhead + data, BLOCK_BYTES) * BLOCK_BYTES;
        long bytes = powerOfTwo((long) asked.sendDepth() * request);
        if (bytes > (long) CONNECTX_MAX_BLOCKS * BLOCK_BYTES) {
            throw new VerbsException(
                    VerbsException.Reason.INVALID,
                    device + " has no send queue for " + asked + "; ask for fewer requests, buffers or inline bytes");
        }
        QueuePairCapacity rounded = new QueuePairCapacity(
                0,
                (int) powerOfTwo(asked.receiveDepth()),
                asked.sendScatterEntries(),
                (int) powerOfTwo(asked.receiveScatterEntries()),
                0);
        return granted(rounded, (int) (bytes / request), Math.max(0, request - overhead - Integer.BYTES), bytes);
    }

    private Granted onE810(QueuePairCapacity asked) {
        int buffers = asked.sendScatterEntries();
        int units = buffers <= 2 && asked.inlineBytes() <= 39 ? 2 : buffers <= 6 ? 4 : 8;
        long all = powerOfTwo((long) asked.sendDepth() * units + E810_RESERVED_UNITS);
        return granted(asked, (int) ((all - E810_RESERVED_UNITS) / units), asked.inlineBytes(), all * E810_UNIT_BYTES);
    }

    private Granted granted(QueuePairCapacity rest, int sendDepth, int inlineBytes, long sendBytes) {
        return new Granted(
                new QueuePairCapacity(
                        sendDepth,
                        rest.receiveDepth(),
                        rest.sendScatterEntries(),
                        rest.receiveScatterEntries(),
                        profile.has(Quirk.GRANTS_NO_INLINE) ? 0 : inlineBytes),
                sendBytes + (long) SEGMENT_BYTES * rest.receiveDepth() * rest.receiveScatterEntries());
    }

    /** Returns the depth granted to a completion queue or a shared receive queue. */
    int ringDepth(int asked) {
        return profile.rounding() == Rounding.CONNECTX ? (int) powerOfTwo(asked + 1L) - 1 : asked;
    }

    long completionQueueBytes(int depth) {
        return (depth + 1L) * COMPLETION_BYTES;
    }

    long sharedQueueBytes(int depth, int scatterEntries) {
        return (profile.rounding() == Rounding.CONNECTX ? 2 : 1)
                * (depth + 1L)
                * powerOfTwo(SEGMENT_BYTES * (1L + scatterEntries));
    }

    private static long powerOfTwo(long least) {
        return least <= 1 ? least : Long.highestOneBit(least - 1) << 1;
    }
}
