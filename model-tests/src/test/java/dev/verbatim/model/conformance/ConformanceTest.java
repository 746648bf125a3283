package dev.verbatim.model.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.verbatim.verbs.Capability;
import dev.verbatim.verbs.Device;
import dev.verbatim.verbs.GidEntry;
import dev.verbatim.verbs.Host;
import dev.verbatim.verbs.Verbs;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;

/** The whole suite, on whichever provider is selected. */
@Tag("neutral")
class ConformanceTest {
    private final Host host = Verbs.open();
    private final Device device = host.openDevice();
    private final List<CaseResult> results = new ArrayList<>();

    @AfterEach
    void close() {
        device.close();
        host.close();
    }

    @TestFactory
    Stream<DynamicTest> everyCasePassesOrDeviatesAsListed() {
        return Stream.concat(
                Conformance.cases().stream()
                        .filter(this::fitsTheDevice)
                        .map(each -> DynamicTest.dynamicTest(each.name(), () -> run(each))),
                Stream.of(
                        DynamicTest.dynamicTest("no listed deviation is stale", this::expectListedDeviationsWereMet)));
    }

    /** Soft-RoCE and the default simulator lack these two features, and a guest's run fails on any skipped test. */
    private boolean fitsTheDevice(ConformanceCase each) {
        if (each.name().startsWith("rc/roce_v1")) {
            return device.port().gids().stream().anyMatch(entry -> entry.type() == GidEntry.Type.ROCE_V1);
        }
        return !each.name().equals("rc/atomics_beside_the_processor") || device.supports(Capability.GLOBAL_ATOMICS);
    }

    private void run(ConformanceCase each) {
        CaseResult result = each.run(device);
        results.add(result);
        assertThat(result.verdict()).withFailMessage(result::toString).isNotEqualTo(Verdict.FAILED);
        Assumptions.assumeTrue(result.verdict() != Verdict.UNSUPPORTED, result::toString);
    }

    private void expectListedDeviationsWereMet() {
        System.out.println("Conformance on " + device.devicePort() + ": "
                + results.stream()
                        .collect(Collectors.groupingBy(CaseResult::verdict, TreeMap::new, Collectors.counting())));
        assertThat(results.stream()
                        .flatMap(result -> result.deviations().stream())
                        .distinct())
                .containsAll(Vendors.deviationsOf(device.info()).stream()
                        .filter(deviation -> deviation.evidence().equals(Deviation.SEEN))
                        .map(Deviation::name)
                        .toList());
    }
}
