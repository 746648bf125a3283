package dev.verbatim.onesided.transfer;

import dev.verbatim.fastpath.transport.AccessKind;
import dev.verbatim.fastpath.transport.Closer;
import dev.verbatim.fastpath.transport.Hca;
import dev.verbatim.fastpath.transport.Rail;
import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.device.Adapters;
import dev.verbatim.onesided.device.Settings;
import dev.verbatim.onesided.firehose.Firehoses;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

/** Starts operations and carries them on. Nothing here waits. */
public final class Transfers {
    /** Stands for every rank. */
    public static final int ALL = -1;

    private static final int INLINE_BYTES = 64;

    private final Adapters adapters;
    private final LocalMemory local;
    private final Operations operations;
    private final Pieces pieces;
    private final int railCount;
    private final Peers peers;
    private final Firehoses firehoses;
    private final Route[] routes;
    private final Deque<Route> unposted = new ArrayDeque<>();
    private final CompletionHandler completions = this::completed;
    private boolean connected;

    /** Creates the rails to every rank, this one included. They are not yet connected. */
    public Transfers(
            Host host,
            Settings settings,
            Adapters adapters,
            LocalMemory local,
            Peers peers,
            Firehoses firehoses,
            Closer closer) {
        this.adapters = adapters;
        this.local = local;
        this.operations = new Operations(host, settings.maxPending());
        this.pieces = new Pieces(adapters.maxRequests());
        this.railCount = settings.rails().count();
        Hca[] hcas = new Hca[settings.hcas()];
        Arrays.setAll(hcas, hca -> new Hca(hca, adapters.domains().get(hca), local.bounce, INLINE_BYTES));
        this.peers = peers;
        this.firehoses = firehoses;
        this.routes = new Route[peers.size()];
        for (int rank = 0; rank < routes.length; rank++) {
            RankRail[] rails = new RankRail[railCount];
            for (int rail = 0; rail < rails.length; rail++) {
                int hca = settings.rails().hcaOf(rail);
                rails[rail] = new RankRail(hcas[hca], rail, rank * railCount + rail, adapters.railSpec(hcas[hca], hca));
                closer.add(rails[rail].queuePair, QueuePair::close);
            }
            routes[rank] = new Route(
                    host, rank, rails, settings.regionBytes(), firehoses.to(rank), peers, local, operations, pieces);
        }
        peers.onLoss(rank -> {
            routes[rank].sever(peers.lossOf(rank));
            firehoses.forget(rank);
        });
    }

    public List<QueuePair> queuePairsTo(int rank) {
        return Arrays.stream(routes[rank].rails).map(rail -> rail.queuePair).toList();
    }

    /** Notes that both ends of every rail are connected. */
    public void noteConnected() {
        connected = true;
    }

    /** Asks a rank's device for an acknowledgement, without which the rank is lost. */
    public void probe(int rank) {
        if (connected) {
            routes[rank].probe();
        }
    }

    /** Throws whatever would make {@link #start} a mistake. */
    public void check(AccessKind kind, Target target, long offset, MemorySegment local, long localOffset, long length) {
        Objects.checkFromIndexSize(localOffset, length, local.byteSize());
        target.check(kind, offset, length);
        if (kind.fetches() && local.isReadOnly()) {
            throw new IllegalArgumentException("the destination of " + Operation.name(kind) + " must not be read-only");
        }
        if (!local.scope().isAlive()) {
            throw new IllegalStateException("the local memory of " + Operation.name(kind) + " has been freed");
        }
        if (!local.isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException(
                    "the local memory of " + Operation.name(kind) + " is confined to another thread");
        }
    }

    /** Returns whether an operation can start. If failed ones take up all the room, throws their failures. */
    public boolean hasRoom() {
        if (!operations.hasRoom() && running() == 0) {
            throwFailures(ALL);
        }
        return operations.hasRoom();
    }

    /** Starts an operation that has been checked and has room, and returns its handle. Only atomics use the operands. */
    public long start(
            AccessKind kind,
            Target target,
            long offset,
            MemorySegment local,
            long localOffset,
            long length,
            long operand,
            long replacement) {
        if (peers.isLost(target.rank())) {
            throw peers.failure(Operation.name(kind) + " cannot start", target.rank());
        }
        Operation operation = operations.take();
        long handle = operation.handle;
        operation.begin(kind, target, offset, length);
        operation.local = local;
        operation.localOffset = localOffset;
        operation.operand = operand;
        operation.replacement = replacement;
        operations.announce(operation);
        Route route = routes[target.rank()];
        route.add(operation);
        advance(route);
        return handle;
    }

    /** Returns the rank that an operation still waits for, or a negative number if it is over. Throws its failure, once. */
    public int awaitedRank(long handle) {
        Operation operation = operations.find(handle);
        return operation == null ? -1 : operation.target().rank();
    }

    /** Returns whether every operation on a rank, or on {@link #ALL}, has ended. */
    public boolean isQuiet(int rank) {
        return rank == ALL ? running() == 0 : routes[rank].isQuiet();
    }

    /** Throws the failures at a rank, or at {@link #ALL}, that have not been thrown. */
    public void throwFailures(int rank) {
        operations.throwFailures(rank);
    }

    /** Notes that the program may now know that the operations on a rank, or on {@link #ALL}, are over. */
    public void giveBack(int rank) {
        operations.giveBackAll(rank, true);
    }

    /** Lists the running operations on a rank, or on {@link #ALL}, each after a line break. */
    public String describe(int rank) {
        return operations.describe(rank);
    }

    public int running() {
        return operations.running();
    }

    public long postedBytes() {
        return pieces.postedBytes;
    }

    public long bouncedBytes() {
        return pieces.bouncedBytes;
    }

    /** Returns whether a completion is to come. */
    public boolean hasInFlight() {
        return pieces.room < adapters.maxRequests();
    }

    /** Returns whether something waits to be posted, perhaps for the answer to a move. */
    public boolean hasUnposted() {
        return !unposted.isEmpty();
    }

    /** Takes completions, posts what has become possible, and returns how much it did. */
    public int poll() {
        int work = hasInFlight() ? pollCompletions() : 0;
        for (int left = unposted.size(); left > 0; left--) {
            Route route = unposted.remove();
            route.listed = false;
            work += advance(route);
        }
        return work;
    }

    /** Destroys all rails, and so ends every operation. */
    public void severAll() {
        RuntimeException cause = new IllegalStateException("one-sided memory was closed");
        for (Route route : routes) {
            route.sever(cause);
        }
        operations.giveBackAll(ALL, false);
    }

    /** Recounts the references that pieces hold to firehoses, buffers and local pins. */
    public void audit() {
        List<Piece> all = new ArrayList<>();
        for (Route route : routes) {
            List<Piece> own = route.pieces();
            all.addAll(own);
            firehoses
                    .to(route.rank)
                    .audit(own.stream()
                            .map(piece -> piece.firehose)
                            .filter(Objects::nonNull)
                            .toList());
        }
        long buffers = all.stream()
                .filter(piece -> piece.rail != null && piece.transfer.usesBuffers())
                .mapToInt(piece -> piece.transfer.piecesInFlight())
                .sum();
        if (buffers != local.buffersInUse() || local.registrationsInUse() > running()) {
            throw new IllegalStateException(running() + " operations hold " + buffers + " bounce buffers, but "
                    + local.buffersInUse() + " of those and " + local.registrationsInUse()
                    + " local pins are in use");
        }
    }

    private int advance(Route route) {
        int steps = route.advance();
        list(route);
        return steps;
    }

    private void list(Route route) {
        if (!route.listed && (route.hasUnposted() || route.needsFlush())) {
            route.listed = true;
            unposted.add(route);
        }
    }

    private int pollCompletions() {
        try {
            return adapters.poll(completions);
        } catch (VerbsException failure) {
            for (Route route : routes) {
                peers.lose(route.rank, failure.reason(), "is cut off, as the local device failed", failure);
            }
            return 1;
        }
    }

    private void completed(Completion completion) {
        long id = completion.id();
        int rank = Rail.serialOf(id) / railCount;
        if (peers.isLost(rank)) {
            return;
        }
        if (completion.succeeded()) {
            routes[rank].completed(Rail.serialOf(id) % railCount, id);
            list(routes[rank]);
        } else if (completion.status() == CompletionStatus.RETRY_EXC_ERR) {
            peers.lose(rank, VerbsException.Reason.DISCONNECTED, "is gone", completion.failure());
        } else {
            peers.lose(
                    rank, VerbsException.Reason.WORK_FAILED, "is cut off, as a request failed", completion.failure());
        }
    }
}
