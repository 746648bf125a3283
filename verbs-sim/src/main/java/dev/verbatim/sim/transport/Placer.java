package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.memory.PostedWrites;
import dev.verbatim.sim.memory.SimRegion;
import dev.verbatim.sim.profile.Placement;
import dev.verbatim.sim.schedule.Scheduler;
import java.util.random.RandomGenerator;

/** Decides in which parts, and how late, the packets of incoming WRITEs reach memory. */
record Placer(SimQueuePair owner, PostedWrites writes) {
    static final int CACHE_LINE_BYTES = 64;

    private static final long LATE_NANOS = 300;
    private static final int LATE_SPREAD_NANOS = 2048;

    /** Returns until when the packet's acknowledgement must wait. Only {@code LATE_VISIBILITY} lets it go ahead of the bytes. */
    long place(Packet packet, SimRegion region, long to) {
        Scheduler scheduler = owner.scheduler;
        boolean clear = writes.isClear();
        // The completion that immediate data makes would land everything at once.
        boolean mayLinger = !packet.hasImmediate;
        long stallNanos =
                packet.last && mayLinger ? scheduler.faults.strike(Fault.LATE_VISIBILITY, owner.hostName()) : 0;
        if (stallNanos > 0) {
            writes.stall(stallNanos);
        }
        if (region.relaxed || (owner.device.profile().placement() == Placement.OUT_OF_ORDER && !writes.isStalled())) {
            if (mayLinger && (packet.last || scheduler.random.nextBoolean())) {
                return placeWithGap(packet, region, to);
            }
        } else if (packet.last && mayLinger && clear && stallNanos == 0 && isDivisible(to, packet.payloadBytes)) {
            long nanos = owner.packetFaults.strikeResponder(Fault.TORN_PLACEMENT);
            if (nanos > 0) {
                int cut = cut(to, packet.payloadBytes, nanos);
                writes.post(region, to, packet.payload(), 0, cut, 0);
                writes.postRest(region, to + cut, packet.payload(), cut, packet.payloadBytes - cut, nanos);
                return scheduler.timeline.after(nanos);
            }
        }
        if (clear && stallNanos == 0) {
            packet.writePayload(region, to);
        } else {
            writes.post(region, to, packet.payload(), 0, packet.payloadBytes, 0);
        }
        return 0;
    }

    /** Holds back a seeded run of the payload: all of it, its start, its end, or a part between. */
    private long placeWithGap(Packet packet, SimRegion region, long to) {
        RandomGenerator random = owner.scheduler.random;
        int length = packet.payloadBytes;
        int start = 0;
        int end = length;
        if (isDivisible(to, length) && random.nextInt(4) > 0) {
            int one = cut(to, length, random.nextInt(Integer.MAX_VALUE));
            int other = cut(to, length, random.nextInt(Integer.MAX_VALUE));
            start = one == other ? 0 : Math.min(one, other);
            end = Math.max(one, other);
        }
        long due = owner.scheduler.soon(LATE_NANOS, LATE_SPREAD_NANOS);
        byte[] payload = packet.payload();
        if (start > 0) {
            writes.post(region, to, payload, 0, start, 0);
        }
        writes.post(region, to + start, payload, start, end - start, due - owner.scheduler.timeline.now());
        if (end < length) {
            writes.post(region, to + end, payload, end, length - end, 0);
        }
        return due;
    }

    private static boolean isDivisible(long address, int length) {
        return length > Long.BYTES || crossesLine(address, length);
    }

    static boolean crossesLine(long address, int length) {
        return address % CACHE_LINE_BYTES + length > CACHE_LINE_BYTES;
    }

    /** Chooses where to divide: at a cache line, or between the aligned words of more than one word. */
    private static int cut(long address, int length, long choice) {
        boolean atLine = crossesLine(address, length) && (length <= Long.BYTES || choice % 2 == 0);
        return cutAt(atLine ? CACHE_LINE_BYTES : Long.BYTES, address, length, choice / 2);
    }

    /** Chooses one of the multiples of a unit that lie inside a range, as an offset into it. */
    static int cutAt(int unit, long address, int length, long choice) {
        int first = unit - (int) (address % unit);
        return first + (int) (choice % ((length - 1 - first) / unit + 1)) * unit;
    }
}
