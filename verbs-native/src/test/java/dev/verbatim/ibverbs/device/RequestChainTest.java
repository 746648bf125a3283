package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_WR_SEND_WITH_IMM;
import static dev.verbatim.ibverbs.abi.Libc.EINVAL;
import static dev.verbatim.ibverbs.abi.Libc.ENOMEM;
import static dev.verbatim.ibverbs.abi.Memory.ALL;
import static dev.verbatim.verbs.SendFlags.INLINE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.ibverbs.abi.WorkStructs.RecvWr;
import dev.verbatim.ibverbs.abi.WorkStructs.SendWr;
import dev.verbatim.ibverbs.abi.WorkStructs.Sge;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.provider.SendRequest;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Posts to a Java method that stands where the driver's function would. */
@EnabledOnOs(OS.LINUX)
class RequestChainTest {
    private final RequestChain chain = new RequestChain();
    private final List<Long> taken = new ArrayList<>();
    private int room = Integer.MAX_VALUE;
    private int error = ENOMEM;
    private boolean namesTheRefused = true;

    @AutoClose
    private final Arena arena = Arena.ofConfined();

    @AfterEach
    void free() {
        chain.free();
    }

    @Test
    void inlineDataOfAnyLengthKeepsTheNextRequestAligned() throws Exception {
        SendRequest[] requests = requests(3);
        requests[1].flags = INLINE;
        requests[1].inlineData = new byte[] {1, 2, 3, 9, 9};
        requests[1].addBuffer(0, 3, 0);
        requests[2].addBuffer(0x1000, 10, 77);
        requests[2].addBuffer(0x2000, 20, 78);
        requests[2].hasImmediate = true;
        requests[2].immediate = 0x01020304;

        assertThat(chain.postSends(driver(), 0, requests, 1, 2)).isEqualTo(2);

        assertThat(taken).extracting(SendWr.WR_ID::get).containsExactly(1L, 2L);
        long inline = SendWr.SG_LIST.get(taken.get(0));
        assertThat(ALL.asSlice(Sge.ADDR.get(inline), Sge.LENGTH.get(inline)).toArray(JAVA_BYTE))
                .containsExactly(1, 2, 3);
        long last = taken.get(1);
        assertThat(last % Long.BYTES).isZero();
        assertThat(SendWr.OPCODE.get(last)).isEqualTo(IBV_WR_SEND_WITH_IMM);
        assertThat(ALL.get(JAVA_BYTE, last + SendWr.IMM_DATA.offset())).isOne();
        assertThat(SendWr.NUM_SGE.get(last)).isEqualTo(2);
        assertThat(Sge.LKEY.get(SendWr.SG_LIST.get(last) + Sge.STRUCT.size())).isEqualTo(78);
    }

    @ParameterizedTest
    @CsvSource({"0,12", "0,-12", "0,-1", "2,12", "2,22"})
    void aFullQueueOrALaterRefusalIsACount(int room, int error) throws Exception {
        this.room = room;
        this.error = error;

        assertThat(chain.postSends(driver(), 0, requests(4), 0, 4)).isEqualTo(room);
        taken.clear();
        assertThat(chain.postReceives(this::post, 0, requests(4), 0, 4)).isEqualTo(room);
    }

    @Test
    void aRefusedFirstRequestThrows() {
        room = 0;
        error = EINVAL;

        assertThatThrownBy(() -> chain.postSends(driver(), 0, requests(2), 0, 2))
                .isInstanceOf(VerbsException.class)
                .hasMessageContaining("refused the request");
    }

    @Test
    void aFailureThatNamesNoRequestIsNotTakenForAFullQueue() throws Exception {
        room = 1;
        chain.postSends(driver(), 0, requests(2), 0, 2);
        namesTheRefused = false;

        assertThatThrownBy(() -> chain.postSends(driver(), 0, requests(2), 0, 2))
                .isInstanceOf(VerbsException.class)
                .hasMessageContaining("does not say which");
    }

    @Test
    void aSingleReceiveKeepsNothingOfTheChainBeforeIt() {
        SendRequest[] requests = requests(3);
        requests[2].addBuffer(0x1000, 10, 77);
        chain.postReceives(this::post, 0, requests, 0, 2);
        taken.clear();

        assertThat(chain.postReceives(this::post, 0, requests, 2, 1)).isOne();

        assertThat(taken).extracting(RecvWr.WR_ID::get).containsExactly(2L);
        long entry = RecvWr.SG_LIST.get(taken.getFirst());
        assertThat(RecvWr.NUM_SGE.get(taken.getFirst())).isOne();
        assertThat(Sge.ADDR.get(entry)).isEqualTo(0x1000);
        assertThat(Sge.LENGTH.get(entry)).isEqualTo(10);
        assertThat(Sge.LKEY.get(entry)).isEqualTo(77);
    }

    int post(long queue, long first, long bad) {
        for (long request = first; request != 0; request = SendWr.NEXT.get(request)) {
            if (taken.size() == room) {
                if (namesTheRefused) {
                    ALL.set(JAVA_LONG, bad, request);
                }
                return error;
            }
            taken.add(request);
        }
        return 0;
    }

    @SuppressWarnings("restricted") // The stub's descriptor is that of the method above.
    private long driver() throws ReflectiveOperationException {
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG);
        return Linker.nativeLinker()
                .upcallStub(MethodHandles.lookup().bind(this, "post", type.toMethodType()), type, arena)
                .address();
    }

    private static SendRequest[] requests(int count) {
        SendRequest[] requests = new SendRequest[count];
        for (int index = 0; index < count; index++) {
            requests[index] = new SendRequest();
            requests[index].id = index;
        }
        return requests;
    }
}
