package dev.verbatim.fastpath.endpoint;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.transport.Buffers;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.transport.Hca;
import dev.verbatim.fastpath.transport.Mailbox;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.fastpath.transport.Receives;
import dev.verbatim.fastpath.transport.SharedReceives;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One endpoint's queues on one HCA. It creates rails, and routes their completions. */
final class Adapter implements CompletionHandler {
    private static final int POLL_LIMIT = 64;

    /** How long {@code QP_LAST_WQE_REACHED} may take. Broadcom raises it only for errors of its own finding. */
    private static final long LAST_RECEIVE_NANOS = 20_000_000;

    /** Bounds what a device that never flushes can tie up. */
    private static final int MAX_LINGERING_RAILS = 64;

    final Hca hca;

    private final Closer closer = new Closer();
    private final Devices devices;
    private final int index;
    private final Buffers buffers;
    private final CounterArray counters;
    private final Mailbox mailbox;
    private final Consumer<VerbsException> onFailure;
    private final @Nullable SharedReceives shared;
    private final CompletionQueues completions;
    private final RailTable rails = new RailTable();
    private final List<ChannelRail> lingering = new ArrayList<>();

    /** The stopped rails that wait for {@code QP_LAST_WQE_REACHED}, oldest first, and until when. */
    private final SequencedMap<ChannelRail, Long> awaitingEvent = new LinkedHashMap<>();

    private boolean lacksLastReceiveEvent;
    private int lastSerial;
    private @Nullable VerbsException failure;

    /** Creates the queues. Events that another endpoint finds come back through the mailbox. */
    Adapter(
            Devices devices,
            int index,
            Buffers buffers,
            CounterArray counters,
            Mailbox mailbox,
            Consumer<VerbsException> onFailure) {
        this.onFailure = onFailure;
        this.devices = devices;
        this.index = index;
        this.buffers = buffers;
        this.counters = counters;
        this.mailbox = mailbox;
        EndpointConfig config = devices.config;
        Device device = devices.all().get(index);
        try {
            shared = config.get(Setting.SHARED_RECEIVES) && device.supports(Capability.SHARED_RECEIVE_QUEUES)
                    ? closer.add(new SharedReceives(devices, index, buffers, counters), SharedReceives::close)
                    : null;
            long mostRails = (long) config.get(Setting.MAX_CHANNELS) * config.rails();
            completions = closer.add(
                    new CompletionQueues(device, shared == null ? 0 : shared.maxCompletions(), mostRails),
                    CompletionQueues::close);
            hca = new Hca(index, devices.domains().get(index), buffers, config.get(Setting.INLINE_BYTES));
            if (shared != null) {
                shared.receives.demand(1);
            }
        } catch (Throwable thrown) {
            closer.closeAfter(thrown);
            throw thrown;
        }
    }

    /** Fills the shared queue. It comes after every adapter has its first receive, in case the pool runs out. */
    void start() {
        devices.watch(closer.add(new Devices.WholeDevice(hca.device(), this), devices::unwatch), this::heed);
        SharedReceives receives = shared;
        if (receives != null) {
            devices.watch(closer.add(receives.queue, devices::unwatch), event -> {
                if (event.kind() == AsyncEvent.Kind.SRQ_LIMIT_REACHED) {
                    mailbox.post(receives::limitReached);
                }
            });
            receives.fill();
        }
    }

    /** Routes a bounded number of completions, and returns how many. */
    int poll() {
        if (!awaitingEvent.isEmpty() && devices.host.nanoTime() >= nextTimerNanos()) {
            endWaitForEvent();
        }
        int handled = 0;
        for (CompletionQueue queue : completions.queues) {
            handled += queue.poll(POLL_LIMIT, this);
        }
        for (int place = lingering.size() - 1; place >= 0; place--) {
            if (handled < POLL_LIMIT && lingering.get(place).isFlushed()) {
                lingering.remove(place).destroy();
            }
        }
        return handled;
    }

    @Override
    public void onCompletion(Completion completion) {
        long id = completion.id();
        ChannelRail rail = rails.find(completion.queuePairNumber());
        if (Rail.serialOf(id) == Receives.SHARED) {
            try {
                if (rail != null && !rail.retired) {
                    rail.onCompletion(completion, id);
                }
            } finally {
                requireNonNull(shared).receives.post((int) id);
            }
        } else if (rail != null && rail.serial == Rail.serialOf(id)) {
            rail.onCompletion(completion, id);
        }
    }

    /** Routes the completions that are there, but gives up on a peer that keeps them coming. */
    void drain() {
        int rounds = 0;
        while (poll() >= POLL_LIMIT && rounds < 1 << 12) {
            rounds++;
        }
    }

    void routeEvents() {
        devices.routeEvents(hca.device());
    }

    /** Returns what becomes ready when a completion follows {@link #arm()}. */
    CompletionChannel events() {
        return completions.channel;
    }

    void arm() {
        for (CompletionQueue queue : completions.queues) {
            queue.arm();
        }
    }

    /** Returns when it must be polled even if nothing has come. */
    long nextTimerNanos() {
        return awaitingEvent.isEmpty()
                ? Long.MAX_VALUE
                : awaitingEvent.firstEntry().getValue();
    }

    boolean hasFailed() {
        return failure != null;
    }

    void checkWorks() {
        if (failure != null) {
            throw new VerbsException(failure.reason(), failure.getMessage(), failure);
        }
    }

    /** Creates a rail in INIT, with its receives posted. A failure leaves nothing behind. */
    ChannelRail createRail(int place, Lifecycle owner) {
        checkWorks();
        try {
            return newRail(place, owner);
        } catch (VerbsException refusal) {
            // Queues count against the same limit on locked memory as idle registrations.
            if (refusal.reason() != VerbsException.Reason.OUT_OF_RESOURCES
                    || devices.cache().evictIdle() == 0) {
                throw refusal;
            }
            return newRail(place, owner);
        }
    }

    /** Returns the receives of a new queue pair. */
    Receives receivesOf(QueuePair queuePair, int serial, Closer undo) {
        return shared != null
                ? shared.receives
                : undo.add(
                        new Receives(queuePair, index, serial, Integer.MAX_VALUE, buffers, counters), Receives::close);
    }

    /** Returns whether it is no use for a stopped rail to wait for the event of its last receive. */
    boolean lacksLastReceiveEvent() {
        return lacksLastReceiveEvent;
    }

    void awaitLastReceiveEvent(ChannelRail rail) {
        if (!rail.lastReceiveReached && !lacksLastReceiveEvent) {
            awaitingEvent.put(rail, devices.host.nanoTime() + LAST_RECEIVE_NANOS);
        }
    }

    void linger(ChannelRail rail) {
        lingering.add(rail);
        if (lingering.size() > MAX_LINGERING_RAILS) {
            lingering.removeFirst().destroy();
        }
    }

    void suspectLostReceive() {
        if (shared != null) {
            shared.suspectLoss();
        }
    }

    /** Destroys the queues. The channels must have given up their rails. */
    void close() {
        hca.giveUpWindows(closer);
        lingering.forEach(rail -> closer.add(rail, ChannelRail::destroy));
        lingering.clear();
        closer.close();
    }

    private ChannelRail newRail(int place, Lifecycle owner) {
        EndpointConfig config = devices.config;
        int sendDepth = hca.depth(config.get(Setting.SEND_DEPTH));
        int firstReceives = hca.depth(config.get(Setting.WINDOW) + Buffers.CONTROL_RESERVE);
        int receiveDepth =
                shared != null ? 0 : hca.depth(firstReceives + config.get(Setting.RING_SLOTS) + Buffers.FRAGMENTS);
        lastSerial = lastSerial % Integer.MAX_VALUE + 1;
        Closer undo = new Closer();
        try {
            QueuePairSpec spec = QueuePairSpec.reliable(completions.lease(sendDepth + receiveDepth, undo))
                    .sendDepth(sendDepth)
                    .receiveDepth(receiveDepth)
                    .path(config.path().outlasting(outage(config)));
            ChannelRail rail = new ChannelRail(
                    this,
                    place,
                    lastSerial,
                    shared == null ? spec : spec.sharedReceiveQueue(shared.queue),
                    owner,
                    undo);
            rail.queuePair.initialize();
            if (shared == null) {
                rail.receives.demand(firstReceives);
            } else {
                shared.addRail(firstReceives + config.get(Setting.RING_SLOTS));
            }
            rails.add(rail);
            undo.add(rail.number, rails::remove);
            undo.add(rail, awaitingEvent::remove);
            devices.watch(undo.add(rail.queuePair, devices::unwatch), event -> heed(rail, event));
            return rail;
        } catch (Throwable thrown) {
            undo.closeAfter(thrown);
            throw thrown;
        }
    }

    /** Timeouts come in powers of two, so the retries end within the peer timeout if they outlast a third of it. */
    private static Duration outage(EndpointConfig config) {
        Duration third = config.get(Setting.PEER_TIMEOUT).dividedBy(3);
        return third.isZero() || third.compareTo(Hca.OUTAGE) > 0 ? Hca.OUTAGE : third;
    }

    /** One rail that has waited in vain spares the next ones the wait. */
    private void endWaitForEvent() {
        routeEvents();
        if (!awaitingEvent.pollFirstEntry().getKey().lastReceiveReached) {
            lacksLastReceiveEvent = true;
            awaitingEvent.clear();
            rails.inUse().forEach(rail -> rail.owner.turn.schedule());
        }
    }

    private void heed(ChannelRail rail, AsyncEvent event) {
        switch (event.kind()) {
            case QP_LAST_WQE_REACHED -> {
                rail.lastReceiveReached = true;
                mailbox.post(() -> {
                    awaitingEvent.remove(rail);
                    lacksLastReceiveEvent = false;
                    rail.owner.turn.schedule();
                });
            }
            case QP_ACCESS_ERR -> fail(rail, "the peer used a key that is revoked or does not allow the access");
            case QP_REQ_ERR -> fail(rail, "the peer made an invalid request");
            case QP_FATAL -> fail(rail, "the device failed the queue pair");
            default -> {}
        }
    }

    private void fail(ChannelRail rail, String cause) {
        mailbox.post(() -> rail.owner.failed(new VerbsException(VerbsException.Reason.WORK_FAILED, cause)));
    }

    /** Adapters flush nothing after these, and their polls report nothing, so only the event tells. */
    private void heed(AsyncEvent event) {
        mailbox.post(() -> {
            boolean fatal = event.kind() == AsyncEvent.Kind.DEVICE_FATAL;
            if (failure == null && (fatal || completions.includes(event.subject()))) {
                VerbsException cause = new VerbsException(
                        VerbsException.Reason.DEVICE_FAILED,
                        (fatal ? "" : "a completion queue of ") + hca.device().devicePort() + " has failed");
                failure = cause;
                rails.inUse().forEach(rail -> rail.owner.failed(cause));
                onFailure.accept(cause);
            }
        });
    }
}
