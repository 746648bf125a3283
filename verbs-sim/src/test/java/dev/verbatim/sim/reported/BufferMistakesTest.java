package dev.verbatim.sim.reported;

import static dev.verbatim.sim.reported.Verdicts.onlyTheMistakeIsCaught;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.Outcome;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.Hazard;
import dev.verbatim.verbs.MemoryRegion;
import java.lang.foreign.Arena;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Mistakes about who owns a buffer, as the users of other RDMA libraries have reported them. */
class BufferMistakesTest {
    private static final Duration IMPATIENCE = Duration.ofMillis(1);

    @Test
    void reusingTheDestinationOfATimedOutRead() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            client.qp.postRead(1, client.region, 0, 64, server.region.remote(), 0, SIGNALED);
            client.host.sleep(IMPATIENCE);
            if (client.cq.poll(1, Completion::throwIfFailed) == 0) {
                client.qp.postReceive(2, client.region, mistaken ? 0 : 64, 64);
            }
        }));
        assertThat(caught.summary()).contains("OVERLAPPING_DESTINATIONS", "RECEIVE 2", "READ 1", "still in flight");
        assertThat(caught.injections()).hasSize(1);
    }

    @Test
    void reusingABufferThatAPeerIsStillReadingAfterATimeout() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            MemoryRegion offered = client.pd.register(client.memory, Access.REMOTE_READ);
            server.qp.postRead(1, server.region, 0, 64, offered.remote(), 0, SIGNALED);
            client.host.sleep(IMPATIENCE);
            if (!mistaken) {
                offered.close();
            }
            client.memory.set(JAVA_LONG, 0, 42);
            server.awaitOne(completion -> assertThat(completion.id()).isOne());
            assertThat(server.memory.get(JAVA_LONG, 0)).isZero();
            offered.close();
        }));
        assertThat(caught.summary())
                .contains("READ_TARGET_CHANGED", "program on client changed 64 bytes in flight")
                .containsPattern("READ 1 on queue pair \\d+ of server")
                .contains("BufferMistakesTest.java:");
    }

    @Test
    void deregisteringUnderAPostedRequest() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            try (MemoryRegion source = client.pd.allocate(64)) {
                client.qp.postWrite(1, source, 0, 64, server.region.remote(), 0, SIGNALED);
                if (!mistaken) {
                    client.await();
                }
            }
        }));
        assertThat(caught.summary())
                .contains("MEMORY_RELEASED on client", "a region was closed at")
                .containsPattern("WRITE 1 on queue pair \\d+ of client");
    }

    @Test
    void freeingUnderAPostedRequest() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            MemoryRegion source;
            try (Arena arena = Arena.ofConfined()) {
                source = client.pd.register((mistaken ? arena : Arena.ofAuto()).allocate(64));
                client.qp.postWrite(1, source, 0, 64, server.region.remote(), 0, SIGNALED);
            }
            client.await();
            source.close();
        }));
        assertThat(caught.summary()).contains("MEMORY_RELEASED", "arena of a buffer was closed under WRITE 1");
    }

    @Test
    void postingReceivesThatOverlap() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (_, server) -> {
            server.qp.postReceive(1, server.region, 0, 100);
            server.qp.postReceive(2, server.region, mistaken ? 99 : 100, 100);
        }));
        assertThat(caught.summary())
                .contains("OVERLAPPING_DESTINATIONS on server", "RECEIVE 2", "overlaps that of RECEIVE 1");
    }

    @Test
    void readingAReceiveBufferBeforeItsCompletion() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            server.qp.postReceive(1, server.region, 0, 8);
            client.qp.postSend(2, client.region, 0, 8, SIGNALED);
            if (mistaken) {
                server.host.sleep(IMPATIENCE);
            } else {
                server.await();
            }
            // The buffer held zeros before, so only the poison can show that the message has not come.
            assertThat(server.memory.get(JAVA_LONG, 0)).isZero();
        }));
        assertThat(caught.summary()).contains(Long.toString(0xDBDB_DBDB_DBDB_DBDBL));
    }

    @Test
    void writingToAPostedReceive() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            server.memory.set(JAVA_LONG, 8, 5);
            server.qp.postReceive(1, server.region, 0, 64);
            server.memory.set(JAVA_LONG, mistaken ? 56 : 64, 1);
            client.qp.postSend(2, client.region, 0, 8, SIGNALED);
            server.await();
            assertThat(server.memory.get(JAVA_LONG, 8))
                    .as("a byte beyond the message")
                    .isEqualTo(5);
        }));
        assertThat(caught.summary()).contains("DESTINATION_CHANGED on server", "RECEIVE 1");
    }

    @Test
    void takingAReplyToMeanThatTheSourceIsFree() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            client.qp.postReceive(1, client.region, 64, 8);
            server.qp.postReceive(2, server.region, 64, 8);
            client.qp.postSend(3, client.region, 0, 8, SIGNALED);
            server.await();
            server.qp.postSend(4, server.region, 0, 8, SIGNALED);
            long reusableAfter = mistaken ? 1 : 3;
            for (int left = 2; left > 0; left--) {
                if (client.await() == reusableAfter) {
                    client.memory.set(JAVA_LONG, 0, 1);
                }
            }
        }));
        assertThat(caught.summary())
                .contains("SOURCE_CHANGED on client")
                .containsPattern("SEND 3 on queue pair \\d+ of client");
        assertThat(caught.injections()).hasSize(1);
    }

    @Test
    void lookingUpByReadWithoutAChecksum() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.concurrently(
                sim,
                (client, server) -> {
                    for (int found = 0; found < 20; ) {
                        client.qp.postRead(1, client.region, 0, 24, server.region.remote(), 0, SIGNALED);
                        client.await();
                        long key = client.memory.get(JAVA_LONG, 0);
                        long value = client.memory.get(JAVA_LONG, 8);
                        if (mistaken || client.memory.get(JAVA_LONG, 16) == checksum(key, value)) {
                            assertThat(value).as("the value of key %d", key).isEqualTo(10 * key);
                            found++;
                        }
                    }
                },
                (server, _) -> {
                    server.region.waive(Hazard.READ_TARGET_CHANGED);
                    for (long key = 1; key <= 20; key++) {
                        server.memory.set(JAVA_LONG, 0, key);
                        server.host.yieldPoint();
                        server.memory.set(JAVA_LONG, 8, 10 * key);
                        server.host.yieldPoint();
                        server.memory.set(JAVA_LONG, 16, checksum(key, 10 * key));
                        server.host.sleep(Duration.ofNanos(3000));
                    }
                }));
        assertThat(caught.summary()).contains("the value of key");
        assertThat(caught.injections()).extracting(Injection::fault).contains(Fault.THREAD_PAUSE);
    }

    private static long checksum(long key, long value) {
        return 31 * key + value;
    }
}
