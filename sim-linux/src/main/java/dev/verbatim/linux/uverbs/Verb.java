package dev.verbatim.linux.uverbs;

import static dev.verbatim.linux.abi.Linux.EOPNOTSUPP;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.abi.Rdma;
import dev.verbatim.linux.abi.UverbsStructs.AllocPd;
import dev.verbatim.linux.abi.UverbsStructs.AllocPdResponse;
import dev.verbatim.linux.abi.UverbsStructs.CreateAh;
import dev.verbatim.linux.abi.UverbsStructs.CreateAhResponse;
import dev.verbatim.linux.abi.UverbsStructs.CreateChannel;
import dev.verbatim.linux.abi.UverbsStructs.CreateChannelResponse;
import dev.verbatim.linux.abi.UverbsStructs.CreateCq;
import dev.verbatim.linux.abi.UverbsStructs.CreateCqResponse;
import dev.verbatim.linux.abi.UverbsStructs.CreateQp;
import dev.verbatim.linux.abi.UverbsStructs.CreateQpResponse;
import dev.verbatim.linux.abi.UverbsStructs.CreateSrq;
import dev.verbatim.linux.abi.UverbsStructs.CreateSrqResponse;
import dev.verbatim.linux.abi.UverbsStructs.DeallocPd;
import dev.verbatim.linux.abi.UverbsStructs.DeregMr;
import dev.verbatim.linux.abi.UverbsStructs.DestroyAh;
import dev.verbatim.linux.abi.UverbsStructs.DestroyCq;
import dev.verbatim.linux.abi.UverbsStructs.DestroyCqResponse;
import dev.verbatim.linux.abi.UverbsStructs.DestroyQp;
import dev.verbatim.linux.abi.UverbsStructs.DestroyQpResponse;
import dev.verbatim.linux.abi.UverbsStructs.DestroySrq;
import dev.verbatim.linux.abi.UverbsStructs.DestroySrqResponse;
import dev.verbatim.linux.abi.UverbsStructs.GetContext;
import dev.verbatim.linux.abi.UverbsStructs.GetContextResponse;
import dev.verbatim.linux.abi.UverbsStructs.ModifyQp;
import dev.verbatim.linux.abi.UverbsStructs.ModifySrq;
import dev.verbatim.linux.abi.UverbsStructs.NotifyCq;
import dev.verbatim.linux.abi.UverbsStructs.PollCq;
import dev.verbatim.linux.abi.UverbsStructs.PollCqResponse;
import dev.verbatim.linux.abi.UverbsStructs.Post;
import dev.verbatim.linux.abi.UverbsStructs.PostResponse;
import dev.verbatim.linux.abi.UverbsStructs.QueryDevice;
import dev.verbatim.linux.abi.UverbsStructs.QueryDeviceResponse;
import dev.verbatim.linux.abi.UverbsStructs.QueryPort;
import dev.verbatim.linux.abi.UverbsStructs.QueryPortResponse;
import dev.verbatim.linux.abi.UverbsStructs.QueryQp;
import dev.verbatim.linux.abi.UverbsStructs.QueryQpResponse;
import dev.verbatim.linux.abi.UverbsStructs.QuerySrq;
import dev.verbatim.linux.abi.UverbsStructs.QuerySrqResponse;
import dev.verbatim.linux.abi.UverbsStructs.RegMr;
import dev.verbatim.linux.abi.UverbsStructs.RegMrResponse;
import dev.verbatim.linux.abi.UverbsStructs.ResizeCq;
import dev.verbatim.linux.abi.UverbsStructs.ResizeCqResponse;
import dev.verbatim.verbs.kernel.CStruct;
import org.jspecify.annotations.Nullable;

/** The commands that the device has, with the function of libibverbs that sends each. */
enum Verb {
    GET_CONTEXT("ibv_open_device", GetContext.STRUCT, GetContextResponse.STRUCT),
    QUERY_DEVICE("ibv_query_device", QueryDevice.STRUCT, QueryDeviceResponse.STRUCT),
    QUERY_PORT("ibv_query_port", QueryPort.STRUCT, QueryPortResponse.STRUCT),
    ALLOC_PD("ibv_alloc_pd", AllocPd.STRUCT, AllocPdResponse.STRUCT),
    DEALLOC_PD("ibv_dealloc_pd", DeallocPd.STRUCT, null),
    CREATE_AH("ibv_create_ah", CreateAh.STRUCT, CreateAhResponse.STRUCT),
    DESTROY_AH("ibv_destroy_ah", DestroyAh.STRUCT, null),
    REG_MR("ibv_reg_mr", RegMr.STRUCT, RegMrResponse.STRUCT),
    DEREG_MR("ibv_dereg_mr", DeregMr.STRUCT, null),
    CREATE_COMP_CHANNEL("ibv_create_comp_channel", CreateChannel.STRUCT, CreateChannelResponse.STRUCT),
    CREATE_CQ("ibv_create_cq", CreateCq.STRUCT, CreateCqResponse.STRUCT),
    RESIZE_CQ("ibv_resize_cq", ResizeCq.STRUCT, ResizeCqResponse.STRUCT),
    DESTROY_CQ("ibv_destroy_cq", DestroyCq.STRUCT, DestroyCqResponse.STRUCT),
    POLL_CQ("ibv_poll_cq", PollCq.STRUCT, PollCqResponse.STRUCT),
    REQ_NOTIFY_CQ("ibv_req_notify_cq", NotifyCq.STRUCT, null),
    CREATE_QP("ibv_create_qp", CreateQp.STRUCT, CreateQpResponse.STRUCT),
    QUERY_QP("ibv_query_qp", QueryQp.STRUCT, QueryQpResponse.STRUCT),
    MODIFY_QP("ibv_modify_qp", ModifyQp.STRUCT, null),
    DESTROY_QP("ibv_destroy_qp", DestroyQp.STRUCT, DestroyQpResponse.STRUCT),
    POST_SEND("ibv_post_send", Post.STRUCT, PostResponse.STRUCT),
    POST_RECV("ibv_post_recv", Post.STRUCT, PostResponse.STRUCT),
    CREATE_SRQ("ibv_create_srq", CreateSrq.STRUCT, CreateSrqResponse.STRUCT),
    MODIFY_SRQ("ibv_modify_srq", ModifySrq.STRUCT, null),
    QUERY_SRQ("ibv_query_srq", QuerySrq.STRUCT, QuerySrqResponse.STRUCT),
    DESTROY_SRQ("ibv_destroy_srq", DestroySrq.STRUCT, DestroySrqResponse.STRUCT),
    POST_SRQ_RECV("ibv_post_srq_recv", Post.STRUCT, PostResponse.STRUCT);

    private static final Verb[] ALL = values();

    final String function;
    final int requestBytes;
    final int responseBytes;

    Verb(String function, CStruct request, @Nullable CStruct response) {
        this.function = function;
        this.requestBytes = request.size();
        this.responseBytes = response == null ? 0 : response.size();
    }

    static Verb of(long code) {
        return Rdma.VERBS
                .find(ALL, code)
                .orElseThrow(() -> new Errno(
                        EOPNOTSUPP,
                        "the simulated device lacks the command "
                                + (code < Rdma.VERBS.names().size()
                                        ? Rdma.VERBS.names().get((int) code)
                                        : code)));
    }

    boolean takesMemory() {
        return name().startsWith("CREATE") || name().startsWith("POST") || this == ALLOC_PD || this == REG_MR;
    }

    boolean isQuery() {
        return this == QUERY_DEVICE || this == QUERY_PORT || this == QUERY_QP || this == QUERY_SRQ;
    }
}
