package dev.verbatim.fastpath.transport;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.MemoryWindow;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One endpoint's queues on one HCA. It creates rails, and routes their completions. */
public final class Adapter {
    private static final int POLL_LIMIT = 64;
    private static final int MAX_IDLE_WINDOWS = 64;

    /** How long {@code QP_LAST_WQE_REACHED} may take. Broadcom raises it only for errors of its own finding. */
    private static final long LAST_RECEIVE_NANOS = 20_000_000;

    /** What a link's flap or a change of route may take. */
    private static final Duration OUTAGE = Duration.ofSeconds(3);

    /** Bounds what a device that never flushes can tie up. */
    private static final int MAX_LINGERING_RAILS = 64;

    private final Closer closer = new Closer();
    private final Devices devices;
    private final int hca;
    private final ProtectionDomain domain;
    private final Buffers buffers;
    private final CounterArray counters;
    private final Executor ownerThread;
    private final @Nullable SharedReceives shared;
    private final CompletionQueues completions;
    private final SendBatch batch;
    private final RailTable rails = new RailTable();
    private final CompletionHandler router = this::route;
    private final Deque<MemoryWindow> idleWindows = new ArrayDeque<>();
    private final List<Rail> lingering = new ArrayList<>();
    private int inlineBytes;
    private boolean inlineProven;
    private int lastSerial;
    private @Nullable VerbsException failure;

    /** The stopped rails that wait for {@code QP_LAST_WQE_REACHED}, oldest first, and until when. */
    private final SequencedMap<Rail, Long> awaitingEvent = new LinkedHashMap<>();

    private boolean lacksLastReceiveEvent;

    /** Creates the queues. Events that another endpoint finds come back through {@code ownerThread}. */
    public Adapter(Devices devices, int hca, Buffers buffers, CounterArray counters, Executor ownerThread) {
        this.devices = devices;
        this.hca = hca;
        this.domain = devices.domains().get(hca);
        this.buffers = buffers;
        this.counters = counters;
        this.ownerThread = ownerThread;
        this.inlineBytes = devices.config().get(Setting.INLINE_BYTES);
        Device device = domain.device();
        try {
            shared = devices.config().get(Setting.SHARED_RECEIVES) && device.supports(Capability.SHARED_RECEIVE_QUEUES)
                    ? closer.add(new SharedReceives(devices, hca, buffers, counters), SharedReceives::close)
                    : null;
            completions = closer.add(
                    new CompletionQueues(
                            device,
                            shared == null ? 0 : shared.maxCompletions(),
                            (long) devices.config().get(Setting.MAX_CHANNELS)
                                    * devices.config().rails()),
                    CompletionQueues::close);
            batch = domain.newSendBatch(1);
            if (shared != null) {
                shared.start();
            }
        } catch (Throwable thrown) {
            closer.closeAfter(thrown);
            throw thrown;
        }
    }

    /** Fills the shared queue. It comes after every adapter has its first receive, in case the pool runs out. */
    public void start() {
        devices.watch(closer.add(new Devices.WholeDevice(device(), this), devices::unwatch), this::heed);
        SharedReceives receives = shared;
        if (receives != null) {
            devices.watch(closer.add(receives.queue(), devices::unwatch), event -> {
                if (event.kind() == AsyncEvent.Kind.SRQ_LIMIT_REACHED) {
                    ownerThread.execute(receives::limitReached);
                }
            });
            receives.fill();
        }
    }

    public int hca() {
        return hca;
    }

    public Device device() {
        return domain.device();
    }

    /** Returns what becomes ready when a completion follows {@link #arm()}. */
    public CompletionChannel events() {
        return completions.channel();
    }

    public boolean hasFailed() {
        return failure != null;
    }

    public void checkWorks() {
        if (failure != null) {
            throw new VerbsException(failure.reason(), failure.getMessage(), failure);
        }
    }

    /** Creates a rail in INIT, with its receives posted. A failure leaves nothing behind. */
    public Rail createRail(int index, RailOwner owner) {
        checkWorks();
        try {
            return newRail(index, owner);
        } catch (VerbsException refusal) {
            // Queues count against the same limit on locked memory as idle registrations.
            if (refusal.reason() != VerbsException.Reason.OUT_OF_RESOURCES
                    || devices.cache().evictIdle() == 0) {
                throw refusal;
            }
            return newRail(index, owner);
        }
    }

    private Rail newRail(int index, RailOwner owner) {
        EndpointConfig config = devices.config();
        int deviceDepth = device().limits().queueDepth();
        int sendDepth = Math.min(config.get(Setting.SEND_DEPTH), deviceDepth);
        int firstReceives = Math.min(config.get(Setting.WINDOW) + BufferDemand.CONTROL_RESERVE, deviceDepth);
        int receiveDepth = shared != null
                ? 0
                : Math.min(firstReceives + config.get(Setting.RING_SLOTS) + BufferDemand.FRAGMENTS, deviceDepth);
        lastSerial = lastSerial % Integer.MAX_VALUE + 1;
        Closer undo = new Closer();
        try {
            CompletionQueues.Lease lease = completions.withRoomFor(sendDepth + receiveDepth);
            lease.free -= sendDepth + receiveDepth;
            undo.add(lease, held -> held.free += sendDepth + receiveDepth);
            SendLog log = undo.add(new SendLog(sendDepth, buffers), SendLog::abandon);
            QueuePair queuePair = createQueuePair(QueuePairSpec.reliable(lease.queue)
                    .sendDepth(sendDepth)
                    .receiveDepth(receiveDepth)
                    .path(config.path().outlasting(outage(config))));
            Receives own = shared != null
                    ? null
                    : undo.add(new Receives(queuePair, hca, lastSerial, buffers, counters), Receives::close);
            undo.add(queuePair, QueuePair::close).initialize();
            if (own != null) {
                own.demand(firstReceives);
            }
            Rail rail = new Rail(this, index, lastSerial, queuePair, log, own, owner, undo);
            rails.add(rail);
            undo.add(rail.number, rails::remove);
            undo.add(rail, awaitingEvent::remove);
            devices.watch(undo.add(queuePair, devices::unwatch), event -> {
                if (event.kind() == AsyncEvent.Kind.QP_LAST_WQE_REACHED) {
                    rail.lastReceiveReached = true;
                    ownerThread.execute(() -> {
                        awaitingEvent.remove(rail);
                        lacksLastReceiveEvent = false;
                        owner.sendsRetired();
                    });
                }
                reportFailure(owner, event);
            });
            return rail;
        } catch (Throwable thrown) {
            undo.closeAfter(thrown);
            throw thrown;
        }
    }

    /** Routes a bounded number of completions, and returns how many. */
    public int poll() {
        if (!awaitingEvent.isEmpty() && devices.host().nanoTime() >= nextTimerNanos()) {
            endWaitForEvent();
        }
        int handled = completions.poll(POLL_LIMIT, router);
        for (int index = lingering.size() - 1; index >= 0; index--) {
            if (handled < POLL_LIMIT && lingering.get(index).isFlushed()) {
                lingering.remove(index).destroy();
            }
        }
        return handled;
    }

    /** Routes the completions that are there, but gives up on a peer that keeps them coming. */
    public void drain() {
        int rounds = 0;
        while (poll() >= POLL_LIMIT && rounds < 1 << 12) {
            rounds++;
        }
    }

    /** Returns when it must be polled even if nothing has come. */
    public long nextTimerNanos() {
        return awaitingEvent.isEmpty()
                ? Long.MAX_VALUE
                : awaitingEvent.firstEntry().getValue();
    }

    public void arm() {
        completions.arm();
    }

    /** Returns an unbound window. */
    public MemoryWindow takeWindow() {
        return idleWindows.isEmpty() ? domain.createWindow() : idleWindows.remove();
    }

    /** Takes back a window that is unbound again. */
    public void releaseWindow(MemoryWindow window) {
        if (idleWindows.size() < MAX_IDLE_WINDOWS) {
            idleWindows.add(window);
        } else {
            window.close();
        }
    }

    /** Destroys the queues. The rails must have been destroyed. */
    public void close() {
        idleWindows.forEach(window -> closer.add(window, MemoryWindow::close));
        idleWindows.clear();
        lingering.forEach(rail -> closer.add(rail, Rail::destroy));
        lingering.clear();
        closer.close();
    }

    int inlineBytes() {
        return inlineBytes;
    }

    /** Returns whether it is no use for a stopped rail to wait for the event of its last receive. */
    boolean lacksLastReceiveEvent() {
        return lacksLastReceiveEvent;
    }

    void awaitLastReceiveEvent(Rail rail) {
        if (!rail.lastReceiveReached && !lacksLastReceiveEvent) {
            awaitingEvent.put(rail, devices.host().nanoTime() + LAST_RECEIVE_NANOS);
        }
    }

    /** One rail that has waited in vain spares the next ones the wait. */
    private void endWaitForEvent() {
        devices.routeEvents(device());
        if (!awaitingEvent.pollFirstEntry().getKey().lastReceiveReached) {
            lacksLastReceiveEvent = true;
            awaitingEvent.clear();
            rails.all().stream().filter(rail -> !rail.retired).forEach(rail -> rail.owner.sendsRetired());
        }
    }

    SendBatch batch() {
        return batch.clear();
    }

    void ensureSharedReceives(int count) {
        requireNonNull(shared).ensure(count + BufferDemand.CONTROL_RESERVE);
    }

    void linger(Rail rail) {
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

    /** Timeouts come in powers of two, so the retries end within the peer timeout if they outlast a third of it. */
    private static Duration outage(EndpointConfig config) {
        Duration third = config.get(Setting.PEER_TIMEOUT).dividedBy(3);
        return third.isZero() || third.compareTo(OUTAGE) > 0 ? OUTAGE : third;
    }

    /** Devices do not publish how much they take inline, so the first queue pair finds out. */
    private QueuePair createQueuePair(QueuePairSpec spec) {
        QueuePairSpec whole = shared == null ? spec : spec.sharedReceiveQueue(shared.queue());
        for (int asked = inlineBytes; ; asked = asked < 64 ? 0 : asked / 2) {
            try {
                QueuePair queuePair = domain.createQueuePair(whole.inlineBytes(asked));
                inlineBytes = Math.min(asked, queuePair.capacity().inlineBytes());
                inlineProven = true;
                return queuePair;
            } catch (VerbsException | IllegalArgumentException refusal) {
                if (inlineProven || asked == 0) {
                    throw refusal;
                }
            }
        }
    }

    private void reportFailure(RailOwner owner, AsyncEvent event) {
        String cause = switch (event.kind()) {
            case QP_ACCESS_ERR -> "the peer used a key that is revoked or does not allow the access";
            case QP_REQ_ERR -> "the peer made an invalid request";
            case QP_FATAL -> "the device failed the queue pair";
            default -> null;
        };
        if (cause != null) {
            ownerThread.execute(() -> owner.failed(new VerbsException(VerbsException.Reason.WORK_FAILED, cause)));
        }
    }

    /** Adapters flush nothing after these, and their polls report nothing, so only the event tells. */
    private void heed(AsyncEvent event) {
        ownerThread.execute(() -> {
            boolean fatal = event.kind() == AsyncEvent.Kind.DEVICE_FATAL;
            if (failure == null && (fatal || completions.includes(event.subject()))) {
                VerbsException cause = new VerbsException(
                        VerbsException.Reason.DEVICE_FAILED,
                        (fatal ? "" : "a completion queue of ") + device().devicePort() + " has failed");
                failure = cause;
                rails.all().stream().filter(rail -> !rail.retired).forEach(rail -> rail.owner.failed(cause));
            }
        });
    }

    private void route(Completion completion) {
        long id = completion.id();
        int index = WorkId.index(id);
        Rail rail = rails.find(completion.queuePairNumber());
        if (WorkId.serial(id) == WorkId.SHARED) {
            Receives receives = requireNonNull(shared).receives();
            try {
                if (rail != null && !rail.retired) {
                    receive(rail, receives, index, completion);
                }
            } finally {
                receives.post(index);
            }
        } else if (rail != null && rail.serial == WorkId.serial(id)) {
            try {
                if (WorkId.isReceive(id)) {
                    Receives receives = requireNonNull(rail.ownReceives);
                    receive(rail, receives, index, completion);
                    if (completion.succeeded()) {
                        receives.post(index);
                    }
                } else if (rail.retired) {
                    rail.log.retireThrough(index, false);
                } else {
                    rail.log.retireThrough(index, succeeded(rail, completion));
                    rail.owner.sendsRetired();
                }
            } catch (RuntimeException thrown) {
                rail.owner.failed(thrown);
            } catch (Error fatal) {
                rail.owner.failed(fatal);
                throw fatal;
            }
        }
    }

    private static void receive(Rail rail, Receives receives, int slot, Completion completion) {
        try {
            if (!succeeded(rail, completion)) {
                return;
            }
            if (completion.opcode() == Opcode.RECEIVE_WRITE) {
                rail.owner.written(completion.immediate());
            } else if (completion.byteCount() > 0) {
                rail.owner.received(rail, receives, slot, (int) completion.byteCount());
            }
        } catch (RuntimeException thrown) {
            rail.owner.failed(thrown);
        } catch (Error fatal) {
            rail.owner.failed(fatal);
            throw fatal;
        }
    }

    /** Reports a rail's first failure, and a refusal that the peer's disconnect has overtaken. Flushes say nothing new. */
    private static boolean succeeded(Rail rail, Completion completion) {
        if (completion.succeeded()) {
            return true;
        }
        if (rail.markFailed() || completion.status() == CompletionStatus.REM_ACCESS_ERR) {
            rail.owner.failed(requireNonNull(completion.failure()));
        }
        return false;
    }
}
