package dev.verbatim.sim.door;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.inspect.CallSite;
import dev.verbatim.verbs.inspect.Inspector;
import dev.verbatim.verbs.provider.ListenerDriver;
import dev.verbatim.verbs.provider.SelectorDriver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One simulated host as its kernel sees it. Only the thread that drives the simulation may use it. */
public interface Door {
    /** Returns the door of a host of a {@code Simulation}. */
    static Door of(Host host) {
        return ((Source) Inspector.of(host)).door();
    }

    /** What the inspector of a simulated host is too. */
    interface Source {
        Door door();
    }

    /** Describes the devices as they are now. */
    List<DeviceInfo> devices();

    /** Returns a new process. Its addresses, pinned pages and lent buffers are apart from all others'. */
    HostProcess newProcess();

    /** Returns whether the host has been killed or has crashed. */
    boolean isDown();

    /** Returns a count that grows whenever the host's memory, queues or events change. */
    long arrivals();

    /** Returns a selector that is not counted among the host's open objects. */
    SelectorDriver newSelector();

    /** Listens, or throws {@code BUSY}. The requests are {@link ManagedConnection}s. */
    ListenerDriver listen(InetSocketAddress address);

    /** Returns the address of the host that listens on a port: this one's if it does, or else the first that does. */
    Optional<InetAddress> findListener(int port);

    /** Returns whether this host listens on a port. */
    boolean listensOn(int port);

    /** Resolves the address and the route to a peer, as {@code HostDriver.resolve} does. */
    ManagedConnection resolve(@Nullable InetAddress source, InetSocketAddress remote, int trafficClass);

    /** Counts an opportunity for a fault, and returns for how many nanoseconds it strikes, or 0. */
    long strike(Fault fault);

    /** Has reports name a place for what is posted and opened from now on; null for the Java caller's line again. */
    void setCallSite(@Nullable CallSite site);

    /** Hands this host's hazards, with their descriptions, to a listener, so that they fail nothing. */
    void divertHazards(BiConsumer<Hazard, String> listener);

    /** Throws the simulation's failure, if it has one. */
    void throwIfFailed();

    /** Returns when the simulation's next event is due, or {@link Long#MAX_VALUE}. */
    long nextEventNanos();

    /** Moves the clock forward, at most to the next event. */
    void skipTo(long nanos);

    /** Makes an action an event of the simulation. */
    void after(long nanos, Runnable action);
}
