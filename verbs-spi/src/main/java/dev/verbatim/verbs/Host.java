package dev.verbatim.verbs;

import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One machine's view: its devices, memory, clock and threads, and how it waits.
 *
 * <p>Code that takes its time, threads, locks and randomness from here and nowhere else runs unchanged in a
 * simulation, where each of these is a scheduling point and the clock is virtual. On a real host they are the JDK's.
 *
 * {@snippet :
 * long deadline = host.deadlineAfter(Duration.ofSeconds(5));
 * while (cq.poll(16, Completion::throwIfFailed) == 0) {
 *     host.idle(deadline);
 * }
 * }
 */
public interface Host extends AutoCloseable {
    /** Returns the machine's name. */
    String name();

    /** Returns the provider's name, for reports. To choose behaviour, ask for a {@link Capability}. */
    String providerName();

    /** Queries all devices that can be opened, best first by the order of {@link #openDevice()}. */
    List<DeviceInfo> devices();

    /**
     * Opens the device that {@link HostOptions#device()} names, or else the best active port: InfiniBand before
     * Ethernet, then the fastest link, then one with a routable GID. A port with no GID comes last.
     *
     * @throws VerbsException {@code NOT_FOUND} if there is none
     */
    Device openDevice();

    /** Returns the device that {@link HostOptions#device()} names. With none, a library may use any that suits. */
    default Optional<DevicePort> namedDevice() {
        return Optional.empty();
    }

    /**
     * Opens {@code NAME} at its first active port, or {@code NAME:PORT}.
     *
     * @throws VerbsException {@code NOT_FOUND} if the device or port does not exist, or the port is not active
     */
    default Device openDevice(String nameAndPort) {
        return openDevice(DevicePort.parse(nameAndPort));
    }

    /** Opens a device as {@link #openDevice(String)} does. */
    Device openDevice(DevicePort port);

    /**
     * Listens for connections. The wildcard address listens on all devices, and port 0 picks a free port.
     *
     * @throws VerbsException {@code BUSY} if the port is taken; {@code NOT_FOUND} if no device has the address
     */
    Listener listen(InetSocketAddress address);

    /**
     * Listens as {@link #listen(InetSocketAddress)} does, which lets 1,024 requests wait to be taken and refuses the next.
     *
     * @param backlog how many may wait; Linux lowers it to the sysctl {@code net.rdma_ucm.max_backlog}, by default 1,024
     * @throws IllegalArgumentException if that is not positive
     */
    default Listener listen(InetSocketAddress address, int backlog) {
        return listen(address);
    }

    /**
     * Finds the local device and port through which the connection manager reaches a peer.
     *
     * @throws VerbsException {@code UNREACHABLE} or {@code TIMED_OUT}
     */
    DevicePort route(InetSocketAddress remote, Duration timeout);

    /**
     * Resolves {@code name:port}, {@code 192.0.2.1:port} or {@code [2001:db8::1]:port}. No name, or {@code *}, is the
     * wildcard address.
     *
     * @throws IllegalArgumentException if the text has none of these forms
     * @throws VerbsException {@code NOT_FOUND} if the name is unknown
     */
    InetSocketAddress resolve(String nameAndPort);

    /** Opens a selector, with which one thread sleeps on several sources. */
    Selector openSelector();

    /** Opens an arena of zeroed native memory that any thread may use. Deregister its memory before closing it. */
    Arena openArena();

    /** Returns the size of the pages in which the system pins memory, and counts it against {@code RLIMIT_MEMLOCK}. */
    default int pageBytes() {
        return 4096;
    }

    /** Returns the time in nanoseconds. It is never negative and never goes back, so {@code <} compares readings. */
    long nanoTime();

    /** Returns the reading of {@link #nanoTime()} that lies a timeout ahead, or {@code Long.MAX_VALUE} if that overflows. */
    long deadlineAfter(Duration timeout);

    /**
     * Gives way in a polling loop; call it when a pass found nothing to do. It may return early, and returns at once if
     * anything has reached the host since this thread last called it. A real host yields the processor but does not
     * sleep; for that, use a {@link CompletionChannel} or a {@link Selector}.
     *
     * @throws VerbsException {@code TIMED_OUT} if the deadline had passed before the call; {@code INTERRUPTED}
     */
    void idle(long deadlineNanos);

    /** Gives way as {@link #idle} does, but returns false rather than throwing if the deadline had passed. */
    boolean tryIdle(long deadlineNanos);

    /** Ends the current or next {@link #idle} of each of the host's threads, to announce a change in plain memory. */
    void wakeIdlers();

    /**
     * Sleeps for the whole duration.
     *
     * @throws VerbsException {@code INTERRUPTED}
     */
    void sleep(Duration duration);

    /** Marks a place where a simulation may pause this thread, such as between two stores. Free on a real host. */
    void yieldPoint();

    /** Returns a source of random numbers, seeded in a simulation. It is not for secrets. */
    RandomGenerator random();

    /** Starts a thread. */
    <T extends @Nullable Object> Task<T> spawn(String name, Callable<T> body);

    /** Returns an executor that starts one of the host's threads for each command. One that throws fails a simulation. */
    Executor executor();

    /** Creates a reentrant lock. Unlike a JDK lock or a monitor, it and its conditions may be held across waits, and
     * each lock and unlock is a scheduling point.
     */
    Lock newLock();

    /**
     * Returns whether hazard checks are on. If so, libraries hand out fresh views rather than reused ones and poison
     * released buffers, so that every stale use is caught.
     */
    boolean checksHazards();

    /**
     * Adds a line to a simulation's trace. The text is asked for only if the run is being recorded, and never on a real
     * host, so it must have no side effects.
     */
    default void note(Supplier<String> text) {}

    /**
     * Closes the host.
     *
     * @throws IllegalStateException if a device, listener, connection or selector is still open
     */
    @Override
    void close();
}
