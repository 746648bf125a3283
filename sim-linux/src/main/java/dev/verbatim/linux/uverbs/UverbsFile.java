package dev.verbatim.linux.uverbs;

import static dev.verbatim.linux.abi.Errno.require;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static dev.verbatim.linux.abi.Linux.ENOSPC;
import static dev.verbatim.linux.abi.Linux.EOPNOTSUPP;
import static dev.verbatim.linux.abi.Rdma.IB_USER_VERBS_CMD_COMMAND_MASK;
import static dev.verbatim.linux.abi.Rdma.IB_USER_VERBS_CMD_FLAG_EXTENDED;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.abi.UverbsStructs.DeallocPd;
import dev.verbatim.linux.abi.UverbsStructs.DeregMr;
import dev.verbatim.linux.abi.UverbsStructs.DestroyAh;
import dev.verbatim.linux.abi.UverbsStructs.DestroyCq;
import dev.verbatim.linux.abi.UverbsStructs.DestroyCqResponse;
import dev.verbatim.linux.abi.UverbsStructs.DestroyQp;
import dev.verbatim.linux.abi.UverbsStructs.DestroyQpResponse;
import dev.verbatim.linux.abi.UverbsStructs.DestroySrq;
import dev.verbatim.linux.abi.UverbsStructs.DestroySrqResponse;
import dev.verbatim.linux.abi.UverbsStructs.ExQueryDevice;
import dev.verbatim.linux.abi.UverbsStructs.ExQueryDeviceResponse;
import dev.verbatim.linux.abi.UverbsStructs.ExtendedHeader;
import dev.verbatim.linux.abi.UverbsStructs.GetContext;
import dev.verbatim.linux.abi.UverbsStructs.Header;
import dev.verbatim.linux.abi.UverbsStructs.NotifyCq;
import dev.verbatim.linux.abi.UverbsStructs.PostResponse;
import dev.verbatim.linux.abi.UverbsStructs.QueryDeviceResponse;
import dev.verbatim.linux.abi.UverbsStructs.QueryPort;
import dev.verbatim.linux.file.Command;
import dev.verbatim.linux.file.DeviceFile;
import dev.verbatim.linux.file.Heap;
import dev.verbatim.linux.file.OpenFiles;
import dev.verbatim.linux.file.Pipe;
import dev.verbatim.linux.process.Tracee;
import dev.verbatim.linux.time.Pacer;
import dev.verbatim.sim.door.HostProcess;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.kernel.CStruct.Member;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One opening of a device. It checks each command's frame as the kernel does, and hands on what is inside. */
public final class UverbsFile implements DeviceFile {
    /** The header counts 32-bit words in 16 bits. */
    private static final int MOST_BYTES = 0xFFFF * Integer.BYTES;

    private final Pipe pipe;
    private final long deviceNumber;
    private final DeviceInfo device;
    private final HostProcess process;
    private final OpenFiles files;
    private final Pacer pacer;
    private final Set<Tracee> registrants = new HashSet<>();
    private @Nullable Context context;

    public UverbsFile(
            Pipe pipe, long deviceNumber, DeviceInfo device, HostProcess process, OpenFiles files, Pacer pacer) {
        this.pipe = pipe;
        this.deviceNumber = deviceNumber;
        this.device = device;
        this.process = process;
        this.files = files;
        this.pacer = pacer;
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
    public Result write(Command command) {
        MemorySegment bytes = command.read(Header.STRUCT.size(), MOST_BYTES);
        long code = Header.COMMAND.get(bytes);
        require((code & ~(IB_USER_VERBS_CMD_FLAG_EXTENDED | IB_USER_VERBS_CMD_COMMAND_MASK)) == 0, "unknown flags");
        Verb verb = Verb.of(code & IB_USER_VERBS_CMD_COMMAND_MASK);
        command.setFunction(verb.function);
        if ((code & IB_USER_VERBS_CMD_FLAG_EXTENDED) != 0) {
            return writeExtended(verb, command, bytes);
        }
        require(Header.IN_WORDS.get(bytes) * Integer.BYTES == bytes.byteSize(), "the header gives another length");
        MemorySegment request = bytes.asSlice(Header.STRUCT.size());
        requireRoom(request.byteSize() >= verb.requestBytes);
        requireRoom(Header.OUT_WORDS.get(bytes) * Integer.BYTES >= verb.responseBytes);
        if (verb == Verb.POLL_CQ) {
            return context().poll(command, request, pacer) ? Result.DONE : Result.EMPTY;
        }
        if (verb.takesMemory()) {
            Heap.ensureRoom();
        }
        if (!verb.isQuery()) {
            command.count();
        }
        MemorySegment response = MemorySegment.ofArray(new byte[verb.responseBytes]);
        boolean posts = verb == Verb.POST_SEND || verb == Verb.POST_RECV || verb == Verb.POST_SRQ_RECV;
        if (verb == Verb.REG_MR) {
            registrants.add(command.call.thread.process);
        } else if (posts && !registrants.isEmpty() && !registrants.contains(command.call.thread.process)) {
            command.remarks.warn(
                    "a process has posted on a device that it inherited by fork. The device reads and writes the memory"
                            + " of the process that registered it, so open the device after the fork");
        }
        try {
            run(verb, command, request, response);
        } catch (Errno | VerbsException refused) {
            // libibverbs reads which request was the bad one, whatever the error.
            if (posts) {
                command.call.write(GetContext.RESPONSE.get(request), response);
            }
            throw refused;
        }
        if (posts) {
            PostResponse.BAD_WR.set(response, 0);
        }
        if (verb.responseBytes > 0) {
            command.call.write(GetContext.RESPONSE.get(request), response);
        }
        return verb.isQuery() ? Result.QUERIED : verb == Verb.POST_SEND ? Result.POSTED : Result.DONE;
    }

    private void run(Verb verb, Command command, MemorySegment request, MemorySegment response) {
        switch (verb) {
            case GET_CONTEXT -> {
                require(context == null, "the file has a context already");
                context = new Context(command, device, process, files, response);
            }
            case QUERY_DEVICE -> Descriptions.device(context().driver.query(), response);
            case QUERY_PORT -> Descriptions.port(context().port(QueryPort.PORT_NUM.get(request)), response);
            case ALLOC_PD -> context().createDomain(response);
            case DEALLOC_PD -> context().destroy(DeallocPd.PD_HANDLE.get(request), Uobject.Domain.class);
            case CREATE_AH -> context().createAddressHandle(request, response);
            case DESTROY_AH -> context().destroy(DestroyAh.AH_HANDLE.get(request), Uobject.AddressHandle.class);
            case REG_MR -> context().register(command, request, response);
            case DEREG_MR -> context().destroy(DeregMr.MR_HANDLE.get(request), Uobject.Region.class);
            case CREATE_COMP_CHANNEL -> context().createChannel(command, response);
            case CREATE_CQ -> context().createCompletionQueue(command, request, response);
            case RESIZE_CQ -> {
                // Whether it can shrink depends on what has completed.
                pacer.catchUp(command.call.thread);
                context().resizeCompletionQueue(request, response);
            }
            case DESTROY_CQ -> {
                var queue = context().destroy(DestroyCq.CQ_HANDLE.get(request), Uobject.CompletionQueue.class);
                DestroyCqResponse.COMP_EVENTS_REPORTED.set(response, queue.completionEvents.settle());
                DestroyCqResponse.ASYNC_EVENTS_REPORTED.set(response, queue.asyncEvents.settle());
            }
            case REQ_NOTIFY_CQ ->
                context()
                        .get(NotifyCq.CQ_HANDLE.get(request), Uobject.CompletionQueue.class)
                        .driver
                        .arm(NotifyCq.SOLICITED_ONLY.get(request) != 0);
            case CREATE_QP -> QueuePairCommands.create(context(), request, response);
            case QUERY_QP -> QueuePairCommands.query(context(), request, response);
            case MODIFY_QP -> QueuePairCommands.modify(context(), request, command.remarks);
            case DESTROY_QP -> {
                var queuePair = context().destroy(DestroyQp.QP_HANDLE.get(request), Uobject.QueuePair.class);
                DestroyQpResponse.EVENTS_REPORTED.set(response, queuePair.asyncEvents.settle());
            }
            case POST_SEND -> Posts.sends(context(), command.call, request, response);
            case POST_RECV -> Posts.receives(context(), request, response);
            case POST_SRQ_RECV -> Posts.sharedReceives(context(), request, response);
            case CREATE_SRQ -> context().createSharedQueue(request, response);
            case MODIFY_SRQ -> context().modifySharedQueue(request);
            case QUERY_SRQ -> context().querySharedQueue(request, response);
            case DESTROY_SRQ -> {
                var queue = context().destroy(DestroySrq.SRQ_HANDLE.get(request), Uobject.SharedQueue.class);
                DestroySrqResponse.EVENTS_REPORTED.set(response, queue.asyncEvents.settle());
            }
            case POLL_CQ -> throw new AssertionError(verb);
        }
    }

    private Result writeExtended(Verb verb, Command command, MemorySegment bytes) {
        if (verb != Verb.QUERY_DEVICE) {
            throw new Errno(EOPNOTSUPP, "the simulated device has only the plain form of this command");
        }
        long headers = (long) Header.STRUCT.size() + ExtendedHeader.STRUCT.size();
        require(bytes.byteSize() >= headers, "the command is shorter than its headers");
        MemorySegment header = bytes.asSlice(Header.STRUCT.size());
        MemorySegment request = bytes.asSlice(headers);
        long words = Header.IN_WORDS.get(bytes) + ExtendedHeader.PROVIDER_IN_WORDS.get(header);
        require(words * Long.BYTES == request.byteSize(), "the headers give another length");
        requireRoom(Header.IN_WORDS.get(bytes) * Long.BYTES >= ExQueryDevice.STRUCT.size());
        require(
                (ExtendedHeader.RESERVED.get(header)
                                | ExQueryDevice.COMP_MASK.get(request)
                                | ExQueryDevice.RESERVED.get(request))
                        == 0,
                "a reserved field is set");
        long room = Header.OUT_WORDS.get(bytes) * Long.BYTES;
        Member length = ExQueryDeviceResponse.RESPONSE_LENGTH;
        requireRoom(room >= length.offset() + length.size());
        MemorySegment response = ExQueryDeviceResponse.STRUCT.create();
        Descriptions.device(context().driver.query(), ExQueryDeviceResponse.BASE.in(response));
        ExQueryDeviceResponse.DEVICE_CAP_FLAGS_EX.set(response, QueryDeviceResponse.DEVICE_CAP_FLAGS.get(response));
        length.set(response, Math.min(room, response.byteSize()));
        command.call.write(ExtendedHeader.RESPONSE.get(header), response.asSlice(0, length.get(response)));
        return Result.QUERIED;
    }

    private static void requireRoom(boolean enough) {
        if (!enough) {
            throw new Errno(ENOSPC, "the command or its response is too short");
        }
    }

    private Context context() {
        if (context == null) {
            throw new Errno(EINVAL, "the file has no context yet");
        }
        return context;
    }

    @Override
    public void release() {
        if (context != null) {
            context.close();
        }
    }
}
