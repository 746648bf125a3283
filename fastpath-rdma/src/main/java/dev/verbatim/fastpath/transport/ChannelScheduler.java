package dev.verbatim.fastpath.transport;

import dev.verbatim.verbs.Host;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The channels of an endpoint that want a turn, a buffer or a deadline. One that wants none of these costs nothing.
 *
 * @param <T> the channels
 */
public final class ChannelScheduler<T> {
    /** How many ticks make a peer timeout. */
    public static final int TICKS_PER_TIMEOUT = 8;

    private final Host host;
    private final long tickNanos;
    private final List<Entry> all = new ArrayList<>();
    private final Deque<Entry> scheduled = new ArrayDeque<>();
    private final Deque<Entry> starved = new ArrayDeque<>();
    private final TreeSet<Entry> timed = new TreeSet<>(
            Comparator.<Entry>comparingLong(entry -> entry.deadlineNanos).thenComparingLong(entry -> entry.serial));
    private long nextTickNanos = Long.MAX_VALUE;
    private long serials;

    /** How many entries are scheduled or starved, counting twice one that is both. */
    private int waiting;

    /** One channel's place in the queues. */
    public final class Entry {
        private final T channel;
        private final long serial = serials++;
        private int index;
        private boolean isScheduled;
        private boolean isStarved;
        private long deadlineNanos = Long.MAX_VALUE;

        private Entry(T channel) {
            this.channel = channel;
        }

        /** Begins to get ticks. */
        public void join() {
            if (all.isEmpty() && tickNanos > 0) {
                nextTickNanos = host.nanoTime() + tickNanos;
            }
            index = all.size();
            all.add(this);
        }

        public void leave() {
            assert equals(all.get(index));
            Entry last = all.removeLast();
            if (index < all.size()) {
                all.set(index, last);
                last.index = index;
            }
            setDeadline(Long.MAX_VALUE);
            if (all.isEmpty()) {
                nextTickNanos = Long.MAX_VALUE;
            }
        }

        /** Asks for a turn in the current or next pass of progress. */
        public void schedule() {
            if (!isScheduled) {
                isScheduled = true;
                waiting++;
                scheduled.add(this);
            }
        }

        public boolean isScheduled() {
            return isScheduled;
        }

        /** Asks for a turn once a send can get a buffer again. */
        public void starve() {
            if (!isStarved) {
                isStarved = true;
                waiting++;
                starved.add(this);
            }
        }

        /** Replaces its deadline; {@code Long.MAX_VALUE} is none. */
        public void setDeadline(long nanos) {
            timed.remove(this);
            deadlineNanos = nanos;
            if (nanos != Long.MAX_VALUE) {
                timed.add(this);
            }
        }

        /** Brings its deadline forward, but never back. */
        public void limitDeadline(long nanos) {
            setDeadline(Math.min(deadlineNanos, nanos));
        }
    }

    public ChannelScheduler(Host host, Duration peerTimeout) {
        this.host = host;
        this.tickNanos = Math.ceilDiv(peerTimeout.toNanos(), TICKS_PER_TIMEOUT);
    }

    public Entry newEntry(T channel) {
        return new Entry(channel);
    }

    /** Returns how many channels have joined. */
    public int size() {
        return all.size();
    }

    public T get(int index) {
        return all.get(index).channel;
    }

    /** Returns how many channels want a turn now, counting those that starved if there is a buffer for them. */
    public int turnsWanted(Buffers buffers) {
        if (waiting == 0) {
            return 0;
        }
        if (!starved.isEmpty() && buffers.hasReserve()) {
            for (Entry entry = starved.poll(); entry != null; entry = starved.poll()) {
                entry.isStarved = false;
                waiting--;
                entry.schedule();
            }
        }
        return scheduled.size();
    }

    public T nextTurn() {
        Entry entry = scheduled.remove();
        entry.isScheduled = false;
        waiting--;
        return entry.channel;
    }

    /** Returns whether some channel is connecting or closing. */
    public boolean hasDeadlines() {
        return !timed.isEmpty();
    }

    public long nextTimerNanos() {
        return timed.isEmpty() ? nextTickNanos : Math.min(nextTickNanos, timed.first().deadlineNanos);
    }

    /** Takes the deadline off a channel that has missed it, if any has. */
    public @Nullable T nextExpired(long nowNanos) {
        if (timed.isEmpty() || timed.first().deadlineNanos > nowNanos) {
            return null;
        }
        Entry entry = timed.first();
        entry.setDeadline(Long.MAX_VALUE);
        return entry.channel;
    }

    /** Takes a tick if one is due. However long the owner was away, that is one tick, so it blames no peer for it. */
    public boolean takeTick(long nowNanos) {
        boolean due = nowNanos >= nextTickNanos;
        if (due) {
            nextTickNanos = nowNanos + tickNanos;
        }
        return due;
    }
}
