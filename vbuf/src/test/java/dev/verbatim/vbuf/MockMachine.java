package dev.verbatim.vbuf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anySet;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;
import static org.mockito.Mockito.withSettings;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DeviceLimits;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** A mocked host with HCAs, which keeps count of what is open and can fail any one set-up call. */
public final class MockMachine {
    public static final long MAX_REGION_BYTES = 1 << 20;

    public final Host host = stub(Host.class);
    public final List<ProtectionDomain> domains;
    public final List<MemoryRegion> openRegions = new ArrayList<>();
    public final List<Arena> arenas = new ArrayList<>();
    public long nanoTime;
    public int registerCalls;
    public int regionLimit = Integer.MAX_VALUE;
    public boolean regionsBusy;

    private final Device device = stub(Device.class);
    private int callsUntilFailure = -1;
    private Reason failure;

    @SuppressWarnings("MustBeClosedChecker") // The code under test must close the arenas.
    public MockMachine(int hcas, boolean checksHazards) {
        when(host.checksHazards()).thenReturn(checksHazards);
        when(host.newLock()).thenAnswer(_ -> new ReentrantLock());
        when(host.nanoTime()).thenAnswer(_ -> nanoTime);
        when(host.openArena()).thenAnswer(_ -> {
            setUpCall();
            arenas.add(Arena.ofShared());
            return arenas.getLast();
        });
        when(device.limits()).thenReturn(new DeviceLimits(1, 1, 1, 1, 1, 1024, MAX_REGION_BYTES, 1, 1, 1, 1));
        domains = newDomains(hcas);
    }

    public List<ProtectionDomain> newDomains(int count) {
        return Stream.generate(this::newDomain).limit(count).toList();
    }

    public VbufPoolBuilder pool() {
        return VbufPool.builder(host, domains).vbufBytes(64).initialVbufs(2).growthVbufs(2);
    }

    /** Returns an allocator whose calls count as set-up calls. */
    public Allocator allocator() {
        return (arena, bytes) -> {
            setUpCall();
            return Allocator.standard().allocate(arena, bytes);
        };
    }

    /** Lets some set-up calls succeed, and fails the next. */
    public void failAfter(int calls, Reason reason) {
        callsUntilFailure = calls;
        failure = reason;
    }

    public long openArenas() {
        return arenas.stream().filter(arena -> arena.scope().isAlive()).count();
    }

    public void assertNothingOpen() {
        assertThat(openRegions).isEmpty();
        assertThat(openArenas()).isZero();
    }

    private ProtectionDomain newDomain() {
        ProtectionDomain domain = stub(ProtectionDomain.class);
        when(domain.device()).thenReturn(device);
        when(domain.register(any(), anySet()))
                .thenAnswer(call -> register(domain, call.getArgument(0), call.getArgument(1)));
        return domain;
    }

    private MemoryRegion register(ProtectionDomain domain, MemorySegment memory, Set<Access> rights) {
        registerCalls++;
        setUpCall();
        if (openRegions.size() >= regionLimit) {
            throw new VerbsException(Reason.PIN_LIMIT, "RLIMIT_MEMLOCK is reached");
        }
        MemoryRegion region =
                mock(MemoryRegion.class, withSettings().stubOnly().defaultAnswer(call -> switch (call.getMethod()
                        .getName()) {
                    case "domain" -> domain;
                    case "segment" -> memory;
                    case "rights" -> rights;
                    case "length" -> memory.byteSize();
                    case "close" -> close((MemoryRegion) call.getMock(), memory);
                    case "toString" -> "region of " + memory.byteSize() + " bytes";
                    default -> throw new UnsupportedOperationException(call.toString());
                }));
        openRegions.add(region);
        return region;
    }

    private Void close(MemoryRegion region, MemorySegment memory) {
        if (regionsBusy) {
            throw new VerbsException(Reason.BUSY, "a window is bound");
        }
        assertThat(openRegions.remove(region)).as("closed once").isTrue();
        if (arenas.stream().anyMatch(arena -> arena.scope().equals(memory.scope()))) {
            assertThat(memory.scope().isAlive())
                    .as("deregistered before it is freed")
                    .isTrue();
        }
        return null;
    }

    private void setUpCall() {
        if (callsUntilFailure-- == 0) {
            throw new VerbsException(failure, "planted failure");
        }
    }

    private static <T> T stub(Class<T> type) {
        return mock(type, withSettings().stubOnly());
    }
}
