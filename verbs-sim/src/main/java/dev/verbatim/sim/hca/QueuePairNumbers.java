package dev.verbatim.sim.hca;

import dev.verbatim.sim.transport.SimQueuePair;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the queue pairs of all devices as untidily as real ones do: with all 24 bits, soon again after a close, and the
 * same on two devices. Two that may well be each other's peer never share a number, or mixing them up would go unnoticed.
 */
public final class QueuePairNumbers {
    private static final int FIRST_NUMBER = 2;
    private static final int MULTICAST_NUMBER = 0xFF_FFFF;
    private static final int REMEMBERED = 8;

    /** The queue pair that was a device's {@code ordinal}th, from 0. */
    private static final class Holder {
        final Hca hca;
        final int ordinal;
        final SimQueuePair queuePair;

        @Nullable
        Holder next;

        Holder(Hca hca, int ordinal, SimQueuePair queuePair) {
            this.hca = hca;
            this.ordinal = ordinal;
            this.queuePair = queuePair;
        }
    }

    private final RandomGenerator random;
    private final IntSupplier hosts;
    private final int[] recent = new int[REMEMBERED];
    private @Nullable Holder[] buckets = new Holder[16];
    private int created;
    private int size;

    public QueuePairNumbers(RandomGenerator random, IntSupplier hosts) {
        this.random = random;
        this.hosts = hosts;
    }

    SimQueuePair add(Hca hca, IntFunction<SimQueuePair> factory) {
        int number = switch (random.nextInt(4)) {
            case 0, 1 -> hca.lastFreedNumber != 0 ? hca.lastFreedNumber : recentNumber();
            case 2 -> recentNumber();
            default -> 0;
        };
        while (number == 0 || !isFree(number, hca)) {
            number = random.nextInt(FIRST_NUMBER, MULTICAST_NUMBER);
        }
        SimQueuePair queuePair = factory.apply(number);
        hca.lastFreedNumber = number == hca.lastFreedNumber ? 0 : hca.lastFreedNumber;
        recent[created++ % REMEMBERED] = number;
        if (++size > buckets.length) {
            grow();
        }
        link(new Holder(hca, hca.queuePairsCreated++, queuePair));
        return queuePair;
    }

    private int recentNumber() {
        return created == 0 ? 0 : recent[random.nextInt(Math.min(created, REMEMBERED))];
    }

    private boolean isFree(int number, Hca hca) {
        for (Holder other = buckets[bucketOf(number)]; other != null; other = other.next) {
            if (other.queuePair.number() == number && !mayShare(other, hca)) {
                return false;
            }
        }
        return true;
    }

    // Programs pair queue pairs in the order of their creation, or many with one device's first, and seldom within a
    // host.
    private boolean mayShare(Holder other, Hca hca) {
        int ordinal = hca.queuePairsCreated;
        return !other.hca.equals(hca)
                && (other.queuePair.hasPeer()
                        || (other.hca.host.equals(hca.host) && hosts.getAsInt() > 1)
                        || (other.ordinal != ordinal && other.ordinal > 0 && ordinal > 0));
    }

    @SuppressWarnings("ReferenceEquality") // Devices have identity.
    @Nullable
    SimQueuePair find(Hca hca, int number) {
        for (Holder holder = buckets[bucketOf(number)]; holder != null; holder = holder.next) {
            if (holder.hca == hca && holder.queuePair.number() == number) {
                return holder.queuePair;
            }
        }
        return null;
    }

    void remove(Hca hca, int number) {
        Holder chain = buckets[bucketOf(number)];
        buckets[bucketOf(number)] = null;
        relink(chain, holder -> !holder.hca.equals(hca) || holder.queuePair.number() != number);
        hca.lastFreedNumber = number;
        size--;
    }

    private void grow() {
        @Nullable Holder[] old = buckets;
        buckets = new Holder[2 * old.length];
        for (Holder chain : old) {
            relink(chain, _ -> true);
        }
    }

    private void relink(@Nullable Holder chain, Predicate<Holder> kept) {
        for (Holder holder = chain; holder != null; ) {
            Holder next = holder.next;
            if (kept.test(holder)) {
                link(holder);
            }
            holder = next;
        }
    }

    private void link(Holder holder) {
        int bucket = bucketOf(holder.queuePair.number());
        holder.next = buckets[bucket];
        buckets[bucket] = holder;
    }

    private int bucketOf(int number) {
        return number & (buckets.length - 1);
    }
}
