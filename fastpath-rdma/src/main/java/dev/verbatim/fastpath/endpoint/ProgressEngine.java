package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.MessagePool;
import dev.verbatim.fastpath.eager.Resources;
import dev.verbatim.fastpath.transport.Adapter;
import dev.verbatim.verbs.CompletionChannel;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.CallGuard;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Makes an endpoint's progress, and waits when there is none to make. It never runs a handler. */
public final class ProgressEngine {
    /** Asking the selector is a system call, so a busy endpoint does it once in this many passes. */
    private static final int PASSES_PER_SELECT = 64;

    private static final long SHORTEST_NAP_NANOS = 100_000;
    private static final long LONGEST_NAP_NANOS = 50_000_000;

    private final Host host;

    private final Selector selector;
    private final Mailbox mailbox;
    private final MessagePool messages;
    private final CallGuard guard;

    private final long spinNanos;
    private Resources resources;
    private Adapter[] adapters;
    private ChannelScheduler scheduler;
    private @Nullable VerbsException deviceFailure;
    private boolean closed;
    private boolean inPass;
    private int passes;
    private boolean worked;
    private long idleSinceNanos;
    private long lastDeadlineNanos;

    public ProgressEngine(Resources resources, Selector selector, Mailbox mailbox) {
        this.host = resources.host();

        this.selector = selector;
        this.mailbox = mailbox;
        this.guard = resources.guard();
        this.messages = new MessagePool(resources, mailbox::alert);

        this.spinNanos = resources.config().get(Setting.SPIN_TIME).toNanos();
        attach(resources);
    }

    /** Begins to work with an endpoint's queues and buffers. It must have no channel, nor any other queues. */
    public void attach(Resources opened) {
        resources = opened;
        adapters = opened.adapters().toArray(Adapter[]::new);
        scheduler = new ChannelScheduler(host, opened.buffers(), opened.config().get(Setting.PEER_TIMEOUT));
        for (Adapter adapter : adapters) {
            selector.add(adapter.events(), () -> takeEvents(adapter.events()));
            selector.add(adapter.device(), () -> opened.devices().routeEvents(adapter.device()));
        }
        deviceFailure = null;
    }

    /** Lets go of the queues, so that they can be closed. No channel can begin before the next {@link #attach}. */
    public void detach() {
        deviceFailure = new VerbsException(
                VerbsException.Reason.DEVICE_FAILED,
                "the endpoint lost its queues when it changed devices; open another");
        for (Adapter adapter : adapters) {
            selector.remove(adapter.events());
            selector.remove(adapter.device());
        }
        adapters = new Adapter[0];
    }

    public Resources resources() {
        return resources;
    }

    public Selector selector() {
        return selector;
    }

    public MessagePool messages() {
        return messages;
    }

    public ChannelScheduler scheduler() {
        return scheduler;
    }

    /** Begins a call of the owner's, or throws if another thread is inside one. */
    public CallGuard.Call enter() {
        CallGuard.Call call = guard.enter();
        if (call.isOutermost()) {
            // A simulated crash stops a thread in the middle of its pass, and a test may then clean up after it.
            inPass = false;
        }
        return call;
    }

    /** Throws unless the owner may use the endpoint now. */
    public void checkUsable() {
        if (closed) {
            throw new IllegalStateException("the endpoint is closed");
        }
        if (inPass) {
            throw new IllegalStateException("the endpoint is making progress: a Landing must not call it, nor may a"
                    + " thread that does not own it");
        }
    }

    /** Begins a call that may wait. A loop of calls that never have to must still end at an interrupt. */
    public void checkMayWait() {
        checkUsable();
        Interrupts.check();
    }

    /** Throws if no channel could work. */
    public void checkDevices() {
        if (deviceFailure != null) {
            throw new VerbsException(deviceFailure.reason(), deviceFailure.getMessage(), deviceFailure);
        }
        // Devices that were named are each given a rail. Others are alternatives.
        if (!resources.config().get(Setting.DEVICES).isEmpty()
                || Arrays.stream(adapters).allMatch(Adapter::hasFailed)) {
            resources.adapters().forEach(Adapter::checkWorks);
        }
    }

    public void markClosed() {
        closed = true;
    }

    /** Makes one pass, and returns how much it did. */
    public int progress() {
        return pass(true);
    }

    /** Makes a pass that looks for packets and completions only, and so makes no system call. */
    public void nudge() {
        pass(false);
    }

    /** Sends what delivery has made due, such as credits. */
    public int followUp() {
        inPass = true;
        try {
            return messages.reclaim() + scheduler.giveTurns();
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
    public boolean step(long deadlineNanos) {
        Interrupts.check();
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
            if (now - idleSinceNanos < spinNanos) {
                host.tryIdle(Math.min(until, idleSinceNanos + spinNanos));
            } else {
                sleep(now, until);
            }
        }
        return true;
    }

    /** Routes the completions that are waiting, outside a pass or in a channel's turn. */
    public void drainCompletions() {
        if (deviceFailure == null) {
            resources.adapters().forEach(Adapter::drain);
        }
    }

    private int pass(boolean thorough) {
        checkUsable();
        inPass = true;
        try {
            int work = mailbox.runTasks() + messages.reclaim() + pollCompletions();
            work += resources.rings().poll();
            if (thorough && (work == 0 || scheduler.hasDeadlines() || ++passes % PASSES_PER_SELECT == 0)) {
                work += selector.selectNow();
                work += scheduler.runTimers(host.nanoTime());
            }
            work += scheduler.giveTurns();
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
            scheduler.failAll(failure);
            return 1;
        }
    }

    /** Arming raises no event for what is there already, so one more pass follows it. */
    private void sleep(long nowNanos, long untilNanos) {
        mailbox.setSleeping(true);
        try {
            resources.rings().park();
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
            resources.counters().count(Counter.SLEEPS);
            worked |= select(resources.rings().areParked() ? untilNanos : Math.min(untilNanos, nowNanos + nap)) > 0;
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
        CompletionQueue queue;
        do {
            queue = events.poll();
        } while (queue != null);
    }
}
