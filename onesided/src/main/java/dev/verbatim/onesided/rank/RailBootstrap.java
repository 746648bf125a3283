package dev.verbatim.onesided.rank;

import dev.verbatim.fastpath.job.Mesh;
import dev.verbatim.onesided.collective.Collectives;
import dev.verbatim.onesided.control.Peers;
import dev.verbatim.onesided.control.Wire;
import dev.verbatim.onesided.device.Settings;
import dev.verbatim.onesided.transfer.Transfers;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.GidSelector;
import dev.verbatim.verbs.LinkLayer;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Connects the rails of all ranks. Each rail to the rank itself is connected to itself. On the first device, rails take the
 * path that the system found for the mesh; on the others, the two ranks take the closest pair of their GIDs.
 */
final class RailBootstrap {
    /** So that the info for 8 devices fits a message. */
    private static final int MAX_GIDS = 12;

    /** The GIDs are those to choose from on each device after the first. An older rank lists none. */
    private record RailInfo(String machine, List<QueuePairAddress> rails, List<List<Gid>> gids) {}

    private final Settings settings;
    private final Mesh mesh;
    private final Transfers transfers;
    private final List<List<GidEntry>> ownGids = new ArrayList<>();

    RailBootstrap(Settings settings, Mesh mesh, Transfers transfers) {
        this.settings = settings;
        this.mesh = mesh;
        this.transfers = transfers;
    }

    /** Returns the name of each rank's machine. */
    List<String> connectRails(List<ProtectionDomain> domains, Peers peers, Collectives collectives) {
        // These three decide which HCA serves a word, so ranks that differed would break each other's atomics.
        String call = "open(" + settings.hcas() + " devices, "
                + settings.rails().count() + " rails, regions of " + settings.regionBytes() + " bytes)";
        List<RailInfo> infos =
                collectives.exchange(call, () -> choosePaths(domains), this::writeInfo, (_, in) -> readInfo(in));
        collectives.agree(call, () -> {
            for (int rank = 0; rank < infos.size(); rank++) {
                // The rails to a rank that has been lost since it sent its info are destroyed already.
                for (int rail = 0; rail < settings.rails().count() && !peers.isLost(rank); rail++) {
                    connect(rank, rail, infos.get(rank));
                }
            }
        });
        return infos.stream().map(RailInfo::machine).toList();
    }

    private void choosePaths(List<ProtectionDomain> domains) {
        for (ProtectionDomain domain : domains.subList(1, domains.size())) {
            PortInfo port = domain.device().port();
            ownGids.add(
                    port.linkLayer() == LinkLayer.ETHERNET
                            ? settings.path().gid().candidates(port).stream()
                                    .limit(MAX_GIDS)
                                    .toList()
                            : List.of());
        }
        for (int rank = 0; rank < mesh.size(); rank++) {
            PathSettings found = pathTo(rank);
            List<QueuePair> rails = transfers.queuePairsTo(rank);
            rails.subList(0, rails.size() / settings.hcas())
                    .forEach(rail -> rail.setPath(withClassOf(found, rail.path())
                            .gid(found.gid())
                            .partitionIndex(found.partitionIndex())
                            .maxMtu(found.maxMtu())));
        }
    }

    /** A rank has no channel to itself, and borrows the path of one that it has. */
    private PathSettings pathTo(int rank) {
        return mesh.size() == 1 ? settings.path() : mesh.path(rank == mesh.rank() ? (rank + 1) % mesh.size() : rank);
    }

    private static PathSettings withClassOf(PathSettings found, PathSettings path) {
        return path.trafficClass(found.trafficClass()).serviceLevel(found.serviceLevel());
    }

    private void writeInfo(int rank, ByteBuffer out) {
        Wire.putText(out, mesh.job().host().name());
        transfers
                .queuePairsTo(rank)
                .forEach(rail -> Wire.putBytes(out, rail.address().toBytes()));
        for (List<GidEntry> entries : ownGids) {
            out.put((byte) entries.size());
            entries.forEach(entry -> Wire.putBytes(out, entry.gid().toBytes()));
        }
    }

    private RailInfo readInfo(ByteBuffer in) {
        String machine = Wire.getText(in);
        List<QueuePairAddress> rails = Stream.generate(() -> QueuePairAddress.fromBytes(Wire.getBytes(in)))
                .limit(settings.rails().count())
                .toList();
        List<List<Gid>> gids = new ArrayList<>();
        while (gids.size() < ownGids.size()) {
            gids.add(Stream.generate(() -> Gid.fromBytes(Wire.getBytes(in)))
                    .limit(in.hasRemaining() ? in.get() : 0)
                    .toList());
        }
        return new RailInfo(machine, rails, gids);
    }

    private void connect(int rank, int rail, RailInfo info) {
        QueuePair queuePair = transfers.queuePairsTo(rank).get(rail);
        QueuePairAddress peer = info.rails().get(rail);
        int further = settings.rails().hcaOf(rail) - 1;
        if (further < 0
                || ownGids.get(further).isEmpty()
                || info.gids().get(further).isEmpty()) {
            queuePair.connect(peer);
            return;
        }
        Pair pair = ownGids.get(further).stream()
                .flatMap(own -> info.gids().get(further).stream().map(theirs -> new Pair(own, theirs)))
                .max(Pair.ORDER)
                .orElseThrow();
        PathSettings path = queuePair.path().gid(GidSelector.index(pair.own().index()));
        if (info.rails().getFirst().linkLayer() == LinkLayer.ETHERNET) {
            // A site gives its lossless class one number on all its networks.
            path = withClassOf(pathTo(rank), path);
        }
        queuePair.setPath(path);
        queuePair.connect(new QueuePairAddress(
                peer.linkLayer(),
                peer.lid(),
                pair.theirs(),
                peer.number(),
                peer.firstPsn(),
                peer.mtu(),
                peer.readDepth()));
    }

    private record Pair(GidEntry own, Gid theirs) {
        private static final Comparator<Gid> BY_VALUE =
                Comparator.comparingLong(Gid::high).thenComparingLong(Gid::low);

        /** Both ends must find the same pair, so nothing here depends on which is which. */
        static final Comparator<Pair> ORDER = Comparator.comparing(Pair::isRoutable)
                .thenComparingInt(pair -> pair.own.gid().commonPrefixBits(pair.theirs))
                .thenComparing(pair -> Collections.min(pair.both(), BY_VALUE), BY_VALUE)
                .thenComparing(pair -> Collections.max(pair.both(), BY_VALUE), BY_VALUE);

        private List<Gid> both() {
            return List.of(own.gid(), theirs);
        }

        private boolean isRoutable() {
            return !own.gid().isLinkLocal()
                    && !theirs.isLinkLocal()
                    && own.gid().isIpv4() == theirs.isIpv4();
        }
    }
}
