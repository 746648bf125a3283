package dev.verbatim.verbs.kernel;

import static dev.verbatim.verbs.QueuePairAttribute.ACCESS;
import static dev.verbatim.verbs.QueuePairAttribute.ACK_TIMEOUT_CODE;
import static dev.verbatim.verbs.QueuePairAttribute.MTU;
import static dev.verbatim.verbs.QueuePairAttribute.NOTIFY_DRAINED;
import static dev.verbatim.verbs.QueuePairAttribute.PARTITION_INDEX;
import static dev.verbatim.verbs.QueuePairAttribute.PATH;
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
import static dev.verbatim.verbs.QueuePairState.ERR;
import static dev.verbatim.verbs.QueuePairState.INIT;
import static dev.verbatim.verbs.QueuePairState.RESET;
import static dev.verbatim.verbs.QueuePairState.RTR;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.QueuePairState.SQD;
import static dev.verbatim.verbs.QueuePairState.SQE;

import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Transport;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The legal steps of a queue pair, and the attributes that each requires or allows. */
public final class TransitionTable {
    private record Step(
            QueuePairState from,
            QueuePairState to,
            List<QueuePairAttribute> required,
            List<QueuePairAttribute> optional) {}

    private static final List<QueuePairAttribute> NONE = List.of();

    // Written for all transports at once; appliesTo removes what a transport does not have.
    private static final List<Step> STEPS = List.of(
            new Step(RESET, INIT, List.of(PORT, PARTITION_INDEX, ACCESS, QUEUE_KEY), NONE),
            new Step(INIT, INIT, NONE, List.of(PORT, PARTITION_INDEX, ACCESS, QUEUE_KEY)),
            new Step(
                    INIT,
                    RTR,
                    List.of(PATH, MTU, PEER_NUMBER, RECEIVE_PSN, READS_SERVED, RNR_DELAY_CODE),
                    List.of(PARTITION_INDEX, ACCESS, QUEUE_KEY)),
            new Step(
                    RTR,
                    RTS,
                    List.of(SEND_PSN, READS_INITIATED, ACK_TIMEOUT_CODE, RETRY_COUNT, RNR_RETRY_COUNT),
                    List.of(ACCESS, QUEUE_KEY, RNR_DELAY_CODE)),
            new Step(RTS, RTS, NONE, List.of(ACCESS, QUEUE_KEY, RNR_DELAY_CODE)),
            new Step(RTS, SQD, NONE, List.of(NOTIFY_DRAINED)),
            new Step(SQD, RTS, NONE, List.of(ACCESS, QUEUE_KEY, RNR_DELAY_CODE)),
            new Step(
                    SQD,
                    SQD,
                    NONE,
                    List.of(
                            PARTITION_INDEX,
                            ACCESS,
                            QUEUE_KEY,
                            PATH,
                            READS_SERVED,
                            READS_INITIATED,
                            RNR_DELAY_CODE,
                            ACK_TIMEOUT_CODE,
                            RETRY_COUNT,
                            RNR_RETRY_COUNT)),
            new Step(SQE, RTS, NONE, List.of(ACCESS, QUEUE_KEY)));

    private TransitionTable() {}

    public static void check(Transport transport, QueuePairState from, Transition transition) {
        Step step = find(from, transition.target())
                .orElseThrow(() -> new IllegalStateException("a queue pair cannot go from " + from + " to "
                        + transition.target() + ", only to "
                        + Arrays.stream(QueuePairState.values())
                                .filter(to -> find(from, to).isPresent())
                                .toList()));
        Set<QueuePairAttribute> given = transition.attributes();
        List<QueuePairAttribute> missing = step.required().stream()
                .filter(attribute -> appliesTo(transport, attribute) && !given.contains(attribute))
                .toList();
        List<QueuePairAttribute> surplus = given.stream()
                .filter(attribute -> !appliesTo(transport, attribute)
                        || !(step.required().contains(attribute)
                                || step.optional().contains(attribute)))
                .toList();
        if (!missing.isEmpty() || !surplus.isEmpty()) {
            throw new IllegalArgumentException("the step from " + from + " to " + transition.target() + " on "
                    + transport + " has missing attributes " + missing + " and surplus attributes " + surplus);
        }
    }

    /** Leaves out the attributes that the transport does not have. */
    public static Transition restrict(Transport transport, Transition transition) {
        Transition restricted = transition;
        for (QueuePairAttribute attribute : transition.attributes()) {
            if (!appliesTo(transport, attribute)) {
                restricted = restricted.without(attribute);
            }
        }
        return restricted;
    }

    private static Optional<Step> find(QueuePairState from, QueuePairState to) {
        if (to == RESET || (to == ERR && from != RESET)) {
            return Optional.of(new Step(from, to, NONE, NONE));
        }
        return STEPS.stream()
                .filter(step -> step.from() == from && step.to() == to)
                .findFirst();
    }

    private static boolean appliesTo(Transport transport, QueuePairAttribute attribute) {
        return switch (attribute) {
            case PORT, PARTITION_INDEX, SEND_PSN, NOTIFY_DRAINED -> true;
            case QUEUE_KEY -> transport == Transport.UD;
            case ACCESS, PATH, MTU, PEER_NUMBER, RECEIVE_PSN -> transport != Transport.UD;
            case READS_SERVED, READS_INITIATED, RNR_DELAY_CODE, ACK_TIMEOUT_CODE, RETRY_COUNT, RNR_RETRY_COUNT ->
                transport == Transport.RC;
        };
    }
}
