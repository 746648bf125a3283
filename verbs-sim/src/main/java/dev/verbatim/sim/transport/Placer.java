package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.memory.PostedWrites;
import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.memory.SimRegion;
import dev.verbatim.sim.profile.Placement;
import dev.verbatim.sim.schedule.Scheduler;
import java.util.random.RandomGenerator;

/** Decides in which parts, and how late, what one queue pair receives or fetches reaches memory. */
final class Placer implements Protection.Sink {
    static final int CACHE_LINE_BYTES = 64;

    private static final long LATE_NANOS = 300;
    private static final int LATE_SPREAD_NANOS = 2048;

    private final SimQueuePair owner;
    private final Scheduler scheduler;
    private final PostedWrites writes;
    private boolean last;
    private boolean answered;
    private long placedAtNanos;

    Placer(SimQueuePair owner) {
        this.owner = owner;
        this.scheduler = owner.scheduler;
        this.writes = owner.device.protection().writes;
    }

    /** Returns until when an acknowledgement must wait. Only {@code LATE_VISIBILITY} lets it go ahead of the bytes. */
    long placedAtNanos() {
        return placedAtNanos;
    }

    /** Readies it for the payload of a packet. */
    Placer of(Packet packet) {
        last = packet.last;
        answered = packet.kind.isRequest();
        if (writes.isStalled() && (packet.kind != Packet.Kind.WRITE || packet.hasImmediate)) {
            writes.land();
        }
        return this;
    }

    void placeWrite(Packet packet, SimRegion region, long to) {
        boolean clear = writes.isClear();
        if (!packet.last && clear && !isRelaxed(region)) {
            packet.writePayload(region, to);
            return;
        }
        long stallNanos = packet.last && !packet.hasImmediate
                ? scheduler.faults.strike(Fault.LATE_VISIBILITY, owner.hostName())
                : 0;
        if (stallNanos > 0) {
            writes.stall(stallNanos);
        }
        of(packet).write(region, to, packet.payload(), 0, packet.payloadBytes);
    }

    @Override
    public void write(SimRegion region, long to, byte[] bytes, int position, int count) {
        boolean clear = writes.isClear();
        boolean relaxed = isRelaxed(region);
        if (relaxed && (last || scheduler.random.nextBoolean())) {
            writeWithGap(region, to, bytes, position, count);
            return;
        }
        long nanos = !relaxed && last && clear && isDivisible(to, count) ? tear() : 0;
        int cut = nanos > 0 ? cut(to, count, nanos) : count;
        writes.post(region, to, bytes, position, cut, 0);
        if (nanos > 0) {
            writes.postRest(region, to + cut, bytes, position + cut, count - cut, nanos);
            placedAtNanos = Math.max(placedAtNanos, scheduler.timeline.after(nanos));
        }
    }

    private long tear() {
        return answered
                ? owner.packetFaults.strikeResponder(Fault.TORN_PLACEMENT)
                : scheduler.faults.strike(Fault.TORN_PLACEMENT, owner.hostName());
    }

    // What has been acknowledged keeps its order, unless the program has asked otherwise.
    private boolean isRelaxed(SimRegion region) {
        return region.relaxed || (owner.device.profile().placement() == Placement.OUT_OF_ORDER && !writes.isStalled());
    }

    /** Holds back a seeded run of the bytes: all of them, their start, their end, or a part between. */
    private void writeWithGap(SimRegion region, long to, byte[] bytes, int position, int count) {
        RandomGenerator random = scheduler.random;
        int start = 0;
        int end = count;
        if (isDivisible(to, count)) {
            int one = cut(to, count, random.nextInt(Integer.MAX_VALUE));
            int other = cut(to, count, random.nextInt(Integer.MAX_VALUE));
            start = one == other || random.nextInt(4) == 0 ? 0 : Math.min(one, other);
            end = random.nextInt(4) == 0 ? count : Math.max(one, other);
        }
        long due = scheduler.soon(LATE_NANOS, LATE_SPREAD_NANOS);
        if (start > 0) {
            writes.post(region, to, bytes, position, start, 0);
        }
        writes.post(region, to + start, bytes, position + start, end - start, due - scheduler.timeline.now());
        if (end < count) {
            writes.post(region, to + end, bytes, position + end, count - end, 0);
        }
        placedAtNanos = Math.max(placedAtNanos, due);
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
