package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.transport.Buffers;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.TreeSet;

/** The channels of an endpoint that want a turn, a buffer or a deadline. */
public final class ChannelScheduler {
    /** How many ticks make a peer timeout. */
    public static final int TICKS_PER_TIMEOUT = 8;

    private final Host host;
    private final Buffers buffers;
    private final long tickNanos;
    private final List<Duty> duties = new ArrayList<>();
    private final Deque<Duty> scheduled = new ArrayDeque<>();
    private final Deque<Duty> starved = new ArrayDeque<>();
    private final TreeSet<Duty> timed = new TreeSet<>(
            Comparator.<Duty>comparingLong(duty -> duty.deadlineNanos).thenComparingLong(duty -> duty.serial));
    private long nextTickNanos = Long.MAX_VALUE;
    private long serials;

    ChannelScheduler(Host host, Buffers buffers, Duration peerTimeout) {
        this.host = host;
        this.buffers = buffers;
        this.tickNanos = Math.ceilDiv(peerTimeout.toNanos(), TICKS_PER_TIMEOUT);
    }

    public void add(Duty duty) {
        if (duties.isEmpty() && tickNanos > 0) {
            nextTickNanos = host.nanoTime() + tickNanos;
        }
        duty.place = duties.size();
        duties.add(duty);
    }

    /** Removes a duty that was added. */
    public void remove(Duty duty) {
        Duty last = duties.removeLast();
        if (duty.place < duties.size()) {
            duties.set(duty.place, last);
            last.place = duty.place;
        }
        setDeadline(duty, Long.MAX_VALUE);
        if (duties.isEmpty()) {
            nextTickNanos = Long.MAX_VALUE;
        }
    }

    public void schedule(Duty duty) {
        if (!duty.scheduled) {
            duty.scheduled = true;
            scheduled.add(duty);
        }
    }

    /** Schedules a duty for when a send can get a buffer again. */
    public void starve(Duty duty) {
        if (!duty.starved) {
            duty.starved = true;
            starved.add(duty);
        }
    }

    /** Replaces a duty's deadline; {@code Long.MAX_VALUE} is none. */
    public void setDeadline(Duty duty, long deadlineNanos) {
        timed.remove(duty);
        duty.deadlineNanos = deadlineNanos;
        if (deadlineNanos != Long.MAX_VALUE) {
            timed.add(duty);
        }
    }

    /** Brings a duty's deadline forward, but never back. */
    public void limitDeadline(Duty duty, long deadlineNanos) {
        setDeadline(duty, Math.min(duty.deadlineNanos, deadlineNanos));
    }

    long nextSerial() {
        return serials++;
    }

    /** Returns whether some channel is connecting or closing. */
    boolean hasDeadlines() {
        return !timed.isEmpty();
    }

    long nextTimerNanos() {
        return timed.isEmpty() ? nextTickNanos : Math.min(nextTickNanos, timed.first().deadlineNanos);
    }

    /** Gives one turn to each duty that wants one, and returns how many did. */
    int giveTurns() {
        if (!starved.isEmpty() && buffers.hasReserve()) {
            for (Duty duty = starved.poll(); duty != null; duty = starved.poll()) {
                duty.starved = false;
                schedule(duty);
            }
        }
        int turns = scheduled.size();
        for (int turn = 0; turn < turns; turn++) {
            Duty duty = scheduled.remove();
            duty.scheduled = false;
            duty.takeTurn();
        }
        return turns;
    }

    /** Runs the timers that are due. However long the owner was away, that is one tick, so it blames no peer for it. */
    int runTimers(long nowNanos) {
        int expired = 0;
        while (!timed.isEmpty() && timed.first().deadlineNanos <= nowNanos) {
            Duty duty = timed.first();
            setDeadline(duty, Long.MAX_VALUE);
            duty.expire();
            expired++;
        }
        if (nowNanos >= nextTickNanos) {
            nextTickNanos = nowNanos + tickNanos;
            for (int index = 0; index < duties.size(); index++) {
                duties.get(index).tick();
            }
        }
        return expired;
    }

    void failAll(VerbsException cause) {
        List.copyOf(duties).forEach(duty -> duty.deviceFailed(cause));
    }
}
