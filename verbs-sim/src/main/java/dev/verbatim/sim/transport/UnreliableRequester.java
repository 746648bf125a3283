package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.queue.SendWork;
import dev.verbatim.verbs.provider.SendRequest;

/** Sends for UC and UD. A request succeeds once its last packet has left, whatever becomes of it. */
final class UnreliableRequester extends Requester {
    private long nextPsn;
    private boolean midRequest;

    UnreliableRequester(SimQueuePair owner, int firstPsn) {
        super(owner);
        this.nextPsn = firstPsn;
    }

    @Override
    boolean isQuiet() {
        return !midRequest;
    }

    @Override
    protected void fire() {
        if (queue.head() == queue.tail() || !(midRequest || owner.mayStartRequests())) {
            return;
        }
        SendWork work = queue.get(queue.head());
        if (!midRequest) {
            start(work, nextPsn);
        }
        if (nextPsn < work.endPsn) {
            Packet packet = dataPacket(work, nextPsn++);
            if (packet != null) {
                send(packet, work.request);
            }
        }
        midRequest = nextPsn < work.endPsn && !work.hasFailed();
        if (work.hasFailed()) {
            owner.failOldestRequest(work.status, work.explanation);
            return;
        }
        if (!midRequest) {
            queue.completeOldest();
            owner.drained();
        }
        if (queue.head() < queue.tail()) {
            continueWhenLinkIsFree();
        }
    }

    private void send(Packet packet, SendRequest request) {
        if (request.destination instanceof Destination destination) {
            packet.destinationNumber = request.destinationNumber;
            // A Q_Key with its top bit set stands for the sender's own.
            packet.queueKey = request.queueKey < 0 ? attributes.queueKey : request.queueKey;
            owner.send(packet, destination.route);
        } else {
            owner.send(packet);
        }
    }
}
