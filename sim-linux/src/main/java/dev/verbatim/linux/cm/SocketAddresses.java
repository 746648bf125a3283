package dev.verbatim.linux.cm;

import static dev.verbatim.linux.abi.Linux.AF_INET;
import static dev.verbatim.linux.abi.Linux.AF_INET6;
import static dev.verbatim.linux.abi.Linux.EINVAL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.verbatim.linux.abi.Errno;
import dev.verbatim.linux.abi.LinuxStructs.SockaddrIn;
import dev.verbatim.linux.abi.LinuxStructs.SockaddrIn6;
import java.lang.foreign.MemorySegment;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/** Reads and writes a {@code sockaddr_in6} that may hold a {@code sockaddr_in}. */
final class SocketAddresses {
    private SocketAddresses() {}

    static boolean isSet(MemorySegment struct) {
        return SockaddrIn6.FAMILY.get(struct) != 0;
    }

    static InetSocketAddress read(MemorySegment struct) {
        int port = Character.reverseBytes((char) SockaddrIn.PORT.get(struct));
        try {
            return new InetSocketAddress(
                    switch (SockaddrIn6.FAMILY.getInt(struct)) {
                        case AF_INET ->
                            InetAddress.getByAddress(SockaddrIn.ADDR.in(struct).toArray(JAVA_BYTE));
                        // This form keeps an IPv4-mapped address in its family.
                        case AF_INET6 ->
                            Inet6Address.getByAddress(
                                    null,
                                    SockaddrIn6.ADDR.in(struct).toArray(JAVA_BYTE),
                                    SockaddrIn6.SCOPE_ID.getInt(struct));
                        default -> throw new Errno(EINVAL, "the address is neither of IPv4 nor of IPv6");
                    },
                    port);
        } catch (UnknownHostException impossible) {
            throw new AssertionError(impossible);
        }
    }

    static void write(MemorySegment struct, @Nullable InetSocketAddress address) {
        if (address == null) {
            return;
        }
        SockaddrIn6.PORT.set(struct, Character.reverseBytes((char) address.getPort()));
        if (address.getAddress() instanceof Inet6Address six) {
            SockaddrIn6.FAMILY.set(struct, AF_INET6);
            SockaddrIn6.ADDR.set(struct, six.getAddress());
            SockaddrIn6.SCOPE_ID.set(struct, six.getScopeId());
        } else {
            SockaddrIn6.FAMILY.set(struct, AF_INET);
            SockaddrIn.ADDR.set(struct, address.getAddress().getAddress());
        }
    }
}
