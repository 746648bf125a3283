package dev.verbatim.ibverbs.connection;

import static dev.verbatim.ibverbs.abi.Libc.EACCES;
import static dev.verbatim.ibverbs.abi.Libc.EADDRINUSE;
import static dev.verbatim.ibverbs.abi.Libc.EADDRNOTAVAIL;
import static dev.verbatim.ibverbs.abi.Libc.ENODEV;
import static dev.verbatim.ibverbs.abi.Libc.ENOENT;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_CONNECT_REQUEST;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_DEVICE_REMOVAL;

import dev.verbatim.ibverbs.abi.CFunction.Result;
import dev.verbatim.ibverbs.abi.CmStructs.CmId;
import dev.verbatim.ibverbs.abi.Rdma;
import dev.verbatim.ibverbs.system.EventDescriptor;
import dev.verbatim.ibverbs.system.Failures;
import dev.verbatim.ibverbs.system.SocketAddresses;
import dev.verbatim.ibverbs.system.Watchable;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import dev.verbatim.verbs.provider.ConnectionDriver;
import dev.verbatim.verbs.provider.ListenerDriver;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A listening {@code rdma_cm_id}. */
public final class NativeListener implements ListenerDriver, Watchable {
    /** The kernel's default ceiling, net.rdma_ucm.max_backlog. */
    public static final int USUAL_BACKLOG = 1024;

    private final Identifier identifier;
    private final InetSocketAddress address;

    private NativeListener(Identifier identifier) {
        this.identifier = identifier;
        this.address = SocketAddresses.read(CmId.SRC_ADDR.at(identifier.pointer()));
    }

    /** Binds to an address and listens. */
    public static ListenerDriver listen(InetSocketAddress address, int backlog) {
        return Identifier.create(identifier -> {
            try (Arena arena = Arena.ofConfined()) {
                check(address, Rdma.BIND_ADDR.call(identifier.pointer(), SocketAddresses.write(arena, address)));
                check(address, Rdma.LISTEN.call(identifier.pointer(), backlog));
            }
            return new NativeListener(identifier);
        });
    }

    private static void check(InetSocketAddress address, Result result) {
        if (result.value() == 0) {
            return;
        }
        String action = "listen at " + SocketAddresses.text(address);
        int error = result.error();
        throw switch (error) {
            case EADDRINUSE -> Failures.of(Reason.BUSY, action, error, "choose another port, or 0 for a free one");
            case EACCES -> Failures.of(Reason.BUSY, action, error, "ports below 1024 need privileges");
            case ENODEV, EADDRNOTAVAIL, ENOENT ->
                Failures.of(
                        Reason.NOT_FOUND,
                        action,
                        error,
                        "no RDMA device has that address; use one of a port's addresses, or the wildcard");
            default -> Failures.of(action, error);
        };
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    /** It drops the events of unanswered requests: each ends its request, which an acceptance then finds out. */
    @Override
    public @Nullable ConnectionDriver poll() {
        for (RawEvent event = identifier.poll(); event != null; event = identifier.poll()) {
            if (event.type() == RDMA_CM_EVENT_CONNECT_REQUEST) {
                Identifier request = identifier.adopt(event);
                if (request.hasDevice()) {
                    return NativeConnection.requested(request, event);
                }
                request.close();
            } else if (event.type() == RDMA_CM_EVENT_DEVICE_REMOVAL && event.identifier() == identifier.pointer()) {
                throw new VerbsException(
                        Reason.DEVICE_FAILED,
                        "the device that listened at " + SocketAddresses.text(address)
                                + " was removed; close the listener");
            }
        }
        return null;
    }

    @Override
    public EventDescriptor descriptor() {
        return identifier.descriptor();
    }

    @Override
    public void close() {
        identifier.close();
    }
}
