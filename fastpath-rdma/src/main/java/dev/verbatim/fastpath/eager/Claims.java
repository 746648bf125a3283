package dev.verbatim.fastpath.eager;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Claim;
import dev.verbatim.fastpath.wire.Records;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.verbs.inspect.CallSite;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A channel's open claim: the ring's next slot if that is free, and otherwise a block that is copied at the commit. */
public final class Claims {
    private final Link link;
    private final Outbox outbox;
    private final OutgoingRing ring;
    private final Runnable checkOpen;
    private final boolean fresh;
    private @Nullable ClaimView view;
    private @Nullable MemorySegment block;
    private CallSite site = CallSite.UNKNOWN;
    private boolean escaped;
    private boolean open;
    private boolean ended;

    /** Creates the claims of a channel for which {@code checkOpen} throws once it can send no more. */
    public Claims(Link link, Outbox outbox, OutgoingRing ring, Runnable checkOpen) {
        this.link = link;
        this.outbox = outbox;
        this.ring = ring;
        this.checkOpen = checkOpen;
        this.fresh = link.resources().host().checksHazards();
    }

    public boolean isOpen() {
        return open;
    }

    /** Opens a claim. The outbox must have room, which nothing can take before the commit. */
    public Claim open(int tag, int length) {
        if (view == null || fresh) {
            view = new ClaimView(this, link.resources().guard(), fresh);
        }
        if (outbox.ringTakes(length)) {
            view.point(tag, ring.mirror(), ring.packetOffset() + Records.packetSize(0), length);
        } else {
            block = link.resources().scratch().take(length);
            // What the user does not write must not be another peer's data.
            for (int offset = 0; offset < length; offset += Long.BYTES) {
                block.set(Wire.LONG, offset, 0);
            }
            view.point(tag, block, 0, length);
        }
        if (link.inspector().isTracing()) {
            site = link.inspector().callSite();
            link.inspector().trace("claimed " + Link.describeMessage(tag, length) + site);
        }
        open = true;
        return view;
    }

    /** Names the open claim in an indented line, or returns nothing. */
    public String describeOpen() {
        return open ? "\n  the claim made" + site + " has been neither committed nor aborted" : "";
    }

    /** Aborts the open claim, if there is one. */
    public void cancel() {
        if (view != null) {
            view.close();
        }
    }

    /** Frees the mirror, now or when the user has finished with it. The rails must have been destroyed. */
    public void end() {
        ended = true;
        if (!open) {
            ring.free();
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
                block = link.resources().scratch().take(length);
                MemorySegment.copy(memory, start, block, 0, length);
                requireNonNull(view).point(tag, block, 0, length);
            }
        }
    }

    void commit(int tag, MemorySegment memory, long offset, int length) {
        try {
            checkOpen.run();
            if (block == null && outbox.ringTakes(length)) {
                outbox.postInPlace(tag, length);
            } else if (!outbox.offer(tag, SourceKind.SEGMENT, memory, offset, length)) {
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
                link.resources().quarantine().add(block, "the claim made" + site);
            } else {
                link.resources().scratch().release(block);
            }
            block = null;
        }
        escaped = false;
        if (ended) {
            ring.free();
        } else if (link.owner().isEnding()) {
            link.owner().schedule();
        }
    }
}
