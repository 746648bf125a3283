package dev.verbatim.linux.uverbs;

import static dev.verbatim.linux.abi.Errno.within;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static dev.verbatim.linux.abi.Linux.EOPNOTSUPP;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_LOCAL_WRITE;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_MW_BIND;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_REMOTE_ATOMIC;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_REMOTE_READ;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_REMOTE_WRITE;
import static dev.verbatim.linux.abi.Rdma.IBV_MTU_256;
import static dev.verbatim.linux.abi.Rdma.IBV_MTU_4096;
import static dev.verbatim.linux.abi.Rdma.IBV_QPT_RC;
import static dev.verbatim.linux.abi.Rdma.IBV_QPT_UC;
import static dev.verbatim.linux.abi.Rdma.IBV_QPT_UD;
import static dev.verbatim.linux.abi.Rdma.IBV_WC_COMP_SWAP;
import static dev.verbatim.linux.abi.Rdma.IBV_WC_FETCH_ADD;
import static dev.verbatim.linux.abi.Rdma.IBV_WC_GRH;
import static dev.verbatim.linux.abi.Rdma.IBV_WC_RDMA_READ;
import static dev.verbatim.linux.abi.Rdma.IBV_WC_RDMA_WRITE;
import static dev.verbatim.linux.abi.Rdma.IBV_WC_RECV;
import static dev.verbatim.linux.abi.Rdma.IBV_WC_RECV_RDMA_WITH_IMM;
import static dev.verbatim.linux.abi.Rdma.IBV_WC_SEND;
import static dev.verbatim.linux.abi.Rdma.IBV_WC_WITH_IMM;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.abi.Rdma;
import dev.verbatim.linux.abi.UverbsStructs.Wc;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.provider.CompletionEntry;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.stream.Stream;

/** The numbers by which the kernel knows the simulator's values. */
public final class Codes {
    private Codes() {}

    static Set<Access> rights(int flags) {
        return Access.setOf(Stream.of(Access.values())
                .filter(right -> (flags & flag(right)) != 0)
                .toList());
    }

    private static int flag(Access right) {
        return switch (right) {
            case LOCAL_WRITE -> IBV_ACCESS_LOCAL_WRITE;
            case REMOTE_WRITE -> IBV_ACCESS_REMOTE_WRITE;
            case REMOTE_READ -> IBV_ACCESS_REMOTE_READ;
            case REMOTE_ATOMIC -> IBV_ACCESS_REMOTE_ATOMIC;
            case BIND_WINDOW -> IBV_ACCESS_MW_BIND;
        };
    }

    public static int of(Mtu mtu) {
        return IBV_MTU_256 + Integer.numberOfTrailingZeros(mtu.bytes() / Mtu.BYTES_256.bytes());
    }

    static Mtu mtu(long code) {
        return Mtu.ofBytes(
                Mtu.BYTES_256.bytes() << (within("path_mtu", code, IBV_MTU_256, IBV_MTU_4096) - IBV_MTU_256));
    }

    public static QueuePairState state(long code) {
        return Rdma.STATES
                .find(QueuePairState.values(), code)
                .orElseThrow(() -> new Errno(EINVAL, code + " is no state of a queue pair"));
    }

    static Transport transport(int type) {
        return switch (type) {
            case IBV_QPT_RC -> Transport.RC;
            case IBV_QPT_UC -> Transport.UC;
            case IBV_QPT_UD -> Transport.UD;
            default -> throw new Errno(EOPNOTSUPP, "the simulated device has RC, UC and UD, and not the type " + type);
        };
    }

    static MemorySegment completion(CompletionEntry entry) {
        MemorySegment wc = Wc.STRUCT.create();
        Wc.WR_ID.set(wc, entry.id);
        Wc.STATUS.set(wc, Rdma.STATUSES.codeOf(entry.status));
        Wc.QP_NUM.set(wc, entry.queuePairNumber);
        if (entry.status == CompletionStatus.SUCCESS) {
            Wc.OPCODE.set(wc, opcode(entry.opcode));
            Wc.BYTE_LEN.set(wc, entry.byteCount);
            Wc.WC_FLAGS.set(wc, (entry.hasRouteHeader ? IBV_WC_GRH : 0) | (entry.hasImmediate ? IBV_WC_WITH_IMM : 0));
            Wc.EX.set(wc, entry.hasImmediate ? Integer.reverseBytes(entry.immediateOrKey) : 0);
            Wc.SRC_QP.set(wc, entry.sourceQueuePairNumber);
            Wc.SLID.set(wc, entry.sourceLid);
            Wc.SL.set(wc, entry.serviceLevel);
        }
        return wc;
    }

    private static int opcode(Opcode opcode) {
        return switch (opcode) {
            case SEND -> IBV_WC_SEND;
            case WRITE -> IBV_WC_RDMA_WRITE;
            case READ -> IBV_WC_RDMA_READ;
            case COMPARE_SWAP -> IBV_WC_COMP_SWAP;
            case FETCH_ADD -> IBV_WC_FETCH_ADD;
            case RECEIVE -> IBV_WC_RECV;
            case RECEIVE_WRITE -> IBV_WC_RECV_RDMA_WITH_IMM;
            case BIND_WINDOW, INVALIDATE -> throw new AssertionError(opcode + " cannot be posted");
        };
    }
}
