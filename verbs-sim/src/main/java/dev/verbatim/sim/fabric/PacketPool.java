package dev.verbatim.sim.fabric;

import java.util.Arrays;

/** The packets of a fabric. Spare ones are kept by number, since storing a reference runs the collector's barrier. */
final class PacketPool {
    static final int NOT_POOLED = -1;

    private final Fabric fabric;
    private Packet[] packets = {};
    private int[] spare = {};
    private int spareCount;
    private int size;

    PacketPool(Fabric fabric) {
        this.fabric = fabric;
    }

    Packet take() {
        return spareCount > 0 ? packets[spare[--spareCount]] : create();
    }

    private Packet create() {
        if (size == packets.length) {
            packets = Arrays.copyOf(packets, 2 * size + 2);
            spare = new int[packets.length];
        }
        packets[size] = new Packet(fabric, size);
        return packets[size++];
    }

    void giveBack(Packet packet) {
        if (packet.poolNumber != NOT_POOLED) {
            packet.forgetSource();
            spare[spareCount++] = packet.poolNumber;
        }
    }

    void readSources() {
        for (int number = 0; number < size; number++) {
            packets[number].readSource();
        }
    }
}
