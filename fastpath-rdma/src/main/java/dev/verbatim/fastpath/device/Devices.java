package dev.verbatim.fastpath.device;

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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;

/** The HCAs of a group, each with one protection domain. An HCA is named by its index here. Thread-safe. */
public final class Devices {
    private final Closer closer = new Closer();
    private final Host host;
    private final EndpointConfig config;
    private final List<Device> devices;
    private final List<ProtectionDomain> domains;
    private final PinBudget budget;
    private final RegistrationCache cache;
    private final Lock lock;
    private final boolean usesWindows;

    private final Map<Object, Consumer<AsyncEvent>> watchers = new LinkedHashMap<>();

    public Devices(Host host, EndpointConfig config) {
        this.host = host;
        this.config = config;
        long limit = config.get(Setting.PIN_LIMIT);
        budget = PinBudget.of(limit == 0 ? Long.MAX_VALUE : limit, host.pageBytes());
        try {
            lock = host.newLock();
            List<DevicePort> named = config.get(Setting.DEVICES);
            devices = named.isEmpty()
                    ? List.of(closer.add(host.openDevice(), Device::close))
                    : named.stream()
                            .map(port -> closer.add(host.openDevice(port), Device::close))
                            .toList();
            domains = devices.stream()
                    .map(device -> closer.add(device.createProtectionDomain(), ProtectionDomain::close))
                    .toList();
            cache = closer.add(
                    RegistrationCache.builder(host, domains)
                            .budget(budget)
                            .maxIdleBytes(config.get(Setting.CACHE_BYTES))
                            .threadSafe(true)
                            .build(),
                    RegistrationCache::close);
            usesWindows = config.get(Setting.MEMORY_WINDOWS)
                    && devices.stream().allMatch(device -> device.supports(Capability.MEMORY_WINDOWS));
        } catch (Throwable failure) {
            closer.closeAfter(failure);
            throw failure;
        }
    }

    public Host host() {
        return host;
    }

    public EndpointConfig config() {
        return config;
    }

    public List<Device> all() {
        return devices;
    }

    public List<ProtectionDomain> domains() {
        return domains;
    }

    public Allocator allocator() {
        return GuardedAllocator.around(config.allocator());
    }

    public PinBudget budget() {
        return budget;
    }

    public RegistrationCache cache() {
        return cache;
    }

    /** Returns whether large messages are exposed through windows. */
    public boolean usesWindows() {
        return usesWindows;
    }

    /** Returns the HCA that has a port, or throws with the cure. */
    public int indexOf(DevicePort port) {
        List<DevicePort> ports = devices.stream().map(Device::devicePort).toList();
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
        PinnedMemory pinned = PinnedMemory.tryRegister(domains, memory, rights, budget);
        if (pinned != null) {
            return pinned;
        }
        cache.evictIdle();
        return PinnedMemory.register(domains, memory, rights, budget);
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
