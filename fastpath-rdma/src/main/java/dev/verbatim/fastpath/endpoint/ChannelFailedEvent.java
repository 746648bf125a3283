package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.ChannelException;
import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** A channel has failed, or could not be opened. */
@Name("dev.verbatim.ChannelFailed")
@Label("Channel Failed")
@Category("Verbatim")
public final class ChannelFailedEvent extends Event {
    @Label("Peer")
    String peer = "";

    @Label("Kind")
    String kind = "";

    @Label("Cause")
    String cause = "";

    public static void emit(String peer, ChannelException failure) {
        ChannelFailedEvent event = new ChannelFailedEvent();
        event.peer = peer;
        event.kind = failure.kind().name();
        event.cause = failure.getMessage();
        event.commit();
    }
}
