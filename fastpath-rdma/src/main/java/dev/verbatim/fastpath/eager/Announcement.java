package dev.verbatim.fastpath.eager;

import dev.verbatim.fastpath.wire.Rts;
import org.jspecify.annotations.Nullable;

/** The request for a large message, which keeps its place in the order while it is prepared. */
public interface Announcement {
    /** Returns the request, or null if the source is not yet exposed. */
    @Nullable
    Rts request();

    /** Notes that the request has been posted. */
    void announced();
}
