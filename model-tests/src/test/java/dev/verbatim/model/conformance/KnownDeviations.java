package dev.verbatim.model.conformance;

import dev.verbatim.verbs.DeviceInfo;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Lets the tests of other packages allow for the same deviations as the suite, on the same devices. */
public final class KnownDeviations {
    private KnownDeviations() {}

    public static Set<String> of(DeviceInfo device) {
        return SoftRoce.deviationsOf(device).stream().map(Deviation::name).collect(Collectors.toSet());
    }

    public static List<String> ofSoftRoce() {
        return SoftRoce.DEVIATIONS.stream().map(Deviation::name).toList();
    }
}
