package dev.verbatim.verbs;

import static org.mockito.Mockito.mock;

import dev.verbatim.verbs.checked.CheckedHost;
import dev.verbatim.verbs.provider.ConnectionEvent;
import dev.verbatim.verbs.provider.Driver;
import dev.verbatim.verbs.provider.HostDriver;
import dev.verbatim.verbs.provider.JdkRuntime;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.mockito.Mockito;
import org.mockito.invocation.InvocationOnMock;

/** A provider of Mockito drivers, which records what is open and can fail its Nth set-up call. */
public final class FakeProvider implements Provider {
    public static final GidEntry GID =
            new GidEntry(1, Gid.of(InetAddress.ofLiteral("192.0.2.1")), GidEntry.Type.ROCE_V2, "eth0");
    private static final Set<String> FALLIBLE = Set.of(
            "deviceNames", "query", "queryPort", "modify", "request", "accept", "establish", "transition", "add");

    public final List<Driver> open = new ArrayList<>();
    public final List<Driver> created = new ArrayList<>();
    public final List<Transition> transitions = new ArrayList<>();
    public int failingCall;
    public int calls;

    private final String name;
    private final int priority;
    private final boolean simulated;
    private final Map<Object, QueuePairState> states = new HashMap<>();
    private final Map<Object, Deque<ConnectionEvent>> events = new HashMap<>();

    public FakeProvider(String name, int priority, boolean simulated) {
        this.name = name;
        this.priority = priority;
        this.simulated = simulated;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public int priority() {
        return priority;
    }

    @Override
    public boolean isSimulated() {
        return simulated;
    }

    @Override
    public Host open(HostOptions options) {
        return CheckedHost.over(name, create(HostDriver.class), options);
    }

    public <D> D last(Class<D> type) {
        return type.cast(created.stream().filter(type::isInstance).toList().getLast());
    }

    private <D extends Driver> D create(Class<D> type) {
        D driver = mock(type, this::answer);
        open.add(driver);
        created.add(driver);
        return driver;
    }

    private Object answer(InvocationOnMock call) throws Throwable {
        String method = call.getMethod().getName();
        Class<?> result = call.getMethod().getReturnType();
        boolean creates = Driver.class.isAssignableFrom(result);
        if (!method.equals("toString") && !open.contains(call.getMock())) {
            throw new AssertionError(method + " was called on a closed driver");
        }
        if ((creates || FALLIBLE.contains(method)) && ++calls == failingCall) {
            throw new VerbsException(VerbsException.Reason.OUT_OF_RESOURCES, "injected into " + method);
        }
        if (creates) {
            Driver driver = create(result.asSubclass(Driver.class));
            events.put(driver, handshake(method.equals("resolve")));
            return driver;
        }
        return switch (method) {
            case "close" -> {
                open.remove(call.getMock());
                yield null;
            }
            case "name" -> name;
            case "runtime" -> new JdkRuntime();
            case "deviceNames" -> List.of("fake0");
            case "query" -> device();
            case "queryPort" -> device().port(call.getArgument(0));
            case "address" ->
                result == long.class ? 4096L : new InetSocketAddress(GID.gid().toInetAddress(), 7471);
            case "capacity" -> new QueuePairCapacity(4, 4, 2, 2, 16);
            case "takesPlainImmediates" -> true;
            case "state" -> states.getOrDefault(call.getMock(), QueuePairState.RESET);
            case "modify" -> {
                transitions.add(call.getArgument(0));
                states.put(call.getMock(), transitions.getLast().target());
                yield null;
            }
            case "poll" ->
                result == ConnectionEvent.class
                        ? events.get(call.getMock()).poll()
                        : Mockito.RETURNS_DEFAULTS.answer(call);
            case "transition" ->
                Transition.to(call.getArgument(0))
                        .path(new AddressVector(2, 0, 0, new AddressVector.GlobalRoute(GID.gid(), 1, 1, 0, 0)))
                        .mtu(Mtu.BYTES_1024)
                        .with(QueuePairAttribute.PARTITION_INDEX, 3)
                        .with(QueuePairAttribute.ACK_TIMEOUT_CODE, 19)
                        .with(QueuePairAttribute.PEER_NUMBER, 5)
                        .with(QueuePairAttribute.RECEIVE_PSN, 6)
                        .with(QueuePairAttribute.SEND_PSN, 7);
            default -> Mockito.RETURNS_DEFAULTS.answer(call);
        };
    }

    private static Deque<ConnectionEvent> handshake(boolean active) {
        DevicePort port = new DevicePort("fake0", 2);
        InetSocketAddress peer = new InetSocketAddress(GID.gid().toInetAddress(), 1);
        return new ArrayDeque<>(
                active
                        ? List.of(new ConnectionEvent.Routed(port), new ConnectionEvent.Accepted(1, 1, new byte[0]))
                        : List.of(
                                new ConnectionEvent.Requested(port, peer, 1, 1, new byte[0]),
                                new ConnectionEvent.Established()));
    }

    private static DeviceInfo device() {
        return new DeviceInfo(
                "fake0",
                1,
                0,
                0,
                "",
                OptionalInt.empty(),
                EnumSet.allOf(Capability.class),
                new DeviceLimits(9, 99, 4, 9, 99, 9, -1, 4, 8, 99, 4),
                List.of(port(1, PortInfo.State.DOWN), port(2, PortInfo.State.ACTIVE)));
    }

    private static PortInfo port(int number, PortInfo.State state) {
        return new PortInfo(
                number,
                state,
                LinkLayer.ETHERNET,
                Mtu.BYTES_2048,
                0,
                true,
                1 << 30,
                List.of(GID),
                List.of(GID.gid().toInetAddress()));
    }
}
