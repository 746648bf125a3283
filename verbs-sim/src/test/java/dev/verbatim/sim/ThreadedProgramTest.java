package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.junit.SimulationTest;
import dev.verbatim.verbs.Completion;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.Task;
import dev.verbatim.verbs.Verbs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A program with worker threads and a poller thread, which takes its threads and its lock from its host. */
class ThreadedProgramTest {
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final int WORKERS = 3;
    private static final int TICKETS_EACH = 4;

    /** Hands out tickets from a counter on another machine, to any number of threads. */
    private static final class TicketClient {
        private final End end;
        private final RemoteRegion counter;
        private final Lock lock;
        private final Condition answered;
        private final Set<Long> ready = new HashSet<>();

        TicketClient(End end, RemoteRegion counter) {
            this.end = end;
            this.counter = counter;
            this.lock = end.host.newLock();
            this.answered = lock.newCondition();
        }

        long take(long worker) throws InterruptedException {
            end.qp.postFetchAdd(worker, end.region, worker * Long.BYTES, counter, 0, 1, SIGNALED);
            lock.lock();
            try {
                while (!ready.remove(worker)) {
                    answered.await();
                }
            } finally {
                lock.unlock();
            }
            return end.memory.getAtIndex(JAVA_LONG, worker);
        }

        int pollFor(int completions) {
            for (int seen = 0; seen < completions; ) {
                int polled = end.cq.poll(16, this::onCompletion);
                if (polled == 0) {
                    end.host.idle(end.host.deadlineAfter(PATIENCE));
                }
                seen += polled;
            }
            return completions;
        }

        private void onCompletion(Completion completion) {
            completion.throwIfFailed();
            lock.lock();
            try {
                ready.add(completion.id());
                answered.signalAll();
            } finally {
                lock.unlock();
            }
        }
    }

    private static List<Long> takeTickets(Host clientHost, Host serverHost) {
        try (End client = new End(clientHost);
                End server = new End(serverHost)) {
            client.connectTo(server);
            TicketClient tickets = new TicketClient(client, server.region.remote());
            Task<Integer> poller = clientHost.spawn("poller", () -> tickets.pollFor(WORKERS * TICKETS_EACH));
            List<Task<List<Long>>> workers = LongStream.range(0, WORKERS)
                    .mapToObj(worker -> clientHost.spawn("worker " + worker, () -> takeSeveral(tickets, worker)))
                    .toList();
            poller.join(PATIENCE);
            return workers.stream()
                    .flatMap(worker -> worker.join(PATIENCE).stream())
                    .sorted()
                    .toList();
        }
    }

    private static List<Long> takeSeveral(TicketClient tickets, long worker) throws InterruptedException {
        List<Long> taken = new ArrayList<>();
        while (taken.size() < TICKETS_EACH) {
            taken.add(tickets.take(worker));
        }
        return taken;
    }

    private static List<Long> eachTicketOnce() {
        return LongStream.range(0, WORKERS * TICKETS_EACH).boxed().toList();
    }

    @SimulationTest(seeds = 200)
    void everyTicketIsGivenOnceUnderSimulation(Simulation sim) {
        assertThat(takeTickets(sim.addHost("client"), sim.addHost("server"))).isEqualTo(eachTicketOnce());
    }

    @Test
    void theSameProgramRunsOnRealThreads() {
        try (Host host = Verbs.open()) {
            assertThat(takeTickets(host, host)).isEqualTo(eachTicketOnce());
        }
    }
}
