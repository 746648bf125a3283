package dev.verbatim.onesided.firehose;

import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.onesided.control.Wire;
import dev.verbatim.verbs.VerbsException;
import java.nio.ByteBuffer;

/** The answer to a {@link Move}. */
sealed interface Moved {
    long id();

    /** The region that is now pinned, from an offset in the window. */
    record Granted(long id, long start, RemoteMemory region) implements Moved {}

    /** Nothing was pinned and no payload stored, but the firehoses were given up. */
    record Refused(long id, VerbsException cause) implements Moved {}

    default byte[] toBytes() {
        ByteBuffer out = Wire.writer().putLong(id());
        return Wire.finish(
                switch (this) {
                    case Granted granted ->
                        Wire.putBytes(
                                Wire.putFailure(out, null).putLong(granted.start()),
                                granted.region().toBytes());
                    case Refused refused -> Wire.putFailure(out, refused.cause());
                });
    }

    static Moved read(ByteBuffer in) {
        long id = in.getLong();
        VerbsException refusal = Wire.getFailure(in);
        return refusal != null
                ? new Refused(id, refusal)
                : new Granted(id, in.getLong(), RemoteMemory.fromBytes(Wire.getBytes(in)));
    }
}
