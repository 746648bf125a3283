package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.queue.Receiver;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionStatus;
import org.jspecify.annotations.Nullable;

/**
 * Why a responder will not carry out a request.
 *
 * @param nak what an RC responder answers
 * @param receiveStatus how the claimed receive ends; null if no receive is to blame
 * @param explanation the cause, for both sides' reports
 */
record Refusal(Packet.Kind nak, @Nullable CompletionStatus receiveStatus, String explanation) {
    static final Refusal NOT_READY = new Refusal(Packet.Kind.NAK_NOT_READY, null, "no receive is posted");

    static Refusal invalid(String explanation) {
        return new Refusal(Packet.Kind.NAK_INVALID_REQUEST, null, explanation);
    }

    static Refusal access(String explanation) {
        return new Refusal(Packet.Kind.NAK_ACCESS, null, explanation);
    }

    static Refusal lacking(Access right) {
        return invalid("its queue pair does not allow " + right);
    }

    static Refusal mtuMismatch(Packet packet, Attributes own) {
        return invalid("the sender's MTU is " + packet.senderMtuBytes + " but the receiver's is " + own.mtuBytes
                + "; both ends must use the smaller");
    }

    static Refusal tooShort(long messageBytes, Receiver receiver) {
        return new Refusal(
                Packet.Kind.NAK_INVALID_REQUEST,
                CompletionStatus.LOC_LEN_ERR,
                "a message of " + messageBytes + " bytes does not fit a receive of " + receiver.capacityBytes());
    }

    static Refusal badBuffer(Receiver receiver) {
        return new Refusal(Packet.Kind.NAK_OPERATION, CompletionStatus.LOC_PROT_ERR, receiver.refusal());
    }

    /** Tells the responder's own program, by a completion if there is a receive and else by an event, and fails. */
    void inflictOn(SimQueuePair responder) {
        if (receiveStatus != null) {
            responder.receiver.fail(receiveStatus, explanation);
        } else {
            boolean access = nak == Packet.Kind.NAK_ACCESS;
            responder.raise(access ? AsyncEvent.Kind.QP_ACCESS_ERR : AsyncEvent.Kind.QP_REQ_ERR, explanation);
        }
        responder.fail("it refused a request from its peer: " + explanation);
    }
}
