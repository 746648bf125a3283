package dev.verbatim.ibverbs.device;

import static dev.verbatim.ibverbs.abi.Ibv.IBV_GID_TYPE_ROCE_V1;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_GID_TYPE_ROCE_V2;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_RECV;
import static dev.verbatim.ibverbs.abi.Ibv.IBV_WC_WITH_INV;
import static dev.verbatim.ibverbs.abi.Libc.EFAULT;
import static dev.verbatim.ibverbs.abi.Libc.ENOMEM;
import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.ibverbs.abi.Ibv;
import dev.verbatim.ibverbs.abi.Structs;
import dev.verbatim.ibverbs.abi.WorkStructs.Wc;
import dev.verbatim.ibverbs.system.PinLimit;
import dev.verbatim.verbs.AddressVector;
import dev.verbatim.verbs.AsyncEvent;
import dev.verbatim.verbs.CompletionStatus;
import dev.verbatim.verbs.Gid;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.Mtu;
import dev.verbatim.verbs.QueuePairAttribute;
import dev.verbatim.verbs.QueuePairState;
import dev.verbatim.verbs.SendFlags;
import dev.verbatim.verbs.Transition;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import dev.verbatim.verbs.provider.CompletionEntry;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Covers what Soft-RoCE cannot show: InfiniBand addressing, tables with gaps, and rare codes. */
@EnabledOnOs(OS.LINUX)
class TranslationTest {
    private static final Gid IPV4 = Gid.of(InetAddress.ofLiteral("192.0.2.1"));
    private static final long SUBNET = 0xFE80L << 48;

    @AutoClose
    private final Arena arena = Arena.ofConfined();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStepSurvivesItsCFormByLidAndByGid(boolean global) {
        var route = global ? new AddressVector.GlobalRoute(IPV4, 200, 64, 0xA0, 0xF_1234) : null;
        Transition step = Transition.to(QueuePairState.RTR)
                .path(new AddressVector(2, 0xBEEF, 5, route))
                .mtu(Mtu.BYTES_2048)
                .with(QueuePairAttribute.PEER_NUMBER, 0xAB_CDEF)
                .with(QueuePairAttribute.RECEIVE_PSN, 0xFF_FFFF);
        long struct = Attributes.allocate(arena, step.target());

        assertThat(Attributes.readNegotiated(struct, Attributes.write(struct, step)))
                .hasToString(step.toString());
    }

    @Test
    void aPathThatTheDriverLeavesBlankIsLeftOut() {
        long blank = Attributes.allocate(arena, QueuePairState.RTS);

        assertThat(Attributes.read(blank, Set.of(QueuePairAttribute.PATH, QueuePairAttribute.RETRY_COUNT))
                        .attributes())
                .containsExactly(QueuePairAttribute.RETRY_COUNT);
    }

    @Test
    void aGidTableKeepsItsGapsAndLeavesOutFreeSlotsAndOtherPorts() {
        long table = arena.allocate(6L * Structs.GidEntry.STRUCT.size()).address();
        slot(table, 0, 1, 7, IPV4, IBV_GID_TYPE_ROCE_V2);
        slot(table, 1, 1, 2, IPV4, IBV_GID_TYPE_ROCE_V1);
        slot(table, 2, 1, 256, IPV4, IBV_GID_TYPE_ROCE_V2);
        slot(table, 3, 1, 3, new Gid(0, 0), IBV_GID_TYPE_ROCE_V2);
        slot(table, 4, 2, 0, new Gid(SUBNET, 9), 0);
        slot(table, 5, 2, 1, new Gid(SUBNET, 0), 0);

        assertThat(GidTable.read(table, 6, 1))
                .isEqualTo(new GidTable(
                        List.of(
                                new GidEntry(2, IPV4, GidEntry.Type.ROCE_V1, ""),
                                new GidEntry(7, IPV4, GidEntry.Type.ROCE_V2, "")),
                        List.of(IPV4.toInetAddress())));
        assertThat(GidTable.read(table, 6, 2))
                .isEqualTo(new GidTable(
                        List.of(new GidEntry(0, new Gid(SUBNET, 9), GidEntry.Type.INFINIBAND, "")), List.of()));
    }

    @Test
    void statusesEventsAndStatesMapToTheirNamesakes() throws ReflectiveOperationException {
        for (CompletionStatus status : EnumSet.complementOf(EnumSet.of(CompletionStatus.GENERAL_ERR))) {
            assertThat(Codes.status(constant("IBV_WC_" + status))).isEqualTo(status);
        }
        for (AsyncEvent.Kind kind : AsyncEvent.Kind.values()) {
            assertThat(Codes.eventKind(constant("IBV_EVENT_" + kind))).isEqualTo(kind);
        }
        for (QueuePairState state : QueuePairState.values()) {
            assertThat(Codes.state(state)).isEqualTo(constant("IBV_QPS_" + state));
            assertThat(Codes.state(Codes.state(state))).isEqualTo(state);
        }
    }

    @Test
    void anInvalidatedKeyIsInHostOrderUnlikeImmediateData() {
        long completion = Wc.STRUCT.allocate(arena);
        Wc.OPCODE.set(completion, IBV_WC_RECV);
        Wc.WC_FLAGS.set(completion, IBV_WC_WITH_INV);
        Wc.INVALIDATED_RKEY.set(completion, 0x01020304);
        CompletionEntry entry = new CompletionEntry();

        NativeCompletionQueue.read(completion, entry);

        assertThat(entry.hasInvalidatedKey).isTrue();
        assertThat(entry.hasImmediate).isFalse();
        assertThat(entry.immediateOrKey).isEqualTo(0x01020304);
    }

    @Test
    void anEntryThatHeldAnArrivalForgetsItForASend() {
        long completion = Wc.STRUCT.allocate(arena);
        Wc.OPCODE.set(completion, IBV_WC_RECV);
        Wc.WC_FLAGS.set(completion, Ibv.IBV_WC_WITH_IMM | Ibv.IBV_WC_GRH);
        CompletionEntry entry = new CompletionEntry();
        NativeCompletionQueue.read(completion, entry);
        Wc.OPCODE.set(completion, Ibv.IBV_WC_SEND);

        NativeCompletionQueue.read(completion, entry);

        assertThat(entry.hasImmediate).isFalse();
        assertThat(entry.hasRouteHeader).isFalse();
    }

    @Test
    void sendFlagsAreNumberedAsInC() {
        assertThat(SendFlags.SIGNALED.bits()).isEqualTo(Ibv.IBV_SEND_SIGNALED);
        assertThat(SendFlags.FENCE.bits()).isEqualTo(Ibv.IBV_SEND_FENCE);
        assertThat(SendFlags.SOLICITED.bits()).isEqualTo(Ibv.IBV_SEND_SOLICITED);
        assertThat(SendFlags.INLINE.bits()).isEqualTo(Ibv.IBV_SEND_INLINE);
    }

    @Test
    void aStatusThatTheApiLacksKeepsItsNumber() {
        long completion = Wc.STRUCT.allocate(arena);
        Wc.STATUS.set(completion, 99);
        Wc.VENDOR_ERR.set(completion, 0x81);
        CompletionEntry entry = new CompletionEntry();

        NativeCompletionQueue.read(completion, entry);

        assertThat(entry.status).isEqualTo(CompletionStatus.GENERAL_ERR);
        assertThat(entry.vendorError).isEqualTo(0x81);
        assertThat(entry.detail).contains("99");
    }

    @Test
    void aRefusedRegistrationBlamesThePinLimitOnlyIfThereIsOne() {
        VerbsException limited = NativeRegion.refusal(1 << 20, ENOMEM, Optional.of(new PinLimit(65536)));

        assertThat(limited.reason()).isEqualTo(Reason.PIN_LIMIT);
        assertThat(limited).hasMessageContaining("RLIMIT_MEMLOCK is 64 KiB; raise it with ulimit -l");
        assertThat(NativeRegion.refusal(1, ENOMEM, Optional.empty()).reason()).isEqualTo(Reason.OUT_OF_RESOURCES);
        assertThat(NativeRegion.refusal(1, EFAULT, Optional.empty()).reason()).isEqualTo(Reason.BAD_MEMORY);
    }

    private static int constant(String name) throws ReflectiveOperationException {
        return Ibv.class.getField(name).getInt(null);
    }

    private static void slot(long table, int position, int port, int index, Gid gid, int type) {
        long slot = table + (long) position * Structs.GidEntry.STRUCT.size();
        Structs.GidEntry.PORT_NUM.set(slot, port);
        Structs.GidEntry.GID_INDEX.set(slot, index);
        Structs.GidEntry.GID.set(slot, gid.toBytes());
        Structs.GidEntry.GID_TYPE.set(slot, type);
    }
}
