package dev.verbatim.linux.cm;

import static dev.verbatim.linux.abi.Errno.require;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_REMOTE_ATOMIC;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_REMOTE_READ;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_REMOTE_WRITE;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_ACCESS_FLAGS;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_AV;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_DEST_QPN;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_MAX_DEST_RD_ATOMIC;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_MAX_QP_RD_ATOMIC;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_MIN_RNR_TIMER;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_PATH_MTU;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_PKEY_INDEX;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_PORT;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_QKEY;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_RETRY_CNT;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_RNR_RETRY;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_RQ_PSN;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_SQ_PSN;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_STATE;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_TIMEOUT;
import static java.util.Objects.requireNonNull;

import dev.verbatim.linux.abi.CmStructs.PathRecord;
import dev.verbatim.linux.abi.CmStructs.QpAttr;
import dev.verbatim.linux.abi.CmStructs.QueryRouteResponse;
import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.abi.Rdma;
import dev.verbatim.linux.uverbs.Codes;
import dev.verbatim.linux.uverbs.Paths;
import dev.verbatim.sim.door.ManagedConnection;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** What librdmacm asks of an identifier: its route, and the attributes for its queue pair's steps. */
final class CmQueries {
    private static final int DEFAULT_PARTITION = 0xFFFF;
    private static final int HOP_LIMIT = 64;

    private CmQueries() {}

    static MemorySegment route(CmId id) {
        MemorySegment out = QueryRouteResponse.STRUCT.create();
        SocketAddresses.write(QueryRouteResponse.SRC_ADDR.in(out), id.local);
        SocketAddresses.write(QueryRouteResponse.DST_ADDR.in(out), id.remote);
        // Without netlink, librdmacm knows devices by their GUIDs alone.
        QueryRouteResponse.IBDEV_INDEX.set(out, -1);
        CmHost.Attachment attachment = id.attachment;
        if (attachment == null) {
            return out;
        }
        PortInfo port = attachment.port();
        QueryRouteResponse.NODE_GUID.set(
                out, Long.reverseBytes(attachment.device().guid()));
        QueryRouteResponse.PORT_NUM.set(out, port.number());
        QueryRouteResponse.NUM_PATHS.set(out, id.state.compareTo(CmId.State.ROUTE_RESOLVED) >= 0 ? 1 : 0);
        // Behind an alias the peer is not known until it answers, and the path then leads back here.
        MemorySegment path = QueryRouteResponse.PATH.in(out);
        byte[] gid = port.gids().getLast().gid().toBytes();
        Optional<AddressVector> known = id.state == CmId.State.REQUEST_RECEIVED || id.state == CmId.State.REPLY_RECEIVED
                ? requireNonNull(id.connection).transition(QueuePairState.RTR).path()
                : Optional.empty();
        PathRecord.SGID.set(path, gid);
        PathRecord.DGID.set(
                path,
                known.map(AddressVector::route)
                        .map(route -> route.destination().toBytes())
                        .orElse(gid));
        PathRecord.SLID.set(path, Character.reverseBytes((char) port.lid()));
        PathRecord.DLID.set(path, Character.reverseBytes((char)
                (int) known.map(AddressVector::lid).orElse(port.lid())));
        PathRecord.REVERSIBLE.set(path, 1);
        PathRecord.MTU.set(path, Codes.of(port.activeMtu()));
        PathRecord.PKEY.set(path, DEFAULT_PARTITION);
        PathRecord.HOP_LIMIT.set(path, port.needsGlobalRoute() ? HOP_LIMIT : 0);
        PathRecord.TRAFFIC_CLASS.set(path, id.trafficClass);
        return out;
    }

    static MemorySegment attributes(CmId id, QueuePairState state) {
        CmHost.Attachment attachment = id.attachment;
        if (attachment == null) {
            throw new Errno(EINVAL, "the identifier has no device yet; bind or resolve an address first");
        }
        MemorySegment out = QpAttr.STRUCT.create();
        QpAttr.QP_STATE.set(out, Rdma.STATES.codeOf(state));
        ManagedConnection connection = id.connection;
        int mask;
        if (connection == null || id.datagram || state == QueuePairState.INIT) {
            mask = IBV_QP_PKEY_INDEX | IBV_QP_PORT | (id.datagram ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS);
            QpAttr.PORT_NUM.set(out, attachment.port().number());
            QpAttr.QKEY.set(out, id.datagram ? CmId.DATAGRAM_KEY : 0);
            int fetches = id.readsServed > 0 ? IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_ATOMIC : 0;
            QpAttr.QP_ACCESS_FLAGS.set(out, connection == null ? 0 : IBV_ACCESS_REMOTE_WRITE | fetches);
        } else {
            id.expect(
                    CmId.State.REQUEST_RECEIVED,
                    CmId.State.REPLY_SENT,
                    CmId.State.REPLY_RECEIVED,
                    CmId.State.ESTABLISHED);
            require(state == QueuePairState.RTR || state == QueuePairState.RTS, "it knows only INIT, RTR and RTS");
            Transition step = connection.transition(state);
            mask = state == QueuePairState.RTR ? toReceive(id, step, out) : toSend(id, step, out);
        }
        QpAttr.QP_ATTR_MASK.set(out, IBV_QP_STATE | mask);
        return out;
    }

    /** As on Linux, the RNR delay stays at code 0, which is 655 ms. */
    private static int toReceive(CmId id, Transition step, MemorySegment out) {
        Paths.AH_ATTR.write(QpAttr.AH_ATTR.in(out), step.path().orElseThrow());
        QpAttr.PATH_MTU.set(out, Codes.of(step.mtu().orElseThrow()));
        QpAttr.DEST_QP_NUM.set(out, step.get(QueuePairAttribute.PEER_NUMBER).orElseThrow());
        QpAttr.RQ_PSN.set(out, step.get(QueuePairAttribute.RECEIVE_PSN).orElseThrow());
        QpAttr.MAX_DEST_RD_ATOMIC.set(out, id.readsServed);
        return IBV_QP_AV
                | IBV_QP_PATH_MTU
                | IBV_QP_DEST_QPN
                | IBV_QP_RQ_PSN
                | IBV_QP_MAX_DEST_RD_ATOMIC
                | IBV_QP_MIN_RNR_TIMER;
    }

    /** Each end's RNR retry count is for its peer. */
    private static int toSend(CmId id, Transition step, MemorySegment out) {
        QpAttr.SQ_PSN.set(out, step.get(QueuePairAttribute.SEND_PSN).orElseThrow());
        QpAttr.TIMEOUT.set(out, id.ackTimeoutCode);
        QpAttr.RETRY_CNT.set(out, id.retryCount);
        QpAttr.RNR_RETRY.set(out, requireNonNull(id.connection).peerOffer().rnrRetryCount());
        QpAttr.MAX_RD_ATOMIC.set(out, id.readsInitiated);
        return IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC;
    }
}
