package dev.verbatim.fastpath.transport;

/** The channel behind a rail. These run inside a poll, so they must not destroy the rail. */
public interface RailOwner {
    /** A packet has arrived in a receive, which is posted again after this call. */
    void received(Rail rail, Receives receives, int slot, int length);

    /** A write with immediate data has arrived. */
    void written(int immediate);

    /** Entries of the send queue are free again. */
    void sendsRetired();

    /** The rail has failed, or one of the calls above threw. */
    void failed(Throwable cause);
}
