package dev.verbatim.onesided.rank;

import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.job.Job;
import dev.verbatim.fastpath.job.Mesh;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.onesided.collective.Collectives;
import dev.verbatim.onesided.collective.MismatchException;
import dev.verbatim.onesided.control.ControlMessages;
import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.device.Adapters;
import dev.verbatim.onesided.device.PinAccount;
import dev.verbatim.onesided.device.Rights;
import dev.verbatim.onesided.device.Settings;
import dev.verbatim.onesided.firehose.Firehoses;
import dev.verbatim.onesided.firehose.MoveServer;
import dev.verbatim.onesided.lock.Locks;
import dev.verbatim.onesided.progress.Progress;
import dev.verbatim.onesided.progress.Waits;
import dev.verbatim.onesided.transfer.LocalMemory;
import dev.verbatim.onesided.transfer.Transfers;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.inspect.CallGuard;
import dev.verbatim.verbs.inspect.Inspector;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** The parts of one rank, connected to all others. */
public final class Rank {
    public final Host host;
    public final CallGuard guard;
    public final Settings settings;
    public final Peers peers;
    public final PinAccount account;
    public final LocalMemory local;
    public final Firehoses firehoses;
    public final Transfers transfers;
    public final Progress progress;
    public final Waits waits;
    public final Collectives collectives;
    public final Locks locks;

    final List<ProtectionDomain> domains;
    final boolean hasAtomics;

    /** What frees each window and pin that is still open. */
    private final Set<Closer> holdings = new LinkedHashSet<>();

    private final Closer closer;
    private final Mesh mesh;
    private final List<String> machines;
    private boolean closed;

    private Rank(Job job, Settings settings, Closer closer) {
        this.host = job.host();
        this.settings = settings;
        this.closer = closer;
        guard = new CallGuard(Inspector.of(host), "the one-sided memory of rank " + job.rank());
        peers = new Peers(job.rank(), job.size());
        account = new PinAccount(settings.pinLimitBytes(), settings.pageBytes());
        account.charge(ControlMessages.pinnedBytes(settings, job.size()), "messages among " + job.size() + " ranks");
        Adapters adapters = new Adapters(host, settings, closer);
        domains = adapters.domains();
        hasAtomics = Rights.includeAtomics(domains);
        local = new LocalMemory(host, settings, domains, account, closer);
        mesh = closer.add(
                Mesh.connect(job, ControlMessages.config(settings, job.size()), settings.timeout()),
                connected -> connected.endpoint().abort());
        ControlMessages messages = new ControlMessages(mesh, peers);
        firehoses = new Firehoses(
                settings, peers, messages, new MoveServer(settings, peers, domains, account, local::evictIdle));
        transfers = new Transfers(host, settings, adapters, local, peers, firehoses, closer);
        progress = new Progress(host, peers, messages, transfers);
        waits = new Waits(host, settings.timeout(), peers, transfers, progress);
        collectives = new Collectives(host, settings.timeout(), peers, messages, progress);
        locks = new Locks(host, peers, transfers, progress, waits);
        try {
            machines = new RailBootstrap(settings, mesh, transfers).connectRails(domains, peers, collectives);
        } catch (MismatchException mismatch) {
            takeLeave(); // So that the others learn the cause too, and not just that this rank is gone.
            throw mismatch;
        }
        transfers.noteConnected();
    }

    /** Opens and connects everything, or leaves nothing open. */
    public static Rank open(Job job, Settings settings) {
        Closer closer = new Closer();
        try {
            return new Rank(job, settings, closer);
        } catch (RuntimeException | Error failure) {
            closer.closeAfter(failure);
            throw failure;
        }
    }

    public boolean isClosed() {
        return closed;
    }

    public void checkOpen() {
        if (closed) {
            throw new IllegalStateException("one-sided memory is closed on rank " + peers.ownRank());
        }
    }

    public int checkRank(int rank) {
        if (rank < 0 || rank >= peers.size()) {
            throw new IllegalArgumentException("the job has the ranks 0 to " + (peers.size() - 1) + ", not " + rank);
        }
        return rank;
    }

    /** Completes this rank's operations, and waits until all ranks have completed theirs. */
    public void barrier(String call) {
        collectives.agree(call, () -> waits.fence(Transfers.ALL));
    }

    /** Registers the user's memory for local use, and returns what ends that. */
    public Runnable pin(MemorySegment memory) {
        Set<Access> rights = memory.isReadOnly() ? Access.setOf() : Access.setOf(Access.LOCAL_WRITE);
        Closer holding = new Closer();
        account.require(account.total().chargeToRegister(memory.byteSize(), domains.size()), "local memory");
        keepPinned(() -> PinnedMemory.register(domains, memory, rights, account.total()), holding);
        hold(holding);
        return () -> {
            try (var _ = guard.enter()) {
                if (holdings.contains(holding)) {
                    waits.drain(Transfers.ALL);
                    release(holding);
                }
            }
        };
    }

    /** Waits for all ranks, and frees everything whether or not they come. */
    public void close() {
        if (closed) {
            return;
        }
        Closer ending = new Closer();
        ending.add(this::abort);
        ending.add(this::takeLeave);
        if (collectives.isInStep()) {
            ending.add(() -> barrier("close()"));
        }
        ending.close();
    }

    public void abort() {
        if (!closed) {
            closed = true;
            holdings.forEach(holding -> closer.add(holding::close));
            holdings.clear();
            closer.add(transfers::severAll);
            closer.close();
        }
    }

    boolean isOnThisMachine(int rank) {
        return machines.get(rank).equals(host.name());
    }

    /** Pins memory until a holding ends, at the expense of whatever is idle if the system has no more room. */
    PinnedMemory keepPinned(Supplier<PinnedMemory> pin, Closer holding) {
        PinnedMemory memory;
        try {
            memory = pin.get();
        } catch (VerbsException refused) {
            if (refused.reason() != VerbsException.Reason.PIN_LIMIT) {
                throw refused;
            }
            local.evictIdle();
            firehoses.server().evictVictims();
            memory = pin.get();
        }
        holding.add(memory, PinnedMemory::close);
        local.add(holding.add(memory, local::remove));
        return memory;
    }

    void hold(Closer holding) {
        holdings.add(holding);
    }

    void release(Closer holding) {
        holdings.remove(holding);
        holding.close();
    }

    /** Lets the last messages arrive before the channels go. */
    private void takeLeave() {
        try {
            mesh.close();
        } catch (ChannelException leftFirst) {
            // Whoever needed a message of this rank reports the lack of it.
        }
    }
}
