package dev.verbatim.cli.traffic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.verbatim.cli.report.Failure;
import dev.verbatim.fastpath.Message;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class PayloadsTest {
    private static final Plan PLAN = new Plan(Plan.Kind.ALLTOALL, 27, 9, 1);

    private static byte[] payload(Plan plan, int sender, int receiver, int number) {
        byte[] bytes = new byte[(int) plan.size()];
        new Payloads(plan, sender).fill(MemorySegment.ofArray(bytes), receiver, number);
        return bytes;
    }

    /** Checks bytes as message 5 from rank 0 to rank 1. */
    private static Payloads verify(int tag, byte[] bytes) {
        Message message = mock(Message.class);
        when(message.tag()).thenReturn(tag);
        when(message.length()).thenReturn((long) bytes.length);
        when(message.segment()).thenReturn(MemorySegment.ofArray(bytes));
        Payloads receiver = new Payloads(PLAN, 1);
        receiver.verify(message, 0, 5);
        return receiver;
    }

    @Test
    void theRightPayloadIsCounted() {
        assertThat(verify(5, payload(PLAN, 0, 1, 5)).verified()).isOne();
    }

    @Test
    void anyFlippedBitIsFoundAtItsOffset() {
        for (int bit = 0; bit < PLAN.size() * 8; bit++) {
            byte[] bytes = payload(PLAN, 0, 1, 5);
            bytes[bit / 8] ^= (byte) (1 << (bit % 8));
            assertThatThrownBy(() -> verify(5, bytes))
                    .isInstanceOf(Failure.class)
                    .hasMessageContaining("at offset " + bit / 8 + ",");
        }
    }

    @Test
    void aStaleMisroutedOrForeignPayloadIsFound() {
        Plan otherSeed = new Plan(PLAN.kind(), PLAN.size(), PLAN.count(), 2);
        for (byte[] bytes : List.of(
                payload(PLAN, 0, 1, 4),
                payload(PLAN, 1, 0, 5),
                payload(PLAN, 0, 2, 5),
                payload(otherSeed, 0, 1, 5),
                new byte[27])) {
            assertThatThrownBy(() -> verify(5, bytes)).hasMessageContaining("at offset");
        }
    }

    @Test
    void aWrongNumberOrLengthIsFound() {
        byte[] bytes = payload(PLAN, 0, 1, 5);
        assertThatThrownBy(() -> verify(6, bytes)).hasMessageContaining("has the number 6");
        assertThatThrownBy(() -> verify(5, Arrays.copyOf(bytes, 26))).hasMessageContaining("26 bytes, not 27");
    }
}
