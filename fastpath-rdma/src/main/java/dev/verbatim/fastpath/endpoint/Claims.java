package dev.verbatim.fastpath.endpoint;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.eager.Outbox;
import dev.verbatim.fastpath.eager.Quarantine;
import dev.verbatim.fastpath.eager.RingSender;
import dev.verbatim.fastpath.eager.Scratch;
import dev.verbatim.fastpath.eager.SourceKind;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.verbs.inspect.CallGuard;
import dev.verbatim.verbs.inspect.CallSite;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A channel's open claim: the ring's next slot if that is free, and otherwise a block that is copied at the commit. */
final class Claims {
    private final Lifecycle lifecycle;
    private final Link link;
    private final Outbox outbox;
    private final CallGuard guard;
    private final Scratch scratch;
    private final Quarantine quarantine;
    private final boolean fresh;
    private @Nullable ClaimView view;
    private @Nullable MemorySegment block;
    private CallSite site = CallSite.UNKNOWN;
    private boolean escaped;
    private boolean open;
    private boolean ended;

    Claims(
            Lifecycle lifecycle,
            Link link,
            Outbox outbox,
            CallGuard guard,
            Scratch scratch,
            Quarantine quarantine,
            boolean checksHazards) {
        this.lifecycle = lifecycle;
        this.link = link;
        this.outbox = outbox;
        this.guard = guard;
        this.scratch = scratch;
        this.quarantine = quarantine;
        this.fresh = checksHazards;
    }

    boolean isOpen() {
        return open;
    }

    /** Opens a claim. The outbox must have room, which nothing can take before the commit. */
    Claim open(int tag, int length) {
        if (view == null || fresh) {
            view = new ClaimView(this, guard, fresh);
        }
        RingSender ring = freeSlot(length);
        if (ring != null) {
            view.point(tag, ring.mirror, ring.beginMessage(length), length);
        } else {
            block = scratch.take(length);
            // What the user does not write must not be another peer's data.
            Wire.zero(block, 0, length);
            view.point(tag, block, 0, length);
        }
        if (link.inspector.isTracing()) {
            site = link.inspector.callSite();
            link.inspector.trace("claimed " + Link.describeMessage(tag, length) + site);
        }
        open = true;
        lifecycle.review();
        return view;
    }

    /** Names the open claim in an indented line, or returns nothing. */
    String describeOpen() {
        return open ? "\n  the claim made" + site + " has been neither committed nor aborted" : "";
    }

    /** Aborts the open claim, if there is one. */
    void cancel() {
        if (view != null) {
            view.close();
        }
    }

    /** Frees the mirror, now or when the user has finished with it. The rails must have been destroyed. */
    void end() {
        ended = true;
        if (!open) {
            outbox.freeMirror();
        }
    }

    /**
     * With hazard checks, moves a claim out of the mirror and into a block that can be watched afterwards.
     *
     * @param escapes whether the user gets a segment, which cannot be revoked
     */
    void isolate(int tag, MemorySegment memory, long start, int length, boolean escapes) {
        if (fresh) {
            escaped |= escapes;
            if (block == null && memory.scope().isAlive()) {
                block = scratch.take(length);
                MemorySegment.copy(memory, start, block, 0, length);
                requireNonNull(view).point(tag, block, 0, length);
            }
        }
    }

    void commit(int tag, MemorySegment memory, long offset, int length) {
        try {
            lifecycle.checkWorking();
            RingSender ring = block == null ? freeSlot(length) : null;
            if (ring != null) {
                outbox.commitSlot(ring, tag, length);
            } else if (!outbox.offer(tag, SourceKind.SEGMENT, memory, offset, length, false)) {
                throw new IllegalStateException("the room that a claim had reserved was taken");
            }
        } finally {
            finish();
        }
    }

    void finish() {
        open = false;
        if (block != null) {
            if (escaped) {
                quarantine.add(block, "the claim made" + site);
            } else {
                scratch.release(block);
            }
            block = null;
        }
        escaped = false;
        if (ended) {
            outbox.freeMirror();
        } else {
            lifecycle.review();
            lifecycle.resumeEnding();
        }
    }

    private @Nullable RingSender freeSlot(int length) {
        return outbox.backlog.isEmpty() ? outbox.ringWithRoom(length) : null;
    }
}
