package dev.verbatim.sim;

import dev.verbatim.sim.fault.Fault;
import dev.verbatim.sim.schedule.FaultCount;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Says which of the faults that were asked for never struck, and why. */
final class MissedFaults {
    private MissedFaults() {}

    /** Returns a line for each reason. */
    static List<String> describe(Map<Fault, FaultCount> counts) {
        Map<String, List<Fault>> byReason = new LinkedHashMap<>();
        counts.forEach((fault, count) -> {
            if (count.strikes() == 0 || count.withheld() > 0) {
                byReason.computeIfAbsent(reason(fault, count), _ -> new ArrayList<>())
                        .add(fault);
            }
        });
        return byReason.entrySet().stream()
                .map(entry -> entry.getValue().stream().map(Fault::name).collect(Collectors.joining(", ")) + " "
                        + entry.getKey())
                .toList();
    }

    private static String reason(Fault fault, FaultCount count) {
        if (count.withheld() > 0) {
            return (count.strikes() == 0 ? "never struck: withheld, as" : "struck only in part: withheld where")
                    + " a queue pair's retry count or acknowledgement timeout could not survive it";
        }
        return "never struck: "
                + (count.opportunities() > 0
                        ? "no seed picked one of its few opportunities; run more seeds"
                        : lack(fault));
    }

    private static String lack(Fault fault) {
        return switch (fault) {
            case PACKET_LOSS,
                    DUPLICATION,
                    DELAY,
                    REORDERING,
                    PARTITION,
                    PORT_FLAP,
                    QUEUE_PAIR_ERROR,
                    DEVICE_ERROR,
                    ONE_WAY_PARTITION,
                    REPEATED_PARTITION,
                    ADDRESS_CHANGE,
                    LATE_DMA -> "no packet crossed the fabric";
            case LATE_COMPLETION -> "no request completed";
            case TORN_PLACEMENT, LATE_VISIBILITY, TORN_READ, SPLIT_ATOMIC ->
                "the program did no WRITE, READ or atomic that it could strike";
            case THREAD_PAUSE, HOST_PAUSE -> "no thread posted, polled or took a lock";
            case HOST_CRASH, REPEATED_CRASH -> "no packet reached a host that runs only daemons";
            case SETUP_FAILURE -> "nothing was opened on a simulated host";
            case CLOCK_SKEW -> "no host was added";
        };
    }
}
