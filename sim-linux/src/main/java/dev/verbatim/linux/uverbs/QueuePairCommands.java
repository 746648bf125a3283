package dev.verbatim.linux.uverbs;

import static dev.verbatim.linux.abi.Errno.require;
import static dev.verbatim.linux.abi.Errno.within;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static dev.verbatim.linux.abi.Linux.EOPNOTSUPP;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_ACCESS_FLAGS;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_ALT_PATH;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_AV;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_CAP;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_CUR_STATE;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_DEST_QPN;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_EN_SQD_ASYNC_NOTIFY;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_MAX_DEST_RD_ATOMIC;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_MAX_QP_RD_ATOMIC;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_MIN_RNR_TIMER;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_PATH_MIG_STATE;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_PATH_MTU;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_PKEY_INDEX;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_PORT;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_QKEY;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_RETRY_CNT;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_RNR_RETRY;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_RQ_PSN;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_SQ_PSN;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_STATE;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_TIMEOUT;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.abi.Rdma;
import dev.verbatim.linux.abi.UverbsStructs.CreateQp;
import dev.verbatim.linux.abi.UverbsStructs.CreateQpResponse;
import dev.verbatim.linux.abi.UverbsStructs.ModifyQp;
import dev.verbatim.linux.abi.UverbsStructs.QueryQp;
import dev.verbatim.linux.abi.UverbsStructs.QueryQpResponse;
import dev.verbatim.linux.file.Remarks;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairCapacity;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.kernel.CStruct.Member;
import dev.verbatim.verbs.kernel.TransitionTable;
import dev.verbatim.verbs.provider.QueuePairDriver;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Creates, modifies and queries queue pairs. */
final class QueuePairCommands {
    private static final int BITS_24 = 0xFF_FFFF;
    private static final int BITS_3 = 7;
    private static final int ALTERNATE_PATH = IBV_QP_ALT_PATH | IBV_QP_PATH_MIG_STATE;

    /** A number that a step may set. Drivers drop the bits that a field has no room for. */
    private record Setting(int mask, QueuePairAttribute attribute, Member given, int bits, Member queried) {}

    private static final List<Setting> NUMBERS = List.of(
            new Setting(IBV_QP_PORT, QueuePairAttribute.PORT, ModifyQp.PORT_NUM, -1, QueryQpResponse.PORT_NUM),
            new Setting(
                    IBV_QP_PKEY_INDEX,
                    QueuePairAttribute.PARTITION_INDEX,
                    ModifyQp.PKEY_INDEX,
                    -1,
                    QueryQpResponse.PKEY_INDEX),
            new Setting(IBV_QP_QKEY, QueuePairAttribute.QUEUE_KEY, ModifyQp.QKEY, -1, QueryQpResponse.QKEY),
            new Setting(
                    IBV_QP_DEST_QPN,
                    QueuePairAttribute.PEER_NUMBER,
                    ModifyQp.DEST_QP_NUM,
                    BITS_24,
                    QueryQpResponse.DEST_QP_NUM),
            new Setting(
                    IBV_QP_RQ_PSN, QueuePairAttribute.RECEIVE_PSN, ModifyQp.RQ_PSN, BITS_24, QueryQpResponse.RQ_PSN),
            new Setting(IBV_QP_SQ_PSN, QueuePairAttribute.SEND_PSN, ModifyQp.SQ_PSN, BITS_24, QueryQpResponse.SQ_PSN),
            new Setting(
                    IBV_QP_MAX_DEST_RD_ATOMIC,
                    QueuePairAttribute.READS_SERVED,
                    ModifyQp.MAX_DEST_RD_ATOMIC,
                    -1,
                    QueryQpResponse.MAX_DEST_RD_ATOMIC),
            new Setting(
                    IBV_QP_MAX_QP_RD_ATOMIC,
                    QueuePairAttribute.READS_INITIATED,
                    ModifyQp.MAX_RD_ATOMIC,
                    -1,
                    QueryQpResponse.MAX_RD_ATOMIC),
            new Setting(
                    IBV_QP_MIN_RNR_TIMER,
                    QueuePairAttribute.RNR_DELAY_CODE,
                    ModifyQp.MIN_RNR_TIMER,
                    -1,
                    QueryQpResponse.MIN_RNR_TIMER),
            new Setting(
                    IBV_QP_TIMEOUT, QueuePairAttribute.ACK_TIMEOUT_CODE, ModifyQp.TIMEOUT, -1, QueryQpResponse.TIMEOUT),
            new Setting(
                    IBV_QP_RETRY_CNT,
                    QueuePairAttribute.RETRY_COUNT,
                    ModifyQp.RETRY_CNT,
                    BITS_3,
                    QueryQpResponse.RETRY_CNT),
            new Setting(
                    IBV_QP_RNR_RETRY,
                    QueuePairAttribute.RNR_RETRY_COUNT,
                    ModifyQp.RNR_RETRY,
                    BITS_3,
                    QueryQpResponse.RNR_RETRY));

    private QueuePairCommands() {}

    static void create(Context context, MemorySegment request, MemorySegment response) {
        Transport transport = Codes.transport(CreateQp.QP_TYPE.getInt(request));
        var domain = context.get(CreateQp.PD_HANDLE.get(request), Uobject.Domain.class);
        var sends = context.get(CreateQp.SEND_CQ_HANDLE.get(request), Uobject.CompletionQueue.class);
        var receives = context.get(CreateQp.RECV_CQ_HANDLE.get(request), Uobject.CompletionQueue.class);
        var shared = CreateQp.IS_SRQ.get(request) == 0
                ? null
                : context.get(CreateQp.SRQ_HANDLE.get(request), Uobject.SharedQueue.class);
        DeviceLimits limits = context.device.limits();
        QueuePairCapacity asked = new QueuePairCapacity(
                size(CreateQp.MAX_SEND_WR, request, limits.queueDepth()),
                shared != null ? 0 : size(CreateQp.MAX_RECV_WR, request, limits.queueDepth()),
                size(CreateQp.MAX_SEND_SGE, request, limits.scatterEntries()),
                shared != null ? 0 : size(CreateQp.MAX_RECV_SGE, request, limits.scatterEntries()),
                size(CreateQp.MAX_INLINE_DATA, request, Integer.MAX_VALUE));
        QueuePairDriver driver = domain.driver.createQueuePair(
                transport, asked, sends.driver, receives.driver, shared == null ? null : shared.driver);
        boolean signalsAll = CreateQp.SQ_SIG_ALL.get(request) != 0;
        var queuePair = new Uobject.QueuePair(driver, transport, signalsAll, domain, sends, receives, shared);
        QueuePairCapacity granted = driver.capacity();
        CreateQpResponse.QP_HANDLE.set(response, context.add(queuePair, CreateQp.USER_HANDLE.get(request)));
        CreateQpResponse.QPN.set(response, driver.number());
        CreateQpResponse.MAX_SEND_WR.set(response, granted.sendDepth());
        CreateQpResponse.MAX_RECV_WR.set(response, granted.receiveDepth());
        CreateQpResponse.MAX_SEND_SGE.set(response, granted.sendScatterEntries());
        CreateQpResponse.MAX_RECV_SGE.set(response, granted.receiveScatterEntries());
        CreateQpResponse.MAX_INLINE_DATA.set(response, granted.inlineBytes());
    }

    private static int size(Member member, MemorySegment request, int most) {
        return within(member.path(), member.get(request), 0, most);
    }

    static void query(Context context, MemorySegment request, MemorySegment response) {
        var queuePair = context.get(QueryQp.QP_HANDLE.get(request), Uobject.QueuePair.class);
        int state = Rdma.STATES.codeOf(queuePair.driver.state());
        QueuePairCapacity granted = queuePair.driver.capacity();
        response.copyFrom(queuePair.attributes);
        QueryQpResponse.QP_STATE.set(response, state);
        QueryQpResponse.CUR_QP_STATE.set(response, state);
        QueryQpResponse.SQ_SIG_ALL.set(response, queuePair.signalsAll ? 1 : 0);
        QueryQpResponse.MAX_SEND_WR.set(response, granted.sendDepth());
        QueryQpResponse.MAX_RECV_WR.set(response, granted.receiveDepth());
        QueryQpResponse.MAX_SEND_SGE.set(response, granted.sendScatterEntries());
        QueryQpResponse.MAX_RECV_SGE.set(response, granted.receiveScatterEntries());
        QueryQpResponse.MAX_INLINE_DATA.set(response, granted.inlineBytes());
    }

    static void modify(Context context, MemorySegment request, Remarks remarks) {
        int mask = ModifyQp.ATTR_MASK.getInt(request);
        if ((mask & -2 * IBV_QP_DEST_QPN) != 0) {
            throw new Errno(EOPNOTSUPP, "the simulated device has no attribute beyond IBV_QP_DEST_QPN");
        }
        var queuePair = context.get(ModifyQp.QP_HANDLE.get(request), Uobject.QueuePair.class);
        QueuePairState from = queuePair.driver.state();
        QueuePairState to = (mask & IBV_QP_STATE) != 0 ? Codes.state(ModifyQp.QP_STATE.get(request)) : from;
        checkUnsimulated(mask, queuePair.transport, from, to);
        MemorySegment attributes = QueryQpResponse.STRUCT.create().copyFrom(queuePair.attributes);
        Transition step;
        try {
            step = translate(context, request, mask, Transition.to(to), attributes);
            // While it drains, RC may change its port along with its path.
            boolean moves = from == QueuePairState.SQD && to == from && queuePair.transport == Transport.RC;
            TransitionTable.check(queuePair.transport, from, moves ? step.without(QueuePairAttribute.PORT) : step);
        } catch (IllegalArgumentException | IllegalStateException illegal) {
            throw new Errno(EINVAL, String.valueOf(illegal.getMessage()));
        }
        queuePair.driver.modify(step);
        queuePair.attributes.copyFrom(attributes);
        queuePair.askedState = to;
        if ((mask & IBV_QP_ALT_PATH) != 0) {
            remarks.warn("an alternate path was set; the simulated device never migrates to one");
        }
    }

    /** Allows the attributes that mean nothing here at the steps where the kernel's table does. */
    private static void checkUnsimulated(int mask, Transport transport, QueuePairState from, QueuePairState to) {
        boolean connected = transport != Transport.UD && from != QueuePairState.SQE;
        int allowed = switch (to) {
            case RTR -> connected ? IBV_QP_ALT_PATH : 0;
            case RTS -> IBV_QP_CUR_STATE | (connected ? ALTERNATE_PATH : 0);
            case SQD -> connected && from == to ? ALTERNATE_PATH : 0;
            default -> 0;
        };
        require(
                (mask & (IBV_QP_CUR_STATE | IBV_QP_CAP | ALTERNATE_PATH) & ~allowed) == 0,
                "the step from " + from + " to " + to + " takes no such CUR_STATE, CAP, ALT_PATH or PATH_MIG_STATE");
    }

    private static Transition translate(
            Context context, MemorySegment request, int mask, Transition bare, MemorySegment attributes) {
        Transition step = bare;
        for (Setting setting : NUMBERS) {
            if ((mask & setting.mask) != 0) {
                int value = setting.given.getInt(request) & setting.bits;
                step = step.with(setting.attribute, value);
                setting.queried.set(attributes, value);
            }
        }
        DeviceLimits limits = context.device.limits();
        within(
                "port_num",
                step.get(QueuePairAttribute.PORT).orElse(1),
                1,
                context.device.ports().size());
        within("max_rd_atomic", step.get(QueuePairAttribute.READS_INITIATED).orElse(0), 0, limits.readsInitiated());
        within("max_dest_rd_atomic", step.get(QueuePairAttribute.READS_SERVED).orElse(0), 0, limits.readsServed());
        if ((mask & IBV_QP_EN_SQD_ASYNC_NOTIFY) != 0) {
            step = step.with(
                    QueuePairAttribute.NOTIFY_DRAINED, Math.min(1, ModifyQp.EN_SQD_ASYNC_NOTIFY.getInt(request)));
        }
        if ((mask & IBV_QP_ACCESS_FLAGS) != 0) {
            step = step.access(Codes.rights(ModifyQp.QP_ACCESS_FLAGS.getInt(request)));
            QueryQpResponse.QP_ACCESS_FLAGS.set(attributes, ModifyQp.QP_ACCESS_FLAGS.get(request));
        }
        if ((mask & IBV_QP_PATH_MTU) != 0) {
            step = step.mtu(Codes.mtu(ModifyQp.PATH_MTU.get(request)));
            QueryQpResponse.PATH_MTU.set(attributes, ModifyQp.PATH_MTU.get(request));
        }
        if ((mask & IBV_QP_AV) != 0) {
            AddressVector path = Paths.QP_DEST.read(ModifyQp.DEST.in(request), context);
            require(path.port() == QueryQpResponse.PORT_NUM.get(attributes), "the path is from another port");
            step = step.path(path);
            QueryQpResponse.DEST.in(attributes).copyFrom(ModifyQp.DEST.in(request));
        }
        return step;
    }
}
