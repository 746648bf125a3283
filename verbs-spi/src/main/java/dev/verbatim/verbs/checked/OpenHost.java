package dev.verbatim.verbs.checked;

import static java.util.Objects.requireNonNull;

import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.Inspector;
import dev.verbatim.verbs.provider.ConnectionDriver;
import dev.verbatim.verbs.provider.ConnectionEvent;
import dev.verbatim.verbs.provider.HostDriver;
import dev.verbatim.verbs.provider.HostRuntime;
import java.lang.foreign.Arena;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A host over a provider's driver. */
final class OpenHost implements Host, Inspector.Source {
    final Lifetime lifetime;
    final HostDriver driver;
    final HostRuntime runtime;

    private final Inspector inspector;
    private final String providerName;
    private final @Nullable DevicePort defaultDevice;
    private final AtomicInteger executorThreads = new AtomicInteger();

    OpenHost(String providerName, HostDriver driver, @Nullable DevicePort defaultDevice) {
        this.providerName = providerName;
        this.driver = driver;
        this.defaultDevice = defaultDevice;
        this.runtime = driver.runtime();
        this.inspector = Inspector.of(runtime);
        this.lifetime = new Lifetime("host " + driver.name());
    }

    @Override
    public String name() {
        return lifetime.use(driver::name);
    }

    @Override
    public String providerName() {
        return providerName;
    }

    @Override
    public List<DeviceInfo> devices() {
        return lifetime.use(() -> new DeviceSearch(driver).queryAll());
    }

    @Override
    public Device openDevice() {
        return new CheckedDevice(this, defaultDevice);
    }

    @Override
    public Optional<DevicePort> namedDevice() {
        return Optional.ofNullable(defaultDevice);
    }

    @Override
    public Device openDevice(DevicePort port) {
        return new CheckedDevice(this, requireNonNull(port, "port"));
    }

    @Override
    public Listener listen(InetSocketAddress address) {
        InetSocketAddress wanted = SocketAddresses.resolved(address);
        return new CheckedListener(this, () -> driver.listen(wanted));
    }

    @Override
    public Listener listen(InetSocketAddress address, int backlog) {
        if (backlog < 1) {
            throw new IllegalArgumentException("the backlog must be at least 1, not " + backlog);
        }
        InetSocketAddress wanted = SocketAddresses.resolved(address);
        return new CheckedListener(this, () -> driver.listen(wanted, backlog));
    }

    @Override
    public DevicePort route(InetSocketAddress remote, Duration timeout) {
        String peer = SocketAddresses.format(SocketAddresses.resolved(remote));
        long deadline = deadlineAfter(timeout);
        Lifetime lookup = new Lifetime("route lookup for " + peer);
        ConnectionDriver resolver = lookup.create(() -> driver.resolve(null, remote, 0, timeout), lifetime);
        Readiness readiness = new Readiness(this, lookup, resolver);
        try {
            return switch (readiness.await(deadline, resolver::poll)) {
                case ConnectionEvent.Routed routed -> routed.port();
                case ConnectionEvent.Failed failed -> throw failed.cause();
                case null, default ->
                    throw new VerbsException(
                            VerbsException.Reason.TIMED_OUT, "found no route to " + peer + " within " + timeout);
            };
        } finally {
            lookup.close(readiness::closeSource);
        }
    }

    @Override
    public InetSocketAddress resolve(String nameAndPort) {
        return SocketAddresses.parse(nameAndPort, runtime);
    }

    @Override
    public Selector openSelector() {
        return new CheckedSelector(this, lifetime);
    }

    @Override
    public Arena openArena() {
        return lifetime.use(runtime::openArena);
    }

    @Override
    public int pageBytes() {
        return Math.max(Host.super.pageBytes(), driver.pageBytes());
    }

    @Override
    public long nanoTime() {
        return runtime.nanoTime();
    }

    @Override
    public long deadlineAfter(Duration timeout) {
        long now = nanoTime();
        return now + Math.clamp(TimeUnit.NANOSECONDS.convert(timeout), 0, Long.MAX_VALUE - now);
    }

    @Override
    public void idle(long deadlineNanos) {
        if (!tryIdle(deadlineNanos)) {
            throw new VerbsException(
                    VerbsException.Reason.TIMED_OUT,
                    "the deadline passed while " + lifetime + " waited" + inspector.outstanding());
        }
    }

    @Override
    public boolean tryIdle(long deadlineNanos) {
        Checks.notInterrupted();
        if (nanoTime() >= deadlineNanos) {
            return false;
        }
        runtime.idle(deadlineNanos);
        return true;
    }

    @Override
    public void wakeIdlers() {
        runtime.wakeIdlers();
    }

    @Override
    public void sleep(Duration duration) {
        long deadline = deadlineAfter(duration);
        Checks.notInterrupted();
        while (nanoTime() < deadline) {
            runtime.sleep(deadline);
            Checks.notInterrupted();
        }
    }

    @Override
    public void yieldPoint() {
        runtime.schedulingPoint();
    }

    @Override
    public RandomGenerator random() {
        return runtime.random();
    }

    @Override
    public <T extends @Nullable Object> Task<T> spawn(String name, Callable<T> body) {
        lifetime.ensureOpen();
        return new HostTask<>(this, requireNonNull(name, "name"), requireNonNull(body, "body"));
    }

    @Override
    public Executor executor() {
        return command -> {
            lifetime.ensureOpen();
            runtime.startThread("executor-" + executorThreads.incrementAndGet(), requireNonNull(command, "command"));
        };
    }

    @Override
    public Lock newLock() {
        return runtime.newLock();
    }

    @Override
    public boolean checksHazards() {
        return runtime.checksHazards();
    }

    @Override
    public void note(Supplier<String> text) {
        requireNonNull(text, "text");
        if (inspector.isTracing()) {
            inspector.note(text.get());
        }
    }

    @Override
    public Inspector inspector() {
        return inspector;
    }

    @Override
    public void close() {
        lifetime.close(driver::close);
    }

    @Override
    public String toString() {
        return lifetime + " (" + providerName + ")";
    }
}
