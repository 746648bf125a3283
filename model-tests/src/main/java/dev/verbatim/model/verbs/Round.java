package dev.verbatim.model.verbs;

import dev.verbatim.model.verbs.Request.Trait;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.Transport;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * The requests in flight on one send queue. It shapes new ones so that the outcome is defined: verbs leaves the result
 * open where unfenced requests race, or where a message fails half sent.
 */
final class Round {
    final ModelQueuePair from;
    final List<Work> inFlight = new ArrayList<>();

    private final ModelQueuePair to;
    private final boolean hasAtomics;
    private final DeviationPolicy deviations;

    Round(ModelQueuePair from, ModelQueuePair to, boolean hasAtomics, DeviationPolicy deviations) {
        this.hasAtomics = hasAtomics;
        this.from = from;
        this.to = to;
        this.deviations = deviations;
    }

    /** Shapes requests for a post, with ids from {@code firstId} up. */
    List<Work> shape(VerbsAction.PostSends post, long firstId, int depth) {
        List<Work> all = new ArrayList<>(inFlight);
        for (int i = 0; i < post.requests().size(); i++) {
            // Whichever request is the last to be taken must tell when the round is over.
            boolean signaled = i == post.requests().size() - 1 || all.size() >= depth - 1;
            Request request = shape(post.requests().get(i), post.adapted(), signaled, all);
            boolean matching = request.is(Trait.MATCHING) && request.opcode() == Opcode.COMPARE_SWAP;
            all.add(new Work(firstId + i, request, matching ? to.side.memory.word(request.target()) : 0));
        }
        return all.subList(inFlight.size(), all.size());
    }

    private Request shape(Request wish, boolean adapted, boolean signaled, List<Work> earlier) {
        Opcode opcode = wish.opcode().isAtomic() && !hasAtomics ? Opcode.READ : wish.opcode();
        if (adapted && !supports(opcode)) {
            opcode = from.transport == Transport.UD ? Opcode.SEND : Opcode.WRITE;
        }
        if (opcode.fetches() && from.transport == Transport.RC && repeatsBehindAFence(earlier)) {
            opcode = Opcode.WRITE;
        }
        Set<Trait> traits = EnumSet.noneOf(Trait.class);
        for (Trait trait : wish.traits()) {
            if (applies(trait, opcode, wish, earlier)) {
                traits.add(trait);
            }
        }
        Buffer target = wish.target();
        if (traits.contains(Trait.THROUGH_WINDOW)) {
            target = new Buffer(to.side.windowSlot, target.offset(), target.length(), target.forged());
        }
        List<Buffer> buffers = wish.buffers();
        Request request = new Request(opcode, buffers, target, traits, wish.operand());
        if (from.side.hasBadSource(request)
                || from.side.hasBadDestination(request)
                || mayBeDroppedHalfway(request, earlier)) {
            // Cut to one packet, so that it fails as a whole.
            int most = DeviceQueuePair.PATH_MTU.bytes() / buffers.size();
            buffers = buffers.stream().map(buffer -> buffer.last(most)).toList();
            target = target.last(Buffer.totalBytes(buffers));
        }
        if (earlier.stream().anyMatch(work -> races(work.request(), request))) {
            traits.add(Trait.FENCE);
            deviations.reach(VerbsOutcome.FENCE_NEEDED);
        }
        if (signaled) {
            traits.add(Trait.SIGNALED);
        }
        return new Request(opcode, buffers, target, traits, wish.operand());
    }

    /** Soft-RoCE never retransmits a fenced request while a later READ or atomic is out, so none is put there. */
    private boolean repeatsBehindAFence(List<Work> earlier) {
        return earlier.stream()
                .map(Work::request)
                .filter(Request::usesReceive)
                .skip(to.receives.size())
                .anyMatch(request -> request.is(Trait.FENCE));
    }

    /** After such a drop Soft-RoCE also drops what follows, which UC may do but no model can follow. */
    private boolean mayBeDroppedHalfway(Request request, List<Work> earlier) {
        return from.transport == Transport.UC
                && request.opcode() == Opcode.WRITE
                && request.usesReceive()
                && !request.buffers().isEmpty()
                && earlier.stream().filter(work -> work.request().usesReceive()).count() >= to.receives.size();
    }

    boolean supports(Opcode opcode) {
        return switch (from.transport) {
            case RC -> true;
            case UC -> !opcode.fetches();
            case UD -> opcode == Opcode.SEND;
        };
    }

    private boolean applies(Trait trait, Opcode opcode, Request wish, List<Work> earlier) {
        return switch (trait) {
            case SIGNALED, MATCHING -> true;
            // A request to a deaf peer is retransmitted, which a fence may prevent on Soft-RoCE.
            case FENCE -> from.transport == Transport.RC && to.hears(from);
            case INLINE, IMMEDIATE -> !opcode.fetches();
            case THROUGH_WINDOW -> opcode != Opcode.SEND && to.side.windowSlot >= 0;
            case WRONG_QUEUE_KEY -> from.transport == Transport.UD;
            case INVALIDATING ->
                opcode == Opcode.SEND
                        && !wish.is(Trait.IMMEDIATE)
                        && to.side.isBoundThrough(to.end)
                        && earlier.stream().noneMatch(work -> work.request().is(Trait.INVALIDATING));
        };
    }

    /** Later requests may start before a READ or an atomic has ended, or has been found to fail. */
    private boolean races(Request earlier, Request later) {
        if (!earlier.opcode().fetches()) {
            return false;
        }
        // A SEND lands wherever its receive points.
        return from.side.hasBadDestination(earlier)
                || later.opcode() == Opcode.SEND
                || (later.opcode() != Opcode.READ && earlier.target().overlaps(later.target()))
                || earlier.buffers().stream()
                        .anyMatch(buffer -> later.buffers().stream().anyMatch(buffer::overlaps));
    }
}
