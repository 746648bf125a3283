package dev.verbatim.fastpath.rendezvous;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.eager.Watches;
import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** A channel's accesses. All use its first rail, which keeps them in order. */
public final class AccessQueue {
    private static final Set<Access> TO_READ_INTO = Access.setOf(Access.LOCAL_WRITE);
    private static final Set<Access> TO_WRITE_FROM = Access.setOf();

    private final Link link;
    private final Outcomes outcomes;
    private final Devices devices;
    private final Watches watches;
    private final Deque<AccessRequest> unposted = new ArrayDeque<>(0);
    private final Deque<AccessRequest> posted = new ArrayDeque<>(0);
    private final Deque<AccessRequest> spare = new ArrayDeque<>(0);

    public AccessQueue(Link link, Outcomes outcomes, Devices devices, Watches watches) {
        this.link = link;
        this.devices = devices;
        this.watches = watches;
        this.outcomes = outcomes;
    }

    public boolean hasRoom(boolean byEvent) {
        return outcomes.admits(unposted.size() + posted.size(), byEvent);
    }

    public boolean isIdle() {
        return unposted.isEmpty() && posted.isEmpty();
    }

    /**
     * Queues an access, for which there must be room, or throws and changes nothing. An atomic has operands in place of local
     * memory.
     */
    public AccessRequest start(
            AccessKind kind,
            RemoteMemory remote,
            long offset,
            MemorySegment local,
            long operand,
            long replacement,
            long id,
            boolean byEvent) {
        long length = kind.isAtomic() ? Long.BYTES : local.byteSize();
        RemoteRegion region = check(kind, remote, offset, length);
        Rail rail = link.rails.getFirst();
        if (kind.isAtomic()) {
            checkAtomic(rail.hca.device(), region, offset);
        } else if (kind == AccessKind.READ && local.isReadOnly()) {
            throw new IllegalArgumentException("the destination of a read must not be read-only");
        } else if (length > 0) {
            // Throws for a closed arena or another thread's, while that is still the caller's failure alone.
            local.get(ValueLayout.JAVA_BYTE, 0);
        }
        AccessRequest request = spare.isEmpty()
                ? new AccessRequest(this, link.peerName, devices.config.get(Setting.PIECE_BYTES))
                : spare.pop();
        request.begin(id, byEvent);
        request.aim(rail, kind, region, offset, length);
        request.transfer.operands(operand, replacement);
        if (!kind.isAtomic()) {
            // What fits one buffer is copied, which costs less than finding or making a registration.
            Set<Access> rights = kind == AccessKind.READ ? TO_READ_INTO : TO_WRITE_FROM;
            request.borrow(
                    local,
                    length <= rail.hca.buffers.bufferBytes()
                            ? null
                            : devices.cache().acquire(local, rights),
                    watches);
        }
        unposted.add(request);
        trace("started ", request);
        return request;
    }

    public void advance() {
        while (!unposted.isEmpty() && post(unposted.element())) {
            posted.add(unposted.remove());
        }
        while (!posted.isEmpty() && posted.element().transfer.isComplete()) {
            end(posted.remove());
        }
    }

    /** Ends every access, and returns how many were unfinished. The rails must have been destroyed. */
    public int endAll() {
        posted.addAll(unposted);
        unposted.clear();
        int unfinished = 0;
        while (!posted.isEmpty()) {
            unfinished += end(posted.remove()) ? 0 : 1;
        }
        return unfinished;
    }

    public List<String> describeRunning() {
        return Stream.concat(posted.stream(), unposted.stream())
                .map(AccessRequest::describeProgress)
                .toList();
    }

    /** Notes that the user knows of the end of an access, and so of the end of all before it. */
    public void giveBackEnded() {
        outcomes.giveBack(AccessRequest.class);
    }

    void recycle(AccessRequest request) {
        spare.push(request);
    }

    /** Posts what the rail allows, and returns whether every piece has been posted. */
    private boolean post(AccessRequest request) {
        if (request.transfer.post(Integer.MAX_VALUE) > 0 && request.kind == AccessKind.WRITE) {
            link.noteWrite();
        }
        if (request.transfer.canPost()) {
            link.turn.starve();
        }
        return request.transfer.isPosted();
    }

    private boolean end(AccessRequest request) {
        boolean complete = request.transfer.isComplete();
        if (complete) {
            link.counters.count(Counter.REMOTE_ACCESSES);
        }
        trace(complete ? "completed " : "gave up ", request);
        outcomes.end(request, complete);
        request.release();
        return complete;
    }

    private void trace(String what, AccessRequest request) {
        if (link.inspector.isTracing()) {
            link.inspector.trace(what + request);
        }
    }

    private static void checkAtomic(Device device, RemoteRegion region, long offset) {
        if ((region.address() + offset) % Long.BYTES != 0) {
            throw new IllegalArgumentException(
                    "an atomic needs a word that is aligned to 8 bytes, not offset " + offset);
        }
        if (!device.supports(Capability.ATOMICS)) {
            throw new VerbsException(VerbsException.Reason.NOT_SUPPORTED, device.devicePort() + " has no atomics");
        }
    }

    private RemoteRegion check(AccessKind kind, RemoteMemory remote, long offset, long length) {
        if (!remote.rights().contains(kind.right)) {
            throw new IllegalArgumentException(
                    "the memory was exposed with " + remote.rights() + ", but this needs " + kind.right);
        }
        if (link.peer.hca() >= remote.regions().size()) {
            throw new IllegalArgumentException(
                    "the handle is not this peer's: it lacks the device that the channel uses");
        }
        Objects.checkFromIndexSize(offset, length, remote.length());
        return remote.regions().get(link.peer.hca());
    }
}
