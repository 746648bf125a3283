package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.RemoteAccess;
import dev.verbatim.fastpath.RemoteMemory;
import dev.verbatim.fastpath.rendezvous.AccessKind;
import dev.verbatim.fastpath.rendezvous.AccessQueue;
import dev.verbatim.fastpath.rendezvous.AccessRequest;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The user's reads, writes and atomics. */
abstract class AccessCalls extends SendCalls implements RemoteAccess {
    AccessCalls(ProgressEngine engine) {
        super(engine);
    }

    @Override
    public final void read(RemoteMemory remote, long offset, MemorySegment destination, Duration timeout) {
        try (var _ = engine.enter()) {
            long deadline = host.deadlineAfter(timeout);
            finish(withRoom(deadline).transfer(AccessKind.READ, remote, offset, destination, 0, false), deadline);
        }
    }

    @Override
    public final void write(RemoteMemory remote, long offset, MemorySegment source, Duration timeout) {
        try (var _ = engine.enter()) {
            long deadline = host.deadlineAfter(timeout);
            finish(withRoom(deadline).transfer(AccessKind.WRITE, remote, offset, source, 0, false), deadline);
        }
    }

    @Override
    public final long fetchAdd(RemoteMemory remote, long offset, long addend, Duration timeout) {
        try (var _ = engine.enter()) {
            long deadline = host.deadlineAfter(timeout);
            return finish(
                    withRoom(deadline).atomic(AccessKind.FETCH_ADD, remote, offset, addend, 0, 0, false), deadline);
        }
    }

    @Override
    public final long compareSwap(RemoteMemory remote, long offset, long expected, long replacement, Duration timeout) {
        try (var _ = engine.enter()) {
            long deadline = host.deadlineAfter(timeout);
            return finish(
                    withRoom(deadline).atomic(AccessKind.COMPARE_SWAP, remote, offset, expected, replacement, 0, false),
                    deadline);
        }
    }

    @Override
    public final boolean tryRead(RemoteMemory remote, long offset, MemorySegment destination, long id) {
        return tryTransfer(AccessKind.READ, remote, offset, destination, id);
    }

    @Override
    public final boolean tryWrite(RemoteMemory remote, long offset, MemorySegment source, long id) {
        return tryTransfer(AccessKind.WRITE, remote, offset, source, id);
    }

    @Override
    public final boolean tryFetchAdd(RemoteMemory remote, long offset, long addend, long id) {
        return tryAtomic(AccessKind.FETCH_ADD, remote, offset, addend, 0, id);
    }

    @Override
    public final boolean tryCompareSwap(RemoteMemory remote, long offset, long expected, long replacement, long id) {
        return tryAtomic(AccessKind.COMPARE_SWAP, remote, offset, expected, replacement, id);
    }

    private boolean tryTransfer(AccessKind kind, RemoteMemory remote, long offset, MemorySegment local, long id) {
        try (var _ = engine.enter()) {
            AccessQueue queue = ifRoom();
            if (queue != null) {
                queue.transfer(kind, remote, offset, local, id, true);
                lifecycle().post();
            }
            return queue != null;
        }
    }

    private boolean tryAtomic(AccessKind kind, RemoteMemory remote, long offset, long first, long second, long id) {
        try (var _ = engine.enter()) {
            AccessQueue queue = ifRoom();
            if (queue != null) {
                queue.atomic(kind, remote, offset, first, second, id, true);
                lifecycle().post();
            }
            return queue != null;
        }
    }

    private @Nullable AccessQueue ifRoom() {
        Session session = sessionIfOpen();
        if (session != null && session.accesses.hasRoom(true)) {
            return session.accesses;
        }
        lifecycle().events().want(ChannelEvents.Room.ACCESS);
        return null;
    }

    private AccessQueue withRoom(long deadlineNanos) {
        engine.checkMayWait();
        Session session = sessionIfOpen();
        while (session == null || !session.accesses.hasRoom(false)) {
            awaitRoom(deadlineNanos);
            session = sessionIfOpen();
        }
        return session.accesses;
    }

    private long finish(AccessRequest request, long deadlineNanos) {
        lifecycle().post();
        await(request, deadlineNanos);
        request.giveBackEarlier();
        request.recycle();
        return request.fetched();
    }
}
