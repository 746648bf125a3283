package dev.verbatim.linux.uverbs;

import static dev.verbatim.linux.abi.Errno.require;
import static dev.verbatim.linux.abi.Errno.within;
import static dev.verbatim.linux.abi.Linux.EBADF;
import static dev.verbatim.linux.abi.Linux.EBUSY;
import static dev.verbatim.linux.abi.Linux.EFAULT;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static dev.verbatim.linux.abi.Linux.ENOENT;
import static dev.verbatim.linux.abi.Linux.EOPNOTSUPP;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_HUGETLB;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_ON_DEMAND;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_RELAXED_ORDERING;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_REMOTE_ATOMIC;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_REMOTE_WRITE;
import static dev.verbatim.linux.abi.Rdma.IBV_ACCESS_ZERO_BASED;
import static dev.verbatim.linux.abi.Rdma.IBV_SRQ_LIMIT;
import static dev.verbatim.linux.abi.Rdma.IBV_SRQ_MAX_WR;
import static dev.verbatim.linux.abi.Rdma.IB_UVERBS_ACCESS_OPTIONAL_RANGE;
import static java.util.Objects.requireNonNull;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.abi.Rdma;
import dev.verbatim.linux.abi.UverbsStructs.AllocPdResponse;
import dev.verbatim.linux.abi.UverbsStructs.CreateAh;
import dev.verbatim.linux.abi.UverbsStructs.CreateAhResponse;
import dev.verbatim.linux.abi.UverbsStructs.CreateChannelResponse;
import dev.verbatim.linux.abi.UverbsStructs.CreateCq;
import dev.verbatim.linux.abi.UverbsStructs.CreateCqResponse;
import dev.verbatim.linux.abi.UverbsStructs.CreateSrq;
import dev.verbatim.linux.abi.UverbsStructs.CreateSrqResponse;
import dev.verbatim.linux.abi.UverbsStructs.GetContext;
import dev.verbatim.linux.abi.UverbsStructs.GetContextResponse;
import dev.verbatim.linux.abi.UverbsStructs.ModifySrq;
import dev.verbatim.linux.abi.UverbsStructs.PollCq;
import dev.verbatim.linux.abi.UverbsStructs.PollCqResponse;
import dev.verbatim.linux.abi.UverbsStructs.QuerySrq;
import dev.verbatim.linux.abi.UverbsStructs.QuerySrqResponse;
import dev.verbatim.linux.abi.UverbsStructs.RegMr;
import dev.verbatim.linux.abi.UverbsStructs.RegMrResponse;
import dev.verbatim.linux.abi.UverbsStructs.ResizeCq;
import dev.verbatim.linux.abi.UverbsStructs.ResizeCqResponse;
import dev.verbatim.linux.abi.UverbsStructs.Wc;
import dev.verbatim.linux.file.Command;
import dev.verbatim.linux.file.OpenFiles;
import dev.verbatim.linux.file.Remarks;
import dev.verbatim.linux.time.Pacer;
import dev.verbatim.sim.door.HostProcess;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.Ordering;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.provider.ChannelDriver;
import dev.verbatim.verbs.provider.CompletionEntry;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import dev.verbatim.verbs.provider.DeviceDriver;
import dev.verbatim.verbs.provider.DeviceEvent;
import dev.verbatim.verbs.provider.Driver;
import dev.verbatim.verbs.provider.RegionDriver;
import dev.verbatim.verbs.provider.SharedQueueDriver;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The objects of one opening of a device, by their handles, and the commands that need no class of their own. */
final class Context {
    private static final int KNOWN_ACCESS = 2 * IBV_ACCESS_HUGETLB - 1 | IB_UVERBS_ACCESS_OPTIONAL_RANGE;

    /** In this order nothing is closed under a request. */
    private static final List<Class<?>> CLOSING_ORDER = List.of(
            Uobject.QueuePair.class,
            Uobject.SharedQueue.class,
            Uobject.CompletionQueue.class,
            Uobject.AddressHandle.class,
            Uobject.Region.class,
            Uobject.Domain.class);

    final DeviceDriver driver;
    final DeviceInfo device;
    final HostProcess process;

    private final OpenFiles files;
    private final EventFile asyncEvents;
    private final Runnable unwatch;
    private final Set<EventFile> channels = new LinkedHashSet<>();
    private final Map<Long, Uobject<?>> byHandle = new LinkedHashMap<>();
    private final IdentityHashMap<Driver, Uobject<?>> byDriver = new IdentityHashMap<>();
    private final CompletionEntry[] polled = {new CompletionEntry()};
    private long nextHandle;
    private boolean closing;

    Context(Command command, DeviceInfo device, HostProcess process, OpenFiles files, MemorySegment response) {
        this.device = device;
        this.process = process;
        this.files = files;
        this.driver = process.openDevice(device.name());
        try {
            this.asyncEvents = files.open(command.call, pipe -> new EventFile(pipe, null, command.remarks));
        } catch (Errno refused) {
            driver.close();
            throw refused;
        }
        this.unwatch = files.watch(driver, () -> deliverAsyncEvents(command.remarks));
        GetContextResponse.ASYNC_FD.set(response, asyncEvents.pipe().given);
        GetContextResponse.NUM_COMP_VECTORS.set(response, driver.completionVectors());
    }

    private void deliverAsyncEvents(Remarks remarks) {
        for (DeviceEvent event; (event = driver.pollEvent()) != null; ) {
            int type = Rdma.ASYNC_EVENTS.codeOf(event.kind());
            Uobject<?> subject = byDriver.get(event.subject());
            if (subject != null) {
                subject.asyncEvents.post(type);
            } else if (event.subject() == null) {
                asyncEvents.post(event.port(), type);
            }
            if (!event.detail().isEmpty()) {
                remarks.onFailedWork("the event " + event.kind() + " came: " + event.detail());
            }
        }
    }

    // ---- Handles

    /** Files an object, and returns its handle. Its events carry the program's own name for it. */
    long add(Uobject<?> object, long userHandle) {
        object.asyncEvents.attach(asyncEvents, userHandle);
        object.parents.forEach(parent -> parent.users++);
        byDriver.put(object.driver, object);
        do {
            nextHandle = (nextHandle + 1) & Integer.MAX_VALUE;
        } while (byHandle.putIfAbsent(nextHandle, object) != null);
        return nextHandle;
    }

    <T extends Uobject<?>> T get(long handle, Class<T> kind) {
        Uobject<?> object = byHandle.get(handle);
        if (!kind.isInstance(object)) {
            throw new Errno(
                    object == null ? ENOENT : EINVAL,
                    "handle " + handle + " names no " + kind.getSimpleName() + " of this context");
        }
        return kind.cast(object);
    }

    <T extends Uobject<?>> T destroy(long handle, Class<T> kind) {
        T object = get(handle, kind);
        if (object.users > 0) {
            throw new Errno(EBUSY, object.users + " other objects use it; destroy those first");
        }
        object.driver.close();
        object.parents.forEach(parent -> parent.users--);
        byHandle.remove(handle);
        byDriver.remove(object.driver);
        return object;
    }

    boolean isClosing() {
        return closing;
    }

    void close() {
        closing = true;
        CLOSING_ORDER.forEach(
                kind -> byHandle.values().stream().filter(kind::isInstance).forEach(object -> object.driver.close()));
        List.copyOf(channels).forEach(files::release);
        files.release(asyncEvents);
        unwatch.run();
        driver.close();
    }

    // ---- Ports, domains and memory

    PortInfo port(long number) {
        return driver.queryPort(within("the port", number, 1, device.ports().size()));
    }

    void createDomain(MemorySegment response) {
        AllocPdResponse.PD_HANDLE.set(response, add(new Uobject.Domain(driver.createDomain()), 0));
    }

    void createAddressHandle(MemorySegment request, MemorySegment response) {
        Uobject.Domain domain = get(CreateAh.PD_HANDLE.get(request), Uobject.Domain.class);
        Driver handle = domain.driver.createAddressHandle(Paths.AH_ATTR.read(CreateAh.ATTR.in(request), this));
        CreateAhResponse.AH_HANDLE.set(response, add(new Uobject.AddressHandle(handle, domain), 0));
    }

    void register(Command command, MemorySegment request, MemorySegment response) {
        long start = RegMr.START.get(request);
        long length = RegMr.LENGTH.get(request);
        long deviceAddress = RegMr.HCA_VA.get(request);
        int flags = RegMr.ACCESS_FLAGS.getInt(request);
        Set<Access> rights = Codes.rights(flags);
        boolean writable = rights.contains(Access.LOCAL_WRITE);
        require(((start ^ deviceAddress) & (Descriptions.PAGE_BYTES - 1)) == 0, "iova and addr differ within a page");
        require((flags & ~KNOWN_ACCESS) == 0, "the access flags have unknown bits");
        require(
                writable || (flags & (IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_ATOMIC)) == 0,
                "REMOTE_WRITE and REMOTE_ATOMIC need IBV_ACCESS_LOCAL_WRITE too");
        if ((flags & (IBV_ACCESS_ON_DEMAND | IBV_ACCESS_ZERO_BASED)) != 0) {
            throw new Errno(EOPNOTSUPP, "the simulated device has neither on-demand paging nor zero-based regions");
        }
        Uobject.Domain domain = get(RegMr.PD_HANDLE.get(request), Uobject.Domain.class);
        require(length > 0 && length <= device.limits().regionBytes(), "the length is 0, or above max_mr_size");
        if (start < 0 || start + length < 0 || !command.call.thread.maps(start, start + length, writable)) {
            throw new Errno(EFAULT, "part of the range is not mapped" + (writable ? " for writing" : ""));
        }
        RegionDriver region = process.register(
                domain.driver,
                new RegisteredMemory(this, command),
                start,
                length,
                deviceAddress,
                rights,
                (flags & IBV_ACCESS_RELAXED_ORDERING) != 0 ? Ordering.RELAXED : Ordering.STRICT);
        RegMrResponse.MR_HANDLE.set(response, add(new Uobject.Region(region, domain), 0));
        RegMrResponse.LKEY.set(response, region.localKey());
        RegMrResponse.RKEY.set(response, region.remoteKey());
    }

    // ---- Completions

    void createChannel(Command command, MemorySegment response) {
        ChannelDriver channel = driver.createChannel();
        EventFile file;
        try {
            file = files.open(command.call, pipe -> new EventFile(pipe, channel, command.remarks));
        } catch (Errno refused) {
            channel.close();
            throw refused;
        }
        Runnable unwatchChannel = files.watch(channel, () -> {
            for (CompletionQueueDriver queue; (queue = channel.poll()) != null; ) {
                ((Uobject.CompletionQueue) requireNonNull(byDriver.get(queue))).completionEvents.post(0);
            }
        });
        channels.add(file);
        file.onRelease(() -> {
            channels.remove(file);
            unwatchChannel.run();
            channel.close();
        });
        CreateChannelResponse.FD.set(response, file.pipe().given);
    }

    void createCompletionQueue(Command command, MemorySegment request, MemorySegment response) {
        within("comp_vector", CreateCq.COMP_VECTOR.get(request), 0, driver.completionVectors() - 1L);
        int depth = within("cqe", CreateCq.CQE.get(request), 1, device.limits().completionDepth());
        int descriptor = CreateCq.COMP_CHANNEL.getInt(request);
        EventFile file = descriptor < 0 ? null : channelAt(command, descriptor);
        var queue =
                new Uobject.CompletionQueue(driver.createCompletionQueue(depth, file == null ? null : file.channel));
        if (file != null) {
            queue.completionEvents.attach(file, CreateCq.USER_HANDLE.get(request));
        }
        CreateCqResponse.CQ_HANDLE.set(response, add(queue, CreateCq.USER_HANDLE.get(request)));
        CreateCqResponse.CQE.set(response, queue.driver.depth());
    }

    private EventFile channelAt(Command command, int descriptor) {
        if (files.at(command.call.thread, descriptor) instanceof EventFile file && channels.contains(file)) {
            return file;
        }
        throw new Errno(EBADF, "descriptor " + descriptor + " is no completion channel of this context");
    }

    void resizeCompletionQueue(MemorySegment request, MemorySegment response) {
        CompletionQueueDriver queue = get(ResizeCq.CQ_HANDLE.get(request), Uobject.CompletionQueue.class).driver;
        process.resize(
                queue,
                within("cqe", ResizeCq.CQE.get(request), 1, device.limits().completionDepth()));
        ResizeCqResponse.CQE.set(response, queue.depth());
    }

    /** Returns whether there was a completion. */
    boolean poll(Command command, MemorySegment request, Pacer pacer) {
        CompletionQueueDriver queue = get(PollCq.CQ_HANDLE.get(request), Uobject.CompletionQueue.class).driver;
        long most = PollCq.NE.get(request);
        List<MemorySegment> completions = new ArrayList<>();
        pacer.pollUntil(command.call.thread, () -> {
            while (completions.size() < most && queue.poll(polled, 1) == 1) {
                completions.add(Codes.completion(polled[0]));
                if (polled[0].status != CompletionStatus.SUCCESS && polled[0].status != CompletionStatus.WR_FLUSH_ERR) {
                    command.remarks.onFailedWork("request " + polled[0].id + " on queue pair "
                            + polled[0].queuePairNumber + " ended with " + polled[0].status + ": " + polled[0].detail);
                }
            }
            return !completions.isEmpty();
        });
        int head = PollCqResponse.STRUCT.size();
        MemorySegment response = MemorySegment.ofArray(new byte[head + completions.size() * Wc.STRUCT.size()]);
        PollCqResponse.COUNT.set(response, completions.size());
        for (int index = 0; index < completions.size(); index++) {
            response.asSlice(head + (long) index * Wc.STRUCT.size()).copyFrom(completions.get(index));
        }
        command.call.write(GetContext.RESPONSE.get(request), response);
        command.polledQueue = queue;
        return !completions.isEmpty();
    }

    // ---- Shared receive queues

    void createSharedQueue(MemorySegment request, MemorySegment response) {
        if (!device.supports(Capability.SHARED_RECEIVE_QUEUES)) {
            throw new Errno(EOPNOTSUPP, "the device of this profile has no shared receive queues");
        }
        Uobject.Domain domain = get(CreateSrq.PD_HANDLE.get(request), Uobject.Domain.class);
        int depth = within(
                "max_wr", CreateSrq.MAX_WR.get(request), 1, device.limits().sharedQueueDepth());
        int entries = within(
                "max_sge", CreateSrq.MAX_SGE.get(request), 0, device.limits().sharedScatterEntries());
        var queue = new Uobject.SharedQueue(domain.driver.createSharedQueue(depth, entries), domain, entries);
        CreateSrqResponse.SRQ_HANDLE.set(response, add(queue, CreateSrq.USER_HANDLE.get(request)));
        CreateSrqResponse.MAX_WR.set(response, queue.driver.depth());
        CreateSrqResponse.MAX_SGE.set(response, entries);
    }

    void modifySharedQueue(MemorySegment request) {
        SharedQueueDriver queue = get(ModifySrq.SRQ_HANDLE.get(request), Uobject.SharedQueue.class).driver;
        long mask = ModifySrq.ATTR_MASK.get(request);
        require((mask & IBV_SRQ_MAX_WR) == 0, "the device lacks IBV_DEVICE_SRQ_RESIZE");
        if ((mask & IBV_SRQ_LIMIT) != 0) {
            queue.armLimit(within("srq_limit", ModifySrq.SRQ_LIMIT.get(request), 0, queue.depth()));
        }
    }

    void querySharedQueue(MemorySegment request, MemorySegment response) {
        Uobject.SharedQueue queue = get(QuerySrq.SRQ_HANDLE.get(request), Uobject.SharedQueue.class);
        QuerySrqResponse.MAX_WR.set(response, queue.driver.depth());
        QuerySrqResponse.MAX_SGE.set(response, queue.scatterEntries);
        QuerySrqResponse.SRQ_LIMIT.set(response, queue.driver.limit());
    }
}
