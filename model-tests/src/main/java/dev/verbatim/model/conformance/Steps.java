package dev.verbatim.model.conformance;

import static dev.verbatim.verbs.Access.REMOTE_ATOMIC;
import static dev.verbatim.verbs.Access.REMOTE_READ;
import static dev.verbatim.verbs.Access.REMOTE_WRITE;
import static dev.verbatim.verbs.QueuePairAttribute.ACK_TIMEOUT_CODE;
import static dev.verbatim.verbs.QueuePairAttribute.PARTITION_INDEX;
import static dev.verbatim.verbs.QueuePairAttribute.PEER_NUMBER;
import static dev.verbatim.verbs.QueuePairAttribute.PORT;
import static dev.verbatim.verbs.QueuePairAttribute.QUEUE_KEY;
import static dev.verbatim.verbs.QueuePairAttribute.READS_INITIATED;
import static dev.verbatim.verbs.QueuePairAttribute.READS_SERVED;
import static dev.verbatim.verbs.QueuePairAttribute.RECEIVE_PSN;
import static dev.verbatim.verbs.QueuePairAttribute.RETRY_COUNT;
import static dev.verbatim.verbs.QueuePairAttribute.RNR_DELAY_CODE;
import static dev.verbatim.verbs.QueuePairAttribute.RNR_RETRY_COUNT;
import static dev.verbatim.verbs.QueuePairAttribute.SEND_PSN;
import static dev.verbatim.verbs.QueuePairState.INIT;
import static dev.verbatim.verbs.QueuePairState.RTR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.Transport.RC;
import static dev.verbatim.verbs.Transport.UC;
import static dev.verbatim.verbs.Transport.UD;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The transitions from RESET to RTS, with just the attributes that ibv_modify_qp(3) requires for each. */
final class Steps {
    /** The states on the way up, in order. */
    static final List<QueuePairState> UPWARD = List.of(INIT, RTR, RTS);

    private final PortInfo port;
    private final QueuePair qp;
    private final QueuePairAddress peer;
    private final Map<QueuePairState, Transition> steps = new EnumMap<>(QueuePairState.class);

    Steps(PortInfo port, QueuePair qp, QueuePairAddress peer) {
        this.port = port;
        this.qp = qp;
        this.peer = peer;
        steps.put(INIT, toInit());
        steps.put(RTR, toReadyToReceive());
        steps.put(RTS, toReadyToSend());
    }

    Transition to(QueuePairState state) {
        return steps.getOrDefault(state, Transition.to(state));
    }

    /** Replaces the step into a state. */
    Steps change(QueuePairState state, UnaryOperator<Transition> change) {
        steps.put(state, change.apply(to(state)));
        return this;
    }

    /** Takes the remaining steps up to a state. */
    void climbTo(QueuePairState goal) {
        for (int next = UPWARD.indexOf(qp.state()) + 1; next <= UPWARD.indexOf(goal); next++) {
            qp.modify(to(UPWARD.get(next)));
        }
    }

    AddressVector path() {
        return AddressVector.between(port, peer, Setup.PATH_SETTINGS);
    }

    private Transition toInit() {
        Transition step = Transition.to(INIT).with(PORT, port.number()).with(PARTITION_INDEX, 0);
        return qp.transport() == UD
                ? step.with(QUEUE_KEY, End.DATAGRAM_KEY)
                : step.access(Access.setOf(REMOTE_WRITE, REMOTE_READ, REMOTE_ATOMIC));
    }

    private Transition toReadyToReceive() {
        if (qp.transport() == UD) {
            return Transition.to(RTR);
        }
        Transition step = Transition.to(RTR)
                .path(path())
                .mtu(peer.mtu())
                .with(PEER_NUMBER, peer.number())
                .with(RECEIVE_PSN, peer.firstPsn());
        return qp.transport() == UC
                ? step
                : step.with(READS_SERVED, peer.readDepth()).with(RNR_DELAY_CODE, Setup.PATH_SETTINGS.rnrDelayCode());
    }

    private Transition toReadyToSend() {
        Transition step = Transition.to(RTS).with(SEND_PSN, qp.address().firstPsn());
        return qp.transport() != RC
                ? step
                : step.with(READS_INITIATED, peer.readDepth())
                        .with(ACK_TIMEOUT_CODE, Setup.PATH_SETTINGS.ackTimeoutCode())
                        .with(RETRY_COUNT, Setup.PATH_SETTINGS.retryCount())
                        .with(RNR_RETRY_COUNT, PathSettings.RNR_RETRY_FOREVER);
    }
}
