package dev.verbatim.sim.reported;

import static dev.verbatim.sim.reported.Verdicts.onlyTheMistakeIsCaught;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.SendFlags.UNSIGNALED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.sim.Outcome;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.CompletionQueue;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.QueuePair;
import dev.verbatim.verbs.QueuePairSpec;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Mistakes about queues and completions, as the users of other RDMA libraries have reported them. */
class QueueMistakesTest {
    @Test
    void takingThePeersAcknowledgementForAFreeSendSlot() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            client.qp.postReceive(100);
            server.qp.postReceive(101);
            for (int id = 1; id < Peer.DEPTH; id++) {
                client.write(id, server, UNSIGNALED);
            }
            client.qp.postSend(Peer.DEPTH, client.region, 0, 0, SIGNALED);
            server.await();
            server.qp.postSend(102, server.region, 0, 0, SIGNALED);
            long id;
            do {
                id = client.await();
            } while (id != (mistaken ? 100 : Peer.DEPTH));
            client.write(9, server, SIGNALED);
        }));
        assertThat(caught.summary()).contains("room for WRITE 9");
        assertThat(caught.injections()).hasSize(1);
    }

    @Test
    void neverSignalling() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            for (int id = 1; id <= 3 * Peer.DEPTH; id++) {
                SendFlags flags = !mistaken && id % Peer.DEPTH == 0 ? SIGNALED : UNSIGNALED;
                while (!client.qp.postWrite(id, client.region, 0, 8, server.region.remote(), 0, flags)) {
                    client.await();
                }
            }
        }));
        assertThat(caught.summary())
                .contains("SEND_QUEUE_STUCK on client", "full for good")
                .containsPattern("WRITE 9 on queue pair \\d+ of client");
    }

    @Test
    void retryingAPartlyPostedBatchFromItsStart() {
        int requests = Peer.DEPTH + 3;
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            SendBatch batch = client.pd.newSendBatch(requests);
            Runnable fill = () -> IntStream.range(0, requests)
                    .forEach(id -> batch.write(id, server.region.remote(), 0).flags(SIGNALED));
            fill.run();
            assertThat(client.qp.post(batch)).isEqualTo(Peer.DEPTH);
            if (mistaken) {
                batch.clear();
                fill.run();
            }
            for (long id = 0; id < requests; id++) {
                assertThat(client.await()).as("the next to complete").isEqualTo(id);
                client.qp.post(batch);
            }
        }));
        assertThat(caught.summary()).contains("the next to complete");
    }

    @Test
    void losingCompletionsWhenAHandlerThrows() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            LongStream.rangeClosed(1, 3).forEach(id -> client.write(id, server, SIGNALED));
            client.host.sleep(Peer.PATIENCE);
            List<Long> handled = new ArrayList<>();
            LongConsumer handler = id -> {
                handled.add(id);
                Objects.checkIndex(id - 2, 2);
            };
            Runnable pollOnce = () -> {
                List<Long> ownCopy = new ArrayList<>();
                client.cq.poll(
                        3, completion -> (mistaken ? (LongConsumer) ownCopy::add : handler).accept(completion.id()));
                ownCopy.forEach(handler::accept);
            };
            assertThatThrownBy(pollOnce::run).isInstanceOf(IndexOutOfBoundsException.class);
            pollOnce.run();
            assertThat(handled).as("handled").containsExactly(1L, 2L, 3L);
        }));
        assertThat(caught.summary()).contains("[handled]");
    }

    @Test
    void keepingACompletionPastTheNextPoll() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            List<LongSupplier> ids = new ArrayList<>();
            client.write(1, server, SIGNALED);
            client.write(2, server, SIGNALED);
            client.awaitOne(completion -> {
                long copied = completion.id();
                ids.add(mistaken ? completion::id : () -> copied);
            });
            client.awaitOne(_ -> assertThat(ids.getFirst().getAsLong()).isOne());
        }));
        assertThat(caught.summary()).contains("valid only inside its handler");
    }

    @Test
    void pollingThenArmingThenSleeping() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.concurrently(
                sim,
                (client, server) -> {
                    client.write(7, server, SIGNALED);
                    while (client.cq.poll(1, Completion::throwIfFailed) == 0) {
                        client.cq.arm();
                        if (!mistaken && client.cq.poll(1, Completion::throwIfFailed) == 1) {
                            return;
                        }
                        client.channel.await(Long.MAX_VALUE);
                    }
                },
                (_, _) -> {}));
        assertThat(caught.summary())
                .contains(
                        "deadlock",
                        "client waits for an event",
                        "1 unpolled, first the completion of request 7",
                        "armed too late");
    }

    @Test
    void waitingAtTeardownForAFlushThatNeverComes() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.concurrently(
                sim,
                (client, _) -> {
                    client.qp.postReceive(1);
                    client.qp.modify(Transition.to(QueuePairState.RESET));
                    long deadline = mistaken ? Long.MAX_VALUE : client.host.deadlineAfter(Peer.PATIENCE);
                    int flushed = 0;
                    while (flushed == 0 && client.host.tryIdle(deadline)) {
                        flushed = client.cq.poll(1, _ -> {});
                    }
                    long before = client.host.nanoTime();
                    client.qp.close();
                    assertThat(client.host.nanoTime() - before)
                            .isLessThan(Duration.ofMillis(2).toNanos());
                },
                (_, _) -> {}));
        assertThat(caught.summary())
                .contains("deadlock", "client waits for anything to arrive at", "QueueMistakesTest.java:");
    }

    @Test
    void seeingOnlyTheFlushes() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, server) -> {
            client.qp.postWrite(1, client.region, 0, 8, beyond(server.region.remote(), mistaken), 0, UNSIGNALED);
            client.write(2, server, SIGNALED);
            boolean[] done = {false};
            while (!done[0]) {
                client.awaitOne(completion -> {
                    done[0] = completion.id() == 2;
                    if (done[0]) {
                        completion.throwIfFailed();
                    }
                });
            }
        }));
        assertThat(caught.summary())
                .contains("WR_FLUSH_ERR", "First failure: request 1 ended with REM_ACCESS_ERR", "offset 8192");
    }

    private static RemoteRegion beyond(RemoteRegion region, boolean mistaken) {
        return mistaken ? new RemoteRegion(region.address() + region.length(), 8, region.key()) : region;
    }

    @Test
    void makingTheCompletionQueueTooShallow() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> Peer.connected(sim, (client, _) -> {
            try (CompletionQueue cq = client.device.createCompletionQueue(mistaken ? 1 : 2);
                    QueuePair loop = client.pd.createQueuePair(QueuePairSpec.reliable(cq))) {
                loop.connect(loop.address());
                loop.postReceive(1);
                loop.postSend(2, client.region, 0, 0, SIGNALED);
                client.host.sleep(Peer.PATIENCE);
            }
        }));
        assertThat(caught.summary())
                .contains("COMPLETION_OVERRUN on client", "depth 1")
                .containsPattern("request 2 on queue pair \\d+ found");
    }

    @Test
    void leavingSomethingOpen() {
        Outcome caught = onlyTheMistakeIsCaught((sim, mistaken) -> {
            Device device = sim.addHost("a").openDevice();
            if (!mistaken) {
                device.close();
            }
        });
        assertThat(caught.summary()).contains("LEAK on a: 1 still open", "device opened at", "QueueMistakesTest.java:");
    }
}
