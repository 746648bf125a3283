package dev.verbatim.verbs;

import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Chooses among the installed providers, such that production never lands on a simulator by accident.
 *
 * @param unlisted the names of providers whose classes are there, but whose service entries are not
 */
record ProviderSelection(List<Provider> installed, List<String> unlisted, HostOptions options) {
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    ProviderSelection(List<Provider> installed, HostOptions options) {
        this(installed, List.of(), options);
    }

    List<Provider> ranked() {
        return installed.stream()
                .sorted(Comparator.<Provider>comparingInt(options::priority)
                        .reversed()
                        .thenComparing(Provider::name))
                .toList();
    }

    Provider choose() {
        return installed.stream()
                .filter(Provider::runsCallingThread)
                .findFirst()
                .orElseGet(this::probe);
    }

    private Provider probe() {
        List<Provider> candidates = options.provider().map(this::named).orElseGet(this::eligible);
        StringJoiner reasons = new StringJoiner("\n");
        VerbsException.Reason first = null;
        for (Provider candidate : candidates) {
            ProbeResult result = Probe.run(candidate, options);
            if (result.isUsable()) {
                warnIfUnasked(candidate);
                return candidate;
            }
            reasons.add("provider " + result.provider() + " is not usable: " + result.reason());
            first = first == null ? Probe.reason(result.status()) : first;
        }
        if (options.provider().isEmpty()) {
            installed.stream()
                    .filter(provider -> !candidates.contains(provider))
                    .forEach(simulator -> reasons.add("provider " + simulator.name()
                            + " is a simulator; to use it, set -D" + HostOptions.PROVIDER + "=" + simulator.name()));
        }
        unlisted.stream().filter(_ -> options.provider().isEmpty()).forEach(name -> reasons.add(lostEntry(name)));
        reasons.setEmptyValue("no provider is installed; add verbs-native or verbs-sim to the class path");
        throw new VerbsException(first == null ? VerbsException.Reason.NOT_FOUND : first, reasons.toString());
    }

    private void warnIfUnasked(Provider chosen) {
        if (chosen.isSimulated() && options.provider().isEmpty() && !WARNED.getAndSet(true)) {
            System.getLogger("dev.verbatim.verbs")
                    .log(
                            System.Logger.Level.WARNING,
                            "Verbatim runs on a simulator, as no other provider is installed; nothing leaves this JVM. Add verbs-native for real devices, or set -D"
                                    + HostOptions.PROVIDER + "=" + chosen.name() + " if this is meant");
        }
    }

    private static String lostEntry(String name) {
        return "provider " + name + " is on the class path, but no META-INF/services/" + Provider.class.getName()
                + " names it; when shading or merging jars, merge their service files, as the Shade plugin's ServicesResourceTransformer does";
    }

    private List<Provider> named(String name) {
        if (unlisted.contains(name)) {
            throw new VerbsException(VerbsException.Reason.NOT_FOUND, lostEntry(name));
        }
        List<Provider> found = installed.stream()
                .filter(provider -> provider.name().equals(name))
                .toList();
        if (found.isEmpty()) {
            throw new VerbsException(
                    VerbsException.Reason.NOT_FOUND,
                    "no provider is named '" + name + "'; those installed are "
                            + ranked().stream().map(Provider::name).toList());
        }
        return found;
    }

    private List<Provider> eligible() {
        return ranked().stream()
                .filter(provider -> !provider.isSimulated() || installed.size() + unlisted.size() == 1)
                .toList();
    }
}
