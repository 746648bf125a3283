/* The functions of libibverbs that create, describe and destroy things. Both devices share them. */
#include "device.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#undef ibv_get_device_list
#undef ibv_query_port

enum { FIRST_QUEUE_PAIR = 2, MAX_DEPTH = 1 << 16 };

struct queue_pair *queue_pairs[MAX_QUEUE_PAIRS];
struct ibv_device loopback_device = {.name = "loop0", .transport_type = IBV_TRANSPORT_IB};
static struct ibv_device null_device = {.name = "null0", .transport_type = IBV_TRANSPORT_IB};

static int release(void *object) {
    free(object);
    return 0;
}

static unsigned mask_for(unsigned depth) {
    unsigned size = 1;
    while (size < depth) size *= 2;
    return size - 1;
}

static struct receive_queue new_receive_queue(unsigned depth) {
    unsigned mask = mask_for(depth);
    return (struct receive_queue){.entries = calloc(mask + 1, sizeof(struct receive)), .mask = mask};
}

struct ibv_device **ibv_get_device_list(int *count) {
    static struct ibv_device *devices[] = {&loopback_device, &null_device, NULL};
    if (count) *count = 2;
    return devices;
}

void ibv_free_device_list(struct ibv_device **list) {}

struct ibv_context *ibv_open_device(struct ibv_device *device) {
    struct ibv_context *context = calloc(1, sizeof *context);
    context->device = device;
    context->ops = device == &loopback_device ? loopback_operations : null_operations;
    context->async_fd = eventfd(0, 0);
    context->num_comp_vectors = 1;
    return context;
}

int ibv_close_device(struct ibv_context *context) {
    close(context->async_fd);
    return release(context);
}

int ibv_query_device(struct ibv_context *context, struct ibv_device_attr *attributes) {
    *attributes = (struct ibv_device_attr){
        .device_cap_flags = context->ops.alloc_mw ? IBV_DEVICE_MEM_WINDOW_TYPE_2B : 0,
        .phys_port_cnt = 1,
        .max_mr = 1 << 20,
        .max_mr_size = 1L << 40,
        .max_cq = MAX_QUEUE_PAIRS,
        .max_cqe = MAX_DEPTH,
        .max_qp = MAX_QUEUE_PAIRS - FIRST_QUEUE_PAIR,
        .max_qp_wr = MAX_DEPTH,
        .max_qp_rd_atom = 16,
        .max_qp_init_rd_atom = 16,
        .max_sge = 1,
        .max_srq = MAX_QUEUE_PAIRS,
        .max_srq_wr = MAX_DEPTH,
        .max_srq_sge = 1,
    };
    return 0;
}

int ibv_query_port(struct ibv_context *context, uint8_t port, struct _compat_ibv_port_attr *given) {
    struct ibv_port_attr *attributes = (struct ibv_port_attr *) given;
    attributes->state = IBV_PORT_ACTIVE;
    attributes->active_mtu = IBV_MTU_4096;
    attributes->max_msg_sz = 1 << 30;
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

int ibv_dealloc_pd(struct ibv_pd *pd) { return release(pd); }

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *address, size_t length, uint64_t iova, unsigned int access) {
    static uint32_t regions;
    struct ibv_mr *region = calloc(1, sizeof *region);
    /* The top bit sets these keys apart from those of windows. */
    region->lkey = region->rkey = 1u << 31 | ++regions;
    return region;
}

int ibv_dereg_mr(struct ibv_mr *mr) { return release(mr); }

struct ibv_comp_channel *ibv_create_comp_channel(struct ibv_context *context) {
    struct ibv_comp_channel *channel = calloc(1, sizeof *channel);
    channel->fd = eventfd(0, 0);
    return channel;
}

int ibv_destroy_comp_channel(struct ibv_comp_channel *channel) {
    close(channel->fd);
    return release(channel);
}

struct ibv_cq *ibv_create_cq(struct ibv_context *context, int depth, void *user, struct ibv_comp_channel *channel,
                             int vector) {
    struct completion_queue *queue = calloc(1, sizeof *queue);
    queue->verbs.cqe = depth;
    queue->mask = mask_for(depth);
    queue->entries = calloc(queue->mask + 1, sizeof *queue->entries);
    return &queue->verbs;
}

int ibv_destroy_cq(struct ibv_cq *cq) {
    free(((struct completion_queue *) cq)->entries);
    return release(cq);
}

struct ibv_srq *ibv_create_srq(struct ibv_pd *pd, struct ibv_srq_init_attr *attributes) {
    struct shared_queue *queue = calloc(1, sizeof *queue);
    queue->receives = new_receive_queue(attributes->attr.max_wr);
    return &queue->verbs;
}

int ibv_modify_srq(struct ibv_srq *srq, struct ibv_srq_attr *attributes, int mask) { return 0; }

int ibv_destroy_srq(struct ibv_srq *srq) {
    free(((struct shared_queue *) srq)->receives.entries);
    return release(srq);
}

struct ibv_qp *ibv_create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *attributes) {
    static uint32_t next_number = FIRST_QUEUE_PAIR;
    if (next_number == MAX_QUEUE_PAIRS) {
        errno = ENOMEM;
        return NULL;
    }
    struct queue_pair *created = calloc(1, sizeof *created);
    created->verbs.qp_num = next_number;
    created->verbs.send_cq = attributes->send_cq;
    created->verbs.recv_cq = attributes->recv_cq;
    created->own_receives = new_receive_queue(attributes->cap.max_recv_wr);
    created->receives = attributes->srq ? &((struct shared_queue *) attributes->srq)->receives : &created->own_receives;
    queue_pairs[next_number++] = created;
    return &created->verbs;
}

int ibv_modify_qp(struct ibv_qp *qp, struct ibv_qp_attr *attributes, int mask) {
    if (mask & IBV_QP_DEST_QPN) {
        if (attributes->dest_qp_num >= MAX_QUEUE_PAIRS) return EINVAL;
        ((struct queue_pair *) qp)->peer_number = attributes->dest_qp_num;
    }
    qp->state = attributes->qp_state;
    return 0;
}

int ibv_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attributes, int mask, struct ibv_qp_init_attr *initial) {
    attributes->qp_state = qp->state;
    return 0;
}

/* Nobody can see a copy half done, since there is one thread. */
int ibv_query_qp_data_in_order(struct ibv_qp *qp, enum ibv_wr_opcode opcode, uint32_t flags) { return 1; }

int ibv_destroy_qp(struct ibv_qp *qp) {
    queue_pairs[qp->qp_num] = NULL;
    free(((struct queue_pair *) qp)->own_receives.entries);
    return release(qp);
}
