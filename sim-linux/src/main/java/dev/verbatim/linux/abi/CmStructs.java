package dev.verbatim.linux.abi;

import dev.verbatim.verbs.kernel.CStruct;
import dev.verbatim.verbs.kernel.CStruct.Member;

/** The commands and responses of {@code rdma/rdma_user_cm.h}. */
public final class CmStructs {
    private CmStructs() {}

    public static final class Header {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_cmd_hdr", 8);
        public static final Member CMD = STRUCT.member("cmd", 0, 4);
        public static final Member IN = STRUCT.member("in", 4, 2);
        public static final Member OUT = STRUCT.member("out", 6, 2);

        private Header() {}
    }

    public static final class CreateId {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_create_id", 24);
        public static final Member UID = STRUCT.member("uid", 0, 8);
        public static final Member RESPONSE = STRUCT.member("response", 8, 8);
        public static final Member PS = STRUCT.member("ps", 16, 2);

        private CreateId() {}
    }

    public static final class CreateIdResponse {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_create_id_resp", 4);
        public static final Member ID = STRUCT.member("id", 0, 4);

        private CreateIdResponse() {}
    }

    public static final class DestroyId {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_destroy_id", 16);
        public static final Member RESPONSE = STRUCT.member("response", 0, 8);
        public static final Member ID = STRUCT.member("id", 8, 4);

        private DestroyId() {}
    }

    public static final class DestroyIdResponse {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_destroy_id_resp", 4);
        public static final Member EVENTS_REPORTED = STRUCT.member("events_reported", 0, 4);

        private DestroyIdResponse() {}
    }

    public static final class BindIp {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_bind_ip", 40);
        public static final Member ADDR = STRUCT.member("addr", 8, 28);
        public static final Member ID = STRUCT.member("id", 36, 4);

        private BindIp() {}
    }

    public static final class ResolveIp {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_resolve_ip", 64);
        public static final Member SRC_ADDR = STRUCT.member("src_addr", 0, 28);
        public static final Member DST_ADDR = STRUCT.member("dst_addr", 28, 28);
        public static final Member ID = STRUCT.member("id", 56, 4);

        private ResolveIp() {}
    }

    public static final class ResolveRoute {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_resolve_route", 8);
        public static final Member ID = STRUCT.member("id", 0, 4);

        private ResolveRoute() {}
    }

    public static final class Query {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_query", 16);
        public static final Member RESPONSE = STRUCT.member("response", 0, 8);
        public static final Member ID = STRUCT.member("id", 8, 4);

        private Query() {}
    }

    public static final class QueryRouteResponse {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_query_route_resp", 208);
        public static final Member NODE_GUID = STRUCT.member("node_guid", 0, 8);
        public static final Member PATH = STRUCT.member("ib_route[0]", 8, 64);
        public static final Member SRC_ADDR = STRUCT.member("src_addr", 136, 28);
        public static final Member DST_ADDR = STRUCT.member("dst_addr", 164, 28);
        public static final Member NUM_PATHS = STRUCT.member("num_paths", 192, 4);
        public static final Member PORT_NUM = STRUCT.member("port_num", 196, 1);
        public static final Member IBDEV_INDEX = STRUCT.member("ibdev_index", 200, 4);

        private QueryRouteResponse() {}
    }

    public static final class PathRecord {
        public static final CStruct STRUCT = new CStruct("ib_user_path_rec", 64);
        public static final Member DGID = STRUCT.member("dgid", 0, 16);
        public static final Member SGID = STRUCT.member("sgid", 16, 16);
        public static final Member DLID = STRUCT.member("dlid", 32, 2);
        public static final Member SLID = STRUCT.member("slid", 34, 2);
        public static final Member REVERSIBLE = STRUCT.member("reversible", 44, 4);
        public static final Member MTU = STRUCT.member("mtu", 48, 4);
        public static final Member PKEY = STRUCT.member("pkey", 52, 2);
        public static final Member HOP_LIMIT = STRUCT.member("hop_limit", 54, 1);
        public static final Member TRAFFIC_CLASS = STRUCT.member("traffic_class", 55, 1);

        private PathRecord() {}
    }

    public static final class ConnParam {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_conn_param", 272);
        public static final Member QP_NUM = STRUCT.member("qp_num", 0, 4);
        public static final Member PRIVATE_DATA = STRUCT.member("private_data", 8, 256);
        public static final Member PRIVATE_DATA_LEN = STRUCT.member("private_data_len", 264, 1);
        public static final Member SRQ = STRUCT.member("srq", 265, 1);
        public static final Member RESPONDER_RESOURCES = STRUCT.member("responder_resources", 266, 1);
        public static final Member INITIATOR_DEPTH = STRUCT.member("initiator_depth", 267, 1);
        public static final Member RETRY_COUNT = STRUCT.member("retry_count", 269, 1);
        public static final Member RNR_RETRY_COUNT = STRUCT.member("rnr_retry_count", 270, 1);
        public static final Member VALID = STRUCT.member("valid", 271, 1);

        private ConnParam() {}
    }

    public static final class UdParam {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_ud_param", 304);
        public static final Member QP_NUM = STRUCT.member("qp_num", 0, 4);
        public static final Member QKEY = STRUCT.member("qkey", 4, 4);
        public static final Member AH_ATTR = STRUCT.member("ah_attr", 8, 32);
        public static final Member PRIVATE_DATA = STRUCT.member("private_data", 40, 256);
        public static final Member PRIVATE_DATA_LEN = STRUCT.member("private_data_len", 296, 1);

        private UdParam() {}
    }

    public static final class Connect {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_connect", 288);
        public static final Member CONN_PARAM = STRUCT.member("conn_param", 0, 272);
        public static final Member ID = STRUCT.member("id", 272, 4);
        public static final Member ECE = STRUCT.member("ece", 280, 8);

        private Connect() {}
    }

    public static final class Listen {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_listen", 8);
        public static final Member ID = STRUCT.member("id", 0, 4);
        public static final Member BACKLOG = STRUCT.member("backlog", 4, 4);

        private Listen() {}
    }

    public static final class Accept {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_accept", 296);
        public static final Member UID = STRUCT.member("uid", 0, 8);
        public static final Member CONN_PARAM = STRUCT.member("conn_param", 8, 272);
        public static final Member ID = STRUCT.member("id", 280, 4);
        public static final Member ECE = STRUCT.member("ece", 288, 8);

        private Accept() {}
    }

    public static final class Reject {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_reject", 264);
        public static final Member ID = STRUCT.member("id", 0, 4);
        public static final Member PRIVATE_DATA_LEN = STRUCT.member("private_data_len", 4, 1);
        public static final Member PRIVATE_DATA = STRUCT.member("private_data", 8, 256);

        private Reject() {}
    }

    public static final class Disconnect {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_disconnect", 4);
        public static final Member ID = STRUCT.member("id", 0, 4);

        private Disconnect() {}
    }

    public static final class InitQpAttr {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_init_qp_attr", 16);
        public static final Member RESPONSE = STRUCT.member("response", 0, 8);
        public static final Member ID = STRUCT.member("id", 8, 4);
        public static final Member QP_STATE = STRUCT.member("qp_state", 12, 4);

        private InitQpAttr() {}
    }

    public static final class QpAttr {
        public static final CStruct STRUCT = new CStruct("ib_uverbs_qp_attr", 144);
        public static final Member QP_ATTR_MASK = STRUCT.member("qp_attr_mask", 0, 4);
        public static final Member QP_STATE = STRUCT.member("qp_state", 4, 4);
        public static final Member PATH_MTU = STRUCT.member("path_mtu", 12, 4);
        public static final Member QKEY = STRUCT.member("qkey", 20, 4);
        public static final Member RQ_PSN = STRUCT.member("rq_psn", 24, 4);
        public static final Member SQ_PSN = STRUCT.member("sq_psn", 28, 4);
        public static final Member DEST_QP_NUM = STRUCT.member("dest_qp_num", 32, 4);
        public static final Member QP_ACCESS_FLAGS = STRUCT.member("qp_access_flags", 36, 4);
        public static final Member AH_ATTR = STRUCT.member("ah_attr", 40, 32);
        public static final Member MAX_RD_ATOMIC = STRUCT.member("max_rd_atomic", 130, 1);
        public static final Member MAX_DEST_RD_ATOMIC = STRUCT.member("max_dest_rd_atomic", 131, 1);
        public static final Member PORT_NUM = STRUCT.member("port_num", 133, 1);
        public static final Member TIMEOUT = STRUCT.member("timeout", 134, 1);
        public static final Member RETRY_CNT = STRUCT.member("retry_cnt", 135, 1);
        public static final Member RNR_RETRY = STRUCT.member("rnr_retry", 136, 1);

        private QpAttr() {}
    }

    public static final class GetEvent {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_get_event", 8);
        public static final Member RESPONSE = STRUCT.member("response", 0, 8);

        private GetEvent() {}
    }

    public static final class EventResponse {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_event_resp", 336);
        public static final Member UID = STRUCT.member("uid", 0, 8);
        public static final Member ID = STRUCT.member("id", 8, 4);
        public static final Member EVENT = STRUCT.member("event", 12, 4);
        public static final Member STATUS = STRUCT.member("status", 16, 4);
        public static final Member PARAM = STRUCT.member("param", 20, 304);
        public static final Member RESERVED = STRUCT.member("reserved", 324, 4);

        private EventResponse() {}
    }

    public static final class SetOption {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_set_option", 24);
        public static final Member OPTVAL = STRUCT.member("optval", 0, 8);
        public static final Member ID = STRUCT.member("id", 8, 4);
        public static final Member LEVEL = STRUCT.member("level", 12, 4);
        public static final Member OPTNAME = STRUCT.member("optname", 16, 4);
        public static final Member OPTLEN = STRUCT.member("optlen", 20, 4);

        private SetOption() {}
    }

    public static final class Notify {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_notify", 8);
        public static final Member ID = STRUCT.member("id", 0, 4);
        public static final Member EVENT = STRUCT.member("event", 4, 4);

        private Notify() {}
    }

    public static final class MigrateId {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_migrate_id", 16);
        public static final Member RESPONSE = STRUCT.member("response", 0, 8);
        public static final Member ID = STRUCT.member("id", 8, 4);
        public static final Member FD = STRUCT.member("fd", 12, 4);

        private MigrateId() {}
    }

    public static final class MigrateResponse {
        public static final CStruct STRUCT = new CStruct("rdma_ucm_migrate_resp", 4);
        public static final Member EVENTS_REPORTED = STRUCT.member("events_reported", 0, 4);

        private MigrateResponse() {}
    }
}
