package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_ACCESS_LOCAL_WRITE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_ACCESS_MW_BIND;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_ACCESS_REMOTE_ATOMIC;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_ACCESS_REMOTE_READ;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_ACCESS_REMOTE_WRITE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_CLIENT_REREGISTER;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_COMM_EST;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_CQ_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_DEVICE_FATAL;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_GID_CHANGE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_LID_CHANGE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_PKEY_CHANGE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_PORT_ACTIVE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_PORT_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_QP_ACCESS_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_QP_FATAL;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_QP_LAST_WQE_REACHED;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_QP_REQ_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_SM_CHANGE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_SQ_DRAINED;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_SRQ_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_EVENT_SRQ_LIMIT_REACHED;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_GID_TYPE_ROCE_V1;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_GID_TYPE_ROCE_V2;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_MTU_1024;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_MTU_2048;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_MTU_256;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_MTU_4096;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_MTU_512;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_PORT_ACTIVE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_PORT_ACTIVE_DEFER;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_PORT_ARMED;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_PORT_INIT;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QPS_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QPS_INIT;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QPS_RESET;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QPS_RTR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QPS_RTS;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QPS_SQD;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QPS_SQE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QPT_RC;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QPT_UC;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_QPT_UD;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_BAD_RESP_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_BIND_MW;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_COMP_SWAP;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_FATAL_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_FETCH_ADD;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_LOCAL_INV;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_LOC_ACCESS_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_LOC_LEN_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_LOC_PROT_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_LOC_QP_OP_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_MW_BIND_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_RDMA_READ;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_RDMA_WRITE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_RECV;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_RECV_RDMA_WITH_IMM;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_REM_ABORT_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_REM_ACCESS_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_REM_INV_REQ_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_REM_OP_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_RESP_TIMEOUT_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_RETRY_EXC_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_RNR_RETRY_EXC_ERR;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_SEND;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_SUCCESS;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_WR_FLUSH_ERR;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transport;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The numbers by which libibverbs knows the API's enums. */
final class Codes {
    private Codes() {}

    static int access(Set<Access> rights) {
        // Asking for each right, rather than iterating, keeps a bind from allocating.
        return (rights.contains(Access.LOCAL_WRITE) ? IBV_ACCESS_LOCAL_WRITE : 0)
                | (rights.contains(Access.REMOTE_WRITE) ? IBV_ACCESS_REMOTE_WRITE : 0)
                | (rights.contains(Access.REMOTE_READ) ? IBV_ACCESS_REMOTE_READ : 0)
                | (rights.contains(Access.REMOTE_ATOMIC) ? IBV_ACCESS_REMOTE_ATOMIC : 0)
                | (rights.contains(Access.BIND_WINDOW) ? IBV_ACCESS_MW_BIND : 0);
    }

    static Set<Access> rights(int flags) {
        return Access.setOf(Stream.of(Access.values())
                .filter(right -> (flags & access(Access.setOf(right))) != 0)
                .toList());
    }

    static int transport(Transport transport) {
        return switch (transport) {
            case RC -> IBV_QPT_RC;
            case UC -> IBV_QPT_UC;
            case UD -> IBV_QPT_UD;
        };
    }

    static int state(QueuePairState state) {
        return switch (state) {
            case RESET -> IBV_QPS_RESET;
            case INIT -> IBV_QPS_INIT;
            case RTR -> IBV_QPS_RTR;
            case RTS -> IBV_QPS_RTS;
            case SQD -> IBV_QPS_SQD;
            case SQE -> IBV_QPS_SQE;
            case ERR -> IBV_QPS_ERR;
        };
    }

    static QueuePairState state(int code) {
        return switch (code) {
            case IBV_QPS_RESET -> QueuePairState.RESET;
            case IBV_QPS_INIT -> QueuePairState.INIT;
            case IBV_QPS_RTR -> QueuePairState.RTR;
            case IBV_QPS_RTS -> QueuePairState.RTS;
            case IBV_QPS_SQD -> QueuePairState.SQD;
            case IBV_QPS_SQE -> QueuePairState.SQE;
            default -> QueuePairState.ERR;
        };
    }

    static int mtu(Mtu mtu) {
        return switch (mtu) {
            case BYTES_256 -> IBV_MTU_256;
            case BYTES_512 -> IBV_MTU_512;
            case BYTES_1024 -> IBV_MTU_1024;
            case BYTES_2048 -> IBV_MTU_2048;
            case BYTES_4096 -> IBV_MTU_4096;
        };
    }

    /** A port that is down may report no MTU, which counts as the smallest. */
    static Mtu mtu(int code) {
        return switch (code) {
            case IBV_MTU_512 -> Mtu.BYTES_512;
            case IBV_MTU_1024 -> Mtu.BYTES_1024;
            case IBV_MTU_2048 -> Mtu.BYTES_2048;
            case IBV_MTU_4096 -> Mtu.BYTES_4096;
            default -> Mtu.BYTES_256;
        };
    }

    static PortInfo.State portState(int code) {
        return switch (code) {
            case IBV_PORT_INIT -> PortInfo.State.INITIALIZING;
            case IBV_PORT_ARMED -> PortInfo.State.ARMED;
            case IBV_PORT_ACTIVE, IBV_PORT_ACTIVE_DEFER -> PortInfo.State.ACTIVE;
            default -> PortInfo.State.DOWN;
        };
    }

    static GidEntry.Type gidType(int code) {
        return switch (code) {
            case IBV_GID_TYPE_ROCE_V1 -> GidEntry.Type.ROCE_V1;
            case IBV_GID_TYPE_ROCE_V2 -> GidEntry.Type.ROCE_V2;
            default -> GidEntry.Type.INFINIBAND;
        };
    }

    static CompletionStatus status(int code) {
        return switch (code) {
            case IBV_WC_SUCCESS -> CompletionStatus.SUCCESS;
            case IBV_WC_LOC_LEN_ERR -> CompletionStatus.LOC_LEN_ERR;
            case IBV_WC_LOC_QP_OP_ERR -> CompletionStatus.LOC_QP_OP_ERR;
            case IBV_WC_LOC_PROT_ERR -> CompletionStatus.LOC_PROT_ERR;
            case IBV_WC_WR_FLUSH_ERR -> CompletionStatus.WR_FLUSH_ERR;
            case IBV_WC_MW_BIND_ERR -> CompletionStatus.MW_BIND_ERR;
            case IBV_WC_BAD_RESP_ERR -> CompletionStatus.BAD_RESP_ERR;
            case IBV_WC_LOC_ACCESS_ERR -> CompletionStatus.LOC_ACCESS_ERR;
            case IBV_WC_REM_INV_REQ_ERR -> CompletionStatus.REM_INV_REQ_ERR;
            case IBV_WC_REM_ACCESS_ERR -> CompletionStatus.REM_ACCESS_ERR;
            case IBV_WC_REM_OP_ERR -> CompletionStatus.REM_OP_ERR;
            case IBV_WC_RETRY_EXC_ERR -> CompletionStatus.RETRY_EXC_ERR;
            case IBV_WC_RNR_RETRY_EXC_ERR -> CompletionStatus.RNR_RETRY_EXC_ERR;
            case IBV_WC_REM_ABORT_ERR -> CompletionStatus.REM_ABORT_ERR;
            case IBV_WC_FATAL_ERR -> CompletionStatus.FATAL_ERR;
            case IBV_WC_RESP_TIMEOUT_ERR -> CompletionStatus.RESP_TIMEOUT_ERR;
            default -> CompletionStatus.GENERAL_ERR;
        };
    }

    /** Returns null for an operation that this provider never posts. */
    static @Nullable Opcode completed(int code) {
        return switch (code) {
            case IBV_WC_SEND -> Opcode.SEND;
            case IBV_WC_RDMA_WRITE -> Opcode.WRITE;
            case IBV_WC_RDMA_READ -> Opcode.READ;
            case IBV_WC_COMP_SWAP -> Opcode.COMPARE_SWAP;
            case IBV_WC_FETCH_ADD -> Opcode.FETCH_ADD;
            case IBV_WC_BIND_MW -> Opcode.BIND_WINDOW;
            case IBV_WC_LOCAL_INV -> Opcode.INVALIDATE;
            case IBV_WC_RECV -> Opcode.RECEIVE;
            case IBV_WC_RECV_RDMA_WITH_IMM -> Opcode.RECEIVE_WRITE;
            default -> null;
        };
    }

    /** Returns null for an event of a feature that the API lacks, such as path migration. */
    static AsyncEvent.@Nullable Kind eventKind(int code) {
        return switch (code) {
            case IBV_EVENT_CQ_ERR -> AsyncEvent.Kind.CQ_ERR;
            case IBV_EVENT_QP_FATAL -> AsyncEvent.Kind.QP_FATAL;
            case IBV_EVENT_QP_REQ_ERR -> AsyncEvent.Kind.QP_REQ_ERR;
            case IBV_EVENT_QP_ACCESS_ERR -> AsyncEvent.Kind.QP_ACCESS_ERR;
            case IBV_EVENT_COMM_EST -> AsyncEvent.Kind.COMM_EST;
            case IBV_EVENT_SQ_DRAINED -> AsyncEvent.Kind.SQ_DRAINED;
            case IBV_EVENT_QP_LAST_WQE_REACHED -> AsyncEvent.Kind.QP_LAST_WQE_REACHED;
            case IBV_EVENT_SRQ_ERR -> AsyncEvent.Kind.SRQ_ERR;
            case IBV_EVENT_SRQ_LIMIT_REACHED -> AsyncEvent.Kind.SRQ_LIMIT_REACHED;
            case IBV_EVENT_DEVICE_FATAL -> AsyncEvent.Kind.DEVICE_FATAL;
            case IBV_EVENT_PORT_ACTIVE -> AsyncEvent.Kind.PORT_ACTIVE;
            case IBV_EVENT_PORT_ERR -> AsyncEvent.Kind.PORT_ERR;
            case IBV_EVENT_LID_CHANGE -> AsyncEvent.Kind.LID_CHANGE;
            case IBV_EVENT_PKEY_CHANGE -> AsyncEvent.Kind.PKEY_CHANGE;
            case IBV_EVENT_GID_CHANGE -> AsyncEvent.Kind.GID_CHANGE;
            case IBV_EVENT_SM_CHANGE -> AsyncEvent.Kind.SM_CHANGE;
            case IBV_EVENT_CLIENT_REREGISTER -> AsyncEvent.Kind.CLIENT_REREGISTER;
            default -> null;
        };
    }
}
