package dev.verbatim.verbs.provider;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.SendFlags;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A reused description of a request for a send queue. Drivers only read it, and only the fields its opcode uses. */
public final class SendRequest extends WorkRequest {
    private static final byte[] NO_BYTES = {};

    /** What to do; never a receive. */
    public Opcode opcode = Opcode.SEND;

    /** With {@code INLINE}, the data is the first {@link #totalBytes()} of {@link #inlineData}: ignore the buffers. */
    public SendFlags flags = SendFlags.UNSIGNALED;

    /** The data of an inline request. */
    public byte[] inlineData = NO_BYTES;

    /** Whether a SEND or WRITE carries {@link #immediate}. */
    public boolean hasImmediate;

    /** The immediate data, in host order. */
    public int immediate;

    /** Whether a SEND invalidates {@link #remoteKey} at the peer. */
    public boolean invalidates;

    /** The peer's address for a WRITE, READ or atomic; the start of the range for a bind. */
    public long remoteAddress;

    /** The peer's key; the key to invalidate; or the new key of a bind. */
    public int remoteKey;

    /** The addend of a fetch-add, or the value that a compare-and-swap expects. */
    public long compareOrAdd;

    /** The value that a compare-and-swap stores. */
    public long swap;

    /** A datagram's address handle; null on connected transports. */
    public @Nullable Driver destination;

    /** A datagram's queue pair. */
    public int destinationNumber;

    /** A datagram's Q_Key. */
    public int queueKey;

    /** The window of a bind. */
    public @Nullable WindowDriver window;

    /** The region of a bind. */
    public @Nullable RegionDriver boundRegion;

    /** The length of a bind's range. */
    public long boundLength;

    /** The remote rights that a bind grants. */
    public Set<Access> boundRights = Set.of();

    /** Creates an empty SEND. */
    public SendRequest() {}
}
