package dev.verbatim.onesided.transfer;

import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.device.Adapters;
import dev.verbatim.onesided.device.Settings;
import dev.verbatim.onesided.device.Teardown;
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

    private final Workshop shop;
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
            Teardown teardown) {
        this.shop = new Workshop(host, settings, adapters, local, peers);
        this.peers = peers;
        this.firehoses = firehoses;
        this.routes = new Route[peers.size()];
        for (int rank = 0; rank < routes.length; rank++) {
            Rail[] rails = new Rail[settings.rails().count()];
            for (int rail = 0; rail < rails.length; rail++) {
                int hca = settings.rails().hcaOf(rail);
                QueuePair queuePair = teardown.add(adapters.createQueuePair(hca), QueuePair::close);
                rails[rail] = new Rail((long) rank << Integer.SIZE | rail, hca, queuePair);
            }
            routes[rank] = new Route(rank, rails, shop, firehoses.to(rank));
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
    public void check(Kind kind, Target target, long offset, MemorySegment local, long localOffset, long length) {
        Objects.checkFromIndexSize(localOffset, length, local.byteSize());
        target.check(kind, offset, length);
        if (kind.fetches() && local.isReadOnly()) {
            throw new IllegalArgumentException("the destination of " + kind + " must not be read-only");
        }
        if (!local.scope().isAlive()) {
            throw new IllegalStateException("the local memory of " + kind + " has been freed");
        }
        if (!local.isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException("the local memory of " + kind + " is confined to another thread");
        }
    }

    /** Returns whether an operation can start. If failed ones take up all the room, throws their failures. */
    public boolean hasRoom() {
        if (!shop.operations.hasRoom() && running() == 0) {
            throwFailures(ALL);
        }
        return shop.operations.hasRoom();
    }

    /** Starts an operation that has been checked and has room, and returns its handle. Only atomics use the operands. */
    public long start(
            Kind kind,
            Target target,
            long offset,
            MemorySegment local,
            long localOffset,
            long length,
            long operand,
            long replacement) {
        if (peers.isLost(target.rank())) {
            throw peers.failure(kind + " cannot start", target.rank());
        }
        Operation operation = shop.operations.take();
        long handle = operation.handle;
        operation.begin(kind, target, offset, length);
        operation.local = local;
        operation.localOffset = localOffset;
        operation.operand = operand;
        operation.replacement = replacement;
        shop.operations.announce(operation);
        Route route = routes[target.rank()];
        route.add(operation);
        advance(route);
        return handle;
    }

    /** Returns the rank that an operation still waits for, or a negative number if it is over. Throws its failure, once. */
    public int awaitedRank(long handle) {
        Operation operation = shop.operations.find(handle);
        return operation == null ? -1 : operation.target().rank();
    }

    /** Returns whether every operation on a rank, or on {@link #ALL}, has ended. */
    public boolean isQuiet(int rank) {
        return rank == ALL ? running() == 0 : routes[rank].isQuiet();
    }

    /** Throws the failures at a rank, or at {@link #ALL}, that have not been thrown. */
    public void throwFailures(int rank) {
        shop.operations.throwFailures(rank);
    }

    /** Notes that the program may now know that the operations on a rank, or on {@link #ALL}, are over. */
    public void giveBack(int rank) {
        shop.operations.giveBackAll(rank, true);
    }

    /** Lists the running operations on a rank, or on {@link #ALL}, each after a line break. */
    public String describe(int rank) {
        return shop.operations.describe(rank);
    }

    public int running() {
        return shop.operations.running();
    }

    public long postedBytes() {
        return shop.postedBytes;
    }

    public long bouncedBytes() {
        return shop.bouncedBytes;
    }

    /** Returns whether a completion is to come. */
    public boolean hasInFlight() {
        return shop.inFlight > 0;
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
        shop.operations.giveBackAll(ALL, false);
    }

    /** Recounts the references that pieces hold to firehoses, buffers and local pins. */
    public void audit() {
        List<Piece> all = new ArrayList<>();
        for (Route route : routes) {
            List<Piece> pieces = route.pieces();
            all.addAll(pieces);
            firehoses
                    .to(route.rank)
                    .audit(pieces.stream()
                            .map(piece -> piece.firehose)
                            .filter(Objects::nonNull)
                            .toList());
        }
        long buffers = all.stream().filter(piece -> piece.buffer != null).count();
        if (buffers != shop.local.buffersInUse() || shop.local.registrationsInUse() > running()) {
            throw new IllegalStateException(running() + " operations hold " + buffers + " bounce buffers, but "
                    + shop.local.buffersInUse() + " of those and " + shop.local.registrationsInUse()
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
            return shop.adapters.poll(completions);
        } catch (VerbsException failure) {
            for (Route route : routes) {
                peers.lose(route.rank, failure.reason(), "is cut off, as the local device failed", failure);
            }
            return 1;
        }
    }

    private void completed(Completion completion) {
        long id = completion.id();
        int rank = (int) (id >>> Integer.SIZE);
        if (peers.isLost(rank)) {
            return;
        }
        if (completion.succeeded()) {
            routes[rank].completed((int) id);
            list(routes[rank]);
        } else if (completion.status() == CompletionStatus.RETRY_EXC_ERR) {
            peers.lose(rank, VerbsException.Reason.DISCONNECTED, "is gone", completion.failure());
        } else {
            peers.lose(
                    rank, VerbsException.Reason.WORK_FAILED, "is cut off, as a request failed", completion.failure());
        }
    }
}
