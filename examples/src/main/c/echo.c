/*
 * A client sends numbers from one buffer, and a server sends each back. It knows only libibverbs and librdmacm.
 *
 *   echo serve ADDRESS
 *   echo ask ADDRESS
 */
#include <rdma/rdma_verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REQUESTS = 50 };

static struct rdma_cm_id *id;
static struct ibv_mr *region;
static struct {
    long out, in[REQUESTS];
} memory;

static void check(int ok, const char *what) {
    if (!ok) {
        perror(what);
        exit(1);
    }
}

static void await(struct ibv_cq *queue) {
    struct ibv_wc completion;
    int count;
    while ((count = ibv_poll_cq(queue, 1, &completion)) == 0) {}
    check(count == 1, "ibv_poll_cq");
    if (completion.status != IBV_WC_SUCCESS) {
        fprintf(stderr, "a request failed: %s\n", ibv_wc_status_str(completion.status));
        exit(1);
    }
}

static void send_from(long *source) {
    check(!rdma_post_send(id, NULL, source, sizeof *source, region, IBV_SEND_SIGNALED), "rdma_post_send");
}

/* Leaves id connected, with a receive posted for every message. */
static void open_connection(int serves, const char *address) {
    struct rdma_addrinfo hints = {.ai_flags = serves ? RAI_PASSIVE : 0, .ai_port_space = RDMA_PS_TCP}, *found;
    struct ibv_qp_init_attr queues = {
        .cap = {.max_send_wr = REQUESTS, .max_recv_wr = REQUESTS, .max_send_sge = 1, .max_recv_sge = 1}};
    check(!rdma_getaddrinfo(address, "7471", &hints, &found), "rdma_getaddrinfo");
    check(!rdma_create_ep(&id, found, NULL, &queues), "rdma_create_ep");
    rdma_freeaddrinfo(found);
    if (serves) {
        struct rdma_cm_id *listener = id;
        check(!rdma_listen(listener, 1), "rdma_listen");
        check(!rdma_get_request(listener, &id), "rdma_get_request");
    }
    region = rdma_reg_msgs(id, &memory, sizeof memory);
    check(region != NULL, "rdma_reg_msgs");
    for (int n = 0; n < REQUESTS; n++) {
        check(!rdma_post_recv(id, NULL, &memory.in[n], sizeof memory.in[n], region), "rdma_post_recv");
    }
    check(!(serves ? rdma_accept(id, NULL) : rdma_connect(id, NULL)), "connecting");
}

/* Each answer has its own buffer and its own entry in the queues, so none needs to be waited for. */
static void serve(void) {
    for (int n = 0; n < REQUESTS; n++) {
        await(id->recv_cq);
        send_from(&memory.in[n]);
    }
    /* The client leaves once it has the last answer, whose acknowledgement may never come. */
    struct rdma_cm_event *event;
    check(!rdma_get_cm_event(id->channel, &event), "rdma_get_cm_event");
    rdma_ack_cm_event(event);
}

static void ask(void) {
    for (long n = 0; n < REQUESTS; n++) {
        memory.out = n;
        send_from(&memory.out);
        await(id->send_cq); /* Until now the device may read the source again, even after the answer. */
        await(id->recv_cq);
        if (memory.in[n] != n) {
            fprintf(stderr, "%ld came back as %ld\n", n, memory.in[n]);
            exit(1);
        }
    }
    printf("%d numbers came back\n", REQUESTS);
}

int main(int count, char **words) {
    int serves = count == 3 && strcmp(words[1], "serve") == 0;
    if (!serves && (count != 3 || strcmp(words[1], "ask") != 0)) {
        fprintf(stderr, "usage: %s serve|ask ADDRESS\n", words[0]);
        return 2;
    }
    open_connection(serves, words[2]);
    if (serves) {
        serve();
    } else {
        ask();
    }
    rdma_disconnect(id);
    rdma_destroy_ep(id);
    return 0;
}
