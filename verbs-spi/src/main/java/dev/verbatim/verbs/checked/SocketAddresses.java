package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.provider.HostRuntime;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and checks the addresses of the connection manager. */
final class SocketAddresses {
    private static final Pattern NAME_AND_PORT = Pattern.compile("(?:\\[([^\\]]+)]|([^:\\[\\]]*?))\\s*:\\s*(\\d{1,5})");
    private static final int LAST_PORT = 0xFFFF;

    private SocketAddresses() {}

    static InetSocketAddress parse(String text, HostRuntime runtime) {
        Matcher parts = NAME_AND_PORT.matcher(text.strip());
        if (!parts.matches() || Integer.parseInt(parts.group(3)) > LAST_PORT) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not NAME:PORT, IPV4:PORT or [IPV6]:PORT with a port up to " + LAST_PORT);
        }
        String name = Objects.requireNonNullElse(parts.group(1), parts.group(2));
        return new InetSocketAddress(address(name, runtime), Integer.parseInt(parts.group(3)));
    }

    private static InetAddress address(String name, HostRuntime runtime) {
        if (name.isEmpty() || name.equals("*")) {
            return InetAddress.ofLiteral("0.0.0.0");
        }
        // The JDK would read 192.0.2 as 192.0.0.2.
        if (name.matches("\\d+(\\.\\d+){0,2}") && !name.equals("0")) {
            throw new IllegalArgumentException("'" + name + "' is not an IPv4 address, which has four parts");
        }
        return name.matches("[\\d.]+|.*:.*") ? InetAddress.ofLiteral(name) : runtime.resolve(name);
    }

    static InetSocketAddress resolved(InetSocketAddress address) {
        if (address.isUnresolved()) {
            throw new IllegalArgumentException(address + " is unresolved; get addresses from Host.resolve");
        }
        return address;
    }

    static String format(InetSocketAddress address) {
        String host = address.getAddress().getHostAddress();
        return (address.getAddress() instanceof Inet6Address ? "[" + host + "]" : host) + ":" + address.getPort();
    }
}
