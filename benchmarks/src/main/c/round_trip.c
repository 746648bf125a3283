/*
 * Two processes pass 64 B back and forth, in turns over loopback TCP and by SEND on RC. The client prints the medians of
 * both times in nanoseconds, and that of their ratio.
 *
 *   round_trip server|client
 */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <rdma/rdma_verbs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define CHECK(holds) ((holds) ? (void) 0 : (perror(#holds), exit(1)))

enum { BYTES = 64, TRIPS = 1000, WARM_UP = 40, SAMPLES = 41, PORT = 7471 };

static struct { long out[BYTES / 8], in[BYTES / 8]; } buffers;
static struct rdma_cm_id *id;
static struct ibv_mr *mr;
static int serves, tcp;
static long sent, received;

static void await(struct ibv_cq *cq) {
    struct ibv_wc wc;
    int count;
    while ((count = ibv_poll_cq(cq, 1, &wc)) == 0) {}
    CHECK(count == 1 && wc.status == IBV_WC_SUCCESS);
}

static void post_receive(void) { CHECK(!rdma_post_recv(id, NULL, buffers.in, BYTES, mr)); }

static void put(int by_verbs) {
    buffers.out[0] = sent++;
    if (by_verbs) {
        CHECK(!rdma_post_send(id, NULL, buffers.out, BYTES, mr, 0));
        await(id->send_cq);
    } else {
        CHECK(write(tcp, buffers.out, BYTES) == BYTES);
    }
}

static void take(int by_verbs) {
    long message[BYTES / 8];
    if (by_verbs) {
        await(id->recv_cq);
        message[0] = buffers.in[0];
        post_receive();
    } else {
        CHECK(recv(tcp, message, BYTES, MSG_WAITALL) == BYTES);
    }
    CHECK(message[0] == received++);
}

static double round_trip_nanos(int by_verbs) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int trip = 0; trip < TRIPS; trip++) {
        (serves ? take : put)(by_verbs);
        (serves ? put : take)(by_verbs);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((end.tv_sec - start.tv_sec) * 1e9 + end.tv_nsec - start.tv_nsec) / TRIPS;
}

static int ascending(const void *a, const void *b) { return (*(double *) a > *(double *) b) - (*(double *) a < *(double *) b); }

static double median(double *samples) {
    qsort(samples, SAMPLES, sizeof *samples, ascending);
    return samples[SAMPLES / 2];
}

static void connect_both_ways(void) {
    struct sockaddr_in address = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
    struct rdma_addrinfo hints = {.ai_flags = serves ? RAI_PASSIVE : 0, .ai_port_space = RDMA_PS_TCP}, *found;
    struct ibv_qp_init_attr sizes = {.cap = {1, 1, 1, 1}, .sq_sig_all = 1};
    int on = 1;
    tcp = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(!rdma_getaddrinfo("127.0.0.1", "7471", &hints, &found) && !rdma_create_ep(&id, found, NULL, &sizes));
    if (serves) {
        struct rdma_cm_id *listener = id;
        setsockopt(tcp, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
        CHECK(!bind(tcp, (void *) &address, sizeof address) && !listen(tcp, 1));
        CHECK(!rdma_listen(listener, 1) && !rdma_get_request(listener, &id));
    }
    CHECK(mr = rdma_reg_msgs(id, &buffers, sizeof buffers));
    post_receive();
    CHECK(!(serves ? rdma_accept(id, NULL) : rdma_connect(id, NULL)));
    CHECK(serves ? (tcp = accept(tcp, NULL, NULL)) >= 0 : !connect(tcp, (void *) &address, sizeof address));
    CHECK(!setsockopt(tcp, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on));
}

int main(int argc, char **argv) {
    double verbs[SAMPLES], sockets[SAMPLES], ratios[SAMPLES];
    serves = argc == 2 && strcmp(argv[1], "server") == 0;
    connect_both_ways();
    for (int round = -WARM_UP; round < SAMPLES; round++) {
        int sample = round < 0 ? 0 : round;
        verbs[sample] = round_trip_nanos(1);
        sockets[sample] = round_trip_nanos(0);
        ratios[sample] = verbs[sample] / sockets[sample];
    }
    if (!serves) printf("%.0f %.0f %.2f\n", median(verbs), median(sockets), median(ratios));
    return 0;
}
