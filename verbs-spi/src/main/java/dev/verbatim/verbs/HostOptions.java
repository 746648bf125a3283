package dev.verbatim.verbs;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Immutable settings that choose a provider and open a host. Each has a name, and can come from a system property or
 * from the environment, where {@code verbatim.provider} is spelled {@code VERBATIM_PROVIDER}.
 *
 * <table>
 *   <caption>Settings</caption>
 *   <tr><td>{@code verbatim.provider}<td>the provider's name, such as {@code sim} or {@code native}
 *   <tr><td>{@code verbatim.device}<td>{@code NAME} or {@code NAME:PORT}, to probe and to open by default
 *   <tr><td>{@code verbatim.fork}<td>whether to keep registered memory safe across {@code fork}
 *   <tr><td>{@code verbatim.NAME.priority}<td>the rank of the provider {@code NAME}
 * </table>
 */
public final class HostOptions {
    static final String PROVIDER = "verbatim.provider";
    static final String DEVICE = "verbatim.device";
    static final String FORK = "verbatim.fork";

    private final Function<String, @Nullable String> settings;

    private HostOptions(Function<String, @Nullable String> settings) {
        this.settings = settings;
    }

    /** Returns options in which nothing is set. */
    public static HostOptions defaults() {
        return new HostOptions(_ -> null);
    }

    /** Returns the options that system properties and the environment give now. A property wins. */
    public static HostOptions fromEnvironment() {
        Properties properties = (Properties) System.getProperties().clone();
        return new HostOptions(name -> properties.getProperty(
                name, System.getenv(name.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_"))));
    }

    /** Sets any setting by its name. */
    public HostOptions setting(String name, String value) {
        requireNonNull(name, "name");
        requireNonNull(value, "value");
        return new HostOptions(asked -> asked.equals(name) ? value : settings.apply(asked));
    }

    /** Returns a setting without surrounding spaces. A blank one counts as not set. */
    public Optional<String> setting(String name) {
        return Optional.ofNullable(settings.apply(name)).map(String::strip).filter(value -> !value.isEmpty());
    }

    /**
     * Returns a setting, converted by a parser.
     *
     * @throws IllegalArgumentException naming the setting, if the parser throws one
     */
    public <T> Optional<T> parsedSetting(String name, Function<String, T> parser) {
        try {
            return setting(name).map(parser);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("bad value for " + name + ": " + e.getMessage(), e);
        }
    }

    /** Names the provider. A named provider never falls back to another. */
    public HostOptions provider(String name) {
        return setting(PROVIDER, name);
    }

    /** Returns the provider's name in lower case, if one is named. */
    public Optional<String> provider() {
        return setting(PROVIDER).map(name -> name.toLowerCase(Locale.ROOT));
    }

    /** Names the device to probe and to open by default. */
    public HostOptions device(DevicePort port) {
        return setting(DEVICE, port.toString());
    }

    /** Returns the default device, if one is named. */
    public Optional<DevicePort> device() {
        return parsedSetting(DEVICE, DevicePort::parse);
    }

    /** Asks for fork support, which must come before the process registers any memory. */
    public HostOptions forkSupport(boolean wanted) {
        return setting(FORK, Boolean.toString(wanted));
    }

    /** Returns whether fork support is asked for. */
    public boolean forkSupport() {
        return parsedSetting(FORK, HostOptions::parseSwitch).orElse(false);
    }

    /** Sets a provider's rank. With no provider named, the usable one of highest rank is chosen. */
    public HostOptions priority(String provider, int priority) {
        return setting(priorityName(provider), Integer.toString(priority));
    }

    /** Returns a provider's rank: the one set here, or else its own. */
    int priority(Provider provider) {
        return parsedSetting(priorityName(provider.name()), Integer::valueOf).orElse(provider.priority());
    }

    static String priorityName(String provider) {
        return "verbatim." + provider.strip().toLowerCase(Locale.ROOT) + ".priority";
    }

    private static boolean parseSwitch(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw new IllegalArgumentException("'" + text + "' is neither true nor false");
        };
    }
}
