/* The data path of null0: a post notes the request's id, and the next poll completes it. */
#include "device.h"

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

const struct ibv_context_ops null_operations = {.post_send = null_post_send, .poll_cq = null_poll_cq};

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
