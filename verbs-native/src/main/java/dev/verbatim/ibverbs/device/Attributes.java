package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_ACCESS_FLAGS;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_AV;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_DEST_QPN;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_EN_SQD_ASYNC_NOTIFY;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_MAX_DEST_RD_ATOMIC;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_MAX_QP_RD_ATOMIC;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_MIN_RNR_TIMER;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_PATH_MTU;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_PKEY_INDEX;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_PORT;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_QKEY;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_RETRY_CNT;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_RNR_RETRY;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_RQ_PSN;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_SQ_PSN;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_STATE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QP_TIMEOUT;
import static dev.verbatim.ibverbs.abi.Libc.EHOSTUNREACH;
import static dev.verbatim.ibverbs.abi.Libc.ENETUNREACH;
import static dev.verbatim.ibverbs.abi.Libc.ETIMEDOUT;

import dev.verbatim.ibverbs.abi.Structs.AhAttr;
import dev.verbatim.ibverbs.abi.Structs.QpAttr;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.Arena;
import java.util.Set;

/** Converts transitions and address vectors to and from {@code ibv_qp_attr} and {@code ibv_ah_attr}. */
public final class Attributes {
    private static final int LOW_24_BITS = 0xFF_FFFF;
    private static final int LOW_20_BITS = 0xF_FFFF;

    private Attributes() {}

    /** Returns an {@code ibv_qp_attr} that has only its state set. */
    public static long allocate(Arena arena, QueuePairState target) {
        long attributes = QpAttr.STRUCT.allocate(arena);
        QpAttr.QP_STATE.set(attributes, Codes.state(target));
        return attributes;
    }

    /** Reads what the connection manager settles for a step: the path, the MTU, the peer's number and the PSNs. */
    public static Transition readNegotiated(long attributes, int mask) {
        Transition step = Transition.to(Codes.state(QpAttr.QP_STATE.get(attributes)));
        if ((mask & IBV_QP_AV) != 0) {
            step = step.path(readPath(QpAttr.AH_ATTR.at(attributes)));
        }
        if ((mask & IBV_QP_PATH_MTU) != 0) {
            step = step.mtu(Codes.mtu(QpAttr.PATH_MTU.get(attributes)));
        }
        if ((mask & IBV_QP_DEST_QPN) != 0) {
            step = step.with(QueuePairAttribute.PEER_NUMBER, QpAttr.DEST_QP_NUM.get(attributes));
        }
        // Older kernels draw 32 random bits for a PSN, of which 24 go on the wire.
        if ((mask & IBV_QP_RQ_PSN) != 0) {
            step = step.with(QueuePairAttribute.RECEIVE_PSN, QpAttr.RQ_PSN.get(attributes) & LOW_24_BITS);
        }
        if ((mask & IBV_QP_SQ_PSN) != 0) {
            step = step.with(QueuePairAttribute.SEND_PSN, QpAttr.SQ_PSN.get(attributes) & LOW_24_BITS);
        }
        return step;
    }

    /** Reads the state and the given attributes from the answer of {@code ibv_query_qp}. */
    static Transition read(long struct, Set<QueuePairAttribute> attributes) {
        Transition step = Transition.to(Codes.state(QpAttr.QP_STATE.get(struct)));
        for (QueuePairAttribute attribute : attributes) {
            step = switch (attribute) {
                case PORT -> step.with(attribute, QpAttr.PORT_NUM.get(struct));
                case PARTITION_INDEX -> step.with(attribute, QpAttr.PKEY_INDEX.get(struct));
                case ACCESS -> step.access(Codes.rights(QpAttr.QP_ACCESS_FLAGS.get(struct)));
                case QUEUE_KEY -> step.with(attribute, QpAttr.QKEY.get(struct));
                // irdma leaves the path blank.
                case PATH ->
                    AhAttr.PORT_NUM.get(QpAttr.AH_ATTR.at(struct)) == 0
                            ? step
                            : step.path(readPath(QpAttr.AH_ATTR.at(struct)));
                case MTU -> step.mtu(Codes.mtu(QpAttr.PATH_MTU.get(struct)));
                case PEER_NUMBER -> step.with(attribute, QpAttr.DEST_QP_NUM.get(struct));
                case RECEIVE_PSN -> step.with(attribute, QpAttr.RQ_PSN.get(struct) & LOW_24_BITS);
                case SEND_PSN -> step.with(attribute, QpAttr.SQ_PSN.get(struct) & LOW_24_BITS);
                case READS_SERVED -> step.with(attribute, QpAttr.MAX_DEST_RD_ATOMIC.get(struct));
                case READS_INITIATED -> step.with(attribute, QpAttr.MAX_RD_ATOMIC.get(struct));
                case RNR_DELAY_CODE -> step.with(attribute, QpAttr.MIN_RNR_TIMER.get(struct));
                case ACK_TIMEOUT_CODE -> step.with(attribute, QpAttr.TIMEOUT.get(struct));
                case RETRY_COUNT -> step.with(attribute, QpAttr.RETRY_CNT.get(struct));
                case RNR_RETRY_COUNT -> step.with(attribute, QpAttr.RNR_RETRY.get(struct));
                case NOTIFY_DRAINED -> step;
            };
        }
        return step;
    }

    /** Writes a step's attributes, and returns the mask for {@code ibv_modify_qp}. */
    static int write(long attributes, Transition step) {
        step.attributes().forEach(attribute -> write(attributes, step, attribute));
        return mask(step.attributes());
    }

    static int mask(Set<QueuePairAttribute> attributes) {
        return attributes.stream().mapToInt(Attributes::maskBit).reduce(IBV_QP_STATE, (mask, bit) -> mask | bit);
    }

    private static int maskBit(QueuePairAttribute attribute) {
        return switch (attribute) {
            case PORT -> IBV_QP_PORT;
            case PARTITION_INDEX -> IBV_QP_PKEY_INDEX;
            case ACCESS -> IBV_QP_ACCESS_FLAGS;
            case QUEUE_KEY -> IBV_QP_QKEY;
            case PATH -> IBV_QP_AV;
            case MTU -> IBV_QP_PATH_MTU;
            case PEER_NUMBER -> IBV_QP_DEST_QPN;
            case RECEIVE_PSN -> IBV_QP_RQ_PSN;
            case SEND_PSN -> IBV_QP_SQ_PSN;
            case READS_SERVED -> IBV_QP_MAX_DEST_RD_ATOMIC;
            case READS_INITIATED -> IBV_QP_MAX_QP_RD_ATOMIC;
            case RNR_DELAY_CODE -> IBV_QP_MIN_RNR_TIMER;
            case ACK_TIMEOUT_CODE -> IBV_QP_TIMEOUT;
            case RETRY_COUNT -> IBV_QP_RETRY_CNT;
            case RNR_RETRY_COUNT -> IBV_QP_RNR_RETRY;
            case NOTIFY_DRAINED -> IBV_QP_EN_SQD_ASYNC_NOTIFY;
        };
    }

    private static void write(long struct, Transition step, QueuePairAttribute attribute) {
        int number = step.get(attribute).orElse(0);
        switch (attribute) {
            case ACCESS ->
                QpAttr.QP_ACCESS_FLAGS.set(struct, Codes.access(step.access().orElseThrow()));
            case PATH -> writePath(QpAttr.AH_ATTR.at(struct), step.path().orElseThrow());
            case MTU -> QpAttr.PATH_MTU.set(struct, Codes.mtu(step.mtu().orElseThrow()));
            case PORT -> QpAttr.PORT_NUM.set(struct, number);
            case PARTITION_INDEX -> QpAttr.PKEY_INDEX.set(struct, number);
            case QUEUE_KEY -> QpAttr.QKEY.set(struct, number);
            case PEER_NUMBER -> QpAttr.DEST_QP_NUM.set(struct, number);
            case RECEIVE_PSN -> QpAttr.RQ_PSN.set(struct, number);
            case SEND_PSN -> QpAttr.SQ_PSN.set(struct, number);
            case READS_SERVED -> QpAttr.MAX_DEST_RD_ATOMIC.set(struct, number);
            case READS_INITIATED -> QpAttr.MAX_RD_ATOMIC.set(struct, number);
            case RNR_DELAY_CODE -> QpAttr.MIN_RNR_TIMER.set(struct, number);
            case ACK_TIMEOUT_CODE -> QpAttr.TIMEOUT.set(struct, number);
            case RETRY_COUNT -> QpAttr.RETRY_CNT.set(struct, number);
            case RNR_RETRY_COUNT -> QpAttr.RNR_RETRY.set(struct, number);
            case NOTIFY_DRAINED -> QpAttr.EN_SQD_ASYNC_NOTIFY.set(struct, number);
        }
    }

    static void writePath(long struct, AddressVector path) {
        AhAttr.PORT_NUM.set(struct, path.port());
        AhAttr.DLID.set(struct, path.lid());
        AhAttr.SL.set(struct, path.serviceLevel());
        AddressVector.GlobalRoute route = path.route();
        if (route != null) {
            AhAttr.IS_GLOBAL.set(struct, 1);
            AhAttr.DGID.set(struct, route.destination().toBytes());
            AhAttr.SGID_INDEX.set(struct, route.sourceGidIndex());
            AhAttr.HOP_LIMIT.set(struct, route.hopLimit());
            AhAttr.TRAFFIC_CLASS.set(struct, route.trafficClass());
            AhAttr.FLOW_LABEL.set(struct, route.flowLabel());
        }
    }

    private static AddressVector readPath(long struct) {
        AddressVector.GlobalRoute route = AhAttr.IS_GLOBAL.get(struct) == 0
                ? null
                : new AddressVector.GlobalRoute(
                        Gid.fromBytes(AhAttr.DGID.get(struct)),
                        AhAttr.SGID_INDEX.get(struct),
                        AhAttr.HOP_LIMIT.get(struct),
                        AhAttr.TRAFFIC_CLASS.get(struct),
                        AhAttr.FLOW_LABEL.get(struct) & LOW_20_BITS);
        return new AddressVector(AhAttr.PORT_NUM.get(struct), AhAttr.DLID.get(struct), AhAttr.SL.get(struct), route);
    }

    /** Explains why a call that took a path failed: on RoCE, the kernel looks up the peer's MAC address there and then. */
    static VerbsException pathFailure(String action, int error) {
        return error == ETIMEDOUT || error == ENETUNREACH || error == EHOSTUNREACH
                ? Failures.of(
                        Reason.UNREACHABLE,
                        action,
                        error,
                        "the peer's GID cannot be reached from the local one; check with ping, or select another GID")
                : Failures.of(action, error);
    }
}
