package dev.verbatim.fastpath.transport;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.vbuf.Role;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.vbuf.VbufPool;
import dev.verbatim.vbuf.VbufPoolBuilder;
import dev.verbatim.vbuf.cache.RegistrationCache;
import dev.verbatim.verbs.VerbsException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A pool, with a few buffers kept back so that receives can never take the last one that a send needs. */
public final class Buffers {
    /** Buffers that receives never take, so that a packet can always be sent. */
    public static final int SEND_RESERVE = 2;

    /** Receives on each rail, beyond its window, for the packets that cost no credit. */
    public static final int CONTROL_RESERVE = 4;

    /** Fragments of a copied message that may be on their way at once. */
    public static final int FRAGMENTS = 8;

    private final RegistrationCache cache;
    private final VbufPool pool;
    private final int cap;
    private int reserved;
    private final Deque<Vbuf> reserve = new ArrayDeque<>();

    /** Takes over a pool that has {@code cap} buffers at most. The cache's idle registrations give way to receives. */
    public Buffers(VbufPool pool, int cap, int reserved, RegistrationCache cache) {
        this.pool = pool;
        this.cap = cap;
        this.reserved = reserved;
        this.cache = cache;
        while (reserve.size() < reserved) {
            reserve.push(requireNonNull(pool.acquire(Role.SEND)));
        }
    }

    /** Returns the fewest buffers with which one channel works. */
    public static long least(boolean sharedReceives, int devices, int rails, int window) {
        return SEND_RESERVE + (sharedReceives ? devices : (long) rails * (window + CONTROL_RESERVE));
    }

    /** Opens an endpoint's pool. */
    public static Buffers open(Devices devices) {
        EndpointConfig config = devices.config;
        int cap = config.get(Setting.POOL_MAX) == 0
                ? VbufPool.MAX_VBUFS
                : Math.min(config.get(Setting.POOL_MAX), VbufPool.MAX_VBUFS);
        int least = (int) least(
                config.get(Setting.SHARED_RECEIVES), devices.all().size(), config.rails(), config.get(Setting.WINDOW));
        VbufPoolBuilder builder = VbufPool.builder(devices.host, devices.domains())
                .vbufBytes(config.get(Setting.BUFFER_BYTES))
                .initialVbufs(Math.clamp(config.get(Setting.POOL_INITIAL), least, cap))
                .growthVbufs(config.get(Setting.POOL_GROWTH))
                .maxVbufs(cap)
                .allocator(devices.allocator())
                .budget(devices.budget);
        return new Buffers(build(builder, devices.cache()), cap, SEND_RESERVE, devices.cache());
    }

    public int bufferBytes() {
        return (int) pool.vbufBytes();
    }

    /** Returns the most buffers that there can be. */
    public int cap() {
        return cap;
    }

    public @Nullable Vbuf takeForSend(Role role) {
        Vbuf buffer = pool.acquire(role);
        return buffer != null ? buffer : reserve.poll();
    }

    public @Nullable Vbuf takeForReceive() {
        return pool.acquire(Role.RECEIVE);
    }

    /** Takes a buffer without which a channel cannot open, at the expense of idle registrations if need be. */
    public Vbuf demandForReceive() {
        Vbuf buffer = takeForReceive();
        if (buffer == null && cache.evictIdle() > 0) {
            buffer = takeForReceive();
        }
        if (buffer == null) {
            throw pool.growthFailure()
                    .orElseGet(() -> new VerbsException(
                            VerbsException.Reason.OUT_OF_RESOURCES,
                            "all " + allocated() + " buffers are in use; raise " + Setting.POOL_MAX + " or "
                                    + Setting.PIN_LIMIT));
        }
        return buffer;
    }

    public void release(Vbuf buffer) {
        if (reserve.size() < reserved) {
            reserve.push(buffer.role(Role.SEND));
        } else {
            buffer.release();
        }
    }

    /** Returns whether {@link #takeForSend} is sure to succeed. */
    public boolean hasReserve() {
        return !reserve.isEmpty();
    }

    public int allocated() {
        return pool.counters().allocated();
    }

    public int inUse() {
        return pool.counters().inUse() - reserve.size();
    }

    /** Keeps back all that is released from now on, since {@link #close} follows. Hazard checks need not poison that. */
    void startClosing() {
        reserved = Integer.MAX_VALUE;
    }

    public void close() {
        List<Vbuf> last = List.copyOf(reserve);
        reserve.clear();
        pool.releaseAndClose(last);
    }

    /** The group's other endpoints may have filled the budget with registrations that they no longer use. */
    private static VbufPool build(VbufPoolBuilder builder, RegistrationCache cache) {
        try {
            return builder.build();
        } catch (VerbsException refusal) {
            if (refusal.reason() != VerbsException.Reason.PIN_LIMIT || cache.evictIdle() == 0) {
                throw refusal;
            }
            return builder.build();
        }
    }
}
