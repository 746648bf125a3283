package dev.verbatim.model.episode;

import dev.verbatim.model.chain.Generator;
import dev.verbatim.model.channel.MemoryKind;

/**
 * Work that one end starts without waiting, as far as there is room.
 *
 * @param small messages that fit a packet
 * @param large messages that do not, spread among those
 * @param reads of the peer's exposed memory
 */
record Load(int small, int large, int reads, MemoryKind source) {
    static Load draw(Generator generator) {
        return new Load(
                generator.pick(0, 0, 1, 3, 20, 120),
                generator.pick(0, 0, 0, 1, 3),
                generator.pick(0, 0, 0, 2),
                generator.pick(MemoryKind.values()));
    }

    boolean hasMessages() {
        return small + large > 0;
    }

    void put(Line line) {
        int packet = line.channel.maxClaimBytes();
        for (int index = 0; index < Math.max(small, large); index++) {
            if (index < small) {
                line.trySend(index == 2 || index == 11 ? packet : 5 * index % 24, source);
            }
            if (index < large) {
                line.trySend(packet + 1 + 1500 * index, source);
            }
        }
        for (int index = 0; index < reads; index++) {
            line.tryRead(index == 0 ? EndpointActor.EXPOSED.length() : 8);
        }
    }
}
