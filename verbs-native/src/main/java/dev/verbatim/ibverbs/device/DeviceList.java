package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_TRANSPORT_IB;
import static dev.verbatim.ibverbs.abi.Libc.ENOENT;
import static dev.verbatim.ibverbs.abi.Libc.ENOSYS;
import static dev.verbatim.ibverbs.abi.Memory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbatim.ibverbs.abi.CFunction.Result;
import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.abi.Structs;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.ibverbs.system.KernelFiles;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import dev.verbatim.verbs.provider.DeviceDriver;
import java.util.ArrayList;
import java.util.List;

/** The devices that libibverbs sees at one moment. A device opened from it outlives it. */
public final class DeviceList implements AutoCloseable {
    private final long list;
    private final List<Long> devices = new ArrayList<>();

    private DeviceList(long list) {
        this.list = list;
        for (long slot = list; ALL.get(JAVA_LONG, slot) != 0; slot += Long.BYTES) {
            devices.add(ALL.get(JAVA_LONG, slot));
        }
    }

    /** Asks libibverbs for its devices. */
    public static DeviceList query() {
        Result listed = Ibv.GET_DEVICE_LIST.call(0);
        // ENOSYS stands for a kernel in which no RDMA module is loaded.
        if (listed.value() == 0 && (listed.errno() == ENOSYS || listed.errno() == ENOENT)) {
            throw new VerbsException(Reason.NOT_FOUND, KernelFiles.SYSTEM.explainNoDevices());
        }
        return new DeviceList(Failures.pointer("list the RDMA devices", listed));
    }

    /** Returns the names of the InfiniBand and RoCE devices, in order; there is at least one. */
    public List<String> names() {
        if (devices.isEmpty()) {
            throw new VerbsException(Reason.NOT_FOUND, KernelFiles.SYSTEM.explainNoDevices());
        }
        List<String> names = devices.stream()
                .filter(device -> Structs.Device.TRANSPORT_TYPE.get(device) == IBV_TRANSPORT_IB)
                .map(Structs.Device.NAME::text)
                .sorted()
                .toList();
        if (names.isEmpty()) {
            throw new VerbsException(
                    Reason.NOT_FOUND,
                    "none of " + devices.stream().map(Structs.Device.NAME::text).toList()
                            + " speaks InfiniBand or RoCE; iWARP, EFA and usNIC are not supported");
        }
        return names;
    }

    /** Opens one of {@link #names()}. */
    public DeviceDriver open(String name) {
        long device = devices.stream()
                .filter(candidate -> Structs.Device.NAME.text(candidate).equals(name))
                .findFirst()
                .orElseThrow(() -> new VerbsException(
                        Reason.NOT_FOUND, "no device is named '" + name + "'; there are " + names()));
        Result opened = Ibv.OPEN_DEVICE.call(device);
        if (opened.value() == 0) {
            throw KernelFiles.SYSTEM
                    .checkNode(Structs.Device.DEV_NAME.text(device), "ib_uverbs")
                    .orElseGet(() -> Failures.of("open " + name, opened.errno()));
        }
        try {
            return new NativeDevice(name, opened.value());
        } catch (RuntimeException failure) {
            Ibv.CLOSE_DEVICE.call(opened.value());
            throw failure;
        }
    }

    @Override
    public void close() {
        Ibv.FREE_DEVICE_LIST.call(list);
    }
}
