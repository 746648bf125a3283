package dev.verbatim.linux.abi;

/** The constants that libibverbs and librdmacm exchange with the kernel. */
public final class Rdma {
    public static final int IB_USER_VERBS_ABI_VERSION = 6;
    public static final long IB_USER_VERBS_CMD_FLAG_EXTENDED = 0x80000000L;
    public static final int IB_USER_VERBS_CMD_COMMAND_MASK = 255;
    public static final int IB_UVERBS_QPF_GRH_REQUIRED = 1;
    public static final int RDMA_USER_CM_ABI_VERSION = 4;

    public static final int IBV_DEVICE_PORT_ACTIVE_EVENT = 1024;
    public static final int IBV_DEVICE_SYS_IMAGE_GUID = 0x800;
    public static final int IBV_DEVICE_RC_RNR_NAK_GEN = 0x1000;
    public static final int IBV_ATOMIC_HCA = 1;
    public static final int IBV_ATOMIC_GLOB = 2;
    public static final int IBV_PORT_DOWN = 1;
    public static final int IBV_PORT_ACTIVE = 4;
    public static final int IBV_LINK_LAYER_INFINIBAND = 1;
    public static final int IBV_LINK_LAYER_ETHERNET = 2;

    public static final int IBV_ACCESS_ZERO_BASED = 32;
    public static final int IBV_ACCESS_ON_DEMAND = 64;
    public static final int IBV_ACCESS_HUGETLB = 128;
    public static final int IBV_ACCESS_RELAXED_ORDERING = 0x100000;
    public static final int IB_UVERBS_ACCESS_OPTIONAL_RANGE = 0x3FF00000;

    public static final int IBV_QP_STATE = 1;
    public static final int IBV_QP_CUR_STATE = 2;
    public static final int IBV_QP_EN_SQD_ASYNC_NOTIFY = 4;
    public static final int IBV_QP_ACCESS_FLAGS = 8;
    public static final int IBV_QP_PKEY_INDEX = 16;
    public static final int IBV_QP_PORT = 32;
    public static final int IBV_QP_QKEY = 64;
    public static final int IBV_QP_AV = 128;
    public static final int IBV_QP_PATH_MTU = 256;
    public static final int IBV_QP_TIMEOUT = 512;
    public static final int IBV_QP_RETRY_CNT = 1024;
    public static final int IBV_QP_RNR_RETRY = 0x800;
    public static final int IBV_QP_RQ_PSN = 0x1000;
    public static final int IBV_QP_MAX_QP_RD_ATOMIC = 0x2000;
    public static final int IBV_QP_ALT_PATH = 0x4000;
    public static final int IBV_QP_MIN_RNR_TIMER = 0x8000;
    public static final int IBV_QP_SQ_PSN = 0x10000;
    public static final int IBV_QP_MAX_DEST_RD_ATOMIC = 0x20000;
    public static final int IBV_QP_PATH_MIG_STATE = 0x40000;
    public static final int IBV_QP_CAP = 0x80000;
    public static final int IBV_QP_DEST_QPN = 0x100000;
    public static final int IBV_SRQ_MAX_WR = 1;
    public static final int IBV_SRQ_LIMIT = 2;

    public static final int IBV_WR_RDMA_WRITE = 0;
    public static final int IBV_WR_RDMA_WRITE_WITH_IMM = 1;
    public static final int IBV_WR_SEND = 2;
    public static final int IBV_WR_SEND_WITH_IMM = 3;
    public static final int IBV_WR_RDMA_READ = 4;
    public static final int IBV_WR_ATOMIC_CMP_AND_SWP = 5;
    public static final int IBV_WR_ATOMIC_FETCH_AND_ADD = 6;
    public static final int IBV_WR_SEND_WITH_INV = 9;
    public static final int IBV_SEND_FENCE = 1;
    public static final int IBV_SEND_SIGNALED = 2;
    public static final int IBV_SEND_SOLICITED = 4;
    public static final int IBV_SEND_INLINE = 8;
    public static final int IBV_WC_GRH = 1;
    public static final int IBV_WC_WITH_IMM = 2;
    public static final int IBV_WC_WITH_INV = 8;

    public static final int IBV_WC_SEND = 0;
    public static final int IBV_WC_RDMA_WRITE = 1;
    public static final int IBV_WC_RDMA_READ = 2;
    public static final int IBV_WC_COMP_SWAP = 3;
    public static final int IBV_WC_FETCH_ADD = 4;
    public static final int IBV_WC_RECV = 128;
    public static final int IBV_WC_RECV_RDMA_WITH_IMM = 129;
    public static final int IBV_QPT_RC = 2;
    public static final int IBV_QPT_UC = 3;
    public static final int IBV_QPT_UD = 4;
    public static final int IBV_MTU_256 = 1;
    public static final int IBV_MTU_4096 = 5;

    public static final int IBV_ACCESS_LOCAL_WRITE = 1;
    public static final int IBV_ACCESS_REMOTE_WRITE = 2;
    public static final int IBV_ACCESS_REMOTE_READ = 4;
    public static final int IBV_ACCESS_REMOTE_ATOMIC = 8;
    public static final int IBV_ACCESS_MW_BIND = 16;

    public static final int RDMA_PS_TCP = 262;
    public static final int RDMA_PS_UDP = 273;
    public static final int RDMA_OPTION_ID = 0;
    public static final int RDMA_OPTION_ID_TOS = 0;
    public static final int RDMA_OPTION_ID_REUSEADDR = 1;
    public static final int RDMA_OPTION_ID_AFONLY = 2;
    public static final int RDMA_OPTION_ID_ACK_TIMEOUT = 3;

    public static final CEnum VERBS = new CEnum("IB_USER_VERBS_CMD_", """
            GET_CONTEXT QUERY_DEVICE QUERY_PORT ALLOC_PD DEALLOC_PD CREATE_AH MODIFY_AH QUERY_AH DESTROY_AH
            REG_MR REG_SMR REREG_MR QUERY_MR DEREG_MR ALLOC_MW BIND_MW DEALLOC_MW CREATE_COMP_CHANNEL CREATE_CQ
            RESIZE_CQ DESTROY_CQ POLL_CQ PEEK_CQ REQ_NOTIFY_CQ CREATE_QP QUERY_QP MODIFY_QP DESTROY_QP POST_SEND
            POST_RECV ATTACH_MCAST DETACH_MCAST CREATE_SRQ MODIFY_SRQ QUERY_SRQ DESTROY_SRQ POST_SRQ_RECV
            OPEN_XRCD CLOSE_XRCD CREATE_XSRQ OPEN_QP
            """);
    public static final CEnum STATES = new CEnum("IBV_QPS_", """
            RESET INIT RTR RTS SQD SQE ERR
            """);
    public static final CEnum STATUSES = new CEnum("IBV_WC_", """
            SUCCESS LOC_LEN_ERR LOC_QP_OP_ERR LOC_EEC_OP_ERR LOC_PROT_ERR WR_FLUSH_ERR MW_BIND_ERR BAD_RESP_ERR
            LOC_ACCESS_ERR REM_INV_REQ_ERR REM_ACCESS_ERR REM_OP_ERR RETRY_EXC_ERR RNR_RETRY_EXC_ERR
            LOC_RDD_VIOL_ERR REM_INV_RD_REQ_ERR REM_ABORT_ERR INV_EECN_ERR INV_EEC_STATE_ERR FATAL_ERR
            RESP_TIMEOUT_ERR GENERAL_ERR
            """);
    public static final CEnum ASYNC_EVENTS = new CEnum("IBV_EVENT_", """
            CQ_ERR QP_FATAL QP_REQ_ERR QP_ACCESS_ERR COMM_EST SQ_DRAINED PATH_MIG PATH_MIG_ERR DEVICE_FATAL
            PORT_ACTIVE PORT_ERR LID_CHANGE PKEY_CHANGE SM_CHANGE SRQ_ERR SRQ_LIMIT_REACHED QP_LAST_WQE_REACHED
            CLIENT_REREGISTER GID_CHANGE
            """);
    public static final CEnum CM_EVENTS = new CEnum("RDMA_CM_EVENT_", """
            ADDR_RESOLVED ADDR_ERROR ROUTE_RESOLVED ROUTE_ERROR CONNECT_REQUEST CONNECT_RESPONSE CONNECT_ERROR
            UNREACHABLE REJECTED ESTABLISHED DISCONNECTED DEVICE_REMOVAL MULTICAST_JOIN MULTICAST_ERROR ADDR_CHANGE
            TIMEWAIT_EXIT
            """);
    public static final CEnum CM_COMMANDS = new CEnum("RDMA_USER_CM_CMD_", """
            CREATE_ID DESTROY_ID BIND_IP RESOLVE_IP RESOLVE_ROUTE QUERY_ROUTE CONNECT LISTEN ACCEPT REJECT
            DISCONNECT INIT_QP_ATTR GET_EVENT GET_OPTION SET_OPTION NOTIFY JOIN_IP_MCAST LEAVE_MCAST MIGRATE_ID
            QUERY BIND RESOLVE_ADDR JOIN_MCAST
            """);

    private Rdma() {}
}
