package dev.verbatim.ibverbs.connection;

import static dev.verbatim.ibverbs.abi.Memory.ALL;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_ADDR_ERROR;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_CONNECT_ERROR;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_DEVICE_REMOVAL;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_REJECTED;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_ROUTE_ERROR;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_UNREACHABLE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbatim.ibverbs.abi.CmStructs.CmEvent;
import dev.verbatim.ibverbs.abi.CmStructs.ConnParam;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.ibverbs.system.SocketAddresses;
import dev.verbatim.verbs.ConnectionRejectedException;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.net.InetSocketAddress;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A copy of an {@code rdma_cm_event}, which outlives the acknowledgement. */
@SuppressWarnings("ArrayRecordComponent") // Read once and never compared.
record RawEvent(int type, int status, long identifier, int readsServed, int readsInitiated, byte[] privateData) {
    /** The status of an event that librdmacm could not follow up. It is no error number. */
    private static final int FAILED_IN_LIBRARY = -1;

    // Reasons for a rejection, as the InfiniBand connection manager numbers them.
    private static final int REJECTED_FOR_TIMEOUT = 4;
    private static final int REJECTED_FOR_NO_LISTENER = 8;
    private static final int REJECTED_BY_PROGRAM = 28;

    static RawEvent copyOf(long event) {
        long parameters = CmEvent.CONN.at(event);
        long data = ConnParam.PRIVATE_DATA.get(parameters);
        int length = data == 0 ? 0 : ConnParam.PRIVATE_DATA_LEN.get(parameters);
        return new RawEvent(
                CmEvent.EVENT.get(event),
                CmEvent.STATUS.get(event),
                CmEvent.ID.get(event),
                ConnParam.RESPONDER_RESOURCES.get(parameters),
                ConnParam.INITIATOR_DEPTH.get(parameters),
                ALL.asSlice(data, length).toArray(JAVA_BYTE));
    }

    /** Returns the failure that this event reports, or null if it reports none. */
    @Nullable
    VerbsException failure(InetSocketAddress peer) {
        return switch (type) {
            case RDMA_CM_EVENT_ADDR_ERROR, RDMA_CM_EVENT_ROUTE_ERROR ->
                status == FAILED_IN_LIBRARY
                        ? new VerbsException(
                                Reason.OUT_OF_RESOURCES,
                                "librdmacm cannot open the device that leads to " + SocketAddresses.text(peer)
                                        + "; check the limit on descriptors with ulimit -n, and that the device is still there")
                        : noRoute(peer, Math.abs(status));
            case RDMA_CM_EVENT_UNREACHABLE, RDMA_CM_EVENT_CONNECT_ERROR ->
                Failures.of(
                        Reason.UNREACHABLE,
                        "connect with " + SocketAddresses.text(peer),
                        Math.abs(status),
                        "the peer did not answer; check that it is running and has an RDMA device at that address");
            case RDMA_CM_EVENT_REJECTED ->
                new ConnectionRejectedException(rejection(SocketAddresses.text(peer)), privateData);
            case RDMA_CM_EVENT_DEVICE_REMOVAL ->
                new VerbsException(
                        Reason.DEVICE_FAILED,
                        "the device of the connection with " + SocketAddresses.text(peer) + " was removed");
            default -> null;
        };
    }

    static VerbsException noRoute(InetSocketAddress peer, int error) {
        String cure = peer.getAddress().isLoopbackAddress()
                ? "no RDMA device has a loopback address; use the address of the device's own interface"
                : "check that the peer is up, and that the interface which leads to it belongs to an RDMA device";
        return Failures.of(Reason.UNREACHABLE, "find a route to " + SocketAddresses.text(peer), error, cure);
    }

    private String rejection(String peer) {
        return switch (status) {
            case REJECTED_FOR_NO_LISTENER -> "nothing listens at " + peer + "; start the server first";
            // The kernel refuses for a full backlog in the same way as a program that gives no reason.
            case REJECTED_BY_PROGRAM ->
                peer + " refused the connection"
                        + (Arrays.equals(privateData, new byte[privateData.length])
                                ? ", or its backlog of requests is full (net.rdma_ucm.max_backlog)"
                                : "");
            case REJECTED_FOR_TIMEOUT -> peer + " gave up the connection before it was established";
            default -> "the connection manager of " + peer + " refused the connection, with reason " + status;
        };
    }
}
