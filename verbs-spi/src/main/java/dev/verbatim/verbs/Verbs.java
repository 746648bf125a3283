package dev.verbatim.verbs;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The entry point: finds the installed providers and opens this machine on one of them.
 *
 * <p>A named provider is used or fails; it never falls back. With none named, the usable one of highest priority wins,
 * and a simulator counts only if it is the sole provider installed. A thread of a simulation always gets its own host.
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
    /** Verbatim's own providers, whose classes show when a merged jar has lost their service entries. */
    private static final Map<String, String> OWN_PROVIDERS = new TreeMap<>(
            Map.of("native", "dev.verbatim.ibverbs.NativeProvider", "sim", "dev.verbatim.sim.machine.SimProvider"));

    private Verbs() {}

    /** Opens a host with {@link HostOptions#fromEnvironment()}; on a simulated thread, with the defaults. */
    public static Host open() {
        boolean simulated = installed().stream().anyMatch(Provider::runsCallingThread);
        return open(simulated ? HostOptions.defaults() : HostOptions.fromEnvironment());
    }

    /**
     * Opens a host.
     *
     * @throws VerbsException with each probe's reason, if no provider that may be chosen is usable
     * @throws IllegalArgumentException if a setting is malformed
     */
    public static Host open(HostOptions options) {
        List<Provider> installed = installed();
        return new ProviderSelection(installed, unlisted(installed), options)
                .choose()
                .open(options);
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

    /** Returns the providers whose classes are on the class path, but which no service entry names. */
    private static List<String> unlisted(List<Provider> installed) {
        return OWN_PROVIDERS.keySet().stream()
                .filter(name ->
                        installed.stream().noneMatch(provider -> provider.name().equals(name)))
                .filter(name -> Verbs.class.getResource(
                                "/" + requireNonNull(OWN_PROVIDERS.get(name)).replace('.', '/') + ".class")
                        != null)
                .toList();
    }
}
