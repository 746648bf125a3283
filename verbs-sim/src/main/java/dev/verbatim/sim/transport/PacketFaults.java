package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Fabric;
import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.verbs.Transport;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lets survivable faults strike one queue pair's traffic, as far as the requesters at both ends can survive them. */
record PacketFaults(SimQueuePair owner) implements Fabric.Faulty {
    @Override
    public long strike(Fault fault, Packet packet) {
        long nanos = owner.scheduler.faults.propose(fault);
        if (nanos == 0) {
            return 0;
        }
        SimQueuePair peer = owner.reliablePeer();
        RetryBudget own = owner.transport == Transport.RC ? owner.retryBudget : null;
        RetryBudget peers = peer == null ? null : peer.retryBudget;
        RetryBudget victim = packet.kind.isRequest() ? own : peers;
        return switch (fault) {
            // It holds up this end's requests and its answers to the other's alike.
            case DELAY -> hold(fault, nanos, own, peers);
            case PACKET_LOSS -> retry(fault, nanos, victim);
            // Acknowledgements are cumulative, so one that is overtaken is only late.
            case REORDERING ->
                packet.kind == Packet.Kind.ACK ? hold(fault, nanos, victim, null) : retry(fault, nanos, victim);
            default -> isHarmlessTwice(packet) ? confirm(fault, nanos) : retry(fault, nanos, victim);
        };
    }

    /** Is the opportunity for this end to be slow in serving the other's request. */
    long strikeResponder(Fault fault) {
        long nanos = owner.scheduler.faults.propose(fault);
        SimQueuePair peer = nanos == 0 ? null : owner.reliablePeer();
        return nanos == 0 ? 0 : hold(fault, nanos, peer == null ? null : peer.retryBudget, null);
    }

    // A second READ makes the responder start over. A second SEND may find the receive that the first did not, and then
    // the packets behind it draw a NAK, as does any that comes before its turn.
    private boolean isHarmlessTwice(Packet packet) {
        ReliableRequester requester = owner.reliableRequester();
        return packet.kind == Packet.Kind.ACK
                || (packet.kind == Packet.Kind.WRITE
                        && !packet.hasImmediate
                        && requester != null
                        && requester.isOldest(packet.psn));
    }

    private long hold(Fault fault, long wanted, @Nullable RetryBudget one, @Nullable RetryBudget other) {
        // A queue pair may be its own peer.
        RetryBudget second = Objects.equals(one, other) ? null : other;
        long nanos = Math.min(wanted, Math.min(room(one), room(second)));
        if (nanos <= 0) {
            return 0;
        }
        if (one != null) {
            one.charge(false, nanos, nanos);
        }
        if (second != null) {
            second.charge(false, nanos, nanos);
        }
        return confirm(fault, nanos);
    }

    private static long room(@Nullable RetryBudget budget) {
        return budget == null ? Long.MAX_VALUE : budget.room(false);
    }

    private long retry(Fault fault, long wanted, @Nullable RetryBudget budget) {
        if (budget == null || !budget.isInUse()) {
            // On RC this is an answer that nobody waits for any more, on which a strike would be wasted.
            return owner.transport == Transport.RC ? 0 : confirm(fault, wanted);
        }
        if (!budget.allowsRetry()) {
            owner.scheduler.faults.withhold(fault);
            return 0;
        }
        long nanos = Math.min(wanted, budget.room(true));
        if (nanos <= 0) {
            return 0;
        }
        long late = fault == Fault.PACKET_LOSS ? 0 : nanos;
        budget.charge(true, late, late);
        return confirm(fault, nanos);
    }

    private long confirm(Fault fault, long nanos) {
        owner.scheduler.faults.confirm(fault, owner.hostName(), nanos);
        return nanos;
    }
}
