package dev.verbatim.fastpath;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.ChannelException.Kind;
import dev.verbatim.fastpath.Rig.Pair;
import dev.verbatim.sim.Fuzzer;
import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.PathSettings;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What real adapters and networks do to an endpoint. */
class AdaptersTest {
    private static final EndpointConfig DEFAULTS = EndpointConfig.defaults();
    private static final EndpointConfig TWO = Rig.SMALL.with(Setting.DEVICES, Rig.TWO_DEVICES);

    static List<DeviceProfile> adapters() {
        return DeviceProfile.adapters();
    }

    private static void carry(Rig rig, Pair pair, int... sizes) {
        for (int tag = 0; tag < sizes.length; tag++) {
            rig.send(pair.out(), tag, sizes[tag]);
            rig.send(pair.in(), tag, sizes[tag]);
        }
        rig.runUntil(
                () -> pair.server().received.size() + pair.client().received.size() == 2 * sizes.length);
        pair.server().assertReceived(sizes);
        pair.client().assertReceived(sizes);
    }

    @ParameterizedTest
    @MethodSource("adapters")
    void aDefaultEndpointCarriesEverySizeWithinEightMebibytesOfLockedMemory(DeviceProfile profile) {
        try (Rig rig = new Rig(profile.pinLimitBytes(8 << 20))) {
            Pair pair = rig.connect(DEFAULTS);
            assertThat(rig.sim.usage("server").pinnedBytes()).isLessThan(5 << 20);
            carry(
                    rig,
                    pair,
                    IntStream.concat(IntStream.range(0, 30), IntStream.of(5000, 100_000, 9 << 20, 17))
                            .toArray());
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChannelOutlivesAnOutageOfThreeSeconds(boolean ownPath) {
        try (Rig rig = new Rig()) {
            Pair pair =
                    rig.connect(ownPath ? Rig.SMALL.path(PathSettings.defaults().trafficClass(106)) : Rig.SMALL);
            rig.sim.partition("client", "server");
            rig.sim.after(Duration.ofSeconds(3), () -> rig.sim.heal("client", "server"));

            carry(rig, pair, 17, 100_000);
        }
    }

    @Test
    void faultsTakeNothingFromThatOutage() {
        for (int seed = 1; seed <= 60; seed++) {
            try (Rig rig = new Rig(
                    Simulation.builder()
                            .seed(seed)
                            .faults(Faults.hostile())
                            .traceEvents(0)
                            .build(),
                    DeviceProfile.strict())) {
                Pair pair = rig.connect(Rig.SMALL);
                rig.sim.after(Duration.ofNanos(1500L * seed), () -> rig.sim.partition("client", "server"));
                rig.sim.after(Duration.ofSeconds(3), () -> rig.sim.heal("client", "server"));

                carry(rig, pair, 17, 5000, 100_000);
            }
        }
    }

    @Test
    void idleRegistrationsGiveWayToANewPeersQueues() {
        try (Rig rig = new Rig(DeviceProfile.named("connectx-roce").pinLimitBytes(8 << 20))) {
            Pair pair = rig.connect(DEFAULTS);
            for (int tag = 0; tag < 450; tag++) {
                int sent = tag + 1;
                rig.send(pair.in(), tag, 16 << 10);
                rig.runUntil(() -> pair.client().received.size() == sent);
            }
            rig.settle();
            assertThat(rig.sim.usage("server").pinnedBytes()).isGreaterThan((8 << 20) - (32 << 10));

            assertThat(rig.connect(rig.add("second", Rig.SMALL), pair.server())
                            .out()
                            .isOpen())
                    .isTrue();
        }
    }

    @Test
    void aTimeoutThatIsSetHolds() {
        try (Rig rig = new Rig()) {
            Pair pair = rig.connect(Rig.SMALL.path(PathSettings.defaults().ackTimeoutCode(14)));
            rig.sim.partition("client", "server");
            rig.send(pair.out(), 0, 17);
            rig.runUntil(() -> pair.out().failure().isPresent());

            assertThat(Duration.ofNanos(rig.sim.nanoTime())).isLessThan(Duration.ofMillis(600));
        }
    }

    @ParameterizedTest
    @MethodSource("adapters")
    void aDeviceThatFlushesNothingFailsItsIdleChannelsAtOnceAndCloses(DeviceProfile profile) {
        try (Rig rig = new Rig(profile)) {
            Pair pair = rig.connect(TWO.with(Setting.PEER_TIMEOUT, Duration.ZERO));
            Endpoint server = pair.server().endpoint;
            long start = rig.sim.nanoTime();

            rig.sim.failDevice("server", "sim1");
            server.progressUntil(() -> pair.in().state() == Channel.State.CLOSED, Rig.TIMEOUT);

            assertThat(pair.in().failure().map(ChannelException::kind)).contains(Kind.LOCAL_FAILURE);
            assertThatThrownBy(() -> server.accept(Rig.TIMEOUT))
                    .isInstanceOfSatisfying(
                            VerbsException.class,
                            failure -> assertThat(failure.reason()).isEqualTo(VerbsException.Reason.DEVICE_FAILED));
            server.close();
            assertThat(Duration.ofNanos(rig.sim.nanoTime() - start)).isLessThan(Duration.ofMillis(50));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void railsThatNeverConnectedEndWithoutAMarker(boolean shared) {
        try (Rig rig = new Rig(DeviceProfile.named("connectx-ib"))) {
            Node server = rig.add("server", TWO);
            Node client = rig.add("client", TWO.with(Setting.SHARED_RECEIVES, shared));
            server.polled = false;
            Channel channel = client.endpoint.startConnect(server.address(), Duration.ofMillis(100));
            rig.runUntil(() -> channel.state() == Channel.State.CLOSED);

            assertThat(channel.failure().map(ChannelException::kind)).contains(Kind.TIMED_OUT);
            assertThat(channel.failure().orElseThrow().getSuppressed()).isEmpty();
            assertThat(rig.sim.usage("client").openObjects()).isEqualTo(openAfterAnother(rig, client, server));
        }
    }

    private static int openAfterAnother(Rig rig, Node client, Node server) {
        Channel channel = client.endpoint.startConnect(server.address(), Duration.ofMillis(100));
        rig.runUntil(() -> channel.state() == Channel.State.CLOSED);
        return rig.sim.usage("client").openObjects();
    }

    @Test
    void withoutTheEventOfTheLastReceiveOnlyTheFirstShutdownWaits() {
        try (Rig rig = new Rig(DeviceProfile.named("broadcom"))) {
            Node client = rig.add("client", Rig.SMALL);
            Node server = rig.add("server", Rig.SMALL);
            for (int round = 0; round < 20; round++) {
                Pair pair = rig.connect(client, server);
                pair.out().startShutdown(Rig.TIMEOUT);
                rig.runUntil(() ->
                        pair.out().state() == Channel.State.CLOSED && pair.in().state() == Channel.State.CLOSED);
                assertThat(pair.out().failure()).isEmpty();
            }

            assertThat(Duration.ofNanos(rig.sim.nanoTime())).isLessThan(Duration.ofMillis(100));
        }
    }

    @Test
    void wordOfAWriteFindsItsDataOnTwoDevices() {
        Fuzzer fuzzer = Fuzzer.of("word", sim -> {
            Endpoint server = Endpoint.open(sim.addHost("server", DeviceProfile.strict(), 2), TWO);
            InetSocketAddress address = server.listen(server.host().resolve("server:1"));
            Arena arena = server.host().openArena();
            MemorySegment word = arena.allocate(JAVA_LONG);
            RemoteMemory remote = server.expose(word, Access.REMOTE_WRITE).handle();
            sim.spawnDaemon("server", _ -> {
                try (arena;
                        server) {
                    while (true) {
                        server.poll(
                                message -> assertThat(word.get(JAVA_LONG, 0)).isGreaterThanOrEqualTo(message.tag()),
                                Rig.TIMEOUT);
                    }
                }
            });
            sim.addHost("client", DeviceProfile.strict(), 2);
            sim.spawn("client", host -> {
                try (Endpoint client = Endpoint.open(host, TWO)) {
                    Channel channel = client.connect(address, Rig.TIMEOUT);
                    for (int round = 1; round <= 40; round++) {
                        channel.write(remote, 0, MemorySegment.ofArray(new long[] {round}), Rig.TIMEOUT);
                        channel.send(round, MemorySegment.NULL);
                    }
                    channel.shutdown(Rig.TIMEOUT);
                }
                return true;
            });
        });

        assertThat(fuzzer.faults(Faults.randomly(Fault.LATE_VISIBILITY))
                        .search(1, 20)
                        .map(Outcome::report))
                .isEmpty();
    }

    @Test
    void aRefusedAccessIsNamedEvenIfThePeersDisconnectOvertakesItsCompletion() {
        for (int seed = 1; seed <= 30; seed++) {
            Faults faults = Faults.exactly(LongStream.rangeClosed(1, 10)
                    .mapToObj(nth -> new Injection(Fault.LATE_COMPLETION, nth))
                    .toList());
            try (Rig rig =
                    new Rig(Simulation.builder().seed(seed).faults(faults).build(), DeviceProfile.strict())) {
                Pair pair = rig.connect(Rig.SMALL);
                ExposedMemory exposed = pair.server().endpoint.expose(rig.arena.allocate(8), Access.REMOTE_READ);
                RemoteMemory stale = exposed.handle();
                exposed.close();
                var _ = pair.out().tryRead(stale, 0, rig.arena.allocate(8), 1);
                rig.runUntil(() -> pair.out().state() == Channel.State.CLOSED);

                assertThat(pair.out().failure().map(ChannelException::kind)).contains(Kind.WORK_FAILED);
            }
        }
    }

    @Test
    void aPinLimitCountsTheHostsPages() {
        try (Rig rig = new Rig(DeviceProfile.strict().pageBytes(1 << 16))) {
            Pair pair = rig.connect(Rig.SMALL);
            carry(rig, pair, IntStream.range(0, 20).map(index -> index * 3000).toArray());

            assertThat(pair.client().count(Counter.PINNED_BYTES))
                    .isGreaterThanOrEqualTo(rig.sim.usage("client").pinnedBytes());
        }
    }
}
