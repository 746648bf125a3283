package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fabric.Psn;

/** Receives for UC. It drops a message that it cannot place, in silence, unless a receive buffer is to blame. */
final class UnreliableResponder implements Responder {
    private final SimQueuePair owner;
    private final InboundMessage message;
    private int expectedPsn;

    UnreliableResponder(SimQueuePair owner, int firstPsn) {
        this.owner = owner;
        this.message = new InboundMessage(owner);
        this.expectedPsn = firstPsn;
    }

    @Override
    public void onRequest(Packet packet) {

        if (packet.first || packet.psn != expectedPsn) {
            message.abandon();
        }
        expectedPsn = Psn.wrap(packet.psn + 1L);
        if (!packet.first && !message.isInProgress()) {
            return;
        }
        Refusal refusal = message.place(packet);
        if (refusal == null) {
            if (packet.last) {
                message.finish();
            }
        } else if (packet.kind == Packet.Kind.SEND && refusal.receiveStatus() != null) {
            refusal.inflictOn(owner);
        } else {
            message.abandon();
        }
    }

    @Override
    public void stop() {
        message.abandon();
    }
}
