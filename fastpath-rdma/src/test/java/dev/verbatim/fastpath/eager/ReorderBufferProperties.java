package dev.verbatim.fastpath.eager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.verbatim.fastpath.wire.ProtocolViolation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class ReorderBufferProperties {
    @Property(tries = 100)
    void itemsLeaveInOrderAcrossBothWraps(
            @ForAll @IntRange(min = 1, max = 9) int capacity, @ForAll boolean atZero, @ForAll long seed) {
        int origin = atZero ? -20 : Integer.MAX_VALUE - 20;
        ReorderBuffer buffer = new ReorderBuffer(capacity, origin);
        for (int base = 0; base < 50; base += capacity) {
            List<Integer> ordered = IntStream.range(base, base + capacity)
                    .mapToObj(ahead -> origin + ahead)
                    .toList();
            List<Integer> shuffled = new ArrayList<>(ordered);
            Collections.shuffle(shuffled, new SplittableRandom(seed + base));
            List<Integer> advanced = new ArrayList<>();
            for (int sequence : shuffled) {
                buffer.check(sequence);
                Packet packet = new Packet();
                packet.sequence = sequence;
                buffer.put(sequence, packet);
                Stream.generate(buffer::advance)
                        .takeWhile(Objects::nonNull)
                        .forEach(next -> advanced.add(next.sequence));
            }

            assertThat(advanced).isEqualTo(ordered);
            for (int refused : List.of(ordered.getFirst() - 1, ordered.getLast(), ordered.getLast() + 1)) {
                assertThatThrownBy(() -> buffer.check(refused)).isInstanceOf(ProtocolViolation.class);
            }
            ordered.forEach(_ -> buffer.removeFirst());
        }
    }
}
