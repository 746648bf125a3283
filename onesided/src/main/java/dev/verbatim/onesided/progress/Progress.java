package dev.verbatim.onesided.progress;

import dev.verbatim.onesided.control.ControlMessages;
import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.transfer.Transfers;
import dev.verbatim.verbs.Host;
import java.time.Duration;
import java.util.stream.IntStream;

/** Makes passes over completions and messages, and pauses when they find nothing. */
public final class Progress {
    /** Looking for messages may be a system call, which a put that awaits only its completion seldom makes. */
    private static final int PASSES_PER_MESSAGE_POLL = 16;

    private static final long PROBE_INTERVAL_NANOS = 500_000_000;

    private final Host host;
    private final Peers peers;
    private final ControlMessages messages;
    private final Transfers transfers;
    private int passes;
    private long currentDeadlineNanos;
    private long nextProbeNanos;
    private long waitedNanos;

    public Progress(Host host, Peers peers, ControlMessages messages, Transfers transfers) {
        this.host = host;
        this.peers = peers;
        this.messages = messages;
        this.transfers = transfers;
    }

    /** Makes one full pass, and returns how much it did. */
    public int pass() {
        return messages.poll() + transfers.poll() + peers.settle();
    }

    /** Makes a pass now and then, for the sake of calls that never have to wait. */
    public void tick() {
        if (++passes % PASSES_PER_MESSAGE_POLL == 0) {
            pass();
        }
    }

    /**
     * Takes one step of a wait for completions or messages. Test the condition after each.
     *
     * @return false if the deadline has passed
     */
    public boolean step(long deadlineNanos) {
        boolean onlyCompletions =
                transfers.hasInFlight() && !transfers.hasUnposted() && ++passes % PASSES_PER_MESSAGE_POLL != 0;
        int work = onlyCompletions ? transfers.poll() + peers.settle() : pass();
        return pauseUnless(work > 0, deadlineNanos, !transfers.hasInFlight());
    }

    /** Takes one step of a wait that a store to plain memory may end, and so never sleeps. */
    public boolean spin(long deadlineNanos) {
        return pauseUnless(pass() > 0, deadlineNanos, false);
    }

    /** Makes a rank's death show. One that died with its channel's credits used up can be probed only along a rail. */
    public void probe(int rank) {
        if (!messages.probe(rank)) {
            transfers.probe(rank);
        }
    }

    /** Returns the time spent in pauses while operations were held back. */
    public long waitedNanos() {
        return waitedNanos;
    }

    private boolean pauseUnless(boolean worked, long deadlineNanos, boolean maySleep) {
        long now = host.nanoTime();
        if (now >= deadlineNanos) {
            return false;
        }
        if (deadlineNanos != currentDeadlineNanos) {
            currentDeadlineNanos = deadlineNanos;
            nextProbeNanos = now + PROBE_INTERVAL_NANOS;
        } else if (now >= nextProbeNanos) {
            nextProbeNanos = now + PROBE_INTERVAL_NANOS;
            IntStream.range(0, peers.size()).forEach(this::probe);
        }
        if (worked) {
            return true;
        }
        boolean heldBack = transfers.hasUnposted();
        long until = Math.min(deadlineNanos, nextProbeNanos);
        try {
            if (maySleep) {
                messages.sleep(Duration.ofNanos(until - now));
            } else {
                host.tryIdle(until);
            }
        } finally {
            waitedNanos += heldBack ? host.nanoTime() - now : 0;
        }
        return true;
    }
}
