package dev.verbatim.vbuf;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.vbuf.cache.RegistrationCache;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.WorkFailedException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real transfers between two simulated hosts with two HCAs each. */
class SimulatedTransferTest {
    private static final Set<Access> EXPOSED =
            Access.setOf(Access.LOCAL_WRITE, Access.REMOTE_WRITE, Access.REMOTE_READ);
    private static final long PIN_LIMIT_BYTES = 256 << 10;

    private final Simulation simulation = Simulation.create(1);
    private final Node alice = new Node("alice");
    private final Node bob = new Node("bob");

    @BeforeEach
    void connect() {
        for (int rail = 0; rail < 2; rail++) {
            alice.rails.get(rail).connect(bob.rails.get(rail).address());
            bob.rails.get(rail).connect(alice.rails.get(rail).address());
        }
    }

    @AfterEach
    void nothingIsLeft() {
        try (simulation) {
            for (Node node : List.of(alice, bob)) {
                node.pool.close();
                node.closeDomains();
                node.completions.forEach(CompletionQueue::close);
                node.devices.forEach(Device::close);
                assertThat(simulation.usage(node.host.name()).pinnedBytes()).isZero();
                assertThat(simulation.usage(node.host.name()).openObjects()).isZero();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aPacketWrittenThroughBytesArrivesOnEitherRail(int rail) {
        Vbuf sent = alice.pool.acquire(Role.SEND, rail);
        sent.bytes().writeLong(42).writeUtf8("x".repeat(3000));
        Vbuf received = deliver(sent);
        assertThat(received.bytes().readLong()).isEqualTo(42);
        assertThat(received.bytes().readUtf8()).hasSize(3000);
        assertThat(received.bytes().readRemaining()).isZero();
        received.release();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void putAndGetMoveTheCallersCachedMemory(int rail) {
        try (Arena arena = Arena.ofShared();
                RegistrationCache cache =
                        RegistrationCache.builder(alice.host, alice.domains).build();
                PinnedMemory window =
                        PinnedMemory.allocate(bob.host, bob.domains, 8192, EXPOSED, Allocator.standard(), bob.budget)) {
            MemorySegment own = arena.allocate(10_000);
            own.asSlice(0, 5000).fill((byte) 9);
            Registration registration = cache.acquire(own, Access.setOf(Access.LOCAL_WRITE));
            for (Role role : List.of(Role.RENDEZVOUS_PUT, Role.RENDEZVOUS_GET)) {
                long offset = registration.offsetOf(own, role == Role.RENDEZVOUS_PUT ? 0 : 5000);
                alice.pool
                        .acquire(role, rail)
                        .local(registration.memory(), offset, 5000)
                        .remote(window.remotes(), 100)
                        .post(alice.rails.get(rail), SIGNALED);
                alice.await(rail).release();
            }
            registration.release();
            assertThat(own.toArray(ValueLayout.JAVA_BYTE)).containsOnly(9);
        }
    }

    @Test
    void contentsSurviveACheckpointAndGoOutUnderNewKeys() {
        Vbuf vbuf = alice.pool.acquire(Role.SEND, 1);
        vbuf.bytes().writeLong(7);
        int oldKey = vbuf.region().localKey();
        for (Node node : List.of(alice, bob)) {
            node.pool.deregister();
            node.closeDomains();
            assertThat(simulation.usage(node.host.name()).pinnedBytes()).isZero();
            node.openDomains();
            node.pool.reregister(node.domains);
        }
        connect();
        assertThat(vbuf.region().localKey()).isNotEqualTo(oldKey);
        Vbuf received = deliver(vbuf);
        assertThat(received.bytes().readLong()).isEqualTo(7);
        received.release();
    }

    @Test
    void aPeerCannotReadPoolMemory() {
        Vbuf secret = bob.pool.acquire(Role.SEND);
        List<RemoteRegion> guessed =
                List.of(secret.region(0).remote(), secret.region(1).remote());
        Vbuf get = alice.pool.acquire(Role.ONE_SIDED_GET).contentBytes(8).remote(guessed, secret.offset());
        get.post(alice.rails.getFirst(), SIGNALED);
        assertThatThrownBy(() -> alice.await(0))
                .isInstanceOf(WorkFailedException.class)
                .hasMessageContaining("lacks REMOTE_READ");
        get.release();
        secret.release();
    }

    @Test
    void thePinLimitEndsGrowthAndTheBudgetAgreesWithTheDevice() {
        List<Vbuf> held = Stream.generate(() -> alice.pool.acquire(Role.SEND))
                .takeWhile(Objects::nonNull)
                .toList();
        assertThat(alice.pool.growthFailure().orElseThrow().reason()).isEqualTo(VerbsException.Reason.PIN_LIMIT);
        assertThat(alice.budget.reservedBytes())
                .isEqualTo(simulation.usage("alice").pinnedBytes());
        held.forEach(Vbuf::release);
    }

    @Test
    void aWorkingSetOfTenTimesThePinLimitPassesThroughTheCache() {
        try (Arena arena = Arena.ofShared();
                RegistrationCache cache = RegistrationCache.builder(alice.host, alice.domains)
                        .budget(alice.budget)
                        .build()) {
            for (long done = 0; done < 10 * PIN_LIMIT_BYTES; done += 20_000) {
                cache.acquire(arena.allocate(20_000), Access.setOf()).release();
                assertThat(simulation.usage("alice").pinnedBytes()).isLessThanOrEqualTo(alice.budget.reservedBytes());
            }
            assertThat(cache.counters().evictions()).isGreaterThan(100);
        }
    }

    @Test
    void theCacheLetsGoOfAnArenaThatWasClosedUnderIt() {
        try (RegistrationCache cache =
                RegistrationCache.builder(alice.host, alice.domains).build()) {
            for (int round = 0; round < 3; round++) {
                try (Arena arena = alice.host.openArena()) {
                    cache.acquire(arena.allocate(4096), Access.setOf()).release();
                }
            }
            assertThat(cache.counters().misses()).isEqualTo(3);
            assertThat(cache.counters().regions()).isOne();
        }
    }

    private Vbuf deliver(Vbuf sent) {
        int rail = sent.rail();
        bob.pool.acquire(Role.RECEIVE, rail).postReceive(bob.rails.get(rail));
        sent.post(alice.rails.get(rail), SIGNALED);
        alice.await(rail).release();
        return bob.await(rail);
    }

    private final class Node {
        final Host host;
        final List<Device> devices;
        final List<CompletionQueue> completions;
        final PinBudget budget = PinBudget.unlimited();
        final VbufPool pool;
        List<ProtectionDomain> domains;
        List<QueuePair> rails;

        Node(String name) {
            host = simulation.addHost(name, DeviceProfile.strict().pinLimitBytes(PIN_LIMIT_BYTES), 2);
            devices = List.of(host.openDevice("sim0"), host.openDevice("sim1"));
            completions = devices.stream()
                    .map(device -> device.createCompletionQueue(16))
                    .toList();
            openDomains();
            pool = VbufPool.builder(host, domains)
                    .vbufBytes(4096)
                    .initialVbufs(2)
                    .growthVbufs(4)
                    .budget(budget)
                    .build();
        }

        void openDomains() {
            domains = devices.stream().map(Device::createProtectionDomain).toList();
            rails = IntStream.range(0, 2)
                    .mapToObj(hca -> domains.get(hca).createQueuePair(QueuePairSpec.reliable(completions.get(hca))))
                    .toList();
        }

        void closeDomains() {
            rails.forEach(QueuePair::close);
            domains.forEach(ProtectionDomain::close);
        }

        Vbuf await(int rail) {
            List<Vbuf> completed = new ArrayList<>();
            long deadline = host.deadlineAfter(Duration.ofSeconds(1));
            CompletionHandler handler = completion -> {
                completion.throwIfFailed();
                Vbuf vbuf = pool.get(completion.id());
                completed.add(vbuf.role() == Role.RECEIVE ? vbuf.contentBytes(completion.byteCount()) : vbuf);
            };
            while (completions.get(rail).poll(1, handler) == 0) {
                host.idle(deadline);
            }
            return completed.getFirst();
        }
    }
}
