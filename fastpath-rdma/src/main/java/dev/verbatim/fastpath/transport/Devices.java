package dev.verbatim.fastpath.transport;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.vbuf.Allocator;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.vbuf.cache.RegistrationCache;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;

/** The HCAs of a group, each with one protection domain. An HCA is named by its index here. Thread-safe. */
public final class Devices {
    public final Host host;
    public final EndpointConfig config;
    public final PinBudget budget;

    private final Closer closer = new Closer();
    private final Lock lock;

    /** Those that the group has moved away from stay open, since its user may have asked for them. */
    private final Map<DevicePort, Opened> visited = new HashMap<>();

    private volatile Opened current;
    private volatile boolean settled;

    private final Map<Object, Consumer<AsyncEvent>> watchers = new LinkedHashMap<>();

    private record Opened(
            List<Device> devices, List<ProtectionDomain> domains, RegistrationCache cache, boolean usesWindows) {}

    public Devices(Host host, EndpointConfig config) {
        this.host = host;
        this.config = config;
        long limit = config.get(Setting.PIN_LIMIT);
        budget = PinBudget.of(limit == 0 ? Long.MAX_VALUE : limit, host.pageBytes());
        lock = host.newLock();
        List<DevicePort> named = config.get(Setting.DEVICES);
        settled = !named.isEmpty() || host.namedDevice().isPresent();
        current = open(named);
    }

    /** Opens ports, or with none the default one, or leaves nothing open. */
    private Opened open(List<DevicePort> ports) {
        Closer parts = new Closer();
        try {
            List<ProtectionDomain> domains = Hca.openDomains(host, ports, parts);
            List<Device> devices =
                    domains.stream().map(ProtectionDomain::device).toList();
            RegistrationCache cache = parts.add(
                    RegistrationCache.builder(host, domains)
                            .budget(budget)
                            .maxIdleBytes(config.get(Setting.CACHE_BYTES))
                            .threadSafe(true)
                            .build(),
                    RegistrationCache::close);
            boolean usesWindows = config.get(Setting.MEMORY_WINDOWS)
                    && devices.stream().allMatch(device -> device.supports(Capability.MEMORY_WINDOWS));
            Opened opened = new Opened(devices, domains, cache, usesWindows);
            visited.put(devices.getFirst().devicePort(), opened);
            closer.add(parts, Closer::close);
            return opened;
        } catch (Throwable failure) {
            parts.closeAfter(failure);
            throw failure;
        }
    }

    /** Returns whether the devices are for good: they were named, or something has come to depend on them. */
    public boolean isSettled() {
        return settled;
    }

    /** Keeps the present devices for good. It waits for a move that is under way. */
    public void settle() {
        if (!settled) {
            locked(() -> settled = true);
        }
    }

    /** Replaces the default device, or throws and keeps it. The caller holds the lock, and has nothing left on it. */
    public void moveTo(DevicePort port) {
        if (settled) {
            throw new IllegalStateException("the group cannot leave " + all());
        }
        Opened known = visited.get(port);
        current = known != null ? known : open(List.of(port));
    }

    public List<Device> all() {
        return current.devices();
    }

    public List<ProtectionDomain> domains() {
        return current.domains();
    }

    public Allocator allocator() {
        return GuardedAllocator.around(config.allocator());
    }

    public RegistrationCache cache() {
        return current.cache();
    }

    /** Returns whether large messages are exposed through windows. */
    public boolean usesWindows() {
        return current.usesWindows();
    }

    /** Returns the HCA that has a port, or throws with the cure. */
    public int indexOf(DevicePort port) {
        List<DevicePort> ports = all().stream().map(Device::devicePort).toList();
        if (!ports.contains(port)) {
            throw new VerbsException(
                    VerbsException.Reason.UNREACHABLE,
                    "the route goes through " + port + ", but the endpoint has only " + ports + "; add it to "
                            + Setting.DEVICES);
        }
        return ports.indexOf(port);
    }

    /** Registers memory on every HCA for one holder, at the expense of idle cached registrations if need be. */
    public PinnedMemory register(MemorySegment memory, Set<Access> rights) {
        PinnedMemory pinned = PinnedMemory.tryRegister(domains(), memory, rights, budget);
        if (pinned != null) {
            return pinned;
        }
        cache().evictIdle();
        return PinnedMemory.register(domains(), memory, rights, budget);
    }

    /** Stands for a device in {@link #watch}, for one of the endpoints that share it: its death, and that of any completion queue. */
    public record WholeDevice(Device device, Object watcher) {}

    /** Routes an object's events. The watcher runs on the thread of whichever endpoint finds them. */
    public void watch(Object subject, Consumer<AsyncEvent> watcher) {
        locked(() -> watchers.put(subject, watcher));
    }

    public void unwatch(Object subject) {
        locked(() -> watchers.remove(subject));
    }

    /** Hands a device's events to their watchers. */
    public void routeEvents(Device device) {
        locked(() -> {
            for (AsyncEvent event = device.pollEvent(); event != null; event = device.pollEvent()) {
                Consumer<AsyncEvent> watcher = watchers.get(event.subject());
                if (watcher != null) {
                    watcher.accept(event);
                } else if (event.kind() == AsyncEvent.Kind.DEVICE_FATAL || event.kind() == AsyncEvent.Kind.CQ_ERR) {
                    for (Map.Entry<Object, Consumer<AsyncEvent>> each : watchers.entrySet()) {
                        if (each.getKey() instanceof WholeDevice whole
                                && whole.device().equals(device)) {
                            each.getValue().accept(event);
                        }
                    }
                }
            }
        });
    }

    /** Runs an action under the group's lock. */
    public void locked(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    public void close() {
        closer.close();
    }
}
