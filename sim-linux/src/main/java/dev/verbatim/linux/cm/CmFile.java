package dev.verbatim.linux.cm;

import static dev.verbatim.linux.abi.Errno.require;
import static dev.verbatim.linux.abi.Errno.within;
import static dev.verbatim.linux.abi.Linux.EAGAIN;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static dev.verbatim.linux.abi.Linux.ENOSPC;
import static dev.verbatim.linux.abi.Linux.ENOSYS;
import static dev.verbatim.linux.abi.Linux.EOPNOTSUPP;
import static dev.verbatim.linux.abi.Rdma.RDMA_OPTION_ID;
import static dev.verbatim.linux.abi.Rdma.RDMA_OPTION_ID_ACK_TIMEOUT;
import static dev.verbatim.linux.abi.Rdma.RDMA_OPTION_ID_AFONLY;
import static dev.verbatim.linux.abi.Rdma.RDMA_OPTION_ID_REUSEADDR;
import static dev.verbatim.linux.abi.Rdma.RDMA_OPTION_ID_TOS;
import static dev.verbatim.linux.abi.Rdma.RDMA_PS_TCP;
import static dev.verbatim.linux.abi.Rdma.RDMA_PS_UDP;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbatim.linux.abi.CmStructs.Accept;
import dev.verbatim.linux.abi.CmStructs.BindIp;
import dev.verbatim.linux.abi.CmStructs.ConnParam;
import dev.verbatim.linux.abi.CmStructs.Connect;
import dev.verbatim.linux.abi.CmStructs.CreateId;
import dev.verbatim.linux.abi.CmStructs.CreateIdResponse;
import dev.verbatim.linux.abi.CmStructs.DestroyId;
import dev.verbatim.linux.abi.CmStructs.DestroyIdResponse;
import dev.verbatim.linux.abi.CmStructs.Disconnect;
import dev.verbatim.linux.abi.CmStructs.EventResponse;
import dev.verbatim.linux.abi.CmStructs.GetEvent;
import dev.verbatim.linux.abi.CmStructs.Header;
import dev.verbatim.linux.abi.CmStructs.InitQpAttr;
import dev.verbatim.linux.abi.CmStructs.Listen;
import dev.verbatim.linux.abi.CmStructs.MigrateId;
import dev.verbatim.linux.abi.CmStructs.MigrateResponse;
import dev.verbatim.linux.abi.CmStructs.Notify;
import dev.verbatim.linux.abi.CmStructs.QpAttr;
import dev.verbatim.linux.abi.CmStructs.Query;
import dev.verbatim.linux.abi.CmStructs.QueryRouteResponse;
import dev.verbatim.linux.abi.CmStructs.Reject;
import dev.verbatim.linux.abi.CmStructs.ResolveIp;
import dev.verbatim.linux.abi.CmStructs.ResolveRoute;
import dev.verbatim.linux.abi.CmStructs.SetOption;
import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.abi.Rdma;
import dev.verbatim.linux.file.Command;
import dev.verbatim.linux.file.DeviceFile;
import dev.verbatim.linux.file.Heap;
import dev.verbatim.linux.file.OpenFile;
import dev.verbatim.linux.file.Pipe;
import dev.verbatim.linux.uverbs.Codes;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.kernel.CStruct.Member;
import dev.verbatim.verbs.provider.ConnectionOffer;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One event channel: the commands on its identifiers, and their events. Its pipe holds a byte while there are any. */
public final class CmFile implements DeviceFile {
    private static final int MOST_BYTES = 0xFFFF + 8;

    /** The commands that there are, with the function of librdmacm that sends each. */
    private enum Operation {
        CREATE_ID("rdma_create_id", CreateId.STRUCT.size(), CreateIdResponse.STRUCT.size()),
        DESTROY_ID("rdma_destroy_id", DestroyId.STRUCT.size(), DestroyIdResponse.STRUCT.size()),
        BIND_IP("rdma_bind_addr", BindIp.STRUCT.size(), 0),
        RESOLVE_IP("rdma_resolve_addr", ResolveIp.STRUCT.size(), 0),
        RESOLVE_ROUTE("rdma_resolve_route", ResolveRoute.STRUCT.size(), 0),
        QUERY_ROUTE("a query of the route", Query.STRUCT.size(), QueryRouteResponse.IBDEV_INDEX.offset()),
        CONNECT("rdma_connect", Connect.ECE.offset(), 0),
        LISTEN("rdma_listen", Listen.STRUCT.size(), 0),
        ACCEPT("rdma_accept", Accept.ECE.offset(), 0),
        REJECT("rdma_reject", Reject.STRUCT.size(), 0),
        DISCONNECT("rdma_disconnect", Disconnect.STRUCT.size(), 0),
        INIT_QP_ATTR("rdma_init_qp_attr", InitQpAttr.STRUCT.size(), QpAttr.STRUCT.size()),
        GET_EVENT("rdma_get_cm_event", GetEvent.STRUCT.size(), EventResponse.RESERVED.offset()),
        SET_OPTION("rdma_set_option", SetOption.STRUCT.size(), 0),
        NOTIFY("rdma_notify", Notify.STRUCT.size(), 0),
        MIGRATE_ID("rdma_migrate_id", MigrateId.STRUCT.size(), MigrateResponse.STRUCT.size());

        private final String function;
        private final int leastRequestBytes;
        private final int leastResponseBytes;

        Operation(String function, int leastRequestBytes, int leastResponseBytes) {
            this.function = function;
            this.leastRequestBytes = leastRequestBytes;
            this.leastResponseBytes = leastResponseBytes;
        }
    }

    final Set<CmId> ids = new LinkedHashSet<>();

    private final Pipe pipe;
    private final long deviceNumber;
    private final CmHost host;
    private final ArrayDeque<CmEvent> events = new ArrayDeque<>();
    private boolean readable;

    public CmFile(Pipe pipe, long deviceNumber, CmHost host) {
        this.pipe = pipe;
        this.deviceNumber = deviceNumber;
        this.host = host;
    }

    @Override
    public Pipe pipe() {
        return pipe;
    }

    @Override
    public long deviceNumber() {
        return deviceNumber;
    }

    @Override
    public boolean hasEvent() {
        return !events.isEmpty();
    }

    @Override
    public Result write(Command command) {
        MemorySegment bytes = command.read(Header.STRUCT.size(), MOST_BYTES);
        MemorySegment request = bytes.asSlice(Header.STRUCT.size());
        int code = within(
                "the command",
                Header.CMD.get(bytes),
                0,
                Rdma.CM_COMMANDS.names().size() - 1L);
        require(Header.IN.get(bytes) <= request.byteSize(), "the command is shorter than its header says");
        Operation operation = Rdma.CM_COMMANDS
                .find(Operation.values(), code)
                .orElseThrow(() -> new Errno(
                        EOPNOTSUPP,
                        "the simulated connection manager lacks "
                                + Rdma.CM_COMMANDS.names().get(code)));
        command.setFunction(operation.function);
        require(request.byteSize() >= operation.leastRequestBytes, "the command is too short");
        long room = Header.OUT.get(bytes);
        if (room < operation.leastResponseBytes) {
            throw new Errno(ENOSPC, "the response is too short");
        }
        if (operation == Operation.GET_EVENT) {
            return takeEvent(command, GetEvent.RESPONSE.get(request), room);
        }
        command.count();
        run(operation, command, request, room);
        return Result.DONE;
    }

    private void run(Operation operation, Command command, MemorySegment request, long room) {
        switch (operation) {
            case CREATE_ID -> create(command, request);
            case DESTROY_ID -> {
                CmId id = id(DestroyId.ID, request);
                id.destroy();
                MemorySegment response = DestroyIdResponse.STRUCT.create();
                DestroyIdResponse.EVENTS_REPORTED.set(response, id.eventsReported);
                command.call.write(DestroyId.RESPONSE.get(request), response);
            }
            case BIND_IP -> id(BindIp.ID, request).bind(SocketAddresses.read(BindIp.ADDR.in(request)));
            case RESOLVE_IP -> {
                MemorySegment source = ResolveIp.SRC_ADDR.in(request);
                id(ResolveIp.ID, request)
                        .resolve(
                                SocketAddresses.isSet(source) ? SocketAddresses.read(source) : null,
                                SocketAddresses.read(ResolveIp.DST_ADDR.in(request)));
            }
            case RESOLVE_ROUTE -> id(ResolveRoute.ID, request).resolveRoute();
            case QUERY_ROUTE ->
                respond(command, Query.RESPONSE.get(request), CmQueries.route(id(Query.ID, request)), room);
            case CONNECT -> {
                require(ConnParam.VALID.get(Connect.CONN_PARAM.in(request)) != 0, "the parameters are not valid");
                id(Connect.ID, request).connect(offer(Connect.CONN_PARAM.in(request)));
            }
            case LISTEN -> id(Listen.ID, request).listen(Listen.BACKLOG.getInt(request));
            case ACCEPT -> {
                MemorySegment parameters = Accept.CONN_PARAM.in(request);
                if (ConnParam.VALID.get(parameters) != 0) {
                    id(Accept.ID, request).accept(Accept.UID.get(request), offer(parameters));
                } else {
                    id(Accept.ID, request).establish();
                }
            }
            case REJECT -> id(Reject.ID, request).reject(data(Reject.PRIVATE_DATA, Reject.PRIVATE_DATA_LEN, request));
            case DISCONNECT -> id(Disconnect.ID, request).disconnect();
            case INIT_QP_ATTR -> {
                QueuePairState state = Codes.state(InitQpAttr.QP_STATE.get(request));
                MemorySegment response = CmQueries.attributes(id(InitQpAttr.ID, request), state);
                respond(command, InitQpAttr.RESPONSE.get(request), response, room);
            }
            case SET_OPTION -> setOption(command, request);
            case NOTIFY -> id(Notify.ID, request).onDataBeforeEstablished();
            case MIGRATE_ID -> migrate(command, request);
            case GET_EVENT -> throw new AssertionError(operation);
        }
    }

    private CmId id(Member handle, MemorySegment request) {
        return host.get(handle.get(request), this);
    }

    private static void respond(Command command, long address, MemorySegment response, long room) {
        command.call.write(address, response.asSlice(0, Math.min(room, response.byteSize())));
    }

    private static ConnectionOffer offer(MemorySegment parameters) {
        return new ConnectionOffer(
                ConnParam.QP_NUM.getInt(parameters) & 0xFF_FFFF,
                ConnParam.RESPONDER_RESOURCES.getInt(parameters),
                ConnParam.INITIATOR_DEPTH.getInt(parameters),
                Math.min(7, ConnParam.RETRY_COUNT.getInt(parameters)),
                Math.min(7, ConnParam.RNR_RETRY_COUNT.getInt(parameters)),
                ConnParam.SRQ.get(parameters) != 0,
                data(ConnParam.PRIVATE_DATA, ConnParam.PRIVATE_DATA_LEN, parameters));
    }

    private static byte[] data(Member array, Member length, MemorySegment struct) {
        return array.in(struct).asSlice(0, length.get(struct)).toArray(JAVA_BYTE);
    }

    private void create(Command command, MemorySegment request) {
        Heap.ensureRoom();
        long space = CreateId.PS.get(request);
        // Without RDMA_PS_IB, librdmacm keeps to the commands that take IP addresses.
        if (space != RDMA_PS_TCP && space != RDMA_PS_UDP) {
            command.isProbe = true;
            throw new Errno(EINVAL, "there are only RDMA_PS_TCP and RDMA_PS_UDP");
        }
        CmId id = new CmId(host, this, space == RDMA_PS_UDP, CreateId.UID.get(request), command.remarks);
        MemorySegment response = CreateIdResponse.STRUCT.create();
        CreateIdResponse.ID.set(response, id.handle);
        command.call.write(CreateId.RESPONSE.get(request), response);
    }

    private void setOption(Command command, MemorySegment request) {
        CmId id = id(SetOption.ID, request);
        int name = SetOption.OPTNAME.getInt(request);
        if (SetOption.LEVEL.get(request) != RDMA_OPTION_ID || name < 0 || name > RDMA_OPTION_ID_ACK_TIMEOUT) {
            throw new Errno(ENOSYS, "the simulated connection manager lacks this option");
        }
        boolean flag = name == RDMA_OPTION_ID_REUSEADDR || name == RDMA_OPTION_ID_AFONLY;
        int bytes = flag ? Integer.BYTES : Byte.BYTES;
        require(SetOption.OPTLEN.get(request) == bytes, "the option's value has another size");
        int value = new Member("optval", 0, bytes).getInt(command.call.read(SetOption.OPTVAL.get(request), bytes));
        switch (name) {
            case RDMA_OPTION_ID_TOS -> id.trafficClass = value;
            case RDMA_OPTION_ID_REUSEADDR -> id.reusesAddress = value != 0;
            case RDMA_OPTION_ID_ACK_TIMEOUT -> id.ackTimeoutCode = value;
            default -> {}
        }
    }

    private void migrate(Command command, MemorySegment request) {
        OpenFile from = host.files.at(command.call.thread, MigrateId.FD.getInt(request));
        CmId id = host.get(MigrateId.ID.get(request), from);
        List<CmEvent> unread = id.file.withdraw(id);
        id.moveTo(this);
        unread.forEach(this::add);
        MemorySegment response = MigrateResponse.STRUCT.create();
        MigrateResponse.EVENTS_REPORTED.set(response, id.eventsReported);
        command.call.write(MigrateId.RESPONSE.get(request), response);
    }

    // ---- Events

    void add(CmEvent event) {
        events.add(event);
        updateReadiness();
    }

    /** Takes out the events that an identifier has not read. */
    List<CmEvent> withdraw(CmId id) {
        List<CmEvent> unread =
                events.stream().filter(event -> event.owner().equals(id)).toList();
        events.removeIf(event -> event.owner().equals(id));
        updateReadiness();
        return unread;
    }

    private Result takeEvent(Command command, long address, long room) {
        CmEvent event = events.peek();
        if (event == null) {
            if (command.call.thread.isNonBlocking((int) command.call.argument(0))) {
                throw new Errno(EAGAIN, "there is no event");
            }
            return Result.BLOCKED;
        }
        EventResponse.UID.set(event.response(), event.owner().uid);
        respond(command, address, event.response(), room);
        events.remove().owner().onRead(event);
        updateReadiness();
        return Result.DONE;
    }

    private void updateReadiness() {
        if (readable != hasEvent()) {
            readable = hasEvent();
            if (readable) {
                pipe.offer(MemorySegment.ofArray(new byte[1]));
            } else {
                pipe.takeBack();
            }
        }
    }

    @Override
    public void release() {
        while (!ids.isEmpty()) {
            ids.iterator().next().destroy();
        }
    }
}
