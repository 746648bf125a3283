package dev.verbatim.fastpath.endpoint;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.eager.Link;
import dev.verbatim.fastpath.eager.RingLayout;
import dev.verbatim.fastpath.transport.Devices;
import dev.verbatim.fastpath.wire.Hello;
import dev.verbatim.fastpath.wire.Wire;
import dev.verbatim.vbuf.Rails;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Builds a channel's rails. The connection manager, or a {@link Pairing}, connects the first and carries the greetings. Over that rail the two
 * sides then exchange the addresses of the others, and neither uses those before the other has connected them.
 *
 * <p>A rail's GID must reach the peer's, so one side goes first and the other adapts: the answer proposes GIDs, the caller
 * chooses by those, and the answering side by the caller's. An older peer proposes nothing, and always goes first.
 */
final class Handshake {
    private final Devices devices;
    private final List<Adapter> adapters;
    private final Lifecycle owner;
    private final List<ChannelRail> rails = new ArrayList<>(1);
    private int firstHca;
    private @Nullable Gid firstPeer;
    private List<Optional<Gid>> proposals = List.of();
    private boolean goesSecond;
    private boolean connectedRails;
    private boolean peerReady;

    Handshake(Devices devices, List<Adapter> adapters, Lifecycle owner) {
        this.devices = devices;
        this.adapters = adapters;
        this.owner = owner;
    }

    List<ChannelRail> rails() {
        return rails;
    }

    Connection dial(InetSocketAddress remote, long greeting, Duration timeout) {
        firstHca = devices.all().size() == 1 ? 0 : devices.indexOf(devices.host.route(remote, timeout));
        addRails(1);
        Connection connection =
                rails.getFirst().queuePair.startConnect(remote, hello(greeting).toBytes(), timeout);
        firstPeer = Gid.of(remote.getAddress());
        return connection;
    }

    Connection answer(ConnectionRequest request, Hello peer, Duration timeout) {
        firstHca = devices.indexOf(request.devicePort());
        addRails(peer.rails());
        firstPeer = Gid.of(request.remoteAddress().getAddress());
        goesSecond = true;
        List<Optional<Gid>> own = rails.stream()
                .skip(1)
                .map(rail -> paths().proposal(rail.queuePair))
                .toList();
        return request.startAccept(rails.getFirst().queuePair, hello(0).toBytes(own), timeout);
    }

    /** Connects the first rail without the connection manager, and creates the others. */
    void connectFirst(Hello peer, QueuePairAddress address) {
        rails.getFirst().queuePair.connect(address);
        firstPeer = address.gid();
        addRails(peer.rails());
    }

    /** Reads the answer to {@link #dial}, and creates the further rails. */
    Hello onAnswer(byte[] answer) {
        Hello peer = Hello.fromBytes(answer);
        proposals = Hello.proposalsIn(answer);
        goesSecond = proposals.isEmpty();
        addRails(peer.rails());
        return peer;
    }

    /** Returns the path of the first rail, which must be connected. */
    PathSettings path() {
        return paths().inherited();
    }

    /** Creates rails until there are as many as both sides take. */
    void addRails(int peerRails) {
        int hcas = adapters.size();
        Rails layout = new Rails(devices.config.rails(), hcas);
        while (rails.size() < Math.min(layout.count(), peerRails)) {
            int hca = (firstHca + layout.hcaOf(rails.size())) % hcas;
            rails.add(adapters.get(hca).createRail(rails.size(), owner));
        }
    }

    void offerRails(Link link) {
        if (rails.size() > 1 && !goesSecond) {
            offerRails(link, proposals);
        }
    }

    void onAddresses(Link link, List<QueuePairAddress> addresses) {
        Wire.require(
                !connectedRails && !addresses.isEmpty() && addresses.size() == rails.size() - 1,
                "addresses for other rails than were agreed");
        // First, since connecting fails on rails that have been stopped, and the peer's next word is in order even so.
        connectedRails = true;
        if (goesSecond) {
            offerRails(
                    link,
                    addresses.stream()
                            .map(address -> Optional.of(address.gid()))
                            .toList());
        }
        for (int index = 1; index < rails.size(); index++) {
            rails.get(index).queuePair.connect(addresses.get(index - 1));
        }
        link.control().railsReady();
    }

    void onReady() {
        Wire.require(connectedRails && !peerReady, "word of rails that are not being connected");
        peerReady = true;
    }

    boolean areRailsReady() {
        return rails.size() == 1 || peerReady;
    }

    private void offerRails(Link link, List<Optional<Gid>> peerGids) {
        List<QueuePairAddress> own = new ArrayList<>();
        for (int further = 0; further < rails.size() - 1; further++) {
            QueuePair queuePair = rails.get(further + 1).queuePair;
            Optional<Gid> peer = further < peerGids.size() ? peerGids.get(further) : Optional.empty();
            queuePair.setPath(paths().toward(peer.orElse(requireNonNull(firstPeer)), queuePair));
            own.add(queuePair.address());
        }
        link.control().railAddresses(own);
    }

    private RailPaths paths() {
        return new RailPaths(devices.config.path(), rails.getFirst().queuePair, requireNonNull(firstPeer));
    }

    Hello hello(long greeting) {
        EndpointConfig config = devices.config;
        int slots = config.get(Setting.RING_SLOTS);
        int ringPacketBytes =
                slots == 0 ? 0 : new RingLayout(slots, config.get(Setting.RING_SLOT_BYTES)).maxPacketBytes();
        return new Hello(
                config.rails(),
                firstHca,
                config.get(Setting.WINDOW),
                config.get(Setting.BUFFER_BYTES),
                ringPacketBytes,
                config.get(Setting.MAX_MESSAGE_BYTES),
                greeting);
    }
}
