/*
 * A client sends requests from one buffer, and a server answers each. The client takes the answer as a sign that its
 * buffer is free again. It is not: until the send completes, the device may read it once more.
 *
 *   early_reuse server
 *   early_reuse client [mended]
 */
#include <rdma/rdma_verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REQUESTS = 50 };

static void check(int ok, const char *what) {
    if (!ok) {
        perror(what);
        exit(2);
    }
}

static void await(struct ibv_cq *cq) {
    struct ibv_wc wc;
    int count;
    while ((count = ibv_poll_cq(cq, 1, &wc)) == 0) {}
    check(count == 1 && wc.status == IBV_WC_SUCCESS, "completion");
}

int main(int argc, char **argv) {
    static struct { long out, in[REQUESTS + 1]; } buffers;
    int serves = strcmp(argv[1], "server") == 0, mended = argc > 2;
    struct rdma_addrinfo hints = {.ai_flags = serves ? RAI_PASSIVE : 0, .ai_port_space = RDMA_PS_TCP}, *address;
    struct ibv_qp_init_attr sizes = {.cap = {REQUESTS + 1, REQUESTS + 1, 1, 1}, .sq_sig_all = 1};
    struct rdma_cm_id *id;

    check(!rdma_getaddrinfo("127.0.0.1", "7471", &hints, &address), "rdma_getaddrinfo");
    check(!rdma_create_ep(&id, address, NULL, &sizes), "rdma_create_ep");
    if (serves) {
        struct rdma_cm_id *listener = id;
        check(!rdma_listen(listener, 1) && !rdma_get_request(listener, &id), "rdma_listen");
    }
    struct ibv_mr *mr = rdma_reg_msgs(id, &buffers, sizeof buffers);
    for (int n = 0; n <= REQUESTS; n++) {
        check(mr && !rdma_post_recv(id, NULL, &buffers.in[n], sizeof(long), mr), "rdma_post_recv");
    }
    check(!(serves ? rdma_accept(id, NULL) : rdma_connect(id, NULL)), "connecting");

    for (long n = 0; n < REQUESTS; n++) {
        if (serves) {
            await(id->recv_cq);
        }
        long *source = serves ? &buffers.in[n] : &buffers.out;
        *source = serves ? *source : n;
        check(!rdma_post_send(id, (void *) n, source, sizeof(long), mr, 0), "rdma_post_send");
        if (!serves) {
            await(id->recv_cq);
            check(buffers.in[n] == n, "the answer differs");
            if (mended) {
                await(id->send_cq);
            }
        }
    }
    for (int n = 0; n < REQUESTS && !mended; n++) {
        await(id->send_cq);
    }

    /* Each end stays until the other's sends have completed, since it may have to acknowledge one again. */
    check(!rdma_post_send(id, NULL, NULL, 0, mr, 0), "rdma_post_send");
    await(id->recv_cq);
    struct ibv_wc last;
    while (ibv_poll_cq(id->send_cq, 1, &last) == 0) {}
    return 0;
}
