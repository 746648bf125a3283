package dev.verbatim.sim.queue;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.memory.HostMemory;
import dev.verbatim.sim.memory.PostedWrites;
import dev.verbatim.sim.memory.ResourceTracker;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.sim.schedule.Mailbox;
import dev.verbatim.sim.schedule.Scheduler;
import dev.verbatim.sim.time.Event;
import dev.verbatim.sim.trace.Note;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.CompletionEntry;
import dev.verbatim.verbs.provider.CompletionQueueDriver;
import dev.verbatim.verbs.provider.DeviceEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A completion queue that dies of one completion too many. */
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

        @Nullable
        SmallMessage small;

        /** It only keeps its place. The oldest entry never is. */
        boolean purged;

        void freeSlots() {
            requireNonNull(slots).polled(index);
        }
    }

    private final HostMemory host;
    private final DeviceProfile profile;
    private final PostedWrites writes;
    private final Scheduler scheduler;
    private int depth;
    private final @Nullable SimChannel channel;
    private final Mailbox<DeviceEvent> deviceEvents;
    private final Runnable onClose;
    private final Ring<Pending> pending = new Ring<>(Pending::new);
    private final ResourceTracker.Entry resourceEntry;
    private final Event lateArrival = Event.of(this::reveal);

    // Closing each of many queue pairs must not walk the whole queue, nor may adding and polling pay for that. So the
    // entries are filed only when asked for, up to the index filedEnd.
    private Map<Integer, List<Long>> indexesByQueuePair = new HashMap<>();
    private long filedStart;
    private long filedEnd;
    private int purged;

    private Arming arming = Arming.NONE;
    private boolean urgent;

    // The entries from this index on are late, and not yet visible.
    private long visibleEnd;
    private boolean overrun;

    public SimCompletionQueue(
            HostMemory host,
            DeviceProfile profile,
            PostedWrites writes,
            int depth,
            @Nullable SimChannel channel,
            Mailbox<DeviceEvent> deviceEvents,
            ResourceTracker.Entry resourceEntry,
            Runnable onClose) {
        this.profile = profile;
        this.writes = writes;
        this.host = host;
        this.scheduler = host.scheduler();
        this.depth = depth;
        this.channel = channel;
        this.deviceEvents = deviceEvents;
        this.onClose = onClose;
        this.resourceEntry = resourceEntry;
        resourceEntry.remarkWith(this::describeUnpolled);
    }

    /** Adds a completion, and returns it for the caller to fill in what a success defines. */
    @SuppressWarnings("ReferenceEquality") // Queues have identity.
    CompletionEntry add(
            Slots slots, long index, int queuePairNumber, long id, CompletionStatus status, boolean solicited) {
        long behindWritesNanos = writes.holdUpCompletion();
        scheduler.digest.add(scheduler.timeline.now() ^ ((long) queuePairNumber << 40));
        if (overrun || size() == depth) {
            die(queuePairNumber, id);
            return new CompletionEntry();
        }
        Pending added = pending.add();
        // Storing a reference runs the collector's barrier, and these seldom change.
        if (added.slots != slots || added.entry.status != status || status != CompletionStatus.SUCCESS) {
            added.slots = slots;
            added.entry.status = status;
            added.entry.detail = null;
        }
        added.index = index;
        added.purged = false;
        if (added.small != null) {
            added.small.forget();
        }
        CompletionEntry entry = added.entry;
        entry.id = id;
        entry.queuePairNumber = queuePairNumber;
        entry.hasImmediate = false;
        entry.hasInvalidatedKey = false;
        entry.hasRouteHeader = false;
        urgent |= solicited || status != CompletionStatus.SUCCESS;
        if (scheduler.recorder.isOn()) {
            scheduler.recorder.note(
                    host.name(),
                    Note.Kind.COMPLETION,
                    "completion of " + id + " on QP " + queuePairNumber + ": " + status);
        }
        if (!lateArrival.isScheduled()) {
            long lateNanos = Math.max(behindWritesNanos, scheduler.faults.strike(Fault.LATE_COMPLETION, host.name()));
            if (lateNanos > 0) {
                scheduler.timeline.schedule(lateArrival, scheduler.timeline.after(lateNanos));
            } else {
                reveal();
            }
        }
        return entry;
    }

    /** Has the completion just added carry its message. */
    void attach(SmallMessage message) {
        if (!overrun) {
            Pending last = pending.get(pending.tail() - 1);
            last.small = last.small == null ? new SmallMessage() : last.small;
            last.small.takeOver(message);
        }
    }

    private void reveal() {
        writes.land();
        visibleEnd = pending.tail();
        if (channel != null && (arming == Arming.ANY || (arming == Arming.SOLICITED && urgent))) {
            arming = Arming.NONE;
            channel.events.offer(this);
        }
        urgent = false;
        host.activity().arrived();
    }

    private String describeUnpolled() {
        if (pending.size() == 0) {
            return "";
        }
        CompletionEntry oldest = pending.get(pending.head()).entry;
        return "holds " + size() + " unpolled, first the completion of request " + oldest.id + " on queue pair "
                + oldest.queuePairNumber + " (" + oldest.status + ")"
                + (arming == Arming.ANY
                        ? "; it was armed too late to raise an event, so poll once more after arming"
                        : "");
    }

    private void die(int queuePairNumber, long id) {
        if (!overrun) {
            host.resources()
                    .raise(
                            Hazard.COMPLETION_OVERRUN,
                            "request " + id + " on queue pair " + queuePairNumber + " found no room in the "
                                    + resourceEntry + ": " + overrunMessage());
            overrun = true;
            deviceEvents.offer(new DeviceEvent(AsyncEvent.Kind.CQ_ERR, this, 0, overrunMessage()));
        }
    }

    private String overrunMessage() {
        return "the completion queue of depth " + depth + " overran and is dead; make it as deep as all the queues that"
                + " report to it";
    }

    /** Returns the ids of a queue pair's completions that nobody has polled. */
    LongStream unpolled(int queuePairNumber) {
        return indexesOf(queuePairNumber).map(index -> pending.get(index).entry.id);
    }

    /** Removes a queue pair's completions, as some devices do when it is reset or destroyed. */
    public void purge(int queuePairNumber) {
        indexesOf(queuePairNumber).forEach(index -> {
            pending.get(index).freeSlots();
            pending.get(index).purged = true;
            purged++;
        });
        indexesByQueuePair.remove(queuePairNumber);
        skipPurged();
        if (purged > size()) {
            visibleEnd -= LongStream.range(pending.head(), visibleEnd)
                    .filter(index -> pending.get(index).purged)
                    .count();
            pending.removeIf(completion -> completion.purged);
            purged = 0;
            startFiling();
        }
    }

    public void resize(int wanted) {
        if (wanted < size()) {
            throw new VerbsException(
                    VerbsException.Reason.INVALID, "the queue holds " + size() + " completions; poll them first");
        }
        depth = wanted;
    }

    private int size() {
        return pending.size() - purged;
    }

    private void skipPurged() {
        while (purged > 0 && pending.get(pending.head()).purged) {
            pending.remove();
            purged--;
            visibleEnd = Math.max(visibleEnd, pending.head());
        }
    }

    private LongStream indexesOf(int queuePairNumber) {
        if (pending.head() - filedStart > filedEnd - pending.head()) {
            startFiling();
        }
        for (; filedEnd < pending.tail(); filedEnd++) {
            Pending next = pending.get(filedEnd);
            if (!next.purged) {
                indexesByQueuePair
                        .computeIfAbsent(next.entry.queuePairNumber, _ -> new ArrayList<>())
                        .add(filedEnd);
            }
        }
        return indexesByQueuePair.getOrDefault(queuePairNumber, List.of()).stream()
                .mapToLong(Long::longValue)
                .filter(index -> index >= pending.head());
    }

    private void startFiling() {
        indexesByQueuePair = new HashMap<>();
        filedStart = pending.head();
        filedEnd = filedStart;
    }

    @Override
    public int depth() {
        return depth;
    }

    @Override
    public int poll(CompletionEntry[] entries, int limit) {
        scheduler.enter();
        try {
            if (overrun && profile.has(Quirk.REPORTS_OVERRUN_BY_EVENT_ONLY)) {
                return 0;
            }
            if (overrun) {
                throw new VerbsException(VerbsException.Reason.DEVICE_FAILED, overrunMessage());
            }
            int count = 0;
            for (; count < limit && pending.head() < visibleEnd; count++) {
                Pending oldest = pending.remove();
                entries[count].copyFrom(oldest.entry);
                if (oldest.small != null) {
                    oldest.small.deliver(oldest.entry);
                }
                oldest.freeSlots();
                skipPurged();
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
        if (arming == Arming.ANY
                && channel != null
                && visibleEnd > pending.head()
                && profile.has(Quirk.NOTIFIES_OF_WAITING_COMPLETIONS)) {
            arming = Arming.NONE;
            channel.events.offer(this);
        }
        scheduler.exit();
    }

    @Override
    public void close() {
        scheduler.run(() -> {
            if (channel != null) {
                channel.events.removeIf(this::equals);
            }
            scheduler.timeline.cancel(lateArrival);
            resourceEntry.close();
            onClose.run();
        });
    }
}
