package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.MessagePool;
import dev.verbatim.fastpath.transport.Buffers;
import dev.verbatim.fastpath.transport.ChannelScheduler;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.transport.CounterArray;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.transport.Mailbox;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.CallGuard;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Makes an endpoint's progress, and waits when there is none to make. It never runs a handler. */
final class ProgressEngine {
    /** A busy endpoint reads the clock and asks the selector once in this many passes. */
    private static final int PASSES_PER_SELECT = 64;

    /** As in MVAPICH2, a message on a ring does not wait for a poll of the completion queues, unless several have come. */
    private static final int PACKETS_PER_COMPLETION_POLL = 4;

    private static final long SHORTEST_NAP_NANOS = 100_000;
    private static final long LONGEST_NAP_NANOS = 50_000_000;

    final Selector selector;
    final MessagePool messages;
    final PolledRings rings;
    final CounterArray counters;
    final ChannelScheduler<Lifecycle> scheduler;

    /** Replaced when the endpoint moves to another device. */
    Buffers buffers;

    private final Devices devices;
    private final Host host;
    private final Mailbox mailbox;
    private final CallGuard guard;
    private final Consumer<VerbsException> onDeviceFailure;
    private final Closer queues = new Closer();
    private final long spinNanos;
    private final long selectIntervalNanos;
    private Adapter[] adapters;
    private @Nullable VerbsException deviceFailure;
    private boolean closed;
    private boolean inPass;
    private int passes;
    private int packetsSinceCompletions;
    private boolean worked;
    private long nextSelectNanos;
    private long nextYieldNanos;
    private long idleSinceNanos;
    private long lastDeadlineNanos;

    /** Opens the pool and the queues, which the closer closes. */
    ProgressEngine(
            Devices devices,
            Selector selector,
            Mailbox mailbox,
            CallGuard guard,
            MessagePool messages,
            PolledRings rings,
            CounterArray counters,
            Consumer<VerbsException> onDeviceFailure,
            Closer closer) {
        this.devices = devices;
        this.host = devices.host;
        this.selector = selector;
        this.mailbox = mailbox;
        this.onDeviceFailure = onDeviceFailure;
        this.guard = guard;
        this.messages = messages;
        this.rings = rings;
        this.counters = counters;
        this.scheduler = new ChannelScheduler<>(host, devices.config.get(Setting.PEER_TIMEOUT));
        this.spinNanos = devices.config.get(Setting.SPIN_TIME).toNanos();
        this.selectIntervalNanos = selector.pollInterval().toNanos();
        closer.add(queues, Closer::close);
        openQueues();
    }

    /** Opens a pool and queues on the devices that the group has now. There must be no others. */
    void openQueues() {
        Buffers pool = queues.add(Buffers.open(devices), Buffers::close);
        Adapter[] opened = IntStream.range(0, devices.all().size())
                .mapToObj(hca ->
                        queues.add(new Adapter(devices, hca, pool, counters, mailbox, onDeviceFailure), Adapter::close))
                .toArray(Adapter[]::new);
        Arrays.stream(opened).forEach(Adapter::start);
        buffers = pool;
        adapters = opened;
        for (Adapter adapter : opened) {
            selector.add(adapter.events(), () -> takeEvents(adapter.events()));
            selector.add(adapter.hca.device(), adapter::routeEvents);
        }
        deviceFailure = null;
    }

    /** Closes the pool and the queues of an endpoint that has no channel. None can begin before {@link #openQueues}. */
    void leaveDevices() {
        deviceFailure = new VerbsException(
                VerbsException.Reason.DEVICE_FAILED,
                "the endpoint lost its queues when it changed devices; open another");
        for (Adapter adapter : adapters) {
            selector.remove(adapter.events());
            selector.remove(adapter.hca.device());
        }
        adapters = new Adapter[0];
        queues.close();
    }

    List<Adapter> adapters() {
        return List.of(adapters);
    }

    /** Begins a call of the owner's, or throws if another thread is inside one. */
    CallGuard.Call enter() {
        CallGuard.Call call = guard.enter();
        if (call.isOutermost()) {
            // A simulated crash stops a thread in the middle of its pass, and a test may then clean up after it.
            inPass = false;
        }
        return call;
    }

    /** Stands for a call of the owner's that only looks. */
    void look() {
        guard.look();
    }

    /** Throws unless the owner may use the endpoint now. */
    void checkUsable() {
        if (closed) {
            throw new IllegalStateException("the endpoint is closed");
        }
        if (inPass) {
            throw new IllegalStateException("the endpoint is making progress: a Landing must not call it, nor may a"
                    + " thread that does not own it");
        }
    }

    /** Begins a call that may wait. A loop of calls that never have to must still end at an interrupt. */
    void checkMayWait() {
        checkUsable();
        checkInterrupt();
    }

    /** Throws if no channel could work. */
    void checkDevices() {
        if (deviceFailure != null) {
            throw new VerbsException(deviceFailure.reason(), deviceFailure.getMessage(), deviceFailure);
        }
        // Devices that were named are each given a rail. Others are alternatives.
        if (!devices.config.get(Setting.DEVICES).isEmpty()
                || Arrays.stream(adapters).allMatch(Adapter::hasFailed)) {
            adapters().forEach(Adapter::checkWorks);
        }
    }

    void markClosed() {
        closed = true;
    }

    /** Makes one pass, and returns how much it did. */
    int progress() {
        return pass(true, pollRings());
    }

    /** Makes the rest of a pass, for a caller who has just polled the rings and found so many packets. */
    int progress(int ringPackets) {
        return pass(true, ringPackets);
    }

    /** Makes a pass that looks for packets and completions only, and so makes no system call. */
    void nudge() {
        pass(false, pollRings());
    }

    /** Sends what delivery has made due, such as credits. */
    int followUp() {
        inPass = true;
        try {
            return messages.reclaim() + giveTurns();
        } finally {
            inPass = false;
        }
    }

    /**
     * Takes one step of a wait: a pass, and a pause if that found nothing to do. Test the condition after each.
     *
     * @return false if the deadline has passed
     * @throws VerbsException {@code INTERRUPTED}, however much work there is
     */
    boolean step(long deadlineNanos) {
        checkInterrupt();
        int work = progress();
        long now = host.nanoTime();
        if (worked || deadlineNanos != lastDeadlineNanos) {
            worked = false;
            lastDeadlineNanos = deadlineNanos;
            idleSinceNanos = now;
        }
        if (now >= deadlineNanos) {
            return false;
        }
        if (work == 0) {
            long until = Math.min(deadlineNanos, scheduler.nextTimerNanos());
            for (Adapter adapter : adapters) {
                until = Math.min(until, adapter.nextTimerNanos());
            }
            if (now - idleSinceNanos >= spinNanos) {
                sleep(now, until);
            } else if (now >= nextYieldNanos) {
                // Where selecting is a system call, so is idling.
                nextYieldNanos = now + selectIntervalNanos;
                host.tryIdle(Math.min(until, idleSinceNanos + spinNanos));
            }
        }
        return true;
    }

    /** Routes the completions that are waiting, outside a pass or in a channel's turn. */
    void drainCompletions() {
        if (deviceFailure == null) {
            adapters().forEach(Adapter::drain);
        }
    }

    /** With no handler waiting, there is no hurry that would excuse leaving completions. */
    private int pollRings() {
        checkUsable();
        packetsSinceCompletions = PACKETS_PER_COMPLETION_POLL;
        return rings.poll(null);
    }

    private int pass(boolean thorough, int packets) {
        inPass = true;
        try {
            int work = packets + mailbox.runTasks() + messages.reclaim();
            packetsSinceCompletions += packets;
            if (packets == 0 || packetsSinceCompletions >= PACKETS_PER_COMPLETION_POLL) {
                packetsSinceCompletions = 0;
                work += pollCompletions();
            }
            if (thorough && (work == 0 || scheduler.hasDeadlines() || (++passes & (PASSES_PER_SELECT - 1)) == 0)) {
                long now = host.nanoTime();
                if (now >= nextSelectNanos) {
                    nextSelectNanos = now + selectIntervalNanos;
                    work += selector.selectNow() + runTimers(host.nanoTime());
                }
            }
            work += giveTurns();
            worked |= work > 0;
            return work;
        } finally {
            inPass = false;
        }
    }

    private int pollCompletions() {
        if (deviceFailure != null) {
            return 0;
        }
        try {
            int handled = 0;
            for (Adapter adapter : adapters) {
                handled += adapter.poll();
            }
            return handled;
        } catch (VerbsException failure) {
            deviceFailure = failure;
            onDeviceFailure.accept(failure);
            IntStream.range(0, scheduler.size())
                    .mapToObj(scheduler::get)
                    .toList()
                    .forEach(channel -> channel.abort(CloseReason.of(failure)));
            return 1;
        }
    }

    /** Gives one turn to each channel that wants one, and returns how many did. */
    private int giveTurns() {
        int turns = scheduler.turnsWanted(buffers);
        for (int turn = 0; turn < turns; turn++) {
            scheduler.nextTurn().takeTurn();
        }
        return turns;
    }

    private int runTimers(long nowNanos) {
        int expired = 0;
        for (Lifecycle late = scheduler.nextExpired(nowNanos); late != null; late = scheduler.nextExpired(nowNanos)) {
            late.expire();
            expired++;
        }
        if (scheduler.takeTick(nowNanos)) {
            for (int index = 0; index < scheduler.size(); index++) {
                scheduler.get(index).tick();
            }
        }
        return expired;
    }

    /** The host checks this when it waits, but a call may always find work and so never ask it to. */
    private static void checkInterrupt() {
        if (Thread.currentThread().isInterrupted()) {
            throw new VerbsException(VerbsException.Reason.INTERRUPTED, "the thread was interrupted");
        }
    }

    /** Arming raises no event for what is there already, so one more pass follows it. */
    private void sleep(long nowNanos, long untilNanos) {
        mailbox.setSleeping(true);
        try {
            rings.park();
            if (deviceFailure == null) {
                for (Adapter adapter : adapters) {
                    adapter.arm();
                }
            }
            if (progress() > 0) {
                return;
            }
            // Until its writer has promised otherwise, a ring can fill without a completion.
            long nap = Math.clamp((nowNanos - idleSinceNanos) / 4, SHORTEST_NAP_NANOS, LONGEST_NAP_NANOS);
            counters.count(Counter.SLEEPS);
            worked |= select(rings.areParked() ? untilNanos : Math.min(untilNanos, nowNanos + nap)) > 0;
        } finally {
            mailbox.setSleeping(false);
        }
    }

    private int select(long deadlineNanos) {
        inPass = true;
        try {
            return selector.select(deadlineNanos);
        } finally {
            inPass = false;
        }
    }

    private static void takeEvents(CompletionChannel events) {
        while (events.poll() != null) {}
    }
}
