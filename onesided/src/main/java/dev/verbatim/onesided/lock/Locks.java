package dev.verbatim.onesided.lock;

import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.progress.Progress;
import dev.verbatim.onesided.progress.Waits;
import dev.verbatim.onesided.transfer.Target;
import dev.verbatim.onesided.transfer.Transfers;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.Inspector;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Takes and releases lock words, which hold 0 or the holder's rank plus one, by the device's compare-and-swap alone. */
public final class Locks {
    private static final int FREE = -1;
    private static final long FIRST_BACKOFF_NANOS = 2_000;
    private static final long LONGEST_BACKOFF_NANOS = 4_000_000;
    private static final long PROBE_INTERVAL_NANOS = 100_000_000;

    private final Host host;
    private final Inspector inspector;
    private final Peers peers;
    private final Transfers transfers;
    private final Progress progress;
    private final Waits waits;

    public Locks(Host host, Peers peers, Transfers transfers, Progress progress, Waits waits) {
        this.host = host;
        this.inspector = Inspector.of(host);
        this.peers = peers;
        this.transfers = transfers;
        this.progress = progress;
        this.waits = waits;
    }

    public boolean tryLock(Target target, long offset) {
        boolean taken = attempt(target, offset) == FREE;
        trace(taken ? "takes " : "does not get ", target, offset);
        return taken;
    }

    public void lock(Target target, long offset, Duration timeout) {
        trace("asks for ", target, offset);
        long deadline = host.deadlineAfter(timeout);
        long nextProbe = host.nanoTime() + PROBE_INTERVAL_NANOS;
        long backoff = FIRST_BACKOFF_NANOS;
        for (int holder = attempt(target, offset); holder != FREE; holder = attempt(target, offset)) {
            long now = host.nanoTime();
            if (now >= deadline) {
                throw new VerbsException(
                        VerbsException.Reason.TIMED_OUT,
                        name(target, offset) + " was not free within " + timeout + "; rank " + holder + " holds it");
            }
            if (now >= nextProbe) {
                nextProbe = now + PROBE_INTERVAL_NANOS;
                progress.probe(holder);
            }
            long until = Math.min(deadline, now + backoff / 2 + host.random().nextLong(backoff / 2));
            boolean backingOff = true;
            while (backingOff) {
                backingOff = progress.step(until);
            }
            backoff = Math.min(2 * backoff, LONGEST_BACKOFF_NANOS);
        }
        trace("takes ", target, offset);
    }

    /** Completes all operations first, since those on other rails and ranks could otherwise land after the release. */
    public void unlock(Target target, long offset) {
        waits.drain(Transfers.ALL);
        RuntimeException earlier = makeRoom();
        try {
            release(target, offset);
        } catch (RuntimeException failure) {
            if (earlier != null) {
                failure.addSuppressed(earlier);
            }
            throw failure;
        }
        if (earlier != null) {
            throw earlier;
        }
        transfers.throwFailures(Transfers.ALL);
    }

    /** Takes the failures of earlier operations if they leave no room for another, which they must not keep from a release. */
    private @Nullable RuntimeException makeRoom() {
        try {
            transfers.hasRoom();
            return null;
        } catch (RuntimeException failures) {
            return failures;
        }
    }

    private void release(Target target, long offset) {
        long word = waits.atomic(AccessKind.COMPARE_SWAP, target, offset, ownWord(), 0);
        if (word != ownWord()) {
            int holder = holderOf(word, target, offset);
            throw new IllegalStateException("rank " + peers.ownRank() + " cannot unlock " + name(target, offset) + ": "
                    + (holder == FREE ? "nobody" : "rank " + holder) + " holds it");
        }
        trace("releases ", target, offset);
    }

    /** Tries once, and returns the rank that was in the way. */
    private int attempt(Target target, long offset) {
        int holder = swapIn(target, offset);
        while (holder != FREE && peers.isLost(holder)) {
            // It may have unlocked just before it went; only a look taken after the loss tells.
            int lost = holder;
            holder = swapIn(target, offset);
            if (holder == lost) {
                throw peers.failure(name(target, offset) + " is held by a rank that cannot release it", lost);
            }
        }
        return holder;
    }

    private int swapIn(Target target, long offset) {
        long word = waits.atomic(AccessKind.COMPARE_SWAP, target, offset, 0, ownWord());
        if (word == ownWord()) {
            throw new IllegalStateException(
                    "rank " + peers.ownRank() + " already holds " + name(target, offset) + "; locks are not reentrant");
        }
        return holderOf(word, target, offset);
    }

    private int holderOf(long word, Target target, long offset) {
        if (word < 0 || word > peers.size()) {
            throw new IllegalStateException(name(target, offset) + " holds " + word
                    + ", which names no rank; a lock word must start as 0 and be used for nothing else");
        }
        return (int) word - 1;
    }

    private void trace(String deed, Target target, long offset) {
        if (inspector.isTracing()) {
            inspector.trace("rank " + peers.ownRank() + " " + deed + name(target, offset));
        }
    }

    private long ownWord() {
        return peers.ownRank() + 1L;
    }

    private static String name(Target target, long offset) {
        return "the lock at offset " + offset + " of rank " + target.rank();
    }
}
