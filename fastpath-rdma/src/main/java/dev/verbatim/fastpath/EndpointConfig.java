package dev.verbatim.fastpath;

import static java.util.Objects.requireNonNull;

import dev.verbatim.fastpath.text.SettingSources;
import dev.verbatim.fastpath.transport.Buffers;
import dev.verbatim.vbuf.Allocator;
import dev.verbatim.vbuf.PinnedMemory;
import dev.verbatim.verbs.PathSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The immutable settings of endpoints. Each change returns a new value, and throws {@code IllegalArgumentException}
 * naming the setting if it is out of range or at odds with the others.
 *
 * {@snippet :
 * EndpointConfig config = EndpointConfig.fromEnvironment()
 *         .with(Setting.RAILS, 2)
 *         .with("verbatim.fastpath.ring.slot.size", "8 KiB");
 * }
 */
public final class EndpointConfig {
    private static final int CACHE_LINE_BYTES = 64;
    private static final EndpointConfig DEFAULTS =
            new EndpointConfig(Map.of(), PathSettings.defaults(), Allocator.standard());

    private final Map<String, Object> given;
    private final PathSettings path;
    private final Allocator allocator;

    private EndpointConfig(Map<String, Object> given, PathSettings path, Allocator allocator) {
        this.allocator = allocator;
        this.given = given;
        this.path = path;
        checkTogether();
    }

    /** Returns the defaults, whatever the environment says. */
    public static EndpointConfig defaults() {
        return DEFAULTS;
    }

    /**
     * Returns the defaults, changed by the environment and then by system properties. An unknown name under {@code
     * verbatim.fastpath} or {@code verbatim.path} is an error, and any other under {@code verbatim} is logged as a
     * warning; both give the nearest known name.
     *
     * @param otherNames the settings of other modules or of the program, which are not to be reported
     */
    public static EndpointConfig fromEnvironment(String... otherNames) {
        return DEFAULTS.with(SettingSources.fromEnvironment(settingNames(), List.of(otherNames)));
    }

    /** Returns the names that {@link #with(String, String)} takes: those of {@link Setting}, and those of the path. */
    public static List<String> settingNames() {
        return Stream.concat(Setting.all().stream().map(Setting::name), PathSetting.names())
                .toList();
    }

    /** Returns a setting's value. */
    @SuppressWarnings("unchecked") // A value is stored only under the name of the setting that checked it.
    public <T> T get(Setting<T> setting) {
        return (T) given.getOrDefault(setting.name(), setting.defaultValue());
    }

    /** Changes a setting. */
    public <T> EndpointConfig with(Setting<T> setting, T value) {
        Map<String, Object> changed = new TreeMap<>(given);
        changed.put(setting.name(), naming(setting.name(), () -> setting.checked(value)));
        return new EndpointConfig(changed, path, allocator);
    }

    /** Changes a setting by name. Sizes and times take units, as in {@code 4k}, {@code 4 KiB} and {@code 250ms}. */
    public EndpointConfig with(String name, String value) {
        return with(Map.of(name, value));
    }

    /** Changes several settings by name, and checks them against each other only at the end. */
    public EndpointConfig with(Map<String, String> values) {
        Map<String, Object> changed = new TreeMap<>(given);
        PathSettings changedPath = path;
        for (Map.Entry<String, String> entry : new TreeMap<>(values).entrySet()) {
            String name = new SettingSources(settingNames(), List.of()).resolve(entry.getKey());
            Optional<Setting<?>> setting = Setting.all().stream()
                    .filter(candidate -> candidate.name().equals(name))
                    .findFirst();
            if (setting.isPresent()) {
                changed.put(name, naming(name, () -> setting.get().parse(entry.getValue())));
            } else {
                PathSettings before = changedPath;
                changedPath = naming(name, () -> PathSetting.named(name).apply(before, entry.getValue()));
            }
        }
        return new EndpointConfig(changed, changedPath, allocator);
    }

    /** Returns the path settings of every queue pair. */
    public PathSettings path() {
        return path;
    }

    /** Changes the path settings. They must retry for ever when the peer has no receive, and allow reads. */
    public EndpointConfig path(PathSettings settings) {
        return new EndpointConfig(given, requireNonNull(settings, "settings"), allocator);
    }

    /** Returns where buffers and rings get their memory. */
    public Allocator allocator() {
        return allocator;
    }

    /** Changes the allocator, for huge pages or a NUMA node. Whatever it throws counts as having no memory. */
    public EndpointConfig allocator(Allocator source) {
        return new EndpointConfig(given, path, requireNonNull(source, "source"));
    }

    /** Returns the most rails that a channel has: {@link Setting#RAILS}, or else one a device. */
    public int rails() {
        return get(Setting.RAILS) == 0 ? deviceCount() : get(Setting.RAILS);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof EndpointConfig config
                && path.equals(config.path)
                && allocator.equals(config.allocator)
                && Setting.all().stream().allMatch(setting -> get(setting).equals(config.get(setting)));
    }

    @Override
    public int hashCode() {
        return toString().hashCode();
    }

    /** Lists what differs from the defaults. */
    @Override
    public String toString() {
        StringJoiner text = new StringJoiner(", ", "EndpointConfig[", "]");
        for (Setting<?> setting : Setting.all()) {
            if (!get(setting).equals(setting.defaultValue())) {
                text.add(setting.name().substring(Setting.PREFIX.length()) + "=" + get(setting));
            }
        }
        if (!path.equals(PathSettings.defaults())) {
            text.add(path.toString());
        }
        return text.toString();
    }

    private int deviceCount() {
        return Math.max(1, get(Setting.DEVICES).size());
    }

    private void checkTogether() {
        if (rails() % deviceCount() != 0) {
            throw new IllegalArgumentException(
                    Setting.RAILS + " must be a multiple of the " + deviceCount() + " devices, not " + rails());
        }
        if (path.rnrRetryCount() != PathSettings.RNR_RETRY_FOREVER || path.readDepth() == 0) {
            throw new IllegalArgumentException("the path needs an RNR retry count of 7, as a peer that is not polling"
                    + " may run out of receives, and a read depth of at least 1; not " + path);
        }
        long needed = Buffers.least(get(Setting.SHARED_RECEIVES), deviceCount(), rails(), get(Setting.WINDOW));
        if (get(Setting.POOL_MAX) != 0 && get(Setting.POOL_MAX) < needed) {
            throw new IllegalArgumentException(
                    Setting.POOL_MAX + " must be at least " + needed + " for one channel, not " + get(Setting.POOL_MAX)
                            + "; raise it, or first lower the rails or " + Setting.WINDOW);
        }
        long first = PinnedMemory.chargeToAllocate(
                Math.max(needed, firstBuffers())
                        * Math.ceilDiv(get(Setting.BUFFER_BYTES), CACHE_LINE_BYTES)
                        * CACHE_LINE_BYTES,
                deviceCount());
        if (get(Setting.PIN_LIMIT) != 0 && get(Setting.PIN_LIMIT) < first) {
            throw new IllegalArgumentException(Setting.PIN_LIMIT + " must cover the pool's first " + first
                    + " bytes, not " + get(Setting.PIN_LIMIT) + "; raise it, or first lower " + Setting.POOL_INITIAL);
        }
    }

    private static <T> T naming(String name, Supplier<T> value) {
        try {
            return value.get();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("bad value for " + name + ": " + e.getMessage(), e);
        }
    }

    private int firstBuffers() {
        int initial = get(Setting.POOL_INITIAL);
        return get(Setting.POOL_MAX) == 0 ? initial : Math.min(initial, get(Setting.POOL_MAX));
    }
}
