package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_ATOMIC_NONE;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_DEVICE_MEM_WINDOW_TYPE_2A;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_DEVICE_MEM_WINDOW_TYPE_2B;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_LINK_LAYER_ETHERNET;

import dev.verbatim.ibverbs.abi.CFunction;
import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.abi.Libc;
import dev.verbatim.ibverbs.abi.Structs;
import dev.verbatim.ibverbs.abi.Structs.Context;
import dev.verbatim.ibverbs.abi.Structs.DeviceAttr;
import dev.verbatim.ibverbs.abi.Structs.PortAttr;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.ibverbs.system.KernelFiles;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.PortInfo;
import java.lang.foreign.Arena;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the attributes of a device, its ports and their GID tables. Thread-safe. */
final class DeviceQueries {
    /** Read depths are single bytes in a queue pair's attributes. */
    private static final int MAX_BYTE = 255;

    private final String name;
    private final long context;
    private final int gidSlots;
    private final boolean hasWindows;

    DeviceQueries(String name, long context) {
        this.name = name;
        this.context = context;
        try (Arena arena = Arena.ofConfined()) {
            long device = deviceAttributes(arena);
            int windows = IBV_DEVICE_MEM_WINDOW_TYPE_2A | IBV_DEVICE_MEM_WINDOW_TYPE_2B;
            this.hasWindows = (DeviceAttr.DEVICE_CAP_FLAGS.get(device) & windows) != 0 && allocatesWindows(context);
            this.gidSlots = IntStream.rangeClosed(1, DeviceAttr.PHYS_PORT_CNT.get(device))
                    .map(port -> PortAttr.GID_TBL_LEN.get(portAttributes(arena, port)))
                    .sum();
        }
    }

    DeviceInfo device() {
        try (Arena arena = Arena.ofConfined()) {
            long device = deviceAttributes(arena);
            return new DeviceInfo(
                    name,
                    Long.reverseBytes(DeviceAttr.NODE_GUID.get(device)),
                    DeviceAttr.VENDOR_ID.get(device),
                    DeviceAttr.VENDOR_PART_ID.get(device),
                    DeviceAttr.FW_VER.text(device),
                    KernelFiles.SYSTEM.numaNode(name),
                    capabilities(device),
                    limits(device),
                    IntStream.rangeClosed(1, DeviceAttr.PHYS_PORT_CNT.get(device))
                            .mapToObj(this::port)
                            .toList());
        }
    }

    PortInfo port(int number) {
        try (Arena arena = Arena.ofConfined()) {
            long port = portAttributes(arena, number);
            boolean ethernet = PortAttr.LINK_LAYER.get(port) == IBV_LINK_LAYER_ETHERNET;
            long table = arena.allocate((long) gidSlots * Structs.GidEntry.STRUCT.size(), Long.BYTES)
                    .address();
            int used = Failures.count(
                    "read the GID table of " + name,
                    Ibv.QUERY_GID_TABLE.call(context, table, gidSlots, 0, Structs.GidEntry.STRUCT.size()));
            GidTable gids = GidTable.read(table, used, number);
            return new PortInfo(
                    number,
                    Codes.portState(PortAttr.STATE.get(port)),
                    ethernet ? LinkLayer.ETHERNET : LinkLayer.INFINIBAND,
                    Codes.mtu(PortAttr.ACTIVE_MTU.get(port)),
                    ethernet ? 0 : PortAttr.LID.get(port),
                    ethernet || (PortAttr.FLAGS.get(port) & Ibv.IBV_QPF_GRH_REQUIRED) != 0,
                    Integer.toUnsignedLong(PortAttr.MAX_MSG_SZ.get(port)),
                    gids.entries(),
                    (ethernet ? gids.addresses().stream() : ipOverInfiniBandAddresses(number))
                            .sorted(Comparator.comparing((InetAddress address) -> address instanceof Inet6Address)
                                    .thenComparing(InetAddress::isLinkLocalAddress))
                            .toList(),
                    LinkSpeed.megabitsPerSecond(PortAttr.ACTIVE_WIDTH.get(port), PortAttr.ACTIVE_SPEED.get(port)));
        }
    }

    private Stream<InetAddress> ipOverInfiniBandAddresses(int port) {
        return KernelFiles.SYSTEM.interfaces(name, port).stream().flatMap(DeviceQueries::addressesOf);
    }

    private static Stream<InetAddress> addressesOf(String interfaceName) {
        try {
            return Stream.ofNullable(NetworkInterface.getByName(interfaceName))
                    .flatMap(NetworkInterface::inetAddresses);
        } catch (SocketException unreadable) {
            return Stream.empty();
        }
    }

    private Set<Capability> capabilities(long device) {
        Set<Capability> capabilities = EnumSet.noneOf(Capability.class);
        if (DeviceAttr.ATOMIC_CAP.get(device) != IBV_ATOMIC_NONE) {
            capabilities.add(Capability.ATOMICS);
        }
        if (DeviceAttr.MAX_SRQ.get(device) > 0) {
            capabilities.add(Capability.SHARED_RECEIVE_QUEUES);
        }
        if (DeviceAttr.ATOMIC_CAP.get(device) == Ibv.IBV_ATOMIC_GLOB) {
            capabilities.add(Capability.GLOBAL_ATOMICS);
        }
        if (hasWindows) {
            capabilities.add(Capability.MEMORY_WINDOWS);
        }
        return capabilities;
    }

    /** Broadcom's kernel driver claims windows that its library lacks, and only trying shows that. */
    private static boolean allocatesWindows(long context) {
        long allocate = Context.ALLOC_MW.get(context);
        if (allocate == 0) {
            return false;
        }
        long domain = Failures.pointer("create a protection domain", Ibv.ALLOC_PD.call(context));
        CFunction.Result window = Ibv.ALLOC_MW.callAt(allocate, domain, Ibv.IBV_MW_TYPE_2);
        if (window.value() != 0) {
            Ibv.DEALLOC_MW.callAt(Context.DEALLOC_MW.get(context), window.value());
        }
        Ibv.DEALLOC_PD.call(domain);
        return window.value() != 0 || window.errno() == Libc.ENOMEM;
    }

    private static DeviceLimits limits(long device) {
        long regionBytes = DeviceAttr.MAX_MR_SIZE.get(device);
        return new DeviceLimits(
                DeviceAttr.MAX_QP.get(device),
                DeviceAttr.MAX_QP_WR.get(device),
                DeviceAttr.MAX_SGE.get(device),
                DeviceAttr.MAX_CQ.get(device),
                DeviceAttr.MAX_CQE.get(device),
                DeviceAttr.MAX_MR.get(device),
                regionBytes < 0 ? Long.MAX_VALUE : regionBytes,
                Math.min(MAX_BYTE, DeviceAttr.MAX_QP_INIT_RD_ATOM.get(device)),
                Math.min(MAX_BYTE, DeviceAttr.MAX_QP_RD_ATOM.get(device)),
                DeviceAttr.MAX_SRQ_WR.get(device),
                DeviceAttr.MAX_SRQ_SGE.get(device));
    }

    private long deviceAttributes(Arena arena) {
        long attributes = DeviceAttr.STRUCT.allocate(arena);
        Failures.check("query " + name, Ibv.QUERY_DEVICE.call(context, attributes));
        return attributes;
    }

    private long portAttributes(Arena arena, int port) {
        long attributes = PortAttr.STRUCT.allocate(arena);
        Failures.check("query " + name + ":" + port, Ibv.QUERY_PORT.call(context, port, attributes));
        return attributes;
    }
}
