package dev.verbatim.verbs.checked;

import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.provider.ConnectionDriver;
import dev.verbatim.verbs.provider.ListenerDriver;
import java.net.InetSocketAddress;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A listener. */
final class CheckedListener implements Listener, CheckedSelectable {
    private final OpenHost host;
    private final Lifetime lifetime = new Lifetime("listener");
    private final Guard guard = new Guard(lifetime, false);
    private final ListenerDriver driver;
    private final InetSocketAddress address;
    private final Readiness readiness;

    CheckedListener(OpenHost host, Supplier<ListenerDriver> listen) {
        this.host = host;
        this.driver = lifetime.create(listen, host.lifetime);
        this.address = driver.address();
        this.readiness = new Readiness(host, lifetime, driver);
        lifetime.relabel("listener at " + SocketAddresses.format(address));
    }

    @Override
    public Readiness readiness() {
        return readiness;
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public @Nullable ConnectionRequest poll() {
        host.runtime.schedulingPoint();
        guard.enter();
        try {
            ConnectionDriver incoming = driver.poll();
            return incoming == null ? null : CheckedRequest.of(host, incoming);
        } finally {
            guard.exit();
        }
    }

    @Override
    public @Nullable ConnectionRequest await(long deadlineNanos) {
        return readiness.await(deadlineNanos, this::poll);
    }

    @Override
    public void close() {
        guard.close(readiness::closeSource);
    }

    @Override
    public String toString() {
        return lifetime.toString();
    }
}
