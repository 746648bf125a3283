package dev.verbatim.ibverbs.system;

import static dev.verbatim.ibverbs.abi.Libc.AF_INET;
import static dev.verbatim.ibverbs.abi.Libc.AF_INET6;

import dev.verbatim.ibverbs.abi.LibcStructs.SockaddrIn;
import dev.verbatim.ibverbs.abi.LibcStructs.SockaddrIn6;
import java.lang.foreign.Arena;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** Converts between Java's socket addresses and {@code struct sockaddr}. */
public final class SocketAddresses {
    private SocketAddresses() {}

    /** Returns a pointer to the C form of a resolved address. */
    public static long write(Arena arena, InetSocketAddress address) {
        byte[] bytes = address.getAddress().getAddress();
        int port = swap(address.getPort());
        if (address.getAddress() instanceof Inet6Address ipv6) {
            long struct = SockaddrIn6.STRUCT.allocate(arena);
            SockaddrIn6.FAMILY.set(struct, AF_INET6);
            SockaddrIn6.PORT.set(struct, port);
            SockaddrIn6.ADDR.set(struct, bytes);
            SockaddrIn6.SCOPE_ID.set(struct, ipv6.getScopeId());
            return struct;
        }
        long struct = SockaddrIn.STRUCT.allocate(arena);
        SockaddrIn.FAMILY.set(struct, AF_INET);
        SockaddrIn.PORT.set(struct, port);
        SockaddrIn.ADDR.set(struct, bytes);
        return struct;
    }

    /** Returns the length of the C form. */
    static int size(InetSocketAddress address) {
        return address.getAddress() instanceof Inet6Address ? SockaddrIn6.STRUCT.size() : SockaddrIn.STRUCT.size();
    }

    /** Reads an IPv4 or IPv6 address. */
    public static InetSocketAddress read(long struct) {
        if (SockaddrIn6.FAMILY.get(struct) == AF_INET6) {
            return new InetSocketAddress(
                    toInetAddress(SockaddrIn6.ADDR.get(struct), SockaddrIn6.SCOPE_ID.get(struct)),
                    swap(SockaddrIn6.PORT.get(struct)));
        }
        return new InetSocketAddress(toInetAddress(SockaddrIn.ADDR.get(struct), 0), swap(SockaddrIn.PORT.get(struct)));
    }

    /** Returns the address with the given 4 or 16 bytes; {@code scope} is an interface's index, or 0 for none. */
    public static InetAddress toInetAddress(byte[] bytes, int scope) {
        try {
            return scope == 0 ? InetAddress.getByAddress(bytes) : Inet6Address.getByAddress(null, bytes, scope);
        } catch (UnknownHostException wrongLength) {
            throw new IllegalArgumentException(wrongLength);
        }
    }

    /** Returns the address as users write it, without the slash that {@code toString} puts first. */
    public static String text(InetSocketAddress address) {
        String host = address.getHostString();
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    private static int swap(int port) {
        return Short.toUnsignedInt(Short.reverseBytes((short) port));
    }
}
