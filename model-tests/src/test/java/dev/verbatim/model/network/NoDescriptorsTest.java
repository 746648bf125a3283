package dev.verbatim.model.network;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.Channel;
import dev.verbatim.fastpath.Counter;
import dev.verbatim.fastpath.Endpoint;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.model.smoke.Rig;
import dev.verbatim.verbs.Connection;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.PortInfo;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.Transport;
import dev.verbatim.verbs.VerbsException;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A process that has no descriptor left. */
@Tag("rxe")
class NoDescriptorsTest {
    private static final Duration MOMENT = Duration.ofMillis(20);
    private static final EndpointConfig SMALL =
            EndpointConfig.defaults().with(Setting.POOL_INITIAL, 32).with(Setting.SHARED_RECEIVES_INITIAL, 16);

    @AutoClose
    private final Guest guest = new Guest();

    @AutoClose
    private final Rig rig = new Rig();

    @Test
    void anEndpointRefusesThatPeerWithTheReasonAndServesTheNext() throws IOException {
        Endpoint server = open(SMALL);
        Endpoint client = open(SMALL);
        InetSocketAddress address = server.listen(rig.host.resolve("192.0.2.1:0"));
        Channel before = settle(client.startConnect(address, Rig.PATIENCE), client, server);

        Channel refused = client.startConnect(address, Rig.PATIENCE);
        withoutDescriptors(() -> settle(refused, client, server));
        Channel after = settle(client.startConnect(address, Rig.PATIENCE), client, server);

        assertThat(refused.failure().orElseThrow()).hasMessageContaining("ulimit -n");
        assertThat(server.counters().get(Counter.REQUESTS_REJECTED)).isEqualTo(1);
        assertThat(List.of(before, after)).allMatch(Channel::isOpen);
    }

    @Test
    void anEndpointThatCannotOpenTheDeviceOfItsFirstPeerServesTheNext() throws IOException {
        Endpoint server = open(SMALL);
        Endpoint client = open(SMALL.with(Setting.DEVICES, List.of(DevicePort.parse("rxe0"))));
        InetSocketAddress address = rig.host.resolve(
                "192.0.2.2:" + server.listen(rig.host.resolve("*:0")).getPort());
        // Has librdmacm open both devices for itself, or the request would never get as far as the endpoint.
        assertThat(rig.host.route(rig.host.resolve("192.0.2.1:1"), Rig.PATIENCE))
                .hasToString("rxe0:1");
        assertThat(rig.host.route(address, Rig.PATIENCE)).hasToString("rxe1:1");

        Channel refused = client.startConnect(address, Rig.PATIENCE);
        withoutDescriptors(() -> settle(refused, client, server));
        Channel after = settle(client.startConnect(address, Rig.PATIENCE), client, server);

        assertThat(refused.failure().orElseThrow()).hasMessageContaining("ulimit -n");
        assertThat(after.isOpen()).isTrue();
    }

    @Test
    void aRequestIsHeardAndCanBeAcceptedLaterEvenAfterItsListenerHasClosed() throws IOException {
        QueuePair server = rig.queuePair(Transport.RC);
        Listener listener = rig.own(rig.host.listen(rig.host.resolve("192.0.2.1:0")));
        Connection dialled =
                rig.own(rig.queuePair(Transport.RC).startConnect(listener.address(), new byte[0], Rig.PATIENCE));
        List<ConnectionRequest> heard = new ArrayList<>();
        List<VerbsException.Reason> failures = new ArrayList<>();

        withoutDescriptors(() -> {
            rig.until(() -> {
                dialled.poll();
                Optional.ofNullable(listener.poll()).ifPresent(heard::add);
                return !heard.isEmpty();
            });
            try {
                rig.own(heard.getFirst().startAccept(server, new byte[0], Rig.PATIENCE));
            } catch (VerbsException failure) {
                failures.add(failure.reason());
            }
        });
        listener.close();

        assertThat(failures).containsExactly(VerbsException.Reason.OUT_OF_RESOURCES);
        Connection accepted = rig.own(heard.getFirst().startAccept(server, new byte[0], Rig.PATIENCE));
        dialled.awaitEstablished();
        accepted.awaitEstablished();
        assertThat(server.state()).isEqualTo(QueuePairState.RTS);
    }

    @Test
    void aPortStillListsItsOwnAddresses() throws IOException {
        List<PortInfo> seen = new ArrayList<>(List.of(rig.device.port()));

        withoutDescriptors(() -> seen.add(rig.device.port()));

        assertThat(seen.getLast()).isEqualTo(seen.getFirst());
        assertThat(seen.getLast().gids())
                .isNotEmpty()
                .allMatch(entry -> entry.interfaceName().equals("rail0"));
    }

    private Endpoint open(EndpointConfig config) {
        Endpoint endpoint = Endpoint.open(rig.host, config);
        rig.own(endpoint::abort);
        return endpoint;
    }

    private static Channel settle(Channel channel, Endpoint client, Endpoint server) {
        while (channel.state() != Channel.State.OPEN && channel.state() != Channel.State.CLOSED) {
            client.poll(_ -> {}, MOMENT);
            server.poll(_ -> {}, MOMENT);
        }
        return channel;
    }

    private void withoutDescriptors(Runnable action) throws IOException {
        String limit = "prlimit --pid " + ProcessHandle.current().pid() + " --nofile=";
        guest.change(limit + "512:", limit + "$(ulimit -Hn):");
        List<InputStream> files = new ArrayList<>();
        try {
            while (true) {
                files.add(new FileInputStream("/dev/null"));
            }
        } catch (FileNotFoundException noneLeft) {
            action.run();
        } finally {
            for (InputStream file : files) {
                file.close();
            }
        }
    }
}
