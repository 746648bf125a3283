package dev.verbatim.model.verbs;

import dev.verbatim.model.chain.End;
import dev.verbatim.model.chain.Side;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transport;
import java.util.List;
import java.util.Set;

/** One step of a chain. Any action may follow any other: one that makes no sense at that point does nothing. */
public sealed interface VerbsAction {
    /** Replaces both queue pairs of a link with new ones, in RESET. Only RC takes the last two settings. */
    record Create(int link, Transport transport, boolean sharedReceives, Set<Access> remoteAccess)
            implements VerbsAction {}

    /** Destroys one queue pair. */
    record Destroy(End end) implements VerbsAction {}

    /** Tries one step of the state machine, legal or not. */
    record Move(End end, QueuePairState state) implements VerbsAction {}

    /** Takes both queue pairs of a link through RESET to RTS, unless they are working. */
    record Connect(int link) implements VerbsAction {}

    /** Replaces the region in a slot, in the queue pairs' protection domain or in a foreign one. */
    record Register(Side side, int slot, Set<Access> rights, boolean foreign) implements VerbsAction {}

    /** Deregisters the region in a slot. Later requests use its stale keys. */
    record Deregister(Side side, int slot) implements VerbsAction {}

    /** Sets how the keys of a side's forged buffers are made from now on. */
    record Forge(Side side, Forgery forgery) implements VerbsAction {}

    /** Binds the side's window through an RC queue pair. */
    record Bind(End end, Buffer range, Set<Access> rights) implements VerbsAction {}

    /** Invalidates the side's window through the queue pair that bound it. */
    record Invalidate(Side side) implements VerbsAction {}

    /** Tries the same with a forged key, which fails the queue pair and leaves the window bound. */
    record InvalidateForged(Side side) implements VerbsAction {}

    /** Posts a batch of receives, each a scatter list, to a queue pair or to the shared queue that it uses. */
    record PostReceives(End end, List<List<Buffer>> receives) implements VerbsAction {}

    /**
     * Posts requests, which stay in flight until an action other than a post to the same send queue.
     *
     * @param batched whether they share a doorbell
     * @param adapted whether an opcode that the transport lacks becomes one that it has
     */
    record PostSends(End end, List<Request> requests, boolean batched, boolean adapted) implements VerbsAction {}

    /** Polls, up to {@code limit} completions at a time, until the work in flight has ended. */
    record Poll(int limit) implements VerbsAction {}
}
