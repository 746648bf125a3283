package dev.verbatim.fastpath.endpoint;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Counters;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.EndpointGroup;
import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.Landing;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.LandingArea;
import dev.verbatim.fastpath.eager.LandingLimit;
import dev.verbatim.fastpath.eager.MessagePool;
import dev.verbatim.fastpath.eager.Watches;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.transport.Mailbox;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Selectable;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.CallGuard;
import dev.verbatim.verbs.inspect.Inspector;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The user's view of an endpoint, and what a mesh needs beyond that. */
public final class RdmaEndpoint implements Endpoint {
    private static final int EVENTS_PER_WAIT = 64;

    private final RdmaGroup group;
    private final Closer closer;
    private final Host host;
    private final Devices devices;
    private final Mailbox mailbox;
    private final MessagePool messages;
    private final Watches watches;
    private final LandingLimit landingLimit;
    private final ProgressEngine engine;
    private final ChannelTable channels;
    private final DeviceChoice choice;
    private final Acceptor acceptor;

    /** What a poll does for no channel. */
    private final Queue<Consumer<EventHandler>> tasks = new ConcurrentLinkedQueue<>();

    private volatile boolean closed;

    /** Opens an endpoint. What the closer already holds is closed with it, and also if this fails. */
    RdmaEndpoint(RdmaGroup group, Closer closer) {
        this.group = group;
        this.closer = closer;
        this.host = group.host();
        CallGuard guard = new CallGuard(Inspector.of(host), "the endpoint");
        CounterArray counters = new CounterArray(null);
        SessionFactory sessions;
        try {
            devices = group.join(closer);
            Selector selector = closer.add(host.openSelector(), Selector::close);
            mailbox = new Mailbox(host, selector);
            messages = new MessagePool(host, guard, mailbox);
            watches = new Watches(host);
            PolledRings rings = new PolledRings(devices.config.get(Setting.RING_LIMIT));
            LandingArea landingArea = new LandingArea(devices, counters);
            landingLimit = landingArea.limit;
            sessions = new SessionFactory(devices, guard, messages, rings, watches, landingArea, closer);
            engine = new ProgressEngine(
                    devices, selector, mailbox, guard, messages, rings, counters, this::onDeviceFailure, closer);
        } catch (Throwable failure) {
            closer.closeAfter(failure);
            throw failure;
        }
        counters.levels(this::level);
        choice = new DeviceChoice(engine, devices);
        closer.add(mailbox, Mailbox::close);
        closer.add(messages, MessagePool::recallAll);
        closer.add(engine, ProgressEngine::markClosed);
        channels = closer.add(new ChannelTable(this, engine, sessions, devices), ChannelTable::abortAll);
        acceptor = closer.add(new Acceptor(devices, engine.selector, channels, choice, counters), Acceptor::stop);
    }

    /** Opens an endpoint that owns its group. */
    public static RdmaEndpoint open(Host host, EndpointConfig config) {
        Closer closer = new Closer();
        return new RdmaEndpoint(closer.add(new RdmaGroup(host, config), RdmaGroup::close), closer);
    }

    @Override
    public EndpointGroup group() {
        return group;
    }

    @Override
    public InetSocketAddress listen(InetSocketAddress address) {
        try (var _ = engine.enter()) {
            engine.checkUsable();
            if (address.isUnresolved() || address.getAddress().isAnyLocalAddress()) {
                return acceptor.listen(address);
            }
            choice.followAddress(address.getAddress());
            InetSocketAddress bound = acceptor.listen(address);
            keepDevices();
            return bound;
        }
    }

    @Override
    public void stopListening(InetSocketAddress address) {
        try (var _ = engine.enter()) {
            engine.checkUsable();
            acceptor.stopListening(address);
        }
    }

    @Override
    public Channel startAccept(ConnectionRequest request) {
        try (var _ = engine.enter()) {
            engine.checkUsable();
            RdmaChannel channel = acceptor.startAccept(requireNonNull(request, "request"));
            channel.handedOut = true;
            return channel;
        }
    }

    @Override
    public void adopt(ConnectionRequest request) {
        acceptor.adopt(requireNonNull(request, "request"), mailbox);
    }

    @Override
    public Channel accept(Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkMayWait();
            long deadline = host.deadlineAfter(timeout);
            Channel channel = tryAccept();
            while (channel == null) {
                engine.checkDevices();
                boolean inTime = engine.step(deadline);
                channel = channels.takeAccepted();
                if (channel == null && !inTime) {
                    throw new VerbsException(
                            VerbsException.Reason.TIMED_OUT,
                            "no peer connected within " + timeout + acceptor.describeOutstanding());
                }
            }
            return channel;
        }
    }

    @Override
    public @Nullable Channel tryAccept() {
        try (var _ = engine.enter()) {
            engine.progress();
            return channels.takeAccepted();
        }
    }

    @Override
    public Channel connect(InetSocketAddress remote, long greeting, Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkMayWait();
            RdmaChannel channel = startConnect(remote, greeting, timeout);
            channel.awaitOpen();
            return channel;
        }
    }

    @Override
    public RdmaChannel startConnect(InetSocketAddress remote, long greeting, Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkUsable();
            return channels.dial(remote, greeting, choice.followRoute(requireNonNull(remote, "remote"), timeout));
        }
    }

    /** Keeps the endpoint on the devices that it has, wherever an address leads. */
    public void keepDevices() {
        devices.settle();
    }

    /** Begins a channel on the first device that needs no connection manager. */
    public Pairing pair(String peerName, Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkUsable();
            return channels.pair(peerName, timeout);
        }
    }

    @Override
    public List<Channel> channels() {
        engine.look();
        return List.copyOf(channels.live());
    }

    @Override
    public int poll(int limit, EventHandler handler) {
        try (var _ = engine.enter()) {
            if (limit < 0) {
                throw new IllegalArgumentException("the limit of events must not be negative, but is " + limit);
            }
            requireNonNull(handler, "handler");
            checkNotPolling("poll");
            engine.checkUsable();
            return deliver(limit, handler, true);
        }
    }

    @Override
    public int poll(EventHandler handler, Duration timeout) {
        try (var _ = engine.enter()) {
            requireNonNull(handler, "handler");
            checkNotPolling("poll");
            engine.checkMayWait();
            deliver(EVENTS_PER_WAIT, handler, true);
            int delivered = EVENTS_PER_WAIT - channels.allowance;
            long deadline = delivered > 0 ? 0 : host.deadlineAfter(timeout);
            boolean inTime = true;
            while (delivered == 0 && inTime && !mailbox.takeWakeup()) {
                inTime = engine.step(deadline);
                delivered = deliver(EVENTS_PER_WAIT, handler, false);
            }
            return delivered;
        }
    }

    @Override
    public int progress() {
        try (var _ = engine.enter()) {
            return engine.progress();
        }
    }

    @Override
    public boolean progressUntil(BooleanSupplier condition, Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkMayWait();
            long deadline = host.deadlineAfter(timeout);
            while (!condition.getAsBoolean()) {
                if (!engine.step(deadline)) {
                    return condition.getAsBoolean();
                }
            }
            return true;
        }
    }

    @Override
    public void execute(Runnable task) {
        requireNonNull(task, "task");
        Consumer<EventHandler> entry = _ -> task.run();
        tasks.add(entry);
        if (closed && tasks.remove(entry)) {
            throw new RejectedExecutionException("the endpoint is closed");
        }
        // This counts as work in the owner's next pass, which keeps it from sleeping.
        var _ = mailbox.post(() -> {});
    }

    @Override
    public void whenReady(Selectable source, Runnable task) {
        try (var _ = engine.enter()) {
            engine.checkUsable();
            requireNonNull(task, "task");
            engine.selector.add(source, () -> {
                engine.selector.remove(source);
                tasks.add(_ -> task.run());
            });
        }
    }

    @Override
    public void wakeup() {
        mailbox.wakeup();
    }

    @Override
    public void setLanding(Landing landing) {
        try (var _ = engine.enter()) {
            channels.landing = requireNonNull(landing, "landing");
            watches.noteLanding();
        }
    }

    @Override
    public Counters counters() {
        return engine.counters;
    }

    @Override
    public void startShutdown(Duration timeout) {
        try (var _ = engine.enter()) {
            engine.checkUsable();
            acceptor.stop();
            channels.live().forEach(channel -> channel.startShutdown(timeout));
        }
    }

    @Override
    public void shutdown(Duration timeout) {
        try (var _ = engine.enter()) {
            startShutdown(timeout);
            Closer.runAll(channels.live().stream()
                    .<Runnable>map(channel -> channel::awaitShutdown)
                    .toList());
        }
    }

    @Override
    public void abort() {
        try (var _ = engine.enter()) {
            if (startClosing("abort")) {
                closer.close();
            }
        }
    }

    @Override
    public void close() {
        try (var _ = engine.enter()) {
            if (!startClosing("close")) {
                return;
            }
            try {
                acceptor.stop();
                List<RdmaChannel> leaving = new ArrayList<>(channels.unfinished());
                leaving.removeIf(channel -> !channel.startLeaving());
                Closer.runAll(leaving.stream()
                        .<Runnable>map(channel -> channel::awaitLeft)
                        .toList());
            } catch (Throwable failure) {
                closer.closeAfter(failure);
                throw failure;
            }
            closer.close();
        }
    }

    private boolean startClosing(String call) {
        if (closed) {
            return false;
        }
        checkNotPolling(call);
        engine.checkUsable();
        closed = true;
        for (Consumer<EventHandler> task = tasks.poll(); task != null; task = tasks.poll()) {
            try {
                task.accept(_ -> {});
            } catch (RuntimeException failure) {
                System.getLogger("dev.verbatim.fastpath")
                        .log(System.Logger.Level.WARNING, "a task failed as its endpoint closed", failure);
            }
        }
        return true;
    }

    /** Delivers events, amid a pass of progress if that is asked for, and returns how much that did and how many they were. */
    private int deliver(int limit, EventHandler handler, boolean withPass) {
        messages.setDelivering(true);
        channels.allowance = limit;
        boolean followsUp = true;
        try {
            int work = 0;
            if (withPass) {
                try {
                    work = engine.rings.poll(handler);
                } finally {
                    // A handler that keeps throwing must not starve all that does not come by a ring.
                    work = engine.progress(work);
                }
            }
            int leftAfterPass = channels.allowance;
            engine.rings.takeAnnounced(handler);
            // A task goes first, or channels that are always busy would keep it waiting.
            for (int left = (channels.allowance + 1) / 2; left > 0 && !tasks.isEmpty(); left--) {
                channels.allowance--;
                tasks.remove().accept(handler);
            }
            channels.deliver(handler);
            followsUp = channels.allowance < leftAfterPass;
            return work + limit - channels.allowance;
        } finally {
            messages.setDelivering(false);
            // What is still undelivered belongs to paused channels, which must not hold up the others.
            boolean admitted = channels.allowance > 0 && landingLimit.askForAny();
            if (followsUp || admitted) {
                engine.followUp();
            }
        }
    }

    private void onDeviceFailure(VerbsException cause) {
        tasks.add(handler -> handler.onDeviceFailed(this, cause));
    }

    private void checkNotPolling(String call) {
        if (messages.isDelivering()) {
            throw new IllegalStateException("a handler must not " + call + " its own endpoint");
        }
    }

    private long level(Counter counter) {
        return switch (counter) {
            case RINGS -> engine.rings.count();
            case PINNED_BYTES -> devices.budget.reservedBytes();
            case BUFFERS -> engine.buffers.allocated();
            case BUFFERS_IN_USE -> engine.buffers.inUse();
            default -> 0;
        };
    }
}
