package dev.verbatim.cli.option;

import dev.verbatim.cli.platform.Platform;
import dev.verbatim.cli.platform.RealPlatform;
import dev.verbatim.cli.platform.SimulatedPlatform;
import dev.verbatim.cli.report.Misuse;
import dev.verbatim.sim.profile.DeviceProfile;
import dev.verbatim.verbs.DevicePort;
import dev.verbatim.verbs.HostOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that choose where a command runs. */
public final class PlatformOptions {
    @Option(
            names = "--provider",
            paramLabel = "sim|native",
            converter = Values.ProviderName.class,
            completionCandidates = ProviderNames.class,
            description = "The simulator or real devices. Default: VERBATIM_PROVIDER, or else sim.")
    private @Nullable String provider;

    @Option(
            names = "--device",
            paramLabel = "NAME[:PORT]",
            description = "The device, or several, repeated or with commas. Default: the best active port.")
    private List<String> deviceNames = new ArrayList<>();

    @Option(
            names = "--profile",
            paramLabel = "NAME",
            converter = Values.Profile.class,
            completionCandidates = ProfileNames.class,
            description = "The simulated device: ${COMPLETION-CANDIDATES}. Default: the first.")
    private @Nullable DeviceProfile profile;

    @Option(
            names = "--seed",
            paramLabel = "N",
            converter = Values.Seed.class,
            description = "Decides the payloads, and all that happens in a simulation. Default: 1.")
    private @Nullable Long seed;

    /** Returns the provider that the flag names, if it is given. */
    public Optional<String> namedProvider() {
        return Optional.ofNullable(provider);
    }

    /** Returns the devices that the flag names, or else the one that the environment names, or none. */
    public List<DevicePort> devices() {
        if (!hasDevices()) {
            return Misuse.inEnvironment(
                    () -> HostOptions.fromEnvironment().device().stream().toList());
        }
        return Misuse.blaming(
                "--device",
                () -> deviceNames.stream()
                        .distinct()
                        .flatMap(names -> Arrays.stream(names.split(",", -1)))
                        .map(DevicePort::parse)
                        .toList());
    }

    public boolean hasDevices() {
        return !deviceNames.isEmpty();
    }

    /** Returns the device of a command that uses just one. */
    public Optional<DevicePort> device() {
        if (devices().size() > 1) {
            throw new Misuse("this command takes one --device, not " + devices());
        }
        return devices().stream().findFirst();
    }

    public long seed() {
        return Objects.requireNonNullElse(seed, 1L);
    }

    public boolean hasSeed() {
        return seed != null;
    }

    /** Returns the environment's options, changed by the flags. */
    public HostOptions hostOptions() {
        HostOptions options = HostOptions.fromEnvironment();
        if (profile != null) {
            options = options.setting("verbatim.sim.profile", profile.name());
        }
        return devices().isEmpty() ? options : options.device(devices().getFirst());
    }

    public Platform platform() {
        HostOptions options = hostOptions();
        String name = namedProvider()
                .or(() -> Misuse.inEnvironment(() -> options.parsedSetting("verbatim.provider", Values::providerName)))
                .orElse(SimulatedPlatform.NAME);
        if (name.equals(SimulatedPlatform.NAME)) {
            return new SimulatedPlatform(
                    seed(),
                    Misuse.inEnvironment(() -> options.parsedSetting("verbatim.sim.profile", DeviceProfile::named))
                            .orElseGet(DeviceProfile::strict));
        }
        if (profile != null) {
            throw new Misuse("--profile describes a simulated device; leave it out, or use --provider sim");
        }
        return new RealPlatform(options);
    }

    public static final class ProfileNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return DeviceProfile.all().stream().map(DeviceProfile::name).iterator();
        }
    }

    static final class ProviderNames implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Stream.of("sim", "native").iterator();
        }
    }
}
