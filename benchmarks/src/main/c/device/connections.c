/* The functions of librdmacm. Every address leads to loop0, and every connection to the latest listener. */
#include "device.h"

#include <errno.h>
#include <rdma/rdma_cma.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct event {
    struct rdma_cm_event cm;
    struct event *next;
    char private_data[UINT8_MAX];
};

/* Its descriptor counts the events in its list. */
struct channel {
    struct rdma_event_channel cm;
    struct event *oldest;
};

struct identifier {
    struct rdma_cm_id cm;
    struct identifier *peer;
    uint32_t queue_pair_number;
};

static struct rdma_cm_id *listener;

static struct identifier *identifier_of(struct rdma_cm_id *id) { return (struct identifier *) id; }

static int fail(int error) {
    errno = error;
    return -1;
}

static int report(struct rdma_cm_id *id, enum rdma_cm_event_type type, const struct rdma_conn_param *parameters) {
    struct event *event = calloc(1, sizeof *event);
    event->cm.id = id;
    event->cm.event = type;
    if (parameters) {
        event->cm.param.conn = *parameters;
        event->cm.param.conn.private_data =
            memcpy(event->private_data, parameters->private_data, parameters->private_data_len);
    }
    struct event **last = &((struct channel *) id->channel)->oldest;
    while (*last) last = &(*last)->next;
    *last = event;
    return eventfd_write(id->channel->fd, 1);
}

static int report_to_peer(struct rdma_cm_id *id, enum rdma_cm_event_type type,
                          const struct rdma_conn_param *parameters) {
    struct identifier *peer = identifier_of(id)->peer;
    return peer ? report(&peer->cm, type, parameters) : fail(EINVAL);
}

static void store_address(struct sockaddr_storage *storage, const struct sockaddr *address) {
    memcpy(storage, address, address->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6));
}

struct rdma_event_channel *rdma_create_event_channel(void) {
    struct channel *channel = calloc(1, sizeof *channel);
    channel->cm.fd = eventfd(0, EFD_SEMAPHORE);
    return &channel->cm;
}

void rdma_destroy_event_channel(struct rdma_event_channel *channel) {
    close(channel->fd);
    free(channel);
}

int rdma_get_cm_event(struct rdma_event_channel *given, struct rdma_cm_event **event) {
    struct channel *channel = (struct channel *) given;
    eventfd_t one;
    if (eventfd_read(given->fd, &one) != 0) return -1;
    *event = &channel->oldest->cm;
    channel->oldest = channel->oldest->next;
    return 0;
}

int rdma_ack_cm_event(struct rdma_cm_event *event) {
    free(event);
    return 0;
}

int rdma_create_id(struct rdma_event_channel *channel, struct rdma_cm_id **id, void *user, enum rdma_port_space space) {
    static struct ibv_context context = {.device = &loopback_device};
    struct identifier *created = calloc(1, sizeof *created);
    created->cm = (struct rdma_cm_id){.channel = channel, .verbs = &context, .port_num = 1};
    *id = &created->cm;
    return 0;
}

int rdma_migrate_id(struct rdma_cm_id *id, struct rdma_event_channel *channel) {
    id->channel = channel;
    return 0;
}

int rdma_destroy_id(struct rdma_cm_id *id) {
    if (identifier_of(id)->peer) identifier_of(id)->peer->peer = NULL;
    if (id == listener) listener = NULL;
    free(id);
    return 0;
}

int rdma_bind_addr(struct rdma_cm_id *id, struct sockaddr *address) {
    store_address(&id->route.addr.src_storage, address);
    return 0;
}

int rdma_listen(struct rdma_cm_id *id, int backlog) {
    listener = id;
    return 0;
}

int rdma_resolve_addr(struct rdma_cm_id *id, struct sockaddr *source, struct sockaddr *destination, int timeout_ms) {
    store_address(&id->route.addr.src_storage, destination);
    store_address(&id->route.addr.dst_storage, destination);
    return report(id, RDMA_CM_EVENT_ADDR_RESOLVED, NULL);
}

int rdma_resolve_route(struct rdma_cm_id *id, int timeout_ms) { return report(id, RDMA_CM_EVENT_ROUTE_RESOLVED, NULL); }

int rdma_init_qp_attr(struct rdma_cm_id *id, struct ibv_qp_attr *attributes, int *mask) {
    *mask = IBV_QP_STATE;
    if (attributes->qp_state == IBV_QPS_RTR) {
        if (!identifier_of(id)->peer) return fail(EINVAL);
        *mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
        attributes->ah_attr = (struct ibv_ah_attr){.dlid = 1, .port_num = 1};
        attributes->path_mtu = IBV_MTU_4096;
        attributes->dest_qp_num = identifier_of(id)->peer->queue_pair_number;
    } else if (attributes->qp_state == IBV_QPS_RTS) {
        *mask |= IBV_QP_SQ_PSN;
    }
    return 0;
}

int rdma_connect(struct rdma_cm_id *id, struct rdma_conn_param *parameters) {
    if (!listener) return report(id, RDMA_CM_EVENT_UNREACHABLE, NULL);
    struct rdma_cm_id *passive;
    rdma_create_id(listener->channel, &passive, NULL, RDMA_PS_TCP);
    passive->route.addr = id->route.addr;
    identifier_of(passive)->peer = identifier_of(id);
    identifier_of(id)->peer = identifier_of(passive);
    identifier_of(id)->queue_pair_number = parameters->qp_num;
    return report(passive, RDMA_CM_EVENT_CONNECT_REQUEST, parameters);
}

int rdma_accept(struct rdma_cm_id *id, struct rdma_conn_param *parameters) {
    identifier_of(id)->queue_pair_number = parameters->qp_num;
    return report_to_peer(id, RDMA_CM_EVENT_CONNECT_RESPONSE, parameters);
}

int rdma_reject(struct rdma_cm_id *id, const void *private_data, uint8_t length) {
    struct rdma_conn_param parameters = {.private_data = private_data, .private_data_len = length};
    return report_to_peer(id, RDMA_CM_EVENT_REJECTED, &parameters);
}

int rdma_establish(struct rdma_cm_id *id) { return report_to_peer(id, RDMA_CM_EVENT_ESTABLISHED, NULL); }

int rdma_disconnect(struct rdma_cm_id *id) { return report_to_peer(id, RDMA_CM_EVENT_DISCONNECTED, NULL); }
