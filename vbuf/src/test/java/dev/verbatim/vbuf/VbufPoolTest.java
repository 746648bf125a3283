package dev.verbatim.vbuf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import java.io.IOException;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VbufPoolTest {
    private final MockMachine machine = new MockMachine(2, false);

    @Test
    void startsWith512VbufsOf12KibGrowsBy256AndGivesNoRemoteRights() {
        try (VbufPool pool = VbufPool.builder(machine.host, machine.domains).build()) {
            assertThat(pool.counters()).isEqualTo(new PoolCounters(512, 512, 0, 0, 1, 0));
            List<Vbuf> held =
                    Stream.generate(() -> pool.acquire(Role.SEND)).limit(513).toList();
            assertThat(pool.counters()).isEqualTo(new PoolCounters(768, 255, 513, 0, 2, 0));
            assertThat(held.getLast().segment().toArray(ValueLayout.JAVA_BYTE))
                    .hasSize(12 << 10)
                    .containsOnly(0);
            assertThat(machine.openRegions).extracting(MemoryRegion::rights).containsOnly(Set.of(Access.LOCAL_WRITE));
            held.forEach(Vbuf::release);
        }
    }

    @Test
    void growthIsCutToWhatTheBudgetHasLeft() {
        PinBudget budget = PinBudget.of(3 * 2 * 4096 + 100);
        try (VbufPool pool =
                machine.pool().vbufBytes(4096).growthVbufs(100).budget(budget).build()) {
            List<Vbuf> held = Stream.generate(() -> pool.acquire(Role.SEND))
                    .takeWhile(Objects::nonNull)
                    .toList();
            assertThat(held).hasSize(3);
            held.forEach(Vbuf::release);
        }
    }

    @Test
    void badSettingsAreNamed() {
        assertThatThrownBy(() -> VbufPool.builder(machine.host, List.of())).hasMessageContaining("at least one");
        assertThatThrownBy(() -> machine.pool().vbufBytes(0)).hasMessageContaining("vbufBytes");
        assertThatThrownBy(() -> machine.pool().growthVbufs(0)).hasMessageContaining("growthVbufs");
        assertThatThrownBy(() -> machine.pool().rails(3)).hasMessageContaining("3 rails for 2 HCAs");
        assertThatThrownBy(() -> machine.pool().maxVbufs(1).build()).hasMessageContaining("given maxVbufs");
        assertThatThrownBy(() -> machine.pool().vbufBytes(1L << 52).build()).hasMessageContaining("given vbufBytes");
        assertThatThrownBy(() -> machine.pool()
                        .initialVbufs(0)
                        .budget(PinBudget.of(4096))
                        .build())
                .hasMessageContaining("budget");
        machine.assertNothingOpen();
    }

    @Test
    void aRegionsSizeIsComputedIn64Bits() {
        Allocator reporting = (_, bytes) -> {
            throw new IOException("asked for " + bytes);
        };
        assertThatThrownBy(() ->
                        machine.pool().vbufBytes(3L << 30).allocator(reporting).build())
                .hasMessageContaining("asked for " + (6L << 30));
    }

    @Test
    void aDeregisteredHcaHasNoKeysWhileThePoolWorksAndGrowsForTheOther() {
        try (VbufPool pool = machine.pool().initialVbufs(0).build()) {
            pool.deregister(1);
            Vbuf vbuf = pool.acquire(Role.SEND);
            assertThat(machine.openRegions).containsExactly(vbuf.region(0));
            assertThatThrownBy(() -> vbuf.region(1)).hasMessageContaining("deregistered from HCA 1");
            ProtectionDomain fresh = machine.newDomains(1).getFirst();
            assertThatThrownBy(() -> pool.reregister(0, fresh)).hasMessageContaining("still registered");
            pool.reregister(1, fresh);
            assertThat(vbuf.region(1).domain()).isSameAs(fresh);
            vbuf.release();
        }
    }

    @Test
    void closingFreesEverythingThenNamesTheVbufsStillOut() {
        VbufPool pool = machine.pool().build();
        Vbuf vbuf = pool.acquire(Role.RECEIVE, 1);
        long id = vbuf.id();
        assertThatThrownBy(pool::close).hasMessageContaining("1 of its vbufs still out: vbuf 0 (RECEIVE, rail 1");
        machine.assertNothingOpen();
        pool.close();
        assertThat(pool.find(id)).isNull();
        assertThatThrownBy(vbuf::segment).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(vbuf::release).hasMessage("the pool is closed");
        assertThatThrownBy(() -> pool.acquire(Role.SEND)).hasMessage("the pool is closed");
    }

    @Test
    void closingWithTheLastVbufsReleasesThemAndNamesOnlyTheOthers() {
        VbufPool pool = machine.pool().build();
        Vbuf last = pool.acquire(Role.SEND);
        pool.acquire(Role.RECEIVE);
        assertThatThrownBy(() -> pool.releaseAndClose(List.of(last)))
                .hasMessageContaining("1 of its vbufs still out: vbuf 1 (RECEIVE");
        machine.assertNothingOpen();
        assertThat(pool.counters().releases()).isEqualTo(1);
        assertThatThrownBy(last::segment).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void closingWithAVbufThatWasReleasedChangesNothing() {
        VbufPool pool = machine.pool().build();
        Vbuf held = pool.acquire(Role.SEND);
        Vbuf released = pool.acquire(Role.SEND);
        released.release();
        assertThatThrownBy(() -> pool.releaseAndClose(List.of(held, released))).hasMessageContaining("released twice");
        assertThat(pool.get(held.id())).isSameAs(held);
        pool.releaseAndClose(List.of(held));
        machine.assertNothingOpen();
    }

    @Test
    void threadsThatShareAPoolNeverHoldTheSameVbuf() {
        try (VbufPool pool = machine.pool().initialVbufs(64).threadSafe(true).build();
                ExecutorService threads = Executors.newFixedThreadPool(4)) {
            Stream.generate(() -> CompletableFuture.runAsync(() -> cycle(pool), threads))
                    .limit(4)
                    .toList()
                    .forEach(CompletableFuture::join);
            assertThat(pool.counters()).isEqualTo(new PoolCounters(64, 64, 200_000, 200_000, 1, 0));
        }
    }

    @Test
    void growthIsAFlightRecorderEvent(@TempDir Path folder) throws IOException {
        try (Recording recording = new Recording()) {
            recording.enable("dev.verbatim.PoolGrowth");
            recording.start();
            machine.pool().build().close();
            recording.dump(folder.resolve("pool.jfr"));
        }
        assertThat(RecordingFile.readAllEvents(folder.resolve("pool.jfr")))
                .extracting(event -> event.getLong("addedBytes"))
                .containsExactly(128L);
    }

    private static void cycle(VbufPool pool) {
        for (int round = 0; round < 50_000; round++) {
            Vbuf vbuf = pool.acquire(Role.SEND).request(Thread.currentThread());
            if (!Thread.currentThread().equals(pool.get(vbuf.id()).request())) {
                throw new AssertionError(vbuf + " has two holders");
            }
            vbuf.release();
        }
    }
}
