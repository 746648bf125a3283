package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.verbs.CompletionHandler;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.PathSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Survivable faults on queue pairs with few retries or short timeouts. */
class RetryBudgetTest {
    private static final int SEEDS = Integer.getInteger("retry.seeds", 24);
    private static final int OPERATIONS = 16;
    private static final int SLOT = 2000;
    private static final Set<Fault> OF_PACKETS = EnumSet.of(
            Fault.PACKET_LOSS, Fault.DUPLICATION, Fault.DELAY, Fault.REORDERING, Fault.LATE_DMA, Fault.TORN_PLACEMENT);

    private static PathSettings path(int retries, int timeoutCode) {
        return PathSettings.defaults().retryCount(retries).ackTimeoutCode(timeoutCode);
    }

    /** Both ends send, read, write and add at once, and are late with their receives. */
    private static Fuzzer traffic(PathSettings one, PathSettings other) {
        return Fuzzer.of("traffic", sim -> {
            try (End a = new End(sim.addHost("a"), one);
                    End b = new End(sim.addHost("b"), other)) {
                a.connectTo(b);
                sim.spawn("a", _ -> work(a, b));
                sim.spawn("b", _ -> work(b, a));
                sim.run();
            }
        });
    }

    private static Void work(End near, End far) {
        RandomGenerator random = near.host.random();
        int window = 1 << random.nextInt(4);
        int[] sent = {0};
        int[] received = {0};
        CompletionHandler count = completion -> {
            completion.throwIfFailed();
            (completion.opcode() == Opcode.RECEIVE ? received : sent)[0]++;
        };
        long deadline = near.host.deadlineAfter(Duration.ofSeconds(30));
        for (int id = 0, posted = 0; sent[0] < OPERATIONS || received[0] < OPERATIONS / 4; ) {
            if (id < OPERATIONS && id - sent[0] < window) {
                int length = random.nextInt(SLOT);
                long remote = End.BYTES / 2 + (long) id * SLOT;
                switch (id % 4) {
                    case 0 ->
                        near.qp.postWrite(
                                id, near.region, (long) id * SLOT, length, far.region.remote(), remote, SIGNALED);
                    case 1 ->
                        near.qp.postRead(
                                id, near.region, (long) id * SLOT, length, far.region.remote(), remote, SIGNALED);
                    case 2 -> near.qp.postSend(id, near.region, (long) id * SLOT, 0, SIGNALED);
                    default ->
                        near.qp.postFetchAdd(
                                id, near.region, (long) id * SLOT, far.region.remote(), remote, 1, SIGNALED);
                }
                id++;
            } else if (near.cq.poll(16, count) == 0) {
                if (posted == received[0] && posted < OPERATIONS / 4) {
                    near.qp.postReceive(posted++);
                }
                near.host.idle(deadline);
            }
        }
        return null;
    }

    private static Set<Fault> strikesSurvived(Fuzzer fuzzer, int seeds) {
        Set<Fault> struck = EnumSet.noneOf(Fault.class);
        for (long seed = 0; seed < seeds; seed++) {
            Outcome outcome = fuzzer.run(fuzzer.scenario(seed));
            assertThat(outcome.failed())
                    .as(() -> fuzzer.shrink(outcome).report())
                    .isFalse();
            outcome.injections().forEach(injection -> struck.add(injection.fault()));
        }
        return struck;
    }

    @ParameterizedTest
    @CsvSource({"1, 2", "1, 4", "1, 8", "1, 14", "2, 1", "2, 3", "2, 14", "3, 2", "7, 1", "7, 5", "7, 8"})
    void everyKindStrikesWhereThereIsARetryAndNoneUsesThemUp(int retries, int timeoutCode) {
        PathSettings path = path(retries, timeoutCode);

        assertThat(strikesSurvived(traffic(path, path), SEEDS)).containsAll(OF_PACKETS);
    }

    @ParameterizedTest
    @CsvSource({"0, 2", "0, 6", "0, 14", "0, 0", "1, 0", "7, 0"})
    void withoutRetriesOrWithoutATimeoutAllButLossStrike(int retries, int timeoutCode) {
        PathSettings path = path(retries, timeoutCode);

        assertThat(strikesSurvived(traffic(path, path), SEEDS))
                .containsAll(Faults.hostile().without(Fault.PACKET_LOSS).random())
                .doesNotContain(Fault.PACKET_LOSS);
    }

    @Test
    void aPatientEndsDelayedPacketsDoNotStarveAnImpatientOne() {
        assertThat(strikesSurvived(traffic(PathSettings.defaults(), path(0, 2)), 4 * SEEDS))
                .containsAll(OF_PACKETS);
    }

    @Test
    void whatIsWithheldIsReported() {
        List<String> warnings = new ArrayList<>();
        Fuzzer fuzzer = traffic(path(0, 14), path(0, 14)).onWarning(warnings::add);

        assertThat(fuzzer.search(1, 20)).isEmpty();

        assertThat(warnings)
                .singleElement()
                .asString()
                .contains(
                        "PACKET_LOSS never struck: withheld, as a queue pair's retry count",
                        "REORDERING struck only in part");
    }
}
