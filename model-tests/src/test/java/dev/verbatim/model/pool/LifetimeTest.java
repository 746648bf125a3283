package dev.verbatim.model.pool;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.SimulationException;
import dev.verbatim.vbuf.Role;
import dev.verbatim.vbuf.Vbuf;
import dev.verbatim.vbuf.VbufPool;
import dev.verbatim.vbuf.cache.Registration;
import dev.verbatim.vbuf.cache.RegistrationCache;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.SendFlags;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.openhft.chronicle.bytes.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reports skip the library's own frames, so these tests cannot be in its packages. */
class LifetimeTest {
    private static final int BYTES = 4096;
    private static final String ACQUIRED =
            "acquired at " + LifetimeTest.class.getName() + ".acquire(LifetimeTest.java:";
    private static final String RELEASED =
            "released at " + LifetimeTest.class.getName() + ".release(LifetimeTest.java:";

    private final Simulation sim = Simulation.create(1);
    private final Host host = sim.addHost("a");
    private final Device device = host.openDevice();
    private final ProtectionDomain domain = device.createProtectionDomain();
    private final VbufPool pool = poolOf(host, domain);
    private final RegistrationCache cache =
            RegistrationCache.builder(host, List.of(domain)).build();
    private final MemorySegment own = host.openArena().allocate(BYTES);

    @AfterEach
    void noOtherHazardWasRaised() {
        sim.close();
    }

    @Test
    void aLeakedVbufNamesTheLineThatAcquiredIt() {
        acquire();

        assertThatThrownBy(pool::close)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining(ACQUIRED);
    }

    @Test
    void aLeakedRegistrationNamesItsOwnHolderAndNoOther() {
        Registration first = cache.acquire(own, Set.of());
        acquire(own);
        first.release();

        assertThatThrownBy(cache::close)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining(ACQUIRED)
                .hasMessageNotContaining("aLeakedRegistration");
    }

    @Test
    void whatIsUsedAfterItsReleaseNamesBothLinesEvenOnceItIsReused() {
        Vbuf vbuf = acquire();
        Bytes<?> view = vbuf.bytes();
        Registration registration = acquire(own);
        release(vbuf::release);
        release(registration::release);
        pool.acquire(Role.SEND).bytes();
        cache.acquire(own, Set.of());

        for (Runnable use : List.<Runnable>of(
                vbuf::segment, vbuf::release, () -> view.writeLong(1), registration::memory, registration::release)) {
            assertThatThrownBy(use::run)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll(ACQUIRED, RELEASED);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 300, BYTES - 1})
    void aWriteThroughAKeptSegmentFailsTheNextAcquisitionOnce(int offset) {
        keptSegment().set(JAVA_BYTE, offset, (byte) 1);

        assertThatThrownBy(() -> pool.acquire(Role.SEND))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll("byte " + offset + " ", ACQUIRED, RELEASED);
        pool.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 300, BYTES - 1})
    void aWriteThatNoAcquisitionMeetsIsAHazardWhenThePoolCloses(int offset) {
        keptSegment().set(JAVA_BYTE, offset, (byte) 1);

        pool.close();

        expectHazard("byte " + offset + " ", ACQUIRED, RELEASED);
    }

    @ParameterizedTest
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void aVbufThatTheDeviceHasWhileItIsFreeIsAHazard(boolean receives, boolean postedFirst) {
        Vbuf vbuf = acquire();

        postAndRelease(vbuf.region(), vbuf.offset() + BYTES - 1, vbuf::release, receives, postedFirst);

        expectHazard("vbuf 0", "posted at " + LifetimeTest.class.getName(), ACQUIRED, RELEASED);
    }

    @ParameterizedTest
    @CsvSource({"true,true", "true,false", "false,true", "false,false"})
    void aRegistrationThatTheDeviceHasWhileItIsIdleIsAHazard(boolean receives, boolean postedFirst) {
        Registration registration = acquire(own);

        postAndRelease(registration.region(0), BYTES - 1, registration::release, receives, postedFirst);

        expectHazard("a registration", "posted at " + LifetimeTest.class.getName(), ACQUIRED, RELEASED);
    }

    @Test
    void memoryStaysUsableInlineBesideAFreeVbufAndUnderAnotherRegistration() {
        QueuePair queuePair = connected();
        Vbuf inline = acquire().contentBytes(8);
        Vbuf neighbour = acquire().contentBytes(BYTES);
        inline.post(queuePair, SendFlags.INLINE);
        inline.release();
        acquire(own).release();

        assertThat(neighbour.post(queuePair, SendFlags.SIGNALED)).isTrue();
        assertThat(queuePair.postSend(0, domain.register(own), 0, BYTES, SendFlags.SIGNALED))
                .isTrue();
        assertThat(acquire().role(Role.RECEIVE).postReceive(queuePair)).isTrue();
        assertThat(queuePair.postSend(0, acquire(own).region(0), 0, BYTES, SendFlags.SIGNALED))
                .isTrue();
    }

    @Test
    void noPoolTakesTheIdOfAnotherForItsOwn() {
        Vbuf gone = acquire();
        long id = gone.id();
        gone.release();
        pool.close();
        Host other = sim.addHost("b");
        Host reborn = sim.restart("a");
        Stream<VbufPool> later = Stream.of(other, reborn, reborn)
                .map(each -> poolOf(each, each.openDevice().createProtectionDomain()));
        Set<Long> ids = new HashSet<>(Set.of(id));

        later.forEach(each -> {
            for (int use = 0; use < 100; use++) {
                Vbuf vbuf = each.acquire(Role.SEND);
                assertThat(ids.add(vbuf.id())).isTrue();
                assertThatThrownBy(() -> each.get(id)).hasMessageContaining("not this pool's");
                vbuf.release();
            }
        });
    }

    private static VbufPool poolOf(Host host, ProtectionDomain domain) {
        return VbufPool.builder(host, List.of(domain))
                .vbufBytes(BYTES)
                .initialVbufs(2)
                .build();
    }

    private QueuePair connected() {
        QueuePair queuePair = domain.createQueuePair(
                QueuePairSpec.reliable(device.createCompletionQueue(16)).inlineBytes(8));
        queuePair.connect(queuePair.address());
        return queuePair;
    }

    private void postAndRelease(
            MemoryRegion region, long offset, Runnable release, boolean receives, boolean postedFirst) {
        QueuePair queuePair = connected();
        if (!postedFirst) {
            release(release);
        }
        assertThat(
                        receives
                                ? queuePair.postReceive(1, region, offset, 1)
                                : queuePair.postSend(1, region, offset, 1, SendFlags.SIGNALED))
                .isTrue();
        if (postedFirst) {
            release(release);
        }
    }

    private MemorySegment keptSegment() {
        Vbuf vbuf = acquire();
        MemorySegment segment = vbuf.segment();
        release(vbuf::release);
        return segment;
    }

    private Vbuf acquire() {
        return pool.acquire(Role.SEND);
    }

    private Registration acquire(MemorySegment memory) {
        return cache.acquire(memory, Access.setOf(Access.LOCAL_WRITE));
    }

    private static void release(Runnable release) {
        release.run();
    }

    private void expectHazard(String... parts) {
        assertThatThrownBy(sim::step)
                .isInstanceOfSatisfying(
                        SimulationException.class,
                        failure -> assertThat(failure.hazard()).contains(Hazard.USED_AFTER_RELEASE))
                .hasMessageContainingAll(parts);
    }
}
