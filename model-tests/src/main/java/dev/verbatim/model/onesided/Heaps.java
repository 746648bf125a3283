package dev.verbatim.model.onesided;

import static dev.verbatim.model.onesided.SequentialMemory.expect;
import static dev.verbatim.model.onesided.SequentialMemory.pattern;
import static dev.verbatim.model.onesided.SequentialMemory.zeros;

import dev.verbatim.onesided.Sharing;
import dev.verbatim.onesided.SymmetricHeap;
import dev.verbatim.sim.fault.Fault;
import dev.verbatim.verbs.VerbsException;
import dev.verbatim.verbs.VerbsException.Reason;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** The life of one symmetric heap. Any placement of blocks is legal that is aligned, apart and the same on all ranks. */
final class Heaps {
    private final RankThreads rankThreads;
    private final SymmetricHeap[] heaps;
    private final TreeMap<Long, Long> blocks = new TreeMap<>();
    private final SplittableRandom random;
    private final int bytes;
    private final Runnable onWindowInDoubt;

    private Heaps(RankThreads rankThreads, int salt, Runnable onWindowInDoubt) {
        this.rankThreads = rankThreads;
        this.onWindowInDoubt = onWindowInDoubt;
        heaps = new SymmetricHeap[rankThreads.shape.ranks()];
        random = new SplittableRandom(salt);
        bytes = random.nextInt(1, rankThreads.shape.sideBytes() + 1);
    }

    static void carve(RankThreads rankThreads, Step.Carve step, Runnable onWindowInDoubt) {
        new Heaps(rankThreads, step.salt(), onWindowInDoubt).run(step.sharing(), step.calls());
    }

    private void run(Sharing sharing, int calls) {
        boolean canShare =
                ranks().allMatch(one -> ranks().allMatch(other -> !areNeighbours(one, other) || hasDirectory(one)));
        if (rankThreads.shape.firehosesTakeAllRoom() || (sharing == Sharing.ON && !canShare)) {
            Reason reason = rankThreads.shape.firehosesTakeAllRoom() ? Reason.PIN_LIMIT : Reason.NOT_SUPPORTED;
            rankThreads.meet(member -> expectRefusal(member, reason, sharing));
            return;
        }
        rankThreads.meet(member -> {
            SymmetricHeap heap = member.world.createHeap(bytes, sharing);
            heaps[member.rank] = heap;
            ranks().forEach(other -> {
                boolean shares = sharing != Sharing.OFF
                        && areNeighbours(member.rank, other)
                        && hasDirectory(member.rank)
                        && hasDirectory(other);
                Expect.that(
                        heap.isSharedWith(other) == (shares || other == member.rank),
                        "isSharedWith(" + other + ") is wrong");
            });
        });
        for (int call = 0; call < calls; call++) {
            if (random.nextInt(6) == 0) {
                misuse();
            } else if (random.nextInt(8) == 0) {
                int culprit = rankThreads.rank(random.nextInt(12));
                int odd = random.nextInt(4);
                try {
                    mismatch(culprit, odd);
                } finally {
                    // If damage hides the mismatch from a rank whose call is to close the window, that is freed.
                    if (odd == 3 && rankThreads.losses.isDamaged()) {
                        onWindowInDoubt.run();
                    }
                }
            } else if (blocks.isEmpty() || random.nextInt(5) < 3) {
                allocate(
                        random.nextLong(1, 2 + bytes / random.nextInt(1, 5)),
                        random.nextBoolean() ? Long.BYTES : 1L << random.nextInt(13));
            } else {
                free(List.copyOf(blocks.keySet()).get(random.nextInt(blocks.size())));
            }
        }
        rankThreads.meet(Member::barrier);
        rankThreads.onAll(member -> blocks.forEach((offset, size) -> expect(
                "a block",
                contents(member.rank, offset, size),
                heaps[member.rank].local().asSlice(offset, size))));
        if (!blocks.isEmpty()) {
            publish(rankThreads.rank(random.nextInt(12)), blocks.firstKey());
        }
        rankThreads.meet(member -> {
            SymmetricHeap heap = heaps[member.rank];
            heap.close();
            Expect.refusal(IllegalStateException.class, () -> heap.allocate(1), "has been freed");
            Expect.refusal(IllegalStateException.class, () -> heap.free(0), "has been freed");
        });
    }

    /** Each rank reports its own failure first, and on one that may be a fault's. */
    private void expectRefusal(Member member, Reason reason, Sharing sharing) {
        try {
            Expect.failure(reason, () -> member.world.createHeap(bytes, sharing));
        } catch (VerbsException other) {
            if (other.reason() != Reason.OUT_OF_RESOURCES
                    || !rankThreads.stage.hasStruck(Fault.SETUP_FAILURE::equals)) {
                throw other;
            }
        }
    }

    private void allocate(long size, long alignment) {
        if (!hasRoom(size, alignment)) {
            rankThreads.meet(member -> Expect.failure(
                    Reason.OUT_OF_RESOURCES, () -> heaps[member.rank].allocate(size, alignment), "no room"));
            return;
        }
        long[] offsets = new long[heaps.length];
        rankThreads.meet(member -> {
            SymmetricHeap heap = heaps[member.rank];
            offsets[member.rank] = alignment == Long.BYTES ? heap.allocate(size) : heap.allocate(size, alignment);
            expect("a new block", zeros(size), heap.local().asSlice(offsets[member.rank], size));
        });
        long offset = offsets[0];
        Map.Entry<Long, Long> below = blocks.lowerEntry(offset + size);
        Expect.that(
                Arrays.stream(offsets).allMatch(each -> each == offset)
                        && offset % alignment == 0
                        && (below == null || below.getKey() + below.getValue() <= offset),
                size + " bytes aligned to " + alignment + " were put at " + Arrays.toString(offsets) + " beside "
                        + blocks);
        blocks.put(offset, size);
        // This stays in flight, so a free must complete it before the block is zeroed again.
        rankThreads.onAll(
                member -> heaps[member.rank].startPut(member.next(), offset, contents(member.next(), offset, size)));
    }

    private void free(long offset) {
        rankThreads.meet(member -> {
            heaps[member.rank].free(offset);
            member.checkAllComplete();
        });
        blocks.remove(offset);
    }

    private void misuse() {
        long stray = random.nextLong(bytes);
        long size = random.nextInt(2);
        long alignment = size == 0 ? 1 : new long[] {0, 24, 8192, Long.MIN_VALUE}[random.nextInt(4)];
        boolean frees = random.nextBoolean() && !blocks.containsKey(stray);
        rankThreads.meet(member -> {
            SymmetricHeap heap = heaps[member.rank];
            Expect.refusal(
                    IllegalArgumentException.class,
                    frees ? () -> heap.free(stray) : () -> heap.allocate(size, alignment));
        });
    }

    /** One rank gives another argument than the rest, or names another window. */
    private void mismatch(int culprit, int call) {
        rankThreads.meet(member -> {
            SymmetricHeap heap = heaps[member.rank];
            int odd = member.rank == culprit ? 1 : 0;
            Mistakes.expectMismatch(
                    rankThreads,
                    member,
                    switch (call) {
                        case 0 -> () -> heap.allocate(1 + odd);
                        case 1 -> () -> heap.allocate(1, 1 + odd);
                        case 2 -> () -> heap.free(odd);
                        default -> (odd == 1 ? member.window() : heap)::close;
                    });
        });
    }

    /** A rank that waits for a flag sees it as soon as the put is complete, by the device or by a plain copy. */
    private void publish(int origin, long flag) {
        int waiter = rankThreads.rank(origin + 1);
        byte value = (byte) ~contents(waiter, flag, 1).get(ValueLayout.JAVA_BYTE, 0);
        AtomicLong sent = new AtomicLong();
        AtomicLong seen = new AtomicLong();
        rankThreads.onAll(member -> {
            SymmetricHeap heap = heaps[member.rank];
            if (member.rank == origin) {
                member.host.sleep(Duration.ofMillis(5));
                heap.put(waiter, flag, MemorySegment.ofArray(new byte[] {value}));
                sent.set(member.host.nanoTime());
            } else if (member.rank == waiter) {
                boolean set = member.world.progressUntil(
                        () -> heap.local().get(ValueLayout.JAVA_BYTE, flag) == value, rankThreads.timeout);
                seen.set(set ? member.host.nanoTime() : Long.MAX_VALUE);
            }
        });
        Expect.that(seen.get() - sent.get() < Cutoff.PAUSES.toNanos(), "progressUntil saw a flag late, or never");
    }

    private boolean hasRoom(long size, long alignment) {
        long start = 0;
        for (Map.Entry<Long, Long> block : blocks.entrySet()) {
            if (start + size <= block.getKey()) {
                return true;
            }
            start = Math.ceilDiv(block.getKey() + block.getValue(), alignment) * alignment;
        }
        return start + size <= bytes;
    }

    private static MemorySegment contents(int rank, long offset, long size) {
        return pattern(offset << Byte.SIZE | rank, size);
    }

    private boolean areNeighbours(int one, int other) {
        return one != other && rankThreads.shareHost(one, other);
    }

    private boolean hasDirectory(int rank) {
        return Files.isDirectory(rankThreads.stage.sharedDirectory(rank));
    }

    private IntStream ranks() {
        return IntStream.range(0, heaps.length);
    }
}
