package dev.verbatim.cli.platform;

import com.sun.management.OperatingSystemMXBean;
import dev.verbatim.cli.report.Misuse;
import dev.verbatim.cli.report.Units;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The memory that a run needs, or that this process can still have. No limit of the JVM's binds arenas, so a run that
 * is too large would otherwise go on until the kernel killed it.
 *
 * @param bytes all of it
 * @param heapBytes the part on the Java heap
 */
public record Memory(double bytes, double heapBytes) {
    /** What is suggested leaves room for the estimate's error. */
    private static final double SUGGESTED_SHARE = 0.75;

    /** Estimates what this process needs for a run. It must not fall as the ranks or the size grow. */
    @FunctionalInterface
    public interface Estimate {
        Memory of(int ranks, long size);
    }

    /** The value of a flag, and the least that it could be. */
    public record Flag(String name, long value, long least) {
        /** Returns one that the user cannot lower. */
        public static Flag fixed(long value) {
            return new Flag("", value, value);
        }
    }

    /** Returns what the machine, the container, the ulimits and the heap's limit leave. */
    public static Memory available() {
        double resident = figure("/proc/self/status", "VmRSS:").orElse(0) * 1024;
        double bytes = ManagementFactory.getOperatingSystemMXBean() instanceof OperatingSystemMXBean system
                ? system.getTotalMemorySize() + system.getFreeSwapSpaceSize() - resident
                : Double.POSITIVE_INFINITY;
        double free = figure("/proc/meminfo", "MemAvailable:").orElse(Double.POSITIVE_INFINITY)
                + figure("/proc/meminfo", "SwapFree:").orElse(0);
        bytes = Math.min(bytes, free * 1024);
        bytes = Math.min(bytes, Math.min(leftBy("Max data size", "VmData:"), leftBy("Max address space", "VmSize:")));
        return new Memory(Math.max(0, bytes), (double) Runtime.getRuntime().maxMemory());
    }

    /**
     * Refuses a run that needs more than this.
     *
     * @throws Misuse with the flags that would fit
     */
    public void require(Estimate estimate, Flag ranks, Flag size) {
        Memory needed = estimate.of((int) ranks.value, size.value);
        if (holds(needed, 1)) {
            return;
        }
        List<String> cures = new ArrayList<>();
        most(size, value -> estimate.of((int) ranks.value, value))
                .ifPresent(value -> cures.add(size.name + " " + spelt(value)));
        most(ranks, value -> estimate.of((int) value, size.value))
                .ifPresent(value -> cures.add(ranks.name + " " + value));
        if (cures.isEmpty()) {
            most(ranks, value -> estimate.of((int) value, size.least))
                    .ifPresent(
                            value -> cures.add(ranks.name + " " + value + " " + size.name + " " + spelt(size.least)));
        }
        String lack = needed.bytes > bytes
                ? Units.bytes(needed.bytes) + " of memory, but " + Units.bytes(bytes) + " are available"
                : Units.bytes(needed.heapBytes) + " of memory on the Java heap, but its limit is "
                        + Units.bytes(heapBytes) + " (raise it with JAVA_OPTS=-Xmx...)";
        throw new Misuse("the run needs about " + lack + "; "
                + (cures.isEmpty() ? "no size would fit with these flags" : String.join(" or ", cures) + " would fit"));
    }

    private boolean holds(Memory needed, double share) {
        return needed.bytes <= share * bytes && needed.heapBytes <= share * heapBytes;
    }

    private OptionalLong most(Flag flag, LongFunction<Memory> needed) {
        long fits = flag.least - 1;
        for (long fails = flag.value; fails - fits > 1; ) {
            long middle = fits + (fails - fits) / 2;
            if (holds(needed.apply(middle), SUGGESTED_SHARE)) {
                fits = middle;
            } else {
                fails = middle;
            }
        }
        return fits < flag.least ? OptionalLong.empty() : OptionalLong.of(fits);
    }

    /** Rounds a size down to what a person would type. */
    private static String spelt(long size) {
        return size >= 1 << 20 ? (size >> 20) + "MiB" : size >= 1 << 10 ? (size >> 10) + "KiB" : Long.toString(size);
    }

    private static double leftBy(String limit, String usedKib) {
        return figure("/proc/self/limits", limit).orElse(Double.POSITIVE_INFINITY)
                - figure("/proc/self/status", usedKib).orElse(0) * 1024;
    }

    /** Returns the number after a label, unless there is none or the system is not Linux. */
    private static OptionalDouble figure(String file, String label) {
        try {
            Matcher line = Pattern.compile("(?m)^" + label + "\\s*(\\d+)")
                    .matcher(Files.readString(Path.of(file), StandardCharsets.ISO_8859_1));
            return line.find() ? OptionalDouble.of(Double.parseDouble(line.group(1))) : OptionalDouble.empty();
        } catch (IOException absent) {
            return OptionalDouble.empty();
        }
    }
}
