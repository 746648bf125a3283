package dev.verbatim.model.verbs;

import static dev.verbatim.model.chain.Expectations.expect;
import static dev.verbatim.model.chain.Expectations.expectAmong;

import dev.verbatim.model.chain.SetUp;
import dev.verbatim.sim.Simulation;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.sim.profile.Quirk;
import dev.verbatim.verbs.Access;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.MemoryRegion;
import dev.verbatim.verbs.ProtectionDomain;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** One host of a {@link DamageChain}: its device, what that has reported, and its memory with the model of it. */
final class DamageHost implements AutoCloseable {
    private static final int BYTES = 32 << 10;

    /** A range that one request alone uses. Each of its bytes is as it was, or as the request leaves it. */
    final class Cell {
        final int offset;
        final int length;

        private Cell(int offset, int length) {
            this.offset = offset;
            this.length = length;
        }

        byte[] initial() {
            return Arrays.copyOfRange(before, offset, offset + length);
        }

        long initialWord() {
            return ByteBuffer.wrap(before).order(ByteOrder.nativeOrder()).getLong(offset);
        }

        void mayBecome(byte[] data) {
            System.arraycopy(data, 0, after, offset, data.length);
        }

        void mayBecome(long word) {
            ByteBuffer.wrap(after).order(ByteOrder.nativeOrder()).putLong(offset, word);
        }

        /** Notes that the request has taken effect, which the processor may see only later. */
        void mustBecome() {
            System.arraycopy(after, offset, before, offset, length);
        }

        /** Expects the request to have taken effect, for good. */
        void expectDone(Object request) {
            mustBecome();
            long wrong = region.segment().asSlice(offset, length).mismatch(MemorySegment.ofArray(initial()));
            expect(List.of("the first wrong byte after the success of", request), wrong, -1L);
        }
    }

    final Host host;
    final Device device;
    final ProtectionDomain domain;
    final MemoryRegion region;

    boolean dead;

    /** They alternate, and the first says that the port is down. */
    int portEvents;

    private final DeviceProfile profile;
    private final byte[] before = new byte[BYTES];
    private final byte[] after;
    private int used;

    DamageHost(Simulation sim, String name, DeviceProfile profile) {
        this.profile = profile;
        host = sim.addHost(name, profile);
        device = SetUp.despiteFaults(sim, host, host::openDevice);
        domain = SetUp.despiteFaults(sim, host, device::createProtectionDomain);
        region = SetUp.despiteFaults(sim, host, () -> domain.allocate(BYTES, Access.values()));
        new SplittableRandom(name.hashCode()).nextBytes(before);
        after = before.clone();
        region.segment().copyFrom(MemorySegment.ofArray(before));
    }

    /** Returns whether its device has failed, and neither flushes nor answers. */
    boolean isMute() {
        return dead && profile.has(Quirk.DIES_WITHOUT_FLUSHING);
    }

    boolean reusesQueuePairs() {
        return !profile.has(Quirk.NO_REUSE_AFTER_RESET);
    }

    boolean isPortActive() {
        return portEvents % 2 == 0;
    }

    boolean hasRoomFor(List<DamageAction.Transfer> transfers) {
        return used
                        + transfers.stream()
                                .mapToInt(each -> 2 * strideOf(each.length()))
                                .sum()
                <= BYTES;
    }

    Cell newCell(int length) {
        Cell cell = new Cell(used, length);
        used += strideOf(length);
        return cell;
    }

    /** Call it with no receive posted, since hazard checks poison those. */
    void checkMemory() {
        byte[] actual = region.segment().toArray(ValueLayout.JAVA_BYTE);
        for (int index = 0; index < BYTES; index++) {
            if (actual[index] != before[index] && actual[index] != after[index]) {
                expectAmong(host.name() + "'s byte " + index, actual[index], List.of(before[index], after[index]));
            }
        }
    }

    /** Expects a device that has failed to take no new user and no more memory. */
    void checkRefusesSetUp() {
        for (Runnable setUp :
                List.<Runnable>of(host::openDevice, () -> domain.allocate(1), () -> device.createCompletionQueue(1))) {
            expect("a set-up on a dead device", DeviationPolicy.outcomeOf(setUp), Reason.DEVICE_FAILED.name());
        }
    }

    /** Leaves bytes between cells that nothing may touch, and aligns them for atomics. */
    private static int strideOf(int length) {
        return (length / Long.BYTES + 2) * Long.BYTES;
    }

    @Override
    public void close() {
        region.close();
        domain.close();
        device.close();
    }
}
