package dev.verbatim.model.misuse;

import static dev.verbatim.model.misuse.Peers.CONFIG;
import static dev.verbatim.model.misuse.Peers.LARGE;
import static dev.verbatim.model.misuse.Peers.SMALL;
import static dev.verbatim.model.misuse.Peers.TIMEOUT;
import static dev.verbatim.model.misuse.Peers.assertRaises;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.ChannelException;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.RendezvousMode;
import dev.verbatim.fastpath.SendResult;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.Hazard;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import net.openhft.chronicle.bytes.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The memory that sends, accesses and landings borrow: each wrong program beside its right twins. */
@SuppressWarnings("CheckReturnValue") // These programs are careless on purpose.
class BorrowedMemoryTest {
    /** Starts an operation, and returns what changes its source. */
    record Start(String name, RendezvousMode mode, Function<Peers, Runnable> start) {
        EndpointConfig config() {
            return CONFIG.with(Setting.RENDEZVOUS, mode);
        }

        @Override
        public String toString() {
            return name + " by " + mode;
        }
    }

    /** Memory to be filled, by its size and by whether it can be registered. */
    enum Target {
        ONE_BUFFER(SMALL, true),
        REGISTERED(LARGE, true),
        MANY_BUFFERS(LARGE, false);

        final int bytes;
        final boolean isNative;

        Target(int bytes, boolean isNative) {
            this.bytes = bytes;
            this.isNative = isNative;
        }

        MemorySegment allocate(Peers peers) {
            return isNative ? peers.allocate(bytes) : MemorySegment.ofArray(new byte[bytes]);
        }
    }

    static Stream<Start> sources() {
        List<Start> all = new ArrayList<>();
        for (RendezvousMode mode : RendezvousMode.values()) {
            all.add(new Start("a segment", mode, peers -> {
                MemorySegment source = peers.allocate(LARGE + 8);
                assertThat(peers.out.trySend(1, source, 4, LARGE, 0)).isEqualTo(SendResult.PENDING);
                source.set(JAVA_BYTE, 3, (byte) 1);
                source.set(JAVA_BYTE, LARGE + 4, (byte) 1);
                return () -> source.set(JAVA_BYTE, LARGE + 3, (byte) 1);
            }));
        }
        RendezvousMode mode = RendezvousMode.GET;
        all.add(new Start("an array", mode, peers -> {
            byte[] source = new byte[LARGE];
            peers.out.trySend(1, source, 0);
            return () -> source[LARGE / 2] = 1;
        }));
        for (boolean direct : List.of(false, true)) {
            all.add(new Start(direct ? "a direct buffer" : "a heap buffer", mode, peers -> {
                ByteBuffer source = direct ? ByteBuffer.allocateDirect(LARGE) : ByteBuffer.allocate(LARGE);
                peers.out.trySend(1, source.position(8), 0);
                source.put(7, (byte) 1).position(0);
                return () -> source.put(8, (byte) 1);
            }));
        }
        all.add(new Start("Bytes", mode, peers -> {
            byte[] content = new byte[LARGE];
            peers.out.trySend(1, Bytes.wrapForRead(content), 0);
            return () -> content[LARGE - 1] = 1;
        }));
        for (Target size : Target.values()) {
            all.add(new Start("a write of " + size, mode, peers -> {
                MemorySegment source = size.allocate(peers);
                peers.out.tryWrite(peers.remote, 0, source, 0);
                return () -> source.set(JAVA_BYTE, size.bytes - 1, (byte) 1);
            }));
        }
        return all.stream();
    }

    @ParameterizedTest
    @MethodSource("sources")
    void aSourceMustNotChangeBeforeItsEvent(Start source) {
        for (Consumer<Peers> before : List.<Consumer<Peers>>of(_ -> {}, Peers::progress)) {
            assertRaises(Hazard.SOURCE_CHANGED, source.config(), peers -> {
                Runnable change = source.start().apply(peers);
                before.accept(peers);
                change.run();
                peers.deliver();
            });
        }
    }

    @ParameterizedTest
    @MethodSource("sources")
    void aSourceIsFreeAfterItsEventAndAfterItsChannelHasClosed(Start source) {
        Consumer<Peers> finishedAndAborted = peers -> {
            peers.progress();
            peers.out.abort();
        };
        Consumer<Peers> lost = peers -> {
            peers.in.abort();
            peers.progress();
        };
        for (Consumer<Peers> end : List.of(Peers::deliver, peers -> peers.out.abort(), finishedAndAborted, lost)) {
            Peers.run(source.config(), peers -> {
                Runnable change = source.start().apply(peers);
                end.accept(peers);
                change.run();
                peers.deliver();
            });
        }
    }

    @Test
    void aFlushGivesBackSourcesAndAWaitingAccessGivesBackThoseBeforeIt() {
        Peers.run(CONFIG, peers -> {
            MemorySegment sent = peers.allocate(LARGE);
            peers.out.trySend(1, sent, 0);
            peers.progress();
            peers.out.flush(TIMEOUT);
            sent.fill((byte) 1);

            MemorySegment read = peers.allocate(SMALL);
            peers.out.tryRead(peers.remote, 0, read, 0);
            peers.out.fetchAdd(peers.remote, 0, 0, TIMEOUT);
            assertThat(read.toArray(JAVA_BYTE)).containsOnly(Peers.REMOTE_BYTE);
            read.fill((byte) 1);
            peers.deliver();
        });
    }

    @Test
    void aSendThatTimesOutGivesBackItsSource() {
        Peers.run(CONFIG, peers -> {
            MemorySegment source = peers.allocate(LARGE);
            assertThatThrownBy(() -> peers.out.send(1, source, Duration.ofMillis(1)))
                    .isInstanceOf(ChannelException.class);
            source.fill((byte) 1);
            peers.deliver();
        });
    }

    @Test
    void theSourceOfASmallSendIsFreeAtOnceOnEveryPath() {
        Peers.run(CONFIG, peers -> {
            byte[] source = new byte[300];
            List<Integer> seen = new ArrayList<>();
            for (int tag = 0; tag < 100; tag++) {
                source[0] = (byte) tag;
                assertThat(peers.out.trySend(tag, source, 0)).isEqualTo(SendResult.SENT);
                if (tag % 50 == 49) {
                    peers.deliver(message -> seen.add(message.getByte(0) - message.tag()));
                }
            }
            assertThat(seen).hasSize(100).containsOnly(0);
            assertThat(peers.sim.trace().text())
                    .contains("sent tag 0, 300 bytes to 198.18.0.2:1 by send/receive")
                    .contains("sent tag 49, 300 bytes to 198.18.0.2:1 into the backlog")
                    .contains("sent tag 50, 300 bytes to 198.18.0.2:1 by the ring");
        });
    }

    @ParameterizedTest
    @EnumSource
    void theTargetOfAReadMustBeLeftAloneUntilItsEvent(Target size) {
        for (Consumer<Peers> before : List.<Consumer<Peers>>of(_ -> {}, Peers::progress)) {
            assertRaises(Hazard.DESTINATION_CHANGED, CONFIG, peers -> {
                MemorySegment target = size.allocate(peers);
                peers.out.tryRead(peers.remote, 0, target, 0);
                before.accept(peers);
                assertThat(target.get(JAVA_BYTE, 0)).isNotIn((byte) 0, Peers.REMOTE_BYTE);
                target.set(JAVA_BYTE, 0, (byte) 1);
                peers.deliver();
            });
        }
        assertRaises(Hazard.OVERLAPPING_DESTINATIONS, CONFIG, peers -> {
            MemorySegment target = size.allocate(peers);
            peers.out.tryRead(peers.remote, 0, target, 0);
            peers.out.tryRead(peers.remote, 0, target.asSlice(size.bytes - 8), 0);
            peers.deliver();
        });
        Peers.run(CONFIG, peers -> {
            MemorySegment target = size.allocate(peers);
            for (int round = 0; round < 2; round++) {
                peers.out.tryRead(peers.remote, 0, target, 0);
                peers.deliver();
                assertThat(target.toArray(JAVA_BYTE)).containsOnly(Peers.REMOTE_BYTE);
                target.fill((byte) 1);
            }
            peers.out.tryRead(peers.remote, 0, target, 0);
            peers.out.abort();
            assertThat(target.toArray(JAVA_BYTE)).containsOnly(1);
            target.fill((byte) 2);
            peers.deliver();
        });
    }

    @ParameterizedTest
    @EnumSource
    void aLandingMustBeLeftAloneUntilItsMessageIsDelivered(RendezvousMode mode) {
        EndpointConfig config = CONFIG.with(Setting.RENDEZVOUS, mode);
        assertRaises(Hazard.DESTINATION_CHANGED, config, peers -> {
            MemorySegment landing = peers.allocate(LARGE);
            peers.server.setLanding((_, _, _) -> landing);
            peers.out.trySend(1, peers.allocate(LARGE).fill((byte) 1));
            peers.progress();
            assertThat(landing.get(JAVA_BYTE, 0)).isNotIn((byte) 0, (byte) 1);
            landing.set(JAVA_BYTE, 0, (byte) 2);
            peers.deliver();
        });
        assertRaises(Hazard.OVERLAPPING_DESTINATIONS, config, peers -> {
            MemorySegment landing = peers.allocate(LARGE);
            peers.server.setLanding((_, _, _) -> landing);
            peers.out.trySend(1, peers.allocate(LARGE));
            peers.out.trySend(2, peers.allocate(LARGE));
            peers.deliver();
        });
        Peers.run(config, peers -> {
            MemorySegment landing = peers.allocate(LARGE + 1);
            peers.server.setLanding((_, _, _) -> landing);
            for (byte value = 1; value <= 3; value++) {
                peers.out.trySend(1, peers.allocate(LARGE).fill(value));
                peers.progress();
                landing.set(JAVA_BYTE, LARGE, value);
                if (value == 3) {
                    peers.out.abort();
                    peers.progress();
                } else {
                    peers.deliver();
                }
                assertThat(landing.toArray(JAVA_BYTE)).containsOnly(value);
                landing.fill((byte) 0);
            }
            peers.deliver();
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"ONE_BUFFER", "REGISTERED"})
    void memoryMustNotBeFreedUnderAWrite(Target size) {
        assertRaises(Hazard.MEMORY_RELEASED, CONFIG, peers -> {
            try (Arena arena = Arena.ofShared()) {
                peers.out.tryWrite(peers.remote, 0, arena.allocate(size.bytes), 0);
            }
            peers.deliver();
        });
        Peers.run(CONFIG, peers -> {
            try (Arena arena = Arena.ofShared()) {
                peers.out.tryWrite(peers.remote, 0, arena.allocate(size.bytes), 0);
                peers.deliver();
            }
        });
    }

    @Test
    void memoryThatIsFreedBeforeACopyFailsTheChannelAndRaisesNothing() {
        for (boolean sends : List.of(false, true)) {
            Peers.run(CONFIG.with(Setting.RENDEZVOUS, RendezvousMode.COPY), peers -> {
                try (Arena arena = Arena.ofShared()) {
                    if (sends) {
                        peers.out.trySend(1, arena.allocate(LARGE));
                    } else {
                        peers.out.tryRead(peers.remote, 0, arena.allocate(SMALL), 0);
                    }
                }
                peers.deliver();
                assertThat(peers.out.failure().orElseThrow().kind()).isEqualTo(ChannelException.Kind.LOCAL_FAILURE);
            });
        }
    }
}
