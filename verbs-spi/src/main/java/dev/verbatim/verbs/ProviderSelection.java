package dev.verbatim.verbs;

import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;

/** Chooses among the installed providers, such that production never lands on a simulator by accident. */
record ProviderSelection(List<Provider> installed, HostOptions options) {
    List<Provider> ranked() {
        return installed.stream()
                .sorted(Comparator.<Provider>comparingInt(options::priority)
                        .reversed()
                        .thenComparing(Provider::name))
                .toList();
    }

    Provider choose() {
        List<Provider> candidates = options.provider().map(this::named).orElseGet(this::eligible);
        StringJoiner reasons = new StringJoiner("\n");
        VerbsException.Reason first = null;
        for (Provider candidate : candidates) {
            ProbeResult result = Probe.run(candidate, options);
            if (result.isUsable()) {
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
        reasons.setEmptyValue("no provider is installed; add verbs-native or verbs-sim to the class path");
        throw new VerbsException(first == null ? VerbsException.Reason.NOT_FOUND : first, reasons.toString());
    }

    private List<Provider> named(String name) {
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
                .filter(provider -> !provider.isSimulated() || installed.size() == 1)
                .toList();
    }
}
