package dev.verbatim.fastpath;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.withSettings;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.ConnectionRequest;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Listener;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.Selector;
import dev.verbatim.verbs.VerbsException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.InvocationTargetException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mockito.invocation.InvocationOnMock;

/** Runs a channel's whole life on mocks that pass every call to the simulator, except for one set-up call that fails. */
class SetUpFailureTest {
    private static final List<Class<?>> MOCKED = List.of(
            Host.class,
            Device.class,
            ProtectionDomain.class,
            Selector.class,
            Listener.class,
            ConnectionRequest.class,
            QueuePair.class);
    private static final Pattern SET_UP =
            Pattern.compile("open.*|create.*|new.*Batch|register|listen|route|add|initialize|start.*|connect");

    private final IdentityHashMap<Object, Object> realByMock = new IdentityHashMap<>();
    private final Set<String> failedCalls = new TreeSet<>();
    private int callsUntilFailure;

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true", "false, false"})
    void whicheverCallFailsNothingLeaks(boolean onServer, boolean sharedReceives) {
        EndpointConfig config = Rig.SMALL
                .with(Setting.DEVICES, Rig.TWO_DEVICES)
                .with(Setting.BUFFER_BYTES, 256)
                .with(Setting.RING_THRESHOLD, 0)
                .with(Setting.SHARED_RECEIVES, sharedReceives);
        for (int failing = 1; callsUntilFailure <= 0; failing++) {
            callsUntilFailure = failing;
            try (Simulation sim = Simulation.create(failing);
                    Arena arena = Arena.ofConfined()) {
                Host client = sim.addHost("client", DeviceProfile.strict(), 2);
                Host server = sim.addHost("server", DeviceProfile.strict(), 2);

                int delivered = exchange(
                        sim,
                        onServer ? client : wrap(client),
                        onServer ? wrap(server) : server,
                        config,
                        arena.allocate(40_000));

                assertThat(delivered == 1 || callsUntilFailure <= 0)
                        .as("works unless a call fails")
                        .isTrue();
                for (String name : List.of("client", "server")) {
                    assertThat(sim.usage(name).openObjects())
                            .as("objects of %s after call %d", name, failing)
                            .isZero();
                    assertThat(sim.usage(name).pinnedBytes()).isZero();
                }
            }
        }
        assertThat(failedCalls)
                .contains(
                        "openDevice", "openSelector", "register", "createCompletionQueue", "createQueuePair", "connect")
                .contains(onServer ? "startAccept" : "startConnect");
    }

    private static int exchange(
            Simulation sim, Host clientHost, Host serverHost, EndpointConfig config, MemorySegment large) {
        List<Endpoint> opened = new ArrayList<>();
        int[] delivered = {0};
        try {
            opened.add(Endpoint.open(serverHost, config));
            opened.add(Endpoint.open(clientHost, config));
            InetSocketAddress address = opened.getFirst().listen(serverHost.resolve("server:7471"));
            Channel channel = opened.getLast().startConnect(address, Rig.TIMEOUT);
            boolean sent = false;
            boolean busy = true;
            while (busy) {
                if (!sent && channel.isOpen()) {
                    sent = channel.trySend(0, large).accepted();
                }
                busy = opened.stream()
                                        .mapToInt(endpoint -> endpoint.poll(_ -> delivered[0]++))
                                        .sum()
                                > 0
                        || sim.step();
            }
        } catch (VerbsException failure) {
            assertThat(failure).hasMessage("injected");
        } finally {
            opened.forEach(Endpoint::abort);
        }
        return delivered[0];
    }

    @SuppressWarnings("unchecked") // The mock has the one mocked interface that the real object has.
    private <T> T wrap(T real) {
        for (Class<?> type : MOCKED) {
            if (type.isInstance(real)) {
                Object mock = mock(type, withSettings().stubOnly().defaultAnswer(call -> forward(real, call)));
                realByMock.put(mock, real);
                return (T) mock;
            }
        }
        return real;
    }

    private Object forward(Object real, InvocationOnMock call) throws Throwable {
        String name = call.getMethod().getName();
        if (SET_UP.matcher(name).matches() && --callsUntilFailure == 0) {
            failedCalls.add(name);
            throw new VerbsException(VerbsException.Reason.DEVICE_FAILED, "injected");
        }
        Object[] arguments = Arrays.stream(call.getRawArguments())
                .map(argument -> realByMock.getOrDefault(argument, argument))
                .toArray();
        try {
            return wrap(call.getMethod().invoke(real, arguments));
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }
}
