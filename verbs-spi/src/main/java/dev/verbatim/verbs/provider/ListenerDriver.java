package dev.verbatim.verbs.provider;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A listening address. Closing it rejects the requests that were not yet taken. */
public interface ListenerDriver extends EventSource {
    /** Returns the bound address. */
    InetSocketAddress address();

    /**
     * Takes the next request, or returns null. The first event of the returned driver, there at once, is {@link
     * ConnectionEvent.Requested}. It is watched and closed apart from the listener.
     */
    @Nullable
    ConnectionDriver poll();
}
