package dev.verbatim.sim;

import static dev.verbatim.verbs.SendFlags.INLINE;
import static dev.verbatim.verbs.SendFlags.SIGNALED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.Opcode;
import dev.verbatim.verbs.RemoteRegion;
import dev.verbatim.verbs.SendBatch;
import dev.verbatim.verbs.SendFlags;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The shortcuts for one buffer take a shorter way to the driver than a batch, which must not show. */
class PlainPostTest {
    private static final int REMOTE_BYTES = 4000;
    private static final long[] OFFSETS = {-1, 0, 7, End.BYTES - 8, End.BYTES, Long.MAX_VALUE};
    private static final long[] REMOTE_OFFSETS = {Long.MIN_VALUE, -1, 0, REMOTE_BYTES - 8, REMOTE_BYTES + 1};

    private record Request(Opcode opcode, long offset, long length, long remoteOffset, SendFlags flags) {}

    @ParameterizedTest
    @EnumSource(names = {"SEND", "WRITE", "READ"})
    void aShortcutDoesWhatABatchOfOneDoes(Opcode opcode) {
        List<String> byShortcut = outcomes(opcode, false);

        assertThat(byShortcut).containsExactlyElementsOf(outcomes(opcode, true));
        assertThat(byShortcut).anyMatch(outcome -> outcome.contains("digest"));
        assertThat(byShortcut).anyMatch(outcome -> outcome.contains("IndexOutOfBounds"));
    }

    @Test
    void inlineDataThatAnotherThreadOwnsIsRefusedAndNothingIsPosted() {
        try (Simulation sim = Simulation.builder().hazardChecks(false).build();
                Arena confined = Arena.ofConfined()) {
            End a = new End(sim.addHost("a"));
            End b = new End(sim.addHost("b"));
            a.connectTo(b);
            MemoryRegion source = a.pd.register(confined.allocate(8));

            assertThatThrownBy(CompletableFuture.supplyAsync(
                            () -> a.qp.postWrite(1, source, 0, 8, b.region.remote(), 0, SIGNALED.and(INLINE)))::join)
                    .hasCauseInstanceOf(WrongThreadException.class);
            assertThat(sim.step()).isFalse();
        }
    }

    private static List<String> outcomes(Opcode opcode, boolean inBatch) {
        List<String> outcomes = new ArrayList<>();
        try (Simulation sim = Simulation.builder().hazardChecks(false).build()) {
            End a = new End(sim.addHost("a"));
            End b = new End(sim.addHost("b"));
            a.connectTo(b);
            for (int index = 0; index < End.BYTES; index++) {
                a.memory.set(JAVA_BYTE, index, (byte) (index % 251));
                b.memory.set(JAVA_BYTE, index, (byte) (index % 241));
            }
            for (Request request : requests(opcode, a.qp.capacity().inlineBytes())) {
                outcomes.add(request + ": " + outcome(sim, a, b, request, inBatch));
            }
        }
        return outcomes;
    }

    private static List<Request> requests(Opcode opcode, int inlineBytes) {
        List<Request> requests = new ArrayList<>();
        for (long offset : OFFSETS) {
            for (long length : new long[] {-1, 0, 8, 9, inlineBytes, inlineBytes + 1, 3000, 1L << 32 | 8}) {
                for (long remoteOffset : REMOTE_OFFSETS) {
                    requests.add(new Request(opcode, offset, length, remoteOffset, SIGNALED));
                    requests.add(new Request(opcode, offset, length, remoteOffset, SIGNALED.and(INLINE)));
                }
            }
        }
        return requests;
    }

    private static String outcome(Simulation sim, End a, End b, Request request, boolean inBatch) {
        RemoteRegion remote = b.region.remote().slice(0, REMOTE_BYTES);
        try {
            assertThat(inBatch ? postBatch(a, remote, request) : postShortcut(a, remote, request))
                    .isTrue();
        } catch (RuntimeException refusal) {
            return refusal.toString();
        }
        if (request.opcode == Opcode.SEND) {
            b.qp.postReceive(1, b.region, 0, End.BYTES);
            b.awaitSuccess();
        }
        a.awaitSuccess();
        sim.advance(Duration.ofMillis(1));
        return "digest " + sim.digest() + ", memory " + Arrays.hashCode(a.memory.toArray(JAVA_BYTE)) + " and "
                + Arrays.hashCode(b.memory.toArray(JAVA_BYTE));
    }

    private static boolean postShortcut(End end, RemoteRegion remote, Request request) {
        long offset = request.offset;
        long length = request.length;
        return switch (request.opcode) {
            case WRITE -> end.qp.postWrite(1, end.region, offset, length, remote, request.remoteOffset, request.flags);
            case READ -> end.qp.postRead(1, end.region, offset, length, remote, request.remoteOffset, request.flags);
            default -> end.qp.postSend(1, end.region, offset, length, request.flags);
        };
    }

    private static boolean postBatch(End end, RemoteRegion remote, Request request) {
        SendBatch batch = end.pd.newSendBatch(1);
        switch (request.opcode) {
            case WRITE -> batch.write(1, remote, request.remoteOffset);
            case READ -> batch.read(1, remote, request.remoteOffset);
            default -> batch.send(1);
        }
        return end.qp.post(
                        batch.buffer(end.region, request.offset, request.length).flags(request.flags))
                == 1;
    }
}
