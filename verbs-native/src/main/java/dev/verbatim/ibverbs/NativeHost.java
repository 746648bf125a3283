package dev.verbatim.ibverbs;

import dev.verbatim.ibverbs.abi.Libc;
import dev.verbatim.ibverbs.connection.NativeConnection;
import dev.verbatim.ibverbs.connection.NativeListener;
import dev.verbatim.ibverbs.device.DeviceList;
import dev.verbatim.ibverbs.system.EpollSelector;
import dev.verbatim.ibverbs.system.KernelFiles;
import dev.verbatim.ibverbs.system.RoutingTable;
import dev.verbatim.verbs.provider.ConnectionDriver;
import dev.verbatim.verbs.provider.DeviceDriver;
import dev.verbatim.verbs.provider.HostDriver;
import dev.verbatim.verbs.provider.HostRuntime;
import dev.verbatim.verbs.provider.JdkRuntime;
import dev.verbatim.verbs.provider.ListenerDriver;
import dev.verbatim.verbs.provider.SelectorDriver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This machine. It holds nothing itself: the libraries stay loaded for the life of the process. */
final class NativeHost implements HostDriver {
    private final HostRuntime runtime = new JdkRuntime();
    private final int pageBytes = (int) Libc.GETPAGESIZE.call().value();

    @Override
    public String name() {
        return KernelFiles.SYSTEM.hostName();
    }

    @Override
    public HostRuntime runtime() {
        return runtime;
    }

    @Override
    public int pageBytes() {
        return pageBytes;
    }

    @Override
    public List<String> deviceNames() {
        try (DeviceList devices = DeviceList.query()) {
            return devices.names();
        }
    }

    @Override
    public DeviceDriver openDevice(String name) {
        try (DeviceList devices = DeviceList.query()) {
            return devices.open(name);
        }
    }

    @Override
    public ListenerDriver listen(InetSocketAddress address) {
        return listen(address, NativeListener.USUAL_BACKLOG);
    }

    @Override
    public ListenerDriver listen(InetSocketAddress address, int backlog) {
        return NativeListener.listen(address, backlog);
    }

    @Override
    public InetAddress chooseSource(List<InetAddress> candidates, InetSocketAddress remote) {
        return HostDriver.super.chooseSource(RoutingTable.narrow(candidates, remote), remote);
    }

    @Override
    public ConnectionDriver resolve(
            @Nullable InetAddress source, InetSocketAddress remote, int trafficClass, Duration timeout) {
        return NativeConnection.resolve(runtime, source, remote, trafficClass, timeout);
    }

    @Override
    public SelectorDriver openSelector() {
        return EpollSelector.open(runtime);
    }

    @Override
    public void close() {}
}
