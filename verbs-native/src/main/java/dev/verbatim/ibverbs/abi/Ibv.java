package dev.verbatim.ibverbs.abi;

/** The functions and constants of {@code infiniband/verbs.h}. */
public final class Ibv {
    public static final CFunction FORK_INIT = declare("int ibv_fork_init(void)");
    public static final CFunction IS_FORK_INITIALIZED = declare("enum ibv_fork_status ibv_is_fork_initialized(void)");
    public static final CFunction GET_DEVICE_LIST = declare("struct ibv_device **ibv_get_device_list(int *)");
    public static final CFunction FREE_DEVICE_LIST = declare("void ibv_free_device_list(struct ibv_device **)");
    public static final CFunction OPEN_DEVICE = declare("struct ibv_context *ibv_open_device(struct ibv_device *)");
    public static final CFunction CLOSE_DEVICE = declare("int ibv_close_device(struct ibv_context *)");
    public static final CFunction QUERY_DEVICE =
            declare("int ibv_query_device(struct ibv_context *, struct ibv_device_attr *)");
    public static final CFunction QUERY_PORT =
            declare("int ibv_query_port(struct ibv_context *, uint8_t, struct _compat_ibv_port_attr *)");
    public static final CFunction QUERY_GID_TABLE = declare(
            "ssize_t _ibv_query_gid_table(struct ibv_context *, struct ibv_gid_entry *, size_t, uint32_t, size_t)");
    public static final CFunction GET_ASYNC_EVENT =
            declare("int ibv_get_async_event(struct ibv_context *, struct ibv_async_event *)");
    public static final CFunction ACK_ASYNC_EVENT = declare("void ibv_ack_async_event(struct ibv_async_event *)");
    public static final CFunction ALLOC_PD = declare("struct ibv_pd *ibv_alloc_pd(struct ibv_context *)");
    public static final CFunction DEALLOC_PD = declare("int ibv_dealloc_pd(struct ibv_pd *)");
    public static final CFunction REG_MR_IOVA2 =
            declare("struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *, void *, size_t, uint64_t, unsigned int)");
    public static final CFunction DEREG_MR = declare("int ibv_dereg_mr(struct ibv_mr *)");
    public static final CFunction CREATE_COMP_CHANNEL =
            declare("struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *)");
    public static final CFunction DESTROY_COMP_CHANNEL =
            declare("int ibv_destroy_comp_channel(struct ibv_comp_channel *)");
    public static final CFunction GET_CQ_EVENT =
            declare("int ibv_get_cq_event(struct ibv_comp_channel *, struct ibv_cq **, void **)");
    public static final CFunction ACK_CQ_EVENTS = declare("void ibv_ack_cq_events(struct ibv_cq *, unsigned int)");
    public static final CFunction CREATE_CQ =
            declare("struct ibv_cq *ibv_create_cq(struct ibv_context *, int, void *, struct ibv_comp_channel *, int)");
    public static final CFunction DESTROY_CQ = declare("int ibv_destroy_cq(struct ibv_cq *)");
    public static final CFunction CREATE_SRQ =
            declare("struct ibv_srq *ibv_create_srq(struct ibv_pd *, struct ibv_srq_init_attr *)");
    public static final CFunction MODIFY_SRQ =
            declare("int ibv_modify_srq(struct ibv_srq *, struct ibv_srq_attr *, int)");
    public static final CFunction QUERY_SRQ = declare("int ibv_query_srq(struct ibv_srq *, struct ibv_srq_attr *)");
    public static final CFunction DESTROY_SRQ = declare("int ibv_destroy_srq(struct ibv_srq *)");
    public static final CFunction CREATE_QP =
            declare("struct ibv_qp *ibv_create_qp(struct ibv_pd *, struct ibv_qp_init_attr *)");
    public static final CFunction MODIFY_QP = declare("int ibv_modify_qp(struct ibv_qp *, struct ibv_qp_attr *, int)");
    public static final CFunction QUERY_QP =
            declare("int ibv_query_qp(struct ibv_qp *, struct ibv_qp_attr *, int, struct ibv_qp_init_attr *)");
    public static final CFunction QUERY_QP_DATA_IN_ORDER =
            declare("int ibv_query_qp_data_in_order(struct ibv_qp *, enum ibv_wr_opcode, uint32_t)");
    public static final CFunction DESTROY_QP = declare("int ibv_destroy_qp(struct ibv_qp *)");
    public static final CFunction CREATE_AH =
            declare("struct ibv_ah *ibv_create_ah(struct ibv_pd *, struct ibv_ah_attr *)");
    public static final CFunction DESTROY_AH = declare("int ibv_destroy_ah(struct ibv_ah *)");
    public static final CFunction ALLOC_MW =
            CFunction.operation("struct ibv_mw *alloc_mw(struct ibv_pd *, enum ibv_mw_type)");
    public static final CFunction DEALLOC_MW = CFunction.operation("int dealloc_mw(struct ibv_mw *)");

    public static final int IBV_TRANSPORT_IB = 0;

    public static final int IBV_GID_TYPE_ROCE_V1 = 1;
    public static final int IBV_GID_TYPE_ROCE_V2 = 2;

    public static final int IBV_DEVICE_MEM_WINDOW_TYPE_2A = 1 << 23;
    public static final int IBV_DEVICE_MEM_WINDOW_TYPE_2B = 1 << 24;
    public static final int IBV_ATOMIC_NONE = 0;
    public static final int IBV_ATOMIC_GLOB = 2;
    public static final int IBV_FORK_DISABLED = 0;

    public static final int IBV_PORT_INIT = 2;
    public static final int IBV_PORT_ARMED = 3;
    public static final int IBV_PORT_ACTIVE = 4;
    public static final int IBV_PORT_ACTIVE_DEFER = 5;
    public static final int IBV_LINK_LAYER_ETHERNET = 2;
    public static final int IBV_QPF_GRH_REQUIRED = 1;

    public static final int IBV_MTU_256 = 1;
    public static final int IBV_MTU_512 = 2;
    public static final int IBV_MTU_1024 = 3;
    public static final int IBV_MTU_2048 = 4;
    public static final int IBV_MTU_4096 = 5;

    public static final int IBV_EVENT_CQ_ERR = 0;
    public static final int IBV_EVENT_QP_FATAL = 1;
    public static final int IBV_EVENT_QP_REQ_ERR = 2;
    public static final int IBV_EVENT_QP_ACCESS_ERR = 3;
    public static final int IBV_EVENT_COMM_EST = 4;
    public static final int IBV_EVENT_SQ_DRAINED = 5;
    public static final int IBV_EVENT_DEVICE_FATAL = 8;
    public static final int IBV_EVENT_PORT_ACTIVE = 9;
    public static final int IBV_EVENT_PORT_ERR = 10;
    public static final int IBV_EVENT_LID_CHANGE = 11;
    public static final int IBV_EVENT_PKEY_CHANGE = 12;
    public static final int IBV_EVENT_SM_CHANGE = 13;
    public static final int IBV_EVENT_SRQ_ERR = 14;
    public static final int IBV_EVENT_SRQ_LIMIT_REACHED = 15;
    public static final int IBV_EVENT_QP_LAST_WQE_REACHED = 16;
    public static final int IBV_EVENT_CLIENT_REREGISTER = 17;
    public static final int IBV_EVENT_GID_CHANGE = 18;

    public static final int IBV_ACCESS_LOCAL_WRITE = 1;
    public static final int IBV_ACCESS_REMOTE_WRITE = 1 << 1;
    public static final int IBV_ACCESS_REMOTE_READ = 1 << 2;
    public static final int IBV_ACCESS_REMOTE_ATOMIC = 1 << 3;
    public static final int IBV_ACCESS_MW_BIND = 1 << 4;
    public static final int IBV_ACCESS_RELAXED_ORDERING = 1 << 20;

    public static final int IBV_MW_TYPE_2 = 2;
    public static final int IBV_SRQ_LIMIT = 2;

    public static final int IBV_QPT_RC = 2;
    public static final int IBV_QPT_UC = 3;
    public static final int IBV_QPT_UD = 4;

    public static final int IBV_QPS_RESET = 0;
    public static final int IBV_QPS_INIT = 1;
    public static final int IBV_QPS_RTR = 2;
    public static final int IBV_QPS_RTS = 3;
    public static final int IBV_QPS_SQD = 4;
    public static final int IBV_QPS_SQE = 5;
    public static final int IBV_QPS_ERR = 6;

    public static final int IBV_QP_STATE = 1;
    public static final int IBV_QP_EN_SQD_ASYNC_NOTIFY = 1 << 2;
    public static final int IBV_QP_ACCESS_FLAGS = 1 << 3;
    public static final int IBV_QP_PKEY_INDEX = 1 << 4;
    public static final int IBV_QP_PORT = 1 << 5;
    public static final int IBV_QP_QKEY = 1 << 6;
    public static final int IBV_QP_AV = 1 << 7;
    public static final int IBV_QP_PATH_MTU = 1 << 8;
    public static final int IBV_QP_TIMEOUT = 1 << 9;
    public static final int IBV_QP_RETRY_CNT = 1 << 10;
    public static final int IBV_QP_RNR_RETRY = 1 << 11;
    public static final int IBV_QP_RQ_PSN = 1 << 12;
    public static final int IBV_QP_MAX_QP_RD_ATOMIC = 1 << 13;
    public static final int IBV_QP_MIN_RNR_TIMER = 1 << 15;
    public static final int IBV_QP_SQ_PSN = 1 << 16;
    public static final int IBV_QP_MAX_DEST_RD_ATOMIC = 1 << 17;
    public static final int IBV_QP_DEST_QPN = 1 << 20;

    public static final int IBV_WR_RDMA_WRITE = 0;
    public static final int IBV_WR_RDMA_WRITE_WITH_IMM = 1;
    public static final int IBV_WR_SEND = 2;
    public static final int IBV_WR_SEND_WITH_IMM = 3;
    public static final int IBV_WR_RDMA_READ = 4;
    public static final int IBV_WR_ATOMIC_CMP_AND_SWP = 5;
    public static final int IBV_WR_ATOMIC_FETCH_AND_ADD = 6;
    public static final int IBV_WR_LOCAL_INV = 7;
    public static final int IBV_WR_BIND_MW = 8;
    public static final int IBV_WR_SEND_WITH_INV = 9;

    public static final int IBV_SEND_FENCE = 1;
    public static final int IBV_SEND_SIGNALED = 1 << 1;
    public static final int IBV_SEND_SOLICITED = 1 << 2;
    public static final int IBV_SEND_INLINE = 1 << 3;

    public static final int IBV_WC_SUCCESS = 0;
    public static final int IBV_WC_LOC_LEN_ERR = 1;
    public static final int IBV_WC_LOC_QP_OP_ERR = 2;
    public static final int IBV_WC_LOC_PROT_ERR = 4;
    public static final int IBV_WC_WR_FLUSH_ERR = 5;
    public static final int IBV_WC_MW_BIND_ERR = 6;
    public static final int IBV_WC_BAD_RESP_ERR = 7;
    public static final int IBV_WC_LOC_ACCESS_ERR = 8;
    public static final int IBV_WC_REM_INV_REQ_ERR = 9;
    public static final int IBV_WC_REM_ACCESS_ERR = 10;
    public static final int IBV_WC_REM_OP_ERR = 11;
    public static final int IBV_WC_RETRY_EXC_ERR = 12;
    public static final int IBV_WC_RNR_RETRY_EXC_ERR = 13;
    public static final int IBV_WC_REM_ABORT_ERR = 16;
    public static final int IBV_WC_FATAL_ERR = 19;
    public static final int IBV_WC_RESP_TIMEOUT_ERR = 20;

    public static final int IBV_WC_SEND = 0;
    public static final int IBV_WC_RDMA_WRITE = 1;
    public static final int IBV_WC_RDMA_READ = 2;
    public static final int IBV_WC_COMP_SWAP = 3;
    public static final int IBV_WC_FETCH_ADD = 4;
    public static final int IBV_WC_BIND_MW = 5;
    public static final int IBV_WC_LOCAL_INV = 6;
    public static final int IBV_WC_RECV = 128;
    public static final int IBV_WC_RECV_RDMA_WITH_IMM = 129;

    public static final int IBV_WC_GRH = 1;
    public static final int IBV_WC_WITH_IMM = 1 << 1;
    public static final int IBV_WC_WITH_INV = 1 << 3;

    private Ibv() {}

    private static CFunction declare(String prototype) {
        return CFunction.exported(Library.IBVERBS, prototype);
    }
}
