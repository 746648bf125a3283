package dev.verbatim.ibverbs.connection;

import static dev.verbatim.ibverbs.abi.Libc.ETIMEDOUT;
import static dev.verbatim.ibverbs.abi.Rdma.RDMA_CM_EVENT_ADDR_ERROR;

import dev.verbatim.ibverbs.abi.Rdma;
import dev.verbatim.ibverbs.system.SocketAddresses;
import dev.verbatim.verbs.provider.HostRuntime;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Resolves a peer's address in slices of time. The kernel asks for a neighbour first and listens for the answer only then, so it
 * misses a quick one until its timeout. It also stops asking after three seconds.
 */
final class AddressLookup {
    private static final long FIRST_SLICE_MILLIS = 25;
    private static final long LONGEST_SLICE_MILLIS = 1_000;

    /** The most by which it ends ahead of the caller's deadline, so that the caller hears of an absent host, not a timeout. */
    private static final long LONGEST_LEAD_MILLIS = 1_000;

    private final Identifier identifier;
    private final HostRuntime clock;
    private final @Nullable InetAddress source;
    private final InetSocketAddress remote;
    private final long deadlineMillis;
    private final long endMillis;
    private long sliceMillis = FIRST_SLICE_MILLIS;
    private boolean lastSlice;

    AddressLookup(
            Identifier identifier,
            HostRuntime clock,
            @Nullable InetAddress source,
            InetSocketAddress remote,
            int timeoutMillis) {
        this.identifier = identifier;
        this.clock = clock;
        this.source = source;
        this.remote = remote;
        this.deadlineMillis = millis(clock) + timeoutMillis;
        this.endMillis = deadlineMillis - Math.min(timeoutMillis / 4, LONGEST_LEAD_MILLIS);
    }

    /** Starts the next slice. Its outcome is an event, or an exception if it is known at once. */
    void ask() {
        long leftMillis = endMillis - millis(clock);
        lastSlice = leftMillis <= sliceMillis;
        long timeoutMillis = Math.clamp(leftMillis, 1, sliceMillis);
        sliceMillis = Math.min(2 * sliceMillis, LONGEST_SLICE_MILLIS);
        try (Arena arena = Arena.ofConfined()) {
            long from = source == null ? 0 : SocketAddresses.write(arena, new InetSocketAddress(source, 0));
            long to = SocketAddresses.write(arena, remote);
            int error = Rdma.RESOLVE_ADDR
                    .call(identifier.pointer(), from, to, timeoutMillis)
                    .error();
            if (error != 0) {
                throw RawEvent.noRoute(remote, error);
            }
        }
    }

    /** Returns whether an event says only that a slice has ended, with more to come. */
    boolean continuesAfter(RawEvent event) {
        return event.type() == RDMA_CM_EVENT_ADDR_ERROR
                && event.status() == -ETIMEDOUT
                && !lastSlice
                && millis(clock) < deadlineMillis;
    }

    private static long millis(HostRuntime clock) {
        return TimeUnit.NANOSECONDS.toMillis(clock.nanoTime());
    }
}
