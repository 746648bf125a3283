package dev.verbatim.fastpath.outbox;

import org.jspecify.annotations.Nullable;

/** The request for a large message, which keeps its place in the order while it is prepared. */
public interface Announcement {
    /** Returns the body of the request, or null if the source is not yet exposed. */
    byte @Nullable [] request();

    /** Notes that the request has been posted. */
    void announced();
}
