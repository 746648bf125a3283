package dev.verbatim.cli.option;

import dev.verbatim.cli.report.Misuse;
import dev.verbatim.fastpath.EndpointConfig;
import dev.verbatim.fastpath.Setting;
import dev.verbatim.verbs.DevicePort;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that set up endpoints. */
public final class EndpointOptions {
    @Option(
            names = "--rails",
            paramLabel = "N",
            converter = Values.Count.class,
            description = "Queue pairs to each peer, spread over the devices. Default: one a device.")
    private @Nullable Integer rails;

    @Option(
            names = "--set",
            paramLabel = "NAME=VALUE",
            description = "Any endpoint setting, such as rendezvous.mode=put or timeout=2m. May be repeated.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Option(
            names = "--wait",
            paramLabel = "TIME",
            converter = Values.Time.class,
            description = "How long to wait for the other ranks or the peer to turn up. Default: 5m.")
    private Duration patience = Duration.ofMinutes(5);

    public Duration patience() {
        return patience;
    }

    /** Returns the environment's settings, changed by the flags. */
    public EndpointConfig config(PlatformOptions where) {
        EndpointConfig inherited = Misuse.inEnvironment(EndpointConfig::fromEnvironment);
        Map<String, String> named = fullNames();
        EndpointConfig set = Misuse.blaming("--set", () -> inherited.with(named));
        List<DevicePort> devices =
                where.hasDevices() || !named.containsKey(Setting.DEVICES.name()) ? where.devices() : List.of();
        EndpointConfig placed =
                devices.isEmpty() ? set : Misuse.blaming("--device", () -> set.with(Setting.DEVICES, devices));
        Integer wanted = rails;
        return wanted == null ? placed : Misuse.blaming("--rails", () -> placed.with(Setting.RAILS, wanted));
    }

    private Map<String, String> fullNames() {
        Map<String, String> named = new LinkedHashMap<>();
        settings.forEach((given, value) -> {
            String name = given.strip().toLowerCase(Locale.ROOT).replaceAll("[_-]", ".");
            String prefix = name.startsWith("verbatim.")
                    ? ""
                    : name.matches("(fast)?path\\..*") ? "verbatim." : "verbatim.fastpath.";
            named.put(prefix + name, value);
        });
        return named;
    }
}
