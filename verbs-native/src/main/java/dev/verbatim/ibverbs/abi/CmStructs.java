package dev.verbatim.ibverbs.abi;

import dev.verbatim.ibverbs.abi.Struct.Block;
import dev.verbatim.ibverbs.abi.Struct.I32;
import dev.verbatim.ibverbs.abi.Struct.I64;
import dev.verbatim.ibverbs.abi.Struct.U8;

/** The structs of {@code rdma/rdma_cma.h}. */
public final class CmStructs {
    private CmStructs() {}

    /** {@code struct rdma_event_channel}. */
    public static final class EventChannel {
        public static final Struct STRUCT = Struct.foreign("rdma_event_channel");
        public static final I32 FD = STRUCT.i32("fd", 0);

        private EventChannel() {}
    }

    /** {@code struct rdma_cm_id}. */
    public static final class CmId {
        public static final Struct STRUCT = Struct.foreign("rdma_cm_id");
        public static final I64 VERBS = STRUCT.i64("verbs", 0);
        public static final Block SRC_ADDR = STRUCT.block("route.addr.src_storage", 32, 128);
        public static final Block DST_ADDR = STRUCT.block("route.addr.dst_storage", 160, 128);
        public static final U8 PORT_NUM = STRUCT.u8("port_num", 348);

        private CmId() {}
    }

    /** {@code struct rdma_conn_param}. */
    public static final class ConnParam {
        public static final Struct STRUCT = Struct.sized("rdma_conn_param", 24);
        public static final I64 PRIVATE_DATA = STRUCT.i64("private_data", 0);
        public static final U8 PRIVATE_DATA_LEN = STRUCT.u8("private_data_len", 8);
        public static final U8 RESPONDER_RESOURCES = STRUCT.u8("responder_resources", 9);
        public static final U8 INITIATOR_DEPTH = STRUCT.u8("initiator_depth", 10);
        public static final U8 RETRY_COUNT = STRUCT.u8("retry_count", 12);
        public static final U8 RNR_RETRY_COUNT = STRUCT.u8("rnr_retry_count", 13);
        public static final U8 SRQ = STRUCT.u8("srq", 14);
        public static final I32 QP_NUM = STRUCT.i32("qp_num", 16);

        private ConnParam() {}
    }

    /** {@code struct rdma_cm_event}. */
    public static final class CmEvent {
        public static final Struct STRUCT = Struct.foreign("rdma_cm_event");
        public static final I64 ID = STRUCT.i64("id", 0);
        public static final I32 EVENT = STRUCT.i32("event", 16);
        public static final I32 STATUS = STRUCT.i32("status", 20);
        public static final Block CONN = STRUCT.nested("param.conn", 24, ConnParam.STRUCT);

        private CmEvent() {}
    }
}
