package dev.verbatim.sim.connect;

import dev.verbatim.sim.memory.ResourceTracker;
import dev.verbatim.sim.schedule.Mailbox;
import dev.verbatim.verbs.provider.ConnectionDriver;
import dev.verbatim.verbs.provider.ListenerDriver;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** A listening address, with the requests that wait to be taken. */
final class SimListener implements ListenerDriver, Mailbox.Owner {
    final int backlog;

    private final ConnectionManager manager;
    private final InetSocketAddress address;
    private final ResourceTracker.Entry entry;
    private final Mailbox<SimConnection> requests;

    SimListener(ConnectionManager manager, InetSocketAddress address, int backlog) {
        this.backlog = backlog;
        this.manager = manager;
        this.address = address;
        this.requests = new Mailbox<>(manager.host.activity(), backlog);
        this.entry = manager.host.resources().open("listener");
        manager.listenersByPort
                .computeIfAbsent(address.getPort(), _ -> new ArrayList<>(1))
                .add(this);
    }

    boolean overlaps(InetAddress other, int port) {
        InetAddress own = address.getAddress();
        return port == address.getPort() && (own.isAnyLocalAddress() || other.isAnyLocalAddress() || own.equals(other));
    }

    boolean offer(SimConnection request) {
        return requests.offer(request);
    }

    @Override
    public Mailbox<?> mailbox() {
        return requests;
    }

    @Override
    public InetSocketAddress address() {
        return address;
    }

    @Override
    public @Nullable ConnectionDriver poll() {
        manager.host.scheduler().enter();
        try {
            return requests.poll();
        } finally {
            manager.host.scheduler().exit();
        }
    }

    @Override
    public void close() {
        manager.host.scheduler().run(() -> {
            manager.listenersByPort.computeIfPresent(address.getPort(), (_, listeners) -> {
                listeners.remove(this);
                return listeners.isEmpty() ? null : listeners;
            });
            for (SimConnection request; (request = requests.poll()) != null; ) {
                request.close();
            }
            entry.close();
        });
    }
}
