package dev.verbatim.fastpath.endpoint;

import dev.verbatim.fastpath.EventHandler;
import dev.verbatim.fastpath.eager.RingReceiver;
import dev.verbatim.fastpath.eager.RingSlot;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An endpoint's incoming rings: how many there may be, and where to look for their packets. */
final class PolledRings {
    /** A ring that brings nothing from one sweep to the next is parked. */
    private static final int POLLS_PER_SWEEP = 5_000;

    /** A poll that has found a packet looks at this many more rings. The next goes on from the last that had one. */
    private static final int RINGS_AFTER_A_PACKET = 7;

    private static final int SLOTS_PER_POLL = 16;

    private final int limit;
    private IncomingRing[] watched = {};

    /** Those of the watched, so that a ring with nothing new costs a poll one read of its memory and little else. */
    private RingReceiver[] receivers = {};

    private int watchedCount;
    private int count;
    private int next;
    private int polls;

    /** The last slot that a completion has named. No handler may run amid completions, so it waits here for their end. */
    private @Nullable RingSlot announced;

    private @Nullable RdmaChannel announcer;
    private boolean hasHandler;

    PolledRings(int limit) {
        this.limit = limit;
    }

    /** Takes the packets that have arrived, and returns how many. With a handler, some may be delivered at once. */
    int poll(@Nullable EventHandler handler) {
        VarHandle.acquireFence();
        hasHandler = handler != null;
        // A slot is left over if a handler threw, or if a channel's end drained the completions.
        int packets = announced == null ? 0 : takeAnnounced(handler);
        int index = next;
        for (int left = watchedCount; left > 0 && watchedCount > 0; left--) {
            index = index < watchedCount ? index : 0;
            RingReceiver receiver = receivers[index++];
            if (receiver.hasHeadFlag()) {
                next = index;
                packets += watched[index - 1].take(receiver, SLOTS_PER_POLL, handler);
                left = packets > 0 ? Math.min(left, RINGS_AFTER_A_PACKET + 1) : left;
            }
        }
        if (++polls == POLLS_PER_SWEEP) {
            polls = 0;
            forEach(IncomingRing::parkIfIdle);
        }
        return packets;
    }

    /** Takes a slot that a completion has named, or keeps it for the present poll's handler. */
    void announce(RdmaChannel channel, RingSlot slot) {
        assert announced == null;
        announcer = channel;
        announced = slot;
        if (!hasHandler) {
            takeAnnounced(null);
        }
    }

    /** Takes the slot that {@link #announce} has kept, and returns how many that was. */
    int takeAnnounced(@Nullable EventHandler handler) {
        RingSlot slot = announced;
        if (slot == null || announcer == null) {
            return 0;
        }
        announced = null;
        announcer.receiveOnRing(slot, handler);
        return 1;
    }

    /** Starts to park every ring that is polled. */
    void park() {
        forEach(IncomingRing::askToPark);
    }

    /** Returns whether every next write will raise a completion. */
    boolean areParked() {
        return watchedCount == 0;
    }

    /** Returns the number of rings, offered ones included. */
    int count() {
        return count;
    }

    boolean hasRoom() {
        return count < limit;
    }

    void join() {
        assert hasRoom();
        count++;
    }

    void leave() {
        count--;
    }

    void watch(IncomingRing ring) {
        if (watchedCount == watched.length) {
            watched = Arrays.copyOf(watched, 2 * watchedCount + 1);
            receivers = Arrays.copyOf(receivers, watched.length);
        }
        receivers[watchedCount] = ring.receiver();
        watched[watchedCount++] = ring;
    }

    /** A poll that is under way may then pass a ring over, but it has found work, so another follows. */
    void unwatch(IncomingRing ring) {
        int index = 0;
        while (!ring.equals(watched[index])) {
            index++;
        }
        watchedCount--;
        watched[index] = watched[watchedCount];
        receivers[index] = receivers[watchedCount];
        Arrays.fill(watched, watchedCount, watchedCount + 1, null);
        Arrays.fill(receivers, watchedCount, watchedCount + 1, null);
    }

    private void forEach(Consumer<IncomingRing> action) {
        for (int index = 0; index < watchedCount; index++) {
            action.accept(watched[index]);
        }
    }
}
