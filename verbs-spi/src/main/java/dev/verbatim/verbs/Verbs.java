package dev.verbatim.verbs;

import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;

/**
 * The entry point: finds the installed providers and opens this machine on one of them.
 *
 * <p>A named provider is used or fails; it never falls back. With none named, the usable one of highest priority wins,
 * and a simulator counts only if it is the sole provider installed.
 *
 * {@snippet :
 * try (Host host = Verbs.open();
 *         Device device = host.openDevice();
 *         ProtectionDomain pd = device.createProtectionDomain();
 *         MemoryRegion region = pd.allocate(1 << 20, LOCAL_WRITE, REMOTE_WRITE)) {
 *     publish(region.remote().toBytes());
 * }
 * }
 */
public final class Verbs {
    private Verbs() {}

    /** Opens a host with {@link HostOptions#fromEnvironment()}. */
    public static Host open() {
        return open(HostOptions.fromEnvironment());
    }

    /**
     * Opens a host.
     *
     * @throws VerbsException with each probe's reason, if no provider that may be chosen is usable
     * @throws IllegalArgumentException if a setting is malformed
     */
    public static Host open(HostOptions options) {
        return new ProviderSelection(installed(), options).choose().open(options);
    }

    /**
     * Probes every installed provider, highest priority first: opens the default device, registers a page with remote
     * rights, and releases both.
     */
    public static List<ProbeResult> probe(HostOptions options) {
        return new ProviderSelection(installed(), options)
                .ranked().stream().map(provider -> Probe.run(provider, options)).toList();
    }

    /** Returns the names of all settings that {@link #open} and the installed providers read, sorted. */
    public static List<String> settingNames() {
        Set<String> names = new TreeSet<>(List.of(HostOptions.PROVIDER, HostOptions.DEVICE, HostOptions.FORK));
        for (Provider provider : installed()) {
            names.add(HostOptions.priorityName(provider.name()));
            names.addAll(provider.settingNames());
        }
        return List.copyOf(names);
    }

    private static List<Provider> installed() {
        return ServiceLoader.load(Provider.class).stream()
                .map(ServiceLoader.Provider::get)
                .toList();
    }
}
