/* Two UCX workers, driven by one thread, pass active messages as LoopbackPair passes Verbatim's. */
#include <string.h>
#include <ucp/api/ucp.h>

enum { MESSAGE_ID = 1, WORDS = 4, MOST_POLLS = 10000000 };

/* A message carries its number in its first and last word, and its receiver checks both. */
struct side {
    ucp_worker_h worker;
    ucp_ep_h to_peer;
    uint64_t source[WORDS];
    uint64_t sent, received;
};

static struct side client, server;

static ucs_status_t on_message(void *receiver, const void *header, size_t header_length, void *data, size_t length,
                               const ucp_am_recv_param_t *parameters) {
    struct side *side = receiver;
    uint64_t words[WORDS];
    if (length == sizeof words) {
        memcpy(words, data, sizeof words);
        side->received += words[0] == side->received && words[WORDS - 1] == side->received;
    }
    return UCS_OK;
}

static ucs_status_t open_side(ucp_context_h context, struct side *side) {
    ucp_worker_params_t worker = {.field_mask = UCP_WORKER_PARAM_FIELD_THREAD_MODE,
                                  .thread_mode = UCS_THREAD_MODE_SINGLE};
    ucp_am_handler_param_t handler = {
        .field_mask = UCP_AM_HANDLER_PARAM_FIELD_ID | UCP_AM_HANDLER_PARAM_FIELD_CB | UCP_AM_HANDLER_PARAM_FIELD_ARG,
        .id = MESSAGE_ID,
        .cb = on_message,
        .arg = side};
    ucs_status_t status = ucp_worker_create(context, &worker, &side->worker);
    return status == UCS_OK ? ucp_worker_set_am_recv_handler(side->worker, &handler) : status;
}

static ucs_status_t connect_side(struct side *side, struct side *peer) {
    ucp_address_t *address;
    size_t length;
    ucs_status_t status = ucp_worker_get_address(peer->worker, &address, &length);
    if (status != UCS_OK) return status;
    ucp_ep_params_t endpoint = {.field_mask = UCP_EP_PARAM_FIELD_REMOTE_ADDRESS, .address = address};
    status = ucp_ep_create(side->worker, &endpoint, &side->to_peer);
    ucp_worker_release_address(peer->worker, address);
    return status;
}

static ucs_status_t move(struct side *from, struct side *to) {
    from->source[0] = from->source[WORDS - 1] = from->sent++;
    ucp_request_param_t options = {.op_attr_mask = 0};
    ucs_status_ptr_t request =
        ucp_am_send_nbx(from->to_peer, MESSAGE_ID, NULL, 0, from->source, sizeof from->source, &options);
    if (UCS_PTR_IS_ERR(request)) return UCS_PTR_STATUS(request);
    if (request) ucp_request_free(request);
    ucp_worker_progress(to->worker);
    for (int polls = 0; to->received < from->sent; polls++) {
        if (polls == MOST_POLLS) return UCS_ERR_TIMED_OUT;
        ucp_worker_progress((polls % 2 == 0 ? from : to)->worker);
    }
    return UCS_OK;
}

/* These three return 0, or else a status of UCX's. */

int ucx_open(void) {
    ucp_params_t features = {.field_mask = UCP_PARAM_FIELD_FEATURES, .features = UCP_FEATURE_AM};
    ucp_context_h context;
    ucs_status_t status = ucp_init(&features, NULL, &context);
    if (status == UCS_OK) status = open_side(context, &client);
    if (status == UCS_OK) status = open_side(context, &server);
    if (status == UCS_OK) status = connect_side(&client, &server);
    if (status == UCS_OK) status = connect_side(&server, &client);
    return status;
}

int ucx_round_trips(int rounds) {
    ucs_status_t status = UCS_OK;
    for (int round = 0; round < rounds && status == UCS_OK; round++) {
        status = move(&client, &server);
        if (status == UCS_OK) status = move(&server, &client);
    }
    return status;
}

int ucx_empty_polls(int rounds) {
    uint64_t before = server.received;
    for (int round = 0; round < rounds; round++) ucp_worker_progress(server.worker);
    return server.received == before ? UCS_OK : UCS_ERR_BUSY;
}
