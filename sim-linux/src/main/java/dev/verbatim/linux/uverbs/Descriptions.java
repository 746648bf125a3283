package dev.verbatim.linux.uverbs;

import static dev.verbatim.linux.abi.Rdma.IBV_ATOMIC_GLOB;
import static dev.verbatim.linux.abi.Rdma.IBV_ATOMIC_HCA;
import static dev.verbatim.linux.abi.Rdma.IBV_DEVICE_PORT_ACTIVE_EVENT;
import static dev.verbatim.linux.abi.Rdma.IBV_DEVICE_RC_RNR_NAK_GEN;
import static dev.verbatim.linux.abi.Rdma.IBV_DEVICE_SYS_IMAGE_GUID;
import static dev.verbatim.linux.abi.Rdma.IBV_LINK_LAYER_ETHERNET;
import static dev.verbatim.linux.abi.Rdma.IBV_LINK_LAYER_INFINIBAND;
import static dev.verbatim.linux.abi.Rdma.IBV_PORT_ACTIVE;
import static dev.verbatim.linux.abi.Rdma.IBV_PORT_DOWN;
import static dev.verbatim.linux.abi.Rdma.IB_UVERBS_QPF_GRH_REQUIRED;

import dev.verbatim.linux.abi.UverbsStructs.QueryDeviceResponse;
import dev.verbatim.linux.abi.UverbsStructs.QueryPortResponse;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.PortInfo;
import java.lang.foreign.MemorySegment;

/** The answers to the queries of a device and a port. */
public final class Descriptions {
    /** No maker has it. Tools take 0 for a broken device. */
    public static final int VENDOR_OF_NONE = 0xFF_FFFD;

    /** With a real part's number, tools would count on that maker's extensions. */
    public static final int PART = 1;

    static final int PAGE_BYTES = 4096;

    /** Stands for a count that only memory limits. */
    private static final int PLENTY = 1 << 20;

    // Four lanes of 25 Gb/s. Tools need some rate; it says nothing of the simulator's.
    private static final int WIDTH_4X = 2;
    private static final int SPEED_EDR = 32;
    private static final int DISABLED = 3;
    private static final int LINK_UP = 5;

    private Descriptions() {}

    /** Returns the length of a port's GID table, which stays the same when its addresses change. */
    public static int gidSlots(PortInfo port) {
        return port.linkLayer() == LinkLayer.ETHERNET ? 64 : 8;
    }

    static void device(DeviceInfo device, MemorySegment out) {
        DeviceLimits limits = device.limits();
        QueryDeviceResponse.NODE_GUID.set(out, Long.reverseBytes(device.guid()));
        QueryDeviceResponse.SYS_IMAGE_GUID.set(out, Long.reverseBytes(device.guid()));
        QueryDeviceResponse.VENDOR_ID.set(out, device.vendorId() == 0 ? VENDOR_OF_NONE : device.vendorId());
        QueryDeviceResponse.VENDOR_PART_ID.set(out, PART);
        QueryDeviceResponse.DEVICE_CAP_FLAGS.set(
                out, IBV_DEVICE_PORT_ACTIVE_EVENT | IBV_DEVICE_SYS_IMAGE_GUID | IBV_DEVICE_RC_RNR_NAK_GEN);
        QueryDeviceResponse.MAX_MR_SIZE.set(out, limits.regionBytes());
        QueryDeviceResponse.PAGE_SIZE_CAP.set(out, PAGE_BYTES);
        QueryDeviceResponse.MAX_QP.set(out, limits.queuePairs());
        QueryDeviceResponse.MAX_QP_WR.set(out, limits.queueDepth());
        QueryDeviceResponse.MAX_SGE.set(out, limits.scatterEntries());
        QueryDeviceResponse.MAX_SGE_RD.set(out, limits.scatterEntries());
        QueryDeviceResponse.MAX_CQ.set(out, limits.completionQueues());
        QueryDeviceResponse.MAX_CQE.set(out, limits.completionDepth());
        QueryDeviceResponse.MAX_MR.set(out, limits.regions());
        QueryDeviceResponse.MAX_PD.set(out, PLENTY);
        QueryDeviceResponse.MAX_AH.set(out, PLENTY);
        QueryDeviceResponse.MAX_QP_RD_ATOM.set(out, limits.readsServed());
        QueryDeviceResponse.MAX_RES_RD_ATOM.set(out, (long) limits.readsServed() * limits.queuePairs());
        QueryDeviceResponse.MAX_QP_INIT_RD_ATOM.set(out, limits.readsInitiated());
        if (device.supports(Capability.ATOMICS)) {
            QueryDeviceResponse.ATOMIC_CAP.set(
                    out, device.supports(Capability.GLOBAL_ATOMICS) ? IBV_ATOMIC_GLOB : IBV_ATOMIC_HCA);
        }
        if (device.supports(Capability.SHARED_RECEIVE_QUEUES)) {
            QueryDeviceResponse.MAX_SRQ.set(out, PLENTY);
            QueryDeviceResponse.MAX_SRQ_WR.set(out, limits.sharedQueueDepth());
            QueryDeviceResponse.MAX_SRQ_SGE.set(out, limits.sharedScatterEntries());
        }
        QueryDeviceResponse.MAX_PKEYS.set(out, 1);
        QueryDeviceResponse.PHYS_PORT_CNT.set(out, device.ports().size());
    }

    static void port(PortInfo port, MemorySegment out) {
        boolean ethernet = port.linkLayer() == LinkLayer.ETHERNET;
        QueryPortResponse.STATE.set(out, port.isActive() ? IBV_PORT_ACTIVE : IBV_PORT_DOWN);
        QueryPortResponse.PHYS_STATE.set(out, port.isActive() ? LINK_UP : DISABLED);
        QueryPortResponse.LINK_LAYER.set(out, ethernet ? IBV_LINK_LAYER_ETHERNET : IBV_LINK_LAYER_INFINIBAND);
        QueryPortResponse.MAX_MSG_SZ.set(out, port.maxMessageBytes());
        QueryPortResponse.MAX_MTU.set(out, Codes.of(port.activeMtu()));
        QueryPortResponse.ACTIVE_MTU.set(out, Codes.of(port.activeMtu()));
        QueryPortResponse.GID_TBL_LEN.set(out, gidSlots(port));
        QueryPortResponse.PKEY_TBL_LEN.set(out, 1);
        QueryPortResponse.LID.set(out, port.lid());
        QueryPortResponse.SM_LID.set(out, ethernet ? 0 : 1);
        QueryPortResponse.MAX_VL_NUM.set(out, 1);
        QueryPortResponse.ACTIVE_WIDTH.set(out, WIDTH_4X);
        QueryPortResponse.ACTIVE_SPEED.set(out, SPEED_EDR);
        QueryPortResponse.FLAGS.set(out, port.needsGlobalRoute() ? IB_UVERBS_QPF_GRH_REQUIRED : 0);
    }
}
