package dev.verbatim.onesided.firehose;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.VerbsException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The origin's record of a region that a peer keeps pinned for it, or has been asked to. */
public final class Firehose {
    final long id;
    final long window;
    long start;
    long end;
    long chargeBytes;

    /** The pieces of operations that need it and have not completed. */
    int references;

    @Nullable
    List<RemoteRegion> keys;

    @Nullable
    VerbsException refusal;

    @Nullable
    Firehose nextInBucket;

    @Nullable
    Firehose older;

    @Nullable
    Firehose newer;

    Firehose(long id, long window, long start, long end) {
        this.id = id;
        this.window = window;
        this.start = start;
        this.end = end;
    }

    /** Returns whether its move is still unanswered. */
    public boolean isPending() {
        return keys == null && refusal == null;
    }

    /** Returns why the peer could not pin it, if so. */
    public @Nullable VerbsException refusal() {
        return refusal;
    }

    /** Returns the offset in the window of its first byte. */
    public long start() {
        return start;
    }

    public long end() {
        return end;
    }

    public RemoteRegion region(int hca) {
        return requireNonNull(keys).get(hca);
    }
}
