package dev.verbatim.model.conformance;

import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.DeviceInfo;
import dev.verbatim.verbs.VerbsException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Runs the conformance suite on a device.
 *
 * {@snippet :
 * try (Host host = Verbs.open();
 *         Device device = host.openDevice()) {
 *     Tally tally = Conformance.run(device, Conformance.cases(), System.out::println);
 * }
 * }
 *
 * <p>The cases connect queue pairs of the device's port to each other, and reach no other machine. They take the
 * device's asynchronous events, so nothing else may use that {@link Device} object meanwhile.
 */
public final class Conformance {
    private static final List<ConformanceCase> CASES = catalog();

    private Conformance() {}

    /** Returns all cases, in the order in which they run. */
    public static List<ConformanceCase> cases() {
        return CASES;
    }

    /** Returns the cases whose name contains the text, ignoring case and surrounding spaces; possibly none. */
    public static List<ConformanceCase> casesMatching(String text) {
        String wanted = text.strip().toLowerCase(Locale.ROOT);
        return CASES.stream().filter(each -> each.name().contains(wanted)).toList();
    }

    /**
     * Runs the cases one after another, and hands over each result as soon as it is known.
     *
     * @throws VerbsException {@code INTERRUPTED}
     */
    public static Tally run(Device device, List<ConformanceCase> cases, Consumer<CaseResult> results) {
        Tally tally = new Tally(0, 0, 0, 0);
        for (ConformanceCase each : cases) {
            CaseResult result = each.run(device);
            tally = tally.plus(result.verdict());
            results.accept(result);
        }
        return tally;
    }

    /** Returns the names of the deviations that are listed for the device's maker. */
    public static Set<String> deviationsOf(DeviceInfo device) {
        return Vendors.deviationsOf(device).stream()
                .map(Deviation::name)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static List<ConformanceCase> catalog() {
        Catalog cases = new Catalog();
        QueryCases.addTo(cases);
        RegistrationCases.addTo(cases);
        TransferCases.addTo(cases);
        AtomicCases.addTo(cases);
        OrderingCases.addTo(cases);
        LocalKeyCases.addTo(cases);
        RemoteAccessCases.addTo(cases);
        ReceiveCases.addTo(cases);
        PeerCases.addTo(cases);
        AddressCases.addTo(cases);
        StateCases.addTo(cases);
        FlushCases.addTo(cases);
        CapacityCases.addTo(cases);
        CompletionQueueCases.addTo(cases);
        NotificationCases.addTo(cases);
        SelectorCases.addTo(cases);
        SharedQueueCases.addTo(cases);
        DatagramCases.addTo(cases);
        WindowCases.addTo(cases);
        ConnectionCases.addTo(cases);
        LifetimeCases.addTo(cases);
        MisuseCases.addTo(cases);
        return cases.toList();
    }
}
