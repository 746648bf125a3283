/*
 * A libibverbs and a librdmacm for one thread of one process, so that what is left to measure is their caller. They
 * have two devices: loop0 moves bytes by memcpy, and null0 does nothing. Neither checks keys or raises events.
 */
#pragma once

#include <infiniband/verbs.h>

/* Queues are rings whose size is a power of two, and whose indices run freely. */
struct completion_queue {
    struct ibv_cq verbs;
    struct ibv_wc *entries;
    unsigned mask, taken, added;
};

struct receive {
    uint64_t id;
    struct ibv_sge buffer;
};

struct receive_queue {
    struct receive *entries;
    unsigned mask, taken, added;
};

struct shared_queue {
    struct ibv_srq verbs;
    struct receive_queue receives;
};

struct queue_pair {
    struct ibv_qp verbs;
    struct receive_queue own_receives, *receives;
    uint32_t peer_number;
};

enum { MAX_QUEUE_PAIRS = 4096 };

/* By number; null once destroyed. */
extern struct queue_pair *queue_pairs[MAX_QUEUE_PAIRS];
extern struct ibv_device loopback_device;
extern const struct ibv_context_ops loopback_operations, null_operations;
