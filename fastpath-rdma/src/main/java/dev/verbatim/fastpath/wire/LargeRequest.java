package dev.verbatim.fastpath.wire;

import dev.verbatim.verbs.RemoteRegion;
import java.util.List;

/**
 * The body of a {@code REQUEST} packet, which announces a large message.
 *
 * @param writable whether the sender could write the destination (RPUT)
 * @param source where the receiver may read it (RGET), for each rail to use; or empty
 */
public record LargeRequest(int tag, long length, boolean writable, List<RemoteRegion> source) {
    public LargeRequest {
        source = List.copyOf(source);
        ProtocolViolation.require(length > 0, "a large message with no bytes");
        ProtocolViolation.require(
                source.isEmpty() || source.getFirst().length() == length,
                "a source that is not as long as its message");
    }

    public byte[] toBytes() {
        return Fields.encode(out -> {
            out.putInt(tag).putLong(length);
            Fields.putFlag(out, writable);
            Fields.putRegions(out, source);
        });
    }

    public static LargeRequest fromBytes(byte[] body) {
        return Fields.decode(
                body, in -> new LargeRequest(in.getInt(), in.getLong(), Fields.flag(in), Fields.regions(in)));
    }
}
