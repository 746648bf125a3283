package dev.verbatim.fastpath.job;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.endpoint.Pairing;
import dev.verbatim.fastpath.endpoint.RdmaEndpoint;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.fastpath.wire.ProtocolViolation;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.verbs.GidSelector;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.QueuePairAddress;
import dev.verbatim.verbs.VerbsException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Connects one rank to all others without the connection manager, by passing queue pair addresses through the job. All
 * ranks get what a rank's channels have in common; of the rest, each gets only the few bytes that concern it.
 */
final class Pairings {
    /** A queue pair's number and its first PSN, of 24 bits each. */
    private static final int PART_BYTES = 6;

    private static final int MAX_RANKS = Job.MAX_VALUE_BYTES / PART_BYTES;

    private static final GidSelector LINK_LOCAL = GidSelector.parse("fe80::/10");

    private final Job job;
    private final RdmaEndpoint endpoint;
    private final Deadline deadline;
    private final Waiter waiter;
    private final NavigableMap<Integer, Pairing> pairings = new TreeMap<>();

    Pairings(Job job, RdmaEndpoint endpoint, Deadline deadline) {
        this.job = job;
        this.endpoint = endpoint;
        this.deadline = deadline;
        this.waiter = new Waiter.Progressing(endpoint);
    }

    /**
     * Fills in the channels by rank.
     *
     * @param anyLacksAddress whether some rank has no IP address, and so on RoCE no GID but a link-local one
     */
    void connectAll(@Nullable Channel[] channels, boolean anyLacksAddress) {
        if (job.size() > MAX_RANKS) {
            throw new VerbsException(
                    VerbsException.Reason.NOT_SUPPORTED,
                    "a job of over " + MAX_RANKS
                            + " ranks needs an IP address on each rank's device (IPoIB on InfiniBand)");
        }
        IntStream.range(0, job.size())
                .filter(peer -> peer != job.rank())
                .forEach(peer ->
                        with(peer, () -> pairings.put(peer, endpoint.pair("rank " + peer, deadline.remaining()))));
        if (pairings.isEmpty()) {
            return;
        }

        if (anyLacksAddress
                && endpoint.config().path().gid().equals(GidSelector.automatic())
                && endpoint.group().devices().getFirst().port().linkLayer() == LinkLayer.ETHERNET) {
            pairings.values().forEach(pairing -> pairing.setGid(LINK_LOCAL));
        }
        List<byte[]> cards =
                job.collect(Step.Kind.EXCHANGE, card(pairings.firstEntry().getValue()), deadline, waiter);
        List<byte[]> parts = job.deal(parts(), deadline, waiter);
        pairings.forEach((peer, pairing) -> with(peer, () -> connect(pairing, cards.get(peer), parts.get(peer))));
        // A packet to a queue pair that is not connected yet is dropped, and costs a whole timeout.
        job.collect(Step.Kind.BARRIER, new byte[0], deadline, waiter);
        pairings.values().forEach(Pairing::establish);
        pairings.forEach((peer, pairing) -> with(peer, () -> channels[peer] = pairing.awaitOpen()));
        job.collect(Step.Kind.BARRIER, new byte[0], deadline, waiter);
    }

    private static byte[] card(Pairing any) {
        byte[] hello = any.hello().toBytes();
        return ByteBuffer.allocate(QueuePairAddress.BYTES + hello.length)
                .put(any.address().toBytes())
                .put(hello)
                .array();
    }

    private byte[] parts() {
        ByteBuffer parts = ByteBuffer.allocate(job.size() * PART_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        pairings.forEach((peer, pairing) -> {
            QueuePairAddress own = pairing.address();
            long both = (long) own.firstPsn() << 24 | own.number();
            parts.position(peer * PART_BYTES).putInt((int) both).putChar((char) (both >>> Integer.SIZE));
        });
        return parts.array();
    }

    private static void connect(Pairing pairing, byte[] card, byte[] part) {
        Wire.require(card.length > QueuePairAddress.BYTES, "no address of a queue pair");
        QueuePairAddress port = QueuePairAddress.fromBytes(Arrays.copyOf(card, QueuePairAddress.BYTES));
        long both = ByteBuffer.wrap(Arrays.copyOf(part, Long.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
        pairing.connect(
                Hello.fromBytes(Arrays.copyOfRange(card, QueuePairAddress.BYTES, card.length)),
                new QueuePairAddress(
                        port.linkLayer(),
                        port.lid(),
                        port.gid(),
                        (int) both & 0xFF_FFFF,
                        (int) (both >>> 24),
                        port.mtu(),
                        port.readDepth(),
                        port.needsGlobalRoute()));
    }

    private void with(int peer, Runnable step) {
        try {
            step.run();
        } catch (VerbsException | IllegalArgumentException | ProtocolViolation e) {
            throw new VerbsException(
                    e instanceof VerbsException verbs ? verbs.reason() : VerbsException.Reason.INVALID,
                    job + " cannot connect to rank " + peer + ": " + e.getMessage(),
                    e);
        }
    }
}
