/*
 * A libibverbs whose one device does nothing: a post notes the request's id, and the next poll completes it. What is
 * left to measure is the binding. scripts/bench builds it as libibverbs.so.1.
 */
#include <infiniband/verbs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#undef ibv_get_device_list
#undef ibv_query_port

static struct ibv_device device = {.name = "null0", .transport_type = IBV_TRANSPORT_IB};
static struct ibv_device *devices[] = {&device, NULL};
static uint64_t posted_id;
static int posted;

int null_post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **refused) {
    posted_id = request->wr_id;
    posted = 1;
    return 0;
}

int null_poll_cq(struct ibv_cq *cq, int limit, struct ibv_wc *completion) {
    if (!posted) return 0;
    posted = 0;
    completion->wr_id = posted_id;
    completion->status = IBV_WC_SUCCESS;
    completion->opcode = IBV_WC_RDMA_WRITE;
    return 1;
}

/* The same work from C, through pointers that the compiler cannot see behind, as ibv_post_send has them. */
int null_loop(int rounds) {
    __typeof__(null_post_send) *volatile post = null_post_send;
    __typeof__(null_poll_cq) *volatile poll = null_poll_cq;
    int completed = 0;
    for (int round = 0; round < rounds; round++) {
        struct ibv_sge buffer = {.length = 64};
        struct ibv_send_wr request, *refused;
        struct ibv_wc completion;
        request.wr_id = round;
        request.next = NULL;
        request.sg_list = &buffer;
        request.num_sge = 1;
        request.opcode = IBV_WR_RDMA_WRITE;
        request.send_flags = IBV_SEND_SIGNALED;
        post(NULL, &request, &refused);
        completed += poll(NULL, 1, &completion);
    }
    return completed;
}

struct ibv_device **ibv_get_device_list(int *count) { return devices; }

void ibv_free_device_list(struct ibv_device **list) {}

struct ibv_context *ibv_open_device(struct ibv_device *opened) {
    struct ibv_context *context = calloc(1, sizeof *context);
    context->ops.post_send = null_post_send;
    context->ops.poll_cq = null_poll_cq;
    context->async_fd = eventfd(0, 0);
    context->num_comp_vectors = 1;
    return context;
}

int ibv_close_device(struct ibv_context *context) {
    close(context->async_fd);
    free(context);
    return 0;
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attributes) {
    *attributes = (struct ibv_device_attr){
        .max_mr_size = 1 << 30, .max_qp_wr = 1024, .max_sge = 4, .max_cqe = 1024, .phys_port_cnt = 1};
    return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *given) {
    struct ibv_port_attr *attributes = (struct ibv_port_attr *) given;
    attributes->state = IBV_PORT_ACTIVE;
    attributes->active_mtu = IBV_MTU_4096;
    attributes->gid_tbl_len = 1;
    attributes->lid = 1;
    attributes->link_layer = IBV_LINK_LAYER_INFINIBAND;
    return 0;
}

ssize_t _ibv_query_gid_table(struct ibv_context *context, struct ibv_gid_entry *entries, size_t most, uint32_t flags,
                             size_t entry_size) {
    entries[0] = (struct ibv_gid_entry){.gid.raw = {0xfe, 0x80, [15] = 1}, .port_num = 1};
    return 1;
}

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context) { return calloc(1, sizeof(struct ibv_pd)); }

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *address, size_t length, uint64_t iova, unsigned int access) {
    return calloc(1, sizeof(struct ibv_mr));
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int depth, void *user, struct ibv_comp_channel *channel,
                             int vector) {
    struct ibv_cq *cq = calloc(1, sizeof *cq);
    cq->cqe = depth;
    return cq;
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attributes) {
    return calloc(1, sizeof(struct ibv_qp));
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attributes, int mask) {
    qp->state = attributes->qp_state;
    return 0;
}

int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attributes, int mask, struct ibv_qp_init_attr *initial) {
    attributes->qp_state = qp->state;
    return 0;
}

static int release(void *object) {
    free(object);
    return 0;
}

int ibv_dealloc_pd(struct ibv_pd *pd) { return release(pd); }

int ibv_dereg_mr(struct ibv_mr *mr) { return release(mr); }

int ibv_destroy_cq(struct ibv_cq *cq) { return release(cq); }

int ibv_destroy_qp(struct ibv_qp *qp) { return release(qp); }
