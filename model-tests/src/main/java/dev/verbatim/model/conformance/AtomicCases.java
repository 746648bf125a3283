package dev.verbatim.model.conformance;

import static dev.verbatim.model.conformance.Operation.COMPARE_SWAP;
import static dev.verbatim.model.conformance.Operation.FETCH_ADD;
import static dev.verbatim.model.conformance.OutcomeChecker.ACCEPTED;
import static dev.verbatim.model.conformance.Source.CONTRACT;
import static dev.verbatim.model.conformance.Source.MANUAL_PAGE;
import static dev.verbatim.model.conformance.Source.RDMA_UNIT_TEST;
import static dev.verbatim.model.conformance.Source.RECOLLECTION;
import static dev.verbatim.model.conformance.Source.SOFT_ROCE;
import static dev.verbatim.verbs.CompletionStatus.REM_INV_REQ_ERR;
import static dev.verbatim.verbs.CompletionStatus.SUCCESS;
import static dev.verbatim.verbs.QueuePairState.RESET;
import static dev.verbatim.verbs.QueuePairState.RTS;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static dev.verbatim.verbs.Transport.RC;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import java.util.List;
import java.util.function.BiFunction;

/** Fetch-add and compare-and-swap. Most words here read the same in both byte orders, since devices differ in that. */
final class AtomicCases {
    private static final long ONES = 0x0101_0101_0101_0101L;

    private AtomicCases() {}

    static void addTo(Catalog cases) {
        addResult(cases, "atomic_fetch_add", 5 * ONES, (a, word) -> a.batch.fetchAdd(1, word, 0, 2 * ONES));
        addResult(cases, "atomic_fetch_add/zero", 3 * ONES, (a, word) -> a.batch.fetchAdd(1, word, 0, 0));
        addResult(cases, "atomic_fetch_add/wraps", 0, (a, word) -> a.batch.fetchAdd(1, word, 0, -3 * ONES));
        addResult(cases, "atomic_cas_hit", 9 * ONES, (a, word) -> a.batch.compareSwap(1, word, 0, 3 * ONES, 9 * ONES));
        addResult(
                cases,
                "atomic_cas_miss",
                3 * ONES,
                (a, word) -> a.batch.compareSwap(1, word, 0, 3 * ONES ^ 1L << 40, 0));
        cases.on(RC, "atomic_byte_order", SOFT_ROCE, (rig, a, b) -> {
            long before = 0x0102_0304_0506_07FFL;
            b.memory.setWord(0, before);
            a.post(1, FETCH_ADD);
            a.sends.success(1);
            rig.expect("the old value", a.memory.word(0), before, Long.reverseBytes(before));
            b.memory.expectWord("the sum", 0, before + 1, Long.reverseBytes(Long.reverseBytes(before) + 1));
        });
        for (Operation operation : List.of(FETCH_ADD, COMPARE_SWAP)) {
            addMisuse(cases, operation);
        }
        cases.on(RC, "atomics_run_in_order", RDMA_UNIT_TEST, (rig, a, b) -> {
            postAdditions(rig, a);
            a.sends.expectEach(1, End.DEPTH, SUCCESS);
            for (int id = 1; id <= End.DEPTH; id++) {
                rig.expect("the value before addition " + id, a.memory.word(id * Long.BYTES), (id - 1) * ONES);
            }
            b.memory.expectWord("the sum", 0, End.DEPTH * ONES);
        });
        cases.on(
                Setup.of(RC).inReset(),
                "atomic_runs_once_when_retransmitted",
                RECOLLECTION,
                AtomicCases::retransmitted);
        cases.on(RC, "atomics_beside_the_processor", MANUAL_PAGE, AtomicCases::besideTheProcessor);
    }

    private static void besideTheProcessor(Rig rig, End a, End b) {
        rig.require(Capability.GLOBAL_ATOMICS);
        rig.insist("it has atomics", rig.device.supports(Capability.ATOMICS), true);
        postAdditions(rig, a);
        // Few enough that no byte of the sum carries into the next.
        int own = 200;
        for (int addition = 0; addition < own; addition++) {
            long _ = (long) JAVA_LONG.varHandle().getAndAdd(b.region.segment(), 0L, ONES);
            rig.host.tryIdle(rig.host.nanoTime() + 100);
        }
        a.sends.expectEach(1, End.DEPTH, SUCCESS);
        b.memory.expectWord("the sum", 0, (End.DEPTH + own) * ONES);
    }

    /** One port loses nothing, so A starts again from the same sequence number, which B cannot tell from a retry. */
    private static void retransmitted(Rig rig, End a, End b) {
        rig.require(Capability.ATOMICS);
        Steps steps = a.steps();
        b.connect();
        b.memory.setWord(0, 3 * ONES);
        for (int id = 1; id <= 2; id++) {
            steps.climbTo(RTS);
            addition(a, id);
            a.post(a.batch);
            a.sends.success(id);
            rig.expect("the old value in answer " + id, a.memory.word(id * Long.BYTES), 3 * ONES);
            b.memory.expectWord("the sum after answer " + id, 0, 4 * ONES);
            a.moveTo(RESET);
        }
    }

    private static void addResult(
            Catalog cases, String scenario, long after, BiFunction<End, RemoteRegion, SendBatch> start) {
        cases.on(RC, scenario, SOFT_ROCE, (rig, a, b) -> {
            rig.require(Capability.ATOMICS);
            int last = End.MEMORY_BYTES - Long.BYTES;
            b.memory.setWord(last, 3 * ONES);
            SendBatch request = start.apply(a, b.region.remote().slice(last, Long.BYTES));
            a.post(request.buffer(a.region, 16, Long.BYTES).flags(SIGNALED));
            Completions.Polled done = a.sends.success(1);
            rig.expect("the opcode", done.opcode(), scenario.contains("cas") ? Opcode.COMPARE_SWAP : Opcode.FETCH_ADD);
            rig.expect("bytes fetched", done.byteCount(), Long.BYTES);
            rig.expect("the old value", a.memory.word(16), 3 * ONES);
            b.memory.expectWord("the new value", last, after);
            a.memory.undefined(16, Long.BYTES).expect();
            b.memory.undefined(last, Long.BYTES).expect();
        });
    }

    private static void addMisuse(Catalog cases, Operation operation) {
        cases.on(RC, "atomic_misaligned/" + operation, RDMA_UNIT_TEST, (rig, a, b) -> {
            if (rig.expect(
                    "the post", a.tryPost(a.add(1, operation, b.region.remote().slice(4, Long.BYTES))), ACCEPTED)) {
                a.sends.expect(1, REM_INV_REQ_ERR);
                RemoteAccessCases.expectBothFailedUntouched(a);
            }
            b.memory.expect();
        });
        for (int bytes : List.of(4, 16)) {
            cases.on(
                    RC,
                    (bytes < Long.BYTES ? "atomic_short_sge/" : "atomic_long_sge/") + operation,
                    CONTRACT,
                    (rig, a, b) -> {
                        rig.require(Capability.ATOMICS);
                        rig.expectThrows(
                                IllegalArgumentException.class,
                                "the post",
                                () -> a.qp.post(a.add(9, operation, bytes)),
                                "8");
                        b.memory.expect();
                        a.batch.clear();
                        a.expectDelivers(1);
                    });
        }
    }

    private static void postAdditions(Rig rig, End a) {
        rig.require(Capability.ATOMICS);
        a.peer().memory.setWord(0, 0);
        for (int id = 1; id <= End.DEPTH; id++) {
            addition(a, id);
        }
        a.post(a.batch);
    }

    private static void addition(End a, int id) {
        a.batch
                .fetchAdd(id, a.peer().region.remote(), 0, ONES)
                .buffer(a.region, (long) id * Long.BYTES, Long.BYTES)
                .flags(SIGNALED);
    }
}
