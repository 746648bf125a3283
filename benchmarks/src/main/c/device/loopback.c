/* The data path of loop0: a post copies the bytes, and adds the completions of both ends, before it returns. */
#include "device.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct ibv_wc *add_completion(struct ibv_cq *cq, struct queue_pair *owner, uint64_t id) {
    struct completion_queue *queue = (struct completion_queue *) cq;
    struct ibv_wc *entry = &queue->entries[queue->added++ & queue->mask];
    entry->wr_id = id;
    entry->qp_num = owner->verbs.qp_num;
    entry->status = IBV_WC_SUCCESS;
    entry->wc_flags = 0;
    return entry;
}

/* Uses up one of the peer's receives. */
static enum ibv_wc_status deliver(struct queue_pair *peer, struct ibv_send_wr *request, struct ibv_sge data) {
    struct receive_queue *queue = peer->receives;
    if (queue->taken == queue->added) return IBV_WC_RNR_RETRY_EXC_ERR;
    struct receive *receive = &queue->entries[queue->taken & queue->mask];
    int is_write = request->opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
    if (!is_write && data.length > receive->buffer.length) return IBV_WC_REM_INV_REQ_ERR;
    queue->taken++;
    memcpy((void *) (is_write ? request->wr.rdma.remote_addr : receive->buffer.addr), (void *) data.addr, data.length);

    struct ibv_wc *arrival = add_completion(peer->verbs.recv_cq, peer, receive->id);
    arrival->opcode = is_write ? IBV_WC_RECV_RDMA_WITH_IMM : IBV_WC_RECV;
    arrival->byte_len = data.length;
    if (request->opcode != IBV_WR_SEND) {
        arrival->wc_flags = request->opcode == IBV_WR_SEND_WITH_INV ? IBV_WC_WITH_INV : IBV_WC_WITH_IMM;
        arrival->imm_data = request->imm_data; /* Shares its place with the key to invalidate. */
    }
    return IBV_WC_SUCCESS;
}

static enum ibv_wc_status execute(struct queue_pair *peer, struct ibv_send_wr *request, struct ibv_sge data) {
    switch (request->opcode) {
    case IBV_WR_RDMA_WRITE:
        memcpy((void *) request->wr.rdma.remote_addr, (void *) data.addr, data.length);
        return IBV_WC_SUCCESS;
    case IBV_WR_RDMA_READ:
        memcpy((void *) data.addr, (void *) request->wr.rdma.remote_addr, data.length);
        return IBV_WC_SUCCESS;
    case IBV_WR_RDMA_WRITE_WITH_IMM:
    case IBV_WR_SEND:
    case IBV_WR_SEND_WITH_IMM:
    case IBV_WR_SEND_WITH_INV:
        return deliver(peer, request, data);
    case IBV_WR_BIND_MW:
    case IBV_WR_LOCAL_INV:
        return IBV_WC_SUCCESS;
    default:
        return IBV_WC_LOC_QP_OP_ERR;
    }
}

static enum ibv_wc_opcode completed_as(enum ibv_wr_opcode opcode) {
    switch (opcode) {
    case IBV_WR_RDMA_WRITE:
    case IBV_WR_RDMA_WRITE_WITH_IMM:
        return IBV_WC_RDMA_WRITE;
    case IBV_WR_RDMA_READ:
        return IBV_WC_RDMA_READ;
    case IBV_WR_BIND_MW:
        return IBV_WC_BIND_MW;
    case IBV_WR_LOCAL_INV:
        return IBV_WC_LOCAL_INV;
    default:
        return IBV_WC_SEND;
    }
}

int loopback_post_send(struct ibv_qp *qp, struct ibv_send_wr *request, struct ibv_send_wr **refused) {
    struct queue_pair *self = (struct queue_pair *) qp;
    struct queue_pair *peer = queue_pairs[self->peer_number];
    for (; request; request = request->next) {
        if (request->num_sge > 1) {
            *refused = request;
            return EINVAL;
        }
        struct ibv_sge data = request->num_sge ? *request->sg_list : (struct ibv_sge){0};
        enum ibv_wc_status status = qp->state == IBV_QPS_ERR ? IBV_WC_WR_FLUSH_ERR
                                    : peer                   ? execute(peer, request, data)
                                                             : IBV_WC_RETRY_EXC_ERR;
        if (status != IBV_WC_SUCCESS || request->send_flags & IBV_SEND_SIGNALED) {
            struct ibv_wc *done = add_completion(qp->send_cq, self, request->wr_id);
            done->status = status;
            done->opcode = completed_as(request->opcode);
            done->byte_len = data.length;
        }
    }
    return 0;
}

static int add_receives(struct receive_queue *queue, struct ibv_recv_wr *request, struct ibv_recv_wr **refused) {
    for (; request; request = request->next) {
        if (queue->added - queue->taken > queue->mask) {
            *refused = request;
            return ENOMEM;
        }
        struct receive *receive = &queue->entries[queue->added++ & queue->mask];
        receive->id = request->wr_id;
        receive->buffer = request->num_sge ? *request->sg_list : (struct ibv_sge){0};
    }
    return 0;
}

int loopback_post_recv(struct ibv_qp *qp, struct ibv_recv_wr *request, struct ibv_recv_wr **refused) {
    return add_receives(((struct queue_pair *) qp)->receives, request, refused);
}

int loopback_post_srq_recv(struct ibv_srq *srq, struct ibv_recv_wr *request, struct ibv_recv_wr **refused) {
    return add_receives(&((struct shared_queue *) srq)->receives, request, refused);
}

int loopback_poll_cq(struct ibv_cq *cq, int limit, struct ibv_wc *completions) {
    struct completion_queue *queue = (struct completion_queue *) cq;
    int count = 0;
    for (; queue->taken != queue->added && count < limit; count++) {
        completions[count] = queue->entries[queue->taken++ & queue->mask];
    }
    return count;
}

static int request_event(struct ibv_cq *cq, int solicited_only) { return 0; }

static struct ibv_mw *allocate_window(struct ibv_pd *pd, enum ibv_mw_type type) {
    static uint32_t windows;
    struct ibv_mw *window = calloc(1, sizeof *window);
    window->rkey = ++windows << 8;
    return window;
}

static int free_window(struct ibv_mw *window) {
    free(window);
    return 0;
}

const struct ibv_context_ops loopback_operations = {
    .post_send = loopback_post_send,
    .post_recv = loopback_post_recv,
    .post_srq_recv = loopback_post_srq_recv,
    .poll_cq = loopback_poll_cq,
    .req_notify_cq = request_event,
    .alloc_mw = allocate_window,
    .dealloc_mw = free_window,
};
