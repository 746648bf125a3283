package dev.verbatim.linux.process;

import static dev.verbatim.linux.abi.Linux.EPOLL_CTL_ADD;
import static dev.verbatim.linux.abi.Linux.EPOLL_CTL_DEL;
import static dev.verbatim.linux.abi.Linux.O_CLOEXEC;

import dev.verbatim.linux.abi.LinuxStructs.EpollEvent;
import dev.verbatim.linux.abi.LinuxStructs.Timespec;
import dev.verbatim.linux.abi.Syscall;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;

/** Waits for descriptors, and runs the action of each that is ready. */
public final class Poller {
    private static final int BATCH = 64;
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private final int epoll = Syscall.EPOLL_CREATE1.check(O_CLOEXEC);
    private final Map<Integer, IntConsumer> actions = new HashMap<>();
    private final MemorySegment ready = Arena.ofAuto().allocate((long) BATCH * EpollEvent.STRUCT.size(), Long.BYTES);

    /** Watches a descriptor, which is this poller's to close from now on. The action is given the events. */
    public void add(int descriptor, int events, IntConsumer action) {
        MemorySegment event = EpollEvent.STRUCT.create();
        EpollEvent.EVENTS.set(event, events);
        EpollEvent.FD.set(event, descriptor);
        Syscall.EPOLL_CTL.check(epoll, EPOLL_CTL_ADD, descriptor, event);
        actions.put(descriptor, action);
    }

    public void close(int descriptor) {
        if (actions.remove(descriptor) != null) {
            // A child that is being started may hold a copy, which would keep it watched.
            Syscall.EPOLL_CTL.call(epoll, EPOLL_CTL_DEL, descriptor);
            Syscall.CLOSE.call(descriptor);
        }
    }

    /** Returns whether any was ready. */
    public boolean await(long nanos) {
        MemorySegment timeout = Timespec.STRUCT.create();
        Timespec.SECONDS.set(timeout, nanos / NANOS_PER_SECOND);
        Timespec.NANOS.set(timeout, nanos % NANOS_PER_SECOND);
        long count = Syscall.EPOLL_PWAIT2.call(epoll, ready, BATCH, timeout);
        // An action may close a descriptor, and the next open another under its number.
        List<Runnable> due = new ArrayList<>();
        for (long index = 0; index < count; index++) {
            MemorySegment event = ready.asSlice(index * EpollEvent.STRUCT.size());
            int descriptor = EpollEvent.FD.getInt(event);
            IntConsumer action = actions.get(descriptor);
            due.add(() -> {
                if (action != null && action.equals(actions.get(descriptor))) {
                    action.accept(EpollEvent.EVENTS.getInt(event));
                }
            });
        }
        due.forEach(Runnable::run);
        return count > 0;
    }

    public void close() {
        List.copyOf(actions.keySet()).forEach(this::close);
        Syscall.CLOSE.call(epoll);
    }
}
