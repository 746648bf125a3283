package dev.verbatim.model.channel;

import dev.verbatim.model.chain.End;
import dev.verbatim.model.chain.Side;
import java.util.List;

/** One step of a chain. Any action may follow any other: one that makes no sense at that point does nothing. */
public sealed interface ChannelAction {
    /** An action at one end of a link. With a single link, every end is taken to be on that one. */
    sealed interface AtEnd extends ChannelAction {
        /** Returns where it happens. */
        End end();
    }

    /** The operations on exposed memory. */
    enum AccessKind {
        READ,
        WRITE,
        FETCH_ADD,
        COMPARE_SWAP
    }

    /** Tries to send so many messages, without making progress in between. */
    record TrySend(End end, Size size, MemoryKind source, int times) implements AtEnd {}

    /** Sends and waits, while the peer makes progress but takes nothing. It may time out if the peer is behind. */
    record Send(End end, Size size, MemoryKind source) implements AtEnd {}

    /**
     * Claims and fills room, lets both sides run, and ends the claim.
     *
     * @param percent how much of the room is committed; negative to abort
     */
    record Claim(End end, Size size, int passes, int percent) implements AtEnd {}

    /** Takes the next message, if there is one, without a handler; and retains it. */
    record Receive(End end) implements AtEnd {}

    /** Releases the retained message that the index picks. */
    record Release(End end, int index) implements AtEnd {}

    /** Keeps messages from the handler, or lets them through again. */
    record Pause(End end, boolean paused) implements AtEnd {}

    /** Starts an access to the peer's exposed memory. */
    record Reach(End end, AccessKind kind, int offset, int length, MemoryKind local) implements AtEnd {}

    /** Revokes this end's exposed memory. */
    record Revoke(End end) implements AtEnd {}

    /** Starts an orderly end. */
    record Shutdown(End end) implements AtEnd {}

    /** Closes the channel while the peer takes all that it is sent. */
    record Close(End end) implements AtEnd {}

    /** Aborts the channel. */
    record Abort(End end) implements AtEnd {}

    /** Makes progress, with no delivery, until the link's credits add up. */
    record Audit(End end) implements AtEnd {}

    /** Takes and releases all on this link, however stuck the other is, and opens it anew if it has ended. */
    record Drain(End end) implements AtEnd {}

    /**
     * Polls once.
     *
     * @param retained a bit for each message in turn: whether the handler retains it
     * @param replying whether the handler answers each message
     */
    record Poll(Side side, int limit, int retained, boolean replying) implements ChannelAction {}

    /** Lets time pass, in which these sides make progress and deliver nothing. */
    record Run(List<Side> sides, int passes) implements ChannelAction {}
}
