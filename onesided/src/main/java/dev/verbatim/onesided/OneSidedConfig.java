package dev.verbatim.onesided;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.fastpath.text.SettingSources;
import dev.verbatim.fastpath.text.Spellings;
import dev.verbatim.onesided.device.Settings;
import dev.verbatim.vbuf.Allocator;
import dev.verbatim.vbuf.PinBudget;
import dev.verbatim.vbuf.Rails;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.PathSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The settings of {@link OneSided}. It is immutable: each method returns a changed copy, and throws {@code
 * IllegalArgumentException} for a value out of range. All ranks must have the same number of devices and rails and the same
 * region size; the rest may differ.
 *
 * <p>A <i>rail</i> is one queue pair to a rank. A <i>firehose</i> is a rank's right to keep one region of a peer's {@link
 * Pinning#ON_DEMAND} window pinned.
 */
public final class OneSidedConfig {
    private static final String PREFIX = SettingSources.ONE_SIDED;
    private static final List<String> NAMES = List.of(
            "devices",
            "rails",
            "timeout",
            "pin.limit",
            "pin.firehose",
            "pin.local",
            "pin.bounce",
            "region.size",
            "pending",
            "shared.directory");

    private static final int MAX_REGION_BYTES = 128 << 10;
    private static final int MAX_PENDING = 1 << 16;
    private static final long USUAL_BOUNCE_BYTES = 1 << 20;
    private static final long MAX_BOUNCE_BYTES = 1 << 30;
    private static final long USUAL_LOCAL_PIN_BYTES = 256 << 20;

    /** By default, bounce buffers and local pins each take no more than this fraction of the limit. */
    private static final int LOCAL_FRACTION = 8;

    private static final long DERIVED = -1;

    /** Holds, and checks, the settings that endpoints have too. */
    private EndpointConfig fabric = EndpointConfig.defaults();

    private long pinLimitBytes = Settings.UNLIMITED;
    private long firehoseBytes;
    private int regionBytes = MAX_REGION_BYTES;
    private long bounceBytes = DERIVED;
    private long localPinBytes = DERIVED;
    private int maxPending = 256;
    private Path sharedDirectory = Path.of("/dev/shm");

    private OneSidedConfig() {}

    /** Returns the defaults, whatever the environment says. */
    public static OneSidedConfig defaults() {
        return new OneSidedConfig();
    }

    /**
     * Returns the defaults, changed by the environment and then by system properties. An unknown name under {@code
     * verbatim.onesided} or {@code verbatim.path} is an error, and any other under {@code verbatim} is logged as a warning;
     * both give the nearest known name.
     *
     * @param otherNames the settings of other modules or of the program, which are not to be reported
     */
    public static OneSidedConfig fromEnvironment(String... otherNames) {
        OneSidedConfig config = defaults();
        List<String> others = Stream.concat(EndpointConfig.settingNames().stream(), Stream.of(otherNames))
                .toList();
        for (Map.Entry<String, String> entry :
                SettingSources.fromEnvironment(settingNames(), others).entrySet()) {
            config = config.with(entry.getKey(), entry.getValue());
        }
        return config;
    }

    /** Returns the names that {@link #with} takes: its own, and those of the path. */
    public static List<String> settingNames() {
        return Stream.concat(
                        NAMES.stream().map(PREFIX::concat),
                        EndpointConfig.settingNames().stream().filter(name -> name.startsWith("verbatim.path.")))
                .toList();
    }

    /** Changes a setting by name, with or without its family. Sizes and times take units, as in {@code 4 KiB} and {@code 250ms}. */
    public OneSidedConfig with(String name, String value) {
        String known =
                new SettingSources(settingNames(), List.of()).resolve(NAMES.contains(name) ? PREFIX + name : name);
        if (!known.startsWith(PREFIX)) {
            return path(fabric.with(known, value).path());
        }
        try {
            return withOwn(known.substring(PREFIX.length()), value.strip());
        } catch (IllegalArgumentException e) {
            // An endpoint's settings check some of these, under their own names.
            String why = String.valueOf(e.getMessage())
                    .replaceFirst("^bad value for \\S+ ", "")
                    .replace("verbatim.fastpath.", PREFIX);
            throw new IllegalArgumentException("bad value for " + known + ", '" + value + "': " + why, e);
        }
    }

    private OneSidedConfig withOwn(String name, String text) {
        require(!text.isEmpty(), "it must have a character or more", 0);
        return switch (name) {
            case "devices" -> devices(Spellings.devices(text));
            case "rails" -> rails(Spellings.count(text));
            case "timeout" -> timeout(Spellings.duration(text));
            case "pin.limit" -> pinLimitBytes(Spellings.bytes(text));
            case "pin.firehose" -> firehoseBytes(Spellings.bytes(text));
            case "pin.local" -> localPinBytes(Spellings.bytes(text));
            case "pin.bounce" -> bounceBytes(Spellings.bytes(text));
            case "region.size" -> regionBytes(checkedRegion(Spellings.bytes(text)));
            case "pending" -> maxPending(Spellings.count(text));
            case "shared.directory" -> sharedDirectory(Path.of(text));
            default -> throw new AssertionError(name);
        };
    }

    /** Sets the devices, at most 8; by default, the host's default device. Each must reach its counterpart on every rank. */
    public OneSidedConfig devices(List<DevicePort> ports) {
        return changed(copy -> copy.fabric = fabric.with(Setting.DEVICES, ports));
    }

    /** Sets the queue pairs to each rank, a multiple of the devices and at most 8; by default, one a device. */
    public OneSidedConfig rails(int count) {
        return changed(copy -> copy.fabric = fabric.with(Setting.RAILS, count));
    }

    /** Sets the path of every queue pair. */
    public OneSidedConfig path(PathSettings settings) {
        return changed(copy -> copy.fabric = fabric.path(settings));
    }

    /** Sets where windows, unshared heaps and bounce buffers get their memory. */
    public OneSidedConfig allocator(Allocator source) {
        return changed(copy -> copy.fabric = fabric.allocator(source));
    }

    /** Sets how long any one wait may last; 30 s. */
    public OneSidedConfig timeout(Duration longest) {
        return changed(copy -> copy.fabric = fabric.with(Setting.TIMEOUT, longest));
    }

    /**
     * Sets the most that the rank pins: windows, firehoses, local pins and its own buffers together, once for each device.
     * By default there is no limit.
     */
    public OneSidedConfig pinLimitBytes(long bytes) {
        require(bytes > 0, "the pin limit must be positive", bytes);
        return changed(copy -> copy.pinLimitBytes = bytes);
    }

    /**
     * Sets the budget that all {@link Pinning#ON_DEMAND} windows share while there is one. By default it is all that the
     * pin limit has left when the first is made, or 64 MiB without a limit.
     */
    public OneSidedConfig firehoseBytes(long bytes) {
        require(bytes > 0, "the firehose budget must be positive", bytes);
        return changed(copy -> copy.firehoseBytes = bytes);
    }

    /**
     * Sets the most that one firehose pins, which is also the stripe by which rails take turns: a power of two from 4 KiB
     * to the default of 128 KiB.
     */
    public OneSidedConfig regionBytes(int bytes) {
        return changed(copy -> copy.regionBytes = checkedRegion(bytes));
    }

    /**
     * Sets the memory through which unregistered data is copied, in whole 4 KiB pages up to 1 GiB. By default it is 1 MiB,
     * or less if that would take over an eighth of the pin limit.
     */
    public OneSidedConfig bounceBytes(long bytes) {
        require(
                bytes > 0 && bytes <= MAX_BOUNCE_BYTES && bytes % PinBudget.PAGE_BYTES == 0,
                "the bounce buffers must take a multiple of 4 KiB, up to 1 GiB",
                bytes);
        return changed(copy -> copy.bounceBytes = bytes);
    }

    /**
     * Sets the budget for registering local memory on the fly; with 0, such memory is always copied. By default it is 256
     * MiB, or an eighth of the pin limit if that is less.
     */
    public OneSidedConfig localPinBytes(long bytes) {
        require(bytes >= 0, "the budget for local pins must not be negative", bytes);
        return changed(copy -> copy.localPinBytes = bytes);
    }

    /** Sets how many operations may be pending before starting another waits, from 1 to 65,536; 256. */
    public OneSidedConfig maxPending(int operations) {
        require(operations > 0 && operations <= MAX_PENDING, "from 1 to 65536 operations may be pending", operations);
        return changed(copy -> copy.maxPending = operations);
    }

    /** Sets where the files behind shared heaps are briefly kept: a file system in memory; {@code /dev/shm}. */
    public OneSidedConfig sharedDirectory(Path directory) {
        return changed(copy -> copy.sharedDirectory = requireNonNull(directory, "directory"));
    }

    @Override
    public String toString() {
        return "OneSidedConfig"
                + resolve().toString().substring(Settings.class.getSimpleName().length());
    }

    Settings resolve() {
        return resolveFor(PinBudget.PAGE_BYTES);
    }

    Settings resolveFor(int pageBytes) {
        List<DevicePort> ports = fabric.get(Setting.DEVICES);
        int hcas = Math.max(1, ports.size());
        long part = pinLimitBytes / LOCAL_FRACTION;
        long bounce = Math.clamp((part / hcas) & -PinBudget.PAGE_BYTES, PinBudget.PAGE_BYTES, USUAL_BOUNCE_BYTES);
        return new Settings(
                ports,
                new Rails(fabric.rails(), hcas),
                fabric.path(),
                fabric.allocator(),
                fabric.get(Setting.TIMEOUT),
                pinLimitBytes,
                firehoseBytes,
                regionBytes,
                bounceBytes == DERIVED ? bounce : bounceBytes,
                localPinBytes == DERIVED ? Math.min(part, USUAL_LOCAL_PIN_BYTES) : localPinBytes,
                maxPending,
                sharedDirectory,
                pageBytes);
    }

    private OneSidedConfig changed(Consumer<OneSidedConfig> change) {
        OneSidedConfig copy = new OneSidedConfig();
        copy.fabric = fabric;
        copy.pinLimitBytes = pinLimitBytes;
        copy.firehoseBytes = firehoseBytes;
        copy.regionBytes = regionBytes;
        copy.bounceBytes = bounceBytes;
        copy.localPinBytes = localPinBytes;
        copy.maxPending = maxPending;
        copy.sharedDirectory = sharedDirectory;
        change.accept(copy);
        return copy;
    }

    private static int checkedRegion(long bytes) {
        boolean fits = Long.bitCount(bytes) == 1 && bytes >= PinBudget.PAGE_BYTES && bytes <= MAX_REGION_BYTES;
        require(fits, "the region size must be a power of two from 4 KiB to 128 KiB", bytes);
        return (int) bytes;
    }

    private static void require(boolean holds, String rule, long value) {
        if (!holds) {
            throw new IllegalArgumentException(rule + ", not " + value);
        }
    }
}
