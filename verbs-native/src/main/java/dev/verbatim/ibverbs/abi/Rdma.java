package dev.verbatim.ibverbs.abi;

/** The functions and constants of {@code rdma/rdma_cma.h}. */
public final class Rdma {
    public static final CFunction CREATE_EVENT_CHANNEL =
            declare("struct rdma_event_channel *rdma_create_event_channel(void)");
    public static final CFunction DESTROY_EVENT_CHANNEL =
            declare("void rdma_destroy_event_channel(struct rdma_event_channel *)");
    public static final CFunction CREATE_ID = declare(
            "int rdma_create_id(struct rdma_event_channel *, struct rdma_cm_id **, void *, enum rdma_port_space)");
    public static final CFunction DESTROY_ID = declare("int rdma_destroy_id(struct rdma_cm_id *)");
    public static final CFunction MIGRATE_ID =
            declare("int rdma_migrate_id(struct rdma_cm_id *, struct rdma_event_channel *)");
    public static final CFunction SET_OPTION =
            declare("int rdma_set_option(struct rdma_cm_id *, int, int, void *, size_t)");
    public static final CFunction BIND_ADDR = declare("int rdma_bind_addr(struct rdma_cm_id *, struct sockaddr *)");
    public static final CFunction LISTEN = declare("int rdma_listen(struct rdma_cm_id *, int)");
    public static final CFunction RESOLVE_ADDR =
            declare("int rdma_resolve_addr(struct rdma_cm_id *, struct sockaddr *, struct sockaddr *, int)");
    public static final CFunction RESOLVE_ROUTE = declare("int rdma_resolve_route(struct rdma_cm_id *, int)");
    public static final CFunction INIT_QP_ATTR =
            declare("int rdma_init_qp_attr(struct rdma_cm_id *, struct ibv_qp_attr *, int *)");
    public static final CFunction CONNECT = declare("int rdma_connect(struct rdma_cm_id *, struct rdma_conn_param *)");
    public static final CFunction ACCEPT = declare("int rdma_accept(struct rdma_cm_id *, struct rdma_conn_param *)");
    public static final CFunction REJECT = declare("int rdma_reject(struct rdma_cm_id *, const void *, uint8_t)");
    public static final CFunction ESTABLISH = declare("int rdma_establish(struct rdma_cm_id *)");
    public static final CFunction DISCONNECT = declare("int rdma_disconnect(struct rdma_cm_id *)");
    public static final CFunction GET_CM_EVENT =
            declare("int rdma_get_cm_event(struct rdma_event_channel *, struct rdma_cm_event **)");
    public static final CFunction ACK_CM_EVENT = declare("int rdma_ack_cm_event(struct rdma_cm_event *)");

    public static final int RDMA_CM_EVENT_ADDR_RESOLVED = 0;
    public static final int RDMA_CM_EVENT_ADDR_ERROR = 1;
    public static final int RDMA_CM_EVENT_ROUTE_RESOLVED = 2;
    public static final int RDMA_CM_EVENT_ROUTE_ERROR = 3;
    public static final int RDMA_CM_EVENT_CONNECT_REQUEST = 4;
    public static final int RDMA_CM_EVENT_CONNECT_RESPONSE = 5;
    public static final int RDMA_CM_EVENT_CONNECT_ERROR = 6;
    public static final int RDMA_CM_EVENT_UNREACHABLE = 7;
    public static final int RDMA_CM_EVENT_REJECTED = 8;
    public static final int RDMA_CM_EVENT_ESTABLISHED = 9;
    public static final int RDMA_CM_EVENT_DISCONNECTED = 10;
    public static final int RDMA_CM_EVENT_DEVICE_REMOVAL = 11;

    public static final int RDMA_PS_TCP = 262;

    public static final int RDMA_OPTION_ID = 0;
    public static final int RDMA_OPTION_ID_TOS = 0;

    private Rdma() {}

    private static CFunction declare(String prototype) {
        return CFunction.exported(Library.RDMACM, prototype);
    }
}
