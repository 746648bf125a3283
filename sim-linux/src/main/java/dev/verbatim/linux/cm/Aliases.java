package dev.verbatim.linux.cm;

import static dev.verbatim.linux.abi.Linux.EADDRNOTAVAIL;
import static dev.verbatim.linux.abi.Linux.EIO;

import dev.verbatim.linux.abi.Errno;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;

/**
 * Programs meet over the machine's real addresses, such as 127.0.0.1, and give the connection manager the same. Such an
 * alias is every simulated host's own, and to connect to it is to connect to the host that listens on the port.
 */
public final class Aliases {
    private static final int FIRST_EPHEMERAL_PORT = 32768;
    private static final int EPHEMERAL_PORTS = 28000;

    /** A connection as its active end has named it. */
    record Dialled(InetSocketAddress from, InetSocketAddress to, boolean datagram) {}

    /** By the simulated address and port of the active end. */
    final Map<InetSocketAddress, Dialled> dialled = new HashMap<>();

    private int portsHandedOut;

    static boolean isAlias(InetAddress address) {
        try {
            return address.isLoopbackAddress()
                    || address.isAnyLocalAddress()
                    || NetworkInterface.getByInetAddress(address) != null;
        } catch (SocketException e) {
            throw new Errno(EIO, "the machine's addresses cannot be listed: " + e.getMessage());
        }
    }

    /** Hosts take their ports from one series, since the port is all that tells them apart behind an alias. */
    int freePort(IntPredicate isFree) {
        for (int tries = 0; tries < EPHEMERAL_PORTS; tries++) {
            int port = FIRST_EPHEMERAL_PORT + portsHandedOut;
            portsHandedOut = (portsHandedOut + 1) % EPHEMERAL_PORTS;
            if (isFree.test(port)) {
                return port;
            }
        }
        throw new Errno(EADDRNOTAVAIL, "every port is in use");
    }
}
