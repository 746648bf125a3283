package dev.verbatim.linux.abi;

import dev.verbatim.verbs.kernel.CStruct;
import dev.verbatim.verbs.kernel.CStruct.Member;

/** The commands and responses of {@code rdma/ib_user_verbs.h}. A plain command that has a response starts with its address. */
public final class UverbsStructs {
    private UverbsStructs() {}

    public static final class Header {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_cmd_hdr", 8);
        public static final Member COMMAND = STRUCT.member("command", 0, 4);
        public static final Member IN_WORDS = STRUCT.member("in_words", 4, 2);
        public static final Member OUT_WORDS = STRUCT.member("out_words", 6, 2);

        private Header() {}
    }

    public static final class ExtendedHeader {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_ex_cmd_hdr", 16);
        public static final Member RESPONSE = STRUCT.member("response", 0, 8);
        public static final Member PROVIDER_IN_WORDS = STRUCT.member("provider_in_words", 8, 2);
        public static final Member PROVIDER_OUT_WORDS = STRUCT.member("provider_out_words", 10, 2);
        public static final Member RESERVED = STRUCT.member("cmd_hdr_reserved", 12, 4);

        private ExtendedHeader() {}
    }

    public static final class AsyncEventRecord {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_async_event_desc", 16);
        public static final Member ELEMENT = STRUCT.member("element", 0, 8);
        public static final Member EVENT_TYPE = STRUCT.member("event_type", 8, 4);

        private AsyncEventRecord() {}
    }

    public static final class CompletionEventRecord {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_comp_event_desc", 8);
        public static final Member CQ_HANDLE = STRUCT.member("cq_handle", 0, 8);

        private CompletionEventRecord() {}
    }

    public static final class GetContext {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_get_context", 8);
        public static final Member RESPONSE = STRUCT.member("response", 0, 8);

        private GetContext() {}
    }

    public static final class GetContextResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_get_context_resp", 8);
        public static final Member ASYNC_FD = STRUCT.member("async_fd", 0, 4);
        public static final Member NUM_COMP_VECTORS = STRUCT.member("num_comp_vectors", 4, 4);

        private GetContextResponse() {}
    }

    public static final class QueryDevice {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_query_device", 8);

        private QueryDevice() {}
    }

    public static final class QueryDeviceResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_query_device_resp", 176);
        public static final Member NODE_GUID = STRUCT.member("node_guid", 8, 8);
        public static final Member SYS_IMAGE_GUID = STRUCT.member("sys_image_guid", 16, 8);
        public static final Member MAX_MR_SIZE = STRUCT.member("max_mr_size", 24, 8);
        public static final Member PAGE_SIZE_CAP = STRUCT.member("page_size_cap", 32, 8);
        public static final Member VENDOR_ID = STRUCT.member("vendor_id", 40, 4);
        public static final Member VENDOR_PART_ID = STRUCT.member("vendor_part_id", 44, 4);
        public static final Member MAX_QP = STRUCT.member("max_qp", 52, 4);
        public static final Member MAX_QP_WR = STRUCT.member("max_qp_wr", 56, 4);
        public static final Member DEVICE_CAP_FLAGS = STRUCT.member("device_cap_flags", 60, 4);
        public static final Member MAX_SGE = STRUCT.member("max_sge", 64, 4);
        public static final Member MAX_SGE_RD = STRUCT.member("max_sge_rd", 68, 4);
        public static final Member MAX_CQ = STRUCT.member("max_cq", 72, 4);
        public static final Member MAX_CQE = STRUCT.member("max_cqe", 76, 4);
        public static final Member MAX_MR = STRUCT.member("max_mr", 80, 4);
        public static final Member MAX_PD = STRUCT.member("max_pd", 84, 4);
        public static final Member MAX_QP_RD_ATOM = STRUCT.member("max_qp_rd_atom", 88, 4);
        public static final Member MAX_RES_RD_ATOM = STRUCT.member("max_res_rd_atom", 96, 4);
        public static final Member MAX_QP_INIT_RD_ATOM = STRUCT.member("max_qp_init_rd_atom", 100, 4);
        public static final Member ATOMIC_CAP = STRUCT.member("atomic_cap", 108, 4);
        public static final Member MAX_AH = STRUCT.member("max_ah", 144, 4);
        public static final Member MAX_SRQ = STRUCT.member("max_srq", 156, 4);
        public static final Member MAX_SRQ_WR = STRUCT.member("max_srq_wr", 160, 4);
        public static final Member MAX_SRQ_SGE = STRUCT.member("max_srq_sge", 164, 4);
        public static final Member MAX_PKEYS = STRUCT.member("max_pkeys", 168, 2);
        public static final Member PHYS_PORT_CNT = STRUCT.member("phys_port_cnt", 171, 1);

        private QueryDeviceResponse() {}
    }

    public static final class ExQueryDevice {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_ex_query_device", 8);
        public static final Member COMP_MASK = STRUCT.member("comp_mask", 0, 4);
        public static final Member RESERVED = STRUCT.member("reserved", 4, 4);

        private ExQueryDevice() {}
    }

    public static final class ExQueryDeviceResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_ex_query_device_resp", 304);
        public static final Member BASE = STRUCT.member("base", 0, 176);
        public static final Member RESPONSE_LENGTH = STRUCT.member("response_length", 180, 4);
        public static final Member DEVICE_CAP_FLAGS_EX = STRUCT.member("device_cap_flags_ex", 224, 8);

        private ExQueryDeviceResponse() {}
    }

    public static final class QueryPort {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_query_port", 16);
        public static final Member PORT_NUM = STRUCT.member("port_num", 8, 1);

        private QueryPort() {}
    }

    public static final class QueryPortResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_query_port_resp", 40);
        public static final Member MAX_MSG_SZ = STRUCT.member("max_msg_sz", 4, 4);
        public static final Member GID_TBL_LEN = STRUCT.member("gid_tbl_len", 16, 4);
        public static final Member PKEY_TBL_LEN = STRUCT.member("pkey_tbl_len", 20, 2);
        public static final Member LID = STRUCT.member("lid", 22, 2);
        public static final Member SM_LID = STRUCT.member("sm_lid", 24, 2);
        public static final Member STATE = STRUCT.member("state", 26, 1);
        public static final Member MAX_MTU = STRUCT.member("max_mtu", 27, 1);
        public static final Member ACTIVE_MTU = STRUCT.member("active_mtu", 28, 1);
        public static final Member MAX_VL_NUM = STRUCT.member("max_vl_num", 30, 1);
        public static final Member ACTIVE_WIDTH = STRUCT.member("active_width", 34, 1);
        public static final Member ACTIVE_SPEED = STRUCT.member("active_speed", 35, 1);
        public static final Member PHYS_STATE = STRUCT.member("phys_state", 36, 1);
        public static final Member LINK_LAYER = STRUCT.member("link_layer", 37, 1);
        public static final Member FLAGS = STRUCT.member("flags", 38, 1);

        private QueryPortResponse() {}
    }

    public static final class AllocPd {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_alloc_pd", 8);

        private AllocPd() {}
    }

    public static final class AllocPdResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_alloc_pd_resp", 4);
        public static final Member PD_HANDLE = STRUCT.member("pd_handle", 0, 4);

        private AllocPdResponse() {}
    }

    public static final class DeallocPd {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_dealloc_pd", 4);
        public static final Member PD_HANDLE = STRUCT.member("pd_handle", 0, 4);

        private DeallocPd() {}
    }

    public static final class RegMr {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_reg_mr", 40);
        public static final Member START = STRUCT.member("start", 8, 8);
        public static final Member LENGTH = STRUCT.member("length", 16, 8);
        public static final Member HCA_VA = STRUCT.member("hca_va", 24, 8);
        public static final Member PD_HANDLE = STRUCT.member("pd_handle", 32, 4);
        public static final Member ACCESS_FLAGS = STRUCT.member("access_flags", 36, 4);

        private RegMr() {}
    }

    public static final class RegMrResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_reg_mr_resp", 12);
        public static final Member MR_HANDLE = STRUCT.member("mr_handle", 0, 4);
        public static final Member LKEY = STRUCT.member("lkey", 4, 4);
        public static final Member RKEY = STRUCT.member("rkey", 8, 4);

        private RegMrResponse() {}
    }

    public static final class DeregMr {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_dereg_mr", 4);
        public static final Member MR_HANDLE = STRUCT.member("mr_handle", 0, 4);

        private DeregMr() {}
    }

    public static final class AhAttr {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_ah_attr", 32);
        public static final Member DGID = STRUCT.member("grh.dgid", 0, 16);
        public static final Member FLOW_LABEL = STRUCT.member("grh.flow_label", 16, 4);
        public static final Member SGID_INDEX = STRUCT.member("grh.sgid_index", 20, 1);
        public static final Member HOP_LIMIT = STRUCT.member("grh.hop_limit", 21, 1);
        public static final Member TRAFFIC_CLASS = STRUCT.member("grh.traffic_class", 22, 1);
        public static final Member DLID = STRUCT.member("dlid", 24, 2);
        public static final Member SL = STRUCT.member("sl", 26, 1);
        public static final Member IS_GLOBAL = STRUCT.member("is_global", 29, 1);
        public static final Member PORT_NUM = STRUCT.member("port_num", 30, 1);

        private AhAttr() {}
    }

    public static final class CreateAh {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_create_ah", 56);
        public static final Member PD_HANDLE = STRUCT.member("pd_handle", 16, 4);
        public static final Member ATTR = STRUCT.member("attr", 24, 32);

        private CreateAh() {}
    }

    public static final class CreateAhResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_create_ah_resp", 4);
        public static final Member AH_HANDLE = STRUCT.member("ah_handle", 0, 4);

        private CreateAhResponse() {}
    }

    public static final class DestroyAh {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_destroy_ah", 4);
        public static final Member AH_HANDLE = STRUCT.member("ah_handle", 0, 4);

        private DestroyAh() {}
    }

    public static final class CreateChannel {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_create_comp_channel", 8);

        private CreateChannel() {}
    }

    public static final class CreateChannelResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_create_comp_channel_resp", 4);
        public static final Member FD = STRUCT.member("fd", 0, 4);

        private CreateChannelResponse() {}
    }

    public static final class CreateCq {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_create_cq", 32);
        public static final Member USER_HANDLE = STRUCT.member("user_handle", 8, 8);
        public static final Member CQE = STRUCT.member("cqe", 16, 4);
        public static final Member COMP_VECTOR = STRUCT.member("comp_vector", 20, 4);
        public static final Member COMP_CHANNEL = STRUCT.member("comp_channel", 24, 4);

        private CreateCq() {}
    }

    public static final class CreateCqResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_create_cq_resp", 8);
        public static final Member CQ_HANDLE = STRUCT.member("cq_handle", 0, 4);
        public static final Member CQE = STRUCT.member("cqe", 4, 4);

        private CreateCqResponse() {}
    }

    public static final class ResizeCq {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_resize_cq", 16);
        public static final Member CQ_HANDLE = STRUCT.member("cq_handle", 8, 4);
        public static final Member CQE = STRUCT.member("cqe", 12, 4);

        private ResizeCq() {}
    }

    public static final class ResizeCqResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_resize_cq_resp", 8);
        public static final Member CQE = STRUCT.member("cqe", 0, 4);

        private ResizeCqResponse() {}
    }

    public static final class DestroyCq {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_destroy_cq", 16);
        public static final Member CQ_HANDLE = STRUCT.member("cq_handle", 8, 4);

        private DestroyCq() {}
    }

    public static final class DestroyCqResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_destroy_cq_resp", 8);
        public static final Member COMP_EVENTS_REPORTED = STRUCT.member("comp_events_reported", 0, 4);
        public static final Member ASYNC_EVENTS_REPORTED = STRUCT.member("async_events_reported", 4, 4);

        private DestroyCqResponse() {}
    }

    public static final class PollCq {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_poll_cq", 16);
        public static final Member CQ_HANDLE = STRUCT.member("cq_handle", 8, 4);
        public static final Member NE = STRUCT.member("ne", 12, 4);

        private PollCq() {}
    }

    public static final class PollCqResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_poll_cq_resp", 8);
        public static final Member COUNT = STRUCT.member("count", 0, 4);

        private PollCqResponse() {}
    }

    public static final class Wc {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_wc", 48);
        public static final Member WR_ID = STRUCT.member("wr_id", 0, 8);
        public static final Member STATUS = STRUCT.member("status", 8, 4);
        public static final Member OPCODE = STRUCT.member("opcode", 12, 4);
        public static final Member BYTE_LEN = STRUCT.member("byte_len", 20, 4);
        public static final Member EX = STRUCT.member("ex", 24, 4);
        public static final Member QP_NUM = STRUCT.member("qp_num", 28, 4);
        public static final Member SRC_QP = STRUCT.member("src_qp", 32, 4);
        public static final Member WC_FLAGS = STRUCT.member("wc_flags", 36, 4);
        public static final Member SLID = STRUCT.member("slid", 42, 2);
        public static final Member SL = STRUCT.member("sl", 44, 1);

        private Wc() {}
    }

    public static final class NotifyCq {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_req_notify_cq", 8);
        public static final Member CQ_HANDLE = STRUCT.member("cq_handle", 0, 4);
        public static final Member SOLICITED_ONLY = STRUCT.member("solicited_only", 4, 4);

        private NotifyCq() {}
    }

    public static final class CreateQp {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_create_qp", 56);
        public static final Member USER_HANDLE = STRUCT.member("user_handle", 8, 8);
        public static final Member PD_HANDLE = STRUCT.member("pd_handle", 16, 4);
        public static final Member SEND_CQ_HANDLE = STRUCT.member("send_cq_handle", 20, 4);
        public static final Member RECV_CQ_HANDLE = STRUCT.member("recv_cq_handle", 24, 4);
        public static final Member SRQ_HANDLE = STRUCT.member("srq_handle", 28, 4);
        public static final Member MAX_SEND_WR = STRUCT.member("max_send_wr", 32, 4);
        public static final Member MAX_RECV_WR = STRUCT.member("max_recv_wr", 36, 4);
        public static final Member MAX_SEND_SGE = STRUCT.member("max_send_sge", 40, 4);
        public static final Member MAX_RECV_SGE = STRUCT.member("max_recv_sge", 44, 4);
        public static final Member MAX_INLINE_DATA = STRUCT.member("max_inline_data", 48, 4);
        public static final Member SQ_SIG_ALL = STRUCT.member("sq_sig_all", 52, 1);
        public static final Member QP_TYPE = STRUCT.member("qp_type", 53, 1);
        public static final Member IS_SRQ = STRUCT.member("is_srq", 54, 1);

        private CreateQp() {}
    }

    public static final class CreateQpResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_create_qp_resp", 32);
        public static final Member QP_HANDLE = STRUCT.member("qp_handle", 0, 4);
        public static final Member QPN = STRUCT.member("qpn", 4, 4);
        public static final Member MAX_SEND_WR = STRUCT.member("max_send_wr", 8, 4);
        public static final Member MAX_RECV_WR = STRUCT.member("max_recv_wr", 12, 4);
        public static final Member MAX_SEND_SGE = STRUCT.member("max_send_sge", 16, 4);
        public static final Member MAX_RECV_SGE = STRUCT.member("max_recv_sge", 20, 4);
        public static final Member MAX_INLINE_DATA = STRUCT.member("max_inline_data", 24, 4);

        private CreateQpResponse() {}
    }

    public static final class QpDest {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_qp_dest", 32);
        public static final Member DGID = STRUCT.member("dgid", 0, 16);
        public static final Member FLOW_LABEL = STRUCT.member("flow_label", 16, 4);
        public static final Member DLID = STRUCT.member("dlid", 20, 2);
        public static final Member SGID_INDEX = STRUCT.member("sgid_index", 24, 1);
        public static final Member HOP_LIMIT = STRUCT.member("hop_limit", 25, 1);
        public static final Member TRAFFIC_CLASS = STRUCT.member("traffic_class", 26, 1);
        public static final Member SL = STRUCT.member("sl", 27, 1);
        public static final Member IS_GLOBAL = STRUCT.member("is_global", 30, 1);
        public static final Member PORT_NUM = STRUCT.member("port_num", 31, 1);

        private QpDest() {}
    }

    public static final class ModifyQp {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_modify_qp", 112);
        public static final Member DEST = STRUCT.member("dest", 0, 32);
        public static final Member QP_HANDLE = STRUCT.member("qp_handle", 64, 4);
        public static final Member ATTR_MASK = STRUCT.member("attr_mask", 68, 4);
        public static final Member QKEY = STRUCT.member("qkey", 72, 4);
        public static final Member RQ_PSN = STRUCT.member("rq_psn", 76, 4);
        public static final Member SQ_PSN = STRUCT.member("sq_psn", 80, 4);
        public static final Member DEST_QP_NUM = STRUCT.member("dest_qp_num", 84, 4);
        public static final Member QP_ACCESS_FLAGS = STRUCT.member("qp_access_flags", 88, 4);
        public static final Member PKEY_INDEX = STRUCT.member("pkey_index", 92, 2);
        public static final Member QP_STATE = STRUCT.member("qp_state", 96, 1);
        public static final Member CUR_QP_STATE = STRUCT.member("cur_qp_state", 97, 1);
        public static final Member PATH_MTU = STRUCT.member("path_mtu", 98, 1);
        public static final Member EN_SQD_ASYNC_NOTIFY = STRUCT.member("en_sqd_async_notify", 100, 1);
        public static final Member MAX_RD_ATOMIC = STRUCT.member("max_rd_atomic", 101, 1);
        public static final Member MAX_DEST_RD_ATOMIC = STRUCT.member("max_dest_rd_atomic", 102, 1);
        public static final Member MIN_RNR_TIMER = STRUCT.member("min_rnr_timer", 103, 1);
        public static final Member PORT_NUM = STRUCT.member("port_num", 104, 1);
        public static final Member TIMEOUT = STRUCT.member("timeout", 105, 1);
        public static final Member RETRY_CNT = STRUCT.member("retry_cnt", 106, 1);
        public static final Member RNR_RETRY = STRUCT.member("rnr_retry", 107, 1);

        private ModifyQp() {}
    }

    public static final class QueryQp {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_query_qp", 16);
        public static final Member QP_HANDLE = STRUCT.member("qp_handle", 8, 4);

        private QueryQp() {}
    }

    public static final class QueryQpResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_query_qp_resp", 128);
        public static final Member DEST = STRUCT.member("dest", 0, 32);
        public static final Member MAX_SEND_WR = STRUCT.member("max_send_wr", 64, 4);
        public static final Member MAX_RECV_WR = STRUCT.member("max_recv_wr", 68, 4);
        public static final Member MAX_SEND_SGE = STRUCT.member("max_send_sge", 72, 4);
        public static final Member MAX_RECV_SGE = STRUCT.member("max_recv_sge", 76, 4);
        public static final Member MAX_INLINE_DATA = STRUCT.member("max_inline_data", 80, 4);
        public static final Member QKEY = STRUCT.member("qkey", 84, 4);
        public static final Member RQ_PSN = STRUCT.member("rq_psn", 88, 4);
        public static final Member SQ_PSN = STRUCT.member("sq_psn", 92, 4);
        public static final Member DEST_QP_NUM = STRUCT.member("dest_qp_num", 96, 4);
        public static final Member QP_ACCESS_FLAGS = STRUCT.member("qp_access_flags", 100, 4);
        public static final Member PKEY_INDEX = STRUCT.member("pkey_index", 104, 2);
        public static final Member QP_STATE = STRUCT.member("qp_state", 108, 1);
        public static final Member CUR_QP_STATE = STRUCT.member("cur_qp_state", 109, 1);
        public static final Member PATH_MTU = STRUCT.member("path_mtu", 110, 1);
        public static final Member MAX_RD_ATOMIC = STRUCT.member("max_rd_atomic", 113, 1);
        public static final Member MAX_DEST_RD_ATOMIC = STRUCT.member("max_dest_rd_atomic", 114, 1);
        public static final Member MIN_RNR_TIMER = STRUCT.member("min_rnr_timer", 115, 1);
        public static final Member PORT_NUM = STRUCT.member("port_num", 116, 1);
        public static final Member TIMEOUT = STRUCT.member("timeout", 117, 1);
        public static final Member RETRY_CNT = STRUCT.member("retry_cnt", 118, 1);
        public static final Member RNR_RETRY = STRUCT.member("rnr_retry", 119, 1);
        public static final Member SQ_SIG_ALL = STRUCT.member("sq_sig_all", 122, 1);

        private QueryQpResponse() {}
    }

    public static final class DestroyQp {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_destroy_qp", 16);
        public static final Member QP_HANDLE = STRUCT.member("qp_handle", 8, 4);

        private DestroyQp() {}
    }

    public static final class DestroyQpResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_destroy_qp_resp", 4);
        public static final Member EVENTS_REPORTED = STRUCT.member("events_reported", 0, 4);

        private DestroyQpResponse() {}
    }

    public static final class CreateSrq {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_create_srq", 32);
        public static final Member USER_HANDLE = STRUCT.member("user_handle", 8, 8);
        public static final Member PD_HANDLE = STRUCT.member("pd_handle", 16, 4);
        public static final Member MAX_WR = STRUCT.member("max_wr", 20, 4);
        public static final Member MAX_SGE = STRUCT.member("max_sge", 24, 4);

        private CreateSrq() {}
    }

    public static final class CreateSrqResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_create_srq_resp", 16);
        public static final Member SRQ_HANDLE = STRUCT.member("srq_handle", 0, 4);
        public static final Member MAX_WR = STRUCT.member("max_wr", 4, 4);
        public static final Member MAX_SGE = STRUCT.member("max_sge", 8, 4);

        private CreateSrqResponse() {}
    }

    public static final class ModifySrq {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_modify_srq", 16);
        public static final Member SRQ_HANDLE = STRUCT.member("srq_handle", 0, 4);
        public static final Member ATTR_MASK = STRUCT.member("attr_mask", 4, 4);
        public static final Member SRQ_LIMIT = STRUCT.member("srq_limit", 12, 4);

        private ModifySrq() {}
    }

    public static final class QuerySrq {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_query_srq", 16);
        public static final Member SRQ_HANDLE = STRUCT.member("srq_handle", 8, 4);

        private QuerySrq() {}
    }

    public static final class QuerySrqResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_query_srq_resp", 16);
        public static final Member MAX_WR = STRUCT.member("max_wr", 0, 4);
        public static final Member MAX_SGE = STRUCT.member("max_sge", 4, 4);
        public static final Member SRQ_LIMIT = STRUCT.member("srq_limit", 8, 4);

        private QuerySrqResponse() {}
    }

    public static final class DestroySrq {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_destroy_srq", 16);
        public static final Member SRQ_HANDLE = STRUCT.member("srq_handle", 8, 4);

        private DestroySrq() {}
    }

    public static final class DestroySrqResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_destroy_srq_resp", 4);
        public static final Member EVENTS_REPORTED = STRUCT.member("events_reported", 0, 4);

        private DestroySrqResponse() {}
    }

    public static final class Post {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_post_send", 24);
        public static final Member HANDLE = STRUCT.member("qp_handle", 8, 4);
        public static final Member WR_COUNT = STRUCT.member("wr_count", 12, 4);
        public static final Member SGE_COUNT = STRUCT.member("sge_count", 16, 4);
        public static final Member WQE_SIZE = STRUCT.member("wqe_size", 20, 4);

        private Post() {}
    }

    public static final class PostResponse {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_post_send_resp", 4);
        public static final Member BAD_WR = STRUCT.member("bad_wr", 0, 4);

        private PostResponse() {}
    }

    public static final class RecvWr {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_recv_wr", 16);
        public static final Member WR_ID = STRUCT.member("wr_id", 0, 8);
        public static final Member NUM_SGE = STRUCT.member("num_sge", 8, 4);

        private RecvWr() {}
    }

    public static final class SendWr {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_send_wr", 56);
        public static final Member OPCODE = STRUCT.member("opcode", 12, 4);
        public static final Member SEND_FLAGS = STRUCT.member("send_flags", 16, 4);
        public static final Member EX = STRUCT.member("ex", 20, 4);
        public static final Member REMOTE_ADDR = STRUCT.member("wr.rdma.remote_addr", 24, 8);
        public static final Member RKEY = STRUCT.member("wr.rdma.rkey", 32, 4);
        public static final Member COMPARE_ADD = STRUCT.member("wr.atomic.compare_add", 32, 8);
        public static final Member SWAP = STRUCT.member("wr.atomic.swap", 40, 8);
        public static final Member ATOMIC_RKEY = STRUCT.member("wr.atomic.rkey", 48, 4);
        public static final Member AH = STRUCT.member("wr.ud.ah", 24, 4);
        public static final Member REMOTE_QPN = STRUCT.member("wr.ud.remote_qpn", 28, 4);
        public static final Member REMOTE_QKEY = STRUCT.member("wr.ud.remote_qkey", 32, 4);

        private SendWr() {}
    }

    public static final class Sge {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_sge", 16);
        public static final Member ADDR = STRUCT.member("addr", 0, 8);
        public static final Member LENGTH = STRUCT.member("length", 8, 4);
        public static final Member LKEY = STRUCT.member("lkey", 12, 4);

        private Sge() {}
    }
}
