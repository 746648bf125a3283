package dev.verbatim.sim.door;

import dev.verbatim.verbs.provider.HostRuntime;
import java.net.InetAddress;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A thread of a simulation, as the agent schedules it. No method throws because the thread has been killed. */
public interface SimulatedThread {
    Thread javaThread();

    /** Returns its name in reports, which starts with its host's. */
    String name();

    HostRuntime host();

    String hostName();

    /** Returns the address of a simulated host, or warns that there is none of that name. */
    Optional<InetAddress> resolve(String name);

    /** Returns whether it is being stopped by force, and should end by {@link #death()}. */
    boolean isKilled();

    Error death();

    /** Returns whether it stands still for good, as its host has crashed. */
    boolean isFrozen();

    /** Ends its wait soon, if it is in one. */
    void wake();

    /** Notes that the program has interrupted it, so that it may end by that. */
    void onInterrupt();

    // The rest is for the thread itself.

    /**
     * Gives the turn away until it is woken or its host's clock shows the deadline. It may return early.
     *
     * @param waitingFor is put into words only for a report
     * @param blocker gives the thread without which it cannot go on, or null
     */
    void await(long deadlineNanos, Object waitingFor, Supplier<@Nullable SimulatedThread> blocker);

    /** Counts work, of which 1 is an access to memory. Returns true once it is time to {@link #giveWay()}. */
    boolean spend(int work);

    void giveWay();

    /** Counts an opportunity for a pause, and returns its length if one is due, or 0. It stays due until it is taken. */
    long proposePause();

    void takePause(long nanos, String place);

    /** Returns a count that grows whenever a device changes its host's memory or queues. */
    long arrivals();

    /** Describes the last request that any host has posted, or returns nothing. */
    String lastPost();

    /** Makes an unstarted thread one of its host's. The action starts it, at its first turn. */
    void adopt(Thread child, Runnable start);

    /** Fails the simulation with what it is throwing, unless that follows from being stopped. */
    void fail(Throwable thrown);

    void warn(String warning);

    /** Reports the exception that ends an adopted thread. */
    void onUncaught(Throwable thrown);

    /** Ends an adopted thread, which must run no more of the program. */
    void end();
}
