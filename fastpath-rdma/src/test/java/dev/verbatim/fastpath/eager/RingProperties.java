package dev.verbatim.fastpath.eager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.fastpath.wire.Wire;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** A sender and a receiver joined by a wire that places each write a word at a time, in ascending order. */
class RingProperties {
    private static final int SLOT_BYTES = 96;

    @Property(tries = 300)
    void slotsAreConservedAndNothingButAWholePacketIsEverSeen(
            @ForAll @IntRange(min = 1, max = 6) int slots,
            @ForAll @IntRange(min = 1, max = 3) int rails,
            @ForAll long seed) {
        Wiring ring = new Wiring(slots, rails);
        SplittableRandom random = new SplittableRandom(seed);
        for (int step = 0; step < 600; step++) {
            switch (random.nextInt(10)) {
                case 0 -> ring.scribbleAndAbort(random);
                case 1 -> ring.send(random);
                case 2 -> ring.complete();
                case 3 -> ring.releaseAny(random);
                case 4 -> ring.report();
                case 5 -> ring.applyAnyReport(random);
                default -> ring.placeWord();
            }
            ring.poll();
            ring.assertConserved();
        }
    }

    @Example
    void creditComesOnlyForTheRunAtTheTail() {
        Wiring ring = new Wiring(4, 1);
        SplittableRandom random = new SplittableRandom(1);
        for (int packet = 0; packet < 3; packet++) {
            ring.send(random);
            IntStream.range(0, SLOT_BYTES).forEach(_ -> ring.placeWord());
            ring.poll();
        }

        ring.release(2);
        ring.release(1);
        assertThat(ring.receiver.ledger.owed()).isZero();
        ring.release(0);
        assertThat(ring.receiver.ledger.owed()).isEqualTo(3);
        assertThat(ring.receiver.isReportDue()).isTrue();
    }

    @Example
    void inlinePacketsShareTheFirstSlotUnlessTheDeviceHasYetToReadIt() {
        RingLayout layout = new RingLayout(4, 256);
        RingSender sender = new RingSender(layout, Arena.ofAuto().allocate(layout.bytes(), 8), 1, 64);
        assertThat(sender.begin(56)).isEqualTo(layout.slotOffset(0) + RingLayout.FLAG_BYTES);
        sender.seal(56);
        assertThat(sender.begin(48)).isEqualTo(layout.slotOffset(1) + RingLayout.FLAG_BYTES);
        sender.seal(48);

        sender.completed(1, null);

        assertThat(sender.begin(48)).isEqualTo(layout.slotOffset(0) + RingLayout.FLAG_BYTES);
        assertThat(sender.begin(56)).isEqualTo(layout.slotOffset(2) + RingLayout.FLAG_BYTES);
    }

    @Example
    void aSlotNeedsBothItsCreditAndItsCompletion() {
        RingSender sender = new Wiring(1, 1).sender;
        sender.seal(16);
        sender.credits.apply(Wire.ORIGIN + 1);
        assertThat(sender.hasRoom()).isFalse();
        sender.completed(0, null);
        assertThat(sender.hasRoom()).isTrue();

        sender.seal(16);
        sender.completed(0, null);
        assertThat(sender.hasRoom()).isFalse();
    }

    @Property(tries = 100)
    void everyRunStaysOnOneRailAndEndsWithinTheRing(
            @ForAll @IntRange(min = 1, max = 40) int slots, @ForAll @IntRange(min = 1, max = 8) int rails) {
        RingSender sender = new Wiring(slots, rails).sender;
        for (int slot = 0; slot < slots; slot++) {
            int rail = sender.rail();
            boolean signalled = sender.endsRun();
            sender.seal(16);
            assertThat(signalled || (sender.rail() == rail && slot + 1 < slots)).isTrue();
        }
    }

    private static final class Wiring {
        final RingLayout layout;
        final RingSender sender;
        final RingReceiver receiver;
        final MemorySegment memory;
        final Deque<Write> writes = new ArrayDeque<>();
        final Deque<Write> placed = new ArrayDeque<>();
        final Deque<Integer> uncompleted = new ArrayDeque<>();
        final List<Integer> held = new ArrayList<>();
        final List<Integer> reports = new ArrayList<>();

        /** For each slot taken and not yet credited, oldest first: the slot, or -1 once it is released. */
        final List<Integer> taken = new ArrayList<>();

        int placedBytes;
        int reported = Wire.ORIGIN;

        record Write(int slot, ByteBuffer packet) {}

        Wiring(int slots, int rails) {
            layout = new RingLayout(slots, SLOT_BYTES);
            sender = new RingSender(layout, Arena.ofAuto().allocate(layout.bytes(), 8), rails, 0);
            memory = Arena.ofAuto().allocate(layout.bytes(), 8);
            receiver = new RingReceiver(layout, memory, true);
        }

        /** Fills the next slot with the most dangerous payload: words that are valid flags. */
        void scribbleAndAbort(SplittableRandom random) {
            for (int at = 0; sender.hasRoom() && at < layout.maxPacketBytes(); at += 8) {
                sender.mirror.set(
                        Wire.LONG, sender.begin(layout.maxPacketBytes()) + at, RingLayout.flag(randomLength(random)));
            }
        }

        void send(SplittableRandom random) {
            if (sender.hasRoom()) {
                scribbleAndAbort(random);
                int length = randomLength(random);
                ByteBuffer packet = bytesAt(sender.mirror, sender.begin(length), length);
                writes.add(new Write(sender.seal(length), packet));
            }
        }

        void placeWord() {
            Write write = writes.peek();
            if (write != null) {
                long at = layout.slotOffset(write.slot()) + placedBytes;
                MemorySegment.copy(sender.mirror, at, memory, at, 8);
                placedBytes += 8;
                if (placedBytes == RingLayout.framedBytes(write.packet().capacity())) {
                    placedBytes = 0;
                    placed.add(writes.remove());
                    uncompleted.add(write.slot());
                }
            }
        }

        void complete() {
            if (!uncompleted.isEmpty()) {
                sender.completed(uncompleted.remove(), null);
            }
        }

        void poll() {
            Write expected = placed.poll();
            RingSlot slot = receiver.poll();
            assertThat(slot).isSameAs(expected == null ? null : receiver.slots[expected.slot()]);
            if (expected != null) {
                assertThat(bytesAt(slot.memory(), 0, slot.length)).isEqualTo(expected.packet());
                held.add(expected.slot());
                taken.add(expected.slot());
            }
        }

        void release(int slot) {
            receiver.release(receiver.slots[slot]);
        }

        void releaseAny(SplittableRandom random) {
            if (!held.isEmpty()) {
                int slot = held.remove(/* index */ random.nextInt(held.size()));
                release(slot);
                taken.set(taken.indexOf(slot), -1);
                while (!taken.isEmpty() && taken.getFirst() == -1) {
                    taken.removeFirst();
                }
            }
        }

        void report() {
            reported = receiver.ledger.report();
            reports.add(reported);
        }

        void applyAnyReport(SplittableRandom random) {
            if (!reports.isEmpty()) {
                sender.credits.apply(reports.remove(/* index */ random.nextInt(reports.size())));
            }
        }

        void assertConserved() {
            int behindAGap = taken.size() - held.size();
            int returning = reported - sender.credits.returned();
            assertThat(sender.credits.available()
                            + writes.size()
                            + held.size()
                            + behindAGap
                            + receiver.ledger.owed()
                            + returning)
                    .isEqualTo(layout.slots());
        }

        private int randomLength(SplittableRandom random) {
            return 8 * random.nextInt(1, layout.maxPacketBytes() / 8 + 1);
        }

        private static ByteBuffer bytesAt(MemorySegment memory, long offset, int length) {
            return ByteBuffer.wrap(memory.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE));
        }
    }
}
