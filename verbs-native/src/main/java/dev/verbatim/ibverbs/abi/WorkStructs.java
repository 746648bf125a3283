package dev.verbatim.ibverbs.abi;

import dev.verbatim.ibverbs.abi.Struct.I32;
import dev.verbatim.ibverbs.abi.Struct.I64;
import dev.verbatim.ibverbs.abi.Struct.U16;
import dev.verbatim.ibverbs.abi.Struct.U8;

/** The structs of {@code infiniband/verbs.h} that carry work requests and completions. */
public final class WorkStructs {
    private WorkStructs() {}

    /** {@code struct ibv_sge}. */
    public static final class Sge {
        public static final Struct STRUCT = Struct.sized("ibv_sge", 16);
        public static final I64 ADDR = STRUCT.i64("addr", 0);
        public static final I32 LENGTH = STRUCT.i32("length", 8);
        public static final I32 LKEY = STRUCT.i32("lkey", 12);

        private Sge() {}
    }

    /** {@code struct ibv_send_wr}. */
    public static final class SendWr {
        public static final Struct STRUCT = Struct.sized("ibv_send_wr", 128);
        public static final I64 WR_ID = STRUCT.i64("wr_id", 0);
        public static final I64 NEXT = STRUCT.i64("next", 8);
        public static final I64 SG_LIST = STRUCT.i64("sg_list", 16);
        public static final I32 NUM_SGE = STRUCT.i32("num_sge", 24);
        public static final I32 OPCODE = STRUCT.i32("opcode", 28);
        public static final I32 SEND_FLAGS = STRUCT.i32("send_flags", 32);
        public static final I32 IMM_DATA = STRUCT.i32("imm_data", 36);
        public static final I32 INVALIDATE_RKEY = STRUCT.i32("invalidate_rkey", 36);
        public static final I64 RDMA_REMOTE_ADDR = STRUCT.i64("wr.rdma.remote_addr", 40);
        public static final I32 RDMA_RKEY = STRUCT.i32("wr.rdma.rkey", 48);
        public static final I64 ATOMIC_REMOTE_ADDR = STRUCT.i64("wr.atomic.remote_addr", 40);
        public static final I64 ATOMIC_COMPARE_ADD = STRUCT.i64("wr.atomic.compare_add", 48);
        public static final I64 ATOMIC_SWAP = STRUCT.i64("wr.atomic.swap", 56);
        public static final I32 ATOMIC_RKEY = STRUCT.i32("wr.atomic.rkey", 64);
        public static final I64 UD_AH = STRUCT.i64("wr.ud.ah", 40);
        public static final I32 UD_REMOTE_QPN = STRUCT.i32("wr.ud.remote_qpn", 48);
        public static final I32 UD_REMOTE_QKEY = STRUCT.i32("wr.ud.remote_qkey", 52);
        public static final I64 BIND_MW = STRUCT.i64("bind_mw.mw", 80);
        public static final I32 BIND_RKEY = STRUCT.i32("bind_mw.rkey", 88);
        public static final I64 BIND_MR = STRUCT.i64("bind_mw.bind_info.mr", 96);
        public static final I64 BIND_ADDR = STRUCT.i64("bind_mw.bind_info.addr", 104);
        public static final I64 BIND_LENGTH = STRUCT.i64("bind_mw.bind_info.length", 112);
        public static final I32 BIND_ACCESS_FLAGS = STRUCT.i32("bind_mw.bind_info.mw_access_flags", 120);

        private SendWr() {}
    }

    /** {@code struct ibv_recv_wr}. */
    public static final class RecvWr {
        public static final Struct STRUCT = Struct.sized("ibv_recv_wr", 32);
        public static final I64 WR_ID = STRUCT.i64("wr_id", 0);
        public static final I64 NEXT = STRUCT.i64("next", 8);
        public static final I64 SG_LIST = STRUCT.i64("sg_list", 16);
        public static final I32 NUM_SGE = STRUCT.i32("num_sge", 24);

        private RecvWr() {}
    }

    /** {@code struct ibv_wc}. */
    public static final class Wc {
        public static final Struct STRUCT = Struct.sized("ibv_wc", 48);
        public static final I64 WR_ID = STRUCT.i64("wr_id", 0);
        public static final I32 STATUS = STRUCT.i32("status", 8);
        public static final I32 OPCODE = STRUCT.i32("opcode", 12);
        public static final I32 VENDOR_ERR = STRUCT.i32("vendor_err", 16);
        public static final I32 BYTE_LEN = STRUCT.i32("byte_len", 20);
        public static final I32 IMM_DATA = STRUCT.i32("imm_data", 24);
        public static final I32 INVALIDATED_RKEY = STRUCT.i32("invalidated_rkey", 24);
        public static final I32 QP_NUM = STRUCT.i32("qp_num", 28);
        public static final I32 SRC_QP = STRUCT.i32("src_qp", 32);
        public static final I32 WC_FLAGS = STRUCT.i32("wc_flags", 36);
        public static final U16 SLID = STRUCT.u16("slid", 42);
        public static final U8 SL = STRUCT.u8("sl", 44);

        private Wc() {}
    }
}
