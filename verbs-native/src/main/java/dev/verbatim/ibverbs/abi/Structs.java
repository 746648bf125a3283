package dev.verbatim.ibverbs.abi;

import dev.verbatim.ibverbs.abi.Struct.Block;
import dev.verbatim.ibverbs.abi.Struct.I32;
import dev.verbatim.ibverbs.abi.Struct.I64;
import dev.verbatim.ibverbs.abi.Struct.U16;
import dev.verbatim.ibverbs.abi.Struct.U8;

/** The structs of {@code infiniband/verbs.h} that describe devices and resources. */
public final class Structs {
    private Structs() {}

    /** {@code struct ibv_device}. */
    public static final class Device {
        public static final Struct STRUCT = Struct.foreign("ibv_device");
        public static final I32 TRANSPORT_TYPE = STRUCT.i32("transport_type", 20);
        public static final Block NAME = STRUCT.block("name", 24, 64);
        public static final Block DEV_NAME = STRUCT.block("dev_name", 88, 64);

        private Device() {}
    }

    /** {@code struct ibv_context}. */
    public static final class Context {
        public static final Struct STRUCT = Struct.foreign("ibv_context");
        public static final I64 DEVICE = STRUCT.i64("device", 0);
        public static final I64 ALLOC_MW = STRUCT.i64("ops.alloc_mw", 64);
        public static final I64 DEALLOC_MW = STRUCT.i64("ops.dealloc_mw", 80);
        public static final I64 POLL_CQ = STRUCT.i64("ops.poll_cq", 96);
        public static final I64 REQ_NOTIFY_CQ = STRUCT.i64("ops.req_notify_cq", 104);
        public static final I64 POST_SRQ_RECV = STRUCT.i64("ops.post_srq_recv", 168);
        public static final I64 POST_SEND = STRUCT.i64("ops.post_send", 208);
        public static final I64 POST_RECV = STRUCT.i64("ops.post_recv", 216);
        public static final I32 ASYNC_FD = STRUCT.i32("async_fd", 268);
        public static final I32 NUM_COMP_VECTORS = STRUCT.i32("num_comp_vectors", 272);

        private Context() {}
    }

    /** {@code struct ibv_device_attr}. */
    public static final class DeviceAttr {
        public static final Struct STRUCT = Struct.sized("ibv_device_attr", 232);
        public static final Block FW_VER = STRUCT.block("fw_ver", 0, 64);
        public static final I64 NODE_GUID = STRUCT.i64("node_guid", 64);
        public static final I64 MAX_MR_SIZE = STRUCT.i64("max_mr_size", 80);
        public static final I32 VENDOR_ID = STRUCT.i32("vendor_id", 96);
        public static final I32 VENDOR_PART_ID = STRUCT.i32("vendor_part_id", 100);
        public static final I32 MAX_QP = STRUCT.i32("max_qp", 108);
        public static final I32 MAX_QP_WR = STRUCT.i32("max_qp_wr", 112);
        public static final I32 DEVICE_CAP_FLAGS = STRUCT.i32("device_cap_flags", 116);
        public static final I32 MAX_SGE = STRUCT.i32("max_sge", 120);
        public static final I32 MAX_CQ = STRUCT.i32("max_cq", 128);
        public static final I32 MAX_CQE = STRUCT.i32("max_cqe", 132);
        public static final I32 MAX_MR = STRUCT.i32("max_mr", 136);
        public static final I32 MAX_QP_RD_ATOM = STRUCT.i32("max_qp_rd_atom", 144);
        public static final I32 MAX_QP_INIT_RD_ATOM = STRUCT.i32("max_qp_init_rd_atom", 156);
        public static final I32 ATOMIC_CAP = STRUCT.i32("atomic_cap", 164);
        public static final I32 MAX_SRQ = STRUCT.i32("max_srq", 212);
        public static final I32 MAX_SRQ_WR = STRUCT.i32("max_srq_wr", 216);
        public static final I32 MAX_SRQ_SGE = STRUCT.i32("max_srq_sge", 220);
        public static final U8 PHYS_PORT_CNT = STRUCT.u8("phys_port_cnt", 227);

        private DeviceAttr() {}
    }

    /** {@code struct ibv_port_attr}. */
    public static final class PortAttr {
        public static final Struct STRUCT = Struct.sized("ibv_port_attr", 52);
        public static final I32 STATE = STRUCT.i32("state", 0);
        public static final I32 ACTIVE_MTU = STRUCT.i32("active_mtu", 8);
        public static final I32 GID_TBL_LEN = STRUCT.i32("gid_tbl_len", 12);
        public static final I32 MAX_MSG_SZ = STRUCT.i32("max_msg_sz", 20);
        public static final U16 LID = STRUCT.u16("lid", 34);
        public static final U8 ACTIVE_WIDTH = STRUCT.u8("active_width", 43);
        public static final U8 ACTIVE_SPEED = STRUCT.u8("active_speed", 44);
        public static final U8 LINK_LAYER = STRUCT.u8("link_layer", 46);
        public static final U8 FLAGS = STRUCT.u8("flags", 47);

        private PortAttr() {}
    }

    /** {@code struct ibv_gid_entry}. */
    public static final class GidEntry {
        public static final Struct STRUCT = Struct.sized("ibv_gid_entry", 32);
        public static final Block GID = STRUCT.block("gid", 0, 16);
        public static final I32 GID_INDEX = STRUCT.i32("gid_index", 16);
        public static final I32 PORT_NUM = STRUCT.i32("port_num", 20);
        public static final I32 GID_TYPE = STRUCT.i32("gid_type", 24);
        public static final I32 NDEV_IFINDEX = STRUCT.i32("ndev_ifindex", 28);

        private GidEntry() {}
    }

    /** {@code struct ibv_async_event}. */
    public static final class AsyncEvent {
        public static final Struct STRUCT = Struct.sized("ibv_async_event", 16);
        public static final I64 ELEMENT = STRUCT.i64("element.qp", 0);
        public static final I32 PORT_NUM = STRUCT.i32("element.port_num", 0);
        public static final I32 EVENT_TYPE = STRUCT.i32("event_type", 8);

        private AsyncEvent() {}
    }

    /** {@code struct ibv_mr}. */
    public static final class Mr {
        public static final Struct STRUCT = Struct.foreign("ibv_mr");
        public static final I32 LKEY = STRUCT.i32("lkey", 36);
        public static final I32 RKEY = STRUCT.i32("rkey", 40);

        private Mr() {}
    }

    /** {@code struct ibv_mw}. */
    public static final class Mw {
        public static final Struct STRUCT = Struct.foreign("ibv_mw");
        public static final I32 RKEY = STRUCT.i32("rkey", 16);

        private Mw() {}
    }

    /** {@code struct ibv_comp_channel}. */
    public static final class CompChannel {
        public static final Struct STRUCT = Struct.foreign("ibv_comp_channel");
        public static final I32 FD = STRUCT.i32("fd", 8);

        private CompChannel() {}
    }

    /** {@code struct ibv_cq}. */
    public static final class Cq {
        public static final Struct STRUCT = Struct.foreign("ibv_cq");
        public static final I32 CQE = STRUCT.i32("cqe", 28);

        private Cq() {}
    }

    /** {@code struct ibv_qp}. */
    public static final class Qp {
        public static final Struct STRUCT = Struct.foreign("ibv_qp");
        public static final I32 QP_NUM = STRUCT.i32("qp_num", 52);

        private Qp() {}
    }

    /** {@code struct ibv_ah_attr}. */
    public static final class AhAttr {
        public static final Struct STRUCT = Struct.sized("ibv_ah_attr", 32);
        public static final Block DGID = STRUCT.block("grh.dgid", 0, 16);
        public static final I32 FLOW_LABEL = STRUCT.i32("grh.flow_label", 16);
        public static final U8 SGID_INDEX = STRUCT.u8("grh.sgid_index", 20);
        public static final U8 HOP_LIMIT = STRUCT.u8("grh.hop_limit", 21);
        public static final U8 TRAFFIC_CLASS = STRUCT.u8("grh.traffic_class", 22);
        public static final U16 DLID = STRUCT.u16("dlid", 24);
        public static final U8 SL = STRUCT.u8("sl", 26);
        public static final U8 IS_GLOBAL = STRUCT.u8("is_global", 29);
        public static final U8 PORT_NUM = STRUCT.u8("port_num", 30);

        private AhAttr() {}
    }

    /** {@code struct ibv_srq_attr}. */
    public static final class SrqAttr {
        public static final Struct STRUCT = Struct.sized("ibv_srq_attr", 12);
        public static final I32 MAX_WR = STRUCT.i32("max_wr", 0);
        public static final I32 MAX_SGE = STRUCT.i32("max_sge", 4);
        public static final I32 SRQ_LIMIT = STRUCT.i32("srq_limit", 8);

        private SrqAttr() {}
    }

    /** {@code struct ibv_srq_init_attr}. */
    public static final class SrqInitAttr {
        public static final Struct STRUCT = Struct.sized("ibv_srq_init_attr", 24);
        public static final Block ATTR = STRUCT.nested("attr", 8, SrqAttr.STRUCT);

        private SrqInitAttr() {}
    }

    /** {@code struct ibv_qp_cap}. */
    public static final class QpCap {
        public static final Struct STRUCT = Struct.sized("ibv_qp_cap", 20);
        public static final I32 MAX_SEND_WR = STRUCT.i32("max_send_wr", 0);
        public static final I32 MAX_RECV_WR = STRUCT.i32("max_recv_wr", 4);
        public static final I32 MAX_SEND_SGE = STRUCT.i32("max_send_sge", 8);
        public static final I32 MAX_RECV_SGE = STRUCT.i32("max_recv_sge", 12);
        public static final I32 MAX_INLINE_DATA = STRUCT.i32("max_inline_data", 16);

        private QpCap() {}
    }

    /** {@code struct ibv_qp_init_attr}. */
    public static final class QpInitAttr {
        public static final Struct STRUCT = Struct.sized("ibv_qp_init_attr", 64);
        public static final I64 SEND_CQ = STRUCT.i64("send_cq", 8);
        public static final I64 RECV_CQ = STRUCT.i64("recv_cq", 16);
        public static final I64 SRQ = STRUCT.i64("srq", 24);
        public static final Block CAP = STRUCT.nested("cap", 32, QpCap.STRUCT);
        public static final I32 QP_TYPE = STRUCT.i32("qp_type", 52);

        private QpInitAttr() {}
    }

    /** {@code struct ibv_qp_attr}. */
    public static final class QpAttr {
        public static final Struct STRUCT = Struct.sized("ibv_qp_attr", 144);
        public static final I32 QP_STATE = STRUCT.i32("qp_state", 0);
        public static final I32 PATH_MTU = STRUCT.i32("path_mtu", 8);
        public static final I32 QKEY = STRUCT.i32("qkey", 16);
        public static final I32 RQ_PSN = STRUCT.i32("rq_psn", 20);
        public static final I32 SQ_PSN = STRUCT.i32("sq_psn", 24);
        public static final I32 DEST_QP_NUM = STRUCT.i32("dest_qp_num", 28);
        public static final I32 QP_ACCESS_FLAGS = STRUCT.i32("qp_access_flags", 32);
        public static final Block AH_ATTR = STRUCT.nested("ah_attr", 56, AhAttr.STRUCT);
        public static final U16 PKEY_INDEX = STRUCT.u16("pkey_index", 120);
        public static final U8 EN_SQD_ASYNC_NOTIFY = STRUCT.u8("en_sqd_async_notify", 124);
        public static final U8 MAX_RD_ATOMIC = STRUCT.u8("max_rd_atomic", 126);
        public static final U8 MAX_DEST_RD_ATOMIC = STRUCT.u8("max_dest_rd_atomic", 127);
        public static final U8 MIN_RNR_TIMER = STRUCT.u8("min_rnr_timer", 128);
        public static final U8 PORT_NUM = STRUCT.u8("port_num", 129);
        public static final U8 TIMEOUT = STRUCT.u8("timeout", 130);
        public static final U8 RETRY_CNT = STRUCT.u8("retry_cnt", 131);
        public static final U8 RNR_RETRY = STRUCT.u8("rnr_retry", 132);

        private QpAttr() {}
    }
}
