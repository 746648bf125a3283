package dev.verbatim.sim.queue;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.memory.HostMemory;
import dev.verbatim.sim.schedule.Mailbox;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.CompletionEntry;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import dev.verbatim.verbs.provider.DeviceEvent;
import org.jspecify.annotations.Nullable;

/** A completion queue of exactly the depth asked for, which dies of one completion too many. */
public final class SimCompletionQueue implements CompletionQueueDriver {
    private enum Arming {
        NONE,
        SOLICITED,
        ANY
    }

    private static final class Pending {
        final CompletionEntry entry = new CompletionEntry();

        @Nullable
        Slots slots;

        long index;

        void freeSlots() {
            requireNonNull(slots).polled(index);
        }
    }

    private final HostMemory host;
    private final Scheduler scheduler;
    private final int depth;
    private final @Nullable SimChannel channel;
    private final Mailbox<DeviceEvent> deviceEvents;
    private final Runnable onClose;
    private final Ring<Pending> pending = new Ring<>(Pending::new);
    private Arming arming = Arming.NONE;
    private boolean overrun;

    public SimCompletionQueue(
            HostMemory host,
            int depth,
            @Nullable SimChannel channel,
            Mailbox<DeviceEvent> deviceEvents,
            Runnable onClose) {
        this.host = host;
        this.scheduler = host.scheduler();
        this.depth = depth;
        this.channel = channel;
        this.deviceEvents = deviceEvents;
        this.onClose = onClose;
    }

    /** Adds a completion, and returns it for the caller to fill in what a success defines. */
    CompletionEntry add(
            Slots slots, long index, int queuePairNumber, long id, CompletionStatus status, boolean solicited) {
        scheduler.digest.add(scheduler.timeline.now() ^ ((long) queuePairNumber << 40));
        if (overrun || pending.size() == depth) {
            die();
            return new CompletionEntry();
        }
        Pending added = pending.add();
        added.slots = slots;
        added.index = index;
        CompletionEntry entry = added.entry;
        entry.id = id;
        entry.status = status;
        entry.queuePairNumber = queuePairNumber;
        entry.detail = null;
        entry.hasImmediate = false;
        entry.hasInvalidatedKey = false;
        entry.hasRouteHeader = false;
        boolean urgent = solicited || status != CompletionStatus.SUCCESS;
        if (channel != null && (arming == Arming.ANY || (arming == Arming.SOLICITED && urgent))) {
            arming = Arming.NONE;
            channel.events.offer(this);
        }
        host.activity().arrived();
        return entry;
    }

    private void die() {
        if (!overrun) {
            overrun = true;
            deviceEvents.offer(new DeviceEvent(AsyncEvent.Kind.CQ_ERR, this, 0, overrunMessage()));
        }
    }

    private String overrunMessage() {
        return "the completion queue of depth " + depth + " overran and is dead; make it as deep as all the queues that"
                + " report to it";
    }

    /** Removes a queue pair's completions, as some devices do when it is reset or destroyed. */
    public void purge(int queuePairNumber) {
        pending.removeIf(completion -> {
            boolean stale = completion.entry.queuePairNumber == queuePairNumber;
            if (stale) {
                completion.freeSlots();
            }
            return stale;
        });
    }

    @Override
    public int depth() {
        return depth;
    }

    @Override
    public int poll(CompletionEntry[] entries, int limit) {
        scheduler.enter();
        try {
            if (overrun) {
                throw new VerbsException(VerbsException.Reason.DEVICE_FAILED, overrunMessage());
            }
            int count = Math.min(limit, pending.size());
            for (int i = 0; i < count; i++) {
                Pending oldest = pending.remove();
                entries[i].copyFrom(oldest.entry);
                oldest.freeSlots();
            }
            return count;
        } finally {
            scheduler.exit();
        }
    }

    @Override
    public void arm(boolean solicitedOnly) {
        scheduler.enter();
        arming = solicitedOnly && arming != Arming.ANY ? Arming.SOLICITED : Arming.ANY;
        scheduler.exit();
    }

    @Override
    public void close() {
        scheduler.run(() -> {
            if (channel != null) {
                channel.events.removeIf(this::equals);
            }
            onClose.run();
        });
    }
}
