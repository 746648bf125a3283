package dev.verbatim.sim.schedule;

import static java.util.Objects.requireNonNull;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.fault.Faults;
import dev.verbatim.sim.fault.Injection;
import dev.verbatim.sim.trace.Note;
import dev.verbatim.sim.trace.TraceRecorder;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Decides which opportunities a fault strikes. Each decision is a hash of the seed, the kind and the opportunity's
 * number, and draws on no shared generator, so a run that scripts the faults of a random one takes the same course.
 */
public final class Injector {

    private static final class FaultState {
        final long salt;
        final Set<Long> scripted = new HashSet<>();

        @Nullable
        FaultSchedule schedule;

        long opportunities;
        long strikes;
        long withheld;

        /** Random strikes that have fallen due. One that cannot be survived now waits for a later opportunity. */
        int due;

        FaultState(long salt) {
            this.salt = salt;
        }
    }

    private final Map<Fault, FaultState> states = new EnumMap<>(Fault.class);
    private final List<Injection> struck = new ArrayList<>();
    private final TraceRecorder recorder;
    private final Faults faults;
    private final boolean armed;
    private boolean hadFullTimeout;

    Injector(Conditions conditions, TraceRecorder recorder) {
        this.recorder = recorder;
        this.faults = conditions.faults();
        arm(conditions.schedule().seed(), conditions.census());
        this.armed = !states.isEmpty();
    }

    /** Starts afresh, as for a new run with that seed. */
    void arm(long seed, @Nullable Map<Fault, Long> census) {
        states.clear();
        struck.clear();
        hadFullTimeout = false;
        for (Fault fault : faults.random()) {
            stateOf(seed, fault).schedule =
                    new FaultSchedule(seed, fault, faults.random().size() == 1, census);
        }
        faults.scripted()
                .forEach(injection -> stateOf(seed, injection.fault()).scripted.add(injection.opportunity()));
    }

    /** Returns whether a seed spreads its faults over the run, and so would profit from a pilot run that counts. */
    public static boolean wantsCensus(long seed, Faults faults) {
        return FaultSchedule.spreads(seed) && !faults.random().isEmpty();
    }

    /** Returns whether a second run, which spreads the faults over a pilot's census, would add enough to the pilot. */
    public static boolean wantsSecondRun(long seed, Map<Fault, Long> census) {
        return FaultSchedule.isWorthSpreading(seed, census);
    }

    /** Returns the most random strikes of a kind. Those that can cost a timeout are rationed, or no deadline would be safe. */
    public static int budget(Fault fault) {
        return switch (fault) {
            case PACKET_LOSS, DUPLICATION, REORDERING -> 10;
            case DELAY,
                    LATE_DMA,
                    LATE_COMPLETION,
                    TORN_PLACEMENT,
                    THREAD_PAUSE,
                    CLOCK_SKEW,
                    LATE_VISIBILITY,
                    TORN_READ,
                    SPLIT_ATOMIC -> 100;
            case PARTITION, PORT_FLAP, QUEUE_PAIR_ERROR, DEVICE_ERROR, HOST_CRASH, SETUP_FAILURE, ADDRESS_CHANGE -> 1;
            case HOST_PAUSE -> 3;
            case ONE_WAY_PARTITION, REPEATED_PARTITION, REPEATED_CRASH -> 5;
        };
    }

    private FaultState stateOf(long seed, Fault fault) {
        return states.computeIfAbsent(fault, _ -> new FaultState(mix(salt(seed, fault))));
    }

    static long salt(long seed, Fault fault) {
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
        long nanos = propose(fault);
        if (nanos > 0) {
            confirm(fault, host, nanos);
        }
        return nanos;
    }

    /** Counts an opportunity as {@link #strike} does, but leaves it to the caller to {@link #confirm} the strike. */
    public long propose(Fault fault) {
        FaultState its = armed ? states.get(fault) : null;
        return its == null ? 0 : roll(its, fault);
    }

    private static long roll(FaultState its, Fault fault) {
        long opportunity = ++its.opportunities;
        its.due += its.schedule != null && its.schedule.isDue(opportunity) ? 1 : 0;
        if (its.due == 0 && (its.scripted.isEmpty() || !its.scripted.contains(opportunity))) {
            return 0;
        }
        // Every order of magnitude is as likely as any other.
        SplittableRandom size = new SplittableRandom(mix(its.salt + opportunity));
        int bits = fault.isSurvivable()
                ? size.nextInt(8, 20)
                : fault == Fault.HOST_PAUSE ? size.nextInt(30, 33) : size.nextInt(20, 31);
        return size.nextLong(1L << bits, 2L << bits);
    }

    /** Records the strike that was just proposed, perhaps cut shorter. */
    public void confirm(Fault fault, String host, long nanos) {
        FaultState its = requireNonNull(states.get(fault));
        its.due = Math.max(0, its.due - 1);
        its.strikes++;
        struck.add(new Injection(fault, its.opportunities));
        if (recorder.isOn()) {
            recorder.note(host, Note.Kind.FAULT, struck.getLast() + (lasts(fault) ? " for " + nanos + " ns" : ""));
        }
    }

    /** Records that a queue pair's settings rule out the strike that was just proposed. */
    public void withhold(Fault fault) {
        requireNonNull(states.get(fault)).withheld++;
    }

    /** Returns whether a fault may still cost a queue pair the whole of a long timeout, as one in each run may. */
    public boolean allowsFullTimeout() {
        boolean first = !hadFullTimeout;
        hadFullTimeout = true;
        return first;
    }

    private static boolean lasts(Fault fault) {
        return switch (fault) {
            case PACKET_LOSS, DUPLICATION, QUEUE_PAIR_ERROR, DEVICE_ERROR, SETUP_FAILURE, CLOCK_SKEW, ADDRESS_CHANGE ->
                false;
            default -> true;
        };
    }

    /** Returns the counts of each kind that was asked for. */
    public Map<Fault, FaultCount> counts() {
        Map<Fault, FaultCount> counts = new EnumMap<>(Fault.class);
        states.forEach((fault, its) -> counts.put(fault, new FaultCount(its.opportunities, its.strikes, its.withheld)));
        return counts;
    }

    public List<Injection> struck() {
        return List.copyOf(struck);
    }
}
