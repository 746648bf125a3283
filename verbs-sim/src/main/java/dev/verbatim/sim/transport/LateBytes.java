package dev.verbatim.sim.transport;

import dev.verbatim.sim.fabric.Packet;
import dev.verbatim.sim.memory.Protection;
import dev.verbatim.sim.memory.SimRegion;
import dev.verbatim.verbs.Access;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The part of a WRITE that a device holds back until after the rest is visible. */
final class LateBytes {
    private byte[] bytes = {};
    private int count;
    private long address;
    private @Nullable SimRegion region;

    boolean isHolding() {
        return region != null;
    }

    /** Places a packet's payload except for a seeded run of whole words before its last, which it keeps. */
    void placeWithGap(Packet packet, SimRegion target, long to, RandomGenerator random) {
        int words = (packet.payloadBytes - 1) / Long.BYTES;
        int gapStart = random.nextInt(words) * Long.BYTES;
        int gapEnd = random.nextInt(gapStart / Long.BYTES + 1, words + 1) * Long.BYTES;
        placeAround(packet, target, to, gapStart, gapEnd);
    }

    /** Places the start of a payload of more than one word, up to an aligned address, and keeps the rest. */
    void placeTorn(Packet packet, SimRegion target, long to, long choice) {
        int firstCut = Long.BYTES - (int) (to % Long.BYTES);
        int cuts = (packet.payloadBytes - 1 - firstCut) / Long.BYTES + 1;
        placeAround(packet, target, to, firstCut + (int) (choice % cuts) * Long.BYTES, packet.payloadBytes);
    }

    private void placeAround(Packet packet, SimRegion target, long to, int gapStart, int gapEnd) {
        target.write(to, packet.payload(), 0, gapStart);
        target.write(to + gapEnd, packet.payload(), gapEnd, packet.payloadBytes - gapEnd);
        count = gapEnd - gapStart;
        if (bytes.length < count) {
            bytes = new byte[packet.payload().length];
        }
        System.arraycopy(packet.payload(), gapStart, bytes, 0, count);
        address = to + gapStart;
        region = target;
    }

    /** Places what was held back. Returns false if its key has been revoked in the meantime. */
    boolean place(Protection protection, int key, int queuePairNumber) {
        if (region == null) {
            return true;
        }
        region = protection.checkRemote(key, address, count, Access.REMOTE_WRITE, queuePairNumber);
        if (region == null) {
            return false;
        }
        region.write(address, bytes, 0, count);
        region = null;
        return true;
    }

    void drop() {
        region = null;
    }
}
