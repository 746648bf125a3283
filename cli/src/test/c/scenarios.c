/* Small programs for the tests, chosen by name. Most connect a queue pair to itself. Status 2 is a broken expectation. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <rdma/rdma_verbs.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(holds) ((holds) ? (void) 0 : (fprintf(stderr, "line %d: %s (%m)\n", __LINE__, #holds), exit(2)))

enum { BYTES = 1 << 20, DEPTH = 8, ALL_RIGHTS = 15 };

static struct ibv_context *context;
static struct ibv_pd *pd;
static struct ibv_comp_channel *channel;
static struct ibv_cq *cq;
static struct ibv_srq *srq;
static struct ibv_qp *qp;
static struct ibv_mr *mr;
static char *memory;

static void open_device(void) {
    EXPECT(context = ibv_open_device(*ibv_get_device_list(NULL)));
    EXPECT((pd = ibv_alloc_pd(context)) && (channel = ibv_create_comp_channel(context)));
    EXPECT(cq = ibv_create_cq(context, 2 * DEPTH, NULL, channel, 0));
    memory = mmap((void *) 0x10000000, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    EXPECT(mr = ibv_reg_mr(pd, memory, BYTES, ALL_RIGHTS));
}

static void create(void) {
    struct ibv_qp_init_attr asked = {.send_cq = cq, .recv_cq = cq, .srq = srq, .cap = {DEPTH, DEPTH, 1, 1, 16}, .qp_type = IBV_QPT_RC};
    EXPECT(qp = ibv_create_qp(pd, &asked));
}

static void connect_to_itself(void) {
    struct ibv_port_attr port;
    EXPECT(!ibv_query_port(context, 1, &port));
    struct ibv_qp_attr a = {.qp_state = IBV_QPS_INIT, .port_num = 1, .qp_access_flags = ALL_RIGHTS, .path_mtu = port.active_mtu,
        .dest_qp_num = qp->qp_num, .ah_attr = {.dlid = port.lid, .port_num = 1}, .max_dest_rd_atomic = 1, .max_rd_atomic = 1,
        .min_rnr_timer = 12, .timeout = 12, .retry_cnt = 7, .rnr_retry = 7};
    EXPECT(!ibv_modify_qp(qp, &a, IBV_QP_STATE | IBV_QP_PORT | IBV_QP_PKEY_INDEX | IBV_QP_ACCESS_FLAGS));
    a.qp_state = IBV_QPS_RTR;
    EXPECT(!ibv_modify_qp(qp, &a, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN
        | IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER));
    a.qp_state = IBV_QPS_RTS;
    EXPECT(!ibv_modify_qp(qp, &a, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY
        | IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_CUR_STATE | IBV_QP_PATH_MIG_STATE));
}

static void set_up(void) {
    open_device();
    create();
    connect_to_itself();
}

/* The remote end of a WRITE or an atomic is the middle of the memory. */
static int post(enum ibv_wr_opcode opcode, int offset, int length, int flags) {
    struct ibv_sge sge = {(uintptr_t) memory + offset, length, mr->lkey};
    struct ibv_send_wr wr = {.wr_id = 7, .sg_list = &sge, .num_sge = 1, .opcode = opcode, .send_flags = flags}, *bad;
    wr.wr.atomic.remote_addr = (uintptr_t) memory + BYTES / 2;
    wr.wr.atomic.rkey = mr->rkey;
    wr.wr.atomic.compare_add = opcode == IBV_WR_ATOMIC_FETCH_AND_ADD ? 1 : mr->rkey;
    return ibv_post_send(qp, &wr, &bad);
}

static int receive(int offset) {
    struct ibv_sge sge = {(uintptr_t) memory + offset, 64, mr->lkey};
    struct ibv_recv_wr wr = {.wr_id = 9, .sg_list = &sge, .num_sge = 1}, *bad;
    return srq ? ibv_post_srq_recv(srq, &wr, &bad) : ibv_post_recv(qp, &wr, &bad);
}

static enum ibv_wc_status await(struct ibv_cq *queue) {
    struct ibv_wc wc;
    int count;
    while ((count = ibv_poll_cq(queue, 1, &wc)) == 0) {}
    EXPECT(count == 1);
    return wc.status;
}

static int is_readable(int fd, int millis) { return poll(&(struct pollfd){fd, POLLIN}, 1, millis) == 1; }

/* ---- Hazards */

static void source_changed(void) {
    set_up();
    EXPECT(!post(IBV_WR_RDMA_WRITE, 0, 64, IBV_SEND_SIGNALED));
    memory[0]++;
    await(cq);
}

static void destination_changed(void) {
    set_up();
    EXPECT(!receive(64));
    memory[64]++;
    EXPECT(!post(IBV_WR_SEND, 0, 8, 0));
    await(cq);
}

static void overlapping_destinations(void) {
    set_up();
    EXPECT(!receive(64) && !receive(96) && !receive(100));
}

static void memory_released(void) {
    set_up();
    EXPECT(!receive(64) && !ibv_dereg_mr(mr));
}

static void unmapped(void) {
    set_up();
    munmap(memory + BYTES / 2, BYTES / 2);
    EXPECT(!post(IBV_WR_RDMA_WRITE, 0, 64, IBV_SEND_SIGNALED));
    await(cq);
}

static void send_queue_stuck(void) {
    set_up();
    while (!post(IBV_WR_RDMA_WRITE, 0, 64, 0)) {}
}

static void completion_overrun(void) {
    set_up();
    EXPECT(!ibv_resize_cq(cq, 1));
    EXPECT(!post(IBV_WR_RDMA_WRITE, 0, 8, IBV_SEND_SIGNALED) && !post(IBV_WR_RDMA_WRITE, 0, 8, IBV_SEND_SIGNALED));
    EXPECT(is_readable(context->async_fd, 5000));
}

/* ---- Other mistakes */

static void posts_after_fork(void) {
    set_up();
    if (fork()) {
        wait(NULL);
    } else {
        EXPECT(!post(IBV_WR_RDMA_WRITE, 0, 8, IBV_SEND_SIGNALED) && await(cq) == IBV_WC_SUCCESS);
    }
}

static void no_receive(void) {
    set_up();
    EXPECT(!post(IBV_WR_SEND, 0, 8, IBV_SEND_SIGNALED));
    await(cq);
}

static void shared_queue_in_use(void) {
    open_device();
    EXPECT(srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {DEPTH, 1}}));
    create();
    EXPECT(!receive(64) && !ibv_destroy_qp(qp));
    create();
    EXPECT(!ibv_dereg_mr(mr));
}

/* ---- Right programs */

static void shared_queue_goes_last(void) {
    open_device();
    EXPECT(srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {DEPTH, 1}}));
    create();
    EXPECT(!receive(64) && !ibv_destroy_qp(qp) && !ibv_dereg_mr(mr) && !ibv_destroy_srq(srq));
}

static void posted_receive_is_untouched(void) {
    set_up();
    memset(memory, 5, 64);
    EXPECT(!receive(0));
    for (int n = 0; n < 64; n++) EXPECT(memory[n] == 5);
    munmap(memory, BYTES);
    EXPECT(!ibv_destroy_qp(qp) && !ibv_dereg_mr(mr));
}

static void equal_addresses_in_two_processes(void) {
    int status, turn[2];
    EXPECT(!pipe(turn));
    pid_t child = fork();
    set_up();
    EXPECT(!receive(64));
    EXPECT(child ? read(turn[0], &status, 1) == 1 : write(turn[1], "", 1) == 1);
    memory[0] = child ? 1 : 2;
    usleep(20000);
    EXPECT(!post(IBV_WR_SEND, 0, 8, 0) && await(cq) == IBV_WC_SUCCESS && memory[64] == memory[0]);
    EXPECT(!child || (wait(&status) == child && status == 0));
}

static void refusals(void) {
    struct ibv_qp_attr rts = {.qp_state = IBV_QPS_RTS};
    open_device();
    create();
    EXPECT(receive(0) == EINVAL && post(IBV_WR_SEND, 0, 8, 0) == EINVAL);
    EXPECT(ibv_modify_qp(qp, &rts, IBV_QP_STATE) == EINVAL);
    EXPECT(ibv_dealloc_pd(pd) == EBUSY && ibv_destroy_cq(cq) == EBUSY);
    EXPECT(!ibv_reg_mr(pd, memory, 0, 0) && errno == EINVAL);
    EXPECT(!ibv_reg_mr(pd, memory, 8, IBV_ACCESS_REMOTE_WRITE) && errno == EINVAL);
    EXPECT(!ibv_reg_mr(pd, memory, 2 * BYTES, 0) && errno == EFAULT);
    EXPECT(!ibv_reg_mr(pd, "constant", 8, IBV_ACCESS_LOCAL_WRITE) && errno == EFAULT);
    EXPECT(!ibv_create_cq(context, 1 << 30, NULL, NULL, 0) && errno == EINVAL);
    EXPECT(ibv_attach_mcast(qp, &(union ibv_gid){{0xff}}, 0xc001) == EOPNOTSUPP);
    connect_to_itself();
    EXPECT(post(IBV_WR_TSO, 0, 8, 0) == EINVAL && post(IBV_WR_SEND, 0, 17, IBV_SEND_INLINE) == EINVAL);
    for (int n = 0; n < DEPTH; n++) EXPECT(!receive(64 * (n + 1)));
    EXPECT(receive(0) == ENOMEM);
    EXPECT(!post(IBV_WR_ATOMIC_FETCH_AND_ADD, 0, 4, 0) && await(cq) == IBV_WC_LOC_LEN_ERR && memory[BYTES / 2] == 0);
}

static void events(void) {
    struct ibv_async_event event;
    struct ibv_cq *which;
    void *unused;
    open_device();
    EXPECT(srq = ibv_create_srq(pd, &(struct ibv_srq_init_attr){.attr = {DEPTH, 1}}));
    create();
    connect_to_itself();
    EXPECT(!receive(64) && !receive(128) && !ibv_modify_srq(srq, &(struct ibv_srq_attr){.srq_limit = 2}, IBV_SRQ_LIMIT));
    EXPECT(!ibv_req_notify_cq(cq, 0) && !is_readable(channel->fd, 10) && !post(IBV_WR_SEND, 0, 8, 0));
    EXPECT(!ibv_get_cq_event(channel, &which, &unused) && which == cq);
    ibv_ack_cq_events(cq, 1);
    EXPECT(!ibv_get_async_event(context, &event));
    EXPECT(event.event_type == IBV_EVENT_SRQ_LIMIT_REACHED && event.element.srq == srq);
    ibv_ack_async_event(&event);

    /* Events that were never read go with their object, and its destruction does not wait for them. */
    EXPECT(!ibv_req_notify_cq(cq, 0) && !post(IBV_WR_SEND, 0, 8, 0) && is_readable(channel->fd, 5000));
    EXPECT(!ibv_modify_qp(qp, &(struct ibv_qp_attr){.qp_state = IBV_QPS_ERR}, IBV_QP_STATE));
    EXPECT(is_readable(context->async_fd, 5000));
    EXPECT(!ibv_destroy_qp(qp) && !ibv_destroy_cq(cq));
    EXPECT(!is_readable(channel->fd, 0) && !is_readable(context->async_fd, 0));
}

static void ignore(int number) { (void) number; }

static void signal_ends_a_wait(void) {
    struct rdma_event_channel *events = rdma_create_event_channel();
    struct rdma_cm_event *event;
    struct rdma_cm_id *id;
    EXPECT(!rdma_create_id(events, &id, NULL, RDMA_PS_TCP));
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore}, NULL);
    ualarm(200000, 0);
    EXPECT(rdma_get_cm_event(events, &event) == -1 && errno == EINTR);
    fcntl(events->fd, F_SETFL, O_NONBLOCK);
    EXPECT(rdma_get_cm_event(events, &event) == -1 && errno == EAGAIN);
}

/* ---- Two hosts */

static struct rdma_cm_id *endpoint(int flags) {
    struct rdma_addrinfo hints = {.ai_flags = flags, .ai_port_space = RDMA_PS_TCP}, *address;
    struct ibv_qp_init_attr sizes = {.cap = {DEPTH, DEPTH, 1, 1}, .sq_sig_all = 1};
    struct rdma_cm_id *id;
    EXPECT(!rdma_getaddrinfo("127.0.0.1", "7471", &hints, &address) && !rdma_create_ep(&id, address, NULL, &sizes));
    return id;
}

static void nothing_listens(void) {
    struct rdma_cm_id *id = endpoint(0);
    EXPECT(rdma_connect(id, NULL) == -1 && errno == ECONNREFUSED && id->event->status == 8);
}

/* Offers its memory, and is killed while the peer reads it. */
static void victim(void) {
    struct rdma_cm_id *listener = endpoint(RAI_PASSIVE), *id;
    EXPECT(!rdma_listen(listener, 1) && !rdma_get_request(listener, &id));
    memory = memset(malloc(BYTES), 1, BYTES);
    EXPECT(mr = rdma_reg_read(id, memory, BYTES));
    uint64_t offer[] = {(uintptr_t) memory, mr->rkey};
    EXPECT(!rdma_accept(id, &(struct rdma_conn_param){offer, sizeof offer, .responder_resources = 1}));
    usleep(100000);
    raise(SIGKILL);
}

static void survivor(void) {
    struct rdma_cm_id *id = endpoint(0);
    struct rdma_cm_event *event;
    uint64_t offer[2];
    enum ibv_wc_status status;
    EXPECT(mr = rdma_reg_msgs(id, memory = malloc(BYTES), BYTES));
    EXPECT(!rdma_connect(id, NULL));
    memcpy(offer, id->event->param.conn.private_data, sizeof offer);
    do {
        EXPECT(!rdma_post_read(id, NULL, memory, BYTES, mr, 0, offer[0], offer[1]));
        status = await(id->send_cq);
        EXPECT(status != IBV_WC_SUCCESS || !memchr(memory, 0, BYTES));
    } while (status == IBV_WC_SUCCESS);
    EXPECT(!rdma_get_cm_event(id->channel, &event));
    printf("%s, %s, ", ibv_wc_status_str(status), rdma_event_str(event->event));
    EXPECT(!rdma_ack_cm_event(event) && !rdma_disconnect(id));
    puts(rdma_event_str(id->event->event));
}

int main(int argc, char **argv) {
#define SCENARIO(name) if (argc == 2 && strcmp(argv[1], #name) == 0) return name(), 0
    SCENARIO(source_changed);
    SCENARIO(destination_changed);
    SCENARIO(overlapping_destinations);
    SCENARIO(memory_released);
    SCENARIO(unmapped);
    SCENARIO(send_queue_stuck);
    SCENARIO(completion_overrun);
    SCENARIO(posts_after_fork);
    SCENARIO(no_receive);
    SCENARIO(shared_queue_in_use);
    SCENARIO(shared_queue_goes_last);
    SCENARIO(posted_receive_is_untouched);
    SCENARIO(equal_addresses_in_two_processes);
    SCENARIO(refusals);
    SCENARIO(events);
    SCENARIO(signal_ends_a_wait);
    SCENARIO(nothing_listens);
    SCENARIO(victim);
    SCENARIO(survivor);
    EXPECT(!"a known scenario");
}
