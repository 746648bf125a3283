package dev.verbatim.verbs.provider;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One opened view of a machine. */
public interface HostDriver extends Driver {
    /** Returns the machine's name. */
    String name();

    /** Returns its clock and threads; a provider for real devices returns a {@link JdkRuntime}. */
    HostRuntime runtime();

    /** Returns the size of its pages. */
    default int pageBytes() {
        return 4096;
    }

    /** Lists the devices. With none, it throws {@code NOT_FOUND} and says how to get one. */
    List<String> deviceNames();

    /** Opens a device from that list. */
    DeviceDriver openDevice(String name);

    /** Binds and listens. */
    ListenerDriver listen(InetSocketAddress address);

    /** Binds and listens with a positive backlog, if the provider lets that be chosen. */
    default ListenerDriver listen(InetSocketAddress address, int backlog) {
        return listen(address);
    }

    /**
     * Chooses where a connection starts, of several addresses of one port that are of the peer's family. A provider with a routing
     * table asks that. The default is the address that shares the most leading bits with the peer's.
     */
    default InetAddress chooseSource(List<InetAddress> candidates, InetSocketAddress remote) {
        BigInteger peer = new BigInteger(1, remote.getAddress().getAddress());
        return Collections.min(
                candidates,
                Comparator.comparingInt(address ->
                        new BigInteger(1, address.getAddress()).xor(peer).bitLength()));
    }

    /**
     * Starts to resolve the address and the route to a peer. The outcome is an event of the returned driver, or an
     * exception if it is known at once.
     *
     * @param source the local address to start from, or null for the system's choice
     * @param trafficClass the type of service for the path
     * @param timeout how long resolving may take
     */
    ConnectionDriver resolve(
            @Nullable InetAddress source, InetSocketAddress remote, int trafficClass, Duration timeout);

    /** Opens a selector. */
    SelectorDriver openSelector();
}
