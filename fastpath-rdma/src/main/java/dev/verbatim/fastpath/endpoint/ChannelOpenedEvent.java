package dev.verbatim.fastpath.endpoint;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** A channel has opened. */
@Name("dev.verbatim.ChannelOpened")
@Label("Channel Opened")
@Category("Verbatim")
public final class ChannelOpenedEvent extends Event {
    @Label("Peer")
    String peer = "";

    @Label("Accepted")
    boolean accepted;

    @Label("Rails")
    int rails;

    public static void emit(String peer, boolean accepted, int rails) {
        ChannelOpenedEvent event = new ChannelOpenedEvent();
        event.peer = peer;
        event.accepted = accepted;
        event.rails = rails;
        event.commit();
    }
}
