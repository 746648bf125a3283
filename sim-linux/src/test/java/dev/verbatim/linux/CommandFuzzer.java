package dev.verbatim.linux;

import static dev.verbatim.linux.abi.Errno.within;
import static dev.verbatim.linux.abi.Linux.AF_INET;
import static dev.verbatim.linux.abi.Linux.AT_FDCWD;
import static dev.verbatim.linux.abi.Linux.F_SETFL;
import static dev.verbatim.linux.abi.Linux.O_NONBLOCK;
import static dev.verbatim.linux.abi.Linux.O_WRONLY;
import static dev.verbatim.linux.abi.Rdma.IBV_QPT_RC;
import static dev.verbatim.linux.abi.Rdma.IBV_QPT_UD;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_ACCESS_FLAGS;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_AV;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_DEST_QPN;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_MAX_DEST_RD_ATOMIC;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_MAX_QP_RD_ATOMIC;
import static dev.verbatim.linux.abi.Rdma.IBV_QP_MIN_RNR_TIMER;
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
import static dev.verbatim.linux.abi.Rdma.IBV_SEND_SIGNALED;
import static dev.verbatim.linux.abi.Rdma.IBV_SRQ_LIMIT;
import static dev.verbatim.linux.abi.Rdma.IBV_WR_SEND;
import static dev.verbatim.linux.abi.Rdma.IB_USER_VERBS_CMD_FLAG_EXTENDED;
import static dev.verbatim.linux.abi.Rdma.RDMA_PS_TCP;
import static dev.verbatim.linux.abi.Rdma.RDMA_PS_UDP;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.verbatim.linux.abi.CmStructs;
import dev.verbatim.linux.abi.LinuxStructs.SockaddrIn;
import dev.verbatim.linux.abi.LinuxStructs.SockaddrIn6;
import dev.verbatim.linux.abi.Rdma;
import dev.verbatim.linux.abi.Syscall;
import dev.verbatim.linux.abi.UverbsStructs.AhAttr;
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
import dev.verbatim.linux.abi.UverbsStructs.DestroyQp;
import dev.verbatim.linux.abi.UverbsStructs.DestroySrq;
import dev.verbatim.linux.abi.UverbsStructs.GetContext;
import dev.verbatim.linux.abi.UverbsStructs.Header;
import dev.verbatim.linux.abi.UverbsStructs.ModifyQp;
import dev.verbatim.linux.abi.UverbsStructs.ModifySrq;
import dev.verbatim.linux.abi.UverbsStructs.NotifyCq;
import dev.verbatim.linux.abi.UverbsStructs.PollCq;
import dev.verbatim.linux.abi.UverbsStructs.Post;
import dev.verbatim.linux.abi.UverbsStructs.QpDest;
import dev.verbatim.linux.abi.UverbsStructs.QueryDevice;
import dev.verbatim.linux.abi.UverbsStructs.QueryPort;
import dev.verbatim.linux.abi.UverbsStructs.QueryPortResponse;
import dev.verbatim.linux.abi.UverbsStructs.QueryQp;
import dev.verbatim.linux.abi.UverbsStructs.QuerySrq;
import dev.verbatim.linux.abi.UverbsStructs.RecvWr;
import dev.verbatim.linux.abi.UverbsStructs.RegMr;
import dev.verbatim.linux.abi.UverbsStructs.RegMrResponse;
import dev.verbatim.linux.abi.UverbsStructs.ResizeCq;
import dev.verbatim.linux.abi.UverbsStructs.SendWr;
import dev.verbatim.linux.abi.UverbsStructs.Sge;
import dev.verbatim.verbs.kernel.CStruct;
import dev.verbatim.verbs.kernel.CStruct.Member;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * A program that writes commands of its own making to the device files, with no library between. Most start from a right
 * one, so that they get deep. It prints how each kind of command ended, and how often.
 */
final class CommandFuzzer {
    private static final int RESPONSE_WORDS = 64;
    private static final long[] EDGES = {
        0, 1, 2, 3, 4, 7, 8, 16, 255, 4096, 0x7FFF_FFFF, 0x8000_0000L, 0xFFFF_FFFFL, -1, Long.MIN_VALUE
    };

    private final SplittableRandom random;
    private final MemorySegment memory = Arena.global().allocate(1 << 16, 4096);
    private final MemorySegment response = Arena.global().allocate(1 << 20, 8);
    private final TreeMap<String, Integer> tally = new TreeMap<>();
    private final int verbs = Syscall.OPENAT.check(AT_FDCWD, "/dev/infiniband/uverbs0", O_WRONLY);
    private final int manager = Syscall.OPENAT.check(AT_FDCWD, "/dev/infiniband/rdma_cm", O_WRONLY);
    private boolean spoils;

    private CommandFuzzer(long seed) {
        random = new SplittableRandom(seed);
        Syscall.FCNTL.check(manager, F_SETFL, O_NONBLOCK);
    }

    public static void main(String[] arguments) {
        CommandFuzzer fuzzer = new CommandFuzzer(Long.parseLong(arguments[0]));
        fuzzer.verb("GET_CONTEXT", GetContext.STRUCT);
        fuzzer.spoils = true;
        for (int round = 0; round < Integer.parseInt(arguments[1]); round++) {
            fuzzer.useDevice();
            fuzzer.connect();
            for (int noise = 0; noise < 10; noise++) {
                fuzzer.writeNoise();
            }
        }
        fuzzer.tally.forEach((outcome, count) -> System.out.println(outcome + " " + count));
    }

    private void useDevice() {
        verb("QUERY_DEVICE", QueryDevice.STRUCT);
        long lid = QueryPortResponse.LID.get(verb("QUERY_PORT", QueryPort.STRUCT, QueryPort.PORT_NUM, 1));
        long pd = AllocPdResponse.PD_HANDLE.get(verb("ALLOC_PD", AllocPd.STRUCT));
        long channel = random.nextInt(8) > 0
                ? -1
                : CreateChannelResponse.FD.get(verb("CREATE_COMP_CHANNEL", CreateChannel.STRUCT));
        long cq = CreateCqResponse.CQ_HANDLE.get(
                verb("CREATE_CQ", CreateCq.STRUCT, CreateCq.CQE, 16, CreateCq.COMP_CHANNEL, channel));
        long srq = CreateSrqResponse.SRQ_HANDLE.get(verb(
                "CREATE_SRQ", CreateSrq.STRUCT, CreateSrq.PD_HANDLE, pd, CreateSrq.MAX_WR, 4, CreateSrq.MAX_SGE, 2));
        verb(
                "REG_MR",
                RegMr.STRUCT,
                RegMr.PD_HANDLE,
                pd,
                RegMr.START,
                memory.address(),
                RegMr.HCA_VA,
                memory.address(),
                RegMr.LENGTH,
                memory.byteSize(),
                RegMr.ACCESS_FLAGS,
                15);
        MemorySegment region = RegMrResponse.STRUCT.create().copyFrom(response.asSlice(0, RegMrResponse.STRUCT.size()));
        long ah = CreateAhResponse.AH_HANDLE.get(verb(
                "CREATE_AH",
                CreateAh.STRUCT,
                CreateAh.PD_HANDLE,
                pd,
                within(CreateAh.ATTR, AhAttr.PORT_NUM),
                1,
                within(CreateAh.ATTR, AhAttr.DLID),
                lid));
        int type = IBV_QPT_RC + random.nextInt(3);
        boolean shared = random.nextBoolean();
        verb(
                "CREATE_QP",
                CreateQp.STRUCT,
                CreateQp.PD_HANDLE,
                pd,
                CreateQp.SEND_CQ_HANDLE,
                cq,
                CreateQp.RECV_CQ_HANDLE,
                cq,
                CreateQp.SRQ_HANDLE,
                srq,
                CreateQp.IS_SRQ,
                shared ? 1 : 0,
                CreateQp.QP_TYPE,
                type,
                CreateQp.MAX_SEND_WR,
                8,
                CreateQp.MAX_RECV_WR,
                8,
                CreateQp.MAX_SEND_SGE,
                2,
                CreateQp.MAX_RECV_SGE,
                2,
                CreateQp.MAX_INLINE_DATA,
                64);
        long qp = CreateQpResponse.QP_HANDLE.get(response);
        long number = CreateQpResponse.QPN.get(response);
        int path = type == IBV_QPT_UD ? 0 : IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN;
        int[] masks = {
            0,
            IBV_QP_PORT | IBV_QP_PKEY_INDEX | (type == IBV_QPT_UD ? IBV_QP_QKEY : IBV_QP_ACCESS_FLAGS),
            path | (type == IBV_QPT_RC ? IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER : 0),
            IBV_QP_SQ_PSN
                    | (type == IBV_QPT_RC
                            ? IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC
                            : 0),
            0,
            0,
            0
        };
        IntConsumer step = state -> verb(
                "MODIFY_QP",
                ModifyQp.STRUCT,
                ModifyQp.QP_HANDLE,
                qp,
                ModifyQp.QP_STATE,
                state,
                ModifyQp.ATTR_MASK,
                IBV_QP_STATE | masks[state],
                ModifyQp.PORT_NUM,
                1,
                ModifyQp.QP_ACCESS_FLAGS,
                15,
                ModifyQp.PATH_MTU,
                1,
                ModifyQp.DEST_QP_NUM,
                number,
                within(ModifyQp.DEST, QpDest.PORT_NUM),
                1,
                within(ModifyQp.DEST, QpDest.DLID),
                lid,
                ModifyQp.MAX_RD_ATOMIC,
                2,
                ModifyQp.MAX_DEST_RD_ATOMIC,
                2,
                ModifyQp.TIMEOUT,
                4,
                ModifyQp.MIN_RNR_TIMER,
                1);
        IntStream.rangeClosed(1, 3).forEach(step);
        for (int action = 0; action < 30; action++) {
            switch (random.nextInt(24)) {
                case 0 -> step.accept(random.nextInt(masks.length));
                case 1 -> verb("QUERY_QP", QueryQp.STRUCT, QueryQp.QP_HANDLE, qp);
                case 2 -> verb("REQ_NOTIFY_CQ", NotifyCq.STRUCT, NotifyCq.CQ_HANDLE, cq);
                case 3 ->
                    verb("RESIZE_CQ", ResizeCq.STRUCT, ResizeCq.CQ_HANDLE, cq, ResizeCq.CQE, 1 + random.nextInt(16));
                case 4 ->
                    verb(
                            "MODIFY_SRQ",
                            ModifySrq.STRUCT,
                            ModifySrq.SRQ_HANDLE,
                            srq,
                            ModifySrq.ATTR_MASK,
                            IBV_SRQ_LIMIT,
                            ModifySrq.SRQ_LIMIT,
                            2);
                case 5 -> verb("QUERY_SRQ", QuerySrq.STRUCT, QuerySrq.SRQ_HANDLE, srq);
                case 6, 7, 8, 9, 10 -> verb("POLL_CQ", PollCq.STRUCT, PollCq.CQ_HANDLE, cq, PollCq.NE, 4);
                case 11, 12, 13, 14, 15, 16 ->
                    post(shared ? "POST_SRQ_RECV" : "POST_RECV", shared ? srq : qp, RecvWr.STRUCT.create(), region);
                default ->
                    post(
                            "POST_SEND",
                            qp,
                            type == IBV_QPT_UD
                                    ? fill(
                                            SendWr.STRUCT,
                                            SendWr.OPCODE,
                                            IBV_WR_SEND,
                                            SendWr.AH,
                                            ah,
                                            SendWr.REMOTE_QPN,
                                            number)
                                    : send(RegMrResponse.RKEY.get(region)),
                            region);
            }
        }
        List<Runnable> ends = new ArrayList<>(List.of(
                () -> verb("DESTROY_QP", DestroyQp.STRUCT, DestroyQp.QP_HANDLE, qp),
                () -> verb("DESTROY_AH", DestroyAh.STRUCT, DestroyAh.AH_HANDLE, ah),
                () -> verb("DEREG_MR", DeregMr.STRUCT, DeregMr.MR_HANDLE, RegMrResponse.MR_HANDLE.get(region)),
                () -> verb("DESTROY_SRQ", DestroySrq.STRUCT, DestroySrq.SRQ_HANDLE, srq),
                () -> verb("DESTROY_CQ", DestroyCq.STRUCT, DestroyCq.CQ_HANDLE, cq),
                () -> verb("DEALLOC_PD", DeallocPd.STRUCT, DeallocPd.PD_HANDLE, pd)));
        Collections.shuffle(ends, random);
        ends.forEach(Runnable::run);
        ends.forEach(Runnable::run);
    }

    private MemorySegment send(long key) {
        return fill(
                SendWr.STRUCT,
                SendWr.OPCODE,
                random.nextInt(7),
                SendWr.SEND_FLAGS,
                random.nextInt(16) | IBV_SEND_SIGNALED,
                SendWr.REMOTE_ADDR,
                memory.address() + 8L * random.nextInt(512),
                SendWr.RKEY,
                key,
                SendWr.ATOMIC_RKEY,
                key);
    }

    private void post(String name, long queue, MemorySegment request, MemorySegment region) {
        int buffers = random.nextInt(3);
        RecvWr.NUM_SGE.set(request, buffers);
        List<MemorySegment> parts = new ArrayList<>(List.of(
                fill(
                        Post.STRUCT,
                        Post.HANDLE,
                        queue,
                        Post.WR_COUNT,
                        1,
                        Post.SGE_COUNT,
                        buffers,
                        Post.WQE_SIZE,
                        request.byteSize()),
                request));
        for (int buffer = 0; buffer < buffers; buffer++) {
            long length = name.equals("POST_SEND") ? (random.nextBoolean() ? 8 : random.nextInt(600)) : 2048;
            parts.add(fill(
                    Sge.STRUCT,
                    Sge.ADDR,
                    memory.address() + 8L * random.nextInt(4096),
                    Sge.LENGTH,
                    length,
                    Sge.LKEY,
                    RegMrResponse.LKEY.get(region)));
        }
        verb(name, join(parts), true);
    }

    private MemorySegment verb(String name, CStruct struct, Object... fields) {
        return verb(
                name,
                fill(struct, fields),
                !List.of("DEALLOC_PD", "DESTROY_AH", "DEREG_MR", "REQ_NOTIFY_CQ", "MODIFY_QP", "MODIFY_SRQ")
                        .contains(name));
    }

    private MemorySegment verb(String name, MemorySegment body, boolean responds) {
        if (responds) {
            GetContext.RESPONSE.set(body, response.address());
        }
        MemorySegment header = fill(
                Header.STRUCT,
                Header.COMMAND,
                Rdma.VERBS.names().indexOf(name),
                Header.IN_WORDS,
                2 + body.byteSize() / 4,
                Header.OUT_WORDS,
                RESPONSE_WORDS);
        return write(verbs, name, join(List.of(header, body)), responds ? 8 : -1);
    }

    private void connect() {
        long space = random.nextInt(4) == 0 ? RDMA_PS_UDP : RDMA_PS_TCP;
        int port = 1 + random.nextInt(0xFFFF);
        long listener = create(space);
        long active = create(space);
        manage(
                "BIND_IP",
                CmStructs.BindIp.STRUCT,
                null,
                CmStructs.BindIp.ID,
                listener,
                within(CmStructs.BindIp.ADDR, SockaddrIn6.FAMILY),
                AF_INET,
                within(CmStructs.BindIp.ADDR, SockaddrIn.PORT),
                port);
        manage("LISTEN", CmStructs.Listen.STRUCT, null, CmStructs.Listen.ID, listener);
        Member peer = CmStructs.ResolveIp.DST_ADDR;
        manage(
                "RESOLVE_IP",
                CmStructs.ResolveIp.STRUCT,
                null,
                CmStructs.ResolveIp.ID,
                active,
                within(peer, SockaddrIn6.FAMILY),
                AF_INET,
                within(peer, SockaddrIn.PORT),
                port,
                within(peer, SockaddrIn.ADDR),
                0x0100_007F);
        manage("RESOLVE_ROUTE", CmStructs.ResolveRoute.STRUCT, null, CmStructs.ResolveRoute.ID, active);
        manage(
                "CONNECT",
                CmStructs.Connect.STRUCT,
                null,
                CmStructs.Connect.ID,
                active,
                within(CmStructs.Connect.CONN_PARAM, CmStructs.ConnParam.VALID),
                1);
        long[] ids = {listener, active, active + 1};
        for (int action = 0; action < 24; action++) {
            long id = ids[random.nextInt(ids.length)];
            switch (random.nextInt(14)) {
                case 0, 1, 2 ->
                    manage(
                            "ACCEPT",
                            CmStructs.Accept.STRUCT,
                            null,
                            CmStructs.Accept.ID,
                            id,
                            CmStructs.Accept.UID,
                            1,
                            within(CmStructs.Accept.CONN_PARAM, CmStructs.ConnParam.VALID),
                            id == active ? 0 : 1);
                case 3 -> manage("REJECT", CmStructs.Reject.STRUCT, null, CmStructs.Reject.ID, id);
                case 4 -> manage("DISCONNECT", CmStructs.Disconnect.STRUCT, null, CmStructs.Disconnect.ID, id);
                case 5, 6 ->
                    manage(
                            "INIT_QP_ATTR",
                            CmStructs.InitQpAttr.STRUCT,
                            CmStructs.InitQpAttr.RESPONSE,
                            CmStructs.InitQpAttr.ID,
                            id,
                            CmStructs.InitQpAttr.QP_STATE,
                            random.nextInt(5));
                case 7 ->
                    manage("QUERY_ROUTE", CmStructs.Query.STRUCT, CmStructs.Query.RESPONSE, CmStructs.Query.ID, id);
                case 8 -> manage("NOTIFY", CmStructs.Notify.STRUCT, null, CmStructs.Notify.ID, id);
                case 9 ->
                    manage(
                            "MIGRATE_ID",
                            CmStructs.MigrateId.STRUCT,
                            CmStructs.MigrateId.RESPONSE,
                            CmStructs.MigrateId.ID,
                            id,
                            CmStructs.MigrateId.FD,
                            manager);
                case 10 ->
                    manage(
                            "SET_OPTION",
                            CmStructs.SetOption.STRUCT,
                            CmStructs.SetOption.OPTVAL,
                            CmStructs.SetOption.ID,
                            id,
                            CmStructs.SetOption.OPTNAME,
                            random.nextInt(4),
                            CmStructs.SetOption.OPTLEN,
                            random.nextBoolean() ? 1 : 4);
                default -> manage("GET_EVENT", CmStructs.GetEvent.STRUCT, CmStructs.GetEvent.RESPONSE);
            }
        }
        for (int end = 0; end < 4; end++) {
            manage(
                    "DESTROY_ID",
                    CmStructs.DestroyId.STRUCT,
                    CmStructs.DestroyId.RESPONSE,
                    CmStructs.DestroyId.ID,
                    ids[random.nextInt(ids.length)]);
        }
    }

    private long create(long space) {
        return CmStructs.CreateIdResponse.ID.get(manage(
                "CREATE_ID",
                CmStructs.CreateId.STRUCT,
                CmStructs.CreateId.RESPONSE,
                CmStructs.CreateId.UID,
                1,
                CmStructs.CreateId.PS,
                space));
    }

    private MemorySegment manage(String name, CStruct struct, Member pointer, Object... fields) {
        MemorySegment body = fill(struct, fields);
        if (pointer != null) {
            pointer.set(body, response.address());
        }
        MemorySegment header = fill(
                CmStructs.Header.STRUCT,
                CmStructs.Header.CMD,
                Rdma.CM_COMMANDS.names().indexOf(name),
                CmStructs.Header.IN,
                body.byteSize(),
                CmStructs.Header.OUT,
                512);
        return write(manager, name, join(List.of(header, body)), pointer == null ? -1 : 8 + pointer.offset());
    }

    /** No pointer that it makes is mapped, as every word has its top bits set or is small. */
    private void writeNoise() {
        MemorySegment bytes =
                MemorySegment.ofArray(new byte[8 * random.nextInt(48) + (random.nextInt(8) == 0 ? 3 : 0)]);
        for (long at = 0; at + 8 <= bytes.byteSize(); at += 8) {
            bytes.set(JAVA_LONG_UNALIGNED, at, random.nextBoolean() ? random.nextInt(8) : random.nextLong() | 1L << 62);
        }
        if (bytes.byteSize() >= 24 && random.nextInt(4) > 0) {
            boolean extended = random.nextInt(4) == 0;
            Header.COMMAND.set(
                    bytes, extended ? IB_USER_VERBS_CMD_FLAG_EXTENDED | random.nextInt(3) : random.nextInt(44));
            Header.IN_WORDS.set(bytes, extended ? bytes.byteSize() / 8 - 3 : bytes.byteSize() / 4);
        }
        long count = random.nextInt(20) == 0 ? EDGES[random.nextInt(EDGES.length)] : bytes.byteSize();
        count(
                "NOISE",
                Syscall.WRITE.call(
                        random.nextBoolean() ? verbs : manager, count == bytes.byteSize() ? bytes : 8, count));
    }

    /** Spoils some words, but for a pointer, which becomes at worst one that leads nowhere. */
    private MemorySegment write(int file, String name, MemorySegment command, int pointerAt) {
        while (spoils && random.nextInt(12) == 0) {
            int size = 1 << random.nextInt(4);
            int at = random.nextInt((int) command.byteSize() / size) * size;
            if (pointerAt >= 0 && at >= pointerAt && at < pointerAt + 8) {
                command.set(JAVA_LONG_UNALIGNED, pointerAt, 8);
            } else if (at >= 4 && !(name.equals("REG_MR") && at >= 16 && at < 32)) {
                new Member("", at, size)
                        .set(command, random.nextBoolean() ? EDGES[random.nextInt(EDGES.length)] : random.nextLong());
            }
        }
        count(name, Syscall.WRITE.call(file, command, command.byteSize()));
        return response;
    }

    private void count(String name, long result) {
        tally.merge(name + (result < 0 ? " errno " + -result : " ok"), 1, Integer::sum);
    }

    private static Member within(Member outer, Member inner) {
        return new Member(inner.path(), outer.offset() + inner.offset(), inner.size());
    }

    private static MemorySegment fill(CStruct struct, Object... fields) {
        MemorySegment bytes = struct.create();
        for (int index = 0; index < fields.length; index += 2) {
            ((Member) fields[index]).set(bytes, ((Number) fields[index + 1]).longValue());
        }
        return bytes;
    }

    private static MemorySegment join(List<MemorySegment> parts) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        parts.forEach(part -> all.writeBytes(part.toArray(JAVA_BYTE)));
        return MemorySegment.ofArray(all.toByteArray());
    }
}
