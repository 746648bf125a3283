package dev.verbatim.sim.schedule;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.sim.trace.Journal;
import dev.verbatim.sim.trace.Note;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * Decides which opportunities a fault strikes. Each decision is a hash of the seed, the kind and the opportunity's
 * number, and draws on no shared generator, so a run that scripts the faults of a random one takes the same course.
 */
public final class Injector {
    private static final int SHORTEST_HOLD_BITS = 8;
    private static final int LONGEST_HOLD_BITS = 20;
    private static final int SHORTEST_OUTAGE_BITS = 20;
    private static final int LONGEST_OUTAGE_BITS = 31;

    private static final class Dice {
        final long salt;
        final Set<Long> scripted = new HashSet<>();
        long oddsMask;
        int strikesLeft;
        long opportunities;

        Dice(long salt) {
            this.salt = salt;
        }
    }

    private final Map<Fault, Dice> dice = new EnumMap<>(Fault.class);
    private final List<Injection> struck = new ArrayList<>();
    private final Journal journal;
    private final boolean armed;

    Injector(long seed, Faults faults, Journal journal) {
        this.journal = journal;
        for (Fault fault : faults.random()) {
            SplittableRandom choice = new SplittableRandom(salt(seed, fault));
            // Leaving kinds out lets the others reach states that they would mask. A kind asked for alone always
            // occurs.
            if (choice.nextInt(12) < (fault.isSurvivable() ? 8 : 3)
                    || faults.random().size() == 1) {
                Dice its = diceOf(seed, fault);
                its.oddsMask = (1L << (fault.isSurvivable() ? choice.nextInt(1, 9) : choice.nextInt(4, 10))) - 1;
                its.strikesLeft = budget(fault);
            }
        }
        faults.scripted()
                .forEach(injection -> diceOf(seed, injection.fault()).scripted.add(injection.opportunity()));
        this.armed = !dice.isEmpty();
    }

    // Each fault that can cost an acknowledgement timeout is rationed, or no deadline would be safe.
    private static int budget(Fault fault) {
        return switch (fault) {
            case PACKET_LOSS, DUPLICATION, REORDERING -> 10;
            case DELAY, LATE_DMA, LATE_COMPLETION, TORN_PLACEMENT, THREAD_PAUSE -> 100;
            case PARTITION, PORT_FLAP, QUEUE_PAIR_ERROR, DEVICE_ERROR, HOST_CRASH, SETUP_FAILURE -> 1;
        };
    }

    private Dice diceOf(long seed, Fault fault) {
        return dice.computeIfAbsent(fault, _ -> new Dice(mix(salt(seed, fault))));
    }

    private static long salt(long seed, Fault fault) {
        return mix(seed) + fault.name().hashCode();
    }

    /** Scrambles a number, so that neighbouring inputs give unrelated outputs. */
    public static long mix(long value) {
        long bits = (value ^ (value >>> 31)) * 0x9E37_79B9_7F4A_7C15L + 1;
        bits = (bits ^ (bits >>> 29)) * 0xD6E8_FEB8_6659_FD93L;
        return bits ^ (bits >>> 32);
    }

    public boolean isArmed() {
        return armed;
    }

    /** Counts an opportunity on a host. Returns 0 if it passes, or else for how many nanoseconds the fault lasts. */
    public long strike(Fault fault, String host) {
        Dice its = armed ? dice.get(fault) : null;
        return its == null ? 0 : roll(its, fault, host);
    }

    private long roll(Dice its, Fault fault, String host) {
        long opportunity = ++its.opportunities;
        long roll = mix(its.salt + opportunity);
        if (its.strikesLeft > 0 && (roll & its.oddsMask) == 0) {
            its.strikesLeft--;
        } else if (its.scripted.isEmpty() || !its.scripted.contains(opportunity)) {
            return 0;
        }
        // Every order of magnitude is as likely as any other.
        SplittableRandom size = new SplittableRandom(roll);
        int bits = fault.isSurvivable()
                ? size.nextInt(SHORTEST_HOLD_BITS, LONGEST_HOLD_BITS)
                : size.nextInt(SHORTEST_OUTAGE_BITS, LONGEST_OUTAGE_BITS);
        long nanos = size.nextLong(1L << bits, 2L << bits);
        struck.add(new Injection(fault, opportunity));
        if (journal.isOn()) {
            journal.note(host, Note.Kind.FAULT, struck.getLast() + (lasts(fault) ? " for " + nanos + " ns" : ""));
        }
        return nanos;
    }

    private static boolean lasts(Fault fault) {
        return switch (fault) {
            case PACKET_LOSS, DUPLICATION, QUEUE_PAIR_ERROR, DEVICE_ERROR, SETUP_FAILURE -> false;
            default -> true;
        };
    }

    public List<Injection> struck() {
        return List.copyOf(struck);
    }
}
