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

import dev.verbatim.ibverbs.abi.Struct;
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

    /** Writes a step's attributes, and returns the mask for {@code ibv_modify_qp}. */
    static int write(long attributes, Transition step) {
        int mask = IBV_QP_STATE;
        for (QueuePairAttribute attribute : step.attributes()) {
            mask |= write(attributes, step, attribute);
        }
        return mask;
    }

    private static int write(long struct, Transition step, QueuePairAttribute attribute) {
        int number = step.get(attribute).orElse(0);
        return switch (attribute) {
            case PORT -> set(struct, QpAttr.PORT_NUM, number, IBV_QP_PORT);
            case PARTITION_INDEX -> {
                QpAttr.PKEY_INDEX.set(struct, number);
                yield IBV_QP_PKEY_INDEX;
            }
            case ACCESS ->
                set(struct, QpAttr.QP_ACCESS_FLAGS, Codes.access(step.access().orElseThrow()), IBV_QP_ACCESS_FLAGS);
            case QUEUE_KEY -> set(struct, QpAttr.QKEY, number, IBV_QP_QKEY);
            case PATH -> {
                writePath(QpAttr.AH_ATTR.at(struct), step.path().orElseThrow());
                yield IBV_QP_AV;
            }
            case MTU -> set(struct, QpAttr.PATH_MTU, Codes.mtu(step.mtu().orElseThrow()), IBV_QP_PATH_MTU);
            case PEER_NUMBER -> set(struct, QpAttr.DEST_QP_NUM, number, IBV_QP_DEST_QPN);
            case RECEIVE_PSN -> set(struct, QpAttr.RQ_PSN, number, IBV_QP_RQ_PSN);
            case SEND_PSN -> set(struct, QpAttr.SQ_PSN, number, IBV_QP_SQ_PSN);
            case READS_SERVED -> set(struct, QpAttr.MAX_DEST_RD_ATOMIC, number, IBV_QP_MAX_DEST_RD_ATOMIC);
            case READS_INITIATED -> set(struct, QpAttr.MAX_RD_ATOMIC, number, IBV_QP_MAX_QP_RD_ATOMIC);
            case RNR_DELAY_CODE -> set(struct, QpAttr.MIN_RNR_TIMER, number, IBV_QP_MIN_RNR_TIMER);
            case ACK_TIMEOUT_CODE -> set(struct, QpAttr.TIMEOUT, number, IBV_QP_TIMEOUT);
            case RETRY_COUNT -> set(struct, QpAttr.RETRY_CNT, number, IBV_QP_RETRY_CNT);
            case RNR_RETRY_COUNT -> set(struct, QpAttr.RNR_RETRY, number, IBV_QP_RNR_RETRY);
            case NOTIFY_DRAINED -> set(struct, QpAttr.EN_SQD_ASYNC_NOTIFY, number, IBV_QP_EN_SQD_ASYNC_NOTIFY);
        };
    }

    private static int set(long struct, Struct.U8 member, int value, int maskBit) {
        member.set(struct, value);
        return maskBit;
    }

    private static int set(long struct, Struct.I32 member, int value, int maskBit) {
        member.set(struct, value);
        return maskBit;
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
