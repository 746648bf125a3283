package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.CompletionQueueSpec;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.DeviceDriver;
import dev.verbatim.verbs.provider.DeviceEvent;
import dev.verbatim.verbs.provider.Driver;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A device, which also knows the API object behind each driver that an event or a completion can name. */
final class CheckedDevice implements Device, CheckedSelectable {
    final OpenHost host;
    final Lifetime lifetime = new Lifetime("device");
    final DeviceDriver driver;

    private final DeviceInfo infoAtOpen;
    private final DevicePort devicePort;
    private final Readiness readiness;
    private final Map<Driver, AutoCloseable> subjects = new ConcurrentHashMap<>();
    private final Map<Integer, FirstFailure> failures = new ConcurrentHashMap<>();
    private final Supplier<@Nullable AsyncEvent> eventPoller = this::pollEvent;

    CheckedDevice(OpenHost host, @Nullable DevicePort wanted) {
        DeviceSearch.Found found = lifetime.create(() -> new DeviceSearch(host.driver).open(wanted), host.lifetime);
        this.host = host;
        this.driver = found.driver();
        this.infoAtOpen = found.info();
        this.devicePort = new DevicePort(found.info().name(), found.port());
        this.readiness = new Readiness(host, lifetime, driver);
        lifetime.relabel("device " + devicePort);
    }

    void remember(Driver subjectDriver, AutoCloseable subject) {
        subjects.put(subjectDriver, subject);
    }

    void forget(Driver subjectDriver) {
        subjects.remove(subjectDriver);
    }

    @Nullable
    AutoCloseable subject(Driver subjectDriver) {
        return subjects.get(subjectDriver);
    }

    FirstFailure trackFailures(int queuePairNumber) {
        FirstFailure failure = new FirstFailure();
        failures.put(queuePairNumber, failure);
        return failure;
    }

    void stopTracking(int queuePairNumber, FirstFailure failure) {
        failures.remove(queuePairNumber, failure);
    }

    /** A completion may outlive its queue pair, of which nothing is known then. */
    FirstFailure firstFailureOf(int queuePairNumber) {
        return failures.getOrDefault(queuePairNumber, new FirstFailure());
    }

    void require(Capability capability) {
        if (!supports(capability)) {
            throw new VerbsException(VerbsException.Reason.NOT_SUPPORTED, this + " does not support " + capability);
        }
    }

    PortInfo port(int number) {
        Checks.withinLimit("the port", number, 1, infoAtOpen.ports().size(), this);
        return lifetime.use(() -> driver.queryPort(number));
    }

    void checkPath(AddressVector path) {
        PortInfo port = port(path.port());
        AddressVector.GlobalRoute route = path.route();
        if (route == null) {
            if (port.needsGlobalRoute()) {
                throw new IllegalArgumentException(
                        "a path from " + this + " needs a global route, with the peer's GID");
            }
        } else if (port.gids().stream().noneMatch(entry -> entry.index() == route.sourceGidIndex())) {
            throw new IllegalArgumentException("slot " + route.sourceGidIndex() + " of the GID table of " + this
                    + " is empty; choose from " + port.gids());
        }
    }

    @Override
    public Readiness readiness() {
        return readiness;
    }

    @Override
    public Host host() {
        return host;
    }

    @Override
    public DevicePort devicePort() {
        return devicePort;
    }

    @Override
    public DeviceInfo info() {
        return lifetime.use(driver::query);
    }

    @Override
    public PortInfo port() {
        return port(devicePort.port());
    }

    @Override
    public DeviceLimits limits() {
        return infoAtOpen.limits();
    }

    @Override
    public boolean supports(Capability capability) {
        return infoAtOpen.supports(capability);
    }

    @Override
    public int completionVectors() {
        return lifetime.use(driver::completionVectors);
    }

    @Override
    public ProtectionDomain createProtectionDomain() {
        return new CheckedDomain(this);
    }

    @Override
    public CompletionQueue createCompletionQueue(CompletionQueueSpec spec) {
        CheckedCompletionQueue queue = new CheckedCompletionQueue(this, spec);
        remember(queue.driver, queue);
        return queue;
    }

    @Override
    public CompletionChannel createCompletionChannel() {
        return new CheckedChannel(this);
    }

    @Override
    public @Nullable AsyncEvent pollEvent() {
        host.runtime.schedulingPoint();
        lifetime.enter();
        try {
            for (DeviceEvent event; (event = driver.pollEvent()) != null; ) {
                Driver named = event.subject();
                AutoCloseable subject = named == null ? this : subject(named);
                if (subject instanceof CheckedQueuePair queuePair) {
                    queuePair.firstFailure.note(event);
                }
                // An event of something closed in the meantime concerns nobody.
                if (subject != null) {
                    return new AsyncEvent(event.kind(), subject, event.port());
                }
            }
            return null;
        } finally {
            lifetime.exit();
        }
    }

    @Override
    public @Nullable AsyncEvent awaitEvent(long deadlineNanos) {
        return readiness.await(deadlineNanos, eventPoller);
    }

    @Override
    public void close() {
        lifetime.close(readiness::closeSource);
    }

    @Override
    public String toString() {
        return lifetime.toString();
    }
}
